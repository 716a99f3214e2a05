package main

import (
	"fmt"
	"os"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"example.com/paceline/internal/replay"
)

// The files in testdata are made up, in the shapes of public logs.

func TestCoarseTimesArePacedDayByDay(t *testing.T) {
	play := func(name string, seed int) replay.Comparison {
		return replayed(t, "", "testdata/times-"+name+".csv", "--session", "testdata/times-session.yaml",
			"--seed", strconv.Itoa(seed))
	}
	control := play("iso", 1)
	require.Equal(t, []float64{120}, control.Results[0].Spent)
	for _, name := range []string{"hour-digits", "millisecond-digits"} {
		require.Equal(t, control.Results, play(name, 1).Results, name)
	}
	const seeds = 3 // One run has only 120 picks.
	ofOptimum := 0.0
	for seed := 1; seed <= seeds; seed++ {
		daily := play("date-only", seed)
		ofOptimum += *daily.Results[0].OfOptimum / seeds
		require.Contains(t, daily.Notes, "The times give only the day, so each day's rows were spread evenly over it.")
	}
	require.Greater(t, ofOptimum, 0.9)
}

func TestALogOfShownArmsIsNotTakenForEveryArmsRewards(t *testing.T) {
	code, _, message := loadgen(t, "", "replay", "testdata/arm-click-features.txt")
	require.Equal(t, exitInput, code)
	require.Contains(t, message, "--arm 1 --reward 2")
	for _, args := range [][]string{
		{"testdata/arm-click-features.txt", "--arm", "1", "--reward", "2"}, {"testdata/shown-only.csv"},
	} {
		result := replayed(t, "", args...)
		require.Len(t, result.Arms, 5)
		require.Nil(t, result.Optimum)
		require.Equal(t, replay.RandomLogging, result.Assumption)
	}
}

func TestVowpalWabbitsLogsReplay(t *testing.T) {
	for _, path := range []string{"testdata/vowpal-adf.txt", "testdata/vowpal.dsjson"} {
		text, err := os.ReadFile(path)
		require.NoError(t, err)
		clicks := strings.Count(string(text), "0:-1:") + strings.Count(string(text), `"_label_cost":-1`)
		result := replayed(t, "", path)
		require.Equal(t, 200, result.Rounds)
		require.Equal(t, []string{"red", "blue", "green"}, result.Arms)
		require.InEpsilon(t, float64(clicks)/200, result.Logging.Value, 1e-9)
		require.Equal(t, "old", roundsOf(t, path)[0].Features.Categories["User.segment"])
	}
}

func TestALogOfLossesIsNotWonByShowingNothing(t *testing.T) {
	log := strings.Repeat("1:1:0.5 | a\n2:2:0.5 | a\n", 100)
	for _, r := range replayed(t, log, "-").Results {
		require.Less(t, r.Estimate.Value, -0.5, r.Name)
	}
}

func TestExportWritesAnExampleForEachPick(t *testing.T) {
	const log = decideLine + `"action":"slate","request":{"candidates":{"arms":[{"arm_id":"=a|b: c"},{"arm_id":"d"},` +
		`{"arm_id":"e"}]}},"reply":{"decision_id":"1","picks":[{"arm_id":"=a|b: c","propensity":0.5},` +
		`{"arm_id":"e","propensity":0.8}]}}` + "\n" +
		feedbackLine + `"request":{"decision_id":"1","outcomes":[{"arm_id":"e","reward":2.5}]}}`
	for format, want := range map[string]string{
		"vowpal": "shared |Request\n0:0:0.25 |Action arm=%3Da%7Cb%3A+c\n|Action arm=d\n|Action arm=e\n\n" +
			"shared |Request\n|Action arm=%3Da%7Cb%3A+c\n|Action arm=d\n0:-2.5:0.4 |Action arm=e\n\n",
		"obp": "timestamp,item_id,position,click,propensity_score,arm\n" +
			"2027-01-04 09:30:00.000000+00:00,0,1,0,0.25,'=a|b: c\n2027-01-04 09:30:00.000000+00:00,1,1,2.5,0.4,e\n",
	} {
		code, out, notes := loadgen(t, log, "export", "-", "--to", format)
		require.Zero(t, code, notes)
		require.Equal(t, want, out)
		require.Contains(t, notes, "divided by 2")
		require.InDelta(t, 1.25, replayed(t, out, "-").Logging.Value, 1e-12)
	}
	code, _, message := loadgen(t, sampleTrace(), "export", "-", "--to", "obp")
	require.Equal(t, exitInput, code)
	require.Contains(t, message, "no picks with propensities")
}

func TestAnAuctionsDecisionLogReplaysAsItsTrace(t *testing.T) {
	text := "time,request,arm,bid,score\n"
	for i := range 300 {
		text += fmt.Sprintf("%d,%[1]d,%c,%d,0.%d\n", 1_700_000_001+i/3, 'a'+i%3, 20+i%17, 3+i%7)
	}
	code, _, draft := loadgen(t, text, "replay", "-", "--bid", "bid")
	require.Zero(t, code, draft)
	session := write(t, "s.yaml", draft)
	var first replay.Comparison
	folder := logged(t, func(address string) { first = replayed(t, text, "-", "-s", session, "--server", address) })
	require.Positive(t, first.Results[0].Sales.Revenue)
	require.Equal(t, first.Results, replayed(t, "", folder, "-s", session, "--report", session+".html").Results)
	_, _, message := loadgen(t, "", "replay", folder)
	require.Contains(t, message, "is of an auction")
}
