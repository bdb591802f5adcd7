package executor_test

import (
	"strings"
	"testing"

	"google.golang.org/grpc/codes"

	"github.com/trouve-sql/trouve/internal/testing/faultproxy"
	trouvev1 "github.com/trouve-sql/trouve/proto/trouve/v1"
	"github.com/trouve-sql/trouve/reason"
)

// ofDay is a query whose one row shows the day for which it ran.
const ofDay = "select 1 as id, {{ var('day') }}::int as day from d.s.upstream"

// planDay plans a Trouve for a day, behind an upstream whose SQL is the same every day.
func (w *world) planDay(day string, trouve *trouvev1.Trouve) *trouvev1.ExecuteRequest {
	return w.planFor(&trouvev1.PlanRequest{
		Vars:    map[string]string{"day": day},
		Trouves: []*trouvev1.Trouve{table("upstream", "select 1 as n"), trouve},
	})
}

// failFirstAttempt runs a plan whose upstream fails, and readies it for a retry.
func (w *world) failFirstAttempt(request *trouvev1.ExecuteRequest) {
	w.once("TABLE d.s.upstream", func(c *faultproxy.Call) { c.Refuse(100038, "no") })
	w.reports(w.execute(request).steps["t"], failed(reason.UpstreamFailed))
	request.Retry = true
}

// awaitWaiting starts a run, and returns once one of its steps waits for a target.
func (w *world) awaitWaiting(request *trouvev1.ExecuteRequest) {
	w.Helper()
	for event, err := range w.Execute(w.Context(), request) {
		w.ok(err)
		if event.GetNotice().GetCode() == reason.WaitingForTarget {
			return
		}
	}
	w.Fatal("the run ended without waiting")
}

func TestARetryDuringALaterRunDoesNotOverwriteIt(t *testing.T) {
	inOwnSchema := func(trouve *trouvev1.Trouve) *trouvev1.Trouve {
		trouve.Name = "d.own.t"
		return trouve
	}
	for name, test := range map[string]struct {
		trouve *trouvev1.Trouve
		// The later run is held at this statement, before the store knows that it writes.
		holdAt string
	}{
		"a table":   {trouve: inOwnSchema(table("t", ofDay)), holdAt: "SHOW SCHEMAS LIKE 'OWN'"},
		"an upsert": {trouve: inOwnSchema(upserting("t", ofDay)), holdAt: "MERGE"},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			w.execute(w.planDay("0", test.trouve))
			old := w.planDay("1", test.trouve)
			w.failFirstAttempt(old)

			reached, resume := w.pause(test.holdAt, false)
			finishNew := w.start(w.service, w.planDay("2", test.trouve))
			reached()
			w.awaitWaiting(old)
			resume()
			finishNew()

			old.Retry = false
			w.reports(w.execute(old).steps["t"], failed(reason.Superseded))
			w.holds("d.own.t", "1,2")
			w.retryIsSuperseded(old)
		})
	}
}

func TestARunThatIsResumedDoesNotOverwriteALaterOne(t *testing.T) {
	for name, trouve := range map[string]*trouvev1.Trouve{"a table": table("t", ofDay), "an upsert": upserting("t", ofDay)} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, resuming)
			w.execute(w.planDay("0", trouve))
			old := w.planDay("1", trouve)
			reached, _ := w.pause("TABLE d.s.upstream", true)
			_, err := w.Start(t.Context(), old)
			w.ok(err)
			reached()
			w.close()

			other := w.config
			other.Resume = false
			w.start(w.serve(other), w.planDay("2", trouve))()

			o := follow(w.serve(w.config).WatchRun(t.Context(), old.GetPlan().GetRunId(), 0))
			w.ok(o.err)
			w.reports(o.steps["t"], failed(reason.Superseded))
			w.holds("d.s.t", "1,2")
		})
	}
}

func TestAFirstAttemptThatIsOvertaken(t *testing.T) {
	for name, test := range map[string]struct {
		trouve      *trouvev1.Trouve
		want        report
		wantRows    string
		wantWarning bool
	}{
		"does not replace the table with another query": {trouve: table("t", ofDay), want: failed(reason.Superseded), wantRows: "1,2"},
		"runs the same query again":                     {trouve: table("t", "select 1 as id, 7 as day from d.s.upstream"), want: built, wantRows: "1,7"},
		"appends":                                       {trouve: appending("t", ofDay), want: loaded{Rows: 3, Inserted: 1}, wantRows: "1,0; 1,1; 1,2"},
		"merges with a warning":                         {trouve: upserting("t", ofDay), want: loaded{Rows: 1, Updated: 1}, wantRows: "1,1", wantWarning: true},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			w.execute(w.planDay("0", test.trouve))
			reached, resume := w.pause("TABLE d.s.upstream", false)
			finishOld := w.start(w.service, w.planDay("1", test.trouve))
			reached()
			w.execute(w.planFor(&trouvev1.PlanRequest{Vars: map[string]string{"day": "2"}, Trouves: []*trouvev1.Trouve{test.trouve}}))
			resume()

			o := finishOld()
			w.reports(o.steps["t"], test.want)
			w.equal("rows", w.sql("select * from d.s.t order by day"), test.wantRows)
			w.equal("warning", strings.Contains(o.notices(), reason.LoadedOutOfOrder), test.wantWarning)
		})
	}
}

func TestAFailedDayOfAnAppendIsLoadedOnceByItsRetry(t *testing.T) {
	w := newWorld(t)
	load := appending("t", ofDay)
	w.execute(w.planDay("1", load))
	second := w.planDay("2", load)
	w.failFirstAttempt(second)
	w.execute(w.planDay("3", load))
	for range 2 {
		w.reports(w.execute(second).steps["t"], loaded{Rows: 3, Inserted: 1})
	}
	w.equal("days", w.sql("select day from d.s.t order by day"), "1; 2; 3")
}

func TestARetryDoesNotRebuildAnIncrementalTableThatALaterRunWrote(t *testing.T) {
	w := newWorld(t)
	load := appending("t", "select 1 as n from d.s.upstream")
	old := w.planDay("1", load)
	w.failFirstAttempt(old)
	w.execute(w.planDay("2", load))
	w.sql("drop table d.s.t")
	w.reports(w.execute(old).steps["t"], failed(reason.Superseded))
}

// cancelAt runs a plan, and cancels it before or after the statement with some text.
func (w *world) cancelAt(request *trouvev1.ExecuteRequest, text string, afterItRan bool) {
	reached, _ := w.pause(text, afterItRan)
	finish := w.start(w.service, request)
	reached()
	_, err := w.CancelRun(w.Context(), request.GetPlan().GetRunId())
	w.ok(err)
	finish()
}

// cancelInterrupted cancels a run whose executor is gone, and waits for its end.
func (w *world) cancelInterrupted(request *trouvev1.ExecuteRequest) outcome {
	_, err := w.CancelRun(w.Context(), request.GetPlan().GetRunId())
	w.ok(err)
	return w.execute(request)
}

func (w *world) retryIsSuperseded(request *trouvev1.ExecuteRequest) {
	w.Helper()
	_, err := w.RetryRun(w.Context(), &trouvev1.RetryRunRequest{RunId: request.GetPlan().GetRunId()})
	w.refused(err, codes.FailedPrecondition, reason.Superseded)
}

func TestAWriteWhoseOutcomeIsUnknownCountsAsWritten(t *testing.T) {
	for name, test := range map[string]struct {
		trouve   *trouvev1.Trouve
		exists   bool
		cutShort func(*world, *trouvev1.ExecuteRequest)
	}{
		"a load that is interrupted": {
			trouve: upserting("t", ofDay), exists: true,
			cutShort: func(w *world, later *trouvev1.ExecuteRequest) { w.interrupt(later, "COMMIT") },
		},
		"a load that is interrupted, swept and cancelled": {
			trouve: upserting("t", ofDay), exists: true,
			cutShort: func(w *world, later *trouvev1.ExecuteRequest) {
				w.interrupt(later, "COMMIT")
				w.run(table("unrelated", "select 1 as n"), built)
				w.reports(w.cancelInterrupted(later).steps["t"], loaded{Rows: 1, Updated: 1})
			},
		},
		"a first build that is cancelled": {
			trouve:   upserting("t", ofDay),
			cutShort: func(w *world, later *trouvev1.ExecuteRequest) { w.cancelAt(later, "REPLACE TABLE d.s.t ", true) },
		},
		"a table that is cancelled": {
			trouve:   table("t", ofDay),
			cutShort: func(w *world, later *trouvev1.ExecuteRequest) { w.cancelAt(later, "REPLACE TABLE d.s.t ", true) },
		},
		"a table that is interrupted and cancelled": {
			trouve: table("t", ofDay),
			cutShort: func(w *world, later *trouvev1.ExecuteRequest) {
				w.interrupt(later, "REPLACE TABLE d.s.t ")
				w.cancelInterrupted(later)
			},
		},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			if test.exists {
				w.execute(w.planDay("0", test.trouve))
			}
			old := w.planDay("1", test.trouve)
			w.failFirstAttempt(old)
			test.cutShort(w, w.planDay("2", test.trouve))
			w.retryIsSuperseded(old)
			w.holds("d.s.t", "1,2")
		})
	}
}

func TestALaterRunThatWroteNothingSupersedesNothing(t *testing.T) {
	w := newWorld(t)
	load := upserting("t", ofDay)
	w.execute(w.planDay("0", load))
	old := w.planDay("1", load)
	w.failFirstAttempt(old)
	w.cancelAt(w.planDay("2", load), "MERGE", true)
	w.reports(w.execute(w.planDay("3", table("t", "select nope"))).steps["t"], failed(reason.SQLError))
	w.reports(w.execute(old).steps["t"], loaded{Rows: 1, Updated: 1})
}

func TestARetriedAppendDoesNotAddTheRowsOfALaterRunsUpstream(t *testing.T) {
	w := newWorld(t)
	day := func(day string) *trouvev1.ExecuteRequest {
		return w.planFor(&trouvev1.PlanRequest{Vars: map[string]string{"day": day}, Trouves: []*trouvev1.Trouve{
			table("today", "select {{ var('day') }}::int as day"),
			table("between", "select day from d.s.today"),
			appending("t", "select day from d.s.between"),
		}})
	}
	w.execute(day("1"))
	second := day("2")
	w.once("INSERT INTO d.s.t", func(c *faultproxy.Call) { c.Refuse(100038, "no") })
	w.execute(second)
	w.execute(day("3"))

	second.Retry = true
	step := w.execute(second).last
	w.reports(step, failed(reason.Superseded))
	w.contains(step.GetError().GetMessage(), "d.s.today")
	w.execute(day("2"))
	w.holds("d.s.t", "1; 2; 3")
}

func TestTheFirstBuildOfAnAppendDoesNotReadALaterRunsUpstream(t *testing.T) {
	w := newWorld(t)
	project := []*trouvev1.Trouve{table("today", "select {{ var('day') }}::int as day"), appending("t", "select day from d.s.today")}
	first := w.planFor(&trouvev1.PlanRequest{Vars: map[string]string{"day": "1"}, Trouves: project})
	w.once("REPLACE TABLE d.s.t ", func(c *faultproxy.Call) { c.Refuse(100038, "no") })
	w.execute(first)
	w.execute(w.planFor(&trouvev1.PlanRequest{Vars: map[string]string{"day": "2"}, Trouves: project[:1]}))
	first.Retry = true
	w.reports(w.execute(first).last, failed(reason.Superseded))
}

func TestARetriedAppendDoesNotFollowAFullRefresh(t *testing.T) {
	w := newWorld(t)
	w.sql("create table d.raw.src as select 1::int as day")
	load := appending("t", "select day from d.raw.src, d.s.upstream {% if incremental %} where day = {{ var('day') }} {% endif %}")
	w.execute(w.planDay("1", load))
	w.sql("insert into d.raw.src values (2)")
	second := w.planDay("2", load)
	w.failFirstAttempt(second)
	w.execute(w.planFor(&trouvev1.PlanRequest{RunMode: trouvev1.RunMode_RUN_MODE_FULL_REFRESH, Trouves: []*trouvev1.Trouve{load}}))
	w.execute(w.planDay("3", load))
	w.retryIsSuperseded(second)
	w.holds("d.s.t", "1; 2")
}

func TestAnOldRunDoesNotReplaceATableThatHasBecomeIncremental(t *testing.T) {
	w := newWorld(t)
	const query = "select n as id from d.s.upstream"
	old := w.planDay("1", table("t", query))
	w.failFirstAttempt(old)
	w.execute(w.planDay("2", upserting("t", query)))
	w.retryIsSuperseded(old)
}

func TestTheLastStepOfACollisionStillWinsAfterARetry(t *testing.T) {
	w := newWorld(t)
	routed, err := w.GetEnvironment(t.Context(), "routed")
	w.ok(err)
	request := w.planFor(&trouvev1.PlanRequest{Environment: routed, Trouves: []*trouvev1.Trouve{
		{Name: "a.s.t", Sql: "select 'first' as who"},
		{Name: "b.s.t", Sql: "select 'last' as who"},
	}})
	w.once("'first'", func(c *faultproxy.Call) { c.Refuse(100038, "no") })
	w.execute(request)
	request.Retry = true
	w.equal("the run", w.execute(request).run.GetState(), trouvev1.RunState_RUN_STATE_SUCCEEDED)
	w.holds("scratch.s.t", "last")
}

func TestWaitersGetATargetInTheOrderOfTheirRuns(t *testing.T) {
	w := newWorld(t)
	day := func(day string) *trouvev1.ExecuteRequest { return w.plan(table("t", "select "+day+" as day")) }
	reached, resume := w.pause("CREATE OR REPLACE", false)
	requests := []*trouvev1.ExecuteRequest{day("1"), day("2"), day("3"), day("4"), day("5")}
	_, err := w.Start(t.Context(), requests[0])
	w.ok(err)
	reached()
	for _, request := range requests[1:] {
		w.awaitWaiting(request)
	}
	resume()
	for _, request := range requests {
		w.reports(w.execute(request).last, built)
	}
	w.holds("d.s.t", "5")
}
