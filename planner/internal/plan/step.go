package plan

import (
	"fmt"

	"github.com/trouve-sql/trouve/internal/sql/sqlname"
	"github.com/trouve-sql/trouve/planner/internal/diag"
	"github.com/trouve-sql/trouve/planner/internal/query"
	"github.com/trouve-sql/trouve/planner/internal/spec"
	"github.com/trouve-sql/trouve/planner/internal/sqlgen"
	trouvev1 "github.com/trouve-sql/trouve/proto/trouve/v1"
	"github.com/trouve-sql/trouve/reason"
)

// draft is the work on one Trouve, before it has a place in the plan.
type draft struct {
	step            *trouvev1.Step // nil if there is no work; it has no tests or dependencies yet
	tests           []draftTest
	unselectedReads []int
}

type draftTest struct {
	*trouvev1.PlannedTest
	reads []int // the nodes that its own SQL reads
}

// writer writes the SQL of one Trouve.
type writer struct {
	*builder
	trouve *spec.Trouve
	target sqlname.Name
	out    *draft
}

// draft fills in the draft of a node. It touches no other node.
func (b *builder) draft(node int) {
	t := b.Trouves[node]
	if !b.selected[node] || t.Name.Table.IsZero() {
		return
	}
	if t.Pandas {
		t.Report.Error(diag.Field("pandas"), reason.PandasSelected, fmt.Sprintf("%s is computed by pandas, and Trouve runs only SQL", t),
			fmt.Sprintf("leave it out with --exclude %s, and the rest of the project runs", t))
		return
	}
	w := writer{builder: b, trouve: t, target: b.targets[node], out: &b.drafts[node]}
	if b.req.GetTestPolicy() != trouvev1.TestPolicy_TEST_POLICY_SKIP {
		w.writeTests()
	}
	if builds := !t.IsSource() && !b.testsOnly(); builds && b.spend(0) {
		w.out.step = w.newStep()
		w.writeBuild(w.out.step)
	} else if len(w.out.tests) > 0 {
		w.out.step = w.newStep()
	}
}

func (w *writer) newStep() *trouvev1.Step {
	t := w.trouve
	database, schema := w.router.Session(t.Name)
	return &trouvev1.Step{
		Trouve: t.String(), Target: w.target.String(), Type: t.Type, Columns: spellings(t.Columns),
		Warehouse: t.Warehouse.String(), Role: t.Role.String(), Database: database.String(), Schema: schema.String(),
	}
}

// render routes a query and gives it its vars.
func (w *writer) render(q *query.Query, report *diag.Report) string {
	return q.Render(query.Bindings{Locate: w.locate, Vars: w.vars}, report)
}

func (w *writer) locate(name sqlname.Name) (sqlname.Name, bool) {
	node, ok := w.Lookup(name)
	if !ok {
		return name, false
	}
	if !w.selected[node] {
		w.out.unselectedReads = append(w.out.unselectedReads, node)
		if !w.readsRouted {
			return w.Trouves[node].Name, true
		}
	}
	return w.targets[node], true
}

func (w *writer) add(step *trouvev1.Step, kind trouvev1.StatementKind, when trouvev1.When, sql string) {
	w.spend(len(sql))
	step.Statements = append(step.Statements, &trouvev1.Statement{Sql: sql, Kind: kind, When: when})
}

func (w *writer) writeBuild(step *trouvev1.Step) {
	t := w.trouve
	step.Query = w.render(t.Rebuild, &t.Report)
	w.spend(len(step.Query))
	create := sqlgen.Create(w.target, step.Query, t.IsView(), w.req.GetEnvironment().GetCopyGrants())
	if t.Load == nil || t.Rebuild == nil {
		w.add(step, trouvev1.StatementKind_STATEMENT_KIND_BUILD, trouvev1.When_WHEN_UNSPECIFIED, create)
		return
	}
	w.add(step, trouvev1.StatementKind_STATEMENT_KIND_BUILD, trouvev1.When_WHEN_REBUILD, create)
	step.Incremental = w.describeLoad(step.Query)
	if step.Incremental.FullRefresh {
		return
	}
	w.writeLoad(step, trouvev1.When_WHEN_INCREMENTAL, step.Incremental.Query)
	if _, readsItself := t.Load.Query.Find(t.Name); readsItself {
		w.writeLoad(step, trouvev1.When_WHEN_EMPTY, step.Query)
	}
}

func (w *writer) describeLoad(rebuildQuery string) *trouvev1.IncrementalLoad {
	t, load := w.trouve, w.trouve.Load
	out := &trouvev1.IncrementalLoad{
		Mode: load.Mode, Query: rebuildQuery, Ledger: w.router.Ledger(w.target).String(),
		KeyColumns: spellings(load.Keys), NullSafeKeys: load.NullSafeKeys, AutoRebuild: load.AutoRebuild,
		FullRefresh: w.req.GetRunMode() == trouvev1.RunMode_RUN_MODE_FULL_REFRESH, SqlDigest: t.Rebuild.Digest,
	}
	if load.IsUpsert() {
		out.Staging = w.target.Staging(w.runID).String()
	}
	if load.Query != t.Rebuild {
		report := &t.Report
		if out.FullRefresh {
			report = &diag.Report{} // the query does not run, so it may lack its vars
		}
		out.Query = w.render(load.Query, report)
	}
	w.spend(len(out.Query))
	return out
}

// writeLoad adds the statements that apply the rows of a query to the target.
func (w *writer) writeLoad(step *trouvev1.Step, when trouvev1.When, rows string) {
	load := w.trouve.Load
	if !load.IsUpsert() {
		w.add(step, trouvev1.StatementKind_STATEMENT_KIND_WRITE, when, sqlgen.Append(w.target, rows))
		return
	}
	staging, join := w.target.Staging(w.runID), w.render(load.Join, &w.trouve.Report)
	w.add(step, trouvev1.StatementKind_STATEMENT_KIND_STAGE, when, sqlgen.Stage(staging, rows))
	w.add(step, trouvev1.StatementKind_STATEMENT_KIND_WRITE, when, sqlgen.Merge(w.target, staging, load, join))
	w.add(step, trouvev1.StatementKind_STATEMENT_KIND_CLEANUP, when, sqlgen.Drop(staging))
}

func (w *writer) writeTests() {
	var shared *subject
	for _, test := range w.trouve.Tests {
		switch {
		case !w.spend(0), w.req.GetSample() && test.NeedsEveryRow():
		case test.Kind == spec.SQL:
			w.writeTest(test, w.subquery(test.Query))
		default:
			if shared == nil {
				shared = w.testedRows()
			}
			w.writeTest(test, shared)
		}
	}
}

// subject is what a test selects from.
type subject struct {
	sql   string
	reads []int
}

// testedRows returns the Trouve's rows, or a sample of them.
func (w *writer) testedRows() *subject {
	switch {
	case !w.req.GetSample():
		return &subject{sql: w.target.String()}
	case w.trouve.Sample == nil:
		return &subject{sql: sqlgen.Subquery(sqlgen.Sample(w.target))}
	default:
		return w.subquery(w.trouve.Sample)
	}
}

func (w *writer) subquery(q *query.Query) *subject {
	return &subject{sql: sqlgen.Subquery(w.render(q, &w.trouve.Report)), reads: w.Reads(q)}
}

func (w *writer) writeTest(test spec.Test, rows *subject) {
	planned := &trouvev1.PlannedTest{Name: test.Name, Trouve: w.trouve.String(), Sql: sqlgen.Test(test, rows.sql)}
	w.spend(len(planned.Sql))
	w.out.tests = append(w.out.tests, draftTest{PlannedTest: planned, reads: rows.reads})
}

func spellings(names []sqlname.Ident) []string {
	list := make([]string, len(names))
	for i, name := range names {
		list[i] = name.String()
	}
	return list
}
