package executor

import (
	"context"
	"errors"
	"time"
)

const (
	reconcileInterval = 5 * time.Second
	pruneInterval     = time.Hour
)

// every does a chore now, and again at each interval until the service closes.
func (s *Service) every(interval time.Duration, complaint string, chore func(context.Context) error) {
	s.chores.Go(func() {
		for {
			if err := chore(s.lifetime); err != nil && s.lifetime.Err() == nil {
				s.config.Logger.Warn(complaint, "cause", err)
			}
			select {
			case <-time.After(interval):
			case <-s.lifetime.Done():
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

func (s *Service) prune(ctx context.Context) error {
	return s.store.Prune(ctx, time.Now().Add(-s.config.Retention))
}
