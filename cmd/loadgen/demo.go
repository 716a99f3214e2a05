package main

import (
	"context"
	"errors"

	"example.com/paceline/internal/replay"
	"example.com/paceline/internal/replay/paper"
)

type demoCommand struct {
	target
	output
	Seed   uint64 `default:"1" help:"Seed of the campaign."`
	Rounds int    `default:"4000" help:"Its length."`
}

func (*demoCommand) Help() string {
	return `Thirty ads with different prices share six slots and a tight budget. It needs no data and no running server.

Examples:

	paceline-loadgen demo
	paceline-loadgen demo --seed 7 --report demo.html`
}

func (d *demoCommand) Validate() error {
	if d.Rounds < 1 || d.Rounds > 1e9 {
		return errors.New("--rounds must be from 1 to a billion")
	}
	return d.checkReport()
}

func (d *demoCommand) Run(ctx context.Context, c console) error {
	session, trace := paper.Demo(d.Rounds, d.Seed)
	campaign, err := replay.NewCampaign(ctx, session, trace, replay.Options{Seed: d.Seed})
	if err != nil {
		return err
	}
	return d.compare(ctx, c, d.target, campaign, "a generated campaign")
}
