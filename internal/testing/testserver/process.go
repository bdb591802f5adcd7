package testserver

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"
)

const (
	// waitTimeout bounds every wait. It only has to tell a hang from a busy machine.
	waitTimeout = 2 * time.Minute
	// logTail is how many bytes of a process's output a failed test shows.
	logTail = 8 << 10
)

// A Process is a program that runs beside a test.
type Process struct {
	cmd    *exec.Cmd
	output syncBuffer
	exited chan struct{}
}

// Start starts cmd and captures its output. When the test ends it kills the
// process, and logs the end of that output if the test has failed.
func Start(t testing.TB, cmd *exec.Cmd) *Process {
	t.Helper()
	p := start(t, cmd)
	t.Cleanup(func() { p.cleanUp(t, os.Kill) })
	return p
}

func start(t testing.TB, cmd *exec.Cmd) *Process {
	t.Helper()
	p := &Process{cmd: cmd, exited: make(chan struct{})}
	cmd.Stdout, cmd.Stderr = &p.output, &p.output
	cmd.WaitDelay = time.Second // a child may hold the output open
	dieWithParent(cmd)
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	go func() {
		_ = cmd.Wait() // the outcome is in cmd.ProcessState
		close(p.exited)
	}()
	return p
}

func (p *Process) cleanUp(t testing.TB, signal os.Signal) {
	p.Stop(t, signal)
	if output := p.Output(); t.Failed() {
		t.Logf("output of %s:\n%s", p, output[max(0, len(output)-logTail):])
	}
}

// String returns the program's name.
func (p *Process) String() string { return filepath.Base(p.cmd.Path) }

// Output returns all that the process has written to stdout and stderr.
func (p *Process) Output() string { return p.output.String() }

// Signal sends a signal, unless the process has exited.
func (p *Process) Signal(t testing.TB, signal os.Signal) {
	t.Helper()
	if err := p.cmd.Process.Signal(signal); err != nil && !errors.Is(err, os.ErrProcessDone) {
		t.Fatalf("signal %s: %v", p, err)
	}
}

// Wait waits for the process to exit.
func (p *Process) Wait(t testing.TB) *os.ProcessState {
	t.Helper()
	select {
	case <-p.exited:
	case <-time.After(waitTimeout):
		p.Signal(t, os.Kill)
		t.Fatalf("%s did not exit within %v", p, waitTimeout)
	}
	return p.cmd.ProcessState
}

// Stop sends a signal and waits for the process to exit.
func (p *Process) Stop(t testing.TB, signal os.Signal) *os.ProcessState {
	t.Helper()
	p.Signal(t, signal)
	return p.Wait(t)
}

// Await calls ready until it returns nil. It fails the test if the process
// exits first.
func (p *Process) Await(t testing.TB, ready func(context.Context) error) {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), waitTimeout)
	defer cancel()
	for err := ready(ctx); err != nil; err = ready(ctx) {
		select {
		case <-p.exited:
			t.Fatalf("%s ended (%v) before it was ready: %v", p, p.cmd.ProcessState, err)
		case <-ctx.Done():
			t.Fatalf("%s was not ready within %v: %v", p, waitTimeout, err)
		case <-time.After(20 * time.Millisecond):
		}
	}
}

type syncBuffer struct {
	mu   sync.Mutex
	text strings.Builder
}

func (b *syncBuffer) Write(p []byte) (int, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.text.Write(p)
}

func (b *syncBuffer) String() string {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.text.String()
}
