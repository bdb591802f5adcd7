package client

import (
	"cmp"
	"context"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/peer"
	"google.golang.org/grpc/status"

	"github.com/trouve-sql/trouve/internal/retry"
)

const (
	defaultRetryTimeout = 2 * time.Minute
	shortestPause       = 50 * time.Millisecond
	longestPause        = 2 * time.Second
)

// call makes a unary call that is safe to repeat, and repeats it during an outage.
func call[Request, Response any](
	ctx context.Context, e *Executor,
	method func(context.Context, *Request, ...grpc.CallOption) (*Response, error), request *Request,
) (response *Response, err error) {
	err = e.retryDuringOutage(ctx, func(options []grpc.CallOption) (bool, error) {
		response, err = method(ctx, request, options...)
		return false, err
	})
	return response, err
}

// retryDuringOutage repeats send while the service is unavailable. If send made
// progress before it failed, the earlier outage was over, so the timeout starts again.
func (e *Executor) retryDuringOutage(
	ctx context.Context, send func([]grpc.CallOption) (progressed bool, err error),
) error {
	var progressed bool
	sendOnce := func() (err error) {
		var server peer.Peer
		progressed, err = send(append(largeMessages(), grpc.Peer(&server)))
		if err == nil || server.Addr != nil {
			e.reached.Store(true)
		}
		return err
	}
	policy := retry.Policy{
		FirstPause: shortestPause, LongestPause: longestPause,
		Timeout:   cmp.Or(e.RetryTimeout, e.Patience, defaultRetryTimeout),
		Retryable: func(err error) bool { return e.isOutage(err) && !progressed },
	}
	for {
		err := retry.Do(ctx, policy, sendOnce)
		switch {
		case err != nil && ctx.Err() != nil:
			return status.FromContextError(ctx.Err()).Err()
		case !e.isOutage(err):
			return err
		case !progressed:
			return outageError(err, policy.Timeout)
		}
	}
}

// isOutage reports whether err may go away by itself. If the service has never been
// reached, the address or the TLS settings are more likely wrong.
func (e *Executor) isOutage(err error) bool {
	code := status.Code(err)
	// A stream that a proxy has reset shows as INTERNAL, but without the reason that
	// the executor's own errors have.
	wasReset := code == codes.Internal && Reason(err) == ""
	return e.reached.Load() && (code == codes.Unavailable || wasReset)
}

// outageError returns the last error of an outage as UNAVAILABLE, with its details.
func outageError(last error, timeout time.Duration) error {
	s := status.Convert(last).Proto()
	s.Code = int32(codes.Unavailable)
	s.Message = "the executor has been unavailable for " + timeout.String() + ": " + s.GetMessage()
	return status.ErrorProto(s)
}
