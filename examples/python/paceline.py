"""A small client for Paceline's JSON API. It needs Python 3.10 and nothing else: copy it into your project."""

import http.client
import ipaddress
import json
import random
import ssl
import time
import urllib.parse
import uuid
from collections import deque
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field
from typing import Any


@dataclass(frozen=True)
class Candidate:
    arm_id: str
    score: float | None = None  # Only for ranking and bidding.


@dataclass(frozen=True)
class Pick:
    arm_id: str
    propensity: float
    bid: int


@dataclass(frozen=True)
class Decision:
    session_id: str
    decision_id: str  # Empty where nothing was decided; then no report is due.
    picks: list[Pick]
    allocation: list[float]
    empty_reason: str


@dataclass(frozen=True)
class Outcome:
    arm_id: str
    reward: float = 0
    cost: Mapping[str, int] = field(default_factory=dict)
    unused: bool = False
    lost: bool = False


class Refused(Exception):
    """The server refused the call, and nothing changed. Branch on `reason`."""

    def __init__(self, reason: str, message: str) -> None:
        super().__init__(f"{reason}: {message}")
        self.reason = reason


class NoAnswer(Exception):
    """The call may or may not have taken effect. It is safe to repeat with the same ids."""


class Client:
    """Keeps one connection, so give each thread its own."""

    def __init__(self, url: str, token: str = "", tls: ssl.SSLContext | None = None, timeout: float = 1) -> None:
        parts = urllib.parse.urlsplit(url)
        self._connection: http.client.HTTPConnection
        if parts.scheme == "https":
            self._connection = http.client.HTTPSConnection(parts.netloc, timeout=timeout, context=tls)
        elif parts.scheme == "http" and _is_loopback(parts.hostname or ""):
            self._connection = http.client.HTTPConnection(parts.netloc, timeout=timeout)
        else:
            raise ValueError(f"{url!r} must start with https://, or with http:// for a server on loopback")
        self._headers = {"Content-Type": "application/json"} | ({"Authorization": f"Bearer {token}"} if token else {})
        self._timeout = timeout
        self._sent = 0
        self._unanswered: deque[dict[str, Any]] = deque(maxlen=10_000)

    def decide(self, session_id: str, candidates: Sequence[Candidate] | None = None, request_id: str = "") -> Decision:
        """Asks what to show. With candidates=None every arm is eligible; with an empty list, none is."""
        request: dict[str, Any] = {"session_id": session_id, "request_id": request_id or uuid.uuid4().hex}
        if candidates is not None:
            request["candidates"] = {"arms": [asdict(candidate) for candidate in candidates]}
        sent_before = self._sent
        try:
            reply = self.call("Decide", request)
        except NoAnswer:
            # With an id of its own, the caller may ask again and show that decision.
            if self._sent > sent_before and not request_id:
                self._unanswered.append(request)
            raise
        self._release_one()
        # An int64 arrives as a string.
        picks = [Pick(pick["arm_id"], pick["propensity"], int(pick["bid"])) for pick in reply["picks"]]
        return Decision(session_id, reply["decision_id"], picks, reply["allocation"], reply["empty_reason"])

    def feedback(self, decision: Decision, report_id: str, outcomes: Sequence[Outcome]) -> bool:
        """Reports the event that report_id names, and says whether it had been applied before."""
        request = {
            "session_id": decision.session_id,
            "decision_id": decision.decision_id,
            "report_id": report_id,
            "outcomes": [asdict(outcome) for outcome in outcomes],
        }
        return bool(self.call("Feedback", request)["duplicate"])

    def call(self, method: str, request: Mapping[str, Any]) -> dict[str, Any]:
        """Calls any method. It starts new tries, with the same bytes, until the timeout."""
        body = json.dumps(request, allow_nan=False).encode()
        deadline, wait = time.monotonic() + self._timeout, 0.01
        while True:
            try:
                return self._try(method, body)
            except NoAnswer:
                if time.monotonic() + wait >= deadline:
                    raise
            time.sleep(random.uniform(wait / 2, wait))
            wait = min(2 * wait, 0.5)

    def _release_one(self) -> None:
        """Frees the hold of a decision that was given up on, which would otherwise count as spent."""
        if not self._unanswered:
            return
        request = self._unanswered[0]
        try:
            if decision_id := self.call("Decide", request)["decision_id"]:
                self.call("Feedback", {"session_id": request["session_id"], "decision_id": decision_id, "unused": True})
        except NoAnswer:
            return
        except Refused:
            pass  # As when the session is gone. Asking again would not help.
        self._unanswered.popleft()

    def _try(self, method: str, body: bytes) -> dict[str, Any]:
        try:
            self._connection.request("POST", f"/v1/{method}", body, self._headers)
            self._sent += 1
            response = self._connection.getresponse()
            text = response.read().decode(errors="replace")
        except (OSError, http.client.HTTPException) as error:
            self._connection.close()
            raise NoAnswer(str(error)) from error
        if response.status == 200:
            return dict(json.loads(text))
        reason = f"HTTP {response.status}"
        if response.getheader("Content-Type", "").startswith("application/json"):
            refusal = json.loads(text)
            text = refusal["message"]
            reason = next((detail["reason"] for detail in refusal.get("details", [])), reason)
        if response.status in (502, 503, 504) or reason == "OVERLOADED":
            raise NoAnswer(text)
        raise Refused(reason, text.strip())


def _is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"
