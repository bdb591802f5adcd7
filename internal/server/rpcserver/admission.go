package rpcserver

import (
	"context"
	"sync"

	"golang.org/x/sync/semaphore"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/proto"

	"github.com/trouve-sql/trouve/internal/limits"
	"github.com/trouve-sql/trouve/internal/rpcerr"
	trouvev1 "github.com/trouve-sql/trouve/proto/trouve/v1"
	"github.com/trouve-sql/trouve/reason"
)

// The cost of a request is an estimate of the memory that working on it takes.
const (
	// costPerByte allows for the copies of a request's text that are made as it is
	// received, decoded, and then planned or stored.
	costPerByte = 6
	// costPerItem is about the size of one decoded item of a list or map.
	costPerItem = 256
	// smallCost is the cost up to which a request never waits. Calls such as
	// CancelRun and health checks therefore do not queue behind large plans.
	smallCost = 1 << 20
)

// admission keeps a server's requests within its memory. It refuses a request that
// cannot fit, and makes large ones take turns. It also decodes every request, since
// [deferringCodec] does not.
type admission struct {
	memory int64
	// working holds the costs of the requests that are being worked on. Its size is
	// only an eighth of the memory, because a cost can be several times too low. A
	// request that costs more than that runs alone.
	working     *semaphore.Weighted
	workingSize int64
	// waiting holds the encoded bytes of the requests that wait for their turn.
	waiting *semaphore.Weighted
}

func newAdmission(memory int64) *admission {
	return &admission{
		memory:      memory,
		working:     semaphore.NewWeighted(memory / 8),
		workingSize: memory / 8,
		waiting:     semaphore.NewWeighted(memory / 4),
	}
}

// maxRequestBytes returns the size past which gRPC must refuse a request unread.
func (a *admission) maxRequestBytes() int {
	return int(min(limits.MessageBytes, a.memory/costPerByte))
}

// admit waits for a request's turn and decodes it in place. The caller must call
// endTurn once it has done the work, and may call it more than once.
func (a *admission) admit(ctx context.Context, request proto.Message) (endTurn func(), err error) {
	encoded := takeEncoded(request)
	items, tooLong := countItems(encoded, request.ProtoReflect().Descriptor(), protowire.DefaultRecursionLimit)
	if tooLong != nil {
		diagnostic := &trouvev1.Diagnostic{Code: reason.LimitExceeded, Field: tooLong.path, Message: tooLong.Error()}
		return nil, rpcerr.Invalid(diagnostic)
	}
	size := int64(len(encoded))
	cost := size*costPerByte + int64(items)*costPerItem
	if cost > a.memory {
		return nil, rpcerr.New(codes.ResourceExhausted, reason.LimitExceeded,
			"the request would take about %d MiB of memory, and this service has a limit of %d MiB; "+
				"send less, or give the service more memory", cost>>20, a.memory>>20)
	}

	endTurn, err = a.waitForTurn(ctx, size, cost)
	if err != nil {
		return nil, err
	}
	if err := proto.Unmarshal(encoded, request); err != nil {
		endTurn()
		// This is the code that gRPC itself gives to a message that it cannot decode.
		return nil, status.Errorf(codes.Internal, "the request cannot be decoded: %v", err)
	}
	return endTurn, nil
}

func (a *admission) waitForTurn(ctx context.Context, size, cost int64) (endTurn func(), err error) {
	if cost <= smallCost {
		return func() {}, nil
	}
	if !a.waiting.TryAcquire(size) {
		return nil, rpcerr.New(codes.Unavailable, reason.ServiceBusy,
			"the large requests that wait for their turn fill the limit of a quarter of this service's memory; call again")
	}
	defer a.waiting.Release(size)

	share := min(cost, a.workingSize)
	if err := a.working.Acquire(ctx, share); err != nil {
		return nil, status.FromContextError(err).Err()
	}
	return sync.OnceFunc(func() { a.working.Release(share) }), nil
}

func (a *admission) unary(
	ctx context.Context, request any, _ *grpc.UnaryServerInfo, handler grpc.UnaryHandler,
) (any, error) {
	endTurn, err := a.admit(ctx, request.(proto.Message))
	if err != nil {
		return nil, err
	}
	// gRPC encodes the reply after this returns, and then ends the context. A large
	// reply takes memory too, so the turn lasts until then.
	defer context.AfterFunc(ctx, endTurn)
	return handler(ctx, request)
}

func (a *admission) stream(
	service any, stream grpc.ServerStream, _ *grpc.StreamServerInfo, handler grpc.StreamHandler,
) error {
	admitted := &admittedStream{ServerStream: stream, admission: a, endTurn: func() {}}
	defer func() { admitted.endTurn() }()
	return handler(service, admitted)
}

// An admittedStream admits each request that it receives. A request's turn ends at
// the first reply, because Execute has stored its plan by then, and its stream may
// stay open for hours.
type admittedStream struct {
	grpc.ServerStream
	admission *admission
	endTurn   func()
}

func (s *admittedStream) RecvMsg(request any) error {
	s.endTurn()
	if err := s.ServerStream.RecvMsg(request); err != nil {
		return err
	}
	endTurn, err := s.admission.admit(s.Context(), request.(proto.Message))
	if err != nil {
		return err
	}
	s.endTurn = endTurn
	return nil
}

func (s *admittedStream) SendMsg(reply any) error {
	s.endTurn()
	return s.ServerStream.SendMsg(reply)
}
