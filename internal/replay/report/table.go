// Package report presents the outcome of a replay: as a table, and as a page with plots.
package report

import (
	"cmp"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"
	"text/tabwriter"

	"golang.org/x/text/language"
	"golang.org/x/text/message"

	"example.com/paceline/internal/replay"
	"example.com/paceline/internal/replay/offpolicy"
)

// Table is rows of text under a header.
type Table struct {
	Header []string
	Rows   [][]string
}

// Write prints the table in aligned columns.
func (t Table) Write(w io.Writer) error {
	var text strings.Builder
	columns := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	for _, row := range append([][]string{t.Header}, t.Rows...) {
		_, _ = fmt.Fprintln(columns, strings.Join(row, "\t"))
	}
	_ = columns.Flush()
	for line := range strings.Lines(text.String()) {
		if _, err := fmt.Fprintln(w, strings.TrimRight(line, " \n")); err != nil {
			return err
		}
	}
	return nil
}

const logItself = "The log itself"

var english = message.NewPrinter(language.English)

// Number spells a figure in full, with at least four digits that count.
func Number(v float64) string {
	if size := math.Abs(v); size < 1000 || size >= 1e15 {
		return fmt.Sprintf("%.4g", v)
	}
	return english.Sprintf("%.0f", v)
}

func percent(share float64) string { return fmt.Sprintf("%.1f%%", 100*share) }

func count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return english.Sprintf("%d %s", n, noun)
}

// Text prints what was played, the standings and their verdict.
func Text(w io.Writer, c *replay.Comparison) error {
	if _, err := fmt.Fprintf(w, "%s\n\n", setting(c)); err != nil {
		return err
	}
	if err := standings(c).Write(w); err != nil {
		return err
	}
	_, err := fmt.Fprintf(w, "\n%s\n", verdict(c))
	return err
}

func setting(c *replay.Comparison) string {
	budgets := count(len(c.Budgets), "budget")
	if len(c.Budgets) == 0 {
		budgets = "no budget"
	} else if len(c.Budgets) == 1 {
		budgets = fmt.Sprintf("a budget of %s %s", Number(c.Budgets[0].Limit), c.Budgets[0].Resource)
	}
	return fmt.Sprintf("%s of %s over %s, with %s and %s.", count(c.Rounds, "round"), c.Action, count(len(c.Arms), "arm"), count(c.Slots, "slot"), budgets)
}

// column is one figure of each result.
type column struct {
	name  string
	shown bool
	cell  func(r *replay.Result) string
}

func columns(c *replay.Comparison) []column {
	logged, budgeted := c.Logging != nil, len(c.Budgets) > 0
	objective := "Objective"
	if c.Predicted {
		objective = "Predicted"
	}
	differs := slices.ContainsFunc(c.Results, func(r replay.Result) bool { return Number(r.Reward) != Number(r.Objective) })
	return []column{
		{"Policy", true, func(r *replay.Result) string { return r.Name }},
		{"Reward a round", logged, func(r *replay.Result) string { return Number(r.Estimate.Value) }},
		{"95% interval", logged, func(r *replay.Result) string { return interval(r.Estimate) }},
		{"Matches", logged, func(r *replay.Result) string { return english.Sprint(r.Estimate.Matches) }},
		{"Doubt", logged, func(r *replay.Result) string { return r.Estimate.Doubt }},
		{"Of optimum", !logged && c.Optimum.OfOptimum != nil, func(r *replay.Result) string { return percent(*r.OfOptimum) }},
		{objective, !logged && differs, func(r *replay.Result) string { return Number(r.Objective) }},
		{"Reward", !logged, func(r *replay.Result) string { return Number(r.Reward) }},
		{"Budget spent", budgeted, func(r *replay.Result) string { return ifPlayed(r, func() float64 { return c.Used(r) }) }},
		{"Out of money", budgeted, func(r *replay.Result) string { return ifPlayed(r, func() float64 { return r.Dark }) }},
		{"Tuning", true, func(r *replay.Result) string { return r.Tuning }},
	}
}

func ifPlayed(r *replay.Result, share func() float64) string {
	if r.Spent == nil {
		return ""
	}
	return percent(share())
}

func interval(e *offpolicy.Estimate) string { return fmt.Sprintf("%.3g to %.3g", e.Low, e.High) }

func standings(c *replay.Comparison) Table {
	standard := replay.Result{Name: logItself, Estimate: c.Logging}
	if c.Optimum != nil {
		standard = *c.Optimum
	}
	results := append(slices.Clone(c.Results), standard)
	t := Table{Rows: make([][]string, len(results))}
	for _, column := range columns(c) {
		if column.shown {
			t.Header = append(t.Header, column.name)
			for i := range results {
				t.Rows[i] = append(t.Rows[i], column.cell(&results[i]))
			}
		}
	}
	return t
}

// verdict says in a sentence how the first contender did.
func verdict(c *replay.Comparison) string {
	first := &c.Results[0]
	if c.Logging != nil {
		return loggedVerdict(first, c.Logging)
	}
	standing := func(r *replay.Result) string {
		if r.OfOptimum == nil {
			return Number(r.Objective)
		}
		return percent(*r.OfOptimum)
	}
	text := fmt.Sprintf("%s reached %s of the hindsight optimum.", first.Name, standing(first))
	if first.OfOptimum == nil {
		text = fmt.Sprintf("%s reached %s, and the hindsight optimum %s.", first.Name, standing(first), standing(c.Optimum))
	}
	if others := ranked(c)[1:]; len(others) > 0 {
		text += fmt.Sprintf(" The best of the others, %s, reached %s.", others[0].Name, standing(others[0]))
	}
	for b, budget := range c.Budgets {
		if first.Spent[b] > budget.Limit {
			return text + fmt.Sprintf(" That is not a fair match: it spent past budget %.40q, as an overdraft allows, and ON_SILENCE_RELEASE with late or lost reports.", budget.ID)
		}
	}
	return text
}

// ranked returns the first contender, and then the others from the best down.
func ranked(c *replay.Comparison) []*replay.Result {
	var results []*replay.Result
	for i := range c.Results {
		results = append(results, &c.Results[i])
	}
	slices.SortStableFunc(results[1:], func(a, b *replay.Result) int { return cmp.Compare(b.Objective, a.Objective) })
	return results
}

func loggedVerdict(r *replay.Result, log *offpolicy.Estimate) string {
	switch e := r.Estimate; {
	case e.Doubt == offpolicy.Thin:
		return fmt.Sprintf("The log is too thin to tell: it showed %s of %s's picks, which hold the evidence of %.0f rewards, and it takes %d.", english.Sprint(e.Matches), r.Name, math.Floor(e.Effective), offpolicy.Enough)
	case e.Doubt != "":
		return fmt.Sprintf("The log cannot tell: its propensities account for %s of %s's picks, where they should for all. It explores too little, or they are wrong.", percent(e.Coverage), r.Name)
	case e.Low > log.High:
		return fmt.Sprintf("%s would have earned more than the logging policy: %s a round, against %s.", r.Name, interval(e), Number(log.Value))
	case e.High < log.Low:
		return fmt.Sprintf("%s would have earned less than the logging policy: %s a round, against %s.", r.Name, interval(e), Number(log.Value))
	}
	return fmt.Sprintf("The log does not tell %s from the logging policy: their intervals overlap.", r.Name)
}
