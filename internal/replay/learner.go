package replay

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"slices"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"

	pb "example.com/paceline/gen/paceline/v1"
	"example.com/paceline/internal/fault"
	"example.com/paceline/internal/optimizer"
)

// Paced is the name of the default learner among the contenders.
const Paced = "Paceline"

// callSize bounds the reports in one call, as counted by Round.size.
const callSize = 4 * batchSize

// Learners returns those of the server's learners that suit the campaign, the default first.
func (c *Campaign) Learners(client pb.DecisionServiceClient) []Contender {
	learners := []Contender{c.Learner(client, Paced, pb.Algorithm_ALGORITHM_PACED, 1)}
	goal := slices.ContainsFunc(c.Session.GetBudgets(), func(b *pb.Budget) bool { return b.GetPacing() == pb.Pacing_PACING_GOAL })
	if !c.Allocates() || c.Session.GetRounds() == 0 || goal {
		return learners
	}
	learners = append(learners, c.Learner(client, "Algorithm 1", pb.Algorithm_ALGORITHM_DUAL_ASCENT, 1))
	// The paper's analysis takes a round's reward to lie in [0, 1].
	scale := 1 / cmp.Or(c.Profile.MaxRound(c.Region.Slots), 1)
	learners = append(learners,
		c.Learner(client, "Algorithm 1, scaled", pb.Algorithm_ALGORITHM_DUAL_ASCENT, scale),
		c.Learner(client, "Plain ascent", pb.Algorithm_ALGORITHM_GRADIENT_ASCENT, 1),
		c.Learner(client, "Plain ascent, scaled", pb.Algorithm_ALGORITHM_GRADIENT_ASCENT, scale))
	switch c.Regularizer.(type) {
	case optimizer.None, optimizer.Influence:
		if slices.Max(c.Region.Min) == 0 {
			learners = append(learners, c.Learner(client, "Algorithm 2", pb.Algorithm_ALGORITHM_FRANK_WOLFE, 1))
		}
	}
	return learners
}

// Learner returns one of the server's learners, which is told of rewards multiplied by a scale.
func (c *Campaign) Learner(client pb.DecisionServiceClient, name string, algorithm pb.Algorithm, scale float64) Contender {
	contender := Contender{Name: name}
	if scale != 1 {
		contender.Tuning = fmt.Sprintf("rewards / %.4g", 1/scale)
	}
	contender.Start = func(ctx context.Context) (Policy, error) {
		l := newLearner(c, client, scale)
		s := proto.CloneOf(c.Session)
		s.Id, s.Algorithm, s.ReplayClock, s.Seed = l.id, algorithm, true, cmp.Or(s.GetSeed(), c.Seed, 1<<63)
		if s.GetRegularizer() != nil && !c.SantaClaus {
			s.Regularizer.Weight *= scale
		}
		l.renameImpressions(s)
		_, err := client.CreateSession(ctx, &pb.CreateSessionRequest{Session: s})
		return l, err
	}
	return contender
}

// learner is a session on a server. Its random id keeps it clear of the server's own sessions.
type learner struct {
	*Campaign
	client pb.DecisionServiceClient
	id     string
	scale  float64
	// resources are the names that reports use; empty for one that the server counts itself.
	resources []string
	// byArm says that some budget covers only some arms, so that costs must be reported by arm.
	byArm  bool
	places map[string]int
	// offerOf is scratch, by arm.
	offerOf []int
}

func newLearner(c *Campaign, client pb.DecisionServiceClient, scale float64) *learner {
	l := &learner{
		Campaign: c, client: client, id: "loadgen-" + rand.Text(), scale: scale,
		resources: slices.Clone(c.Resources), places: map[string]int{}, offerOf: make([]int, len(c.worst)),
	}
	for i, arm := range c.Session.GetArms() {
		l.places[arm.GetId()] = i
		l.byArm = l.byArm || len(c.budgetsOf[i]) < len(c.capsOf)
	}
	return l
}

// renameImpressions lets a pick that the log cannot judge still use up an impression: the server
// would count none for it, since it is reported as unused.
func (l *learner) renameImpressions(s *pb.Session) {
	r := slices.IndexFunc(l.resources, l.counted)
	if r < 0 {
		return
	}
	if l.resources[r] = ""; !l.Logged() {
		return
	}
	l.resources[r] = "replayed_impressions"
	for _, arm := range s.GetArms() {
		proto.Merge(arm, &pb.Arm{MaxCost: map[string]int64{l.resources[r]: 1}})
	}
	for _, budget := range s.GetBudgets() {
		if budget.GetResource() == impressions {
			budget.Resource, budget.OnSilence = l.resources[r], cmp.Or(budget.GetOnSilence(), s.GetOnSilence(), pb.OnSilence_ON_SILENCE_ASSUME_SPENT)
		}
	}
}

func (l *learner) Step(ctx context.Context, reports []*Report, rounds []*Round) ([]Decision, error) {
	var calls []*pb.Call
	size := 0
	for _, report := range reports {
		if size > callSize || len(calls) > maxBatch {
			if _, err := l.send(ctx, calls); err != nil {
				return nil, err
			}
			calls, size = nil, 0
		}
		call := &pb.Call{Call: &pb.Call_Feedback{Feedback: l.feedback(report)}}
		if calls, size = append(calls, call), size+report.Round.size(); report.Twice {
			calls = append(calls, call)
		}
	}
	for _, round := range rounds {
		calls = append(calls, &pb.Call{Call: &pb.Call_Decide{Decide: l.request(round)}})
	}
	results, err := l.send(ctx, calls)
	if err != nil {
		return nil, err
	}
	decisions := make([]Decision, len(rounds))
	for i, result := range results[len(results)-len(rounds):] {
		decisions[i] = l.decision(rounds[i], result.GetDecide())
	}
	return decisions, nil
}

// send makes calls. A report that comes after the session's feedback window is simply lost.
func (l *learner) send(ctx context.Context, calls []*pb.Call) ([]*pb.Result, error) {
	reply, err := l.client.Batch(ctx, &pb.BatchRequest{Calls: calls})
	for _, result := range reply.GetResults() {
		if e := result.GetError(); e != nil && e.GetReason() != string(fault.WindowClosed) {
			return nil, status.Error(codes.Code(e.GetCode()), e.GetMessage())
		}
	}
	return reply.GetResults(), err
}

func (l *learner) Prices(ctx context.Context) ([]float64, error) {
	reply, err := l.client.GetSession(ctx, &pb.GetSessionRequest{SessionId: l.id})
	var prices []float64
	for _, budget := range reply.GetStatus().GetBudgets() {
		prices = append(prices, budget.GetPrice()/l.scale)
	}
	return prices, err
}

func (l *learner) Close(ctx context.Context) error {
	_, err := l.client.DeleteSession(ctx, &pb.DeleteSessionRequest{SessionId: l.id, Force: true})
	return err
}
