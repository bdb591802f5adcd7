package cli

import (
	"context"
	"io"
	"net"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"

	"github.com/trouve-sql/trouve/internal/rpcerr"
	trouvev1 "github.com/trouve-sql/trouve/proto/trouve/v1"
	"github.com/trouve-sql/trouve/reason"
)

// An oldExecutor ignores ExecuteRequest.amend, as the first release does. It has one
// run, named known, whose plan differs from any that it is sent.
type oldExecutor struct {
	trouvev1.UnimplementedExecutorServiceServer
	startedRun atomic.Bool
}

func (*oldExecutor) GetEnvironment(
	context.Context, *trouvev1.GetEnvironmentRequest,
) (*trouvev1.GetEnvironmentResponse, error) {
	return &trouvev1.GetEnvironmentResponse{}, nil
}

func (*oldExecutor) GetRun(_ context.Context, request *trouvev1.GetRunRequest) (*trouvev1.GetRunResponse, error) {
	if request.GetRunId() != "known" {
		return nil, rpcerr.New(codes.NotFound, reason.RunNotFound, "there is no such run")
	}
	return &trouvev1.GetRunResponse{}, nil
}

func (e *oldExecutor) Execute(
	request *trouvev1.ExecuteRequest, _ grpc.ServerStreamingServer[trouvev1.ExecuteResponse],
) error {
	if request.GetPlan().GetRunId() == "known" {
		return rpcerr.New(codes.AlreadyExists, reason.RunIDReused, "a run with this id and another plan exists")
	}
	e.startedRun.Store(true)
	return nil
}

func TestAmendingOnAnOldExecutor(t *testing.T) {
	for _, c := range []struct{ runID, want string }{
		{runID: "unknown", want: "there is no such run"},
		{runID: "known", want: "too old"},
	} {
		t.Run(c.runID, func(t *testing.T) {
			listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
			if err != nil {
				t.Fatal(err)
			}
			executor, server := &oldExecutor{}, grpc.NewServer()
			trouvev1.RegisterExecutorServiceServer(server, executor)
			go func() { _ = server.Serve(listener) }()
			defer server.Stop()
			dir := t.TempDir()
			plan := filepath.Join(dir, "plan.json")
			if err := os.WriteFile(plan, []byte(`{"run_id": "`+c.runID+`", "environment": "dev"}`), 0o600); err != nil {
				t.Fatal(err)
			}

			var stderr strings.Builder
			a := newApp(io.Discard, &stderr, false)
			defer func() { _ = a.services.close() }()
			root := newRoot(a)
			root.SetArgs([]string{"run", "--amend", "--plan", plan, "--project", dir, "--executor", listener.Addr().String()})
			code := a.report(root.ExecuteContextC(t.Context()))

			if code != exitBadInput || !strings.Contains(stderr.String(), c.want) {
				t.Errorf("exit code %d, want %d and %q in:\n%s", code, exitBadInput, c.want, &stderr)
			}
			if strings.Contains(stderr.String(), "add --amend") {
				t.Errorf("the hint asks for the flag that was given:\n%s", &stderr)
			}
			if executor.startedRun.Load() {
				t.Error("the amendment started a new run")
			}
		})
	}
}
