package engine

import (
	"context"
	"time"

	"go.temporal.io/sdk/activity"
	"go.temporal.io/sdk/client"

	"github.com/trouve-sql/trouve/executor/internal/runner"
	"github.com/trouve-sql/trouve/executor/internal/schedule"
	"github.com/trouve-sql/trouve/executor/internal/store"
)

// pageBytes is about how much JSON a page of a schedule holds. Temporal refuses
// a payload of 2 MB, and warns from a quarter of that.
const pageBytes = 400 << 10

type stepRequest struct {
	Attempt  store.Attempt
	Position int
	Awaited  bool // another step waits for it
}

type schedulePage struct {
	Nodes   []schedule.Node
	Threads int
	More    bool
}

// activities are the runner's calls, as Temporal makes them.
type activities struct {
	runner   Runner
	client   client.Client
	lifetime context.Context // ends when steps in flight must stop
	handOver context.CancelFunc
}

func newActivities(r Runner, c client.Client) *activities {
	a := &activities{runner: r, client: c}
	a.lifetime, a.handOver = context.WithCancel(context.Background())
	return a
}

// heartbeat tells Temporal that this executor is alive, until stop is called.
func heartbeat(ctx context.Context) (stop func()) {
	beating, stop := context.WithCancel(ctx)
	go func() {
		for {
			select {
			case <-time.After(heartbeatInterval):
				activity.RecordHeartbeat(ctx)
			case <-beating.Done():
				return
			}
		}
	}()
	return stop
}

func (a *activities) sweep(ctx context.Context, attempt store.Attempt) error {
	defer heartbeat(ctx)()
	return a.runner.Sweep(ctx, attempt)
}

func (a *activities) schedule(ctx context.Context, attempt store.Attempt, from int) (schedulePage, error) {
	defer heartbeat(ctx)()
	whole, err := a.runner.Schedule(ctx, attempt)
	rest := whole.Nodes[min(from, len(whole.Nodes)):]
	count := 0
	for size := 0; count < len(rest) && size < pageBytes; count++ {
		size += 32 + 6*(len(rest[count].Needs)+len(rest[count].After))
	}
	return schedulePage{Nodes: rest[:count], Threads: whole.Threads, More: count < len(rest)}, err
}

// step outlives Temporal's interest in it. Temporal gives up on an activity when
// it misses heartbeats or restarts, which is no reason to stop a long statement:
// the next activity for the step waits for the lease, and takes over or reports
// the result.
func (a *activities) step(ctx context.Context, r stepRequest) (runner.Result, error) {
	defer heartbeat(ctx)()
	workflowID := activity.GetInfo(ctx).WorkflowExecution.ID
	return a.runner.Run(a.lifetime, r.Attempt, r.Position, func() {
		if !r.Awaited {
			return
		}
		go func() {
			ctx, cancel := context.WithTimeout(a.lifetime, heartbeatTimeout)
			defer cancel()
			_ = a.client.SignalWorkflow(ctx, workflowID, "", releaseSignal, r.Position) // or else the step's end releases them
		}()
	})
}

func (a *activities) conclude(ctx context.Context, attempt store.Attempt) error {
	defer heartbeat(ctx)()
	return a.runner.Conclude(ctx, attempt)
}
