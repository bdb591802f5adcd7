package executor

import (
	"context"
	"errors"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/trouve-sql/trouve/executor/internal/feed"
	"github.com/trouve-sql/trouve/executor/internal/store"
	"github.com/trouve-sql/trouve/internal/rpcerr"
)

// status turns an error of the store or of a stream into the one that the API
// promises.
func (s *Service) status(err error) error {
	if _, ready := status.FromError(err); ready {
		return err
	}
	if superseded, ok := errors.AsType[*store.SupersededError](err); ok {
		return rpcerr.WithMetadata(codes.FailedPrecondition, "SUPERSEDED", superseded.Error(),
			map[string]string{"trouve": superseded.Trouve, "later_run_id": superseded.RunID})
	}
	switch {
	case s.lifetime.Err() != nil:
		return rpcerr.New(codes.Unavailable, "SHUTTING_DOWN", "this executor is shutting down")
	case errors.Is(err, context.Canceled), errors.Is(err, context.DeadlineExceeded):
		return status.FromContextError(err).Err()
	case errors.Is(err, store.ErrNotFound):
		return rpcerr.New(codes.NotFound, "RUN_NOT_FOUND", "the run is no longer kept")
	case errors.Is(err, store.ErrOtherPlan):
		return rpcerr.New(codes.AlreadyExists, "RUN_ID_REUSED", "a run with this id and another plan exists; use a new run id, or retry that run")
	case errors.Is(err, store.ErrTooManyRuns):
		return rpcerr.New(codes.ResourceExhausted, "LIMIT_EXCEEDED", "%d runs are running, which is the limit; wait, or raise --max-runs", s.config.MaxRuns)
	case errors.Is(err, feed.ErrTooManyWatchers):
		return rpcerr.New(codes.ResourceExhausted, "LIMIT_EXCEEDED", "this executor has %d watchers, which is the limit; wait, or raise --max-watchers", s.config.MaxWatchers)
	default:
		return rpcerr.New(codes.Unavailable, "STORE_UNAVAILABLE", "the run store failed: %v", err)
	}
}
