package rpc

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/types/known/fieldmaskpb"

	pb "example.com/paceline/gen/paceline/v1"
	"example.com/paceline/internal/fault"
	"example.com/paceline/internal/session"
)

// edit applies an update to a session's message. It replaces slices and maps, and changes none in place.
func edit(s *pb.Session, req *pb.UpdateSessionRequest) error {
	given, paths := req.GetSession(), req.GetUpdateMask().GetPaths()
	if edits := max(len(req.GetArmEdits()), len(req.GetBudgetEdits())); edits > 2*session.MaxArms {
		return fault.TooMany("edits", edits, 2*session.MaxArms)
	}
	arms, budgets := s.GetArms(), s.GetBudgets()
	if err := patch(s, given, req.GetUpdateMask(), "update_mask"); err != nil {
		return err
	}
	if slices.Contains(paths, "arms") || slices.Contains(paths, "budgets") || !sameMessages(arms, s.GetArms()) || !sameMessages(budgets, s.GetBudgets()) {
		return fault.Invalid("update_mask", "arms and budgets change only through arm_edits and budget_edits")
	}
	s.Id, s.Revision = given.GetId(), given.GetRevision()
	var armErr, budgetErr error
	s.Arms, armErr = editList(arms, req.GetArmEdits(), "arm_edits", (*pb.ArmEdit).GetArm, func(*pb.Arm) {}, patchArm)
	s.Budgets, budgetErr = editList(budgets, req.GetBudgetEdits(), "budget_edits", (*pb.BudgetEdit).GetBudget, coverAllByDefault, patchBudget)
	forgetArms(s, req.GetArmEdits())
	return cmp.Or(armErr, budgetErr)
}

func sameMessages[M proto.Message](a, b []M) bool {
	return slices.EqualFunc(a, b, func(a, b M) bool { return proto.Equal(a, b) })
}

// patch copies the fields that a mask names or, with no mask, those that are set.
func patch(to, from proto.Message, mask *fieldmaskpb.FieldMask, field string) error {
	if len(mask.GetPaths()) == 0 {
		from.ProtoReflect().Range(func(f protoreflect.FieldDescriptor, v protoreflect.Value) bool {
			to.ProtoReflect().Set(f, v)
			return true
		})
	}
	for _, path := range mask.GetPaths() {
		if _, err := fieldmaskpb.New(to, path); err != nil {
			return fault.Invalid(field, "%.80q is not a field of %s", path, to.ProtoReflect().Descriptor().Name())
		}
		copyPath(to.ProtoReflect(), from.ProtoReflect(), path)
	}
	return nil
}

func copyPath(to, from protoreflect.Message, path string) {
	name, rest, nested := strings.Cut(path, ".")
	switch f := to.Descriptor().Fields().ByName(protoreflect.Name(name)); {
	case nested:
		copyPath(to.Mutable(f).Message(), from.Get(f).Message(), rest)
	case from.Has(f):
		to.Set(f, from.Get(f))
	default:
		to.Clear(f)
	}
}

type named interface {
	comparable
	proto.Message
	GetId() string
}

type listEdit interface {
	GetMask() *fieldmaskpb.FieldMask
	GetRemove() bool
}

// editList applies edits in order. admit completes each new item, and change patches each old one.
func editList[M named, E listEdit](items []M, edits []E, field string, itemOf func(E) M, admit func(M), change func(M, E) error) ([]M, error) {
	var none M
	items, places := slices.Clone(items), make(map[string]int, len(items))
	for i, item := range items {
		places[item.GetId()] = i
	}
	for i, e := range edits {
		given := itemOf(e)
		err := session.CheckID("id", given.GetId())
		switch place, exists := places[given.GetId()]; {
		case err != nil:
		case !exists && (e.GetRemove() || len(e.GetMask().GetPaths()) > 0):
			err = fault.Invalid("id", "the session has no %q", given.GetId())
		case !exists:
			places[given.GetId()], items = len(items), append(items, given)
			admit(given)
		case e.GetRemove():
			items[place] = none
			delete(places, given.GetId())
		default:
			err = change(items[place], e)
		}
		if err != nil {
			return nil, fault.Within(field, i, err)
		}
	}
	return slices.DeleteFunc(items, func(item M) bool { return item == none }), nil
}

func patchArm(a *pb.Arm, e *pb.ArmEdit) error { return patch(a, e.GetArm(), e.GetMask(), "mask") }

// patchBudget lets whichever of arm_ids and all_arms the edit sets replace the other.
func patchBudget(b *pb.Budget, e *pb.BudgetEdit) error {
	hadAll, hadArms := b.GetAllArms(), b.GetArmIds()
	err := patch(b, e.GetBudget(), e.GetMask(), "mask")
	switch {
	case hadAll && len(b.GetArmIds()) > 0:
		b.AllArms = false
	case !hadAll && b.GetAllArms() && slices.Equal(b.GetArmIds(), hadArms):
		b.ArmIds = nil
	}
	return err
}

// forgetArms takes the arms that the edits removed out of the budgets and the regularizer.
func forgetArms(s *pb.Session, edits []*pb.ArmEdit) {
	removed := map[string]bool{}
	for _, e := range edits {
		removed[e.GetArm().GetId()] = e.GetRemove()
	}
	without := func(byArm map[string]float64) map[string]float64 {
		byArm = maps.Clone(byArm)
		maps.DeleteFunc(byArm, func(id string, _ float64) bool { return removed[id] })
		return byArm
	}
	for _, b := range s.GetBudgets() {
		b.ArmIds = slices.DeleteFunc(slices.Clone(b.GetArmIds()), func(id string) bool { return removed[id] })
	}
	if mix := s.GetRegularizer().GetTargetMix(); mix != nil {
		mix.Shares = without(mix.GetShares())
	}
	for _, group := range s.GetRegularizer().GetInfluence().GetGroups() {
		group.Reach = without(group.GetReach())
	}
}
