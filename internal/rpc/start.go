package rpc

import (
	"cmp"
	"context"
	"sync"

	"example.com/paceline/internal/auth"
	"example.com/paceline/internal/decision"
	"example.com/paceline/internal/fault"
	"example.com/paceline/internal/session"
	"example.com/paceline/internal/session/manager"
	"example.com/paceline/internal/spec"
)

// groupCalls is how many of a batch's calls are started together. More take fewer turns at a lock, and fewer stay
// in the processor's cache between their three steps.
const groupCalls = 64

// group is the memory in which some calls are put in the sessions' terms. No session keeps any of it.
type group struct {
	calls [groupCalls]struct {
		request decision.Request
		report  decision.Report
		answer  *decision.Answer
		refused bool
	}
	candidates []decision.Candidate
	outcomes   []decision.Outcome
	amounts    []spec.Amount
	features   featureBuffers
}

var groups = sync.Pool{New: func() any { return new(group) }}

// mostReused bounds the candidates, outcomes, amounts and features of a group that is used again.
const mostReused = 1 << 14

// release takes back a group of so many calls. It is cleared, as each of its texts holds a whole message in memory.
func (g *group) release(calls int) {
	if len(g.candidates)+len(g.outcomes)+len(g.amounts)+len(g.features.given) <= mostReused {
		g.features.reset()
		clear(g.calls[:calls])
		clear(g.candidates)
		clear(g.outcomes)
		clear(g.amounts)
		g.candidates, g.outcomes, g.amounts = g.candidates[:0], g.outcomes[:0], g.amounts[:0]
		groups.Put(g)
	}
}

var (
	errNoCall    = fault.Invalid("call", "must be a decide or a feedback")
	errReplyFull = fault.New(fault.ReplyFull, "calls",
		"the batch's reply is full: send this call again, in a smaller batch")
)

// start gives each of up to groupCalls rounds its ticket and its reply, and returns the bytes that are left of the
// room for replies. Messages are converted before and after the sessions are locked.
func (s *Service) start(ctx context.Context, deadline Deadline, rounds []started, room int) (left int) {
	g := groups.Get().(*group)
	defer g.release(len(rounds))
	for i := range rounds {
		if err := g.read(ctx, i, &rounds[i]); err != nil {
			rounds[i].ticket, g.calls[i].refused = manager.Refused(err), true
		}
	}
	left = s.run(deadline, g, rounds, room)
	for i := range rounds {
		if round, answer := &rounds[i], g.calls[i].answer; answer != nil {
			round.Reply, round.Arms = answerToProto(answer), answer.Arms
			round.Fresh, round.Time = answer.Time != 0, answer.Time
		}
	}
	return left
}

// read converts a round's message, and checks its caller's rights.
func (g *group) read(ctx context.Context, i int, round *started) error {
	switch {
	case round.Decide != nil:
		err := g.requestFromProto(&g.calls[i].request, round.Decide)
		return cmp.Or(allow(ctx, auth.Serve, round.Decide.GetSessionId()), err)
	case round.Feedback != nil:
		err := g.reportFromProto(&g.calls[i].report, round.Feedback)
		return cmp.Or(allow(ctx, auth.Serve, round.Feedback.GetSessionId()), err)
	}
	return errNoCall
}

func (s *Service) run(deadline Deadline, g *group, rounds []started, room int) (left int) {
	turn := s.Sessions.Turn()
	defer turn.End()
	for i := range rounds {
		switch round, call := &rounds[i], &g.calls[i]; {
		case call.refused:
		case round.Feedback != nil:
			feedback(&turn, &call.report, round)
		case room <= 0:
			round.ticket = manager.Refused(errReplyFull)
		default:
			call.answer = s.decide(&turn, deadline, &call.request, round)
		}
		room -= roughSize(g.calls[i].answer)
	}
	return room
}

// decide makes no decision for a caller who has given up by its turn, or will have by the commit: no one would report
// on it, and its hold could end as assumed spend.
func (s *Service) decide(
	turn *manager.Turn, deadline Deadline, request *decision.Request, round *started,
) (answer *decision.Answer) {
	late := s.checkTime(deadline)
	if late == nil {
		round.ticket = turn.Start(round.Decide.GetSessionId(), func(locked *session.Session, now int64) (err error) {
			if late = cmp.Or(deadline.ctx.Err(), s.checkTime(deadline)); late == nil {
				answer, err = locked.Decide(request, now)
				round.Action = locked.Catalog().Action
			}
			return err
		})
	}
	if late != nil {
		round.ticket = manager.Refused(late) // It saw nothing of the session, so it need not wait for a commit.
	}
	return answer
}

func feedback(turn *manager.Turn, report *decision.Report, round *started) {
	round.ticket = turn.Start(round.Feedback.GetSessionId(), func(locked *session.Session, now int64) (err error) {
		round.Effect, err = locked.Feedback(report, now)
		return err
	})
}

// roughSize is a little over the size on the wire of a result with this answer, or none, and much cheaper to find.
func roughSize(answer *decision.Answer) int {
	size := 128
	if answer == nil {
		return size
	}
	size += 8 * (len(answer.Allocation) + len(answer.Probe))
	for _, held := range answer.Held {
		size += 32 + len(held.Resource)
	}
	for i := range answer.Picks {
		size += 32 + len(answer.Picks[i].Arm)
	}
	for i := range answer.Explanations {
		size += 64 + len(answer.Explanations[i].Arm) + len(answer.Explanations[i].Budget)
	}
	for _, id := range answer.UnknownArms {
		size += 4 + len(id)
	}
	return size
}
