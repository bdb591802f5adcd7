package client

import (
	"cmp"
	"context"
	"math/rand/v2"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/peer"
	"google.golang.org/grpc/status"
)

const (
	defaultPatience = 2 * time.Minute
	shortestPause   = 50 * time.Millisecond
	longestPause    = 2 * time.Second
)

// call makes a unary call that is safe to repeat, and rides out an outage.
func call[Request, Response any](
	ctx context.Context, e *Executor,
	method func(context.Context, *Request, ...grpc.CallOption) (*Response, error), request *Request,
) (response *Response, err error) {
	err = e.persist(ctx, func(options []grpc.CallOption) (bool, error) {
		response, err = method(ctx, request, options...)
		return false, err
	})
	return response, err
}

// persist repeats try while the service is unavailable. A try that made
// progress before it failed starts a new outage, with all its patience.
func (e *Executor) persist(ctx context.Context, try func([]grpc.CallOption) (progressed bool, err error)) error {
	var deadline time.Time
	var pause time.Duration
	for {
		var server peer.Peer
		progressed, err := try(append(largeMessages(), grpc.Peer(&server)))
		if err == nil || server.Addr != nil {
			e.reached.Store(true)
		}
		if !isOutage(err) || !e.reached.Load() {
			return err
		}
		patience := cmp.Or(e.Patience, defaultPatience)
		if progressed || deadline.IsZero() {
			deadline, pause = time.Now().Add(patience), shortestPause
		}
		if time.Now().After(deadline) {
			return gaveUp(err, patience)
		}
		select {
		case <-ctx.Done():
			return status.FromContextError(ctx.Err()).Err()
		case <-time.After(pause/2 + rand.N(pause/2)):
		}
		pause = min(2*pause, longestPause)
	}
}

// isOutage reports whether err may pass by itself. A proxy that resets a stream
// shows as INTERNAL, but without the reason that the executor's own errors have.
func isOutage(err error) bool {
	code := status.Code(err)
	return code == codes.Unavailable || code == codes.Internal && Reason(err) == ""
}

// gaveUp returns the last error of an outage as UNAVAILABLE, with its details.
func gaveUp(last error, patience time.Duration) error {
	s := status.Convert(last).Proto()
	s.Code = int32(codes.Unavailable)
	s.Message = "the executor has been unavailable for " + patience.String() + ": " + s.GetMessage()
	return status.ErrorProto(s)
}
