// Package retry repeats an operation that failed, with growing pauses.
package retry

import (
	"context"
	"math/rand/v2"
	"time"
)

// Policy says when and how often an operation is repeated.
type Policy struct {
	// FirstPause is the wait before the first retry. Each later wait is twice as
	// long, up to LongestPause. Up to a quarter is added at random, so that callers
	// who failed together do not retry together.
	FirstPause, LongestPause time.Duration
	// MaxRetries limits the number of retries. Zero means no limit.
	MaxRetries int
	// Timeout is the time after the first failure from which no retry begins. Zero
	// means no limit.
	Timeout time.Duration
	// Retryable reports whether an error may go away. If it is nil, every error may.
	Retryable func(error) bool
	// BeforePause, if it is not nil, is told of each failure that will be retried.
	BeforePause func(err error, pause time.Duration)
}

// Do calls operation until it succeeds or the policy gives up, and returns the
// last error. If ctx ends during a pause, Do returns the error of ctx.
func Do(ctx context.Context, policy Policy, operation func() error) error {
	var firstFailure time.Time
	pause := policy.FirstPause
	for retries := 0; ; retries++ {
		err := operation()
		if err == nil {
			return nil
		}
		if retries == 0 {
			firstFailure = time.Now()
		}
		if !policy.allowsRetry(err, retries, time.Since(firstFailure)) {
			return err
		}

		wait := pause + rand.N(pause/4+1)
		if policy.BeforePause != nil {
			policy.BeforePause(err, wait)
		}
		if err := Sleep(ctx, wait); err != nil {
			return err
		}
		pause = min(2*pause, max(policy.LongestPause, policy.FirstPause))
	}
}

func (p Policy) allowsRetry(err error, retries int, failingFor time.Duration) bool {
	switch {
	case p.Retryable != nil && !p.Retryable(err):
		return false
	case p.MaxRetries > 0 && retries >= p.MaxRetries:
		return false
	default:
		return p.Timeout == 0 || failingFor < p.Timeout
	}
}

// Sleep waits for d. If ctx ends first, it returns the error of ctx.
func Sleep(ctx context.Context, d time.Duration) error {
	select {
	case <-time.After(d):
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}
