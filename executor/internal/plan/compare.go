package plan

import (
	"fmt"
	"slices"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"

	trouvev1 "github.com/trouve-sql/trouve/proto/trouve/v1"
)

// lastReleasedField has the number of the last field that each of a plan's messages
// had in the first release.
var lastReleasedField = map[protoreflect.Name]protoreflect.FieldNumber{
	"Plan":            9,
	"Step":            14,
	"Statement":       3,
	"IncrementalLoad": 9,
	"PlannedTest":     3,
}

// Same reports whether two plans ask for the same run. Their warnings do not count.
// In format 1, neither do the fields that the first release lacked, so that a run can
// be joined with the plan of a later planner.
func Same(a, b *trouvev1.Plan) bool {
	return proto.Equal(a, b) || proto.Equal(identity(a), identity(b))
}

func identity(p *trouvev1.Plan) *trouvev1.Plan {
	p = proto.CloneOf(p)
	p.Warnings = nil
	if p.GetFormatVersion() == 1 {
		clearLaterFields(p.ProtoReflect())
	}
	return p
}

func clearLaterFields(message protoreflect.Message) {
	last, listed := lastReleasedField[message.Descriptor().Name()]
	if !listed {
		return
	}
	message.SetUnknown(nil)
	message.Range(func(field protoreflect.FieldDescriptor, value protoreflect.Value) bool {
		switch {
		case field.Number() > last:
			message.Clear(field)
		case field.Message() == nil:
		case field.IsList():
			for i := range value.List().Len() {
				clearLaterFields(value.List().Get(i).Message())
			}
		default:
			clearLaterFields(value.Message())
		}
		return true
	})
}

// MatchAmended checks that a run may go on with the amended plan in place of the old
// one. It returns the old position of each Trouve, by its canonical name.
func MatchAmended(old, amended *Plan) (oldPositions map[string]int, err error) {
	if old.GetEnvironment() != amended.GetEnvironment() {
		return nil, fmt.Errorf("the run is in the environment %s, and the plan is for %s", old.GetEnvironment(), amended.GetEnvironment())
	}
	amendedSteps := map[string]*Step{}
	for i := range amended.Steps {
		amendedSteps[amended.Steps[i].Trouve.Canonical()] = &amended.Steps[i]
	}

	oldPositions = map[string]int{}
	for position := range old.Steps {
		before := &old.Steps[position]
		name := before.Trouve.Canonical()
		after := amendedSteps[name]
		switch {
		case after == nil:
			return nil, fmt.Errorf("the plan has no step for %s; select what the run selected", before.Trouve)
		case after.Target.Key() != before.Target.Key() || after.Ledger.Key() != before.Ledger.Key():
			return nil, fmt.Errorf("the plan gives %s another target or ledger; start a new run", before.Trouve)
		case !sameStrategy(before, after):
			return nil, fmt.Errorf("the plan builds %s in another way than the run did; start a new run", before.Trouve)
		}
		oldPositions[name] = position
	}
	return oldPositions, nil
}

func sameStrategy(a, b *Step) bool {
	return a.GetType() == b.GetType() && a.Writes() == b.Writes() && a.GetIncremental().GetMode() == b.GetIncremental().GetMode()
}

// SameSQL reports whether two steps have the same statements and the same tests.
func SameSQL(a, b *Step) bool {
	sameTest := func(x, y *trouvev1.PlannedTest) bool { return x.GetSql() == y.GetSql() }
	return a.LedgerDigest() == b.LedgerDigest() && slices.EqualFunc(a.GetTests(), b.GetTests(), sameTest)
}
