package once

import (
	"fmt"
	"sync/atomic"
	"testing"

	"github.com/trouve-sql/trouve/client"
	"github.com/trouve-sql/trouve/e2e/harness"
	trouvev1 "github.com/trouve-sql/trouve/proto/trouve/v1"
)

// world is what the cases of a test share. They keep apart by database.
type world struct {
	*harness.Sandbox
	planner     *client.Planner
	undisturbed *client.Executor
	databases   atomic.Int64
}

func newWorld(t *testing.T) *world {
	t.Helper()
	sandbox := harness.StartSandbox(t)
	return &world{
		Sandbox:     sandbox,
		planner:     client.NewPlanner(harness.Dial(t, client.Options{}, harness.StartPlanner(t))),
		undisturbed: connect(t, harness.StartProxied(t, sandbox)),
	}
}

// connect returns a client that waits for its executor through a restart.
func connect(t *testing.T, e *harness.Proxied) *client.Executor {
	t.Helper()
	executor := client.NewExecutor(harness.Dial(t, client.Options{}, e.Server))
	if _, err := executor.GetEnvironment(t.Context(), "dev"); err != nil {
		t.Fatal(err)
	}
	return executor
}

// newDatabase returns the name of a database that does not exist yet.
func (w *world) newDatabase() string { return fmt.Sprintf("DB%d", w.databases.Add(1)) }

// request plans a run under a new id.
func (w *world) request(t *testing.T, mode trouvev1.RunMode, trouves ...*trouvev1.Trouve) *trouvev1.ExecuteRequest {
	t.Helper()
	plan, err := w.planner.Plan(t.Context(), &trouvev1.PlanRequest{Environment: &trouvev1.Environment{Name: "dev"}, RunMode: mode, Trouves: trouves})
	if err != nil {
		t.Fatal(err)
	}
	return &trouvev1.ExecuteRequest{Plan: plan}
}

// run runs Trouves undisturbed.
func (w *world) run(t *testing.T, trouves ...*trouvev1.Trouve) {
	t.Helper()
	harness.Succeed(t, w.undisturbed.Execute(harness.Context(t), w.request(t, asConfigured, trouves...)))
}

const (
	asConfigured = trouvev1.RunMode_RUN_MODE_UNSPECIFIED
	fullRefresh  = trouvev1.RunMode_RUN_MODE_FULL_REFRESH
)
