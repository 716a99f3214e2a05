package server_test

import (
	"context"
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.uber.org/zap"
	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/encoding/prototext"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/timestamppb"

	pb "example.com/paceline/gen/paceline/v1"
	"example.com/paceline/internal/server"
	"example.com/paceline/internal/server/servertest"
	"example.com/paceline/internal/store"
)

var update = flag.Bool("update", false, "write the present format's store again; never once that format is released")

// kept is what a session in a stored folder must still show, as protobuf JSON.
type kept struct {
	Session, Spend json.RawMessage
	// Request was answered with Answer, which is still open. Report has been applied.
	Request, Answer, Report json.RawMessage
}

// Each folder under testdata is a real data folder, written by the first release of its format.
func TestStoresOfEveryFormatStillOpen(t *testing.T) {
	if *update {
		writeStore(t, fmt.Sprint("testdata/format", store.FormatVersion))
	}
	for format := 1; format <= store.FormatVersion; format++ {
		dir, folder := t.TempDir(), fmt.Sprint("testdata/format", format)
		require.NoError(t, os.CopyFS(dir, os.DirFS(filepath.Join(folder, "data"))))
		text, err := os.ReadFile(filepath.Join(folder, "sessions.json"))
		require.NoError(t, err)
		var sessions map[string]kept
		require.NoError(t, json.Unmarshal(text, &sessions))
		require.NotEmpty(t, sessions)
		withServer(t, dir, func(client pb.DecisionServiceClient) {
			for id, want := range sessions {
				t.Run(folder+"/"+id, func(t *testing.T) { storedSession{t, client, t.Context(), id}.check(want) })
			}
		})
	}
}

func withServer(t testing.TB, dir string, use func(pb.DecisionServiceClient)) {
	running, err := server.Start(t.Context(), server.Config{Listen: "127.0.0.1:0", DataDir: dir}, zap.NewNop())
	require.NoError(t, err)
	defer func() { require.NoError(t, running.Stop()) }()
	use(pb.NewDecisionServiceClient(servertest.Dial(t, running.Address())))
}

type storedSession struct {
	*testing.T
	pb.DecisionServiceClient
	ctx context.Context
	id  string
}

func (s storedSession) json(message proto.Message, err error) json.RawMessage {
	s.Helper()
	require.NoError(s, err)
	text, err := protojson.Marshal(message)
	require.NoError(s, err)
	return text
}

// facts returns the session and its spend, without the estimates that a later learner may change.
func (s storedSession) facts() (session, spend json.RawMessage) {
	got, err := s.GetSession(s.ctx, &pb.GetSessionRequest{SessionId: s.id})
	require.NoError(s, err)
	got.Status.Regret, got.Status.Objective = nil, 0
	for _, b := range got.GetStatus().GetBudgets() {
		b.Planned, b.Price, b.Shortfall = 0, 0, 0
	}
	for _, arm := range got.GetStatus().GetArms() {
		arm.Share = 0
	}
	return s.json(got, nil), s.json(s.ListSpend(s.ctx, &pb.ListSpendRequest{SessionId: s.id}))
}

func (s storedSession) check(want kept) {
	session, spend := s.facts()
	assert.JSONEq(s, string(want.Session), string(session))
	assert.JSONEq(s, string(want.Spend), string(spend))

	request, report := &pb.DecideRequest{}, &pb.FeedbackRequest{}
	require.NoError(s, protojson.Unmarshal(want.Request, request))
	require.NoError(s, protojson.Unmarshal(want.Report, report))
	assert.JSONEq(s, `{"duplicate": true}`, string(s.json(s.Feedback(s.ctx, report))))
	assert.JSONEq(s, `{"duplicate": true}`, string(s.json(s.AdjustSpend(s.ctx, s.adjustment()))))
	open, err := s.Decide(s.ctx, request)
	assert.JSONEq(s, string(want.Answer), string(s.json(open, err)))

	before := servertest.Budget(s, s, s.id)
	_, err = s.Feedback(s.ctx, s.report(open))
	require.NoError(s, err)
	after := servertest.Budget(s, s, s.id)
	assert.Equal(s, before.GetSpent()+storedCost, after.GetSpent())
	assert.Less(s, after.GetHeld(), before.GetHeld())
	s.play(34, 40)
}

const (
	storedCost = 7
	storedArms = `arms {id: "a" max_cost {key: "usd" value: 100}} arms {id: "b" max_cost {key: "usd" value: 50}}
		arms {id: "c" max_cost {key: "usd" value: 80} max_share: 0.5} slots: 2 seed: 1 replay_clock: true
		budgets {id: "all" resource: "usd" limit: 900000} `
	storedFlight = `flight {start {seconds: 1767600000} end {seconds: 1767900000} time_zone: "Europe/Paris"}
		budgets {id: "part" resource: "usd" arm_ids: "a" daily_limit: 50000 overdraft: 10 on_silence: ON_SILENCE_RELEASE}
		on_silence: ON_SILENCE_ASSUME_SPENT `
	storedReach = `rounds: 60 regularizer {weight: 1 influence {groups {reach {key: "a" value: 0.5}}}} `
)

var storedSessions = map[string]string{
	"picks-slate":         storedFlight + `action: ACTION_SLATE regularizer {weight: 1 max_min {}}`,
	"scores-ranking":      storedFlight + `action: ACTION_RANKING regularizer {weight: 1 santa_claus {}}`,
	"scores-bid":          storedFlight + `action: ACTION_BID`,
	"shares-paced":        storedFlight + `regularizer {weight: 1 target_mix {shares {key: "a" value: 0.5}}}`,
	"shares-dual-ascent":  storedReach + `algorithm: ALGORITHM_DUAL_ASCENT`,
	"shares-frank-wolfe":  storedReach + `algorithm: ALGORITHM_FRANK_WOLFE`,
	"shares-plain-ascent": storedReach + `algorithm: ALGORITHM_GRADIENT_ASCENT`,
}

// writeStore runs the server twice, so that the folder holds both a table and a log.
func writeStore(t *testing.T, folder string) {
	require.NoError(t, os.RemoveAll(folder))
	dir, sessions := filepath.Join(folder, "data"), map[string]kept{}
	withServer(t, dir, func(client pb.DecisionServiceClient) {
		for id, text := range storedSessions {
			s, session := storedSession{t, client, t.Context(), id}, &pb.Session{}
			require.NoError(t, prototext.Unmarshal([]byte(fmt.Sprintf("id: %q ", id)+storedArms+text), session))
			s.json(s.CreateSession(s.ctx, &pb.CreateSessionRequest{Session: session}))
			s.play(0, 30)
			s.json(s.AdjustSpend(s.ctx, s.adjustment()))
		}
	})
	withServer(t, dir, func(client pb.DecisionServiceClient) {
		for id := range storedSessions {
			sessions[id] = storedSession{t, client, t.Context(), id}.finish()
		}
	})
	text, err := json.MarshalIndent(sessions, "", " ")
	require.NoError(t, err)
	require.NoError(t, os.WriteFile(filepath.Join(folder, "sessions.json"), append(text, '\n'), 0o600))
}

func (s storedSession) finish() (k kept) {
	k.Report = s.json(s.play(31, 32), nil)
	k.Request, k.Answer = s.json(s.request(33), nil), s.json(s.Decide(s.ctx, s.request(33)))
	s.json(s.UpdateSession(s.ctx, &pb.UpdateSessionRequest{
		Session: &pb.Session{Id: s.id}, ArmEdits: []*pb.ArmEdit{{Arm: &pb.Arm{Id: "c"}, Remove: true}},
	}))
	k.Session, k.Spend = s.facts()
	return k
}

// play makes a decision every 20 minutes, leaves some to time out, and returns its last report.
func (s storedSession) play(from, to int) (last *pb.FeedbackRequest) {
	for round := from; round < to; round++ {
		decision, err := s.Decide(s.ctx, s.request(round))
		if require.NoError(s, err); decision.GetDecisionId() != "" && round%5 != 0 {
			last = s.report(decision)
			s.json(s.Feedback(s.ctx, last))
		}
	}
	require.NotNil(s, last, "nothing was decided")
	return last
}

func (s storedSession) request(round int) *pb.DecideRequest {
	at := time.Unix(1767630000, 0).Add(time.Duration(round) * 20 * time.Minute)
	request := &pb.DecideRequest{SessionId: s.id, RequestId: fmt.Sprint(round), Time: timestamppb.New(at)}
	if strings.HasPrefix(s.id, "scores") {
		request.Candidates = &pb.Candidates{Arms: []*pb.Candidate{{ArmId: "a", Score: proto.Float64(2)}, {ArmId: "b", Score: proto.Float64(1)}}}
	}
	return request
}

func (s storedSession) report(decision *pb.DecideResponse) *pb.FeedbackRequest {
	outcome := &pb.Outcome{ArmId: "a", Cost: map[string]int64{"usd": storedCost}}
	report := &pb.FeedbackRequest{SessionId: s.id, DecisionId: decision.GetDecisionId(), ReportId: "bill", Outcomes: []*pb.Outcome{outcome}}
	if picks := decision.GetPicks(); len(picks) > 0 {
		outcome.ArmId, outcome.Reward = picks[0].GetArmId(), 1
		return report
	}
	coverage := &pb.Coverage{Weight: 1, Arms: []int32{0, 1}, Probabilities: []float64{0.5, 0.25}}
	report.Reward = &pb.FeedbackRequest_Function{Function: &pb.Function{Linear: []float64{3, 2, 1}[:len(decision.GetAllocation())], Coverage: []*pb.Coverage{coverage}}}
	return report
}

func (s storedSession) adjustment() *pb.AdjustSpendRequest {
	return &pb.AdjustSpendRequest{SessionId: s.id, BudgetId: "all", AdjustmentId: "opening", Spent: 1000, Reason: "opening balance"}
}
