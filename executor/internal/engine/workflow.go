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
// workflows. A change in the activities that the workflow starts, or in their order,
// needs a new workflow name. TestAHistoryOfTheReleaseReplays checks that.
const (
	workflowName     = "trouve.v1.Run"
	sweepActivity    = "Sweep"
	scheduleActivity = "Schedule"
	stepActivity     = "Step"
	concludeActivity = "Conclude"
	releaseSignal    = "release"
)

const (
	// workflowTaskTimeout is how long a dead executor can hold up a workflow.
	workflowTaskTimeout = 5 * time.Second
	// stepTimeout is set only because Temporal requires one. The runner enforces the
	// timeout of a run.
	stepTimeout = 30 * 24 * time.Hour
)

func stepQueue(queue string) string { return queue + "-steps" }

// attemptWorkflow is the workflow that drives one attempt.
type attemptWorkflow struct {
	// heartbeatTimeout is the silence after which Temporal gives an activity to
	// another executor.
	heartbeatTimeout time.Duration
}

func (w attemptWorkflow) run(ctx workflow.Context, a store.Attempt) error {
	ctx = workflow.WithActivityOptions(ctx, workflow.ActivityOptions{
		StartToCloseTimeout: stepTimeout,
		HeartbeatTimeout:    w.heartbeatTimeout,
		// An activity fails only when an executor or the store is lost, or when the
		// executor lacks the run's environment. So it is retried without limit. The
		// runner counts a step's own retries.
		RetryPolicy: &temporal.RetryPolicy{
			InitialInterval: retryDelay, BackoffCoefficient: 1.2, MaximumInterval: 5 * time.Second,
		},
	})
	if err := workflow.ExecuteActivity(ctx, sweepActivity, a).Get(ctx, nil); err != nil {
		return err
	}
	steps, err := loadSchedule(ctx, a)
	if err != nil {
		return err
	}
	if err := runSteps(ctx, a, steps); err != nil {
		return err
	}
	return workflow.ExecuteActivity(ctx, concludeActivity, a).Get(ctx, nil)
}

// runSteps starts each step when it is ready, and returns when none is left.
//
// The workflow keeps nothing that the store does not have. So when its history grows
// long it continues as a new workflow, without waiting for the steps in flight. They
// run on under their leases, and the new workflow finds them started and waits for them.
func runSteps(ctx workflow.Context, a store.Attempt, steps *schedule.Scheduler) error {
	updates := workflow.NewSelector(ctx)
	updates.AddReceive(workflow.GetSignalChannel(ctx, releaseSignal), func(signals workflow.ReceiveChannel, _ bool) {
		var position int
		signals.Receive(ctx, &position)
		steps.Release(position)
	})

	var activityErr error
	stepCtx := workflow.WithTaskQueue(ctx, stepQueue(workflow.GetInfo(ctx).TaskQueueName))
	start := func(position int) {
		request := stepRequest{Attempt: a, Position: position, Awaited: steps.Awaited(position)}
		updates.AddFuture(workflow.ExecuteActivity(stepCtx, stepActivity, request), func(ended workflow.Future) {
			var result runner.Result
			activityErr = ended.Get(ctx, &result)
			result.Apply(steps, position)
		})
	}

	for {
		for position, ok := steps.Next(); ok; position, ok = steps.Next() {
			start(position)
		}
		if !steps.Busy() {
			return nil
		}
		updates.Select(ctx) // This waits for one signal or result, and calls its function above.
		if activityErr != nil {
			return activityErr
		}
		if workflow.GetInfo(ctx).GetContinueAsNewSuggested() {
			return workflow.NewContinueAsNewError(ctx, workflowName, a)
		}
	}
}

// loadSchedule gets the steps in pages, each within Temporal's limit on a payload.
func loadSchedule(ctx workflow.Context, a store.Attempt) (*schedule.Scheduler, error) {
	var nodes []schedule.Node
	for {
		var page schedulePage
		if err := workflow.ExecuteActivity(ctx, scheduleActivity, a, len(nodes)).Get(ctx, &page); err != nil {
			return nil, err
		}
		nodes = append(nodes, page.Nodes...)
		if !page.More {
			return schedule.New(nodes, page.Threads), nil
		}
	}
}
