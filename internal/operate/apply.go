package operate

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"google.golang.org/protobuf/proto"

	pb "example.com/paceline/gen/paceline/v1"
	"example.com/paceline/internal/fault"
	"example.com/paceline/internal/rpc"
	"example.com/paceline/internal/sessionfile"
)

// Apply makes a session match a file. The server does not record who set what, so a limit that
// differs may be a top-up, and an arm that the file lacks may be a booking: both need a ruling.
type Apply struct {
	File   string `arg:"" help:"Session file, as YAML or JSON."`
	DryRun bool   `env:"-" help:"Check the file and show the changes, but make none."`
	Limits string `env:"-" enum:"refuse,keep,set" default:"refuse" help:"Where a budget's limit differs from the file's: refuse, keep the server's, or set the file's."`
	Extras string `env:"-" enum:"refuse,keep,remove" default:"refuse" help:"Where the server has arms or budgets that the file lacks: refuse, keep or remove them."`
}

// Apply creates the file's session, or updates it in one step.
func (o Operator) Apply(ctx context.Context, a Apply) error {
	file, err := sessionfile.Read(a.File)
	if err != nil {
		return err
	}
	if file.GetId() == "" {
		return fmt.Errorf("%s: the session needs an id", a.File)
	}
	file.Revision = 0
	return untilSettled(func() error {
		live, err := o.get(ctx, file.GetId())
		if refusedAs(err, fault.SessionNotFound) {
			return o.create(ctx, a, file)
		} else if err != nil {
			return err
		}
		return o.update(ctx, a, file, live.GetSession())
	})
}

func (o Operator) create(ctx context.Context, a Apply, file *pb.Session) error {
	if _, err := rpc.Complete((&plan{}).inherit(a, proto.CloneOf(file), nil), time.Now()); err != nil {
		return fmt.Errorf("%s: %w", a.File, err)
	}
	if len(file.GetArms()) == 0 {
		return fmt.Errorf("%s: a new session needs at least one arm", a.File)
	}
	verb := "would be created"
	if !a.DryRun {
		if _, err := o.Service.CreateSession(ctx, &pb.CreateSessionRequest{Session: file}); err != nil {
			return err
		}
		verb = "created"
	}
	return o.say("%s: %s (arms: %d, budgets: %d)", text(file.GetId()), verb, len(file.GetArms()), len(file.GetBudgets()))
}

func (o Operator) update(ctx context.Context, a Apply, file, live *pb.Session) error {
	p := &plan{}
	wanted, err := rpc.Complete(p.inherit(a, proto.CloneOf(file), live), time.Now())
	if err != nil {
		return fmt.Errorf("%s: %w", a.File, err)
	}
	p.compare(a, live, wanted)
	verdict := "would be updated"
	switch {
	case len(p.obstacles) > 0:
		verdict = "not updated"
		err = conflict("nothing was changed: %s", strings.Join(slices.Compact(slices.Sorted(slices.Values(p.obstacles))), "; "))
	case len(p.changes) == 0:
		verdict = "unchanged"
	case !a.DryRun:
		reply, err := o.Service.UpdateSession(ctx, p.request)
		if err != nil {
			return err
		}
		verdict = fmt.Sprintf("updated to revision %d", reply.GetSession().GetRevision())
	}
	lines := slices.Concat(p.changes, p.kept, []string{text(live.GetId()) + ": " + verdict})
	return cmp.Or(err, o.say("%s", strings.Join(lines, "\n")))
}

// inherit gives the file what the server chose for it, and what an operator did that is to stay.
func (p *plan) inherit(a Apply, file, live *pb.Session) *pb.Session {
	file.Seed, file.Revision = cmp.Or(file.GetSeed(), live.GetSeed()), live.GetRevision()
	if flight := file.GetFlight(); flight != nil && flight.GetStart() == nil {
		flight.Start = live.GetFlight().GetStart()
	}
	if live.GetPaused() && !file.GetPaused() {
		file.Paused = true
		p.keep("the session stays paused: use resume")
	}
	arms, budgets := byID(live.GetArms()), byID(live.GetBudgets())
	for _, arm := range file.GetArms() {
		if arms[arm.GetId()].GetPaused() && !arm.GetPaused() {
			arm.Paused = true
			p.keep("arm %s stays paused: use resume", text(arm.GetId()))
		}
	}
	for _, budget := range file.GetBudgets() {
		p.inheritBudget(a, budget, budgets[budget.GetId()])
	}
	if a.Extras == "keep" {
		p.keepExtras(file, live)
	}
	return file
}

func (p *plan) inheritBudget(a Apply, budget, old *pb.Budget) {
	if old != nil && a.Limits == "keep" && limitsOf(old) != limitsOf(budget) {
		budget.Limit, budget.DailyLimit = old.Limit, old.DailyLimit
		p.keep("budget %s keeps %s", text(old.GetId()), limitsOf(old))
	}
	switch {
	case coversArms(budget):
	case old == nil || coversArms(old):
		budget.AllArms = true
	default:
		p.keep("budget %s has lost its last arm, and covers none: give it arm_ids or all_arms", text(old.GetId()))
	}
}

func coversArms(b *pb.Budget) bool { return b.GetAllArms() || len(b.GetArmIds()) > 0 }

// keepExtras also leaves each extra arm under its budgets, or it would spend without a limit.
func (p *plan) keepExtras(file, live *pb.Session) {
	arms, budgets := missing(live.GetArms(), file.GetArms()), missing(live.GetBudgets(), file.GetBudgets())
	extra, before := byID(arms), byID(live.GetBudgets())
	for _, budget := range file.GetBudgets() {
		if budget.GetAllArms() {
			continue
		}
		for _, id := range before[budget.GetId()].GetArmIds() {
			if extra[id] != nil {
				budget.ArmIds = append(budget.ArmIds, id)
			}
		}
		budget.ArmIds = slices.Compact(slices.Sorted(slices.Values(budget.GetArmIds())))
	}
	p.extraArms, file.Arms, file.Budgets = extra, append(file.Arms, arms...), append(file.Budgets, budgets...)
	if len(arms)+len(budgets) > 0 {
		p.keep("what the file lacks stays (arms: %d, budgets: %d)", len(arms), len(budgets))
	}
}

func limitsOf(b *pb.Budget) string {
	return fmt.Sprintf("limit %s and daily_limit %s", amount(b.Limit), amount(b.DailyLimit))
}

// missing returns the items whose ids are not among the others.
func missing[M named](items, others []M) []M {
	known := byID(others)
	return slices.DeleteFunc(slices.Clone(items), func(item M) bool {
		_, found := known[item.GetId()]
		return found
	})
}
