package engine

import (
	"time"

	"go.temporal.io/sdk/temporal"
	"go.temporal.io/sdk/workflow"

	"github.com/trouve-sql/trouve/executor/internal/runner"
	"github.com/trouve-sql/trouve/executor/internal/schedule"
	"github.com/trouve-sql/trouve/executor/internal/store"
)

// These names, and the JSON of the arguments, are in the histories of running
// workflows. A change in what driveAttempt does needs a new workflow name.
const (
	workflowName     = "trouve.v1.Run"
	sweepActivity    = "Sweep"
	scheduleActivity = "Schedule"
	stepActivity     = "Step"
	concludeActivity = "Conclude"
	releaseSignal    = "release"
)

const (
	heartbeatInterval = time.Second
	heartbeatTimeout  = 4 * time.Second
	// workflowTaskTimeout is how long a dead executor can hold up a workflow.
	workflowTaskTimeout = 5 * time.Second
	// stepTimeout is one that Temporal requires. A run has its own.
	stepTimeout = 30 * 24 * time.Hour
)

func stepQueue(queue string) string { return queue + "-steps" }

// driveAttempt is the workflow of one attempt.
//
// It keeps nothing that the store does not have. So when its history grows long
// it simply starts afresh, without waiting for the steps in flight: they run on
// under their leases, and its successor finds them started and waits for them.
func driveAttempt(ctx workflow.Context, a store.Attempt) error {
	options := workflow.ActivityOptions{
		StartToCloseTimeout: stepTimeout,
		HeartbeatTimeout:    heartbeatTimeout,
		// An activity fails only when an executor or the store is lost. The runner
		// counts a step's own retries.
		RetryPolicy: &temporal.RetryPolicy{InitialInterval: retryDelay, BackoffCoefficient: 1.2, MaximumInterval: 5 * time.Second},
	}
	ctx = workflow.WithActivityOptions(ctx, options)
	if err := workflow.ExecuteActivity(ctx, sweepActivity, a).Get(ctx, nil); err != nil {
		return err
	}
	steps, err := loadSchedule(ctx, a)
	if err != nil {
		return err
	}

	news := workflow.NewSelector(ctx)
	news.AddReceive(workflow.GetSignalChannel(ctx, releaseSignal), func(signals workflow.ReceiveChannel, _ bool) {
		var position int
		signals.Receive(ctx, &position)
		steps.Release(position)
	})
	stepCtx := workflow.WithTaskQueue(ctx, stepQueue(workflow.GetInfo(ctx).TaskQueueName))
	for started := 0; err == nil; news.Select(ctx) {
		if started > 0 && workflow.GetInfo(ctx).GetContinueAsNewSuggested() {
			return workflow.NewContinueAsNewError(ctx, workflowName, a)
		}
		for position, ok := steps.Next(); ok; position, ok = steps.Next() {
			started++
			request := stepRequest{Attempt: a, Position: position, Awaited: steps.Awaited(position)}
			news.AddFuture(workflow.ExecuteActivity(stepCtx, stepActivity, request), func(f workflow.Future) {
				var result runner.Result
				err = f.Get(ctx, &result)
				result.Apply(steps, position)
			})
		}
		if !steps.Busy() {
			return workflow.ExecuteActivity(ctx, concludeActivity, a).Get(ctx, nil)
		}
	}
	return err
}

// loadSchedule gets the steps in pages, each within Temporal's limit on a payload.
func loadSchedule(ctx workflow.Context, a store.Attempt) (*schedule.Scheduler, error) {
	var nodes []schedule.Node
	for {
		var page schedulePage
		if err := workflow.ExecuteActivity(ctx, scheduleActivity, a, len(nodes)).Get(ctx, &page); err != nil {
			return nil, err
		}
		if nodes = append(nodes, page.Nodes...); !page.More {
			return schedule.New(nodes, page.Threads), nil
		}
	}
}
