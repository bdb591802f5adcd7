package plan

import (
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"

	trouvev1 "github.com/trouve-sql/trouve/proto/trouve/v1"
)

// lastReleasedField has the number of the last field that each of a plan's messages
// had in the first release. The numbers never change: stored runs were compared by them.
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
