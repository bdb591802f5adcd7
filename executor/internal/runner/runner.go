// Package runner runs the steps of stored runs on the warehouse. Both engines
// call it, and any call may be repeated, at any point and in any process,
// without a load being applied twice.
//
// A step goes through these files: lease.go gets and keeps the target's lease,
// step.go makes tries until one settles the step, try.go is one try on one
// session, and the rest are the parts of a try. Of those, once.go holds the
// protocol on which the guarantee rests.
package runner

import (
	"context"
	"errors"
	"log/slog"
	"sync"
	"time"

	"github.com/trouve-sql/trouve/executor/internal/schedule"
	"github.com/trouve-sql/trouve/executor/internal/store"
	"github.com/trouve-sql/trouve/internal/config/envfile"
	trouvev1 "github.com/trouve-sql/trouve/proto/trouve/v1"
)

const logoutPatience = 2 * time.Second

// Config is what a [Runner] works with.
type Config struct {
	Store        *store.Store
	Environments *envfile.File
	Sandbox      envfile.SandboxFunc
	Interactive  bool          // someone can log in through a browser
	LeaseWait    time.Duration // how long a step waits for its target
	Logger       *slog.Logger
}

// Runner is safe for concurrent use.
type Runner struct {
	Config
	telemetry *telemetry
	logouts   sync.WaitGroup // nobody waits for a logout but Close

	mu   sync.Mutex
	jobs map[store.Attempt]*cachedJob
}

// New returns a Runner.
func New(c Config) (*Runner, error) {
	t, err := newTelemetry()
	return &Runner{Config: c, telemetry: t, jobs: map[store.Attempt]*cachedJob{}}, err
}

// Result is how a step ended, as far as a scheduler cares.
type Result uint8

// The results of a step.
const (
	Succeeded Result = iota + 1
	Failed           // or was skipped
	Stopped          // the run is stopping or over, so nothing more should start
)

// Apply tells a scheduler of the result of one of its steps.
func (r Result) Apply(s *schedule.Scheduler, position int) {
	s.Finish(position, r == Succeeded)
	if r == Stopped {
		s.Halt()
	}
}

func resultOf(state trouvev1.StepState) Result {
	switch state {
	case trouvev1.StepState_STEP_STATE_SUCCEEDED:
		return Succeeded
	case trouvev1.StepState_STEP_STATE_CANCELLED:
		return Stopped
	default:
		return Failed
	}
}

// Schedule is what remains to be done in an attempt.
type Schedule struct {
	Nodes   []schedule.Node // none if the attempt is over
	Threads int
}

// Schedule returns the steps of an attempt as they now stand.
func (r *Runner) Schedule(ctx context.Context, a store.Attempt) (Schedule, error) {
	j, done, err := r.job(ctx, a)
	if err != nil {
		return Schedule{}, ignoreOver(err)
	}
	defer done()
	progress, err := r.Store.Progress(ctx, a.RunID)
	if err != nil {
		return Schedule{}, err
	}

	nodes := make([]schedule.Node, len(progress))
	for i, p := range progress {
		nodes[i] = j.plan.Graph[i]
		nodes[i].Cost = p.LastDuration / 1000
		switch p.State {
		case trouvev1.StepState_STEP_STATE_PENDING:
		case trouvev1.StepState_STEP_STATE_RUNNING:
			nodes[i].Status = schedule.Started
		case trouvev1.StepState_STEP_STATE_SUCCEEDED:
			nodes[i].Status = schedule.Succeeded
		default:
			nodes[i].Status = schedule.Failed
		}
	}
	return Schedule{Nodes: nodes, Threads: j.threads}, nil
}

// Run runs one step to its end, and calls release once the step's dependents
// may start. An error means that the step has not ended: call Run again.
//
// Cancelling ctx hands the step over. Its statement is stopped, and it is left
// for a later call. A run is cancelled through the store.
func (r *Runner) Run(ctx context.Context, a store.Attempt, position int, release func()) (Result, error) {
	j, done, err := r.job(ctx, a)
	if err != nil {
		return Stopped, ignoreOver(err)
	}
	defer done()

	lease, err := j.acquire(ctx, position)
	if ended, ok := errors.AsType[*store.DoneError](err); ok {
		return resultOf(ended.State), nil
	} else if err != nil {
		return Stopped, ignoreOver(err)
	}
	return j.runStep(ctx, lease, position, release)
}

// Conclude ends an attempt whose schedule is over.
func (r *Runner) Conclude(ctx context.Context, a store.Attempt) error {
	state, err := r.Store.Conclude(ctx, a)
	if err == nil {
		r.telemetry.runFinished(ctx, state)
		r.Logger.InfoContext(ctx, "run finished", "run", a.RunID, "attempt", a.Number, "state", state.String())
	}
	r.forget(a)
	return ignoreOver(err)
}

// Close ends the sessions that are still open. No call may be in progress.
func (r *Runner) Close() {
	r.mu.Lock()
	for a, cached := range r.jobs {
		r.evict(a, cached)
	}
	r.mu.Unlock()

	loggedOut := make(chan struct{})
	go func() { r.logouts.Wait(); close(loggedOut) }()
	select {
	case <-loggedOut:
	case <-time.After(logoutPatience): // the sessions expire by themselves
	}
}

// ignoreOver drops the errors that mean that an attempt has nothing left to do.
func ignoreOver(err error) error {
	if errors.Is(err, store.ErrAttemptOver) || errors.Is(err, store.ErrNotFound) {
		return nil
	}
	return err
}
