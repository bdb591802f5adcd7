package engine

import (
	"context"
	"crypto/tls"
	"fmt"
	"log/slog"
	"sync"
	"time"

	"go.temporal.io/api/enums/v1"
	"go.temporal.io/sdk/activity"
	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/log"
	"go.temporal.io/sdk/worker"
	"go.temporal.io/sdk/workflow"

	"github.com/trouve-sql/trouve/executor/internal/store"
)

// TemporalConfig says how to reach Temporal.
type TemporalConfig struct {
	Address, Namespace, TaskQueue, APIKey string
	TLS                                   *tls.Config
}

// Temporal drives runs as workflows. All that Temporal sees of a run is its id
// and the positions of its steps.
type Temporal struct {
	client  client.Client
	queue   string
	workers []worker.Worker
	drain   time.Duration
	work    *activities
}

// DialTemporal connects to Temporal and starts taking work from its task queue.
func DialTemporal(ctx context.Context, c TemporalConfig, r Runner, limits Limits, logger *slog.Logger) (*Temporal, error) {
	options := client.Options{
		HostPort:          c.Address,
		Namespace:         c.Namespace,
		ConnectionOptions: client.ConnectionOptions{TLS: c.TLS, TLSDisabled: c.TLS == nil},
		Logger:            log.NewStructuredLogger(slog.New(warningsOnly{logger.Handler()})),
	}
	if c.APIKey != "" {
		options.Credentials = client.NewAPIKeyStaticCredentials(c.APIKey)
	}
	conn, err := client.DialContext(ctx, options)
	if err != nil {
		return nil, fmt.Errorf("connecting to Temporal at %s: %w", c.Address, err)
	}
	e := &Temporal{client: conn, queue: c.TaskQueue, drain: limits.Drain, work: newActivities(r, conn)}

	// Steps have a queue of their own, so that an executor that is full of long
	// steps still starts and ends runs.
	runs := worker.New(conn, c.TaskQueue, workerOptions(0, limits.Drain))
	runs.RegisterWorkflowWithOptions(driveAttempt, workflow.RegisterOptions{Name: workflowName})
	runs.RegisterActivityWithOptions(e.work.sweep, activity.RegisterOptions{Name: sweepActivity})
	runs.RegisterActivityWithOptions(e.work.schedule, activity.RegisterOptions{Name: scheduleActivity})
	runs.RegisterActivityWithOptions(e.work.conclude, activity.RegisterOptions{Name: concludeActivity})
	steps := worker.New(conn, stepQueue(c.TaskQueue), workerOptions(limits.MaxSteps, limits.Drain))
	steps.RegisterActivityWithOptions(e.work.step, activity.RegisterOptions{Name: stepActivity})

	for _, w := range []worker.Worker{runs, steps} {
		if err := w.Start(); err != nil {
			e.Close()
			return nil, fmt.Errorf("polling Temporal's namespace %s: %w", c.Namespace, err)
		}
		e.workers = append(e.workers, w)
	}
	return e, nil
}

// workerOptions are those of the worker for steps if maxSteps is set.
func workerOptions(maxSteps int, drain time.Duration) worker.Options {
	return worker.Options{
		MaxConcurrentActivityExecutionSize: maxSteps,
		DisableWorkflowWorker:              maxSteps > 0,
		MaxHeartbeatThrottleInterval:       heartbeatInterval,
		// A workflow that is cached on a dead executor moves on after this long.
		StickyScheduleToStartTimeout: time.Second,
		// Steps get the time to stop their statements after the drain.
		WorkerStopTimeout: drain + 10*time.Second,
	}
}

// Start implements [Engine].
func (e *Temporal) Start(ctx context.Context, a store.Attempt) error {
	_, err := e.client.ExecuteWorkflow(ctx, client.StartWorkflowOptions{
		ID:                       workflowID(e.queue, a),
		TaskQueue:                e.queue,
		WorkflowIDConflictPolicy: enums.WORKFLOW_ID_CONFLICT_POLICY_USE_EXISTING,
		WorkflowTaskTimeout:      workflowTaskTimeout,
	}, workflowName, a)
	return err
}

func workflowID(queue string, a store.Attempt) string {
	return fmt.Sprintf("%s/%s/%d", queue, a.RunID, a.Number)
}

// Check implements [Engine].
func (e *Temporal) Check(ctx context.Context) error {
	_, err := e.client.CheckHealth(ctx, &client.CheckHealthRequest{})
	return err
}

// Close implements [Engine].
func (e *Temporal) Close() {
	defer time.AfterFunc(e.drain, e.work.handOver).Stop()
	var stopping sync.WaitGroup
	for _, w := range e.workers {
		stopping.Go(w.Stop)
	}
	stopping.Wait()
	e.work.handOver()
	e.client.Close()
}

// warningsOnly keeps the SDK's account of each task out of the log.
type warningsOnly struct{ slog.Handler }

func (h warningsOnly) Enabled(ctx context.Context, level slog.Level) bool {
	return level >= slog.LevelWarn && h.Handler.Enabled(ctx, level)
}

func (h warningsOnly) WithAttrs(attrs []slog.Attr) slog.Handler {
	return warningsOnly{h.Handler.WithAttrs(attrs)}
}
