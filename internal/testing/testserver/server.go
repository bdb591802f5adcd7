package testserver

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"testing"

	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials/insecure"
	healthpb "google.golang.org/grpc/health/grpc_health_v1"
)

// A server is a program that can be stopped and started again on one address.
type server struct {
	addr    string
	command func() *exec.Cmd
	ready   func(context.Context) error
	signal  os.Signal // stops it at once, and with its children
	process *Process
}

// launch starts the server for the first time, for as long as t lasts.
func (s *server) launch(t testing.TB) {
	t.Helper()
	t.Cleanup(func() {
		if s.process != nil {
			s.process.cleanUp(t, s.signal)
		}
	})
	s.Start(t)
}

// Addr returns the server's host and port, which never change.
func (s *server) Addr() string { return s.addr }

// Stop ends the server abruptly, as a crash does. What it had committed is kept.
func (s *server) Stop(t testing.TB) {
	t.Helper()
	s.process.Stop(t, s.signal)
}

// Start starts a stopped server, and waits until it answers.
func (s *server) Start(t testing.TB) {
	t.Helper()
	s.process = start(t, s.command())
	s.process.Await(t, s.ready)
}

// Restart is Stop and then Start.
func (s *server) Restart(t testing.TB) {
	t.Helper()
	s.Stop(t)
	s.Start(t)
}

// Healthy returns nil if the plaintext gRPC server at addr says that a service
// is serving. The service "" is the whole server.
func Healthy(ctx context.Context, addr, service string) error {
	conn, err := grpc.NewClient(addr, grpc.WithTransportCredentials(insecure.NewCredentials()))
	if err != nil {
		return err
	}
	defer func() { _ = conn.Close() }()
	reply, err := healthpb.NewHealthClient(conn).Check(ctx, &healthpb.HealthCheckRequest{Service: service})
	if err == nil && reply.GetStatus() != healthpb.HealthCheckResponse_SERVING {
		return fmt.Errorf("%s is %v", addr, reply.GetStatus())
	}
	return err
}
