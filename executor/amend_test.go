package executor_test

import (
	"testing"

	"google.golang.org/grpc/codes"
	"google.golang.org/protobuf/proto"

	trouvev1 "github.com/trouve-sql/trouve/proto/trouve/v1"
	"github.com/trouve-sql/trouve/reason"
)

// planRun plans Trouves under the run id "r".
func (w *world) planRun(trouves ...*trouvev1.Trouve) *trouvev1.ExecuteRequest {
	return w.planFor(&trouvev1.PlanRequest{RunId: "r", Trouves: trouves})
}

func (w *world) amendment(trouves ...*trouvev1.Trouve) *trouvev1.ExecuteRequest {
	request := w.planRun(trouves...)
	request.Amend = true
	return request
}

// tested gives a Trouve a test that fails on the rows of a query.
func tested(trouve *trouvev1.Trouve, failingRows string) *trouvev1.Trouve {
	trouve.Tests = []*trouvev1.DataTest{{Kind: &trouvev1.DataTest_Sql{Sql: &trouvev1.SqlTest{Sql: failingRows}}}}
	return trouve
}

func TestAnAmendedRunGoesOnWithTheCorrectedSQL(t *testing.T) {
	w := newWorld(t)
	first := w.planRun(appending("log", "select 1 as n"), table("bad", "select nope from d.s.log"), table("child", "select * from d.s.bad"))
	w.reports(w.execute(first).steps["bad"], failed(reason.SQLError))

	// The fix reads a new Trouve, which moves the other steps to new positions.
	second := w.amendment(
		table("added", "select 10 as m"),
		appending("log", "select 2 as n"),
		table("bad", "select n + m as total from d.s.log, d.s.added"),
		table("child", "select * from d.s.bad"),
	)
	o := w.execute(second)
	w.equal("the run", []any{o.run.GetState(), o.run.GetAttempt()}, []any{trouvev1.RunState_RUN_STATE_SUCCEEDED, int32(2)})
	w.equal("steps that ran", len(o.steps), 3)
	w.contains(o.notices(), reason.AmendmentNotApplied)
	w.holds("d.s.log", "1")
	w.holds("d.s.child", "11")
	w.equal("the same amendment joins", w.execute(second).run.GetAttempt(), int32(2))

	for attempt, want := range []*trouvev1.ExecuteRequest{0: second, 1: first, 2: second} {
		stored, err := w.raw.GetRunPlan(t.Context(), &trouvev1.GetRunPlanRequest{RunId: "r", Attempt: int32(attempt)})
		w.ok(err)
		w.equal("the plan of the attempt", proto.Equal(stored.GetPlan(), want.GetPlan()), true)
	}
	_, err := w.raw.GetRunPlan(t.Context(), &trouvev1.GetRunPlanRequest{RunId: "r", Attempt: 3})
	w.refused(err, codes.InvalidArgument, reason.InvalidField)
}

func TestAnAmendedLoadThatCommittedIsNotAppliedAgain(t *testing.T) {
	w := newWorld(t)
	w.builtLog()
	const fails, passes = "select 1 as n", "select 1 as n where false"
	w.reports(w.execute(w.planRun(tested(appending("t", "select 2 as n"), fails))).last, failed(reason.TestFailed))
	w.reports(w.execute(w.amendment(tested(appending("t", "select 3 as n"), fails))).last, failed(reason.TestFailed))

	o := w.execute(w.amendment(tested(appending("t", "select 4 as n"), passes)))
	w.reports(o.last, oneMore)
	w.contains(o.notices(), reason.AmendmentNotApplied)
	w.holds("d.s.t", "1; 2")
}

func TestAnAmendedLoadThatWasInterruptedIsAppliedOnce(t *testing.T) {
	for after, want := range map[string]string{"INSERT INTO d.s.t": "1; 3", "COMMIT": "1; 2"} {
		t.Run("after "+after, func(t *testing.T) {
			w := newWorld(t)
			w.builtLog()
			w.interrupt(w.planRun(appending("t", "select 2 as n")), after)
			w.reports(w.execute(w.amendment(appending("t", "select 3 as n"))).last, oneMore)
			w.holds("d.s.t", want)
		})
	}
}

func TestAnAmendedFirstBuildIsBuiltAgain(t *testing.T) {
	w := newWorld(t)
	const oneIsWrong = "select * from {{ this }} where n = 1"
	w.reports(w.execute(w.planRun(tested(appending("t", "select 1 as n"), oneIsWrong))).last, failed(reason.TestFailed))
	w.reports(w.execute(w.amendment(tested(appending("t", "select 2 as n"), oneIsWrong))).last, firstBuild)
	w.holds("d.s.t", "2")
}

func TestWhatAnAmendmentCannotDo(t *testing.T) {
	w := newWorld(t)
	const good = "select 1 as id"
	amend := func(request *trouvev1.ExecuteRequest) error {
		_, err := w.Start(t.Context(), request)
		return err
	}
	w.refused(amend(w.amendment(table("t", good))), codes.NotFound, reason.RunNotFound)

	w.execute(w.planRun(appending("t", "select nope"), table("other", good)))
	otherTarget := w.amendment(appending("t", good), table("other", good))
	otherTarget.Plan.Steps[0].Target = "d.s.elsewhere"
	otherEnvironment := w.amendment(appending("t", good), table("other", good))
	otherEnvironment.Plan.Environment = "folding"
	fullRefresh := w.amendment(appending("t", good), table("other", good))
	fullRefresh.Plan = w.planFor(&trouvev1.PlanRequest{
		RunId: "r", RunMode: trouvev1.RunMode_RUN_MODE_FULL_REFRESH, Trouves: []*trouvev1.Trouve{appending("t", good), table("other", good)},
	}).GetPlan()
	for message, request := range map[string]*trouvev1.ExecuteRequest{
		"no step for d.s.other":           w.amendment(appending("t", good)),
		"builds d.s.t in another way":     w.amendment(upserting("t", good), table("other", good)),
		"builds d.s.other in another way": w.amendment(appending("t", good), view("other", good)),
		"is a full refresh of d.s.t":      fullRefresh,
		"another target":                  otherTarget,
		"environment dev":                 otherEnvironment,
	} {
		err := amend(request)
		w.refused(err, codes.FailedPrecondition, reason.CannotAmend)
		w.contains(err.Error(), message)
	}

	reached, resume := w.pause("CREATE OR REPLACE", false)
	finish := w.start(w.service, w.amendment(appending("t", good), table("other", good)))
	reached()
	another := w.amendment(appending("t", "select 2 as id"), table("other", good))
	w.contains(amend(another).Error(), "it is running")
	resume()
	finish()
	w.contains(amend(another).Error(), "it has succeeded")
}

func TestAnAmendmentKeepsTheRunsPlaceInTheOrder(t *testing.T) {
	w := newWorld(t)
	w.execute(w.planRun(table("t", "select nope")))
	w.run(table("t", "select 2 as day"), built)
	_, err := w.Start(t.Context(), w.amendment(table("t", "select 1 as day")))
	w.refused(err, codes.FailedPrecondition, reason.Superseded)
	w.reports(w.execute(w.amendment(table("t", "select 2 as day"))).last, built)
}

func TestEveryLaterAmendmentWarnsOfSQLThatNeverRan(t *testing.T) {
	w := newWorld(t)
	w.execute(w.planRun(table("a", "select 1 as n"), table("b", "select nope from d.s.a")))
	w.execute(w.amendment(table("a", "select 2 as n"), table("b", "select still_nope from d.s.a")))
	o := w.execute(w.amendment(table("a", "select 2 as n"), table("b", "select n from d.s.a")))
	w.contains(o.notices(), reason.AmendmentNotApplied)
}

func TestAFailedTestCannotMoveToAStepThatIsDone(t *testing.T) {
	w := newWorld(t)
	child := table("child", "select * from d.s.t")
	w.execute(w.planRun(tested(table("t", "select -1 as n"), "select nope from d.s.child"), child))
	_, err := w.Start(t.Context(), w.amendment(tested(table("t", "select -1 as n"), "select * from {{ this }} where n < 0"), child))
	w.refused(err, codes.FailedPrecondition, reason.CannotAmend)
	w.contains(err.Error(), "has not passed")
}

func TestAnAmendmentDoesNotFinishARebuildThatItNoLongerNeeds(t *testing.T) {
	w := newWorld(t)
	w.builtLog()
	rebuilding := func(sql string) *trouvev1.Trouve {
		load := appending("t", sql)
		load.RunConfig.AutoRebuild = true
		return load
	}
	w.cancelAt(w.planRun(rebuilding("select 2 as n, 0 as stray")), "REPLACE TABLE d.s.t ", false)
	w.reports(w.execute(w.amendment(rebuilding("select 2 as n"))).last, failed(reason.CannotAmend))
	w.holds("d.s.t", "1")
	w.reports(w.execute(w.amendment(rebuilding("select 2 as n, 0 as wanted"))).last, rebuilt{Because: columnsChanged, Rows: 1})
}
