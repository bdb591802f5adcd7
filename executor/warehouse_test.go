package executor_test

import (
	"context"
	"fmt"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/trouve-sql/trouve/executor"
	"github.com/trouve-sql/trouve/internal/testing/faultproxy"
	"github.com/trouve-sql/trouve/internal/testing/testserver"
	trouvev1 "github.com/trouve-sql/trouve/proto/trouve/v1"
)

func TestEachStepHasItsOwnRoleWarehouseAndTag(t *testing.T) {
	w := newWorld(t)
	const who = "select current_role() as r, current_warehouse() as w"
	first, second := table("first", who), table("second", who+" from d.s.first")
	first.Role, first.Warehouse = "loader", "big"
	request := w.planFor(&trouvev1.PlanRequest{RunId: "r1", Trouves: []*trouvev1.Trouve{first, second}})
	request.Threads, request.Labels = 1, map[string]string{"dag": "it's"}
	w.execute(request)
	w.holds("d.s.first", "LOADER,BIG")
	w.holds("d.s.second", "BUILDER,SMALL")
	w.equal("tag", w.sql("select query_tag from table(information_schema.query_history()) where query_text like 'CREATE OR REPLACE TABLE d.s.second%'"),
		`{"app":"trouve","run_id":"r1","trouve":"d.s.second","labels":{"dag":"it's"}}`)
}

func TestOnlyMissingContainersAreCreated(t *testing.T) {
	w := newWorld(t)
	w.sql("revoke create schema on database d from role builder; revoke create database on account from role builder")
	w.equal("number", w.run(table("t", "select 1 as n"), failed("SQL_ERROR")).last.GetError().GetErrorNumber(), int32(3001))
	w.sql("create schema d.s")
	w.run(table("t", "select 1 as n"), built)
}

func TestShortNamesAreLogicalUnderRouting(t *testing.T) {
	w := newWorld(t)
	w.sql("create schema d.s; create table d.s.undeclared as select 7 as n")
	routed, err := w.GetEnvironment(t.Context(), "routed")
	w.ok(err)
	w.execute(w.planFor(&trouvev1.PlanRequest{Environment: routed, Trouves: []*trouvev1.Trouve{table("t", "select n from undeclared")}}))
	w.holds("scratch.s.t", "7")
}

func TestTwoRolesShareASchema(t *testing.T) {
	w := newWorld(t)
	one, two := appending("one", "select 1 as n"), appending("two", "select 1 as n")
	one.Role, two.Role = "a", "b"
	w.run(one, firstBuild)
	w.sql("revoke all on table d.s.one from role b; revoke all on table d.s._trouve_one from role b")
	o := w.execute(w.plan(one, two))
	w.reports(o.steps["one"], oneMore)
	w.reports(o.steps["two"], firstBuild)
}

func TestTheTargetIsFoundOnlyByItsName(t *testing.T) {
	w := newWorld(t)
	w.sql("create schema d.s; create table d.s.axb as select 1 as n; create table d.s.a_b_c as select 1 as n")
	w.run(appending("a_b", "select 1 as n"), firstBuild)
}

func TestTheTargetIsFoundAmongManyObjects(t *testing.T) {
	testserver.SkipIfShort(t)
	w := newWorld(t)
	w.run(appending("zzz", "select 1 as n"), firstBuild)
	for i := range 10_001 {
		w.sql(fmt.Sprintf("create view d.s.v%d as select 1 as n", i))
	}
	w.run(appending("zzz", "select 1 as n"), oneMore)
}

func TestATableAndAViewReplaceEachOther(t *testing.T) {
	w := newWorld(t)
	const broken = "select 1 / (n - n) as n from (select 1 as n)"
	w.run(table("t", "select 1 as n"), built)
	w.run(view("t", "select * from d.raw.missing"), failed("SQL_ERROR"))
	w.holds("d.s.t", "1")
	w.run(view("t", "select 2 as n"), rebuilt{Because: typeChanged, Rows: uncounted})
	w.run(table("t", broken), failed("SQL_ERROR"))
	w.run(appending("t", broken), failed("SQL_ERROR"))
	w.holds("d.s.t", "2")
	w.run(appending("t", "select 3 as n"), rebuilt{Because: typeChanged, Rows: 1})
	w.run(view("t", "select 4 as n"), rebuilt{Because: typeChanged, Rows: uncounted})
	w.run(table("t", "select 5 as n"), rebuilt{Because: typeChanged, Rows: 1})
	w.holds("d.s.t", "5")
	w.noStaging()
}

func TestDataTestsReportFailingRows(t *testing.T) {
	w := newWorld(t)
	w.sql("create table d.raw.src as select column1::int as id from values (1), (1), (null)")
	column := &trouvev1.ColumnTest{Column: "id"}
	source := &trouvev1.Trouve{Name: "d.raw.src", Type: trouvev1.TrouveType_TROUVE_TYPE_SOURCE, Tests: []*trouvev1.DataTest{
		{Kind: &trouvev1.DataTest_NotNull{NotNull: column}},
		{Kind: &trouvev1.DataTest_NotNull{NotNull: &trouvev1.ColumnTest{Column: "nope"}}},
		{Kind: &trouvev1.DataTest_RowCount{RowCount: &trouvev1.RowCountTest{MinRows: new(int64(3))}}},
	}}
	o := w.execute(w.plan(source, table("t", "select * from d.raw.src")))
	var results []string
	for _, event := range o.events {
		if test := event.GetTestFinished(); test != nil {
			results = append(results, fmt.Sprint(test.GetPassed(), test.GetFailingRows(), test.GetError().GetErrorNumber()))
		}
	}
	w.equal("results", results, []string{"false 1 0", "false 0 904", "true 0 0"})
	w.reports(o.steps["src"], failed("TEST_FAILED"))
	w.reports(o.steps["t"], failed("UPSTREAM_FAILED"))
}

func manyTables(n int) (trouves []*trouvev1.Trouve) {
	for i := range n {
		trouves = append(trouves, table(fmt.Sprint("t", i), "select 1 as n"))
	}
	return trouves
}

func TestARefusedLoginIsTriedOnce(t *testing.T) {
	w := newWorld(t)
	var logins atomic.Int32
	w.proxy.Intercept(func(c *faultproxy.Call) {
		logins.Add(1)
		c.Refuse(390100, "Incorrect username or password was specified.")
	})
	for _, step := range w.execute(w.plan(manyTables(20)...)).steps {
		w.reports(step, failed("LOGIN_FAILED"))
	}
	w.equal("logins", logins.Load(), int32(1))
}

func TestAnOutageIsWaitedOutOnce(t *testing.T) {
	w := newWorld(t)
	w.proxy.Intercept((*faultproxy.Call).Drop)
	request := w.plan(manyTables(20)...)
	request.Threads = 1
	o := w.execute(request)
	w.equal("failed", o.run.GetSteps().GetFailed(), int32(20))
	w.reports(o.last, failed("WAREHOUSE_UNAVAILABLE"))
	w.equal("retries", strings.Count(o.notices(), "RETRYING"), 5)
}

func TestAPanicFailsOnlyItsStep(t *testing.T) {
	var logins atomic.Int32
	w := newWorld(t, func(c *executor.Config) {
		find := c.Sandbox
		c.Sandbox = func(ctx context.Context, dir string) (string, error) {
			if logins.Add(1) == 1 {
				panic("a bug")
			}
			return find(ctx, dir)
		}
	})
	request := w.plan(manyTables(2)...)
	request.Threads = 1
	o := w.execute(request)
	w.reports(o.steps["t0"], failed("INTERNAL"))
	w.reports(o.steps["t1"], built)
}
