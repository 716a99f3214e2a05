package report

import (
	_ "embed"
	"html/template"
	"io"
)

// Page is a report that needs no other file, no network and no script.
type Page struct {
	Title, Setting, Verdict string
	// Standings come before the charts, and Details after them.
	Standings, Details Table
	Charts             []Chart
	Shares             *Shares
	// More is charts that start folded away.
	More  []Chart
	Notes []string
}

// Shares is a bar for each arm, beside a mark for what it should have had.
type Shares struct {
	Caption string
	Bars    []Bar
}

// Bar is one arm's share. Width and Mark are percentages of the longest bar; a negative Mark is not drawn.
type Bar struct {
	Arm, Label  string
	Width, Mark float64
}

//go:embed page.html
var pageSource string

var pageTemplate = template.Must(template.New("page").Parse(pageSource))

// Write writes the page as HTML.
func (p *Page) Write(w io.Writer) error { return pageTemplate.Execute(w, p) }
