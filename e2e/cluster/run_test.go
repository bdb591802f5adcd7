package cluster

import (
	"fmt"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/google/go-cmp/cmp"
	"google.golang.org/protobuf/testing/protocmp"

	"github.com/trouve-sql/trouve/e2e/harness"
	"github.com/trouve-sql/trouve/internal/testing/faultproxy"
	trouvev1 "github.com/trouve-sql/trouve/proto/trouve/v1"
)

// stepsEach is how many steps an executor may have in flight. The project has
// just enough independent loads to fill three executors.
const stepsEach = 2

var databases atomic.Int64

func newDatabase() string { return fmt.Sprintf("DB%d", databases.Add(1)) }

// project returns six loads of a day's rows, and two tables that follow them. No
// load has a watermark, so one that is repeated shows in its rows or its counts.
func project(database string, day int) (trouves []*trouvev1.Trouve) {
	for i := range 3 * stepsEach {
		spec := harness.Append
		if i%3 == 2 {
			spec = harness.Upsert
		}
		trouves = append(trouves, spec(fmt.Sprintf("%s.core.load%d", database, i),
			fmt.Sprintf("select column1 + %d as id, %[1]d as day from values (0), (1), (2)", day)))
	}
	return append(trouves,
		harness.Table(database+".core.merged", `select * from load0 union all select * from load1 union all select * from load2
			union all select * from load3 union all select * from load4 union all select * from load5`),
		harness.Append(database+".core.totals", "select count(*) as id, max(day) as day from merged"))
}

// A run is the project's second, on a cluster of its own.
type run struct {
	*harness.Cluster
	database, id string
	gates        []*gate // one for each executor
	watched      <-chan []*trouvev1.Event
}

// startRun starts a cluster and a run on it. See [run.start].
func startRun(t *testing.T, s harness.Services, flags ...string) *run {
	t.Helper()
	r := newRun(t, s, flags...)
	r.start(t)
	return r
}

func newRun(t *testing.T, s harness.Services, flags ...string) *run {
	t.Helper()
	cluster := s.StartCluster(t, append(flags, "--max-steps", fmt.Sprint(stepsEach))...)
	return &run{Cluster: cluster, database: newDatabase()}
}

// start returns when each executor is in the middle of two loads.
func (r *run) start(t *testing.T) {
	t.Helper()
	ctx := harness.Context(t)
	harness.Succeed(t, r.Client.Execute(ctx, r.request(t, 1)))

	for _, e := range r.Executors {
		r.gates = append(r.gates, newGate(e.Proxy))
	}
	accepted, err := r.Client.Start(ctx, r.request(t, 2))
	if err != nil {
		t.Fatal(err)
	}
	r.id = accepted.GetRunId()
	r.watched = watchRoundRobin(t, r.Cluster, r.id)
	for _, g := range r.gates {
		for range stepsEach {
			harness.Receive(t, "the steps to spread over the executors", g.holding)
		}
	}
}

func (r *run) request(t *testing.T, day int) *trouvev1.ExecuteRequest {
	t.Helper()
	return &trouvev1.ExecuteRequest{Plan: harness.Plan(t, r.Planner, "dev", project(r.database, day)...)}
}

// A gate holds the first two commits of an executor until it is opened: one
// before the warehouse has it, with its locks held, and one after.
type gate struct {
	holding chan struct{}
	open    func()
}

func newGate(proxy *faultproxy.Proxy) *gate {
	opened := make(chan struct{})
	g := &gate{holding: make(chan struct{}, stepsEach), open: sync.OnceFunc(func() { close(opened) })}
	var commits atomic.Int64
	proxy.Intercept(func(call *faultproxy.Call) {
		if call.SQL != "COMMIT" {
			return
		}
		n := commits.Add(1)
		if n > stepsEach {
			return
		}
		if n == stepsEach {
			call.Forward()
		}
		g.holding <- struct{}{}
		select {
		case <-opened:
		case <-call.Request.Context().Done():
			call.Drop()
		}
	})
	return g
}

func open(gates ...*gate) {
	for _, g := range gates {
		g.open()
	}
}

// finish waits for the run to succeed, and returns how many times a step began
// again.
func (r *run) finish(t *testing.T) (restarts int) {
	t.Helper()
	stored := harness.Succeed(t, r.Client.WatchRun(harness.Context(t), r.id, 0))
	if diff := cmp.Diff(stored, harness.Receive(t, "the watcher", r.watched), protocmp.Transform()); diff != "" {
		t.Errorf("events (-stored +watched):\n%s", diff)
	}

	started, finished := map[string]int{}, map[string]int{}
	for i, event := range stored {
		if event.GetSequence() != int64(i+1) {
			t.Fatalf("event %d has the number %d", i+1, event.GetSequence())
		}
		if step := event.GetStepStarted(); step != nil {
			started[step.GetTrouve()]++
		} else if step := event.GetStepFinished(); step != nil {
			finished[step.GetTrouve()]++
		}
	}
	for _, trouve := range project(r.database, 2) {
		if n := finished[trouve.GetName()]; n != 1 {
			t.Errorf("%s finished %d times", trouve.GetName(), n)
		}
		restarts += started[trouve.GetName()] - 1
	}
	return restarts
}

// check compares the tables and the reported counts with an undisturbed run's.
func (r *run) check(t *testing.T) {
	t.Helper()
	var got []string
	for step, err := range r.Client.ListStepRuns(harness.Context(t), &trouvev1.ListStepRunsRequest{RunId: r.id}) {
		if err != nil {
			t.Fatal(err)
		}
		rows := r.Sandbox.Select(t, "select id || '@' || day from "+step.GetTarget()+" order by 1")
		if step.GetMode() == trouvev1.StepMode_STEP_MODE_INCREMENTAL {
			got = append(got, fmt.Sprintf("+%d ~%d =%d %s", step.GetRowsInserted(), step.GetRowsUpdated(), step.GetRowCount(), rows))
		} else {
			got = append(got, fmt.Sprintf("=%d, of %d", step.GetRowCount(), len(rows)))
		}
	}

	const appended, upserted = "+3 ~0 =6 [1@1 2@1 2@2 3@1 3@2 4@2]", "+1 ~2 =4 [1@1 2@2 3@2 4@2]"
	want := []string{appended, appended, upserted, appended, appended, upserted, "=32, of 32", "+1 ~0 =2 [18@1 32@2]"}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("steps (-undisturbed +got):\n%s", diff)
	}
	if left := r.Sandbox.Leftovers(t, r.database); len(left) > 0 {
		t.Errorf("left behind: %q", left)
	}
}
