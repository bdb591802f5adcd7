package harness

import (
	"context"
	"sync"
	"testing"
	"time"
)

// waitTimeout bounds a wait. It only has to tell a hang from a busy machine.
const waitTimeout = 5 * time.Minute

// Context returns a context that ends with the test, or when a wait has surely hung.
func Context(t testing.TB) context.Context {
	ctx, cancel := context.WithTimeout(t.Context(), waitTimeout)
	t.Cleanup(cancel)
	return ctx
}

// Receive waits for a value, or for the channel to be closed.
func Receive[T any](t testing.TB, what string, c <-chan T) (value T) {
	t.Helper()
	select {
	case value = <-c:
	case <-time.After(waitTimeout):
		t.Fatalf("waited %v for %s", waitTimeout, what)
	}
	return value
}

// A Group runs subtests side by side. It is for those that mostly wait, which
// t.Parallel would hold to one for each core.
type Group struct {
	t       *testing.T
	slots   chan struct{}
	running sync.WaitGroup
}

// NewGroup returns a group that runs at most width subtests of t at a time.
func NewGroup(t *testing.T, width int) *Group {
	return &Group{t: t, slots: make(chan struct{}, width)}
}

// Run starts a subtest as soon as there is room for it.
func (g *Group) Run(name string, test func(*testing.T)) {
	g.slots <- struct{}{}
	g.running.Go(func() {
		defer func() { <-g.slots }()
		g.t.Run(name, test)
	})
}

// Wait waits for the subtests, as their parent must before it returns.
func (g *Group) Wait() { g.running.Wait() }
