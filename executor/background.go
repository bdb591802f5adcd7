package executor

import (
	"context"
	"errors"
	"time"

	"github.com/trouve-sql/trouve/internal/retry"
)

const (
	reconcileInterval = 5 * time.Second
	concludeInterval  = 500 * time.Millisecond
	pruneInterval     = time.Hour
)

func (s *Service) startBackgroundTasks() {
	s.repeat(reconcileInterval, "could not start runs", s.reconcile)
	s.repeat(concludeInterval, "could not end stopped runs", s.concludeStoppedRuns)
	s.repeat(pruneInterval, "could not prune old runs", s.prune)
}

// repeat runs a task now, and again at each interval until the service closes. It logs
// warnMessage for the first of a series of failures.
func (s *Service) repeat(interval time.Duration, warnMessage string, task func(context.Context) error) {
	s.background.Go(func() {
		failing := false
		for {
			err := task(s.lifetime)
			if err != nil && !failing && s.lifetime.Err() == nil {
				s.config.Logger.Warn(warnMessage, "cause", err)
			}
			failing = err != nil
			if retry.Sleep(s.lifetime, interval) != nil {
				return
			}
		}
	})
}

// reconcile has the engine drive every run that the store says is running. So a
// crash between storing a run and starting it strands nothing.
func (s *Service) reconcile(ctx context.Context) error {
	runs, err := s.store.Running(ctx)
	for _, run := range runs {
		if s.store.Owns(run) {
			err = errors.Join(err, s.engine.Start(ctx, run.Attempt))
		}
	}
	return err
}

// concludeStoppedRuns ends the runs that were cancelled or timed out while their next
// steps waited for a free executor. The engine would notice only once it has room.
func (s *Service) concludeStoppedRuns(ctx context.Context) error {
	runs, err := s.store.ReadyToConclude(ctx)
	for _, run := range runs {
		if s.store.Owns(run) {
			err = errors.Join(err, s.runner.Conclude(ctx, run.Attempt))
		}
	}
	return err
}

func (s *Service) prune(ctx context.Context) error {
	return s.store.Prune(ctx, time.Now().Add(-s.config.Retention))
}
