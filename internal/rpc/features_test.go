package rpc_test

import (
	"fmt"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	pb "example.com/paceline/gen/paceline/v1"
)

const (
	twoBidders = armA + armB
	inOslo     = ` features {categories {key: "city" value: "Oslo"}} `
	inLima     = ` features {categories {key: "city" value: "Lima"}} `
	unscored   = ` candidates {arms {arm_id: "a"} arms {arm_id: "b"}} `
	// The caller's scores are wrong for Lima.
	favouringA = ` candidates {arms {arm_id: "a" score: 0.6} arms {arm_id: "b" score: 0.4}} `
)

// pastCities has arm a earn in Oslo, and b in Lima.
func pastCities() string {
	const pick = `observations {arm_id: %q reward: %d %s} `
	four := fmt.Sprintf(pick+pick+pick+pick, "a", 1, inOslo, "a", 0, inLima, "b", 0, inOslo, "b", 1, inLima)
	return strings.Repeat(four, 30)
}

func (r rig) explained(request string) (a, b *pb.Explanation) {
	explanations := r.decide(`dry_run: true ` + request).GetExplanations()
	require.Len(r, explanations, 2)
	return explanations[0], explanations[1]
}

func TestEachActionLearnsFromFeatures(t *testing.T) {
	const auction = `action: ACTION_AUCTION auction {resource: "usd"}`
	for name, c := range map[string]struct{ session, candidates, success string }{
		"slate":                  {`action: ACTION_SLATE`, "", "reward: 1"},
		"ranking":                {`action: ACTION_RANKING`, favouringA, "reward: 25"},
		"ranking with no scores": {`action: ACTION_RANKING`, unscored, "reward: 25"},
		"ranking in small units": {`action: ACTION_RANKING`, unscored, "reward: 0.0001"},
		"bid":                    {`action: ACTION_BID`, favouringA, "reward: 1"},
		"auction":                {auction, favouringA, "clicked: true"},
		"auction with no scores": {auction, "", "clicked: true"},
	} {
		t.Run(name, func(t *testing.T) {
			r, right := newRig(t, c.session+twoBidders), 0
			for round := range 160 {
				decision := r.decide([]string{inOslo, inLima}[round%2] + c.candidates)
				arm, result := decision.GetPicks()[0].GetArmId(), ""
				if arm == []string{"a", "b"}[round%2] {
					result, right = c.success, right+round/120
				}
				require.NoError(t, r.report(decision, fmt.Sprintf(`outcomes {arm_id: %q %s}`, arm, result)))
			}
			assert.Greater(t, right, 32, "of the last 40")
			a, b := r.explained(inLima + c.candidates)
			assert.Greater(t, b.GetPredicted(), a.GetPredicted())
			assert.Positive(t, a.GetUncertainty())
			assert.EqualValues(t, 160, r.get().GetStatus().GetFeatures().GetOutcomes())
		})
	}
}

func TestTeachingTakesFeatures(t *testing.T) {
	r := newRig(t, `action: ACTION_SLATE`+twoBidders)
	assert.Nil(t, r.get().GetStatus().GetFeatures())
	_, err := r.teach(`teach_id: "past" ` + pastCities())
	require.NoError(t, err)
	a, b := r.explained(inOslo)
	assert.Greater(t, a.GetPredicted(), 0.8)
	assert.Less(t, b.GetPredicted(), 0.2)

	status := r.get().GetStatus().GetFeatures()
	assert.Less(t, status.GetError(), status.GetErrorWithoutFeatures()/2)
	assert.Contains(t, fmt.Sprint(status.GetImportances()), "request.city")

	_, err = r.teach(`teach_id: "past" ` + strings.ReplaceAll(pastCities(), "Oslo", "Pisa"))
	assert.ErrorContains(t, err, "other content")
}

func TestANewArmStartsFromArmsLikeIt(t *testing.T) {
	arm := func(id, genre string) string {
		return fmt.Sprintf(`{id: %q features {categories {key: "genre" value: %q}}} `, id, genre)
	}
	var arms, past string
	for i := range 20 {
		arms += "arms " + arm(fmt.Sprint(i), []string{"drama", "comedy"}[i%2])
		past += fmt.Sprintf(`observations {arm_id: "%d" picks: 1000 reward: %d} `, i, 20+80*(i%2))
	}
	r := newRig(t, `action: ACTION_SLATE `+arms)
	_, err := r.teach(`teach_id: "past" ` + past)
	require.NoError(t, err)
	require.NoError(t, r.update("", "arm_edits {arm "+arm("a", "drama")+"} arm_edits {arm "+arm("b", "comedy")+"}"))
	a, b := r.explained(unscored)
	assert.InDelta(t, 0.02, a.GetPredicted(), 0.015)
	assert.InDelta(t, 0.1, b.GetPredicted(), 0.04)
	assert.Equal(t, "comedy", r.get().GetSession().GetArms()[21].GetFeatures().GetCategories()["genre"])
}

func TestASessionThatStartsToSendFeaturesKeepsWhatItKnew(t *testing.T) {
	r := newRig(t, `action: ACTION_SLATE`+twoBidders)
	_, err := r.teach(`teach_id: "past" observations {arm_id: "a" picks: 9000 reward: 180}
		observations {arm_id: "b" picks: 9000 reward: 900}`)
	require.NoError(t, err)
	r.decide(inOslo)
	require.NotNil(t, r.get().GetStatus().GetFeatures())
	a, b := r.explained(inOslo)
	assert.InDelta(t, 0.02, a.GetPredicted(), 0.015)
	assert.InDelta(t, 0.1, b.GetPredicted(), 0.03)
}

func TestBadFeaturesAreRefusedWithoutTheirValues(t *testing.T) {
	numbers := func(count int) (text string) {
		for i := range count {
			text += fmt.Sprintf(`numbers {key: "%d"} `, i)
		}
		return "features {" + text + "}"
	}
	long := `features {categories {key: "url" value: "` + strings.Repeat("secret", 43) + `"}}`
	r := newRig(t, `action: ACTION_SLATE`+twoBidders)
	for request, want := range map[string]string{
		numbers(257): "features: has 257, and the limit is 256",
		long:         `"url" has 258 bytes, and the limit is 256`,
		`candidates {arms {arm_id: "a" ` + numbers(65) + `}}`: "candidates.arms[0].features: has 65, " +
			"and the limit is 64",
		`features {numbers {key: "age" value: nan}}`:      `"age" is not finite`,
		`features {numbers {key: "age" value: -inf}}`:     `"age" is not finite`,
		`features {categories {key: "" value: "secret"}}`: "a name must be",
	} {
		_, err := r.tryDecide(request)
		require.ErrorContains(t, err, want)
		assert.NotContains(t, err.Error(), "secret")
	}
	_, err := r.teach(`teach_id: "past" observations {arm_id: "a" ` + long + `}`)
	assert.ErrorContains(t, err, "observations[0].features")
	assert.ErrorContains(t, r.update("", `arm_edits {arm {id: "c" `+numbers(65)+`}}`), "the limit is 64")
	assert.Zero(t, r.get().GetStatus().GetRounds())

	_, err = newRig(t, twoChannels).tryDecide(inOslo)
	assert.ErrorContains(t, err, "not for allocations")
}

func TestASessionKeepsNoneOfItsLastBatch(t *testing.T) {
	const sessions, batchBytes = 12, 2 << 20
	live := func() (stats runtime.MemStats) {
		for range 3 { // Pools take two collections to empty.
			runtime.GC()
		}
		runtime.ReadMemStats(&stats)
		return stats
	}
	r, large := newRig(t, `action: ACTION_SLATE`+armA), &pb.Features{Categories: map[string]string{}}
	for i := range 32 {
		large.Categories[strconv.Itoa(i)] = strings.Repeat("x", 64)
	}
	call := func(session string) *pb.Call {
		request := &pb.DecideRequest{SessionId: session, DryRun: true, Features: large}
		return &pb.Call{Call: &pb.Call_Decide{Decide: request}}
	}
	before := live()
	for i := range sessions {
		id := strconv.Itoa(i)
		require.NoError(t, r.create(fmt.Sprintf(`id: %q action: ACTION_SLATE`, id)+armA))
		calls := append([]*pb.Call{call(id)}, slices.Repeat([]*pb.Call{call("s")}, batchBytes/(32*70))...)
		_, err := r.Batch(r.ctx, &pb.BatchRequest{Calls: calls})
		require.NoError(t, err)
		live()
	}
	assert.Less(t, live().HeapAlloc, before.HeapAlloc+sessions*batchBytes/2)
}
