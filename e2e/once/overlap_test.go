package once

import (
	"slices"
	"testing"

	"github.com/trouve-sql/trouve/e2e/harness"
	"github.com/trouve-sql/trouve/internal/testing/faultproxy"
	trouvev1 "github.com/trouve-sql/trouve/proto/trouve/v1"
)

// A pausableRun is a run on an executor and a store of its own, which stops before
// each of some requests until it is told to go on.
type pausableRun struct {
	stopped, resume chan struct{}
	finish          func()
}

func (w *world) startPausableRun(t *testing.T, request *trouvev1.ExecuteRequest, stops ...string) *pausableRun {
	t.Helper()
	p := &pausableRun{stopped: make(chan struct{}, len(stops)), resume: make(chan struct{}, len(stops))}
	var requests requestLog
	ctx, process := harness.Context(t), harness.StartProxied(t, w.Sandbox)
	process.Proxy.Intercept(func(call *faultproxy.Call) {
		if slices.Contains(stops, requests.record(call)) {
			p.stopped <- struct{}{}
			select {
			case <-p.resume:
			case <-ctx.Done():
			}
		}
	})
	executor := connect(t, process)
	accepted, err := executor.Start(ctx, request)
	if err != nil {
		t.Fatal(err)
	}
	p.finish = func() {
		p.resume <- struct{}{}
		harness.Succeed(t, executor.WatchRun(ctx, accepted.GetRunId(), 0))
	}
	harness.Receive(t, "the first stop", p.stopped)
	return p
}

func (p *pausableRun) advance(t *testing.T) {
	t.Helper()
	p.resume <- struct{}{}
	harness.Receive(t, "the next stop", p.stopped)
}

// A load is prepared, and before its transaction begins an executor with another
// store writes the table. What the load prepared must not be applied.
func TestLoadIsOvertaken(t *testing.T) {
	w, group := newWorld(t), harness.NewGroup(t, 2)
	defer group.Wait()
	for _, c := range []struct {
		name    string
		table   func(*source) *trouvev1.Trouve
		initial []int
	}{
		{"append", (*source).history, []int{1}},
		{"append to a table that was empty", (*source).history, nil},
		{"upsert of rows that go stale", (*source).latest, []int{1}},
	} {
		prepare := func(t *testing.T) (*source, *trouvev1.Trouve) {
			s := w.newSource(t)
			table := c.table(s)
			s.change(t, c.initial...)
			s.run(t, table)
			s.change(t, 1)
			return s, table
		}

		group.Run(c.name+"/by a load", func(t *testing.T) {
			s, table := prepare(t)
			load := w.startPausableRun(t, w.request(t, asConfigured, table), "BEGIN 1")
			s.change(t, 1, 2)
			s.run(t, table)
			load.finish()
			s.check(t, table)
		})

		// Between a rebuild's claim and its finish the table is replaced, though the
		// ledger's version stands still.
		group.Run(c.name+"/by a rebuild that was claimed before", func(t *testing.T) {
			s, table := prepare(t)
			rebuild := w.startPausableRun(t, w.request(t, fullRefresh, table), "CREATE 1", "UPDATE 2")
			load := w.startPausableRun(t, w.request(t, asConfigured, table), "BEGIN 1")
			s.change(t, 1, 2)
			rebuild.advance(t)
			load.finish()
			rebuild.finish()
			s.check(t, table)
		})
	}
}
