package e2e

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"syscall"
	"testing"

	"github.com/trouve-sql/trouve/e2e/harness"
	"github.com/trouve-sql/trouve/internal/testing/testcert"
	"github.com/trouve-sql/trouve/internal/testing/testserver"
)

// pythonWithGRPC returns the Python of `make tools`, or else the one on PATH.
func pythonWithGRPC(t *testing.T) string {
	t.Helper()
	for _, python := range []string{filepath.Join(testserver.ToolsDir(t), "python3"), "python3"} {
		if exec.Command(python, "-c", "import grpc_tools").Run() == nil {
			return python
		}
	}
	testserver.Missing(t, "Python with grpcio-tools")
	return ""
}

// orchestrator runs examples/orchestrator/task.py against secured services.
type orchestrator struct {
	sandbox  *harness.Sandbox
	executor *harness.Server
	task     func(t *testing.T, args ...string) *exec.Cmd
}

func TestPythonClient(t *testing.T) {
	t.Parallel()
	python := pythonWithGRPC(t)
	harness.Make(t, "python-stubs", "PYTHON="+python)
	ca, sandbox := testcert.NewAuthority(t), harness.StartSandbox(t)
	cert := ca.Issue(t)
	flags := []string{"--tls-cert", cert.CertFile, "--tls-key", cert.KeyFile, "--tokens", harness.WriteFile(t, t.TempDir(), "tokens.yml", tokensFile)}
	planner, executor := harness.StartPlanner(t, flags...), harness.StartExecutor(t, append(flags, "--environments", sandbox.Environments)...)
	script := filepath.Join(testserver.Root(t), "examples", "orchestrator", "task.py")
	o := orchestrator{sandbox, executor, func(t *testing.T, args ...string) *exec.Cmd {
		cmd := harness.Command(t, t.TempDir(), python, script, "--planner", planner.Addr, "--executor", executor.Addr, "--tls-ca", ca.CertFile)
		cmd.Args, cmd.Env = append(cmd.Args, args...), append(cmd.Env, "TROUVE_TOKEN="+devToken)
		return cmd
	}}

	t.Run("start, fail, retry and rejoin", o.testRetry)
	t.Run("killing the task cancels the run", o.testKill)
	t.Run("every error of the planner arrives", o.testManyErrors)
	t.Run("a TLS name that does not match", func(t *testing.T) { o.testWrongName(t, flags) })
	o.testResume(t) // not a subtest, because the executor that it starts must outlive it
}

// requestFile writes the PlanRequest for one table in dev.
func requestFile(t *testing.T, name, sql string) string {
	t.Helper()
	return harness.WriteFile(t, t.TempDir(), "request.json", fmt.Sprintf(
		`{"environment": {"name": "dev"}, "trouves": [{"name": %q, "type": "TROUVE_TYPE_TABLE", "sql": %q}]}`, name, sql))
}

func (o orchestrator) expect(t *testing.T, code int, want string, args ...string) {
	t.Helper()
	if result := harness.Try(t, o.task(t, args...)); result.Code != code || !strings.Contains(result.Stdout+result.Stderr, want) {
		t.Fatalf("task.py %v: %+v\nwant exit code %d and %q", args, result, code, want)
	}
}

func awaitOutput(t *testing.T, p *testserver.Process, want string) {
	t.Helper()
	p.Await(t, func(context.Context) error {
		if !strings.Contains(p.Output(), want) {
			return fmt.Errorf("it has not printed %q", want)
		}
		return nil
	})
}

func (o orchestrator) testRetry(t *testing.T) {
	const id = "scheduled__2026-01-01T00:00:00+00:00"
	request := requestFile(t, "shop.core.copied", "select n from shop.core.late")
	o.expect(t, 1, "RUN_STATE_FAILED in attempt 1", "run", id, request)
	o.expect(t, 1, "RUN_STATE_FAILED in attempt 2", "run", id, request)

	o.expect(t, 0, "started other", "run", "other", requestFile(t, "shop.core.late", "select 7 as n"))
	o.expect(t, 0, "RUN_STATE_SUCCEEDED in attempt 3", "retry", id)
	o.expect(t, 0, "joined "+id, "run", id, request)
	o.expect(t, 0, "shop.core.copied STEP_STATE_FAILED", "follow", id)
	o.expect(t, 2, "NOT_FOUND", "follow", "unknown")
	if got := o.sandbox.Query(t, "select n from shop.core.copied"); got != "7" {
		t.Errorf("the table holds %q, want 7", got)
	}
}

func (o orchestrator) testManyErrors(t *testing.T) {
	const errors = 100
	var trouves []string
	for i := range errors {
		trouves = append(trouves, fmt.Sprintf(`{"name": "shop.core.t%d", "sql": "select 'open"}`, i))
	}
	request := harness.WriteFile(t, t.TempDir(), "request.json",
		`{"environment": {"name": "dev"}, "trouves": [`+strings.Join(trouves, ",")+`]}`)
	result := harness.Try(t, o.task(t, "run", "refused", request))
	if got := strings.Count(result.Stderr, "[INVALID_SQL]"); result.Code != 2 || got != errors {
		t.Errorf("got %d errors, want %d and exit code 2: %+v", got, errors, result)
	}
}

// testWrongName calls a planner at a loopback address that its certificate lacks. A
// client that took this for an outage would say that it is calling again.
func (o orchestrator) testWrongName(t *testing.T, plannerFlags []string) {
	if runtime.GOOS != "linux" {
		t.Skip("only Linux has a second loopback address")
	}
	planner := harness.StartPlanner(t, plannerFlags...)
	planner.Stop(t, syscall.SIGTERM)
	planner.Addr = strings.Replace(planner.Addr, "127.0.0.1", "127.0.0.2", 1)
	planner.Start(t)

	request := requestFile(t, "shop.core.t", "select 1 as n")
	result := harness.Try(t, o.task(t, "--planner", planner.Addr, "run", "unsent", request))
	hasCause := regexp.MustCompile(`(?i)peer name|hostname verification`).MatchString(result.Stderr)
	if result.Code != 2 || !hasCause || strings.Contains(result.Stderr, "calling again") {
		t.Errorf("got %+v, want the cause and no second call", result)
	}
}

// startEndless starts a task whose one step does not end by itself.
func (o orchestrator) startEndless(t *testing.T, id string) *testserver.Process {
	t.Helper()
	task := testserver.Start(t, o.task(t, "run", id, requestFile(t, "shop.core."+id, "select system$wait(3600) as waited")))
	awaitOutput(t, task, "shop.core."+id+" started")
	return task
}

func (o orchestrator) testKill(t *testing.T) {
	task := o.startEndless(t, "killed")
	if code := task.Stop(t, syscall.SIGTERM).ExitCode(); code != 1 || !strings.Contains(task.Output(), "RUN_STATE_CANCELLED") {
		t.Errorf("exit code %d, want 1 and a cancelled run", code)
	}
}

func (o orchestrator) testResume(t *testing.T) {
	task := o.startEndless(t, "resumed")
	o.executor.Stop(t, os.Kill)
	o.executor.Start(t)
	o.expect(t, 1, "RUN_STATE_CANCELLED", "cancel", "resumed")
	task.Wait(t)

	// The follower that lost its executor printed what a replay prints.
	_, followed, _ := strings.Cut(task.Output(), "started resumed\n")
	if replayed := harness.Try(t, o.task(t, "follow", "resumed")).Stdout; followed != replayed || replayed == "" {
		t.Errorf("followed:\n%s\nreplayed:\n%s", followed, replayed)
	}
}
