package engine

import (
	"context"
	"log/slog"
	"sync"
	"time"

	"github.com/trouve-sql/trouve/executor/internal/runner"
	"github.com/trouve-sql/trouve/executor/internal/schedule"
	"github.com/trouve-sql/trouve/executor/internal/store"
)

// Local drives runs within this process.
type Local struct {
	runner Runner
	log    *slog.Logger
	slots  chan struct{} // one for each step in flight
	drain  time.Duration

	closing  chan struct{}   // closed when no more steps may start
	lifetime context.Context // ends when those in flight must stop
	handOver context.CancelFunc

	mu      sync.Mutex
	driving map[store.Attempt]bool // nil once closing
	drivers sync.WaitGroup
}

// NewLocal returns an engine that is ready for use.
func NewLocal(r Runner, limits Limits, log *slog.Logger) *Local {
	e := &Local{
		runner: r, log: log, slots: make(chan struct{}, limits.MaxSteps), drain: limits.Drain,
		closing: make(chan struct{}), driving: map[store.Attempt]bool{},
	}
	e.lifetime, e.handOver = context.WithCancel(context.Background())
	return e
}

// Start implements [Engine].
func (e *Local) Start(_ context.Context, a store.Attempt) error {
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.driving == nil || e.driving[a] {
		return nil
	}
	e.driving[a] = true
	e.drivers.Go(func() {
		e.drive(a)
		e.mu.Lock()
		defer e.mu.Unlock()
		delete(e.driving, a)
	})
	return nil
}

// Check implements [Engine].
func (*Local) Check(context.Context) error { return nil }

// Close implements [Engine].
func (e *Local) Close() {
	e.mu.Lock()
	e.driving = nil
	e.mu.Unlock()
	close(e.closing)
	defer time.AfterFunc(e.drain, e.handOver).Stop()
	e.drivers.Wait()
	e.handOver()
}

// progress is news of a step in flight.
type progress struct {
	position int
	released bool
	result   runner.Result // unless released
	left     bool          // it was handed over
}

func (e *Local) drive(a store.Attempt) {
	var plan runner.Schedule
	ready := e.persist(a, func(ctx context.Context) (err error) {
		if err = e.runner.Sweep(ctx, a); err == nil {
			plan, err = e.runner.Schedule(ctx, a)
		}
		return err
	})
	if !ready {
		return
	}

	steps, news, complete := schedule.New(plan.Nodes, plan.Threads), make(chan progress), true
	for {
		for position, ok := steps.Next(); ok; position, ok = steps.Next() {
			go func() { news <- e.run(a, position, func() { news <- progress{position: position, released: true} }) }()
		}
		if !steps.Busy() {
			break
		}
		if n := <-news; n.released {
			steps.Release(n.position)
		} else {
			n.result.Apply(steps, n.position)
			complete = complete && !n.left
		}
	}
	if complete {
		e.persist(a, func(ctx context.Context) error { return e.runner.Conclude(ctx, a) })
	}
}

func (e *Local) run(a store.Attempt, position int, release func()) progress {
	left := progress{position: position, result: runner.Stopped, left: true}
	select {
	case e.slots <- struct{}{}:
		defer func() { <-e.slots }()
	case <-e.closing:
		return left
	}
	select {
	case <-e.closing:
		return left
	default:
	}

	done := progress{position: position}
	if !e.persist(a, func(ctx context.Context) (err error) {
		done.result, err = e.runner.Run(ctx, a, position, release)
		return err
	}) {
		return left
	}
	return done
}

// persist repeats a call until it succeeds. It reports false if the engine is
// closed first.
func (e *Local) persist(a store.Attempt, call func(context.Context) error) bool {
	for {
		err := call(e.lifetime)
		if err == nil {
			return true
		}
		select {
		case <-e.closing:
			return false
		case <-time.After(retryDelay):
			e.log.Warn("trying again", "run", a.RunID, "cause", err)
		}
	}
}
