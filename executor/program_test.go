package executor_test

import (
	"strings"
	"testing"

	"google.golang.org/protobuf/proto"

	"github.com/trouve-sql/trouve/internal/testing/faultproxy"
	trouvev1 "github.com/trouve-sql/trouve/proto/trouve/v1"
	"github.com/trouve-sql/trouve/reason"
)

// asReleased returns the request with only the fields that the first release's
// planner wrote.
func asReleased(request *trouvev1.ExecuteRequest) *trouvev1.ExecuteRequest {
	request = proto.CloneOf(request)
	for _, step := range request.GetPlan().GetSteps() {
		step.Checks, step.TypeChange, step.UnselectedViews = nil, nil, nil
		step.Staging, step.QuerySource = "", nil
		for _, statement := range step.GetStatements() {
			statement.Slots, statement.Source = nil, nil
		}
		if load := step.GetIncremental(); load != nil {
			load.AllowedColumns, load.QuerySource, load.AnyOrder = nil, nil, false
		}
	}
	return request
}

func TestAReleasedPlanGetsTheSameCare(t *testing.T) {
	w := newWorld(t)
	run := func(trouve *trouvev1.Trouve, want report) outcome {
		w.Helper()
		o := w.execute(asReleased(w.plan(trouve)))
		w.reports(o.last, want)
		return o
	}
	run(view("t", "select 1 as id"), rebuilt{Because: configured, Rows: uncounted})
	run(appending("t", "select 1 as id, 2 as v"), rebuilt{Because: typeChanged, Rows: 1})
	run(appending("t", "select 4 as v, 3 as id"), oneMore)
	run(upserting("t", "select 5 as id, 6 as v union all select 5, 7"), failed(reason.DuplicateKey))
	run(upserting("t", "select null::number(1) as id, 6 as v"), failed(reason.NullKey))
	w.holds("d.s.t", "1,2; 3,4")

	w.sql("drop table d.s.t")
	repeated := run(upserting("t", "select 5 as id union all select 5"), rebuilt{Because: targetMissing, Rows: 2})
	w.contains(repeated.notices(), reason.DuplicateKey)
	run(view("t", "select 1 as id"), rebuilt{Because: typeChanged, Rows: uncounted})
	w.noStaging()
}

func TestARunIsJoinedAcrossAnUpgrade(t *testing.T) {
	w := newWorld(t)
	w.run(upserting("t", "select 1 as id"), firstBuild)
	today := w.plan(upserting("t", "select 2 as id"))
	released := asReleased(today)
	today.Plan.Warnings = append(today.Plan.Warnings, &trouvev1.Diagnostic{Code: "NEW_WARNING"})
	w.reports(w.execute(released).last, oneMore)

	accepted, err := w.Start(t.Context(), today)
	w.ok(err)
	w.equal("joined", accepted.GetJoined(), true)
	inLedger := w.start(w.serveWithOwnStore(), today)().last
	w.equal("already applied", inLedger.GetAlreadyAppliedTime() != nil, true)
}

// planOfManyPhases is a load that no strategy of the planner writes: it replaces
// the rows of each id, and sets a property afterwards.
func (w *world) planOfManyPhases(insert string) *trouvev1.ExecuteRequest {
	request := w.plan(appending("t", "select 1 as id, 'new' as v"))
	request.Plan.FormatVersion = 2
	step := request.GetPlan().GetSteps()[0]
	step.Incremental.Mode = 99
	step.Statements = step.GetStatements()[:1]
	add := func(kind trouvev1.StatementKind, sql string) *trouvev1.Statement {
		statement := &trouvev1.Statement{Kind: kind, When: trouvev1.When_WHEN_INCREMENTAL, Sql: sql}
		step.Statements = append(step.Statements, statement)
		return statement
	}
	staging := step.GetStaging()
	add(trouvev1.StatementKind_STATEMENT_KIND_STAGE, "create or replace table "+staging+" as select 1 as id, 'new' as v")
	add(trouvev1.StatementKind_STATEMENT_KIND_STAGE, "insert into "+staging+" values (3, 'new')")
	add(trouvev1.StatementKind_STATEMENT_KIND_WRITE, "delete from d.s.t where id in (select id from "+staging+")")
	add(trouvev1.StatementKind_STATEMENT_KIND_WRITE, insert+" select * from "+staging)
	add(trouvev1.StatementKind_STATEMENT_KIND_WRITE, "update d.s.t set v = v").Uncounted = true
	add(trouvev1.StatementKind_STATEMENT_KIND_CONFIGURE, "create or replace table d.s.seen as select count(*) as n from d.s.t")
	add(trouvev1.StatementKind_STATEMENT_KIND_CLEANUP, "drop table if exists "+staging)
	return request
}

func TestAPhaseRunsAnyNumberOfStatements(t *testing.T) {
	w := newWorld(t)
	w.sql("create schema d.s; create table d.s.t as select 1 as id, 'old' as v union all select 2, 'old'")

	w.reports(w.execute(w.planOfManyPhases("insert into d.s.missing")).last, failed(reason.SQLError))
	w.holds("d.s.t", "1,old; 2,old")
	w.noStaging()

	request := w.planOfManyPhases("insert into d.s.t")
	w.once("d.s.seen", func(c *faultproxy.Call) { c.Refuse(3001, "Insufficient privileges") })
	w.reports(w.execute(request).last, failed(reason.SQLError))
	request.Retry = true
	w.reports(w.execute(request).last, loaded{Rows: 3, Inserted: 2})
	w.holds("d.s.t", "1,new; 2,old; 3,new")
	w.holds("d.s.seen", "3")
	w.noStaging()
}

// One run id on two stores gives both executors the same staging table.
func TestAStagingTableThatAnotherExecutorShares(t *testing.T) {
	t.Run("is dropped before the check", func(t *testing.T) {
		w := newWorld(t)
		w.run(upserting("t", "select 1 as id"), firstBuild)
		request := w.plan(upserting("t", "select 2 as id"))
		reached, resume := w.pause("CREATE OR REPLACE", true)
		finishFirst := w.start(w.service, request)
		reached()
		w.reports(w.start(w.serveWithOwnStore(), request)().last, oneMore)
		resume()
		w.reports(finishFirst().last, oneMore)
		w.noStaging()
	})

	t.Run("is replaced after the check", func(t *testing.T) {
		w := newWorld(t)
		w.sql("create table d.raw.src as select 1 as id")
		load := upserting("t", "select id from d.raw.src")
		w.run(load, firstBuild)
		request := w.plan(load)
		var stage string
		for _, statement := range request.GetPlan().GetSteps()[0].GetStatements() {
			if strings.Contains(statement.GetSql(), "CREATE OR REPLACE TABLE d.s.t__") {
				stage = statement.GetSql()
			}
		}
		reached, resume := w.pause("MERGE", false)
		finish := w.start(w.service, request)
		reached()
		w.sql("insert into d.raw.src values (2), (2); " + stage)
		resume()
		w.reports(finish().last, failed(reason.DuplicateKey))
		w.holds("d.s.t", "1")
	})
}
