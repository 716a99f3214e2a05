package main

import (
	"context"

	"example.com/paceline/internal/replay"
	"example.com/paceline/internal/replay/paper"
)

type demoCommand struct {
	target
	output
	Seed uint64 `default:"1" help:"Seed of the campaign."`
}

func (*demoCommand) Help() string {
	return `Thirty ads with different prices share six slots and a tight budget. It needs no data and no running server.

Examples:

	loadgen demo
	loadgen demo --seed 7 --report demo.html`
}

func (d *demoCommand) Validate() error { return d.checkReport() }

func (d *demoCommand) Run(ctx context.Context, c console) error {
	session, trace := paper.Demo(d.Seed)
	campaign, err := replay.NewCampaign(ctx, session, trace, replay.Options{Seed: d.Seed})
	if err != nil {
		return err
	}
	return d.compare(ctx, c, d.target, campaign, "a generated campaign")
}
