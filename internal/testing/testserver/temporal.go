package testserver

import (
	"context"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

// Temporal is a Temporal development server with the namespace "default". Tests
// that share one keep apart by task queue.
type Temporal struct {
	server
}

// StartTemporal starts an empty server, which takes about a second. Each setting
// is one of Temporal's dynamic configuration values, as NAME=VALUE.
func StartTemporal(t testing.TB, settings ...string) *Temporal {
	t.Helper()
	SkipIfShort(t)
	program, dir := Tool(t, "temporal"), t.TempDir()
	s := &Temporal{server{addr: FreeAddr(t), signal: os.Kill}}
	host, port, _ := net.SplitHostPort(s.addr)
	args := []string{
		"server", "start-dev", "--headless", "--ip", host, "--port", port,
		"--db-filename", filepath.Join(dir, "temporal.db"),
		"--sqlite-pragma", "journal_mode=WAL", "--sqlite-pragma", "synchronous=OFF",
		// These two take a chained step from about 95 ms to 12 ms.
		"--dynamic-config-value", "history.transferProcessorMaxPollRPS=1000",
		"--dynamic-config-value", "system.enableActivityEagerExecution=true",
		// The server would otherwise ask its makers for news.
		"--dynamic-config-value", "frontend.enableServerVersionCheck=false",
	}
	for _, setting := range settings {
		args = append(args, "--dynamic-config-value", setting)
	}
	s.command = func() *exec.Cmd { return exec.Command(program, args...) }
	s.ready = func(ctx context.Context) error {
		return Healthy(ctx, s.addr, "temporal.api.workflowservice.v1.WorkflowService")
	}
	s.launch(t)
	return s
}
