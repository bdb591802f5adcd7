package strategy

import (
	"github.com/trouve-sql/trouve/planner/internal/diag"
	"github.com/trouve-sql/trouve/planner/internal/spec"
	"github.com/trouve-sql/trouve/planner/internal/sqlgen"
	trouvev1 "github.com/trouve-sql/trouve/proto/trouve/v1"
	"github.com/trouve-sql/trouve/reason"
)

// appendRows inserts every row of the query.
type appendRows struct{}

func (appendRows) Write(step *trouvev1.Step, in Input) {
	writeBuild(step, in, trouvev1.When_WHEN_REBUILD)
	step.Incremental.AnyOrder = true
	for _, c := range in.Cases {
		sql, columnsAt := sqlgen.Insert(in.Target, c.Rows)
		insert := statement(kindWrite, c.When, sql)
		insert.Slots = slot(trouvev1.SlotKind_SLOT_KIND_COLUMN_LIST, columnsAt, 0)
		step.Statements = append(step.Statements, insert)
	}
}

// Warn looks for a query that cannot know which rows the table has already.
func (appendRows) Warn(t *spec.Trouve) {
	load := t.Load.Query
	if load == nil || t.Rebuild == nil {
		return
	}
	if _, readsItself := load.Find(t.Name); readsItself {
		return
	}
	const fix = "keep only new rows, as in {% if incremental %} where id > (select max(id) from {{ this }}) " +
		"{% endif %}, or use an UPSERT"
	at := diag.Field("run_config.incremental_mode")
	if load.Digest == t.Rebuild.Digest && !load.HasVars() {
		t.Report.Warn(at, reason.UnfilteredAppend,
			"this APPEND runs the same query every time, so a row that two runs select is appended twice", fix)
	}
}
