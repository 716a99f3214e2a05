package scenario

import (
	"flag"
	"math/rand/v2"
	"slices"
	"sort"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/types/known/timestamppb"

	pb "example.com/paceline/gen/paceline/v1"
)

var (
	full    = flag.Bool("full", false, "run the how-tos on more traffic")
	dataDir = flag.String("data", "", "a folder that holds adx/pub6-ads.txt and adx/pub6-types.txt")
	seed    = flag.Uint64("seed", 1, "the seed of the traffic and the sessions")
)

// sized chooses between the quick and the full size.
func sized[T any](quick, whole T) T {
	if *full {
		return whole
	}
	return quick
}

// replay is a caller of one session, who keeps books of its own.
type replay struct {
	*testing.T
	client  pb.DecisionServiceClient
	session *pb.Session
	rng     *rand.Rand

	// offer returns a request's candidates, and play what became of one that was served. A nil
	// outcome is never reported; any other is, after delay.
	offer func() []*pb.Candidate
	// visitor is the features of the request that offer was last called for.
	visitor *pb.Features
	play    func(s served) *pb.Outcome
	delay   func() time.Duration
	// garble, if set, changes an outcome on its way from the books to the server.
	garble func(s served, outcome *pb.Outcome)
	// rewardDelay, if set, sends each reward in a report of its own, so much later.
	rewardDelay func() time.Duration
	priceRule   pb.PriceRule
	// batch is how many requests are decided before any of them is reported.
	batch int

	reports []*pb.FeedbackRequest
	books   books
	empty   map[pb.EmptyReason]int
	// sample, if set, takes the figures, to be judged with those of other seeds.
	sample *sample
}

// served is a pick, or an arm's share of an allocation.
type served struct {
	at           time.Time
	arm          string
	share, score float64
	bid, price   int64
	position     int
	candidate    *pb.Candidate
}

func newReplay(t *testing.T, client pb.DecisionServiceClient, session *pb.Session, seed uint64) *replay {
	session.Seed = seed
	r := &replay{
		T: t, client: client, rng: rand.New(rand.NewPCG(seed, 0)), batch: 4,
		offer: func() []*pb.Candidate { return nil }, delay: func() time.Duration { return 0 },
		empty: map[pb.EmptyReason]int{},
	}
	created, err := r.client.CreateSession(t.Context(), &pb.CreateSessionRequest{Session: session})
	require.NoError(t, err)
	r.session = created.GetSession()
	return r
}

// serve makes a request at each time, and sends the reports that are due by the last.
func (r *replay) serve(times []time.Time) {
	for rest := times; len(rest) > 0; {
		chunk := r.nextBatch(rest)
		rest = rest[len(chunk):]
		var calls []*pb.Call
		requests := make([]*pb.DecideRequest, len(chunk))
		for i, at := range chunk {
			requests[i] = r.request(at)
			calls = append(append(calls, r.due(at)...), &pb.Call{Call: &pb.Call_Decide{Decide: requests[i]}})
		}
		for i, decision := range r.send(calls) {
			r.act(chunk[i], requests[i], decision)
		}
	}
	r.reportUntil(times[len(times)-1])
}

// nextBatch ends a batch early where traffic is thin, or its holds would time out before their reports.
func (r *replay) nextBatch(times []time.Time) []time.Time {
	n, longest := 1, r.session.GetHoldTimeout().AsDuration()*3/4
	for n < min(len(times), r.batch) && times[n].Sub(times[0]) < longest {
		n++
	}
	return times[:n]
}

func (r *replay) reportUntil(at time.Time) {
	for calls := range slices.Chunk(r.due(at), 500) {
		r.send(calls)
	}
}

func (r *replay) request(at time.Time) *pb.DecideRequest {
	request := &pb.DecideRequest{SessionId: r.session.GetId(), PriceRule: r.priceRule}
	if r.session.GetReplayClock() {
		request.Time = timestamppb.New(at)
	}
	if arms := r.offer(); arms != nil {
		request.Candidates = &pb.Candidates{Arms: arms}
	}
	request.Features = r.visitor
	return request
}

// decide makes one request, and leaves it unreported.
func (r *replay) decide(at time.Time) *pb.DecideResponse {
	decision, err := r.client.Decide(r.Context(), r.request(at))
	require.NoError(r, err)
	return decision
}

// sentBy counts the reports whose time has come. They are kept in order of time.
func (r *replay) sentBy(at time.Time) int {
	return sort.Search(len(r.reports), func(i int) bool { return r.reports[i].GetTime().AsTime().After(at) })
}

func (r *replay) due(at time.Time) (calls []*pb.Call) {
	n := r.sentBy(at)
	for _, report := range r.reports[:n] {
		if !r.session.GetReplayClock() {
			report.Time = nil
		}
		calls = append(calls, &pb.Call{Call: &pb.Call_Feedback{Feedback: report}})
	}
	r.reports = r.reports[n:]
	return calls
}

func (r *replay) send(calls []*pb.Call) (decisions []*pb.DecideResponse) {
	reply, err := r.client.Batch(r.Context(), &pb.BatchRequest{Calls: calls})
	require.NoError(r, err)
	for _, result := range reply.GetResults() {
		require.Nil(r, result.GetError())
		if decision := result.GetDecide(); decision != nil {
			decisions = append(decisions, decision)
		}
	}
	return decisions
}

// act plays a decision, enters it in the books, and queues its report.
func (r *replay) act(at time.Time, request *pb.DecideRequest, decision *pb.DecideResponse) {
	if decision.GetDecisionId() == "" {
		r.empty[decision.GetEmptyReason()]++
		return
	}
	var outcomes []*pb.Outcome
	for _, s := range r.parts(at, request, decision) {
		if outcome := r.play(s); outcome != nil {
			outcome.ArmId, outcomes = s.arm, append(outcomes, outcome)
			if !outcome.GetLost() {
				s.candidate = nil // The books outlive the request.
				r.books = append(r.books, entry{s, float64(outcome.GetCost()[usd]), outcome.GetReward()})
				if r.garble != nil {
					r.garble(s, outcome)
				}
			}
		}
	}
	for _, outcome := range outcomes {
		if r.rewardDelay != nil && outcome.GetReward() != 0 {
			reward := &pb.Outcome{ArmId: outcome.GetArmId(), Reward: outcome.GetReward()}
			r.queue(at.Add(r.rewardDelay()), decision, "reward", reward)
			outcome.Reward = 0
		}
	}
	if len(outcomes) > 0 {
		r.queue(at.Add(r.delay()), decision, "", outcomes...)
	}
}

func (r *replay) queue(at time.Time, decision *pb.DecideResponse, id string, outcomes ...*pb.Outcome) {
	report := &pb.FeedbackRequest{
		SessionId: r.session.GetId(), DecisionId: decision.GetDecisionId(), ReportId: id, Outcomes: outcomes,
		Time: timestamppb.New(at),
	}
	r.reports = slices.Insert(r.reports, r.sentBy(at), report)
}

func (r *replay) parts(at time.Time, request *pb.DecideRequest, decision *pb.DecideResponse) (parts []served) {
	for i, share := range decision.GetAllocation() {
		parts = append(parts, served{at: at, arm: r.session.GetArms()[i].GetId(), share: share})
	}
	for position, pick := range decision.GetPicks() {
		s := served{
			at: at, arm: pick.GetArmId(), share: 1, bid: pick.GetBid(), price: pick.GetPrice(), position: position,
		}
		for _, c := range request.GetCandidates().GetArms() {
			if c.GetArmId() == s.arm {
				s.score, s.candidate = c.GetScore(), c
			}
		}
		parts = append(parts, s)
	}
	return parts
}

func (r *replay) update(request *pb.UpdateSessionRequest) {
	if request.Session == nil {
		request.Session = &pb.Session{}
	}
	request.Session.Id = r.session.GetId()
	updated, err := r.client.UpdateSession(r.Context(), request)
	require.NoError(r, err)
	r.session = updated.GetSession()
}

func (r *replay) editBudget(b *pb.Budget) {
	r.update(&pb.UpdateSessionRequest{BudgetEdits: []*pb.BudgetEdit{{Budget: b}}})
}

func (r *replay) status() *pb.Status {
	reply, err := r.client.GetSession(r.Context(), &pb.GetSessionRequest{SessionId: r.session.GetId()})
	require.NoError(r, err)
	return reply.GetStatus()
}

func (r *replay) budget(id string) *pb.BudgetStatus {
	budgets := r.status().GetBudgets()
	at := slices.IndexFunc(budgets, func(b *pb.BudgetStatus) bool { return b.GetId() == id })
	require.GreaterOrEqual(r, at, 0, "no budget %q", id)
	return budgets[at]
}

// within checks a figure against its bounds, and logs it.
func (r *replay) within(what string, value, low, high float64) {
	r.Helper()
	if r.sample != nil {
		r.sample.note(what, value, low, high)
		return
	}
	figure{what, value, low, high}.check(r.T)
}
