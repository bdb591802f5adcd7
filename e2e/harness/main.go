package harness

import (
	"context"
	"fmt"
	"os"
	"os/signal"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
)

// Main runs the body of a program as if it were a test, so that it can use this
// package. It then ends what the body started, and exits with 1 if it failed.
func Main(body func(testing.TB)) {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	p := &program{ctx: ctx}
	inGoroutine(func() { body(p) })
	stop()
	for _, cleanup := range slices.Backward(p.cleanups) {
		inGoroutine(cleanup)
	}
	if p.Failed() {
		os.Exit(1)
	}
}

// inGoroutine calls f, and returns even if f fails.
func inGoroutine(f func()) {
	var running sync.WaitGroup
	running.Go(f)
	running.Wait()
}

// program has the methods of a test that the harness calls.
type program struct {
	testing.TB
	ctx    context.Context
	failed atomic.Bool

	mu       sync.Mutex
	cleanups []func()
}

func (*program) Helper()                    {}
func (p *program) Context() context.Context { return p.ctx }
func (p *program) Failed() bool             { return p.failed.Load() }

func (*program) Logf(format string, args ...any) { fmt.Fprintf(os.Stderr, format+"\n", args...) }

func (p *program) Fatal(args ...any)                { p.Fatalf("%s", fmt.Sprint(args...)) }
func (p *program) Skipf(format string, args ...any) { p.Fatalf(format, args...) }

func (p *program) Fatalf(format string, args ...any) {
	p.Logf(format, args...)
	p.failed.Store(true)
	runtime.Goexit()
}

func (p *program) Cleanup(f func()) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.cleanups = append(p.cleanups, f)
}

// TempDir returns a folder within a folder, as a test's does.
func (p *program) TempDir() string {
	parent, err := os.MkdirTemp("", "trouve")
	if err != nil {
		p.Fatal(err)
	}
	p.Cleanup(func() { _ = os.RemoveAll(parent) })
	dir, err := os.MkdirTemp(parent, "")
	if err != nil {
		p.Fatal(err)
	}
	return dir
}
