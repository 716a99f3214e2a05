// Package report presents the outcome of a replay: as a table, and as a page with plots.
package report

import (
	"fmt"
	"io"
	"math"
	"strings"
	"text/tabwriter"

	"golang.org/x/text/language"
	"golang.org/x/text/message"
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
