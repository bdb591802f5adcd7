package retry_test

import (
	"context"
	"errors"
	"testing"
	"testing/synctest"
	"time"

	"github.com/trouve-sql/trouve/internal/retry"
)

var errDown = errors.New("down")

func TestDo(t *testing.T) {
	never := func(error) bool { return false }
	for name, test := range map[string]struct {
		policy    retry.Policy
		failures  int
		wantCalls int
		wantErr   error
	}{
		"it succeeds in the end": {policy: retry.Policy{FirstPause: time.Second}, failures: 3, wantCalls: 4},
		"the retries run out":    {policy: retry.Policy{FirstPause: time.Second, MaxRetries: 2}, failures: 9, wantCalls: 3, wantErr: errDown},
		"the time runs out":      {policy: retry.Policy{FirstPause: time.Second, LongestPause: time.Hour, Timeout: 5 * time.Second}, failures: 9, wantCalls: 4, wantErr: errDown},
		"the error is permanent": {policy: retry.Policy{Retryable: never}, failures: 9, wantCalls: 1, wantErr: errDown},
		"the context ends":       {policy: retry.Policy{FirstPause: time.Hour}, failures: 9, wantCalls: 1, wantErr: context.DeadlineExceeded},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
				defer cancel()
				calls := 0
				err := retry.Do(ctx, test.policy, func() error {
					calls++
					if calls <= test.failures {
						return errDown
					}
					return nil
				})
				if calls != test.wantCalls || !errors.Is(err, test.wantErr) {
					t.Errorf("got %d calls and %v, want %d and %v", calls, err, test.wantCalls, test.wantErr)
				}
			})
		})
	}
}
