package rpcserver

import (
	"context"
	"errors"
	"log/slog"
	"net"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/credentials"
	"google.golang.org/grpc/credentials/insecure"
	healthpb "google.golang.org/grpc/health/grpc_health_v1"
	"google.golang.org/grpc/status"

	"github.com/trouve-sql/trouve/internal/retry"
	"github.com/trouve-sql/trouve/internal/server/auth"
	"github.com/trouve-sql/trouve/internal/testing/testserver"
	trouvev1 "github.com/trouve-sql/trouve/proto/trouve/v1"
)

// fake is an executor that panics for the run "panic", knows the environments
// that the call's scope allows, and keeps streams open until closing is closed.
type fake struct {
	trouvev1.UnimplementedExecutorServiceServer
	closing chan struct{}
}

func (fake) GetRun(ctx context.Context, r *trouvev1.GetRunRequest) (*trouvev1.GetRunResponse, error) {
	if r.GetRunId() == "panic" {
		panic("private detail")
	}
	if !auth.Allows(ctx, r.GetRunId()) {
		return nil, status.Error(codes.PermissionDenied, "out of scope")
	}
	return &trouvev1.GetRunResponse{}, nil
}

func (f fake) WatchRun(r *trouvev1.WatchRunRequest, stream grpc.ServerStreamingServer[trouvev1.WatchRunResponse]) error {
	if r.GetRunId() == "panic" {
		panic("private detail")
	}
	if err := stream.Send(&trouvev1.WatchRunResponse{}); err != nil {
		return err
	}
	<-f.closing
	return status.Error(codes.Unavailable, "closed by the service")
}

func (f fake) service() Service { return Service{Desc: &trouvev1.ExecutorService_ServiceDesc, Impl: f} }

// waitTimeout bounds every wait. It only has to tell a hang from a busy machine.
const waitTimeout = 2 * time.Minute

// serve runs a server on a free port until stop is called or the test ends.
func serve(t *testing.T, c Config, service Service) (addr string, stop func() error) {
	t.Helper()
	c.Listen = testserver.FreeAddr(t)
	ctx, cancel := context.WithCancel(t.Context())
	done := make(chan error, 1)
	go func() { done <- Serve(ctx, c, slog.New(slog.NewTextHandler(t.Output(), nil)), service) }()
	stop = sync.OnceValue(func() error {
		cancel()
		select {
		case err := <-done:
			return err
		case <-time.After(waitTimeout):
			t.Error("the server did not stop")
			return nil
		}
	})
	t.Cleanup(func() { _ = stop() })

	untilListening := retry.Policy{
		FirstPause: 5 * time.Millisecond, Timeout: waitTimeout, Retryable: func(error) bool { return len(done) == 0 },
	}
	err := retry.Do(ctx, untilListening, func() error {
		conn, err := net.Dial("tcp", c.Listen)
		if err != nil {
			return err
		}
		return conn.Close()
	})
	if err != nil {
		t.Fatal(errors.Join(err, stop()))
	}
	return c.Listen, stop
}

func dial(t *testing.T, addr string, creds credentials.TransportCredentials) *grpc.ClientConn {
	t.Helper()
	conn, err := grpc.NewClient(addr, grpc.WithTransportCredentials(creds))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = conn.Close() })
	return conn
}

func getRun(ctx context.Context, conn *grpc.ClientConn, id string) error {
	_, err := trouvev1.NewExecutorServiceClient(conn).GetRun(ctx, &trouvev1.GetRunRequest{RunId: id})
	return err
}

// watch opens a stream and returns the function that waits for its next message.
func watch(t *testing.T, conn *grpc.ClientConn, id string) (next func() error) {
	t.Helper()
	ctx, cancel := context.WithCancel(t.Context())
	t.Cleanup(cancel)
	stream, err := trouvev1.NewExecutorServiceClient(conn).WatchRun(ctx, &trouvev1.WatchRunRequest{RunId: id})
	if err != nil {
		t.Fatal(err)
	}
	return func() error {
		defer time.AfterFunc(waitTimeout, cancel).Stop()
		_, err := stream.Recv()
		return err
	}
}

func TestPanicFailsOnlyItsCall(t *testing.T) {
	t.Parallel()
	addr, _ := serve(t, Config{}, fake{}.service())
	conn := dial(t, addr, insecure.NewCredentials())
	for _, err := range []error{getRun(t.Context(), conn, "panic"), watch(t, conn, "panic")()} {
		if status.Code(err) != codes.Internal || strings.Contains(err.Error(), "private detail") {
			t.Errorf("got %v, want INTERNAL without the panic's value", err)
		}
	}
	if err := getRun(t.Context(), conn, "next"); err != nil {
		t.Errorf("the next call: %v", err)
	}
}

func TestAcceptsMessagesAboveGRPCsDefault(t *testing.T) {
	t.Parallel()
	addr, _ := serve(t, Config{}, fake{}.service())
	if err := getRun(t.Context(), dial(t, addr, insecure.NewCredentials()), strings.Repeat("x", 5<<20)); err != nil {
		t.Error(err)
	}
}

func TestHealthFollowsCheck(t *testing.T) {
	t.Parallel()
	var up atomic.Bool
	service := fake{}.service()
	service.Check = func(context.Context) error {
		if !up.Load() {
			return errors.New("the store is down")
		}
		return nil
	}
	probes := testserver.FreeAddr(t)
	addr, _ := serve(t, Config{HealthListen: probes}, service)
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	stream, err := healthpb.NewHealthClient(dial(t, addr, insecure.NewCredentials())).Watch(ctx, &healthpb.HealthCheckRequest{})
	if err != nil {
		t.Fatal(err)
	}
	for _, want := range []bool{false, true, false} {
		up.Store(want)
		reply, err := stream.Recv()
		if err != nil || (reply.GetStatus() == healthpb.HealthCheckResponse_SERVING) != want {
			t.Fatalf("with the store up: %t, health is %v, %v", want, reply, err)
		}
		if err := testserver.Healthy(ctx, probes, service.Desc.ServiceName); (err == nil) != want {
			t.Errorf("with the store up: %t, the probe of the service says %v", want, err)
		}
	}
	if err := getRun(ctx, dial(t, probes, insecure.NewCredentials()), "any"); status.Code(err) != codes.Unimplemented {
		t.Errorf("the health address serves more than health: %v", err)
	}
}

func TestStopReportsNotServingAndThenCloses(t *testing.T) {
	t.Parallel()
	f := fake{closing: make(chan struct{})}
	service, probes, errClose := f.service(), testserver.FreeAddr(t), errors.New("drain timed out")
	var healthAtClose error
	service.Close = func() error {
		healthAtClose = testserver.Healthy(t.Context(), probes, "")
		close(f.closing)
		return errClose
	}
	addr, stop := serve(t, Config{HealthListen: probes}, service)
	next := watch(t, dial(t, addr, insecure.NewCredentials()), "run")
	if err := next(); err != nil {
		t.Fatal(err)
	}

	if err := stop(); !errors.Is(err, errClose) {
		t.Errorf("Serve returned %v, want the error of Close", err)
	}
	if healthAtClose == nil || !strings.Contains(healthAtClose.Error(), "NOT_SERVING") {
		t.Errorf("health during Close: %v", healthAtClose)
	}
	if err := next(); status.Convert(err).Message() != "closed by the service" {
		t.Errorf("the stream ended with %v", err)
	}
}

func TestServiceIsClosedWhenServeCannotStart(t *testing.T) {
	t.Parallel()
	taken, _ := serve(t, Config{}, fake{}.service())
	closed := 0
	service := fake{}.service()
	service.Close = func() error { closed++; return nil }
	err := Serve(t.Context(), Config{Listen: taken}, slog.New(slog.DiscardHandler), service)
	if err == nil || closed != 1 {
		t.Errorf("on a port in use: error %v, closed %d times", err, closed)
	}
}
