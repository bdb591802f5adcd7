package executor_test

import (
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"google.golang.org/grpc/codes"

	"github.com/trouve-sql/trouve/executor"
	"github.com/trouve-sql/trouve/internal/testing/faultproxy"
	trouvev1 "github.com/trouve-sql/trouve/proto/trouve/v1"
)

// builtLog returns an APPEND that adds a row each time it is applied, after its
// first build.
func (w *world) builtLog() *trouvev1.Trouve {
	load := appending("t", "select 1 as n")
	w.run(load, firstBuild)
	return load
}

// interrupt stops the executor just after a statement of a run has been run, and
// starts another that resumes nothing.
func (w *world) interrupt(request *trouvev1.ExecuteRequest, after string) {
	reached, _ := w.pause(after, true)
	_, err := w.Start(w.Context(), request)
	w.ok(err)
	reached()
	w.close()
	w.service = w.serve(w.config)
}

func TestALostCommitIsFoundInTheLedger(t *testing.T) {
	w := newWorld(t)
	request := w.plan(w.builtLog())
	w.once("COMMIT", func(c *faultproxy.Call) { c.Forward(); c.Garble() })
	o := w.execute(request)
	w.reports(o.last, oneMore)
	w.equal("already applied", o.last.GetAlreadyAppliedTime() != nil, true)

	w.reports(w.execute(request).last, oneMore)
	w.reports(w.start(w.serveWithOwnStore(), request)().last, oneMore)
	w.holds("d.s.t", "1; 1")

	other := w.planFor(&trouvev1.PlanRequest{RunId: request.GetPlan().GetRunId(), Trouves: []*trouvev1.Trouve{appending("t", "select 2 as n")}})
	w.reports(w.start(w.serveWithOwnStore(), other)().last, failed("RUN_ID_REUSED"))
	w.sql("drop table d.s.t")
	w.reports(w.start(w.serveWithOwnStore(), request)().last, firstBuild)
}

func TestExecutorsWithNoSharedStoreLoadEachRowOnce(t *testing.T) {
	for name, load := range map[string]*trouvev1.Trouve{"append": appending("t", watermarked), "upsert": upserting("t", watermarked)} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			w.sql("create table d.raw.src as select 1::int as id")
			w.run(load, firstBuild)
			w.sql("insert into d.raw.src values (2), (3)")

			reached, resume := w.pause("COMMIT", false)
			first := w.start(w.service, w.plan(load))
			reached()
			second := w.start(w.serveWithOwnStore(), w.plan(load))
			w.await("select count(*) from table(information_schema.query_history()) where execution_status = 'BLOCKED'", "1")
			resume()

			w.reports(first().last, loaded{Rows: 3, Inserted: 2})
			loser := second()
			w.reports(loser.last, loaded{Rows: 3})
			w.contains(loser.notices(), "TARGET_MOVED")
			w.noStaging()
		})
	}
}

func TestARetryAfterAFailedTestDoesNotAppendAgain(t *testing.T) {
	w := newWorld(t)
	w.sql("create table d.raw.wrong as select 1 as n union all select 2")
	load := w.builtLog()
	load.Tests = []*trouvev1.DataTest{{Kind: &trouvev1.DataTest_Sql{Sql: &trouvev1.SqlTest{Sql: "select * from d.raw.wrong"}}}}
	request := w.plan(load, table("child", "select * from d.s.t"))
	o := w.execute(request)
	w.reports(o.steps["t"], failed("TEST_FAILED"))
	w.reports(o.steps["child"], failed("UPSTREAM_FAILED"))
	w.equal("failing rows", o.steps["t"].GetTests()[0].GetFailingRows(), int64(2))

	w.sql("delete from d.raw.wrong")
	request.Retry = true
	w.reports(w.execute(request).steps["t"], oneMore)
	w.holds("d.s.child", "1; 1")
}

func TestAnInterruptedFirstBuildIsNotAppendedTo(t *testing.T) {
	w := newWorld(t)
	request := w.plan(appending("t", "select 1 as n"))
	w.interrupt(request, "CREATE OR REPLACE")
	w.refused(follow(w.WatchRun(t.Context(), request.GetPlan().GetRunId(), 0)).err, codes.Aborted, "RUN_INTERRUPTED")
	w.reports(w.execute(request).last, firstBuild)
}

func TestAnOldFirstBuildCannotReplaceLaterLoads(t *testing.T) {
	w := newWorld(t)
	load := appending("t", "select 1 as n")
	old := w.plan(load)
	w.interrupt(old, "CREATE OR REPLACE")
	w.reports(w.start(w.serveWithOwnStore(), w.plan(load))().last, oneMore)
	w.reports(w.execute(old).last, failed("SUPERSEDED")) // by the ledger, as this store knows of no later run

	w.run(load, loaded{Rows: 3, Inserted: 1})
	old.Retry = true
	w.reports(w.execute(old).last, failed("SUPERSEDED"))
	w.holds("d.s.t", "1; 1; 1")
}

func TestAFailureBeforeTheCommitCommitsNothing(t *testing.T) {
	for name, loseRollback := range map[string]bool{"rolled back": false, "with the rollback lost": true} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			w.run(upserting("t", "select 1 as id"), firstBuild)
			w.proxy.Intercept(func(c *faultproxy.Call) {
				if strings.HasPrefix(c.SQL, "INSERT INTO d.s._trouve_t") {
					c.Refuse(100038, "no")
				} else if c.SQL == "ROLLBACK" && loseRollback {
					c.Garble()
				}
			})
			w.run(upserting("t", "select 2 as id"), failed("SQL_ERROR"))
			w.holds("d.s.t", "1")
			w.noStaging()
			w.equal("open transactions", w.sql("show transactions"), "")
		})
	}
}

func TestAWriteThatArrivesLateCannotCommit(t *testing.T) {
	w := newWorld(t)
	request := w.plan(w.builtLog())
	held := make(chan *faultproxy.Call, 1)
	var lost atomic.Bool
	w.proxy.Intercept(func(c *faultproxy.Call) {
		if strings.HasPrefix(c.SQL, "INSERT INTO d.s.t") && !lost.Swap(true) {
			late := *c
			late.Request = c.Request.WithContext(t.Context())
			held <- &late
			c.Garble()
		} else if strings.Contains(c.SQL, "ABORT_SESSION") || c.Request.URL.Path == "/session" || c.SQL == "ROLLBACK" {
			select {
			case late := <-held: // at the worst moment: after a ROLLBACK, and before the session ends
				if c.SQL == "ROLLBACK" {
					c.Forward()
				}
				late.Forward()
			default:
			}
		}
	})
	w.reports(w.execute(request).last, oneMore)
}

func TestARebuildThatIsRefusedLeavesNoClaim(t *testing.T) {
	w := newWorld(t)
	w.run(appending("t", "select * from d.raw.missing"), failed("SQL_ERROR"))
	w.equal("entries", w.sql("select count(run_id) from d.s._trouve_t"), "0")
}

func TestAnUnreadableLedgerIsAnError(t *testing.T) {
	w := newWorld(t)
	load := w.builtLog()
	w.sql("revoke select on table d.s._trouve_t from role builder")
	w.run(load, failed("SQL_ERROR"))
	w.sql("grant select on table d.s._trouve_t to role builder; delete from d.s._trouve_t where run_id is null")
	w.run(load, failed("LEDGER_DAMAGED"))
	w.holds("d.s.t", "1")
}

func TestAFailedLookUpNeverCountsAsNoTable(t *testing.T) {
	w := newWorld(t)
	load := w.builtLog()
	w.once("SHOW OBJECTS", func(c *faultproxy.Call) { c.Refuse(603, "internal error") })
	w.contains(w.run(load, oneMore).notices(), "RETRYING")
	w.once("SHOW OBJECTS", func(c *faultproxy.Call) { c.Refuse(2043, "does not exist") })
	w.run(load, failed("SQL_ERROR"))
	w.holds("d.s.t", "1; 1")
}

func TestOnlyThisStoresDeadStagingIsSwept(t *testing.T) {
	w := newWorld(t)
	load := upserting("t", "select 1 as id")
	w.run(load, firstBuild)
	w.interrupt(w.planFor(&trouvev1.PlanRequest{RunId: "dead", Trouves: []*trouvev1.Trouve{load}}), "MERGE")
	w.sql("create table d.s.t__clair_staging_of_another as select 1 as id")
	const staging = "select table_name from d.information_schema.tables where table_name like '%STAGING%' order by 1"
	w.equal("before", w.sql(staging), "T__CLAIR_STAGING_DEAD; T__CLAIR_STAGING_OF_ANOTHER")

	w.run(table("unrelated", "select 1 as n"), built)
	w.equal("after", w.sql(staging), "T__CLAIR_STAGING_OF_ANOTHER")
}

func TestWaitingForATargetIsBounded(t *testing.T) {
	w := newWorld(t, func(c *executor.Config) { c.LeaseWait = time.Millisecond })
	holder := w.plan(table("t", slowQuery))
	_, err := w.Start(t.Context(), holder)
	w.ok(err)
	w.await(waiting, "1")
	o := w.execute(w.plan(table("t", "select 1 as n"), table("child", "select * from d.s.t")))
	w.reports(o.steps["t"], failed("TARGET_BUSY"))
	w.contains(o.steps["t"].GetError().GetMessage(), holder.GetPlan().GetRunId())
	w.reports(o.steps["child"], failed("UPSTREAM_FAILED"))
}

// The proxy holds back the parent's row count, which is the first request that the
// dependent does not wait for, and counts the requests up to the dependent's login.
func TestRequestsThatADependentWaitsFor(t *testing.T) {
	for name, test := range map[string]struct {
		parent *trouvev1.Trouve
		want   int32
	}{
		"plain":  {parent: table("t", "select 1 as id"), want: 2},
		"append": {parent: appending("t", "select 1 as id"), want: 10},
		"upsert": {parent: upserting("t", "select 1 as id"), want: 12},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			w.execute(w.plan(test.parent))
			var requests, logins, waitedFor atomic.Int32
			childStarted := make(chan struct{})
			w.proxy.Intercept(func(call *faultproxy.Call) {
				switch {
				case call.IsLogin() && logins.Add(1) == 2:
					waitedFor.Store(requests.Load())
					close(childStarted)
				case call.SQL == "SELECT COUNT(*) FROM d.s.t":
					select {
					case <-childStarted:
					case <-call.Request.Context().Done():
					}
				case strings.HasPrefix(call.SQL, "SHOW SCHEMAS"): // A run sends it once, not each step.
				case call.IsLogin() || call.SQL != "":
					requests.Add(1)
				}
			})
			w.execute(w.plan(test.parent, table("child", "select * from d.s.t")))
			w.equal("requests", waitedFor.Load(), test.want)
		})
	}
}

func TestRunIDsThatDifferInCaseAreTwoRunsInACollatedLedger(t *testing.T) {
	w := newWorld(t)
	load := w.builtLog()
	w.sql(`create or replace table d.s._trouve_t as
		select run_id collate 'en-ci' as run_id, trouve collate 'en-ci' as trouve, * exclude (run_id, trouve) from d.s._trouve_t`)
	for i, runID := range []string{"r1", "R1"} {
		request := w.planFor(&trouvev1.PlanRequest{RunId: runID, Trouves: []*trouvev1.Trouve{load}})
		w.reports(w.execute(request).last, loaded{Rows: int64(2 + i), Inserted: 1})
	}
}
