package executor_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"google.golang.org/grpc/codes"
	"google.golang.org/protobuf/types/known/durationpb"

	"github.com/trouve-sql/trouve/executor"
	trouvev1 "github.com/trouve-sql/trouve/proto/trouve/v1"
)

func TestBadRequestsStartNothing(t *testing.T) {
	w := newWorld(t)
	type request = *trouvev1.ExecuteRequest
	step := func(r request) *trouvev1.Step { return r.GetPlan().GetSteps()[0] }
	for name, c := range map[string]struct {
		spoil  func(request)
		code   codes.Code
		reason string
	}{
		"no plan":              {func(r request) { r.Plan = nil }, codes.InvalidArgument, "INVALID_FIELD"},
		"a later format":       {func(r request) { r.Plan.FormatVersion = 99 }, codes.InvalidArgument, "INVALID_FIELD"},
		"threads":              {func(r request) { r.Threads = 257 }, codes.InvalidArgument, "INVALID_FIELD"},
		"timeout":              {func(r request) { r.Timeout = durationpb.New(-time.Second) }, codes.InvalidArgument, "INVALID_FIELD"},
		"labels":               {func(r request) { r.Labels = map[string]string{"a": strings.Repeat("x", 1000)} }, codes.InvalidArgument, "INVALID_FIELD"},
		"a long run id":        {func(r request) { r.Plan.RunId = strings.Repeat("a", 239) }, codes.InvalidArgument, "INVALID_PLAN"},
		"no run id":            {func(r request) { r.Plan.RunId = "" }, codes.InvalidArgument, "INVALID_PLAN"},
		"an unknown kind":      {func(r request) { step(r).Statements[1].Kind = 99 }, codes.InvalidArgument, "INVALID_PLAN"},
		"a missing statement":  {func(r request) { step(r).Statements = step(r).GetStatements()[:3] }, codes.InvalidArgument, "INVALID_PLAN"},
		"an unknown slot":      {func(r request) { step(r).Statements[1].Slots = []*trouvev1.Slot{{Kind: 99}} }, codes.InvalidArgument, "INVALID_PLAN"},
		"a slot past the end":  {func(r request) { step(r).Statements[1].Slots = []*trouvev1.Slot{{Kind: 1, End: 9999}} }, codes.InvalidArgument, "INVALID_PLAN"},
		"DDL among the writes": {func(r request) { step(r).Statements[1].Kind = trouvev1.StatementKind_STATEMENT_KIND_BUILD }, codes.InvalidArgument, "INVALID_PLAN"},
		"no SQL":               {func(r request) { step(r).Statements[1].Sql = "" }, codes.InvalidArgument, "INVALID_PLAN"},
		"a cycle":              {func(r request) { step(r).DependsOn = []string{"d.s.t"} }, codes.InvalidArgument, "INVALID_PLAN"},
		"no target":            {func(r request) { step(r).Target = "" }, codes.InvalidArgument, "INVALID_PLAN"},
		"a written source":     {func(r request) { step(r).Type = trouvev1.TrouveType_TROUVE_TYPE_SOURCE }, codes.InvalidArgument, "INVALID_PLAN"},
		"another environment":  {func(r request) { r.Plan.Environment = "deev" }, codes.NotFound, "ENVIRONMENT_NOT_FOUND"},
		"no routing":           {func(r request) { r.Plan.Environment = "routed" }, codes.FailedPrecondition, "ENVIRONMENT_MISMATCH"},
		"another ledger":       {func(r request) { r.Plan.Environment = "apart" }, codes.FailedPrecondition, "ENVIRONMENT_MISMATCH"},
	} {
		t.Log(name)
		r := w.plan(upserting("t", "select 1 as id"))
		c.spoil(r)
		_, err := w.Start(t.Context(), r)
		w.refused(err, c.code, c.reason)
	}
	runs, err := w.raw.ListRuns(t.Context(), &trouvev1.ListRunsRequest{})
	w.ok(err)
	w.equal("runs", len(runs.GetRuns()), 0)
	_, err = w.raw.ListRuns(t.Context(), &trouvev1.ListRunsRequest{Environment: "dev\x00"})
	w.refused(err, codes.InvalidArgument, "INVALID_FIELD")
}

func TestUnknownRunsAndEvents(t *testing.T) {
	w := newWorld(t)
	_, err := w.GetRun(t.Context(), "nope")
	w.refused(err, codes.NotFound, "RUN_NOT_FOUND")
	run := w.execute(w.plan(manyTables(1)...)).run
	w.refused(follow(w.WatchRun(t.Context(), run.GetRunId(), run.GetLastSequence()+1)).err, codes.OutOfRange, "SEQUENCE_OUT_OF_RANGE")
	atTheEnd := follow(w.WatchRun(t.Context(), run.GetRunId(), run.GetLastSequence()))
	w.ok(atTheEnd.err)
	w.equal("events after the last", len(atTheEnd.events), 0)
}

func TestHistoryIsPaged(t *testing.T) {
	w := newWorld(t)
	for range 3 {
		w.execute(w.plan(appending("t", "select 1 as n")))
	}
	request := &trouvev1.ListStepRunsRequest{Trouve: `D."S".T`, PageSize: 2}
	page, err := w.raw.ListStepRuns(t.Context(), request)
	w.ok(err)
	w.equal("first page", len(page.GetStepRuns()), 2)
	w.reports(page.GetStepRuns()[0], loaded{Rows: 3, Inserted: 1})

	request.PageToken = page.GetNextPageToken()
	page, err = w.raw.ListStepRuns(t.Context(), request)
	w.ok(err)
	w.reports(page.GetStepRuns()[0], firstBuild)
	w.equal("last token", page.GetNextPageToken(), "")

	request.Trouve = "d.s.other"
	_, err = w.raw.ListStepRuns(t.Context(), request)
	w.refused(err, codes.InvalidArgument, "INVALID_FIELD")
}

func TestAWatcherThatDoesNotReadHoldsNothingUp(t *testing.T) {
	w := newWorld(t)
	// Enough events to fill the stream's window, and to outrun what is kept in memory.
	trouves := []*trouvev1.Trouve{table("t", "select 1 as n")}
	for i := range 1500 {
		trouves[0].Tests = append(trouves[0].Tests, &trouvev1.DataTest{
			Name: fmt.Sprint(strings.Repeat("long ", 100), i), Kind: &trouvev1.DataTest_NotNull{NotNull: &trouvev1.ColumnTest{Column: "n"}},
		})
	}
	request := w.plan(trouves...)
	slow, err := w.raw.Execute(t.Context(), request)
	w.ok(err)
	_, err = slow.Recv()
	w.ok(err)

	last := w.execute(request).run.GetLastSequence()
	for want := int64(1); want <= last; want++ {
		response, err := slow.Recv()
		w.ok(err)
		w.equal("sequence", response.GetEvent().GetSequence(), want)
	}
}

func TestRunsAndWatchersAreLimited(t *testing.T) {
	w := newWorld(t, func(c *executor.Config) { c.MaxRuns, c.MaxWatchers = 1, 2 })
	execute := func(request *trouvev1.ExecuteRequest) error {
		stream, err := w.raw.Execute(t.Context(), request)
		w.ok(err)
		_, err = stream.Recv()
		return err
	}
	slow := w.plan(table("t", slowQuery))
	w.ok(execute(slow))
	err := execute(w.plan(manyTables(1)...))
	w.refused(err, codes.ResourceExhausted, "LIMIT_EXCEEDED")
	w.contains(err.Error(), "--max-runs")

	w.ok(execute(slow))
	err = execute(slow)
	w.refused(err, codes.ResourceExhausted, "LIMIT_EXCEEDED")
	w.contains(err.Error(), "--max-watchers")
}

func TestOldRunsArePruned(t *testing.T) {
	w := newWorld(t)
	runID := w.execute(w.plan(manyTables(1)...)).run.GetRunId()
	c := w.config
	c.Retention = time.Nanosecond
	w.serve(c)
	var err error
	for deadline := time.Now().Add(time.Minute); err == nil && time.Now().Before(deadline); time.Sleep(10 * time.Millisecond) {
		_, err = w.GetRun(t.Context(), runID)
	}
	w.refused(err, codes.NotFound, "RUN_NOT_FOUND")
}

func TestPostgresAndTemporalNeedEachOther(t *testing.T) {
	_, noTemporal := executor.Open(t.Context(), executor.Config{Store: "postgres://127.0.0.1/runs"})
	_, noPostgres := executor.Open(t.Context(), executor.Config{StateDir: t.TempDir(), Temporal: &executor.TemporalConfig{}})
	if got := fmt.Sprint(errors.Join(noTemporal, noPostgres)); !strings.Contains(got, "add --temporal") || !strings.Contains(got, "add --store") {
		t.Errorf("got %s", got)
	}
}
