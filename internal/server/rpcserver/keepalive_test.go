package rpcserver

import (
	"context"
	"log/slog"
	"net"
	"testing"
	"testing/synctest"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/keepalive"
	"google.golang.org/grpc/status"
	"google.golang.org/grpc/test/bufconn"

	trouvev1 "github.com/trouve-sql/trouve/proto/trouve/v1"
)

// A balancedConn breaks after a minute's silence, as one through a load balancer does.
type balancedConn struct{ net.Conn }

func (c balancedConn) Read(p []byte) (int, error) {
	if err := c.SetReadDeadline(time.Now().Add(time.Minute)); err != nil {
		return 0, err
	}
	return c.Conn.Read(p)
}

func TestIdleStreamStaysOpen(t *testing.T) {
	for name, pings := range map[string]time.Duration{
		"client that does not ping": 24 * time.Hour,
		"client that pings often":   10 * time.Second,
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) { idleForAnHour(t, pings) })
		})
	}
}

func idleForAnHour(t *testing.T, pings time.Duration) {
	listener, server, f := bufconn.Listen(1<<16), New(slog.New(slog.DiscardHandler)), fake{closing: make(chan struct{})}
	trouvev1.RegisterExecutorServiceServer(server, f)
	go func() { _ = server.Serve(listener) }()
	defer server.Stop()
	conn, err := grpc.NewClient("passthrough:server",
		grpc.WithTransportCredentials(insecure.NewCredentials()),
		grpc.WithKeepaliveParams(keepalive.ClientParameters{Time: pings}),
		grpc.WithContextDialer(func(ctx context.Context, _ string) (net.Conn, error) {
			conn, err := listener.DialContext(ctx)
			return balancedConn{conn}, err
		}))
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = conn.Close() }()

	next := watch(t, conn, "run")
	if err := next(); err != nil {
		t.Fatal(err)
	}
	time.Sleep(time.Hour)
	close(f.closing)
	if err := next(); status.Convert(err).Message() != "closed by the service" {
		t.Errorf("the stream ended with %v", err)
	}
}
