package strategy

import (
	"strings"

	"github.com/trouve-sql/trouve/planner/internal/spec"
	"github.com/trouve-sql/trouve/planner/internal/sqlgen"
	"github.com/trouve-sql/trouve/planner/internal/sqltext"
	trouvev1 "github.com/trouve-sql/trouve/proto/trouve/v1"
)

// rebuild replaces the target on every run.
type rebuild struct{}

func (rebuild) Warn(*spec.Trouve) {}

func (rebuild) Write(step *trouvev1.Step, in Input) {
	writeBuild(step, in, trouvev1.When_WHEN_UNSPECIFIED)
}

// writeBuild adds the statements that create or replace the target. The incremental
// strategies use it too, for their first build.
func writeBuild(step *trouvev1.Step, in Input, when trouvev1.When) {
	step.Statements = append(step.Statements, statement(kindBuild, when, sqlgen.Create(in.Target, in.Query, in.Create)))
	step.TypeChange = typeChange(in)
}

// queryPlaceholder stands where the executor puts Step.query.
const queryPlaceholder = "/* query */"

// typeChange returns the statements that put a table in the place of a view, or the
// reverse. They build first and drop afterwards, so that a query which fails leaves
// the old object standing.
func typeChange(in Input) []*trouvev1.Statement {
	const always = trouvev1.When_WHEN_UNSPECIFIED
	kind, oldKind := in.Create.Kind, sqlgen.View
	if kind == sqlgen.View {
		oldKind = sqlgen.Table
	}
	options := in.Create
	options.CopyGrants = false // Nothing has the staging name, so there are no grants to copy.

	create := statement(kindStage, always, sqlgen.Create(in.Staging, sqltext.Generated(queryPlaceholder), options))
	start := strings.LastIndex(create.GetSql(), queryPlaceholder) // A quoted name could hold the same text.
	create.Slots = slot(trouvev1.SlotKind_SLOT_KIND_QUERY, start, len(queryPlaceholder))
	return []*trouvev1.Statement{
		create,
		statement(kindBuild, always, sqlgen.Drop(oldKind, in.Target)),
		statement(kindBuild, always, sqlgen.Rename(kind, in.Staging, in.Target)),
		statement(kindCleanup, always, sqlgen.Drop(kind, in.Staging)),
	}
}
