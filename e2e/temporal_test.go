package e2e

import (
	"context"
	"crypto/tls"
	"errors"
	"net"
	"strings"
	"sync/atomic"
	"testing"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/credentials"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/status"

	"github.com/trouve-sql/trouve/client"
	"github.com/trouve-sql/trouve/e2e/harness"
	"github.com/trouve-sql/trouve/internal/testing/testcert"
	"github.com/trouve-sql/trouve/internal/testing/testserver"
	trouvev1 "github.com/trouve-sql/trouve/proto/trouve/v1"
)

func awaitHealth(t *testing.T, server *harness.Server, serving bool) {
	t.Helper()
	server.Await(t, func(ctx context.Context) error {
		err := testserver.Healthy(ctx, server.Addr, "")
		switch {
		case serving:
			return err
		case err != nil && strings.Contains(err.Error(), "NOT_SERVING"):
			return nil
		}
		return errors.Join(errors.New("it does not say NOT_SERVING"), err)
	})
}

func TestHealthFollowsPostgresAndTemporal(t *testing.T) {
	t.Parallel()
	postgres, temporal := testserver.StartPostgres(t), testserver.StartTemporal(t)
	executor := harness.StartExecutor(t, "--environments", harness.StartSandbox(t).Environments, "--log-level", "debug",
		"--store", postgres.NewDatabase(t), "--temporal", temporal.Addr(), "--temporal-task-queue", "own-queue")
	awaitHealth(t, executor, true)
	for _, server := range []interface {
		Stop(testing.TB)
		Start(testing.TB)
	}{postgres, temporal} {
		server.Stop(t)
		awaitHealth(t, executor, false)
		server.Start(t)
		awaitHealth(t, executor, true)
	}

	plan := harness.Plan(t, harness.StartPlanner(t), "dev", harness.Table("shop.core.answer", "select 42 as n"))
	harness.Succeed(t, client.NewExecutor(harness.Dial(t, client.Options{}, executor)).Execute(t.Context(), &trouvev1.ExecuteRequest{Plan: plan}))
	workflows := harness.Command(t, t.TempDir(), testserver.Tool(t, "temporal"), "workflow", "list", "--address", temporal.Addr(), "--output", "json")
	if got := harness.Run(t, workflows); !strings.Contains(got, "own-queue") {
		t.Errorf("no workflow is on the task queue that was asked for:\n%s", got)
	}
	if strings.Contains(executor.Output(), testserver.PostgresPassword) {
		t.Error("the log has the store's password")
	}
}

// Temporal's development server has no TLS, so a stand-in sees what arrives.
func TestTemporalGetsCertificateAndAPIKey(t *testing.T) {
	t.Parallel()
	const apiKey = "api-key-93b1f0"
	ca := testcert.NewAuthority(t)
	var authorization atomic.Value
	frontend := grpc.NewServer(
		grpc.Creds(credentials.NewTLS(&tls.Config{
			Certificates: []tls.Certificate{ca.Issue(t).TLS},
			ClientAuth:   tls.RequireAndVerifyClientCert,
			ClientCAs:    ca.ClientConfig(nil).RootCAs,
		})),
		grpc.UnknownServiceHandler(func(_ any, stream grpc.ServerStream) error {
			authorization.Store(strings.Join(metadata.ValueFromIncomingContext(stream.Context(), "authorization"), ","))
			return status.Error(codes.PermissionDenied, "not today")
		}))
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	go func() { _ = frontend.Serve(listener) }()
	defer frontend.Stop()

	identity := ca.Issue(t)
	cmd := harness.Command(t, t.TempDir(), "trouve-executor", "--listen", "127.0.0.1:0", "--log-level", "debug",
		"--store", testserver.StartPostgres(t).NewDatabase(t), "--temporal", listener.Addr().String(),
		"--temporal-tls-ca", ca.CertFile, "--temporal-tls-cert", identity.CertFile, "--temporal-tls-key", identity.KeyFile)
	cmd.Env = append(cmd.Env, "TROUVE_TEMPORAL_API_KEY="+apiKey)
	executor := testserver.Start(t, cmd)
	if code := executor.Wait(t).ExitCode(); code != 1 || !strings.Contains(executor.Output(), "not today") || strings.Contains(executor.Output(), apiKey) {
		t.Errorf("exit code %d; want 1, Temporal's refusal and no API key in the log", code)
	}
	if got := authorization.Load(); got != "Bearer "+apiKey {
		t.Errorf("Temporal got the authorization %q", got)
	}
}
