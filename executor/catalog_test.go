package executor_test

import (
	"strings"
	"testing"

	"github.com/trouve-sql/trouve/internal/testing/faultproxy"
	trouvev1 "github.com/trouve-sql/trouve/proto/trouve/v1"
	"github.com/trouve-sql/trouve/reason"
)

func TestATableThatIsNotListedIsNotRebuilt(t *testing.T) {
	w := newWorld(t)
	load := appending(`"events"`, "select 1 as n")
	run := func() *trouvev1.StepRun {
		request := &trouvev1.PlanRequest{Environment: &trouvev1.Environment{Name: "folding"}, Trouves: []*trouvev1.Trouve{load}}
		return w.execute(w.planFor(request)).last
	}
	w.reports(run(), firstBuild)
	w.sql("insert into d.s.events values (2)")
	second := run()
	w.reports(second, failed(reason.TargetNotListed))
	w.contains(second.GetError().GetMessage(), "QUOTED_IDENTIFIERS_IGNORE_CASE")
	w.holds("d.s.events", "1; 2")
}

func TestOtherKindsOfObjectAreLeftAlone(t *testing.T) {
	for kind, create := range map[string]string{
		"dynamic table":     "create dynamic table d.s.t target_lag = '1 minute' warehouse = small as select n from d.raw.src",
		"materialized view": "create materialized view d.s.t as select n from d.raw.src",
	} {
		t.Run(kind, func(t *testing.T) {
			w := newWorld(t)
			w.sql("create schema d.s; create table d.raw.src as select 1 as n; " + create)
			w.proxy.Intercept(func(c *faultproxy.Call) {
				if strings.HasPrefix(c.SQL, "DROP") || strings.Contains(c.SQL, "clair_staging") {
					t.Errorf("the executor sent %s", c.SQL)
				}
			})
			const query = "select 2 as n"
			for _, trouve := range []*trouvev1.Trouve{table("t", query), view("t", query), appending("t", query)} {
				w.contains(w.run(trouve, failed(reason.UnsupportedTarget)).last.GetError().GetMessage(), kind)
			}
			w.holds("d.s.t", "1")
		})
	}
}

func TestADatabaseMayHaveANameThatSHOWReserves(t *testing.T) {
	w := newWorld(t)
	load := appending("t", "select 1 as n")
	load.Name = "account.issue.t"
	w.run(load, firstBuild)
	w.run(load, oneMore)
}

func TestARefusedRenameKeepsTheNewObject(t *testing.T) {
	w := newWorld(t)
	w.run(view("t", "select 1 as n"), rebuilt{Because: configured, Rows: uncounted})
	w.once("RENAME TO", func(c *faultproxy.Call) { c.Refuse(3001, "Insufficient privileges") })
	request := w.planFor(&trouvev1.PlanRequest{RunId: "r", Trouves: []*trouvev1.Trouve{table("t", "select 2 as n")}})
	step := w.execute(request).last
	w.reports(step, failed(reason.SQLError))
	w.holds("d.s.t__clair_staging_r", "2")
	w.contains(step.GetError().GetMessage(), "d.s.t__clair_staging_r")

	w.run(table("unrelated", "select 1 as n"), built) // A new run sweeps up after earlier ones.
	w.holds("d.s.t__clair_staging_r", "2")
}

func TestASQLErrorHasItsFileAndLine(t *testing.T) {
	w := newWorld(t)
	written := func(column string) *trouvev1.Trouve {
		load := appending("t", "select\n{% if incremental %}\n\n"+column+"\n{% else %}\n\n"+column+"\n{% endif %}\nas n")
		load.Origin = &trouvev1.Origin{File: "d/s/t.sql", Line: 1, SqlLine: 31}
		return load
	}
	failsAt := func(line int32) {
		w.Helper()
		failure := w.run(written("nope"), failed(reason.SQLError)).last.GetError()
		w.equal("the place", []any{failure.GetFile(), failure.GetLine()}, []any{"d/s/t.sql", line})
	}
	failsAt(37)
	w.sql("create view d.s.t as select 1 as n")
	failsAt(37)
	w.run(written("1"), rebuilt{Because: typeChanged, Rows: 1})
	failsAt(34)
}
