package plan

import (
	"testing"

	"github.com/trouve-sql/trouve/internal/limits"
	trouvev1 "github.com/trouve-sql/trouve/proto/trouve/v1"
)

func TestANearlyFullPlanLosesOnlyItsOptionalParts(t *testing.T) {
	newStep := func() *trouvev1.Step {
		source := &trouvev1.SourceMap{File: string(make([]byte, 200))}
		return &trouvev1.Step{
			Statements: []*trouvev1.Statement{{Sql: "build", Source: source}},
			TypeChange: []*trouvev1.Statement{{Sql: string(make([]byte, 200))}},
		}
	}
	size := &planSize{}
	roomy, tight := newStep(), newStep()
	size.addStep(roomy)
	size.addBytes(limits.MessageBytes - 100)
	size.addStep(tight)

	if roomy.Statements[0].Source == nil || roomy.TypeChange == nil {
		t.Errorf("a step lost parts for which there was room: %v", roomy)
	}
	if !size.fits() || tight.Statements[0].Source != nil || tight.TypeChange != nil {
		t.Errorf("fits() = %t with the step %v, want true and only its statement", size.fits(), tight)
	}
	load := newStep()
	load.Incremental = &trouvev1.IncrementalLoad{}
	size.addStep(load)
	if size.fits() || load.TypeChange == nil {
		t.Error("an incremental step was made to fit by dropping its type_change")
	}
}
