package main

import (
	"context"
	"encoding/json"
	"io"
	"os"
	"time"

	"github.com/schollz/progressbar/v3"
	"golang.org/x/term"

	pb "example.com/paceline/gen/paceline/v1"
	"example.com/paceline/internal/replay"
	"example.com/paceline/internal/replay/baseline"
	"example.com/paceline/internal/replay/report"
)

// output is how a command presents its results.
type output struct {
	JSON bool `help:"Print JSON in place of the table."`
}

func (o output) present(c console, result any, text func(io.Writer) error) error {
	if o.JSON {
		return json.NewEncoder(c.out).Encode(result)
	}
	return text(c.out)
}

// progress returns a bar that shows only on a terminal. A negative total is unknown.
func (c console) progress(total int, label string) *progressbar.ProgressBar {
	file, isFile := c.log.(*os.File)
	return progressbar.NewOptions(total,
		progressbar.OptionSetVisibility(isFile && term.IsTerminal(int(file.Fd()))), progressbar.OptionSetWriter(c.log),
		progressbar.OptionSetDescription(label), progressbar.OptionThrottle(100*time.Millisecond), progressbar.OptionClearOnFinish())
}

// compare plays a campaign to the server's learners and to the baselines.
func compare(ctx context.Context, c console, t target, campaign *replay.Campaign, o output) error {
	return t.with(ctx, func(client pb.DecisionServiceClient) error {
		bar := c.progress(campaign.Length, "replaying")
		result, err := campaign.Compare(ctx, append(campaign.Learners(client), baseline.All(campaign)...), func(rounds int) { _ = bar.Add(rounds) })
		if _ = bar.Finish(); err != nil {
			return err
		}
		return o.present(c, result, func(w io.Writer) error { return report.Text(w, result) })
	})
}
