package sandbox

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"sync"
	"time"

	"github.com/trouve-sql/trouve/internal/locate"
)

const (
	poll       = 20 * time.Millisecond
	loginGrace = time.Second      // for a process that has just located a server to log in
	maxDrain   = 30 * time.Second // for other processes' sessions to end
	maxHandoff = 2 * maxDrain     // for another process to let go of a folder
)

// Host embeds sandboxes in a process. Processes that use one folder share the
// server of the first, and when that one leaves the next takes over. The zero
// value is ready to use.
type Host struct {
	mu      sync.Mutex
	servers map[string]*Server // by absolute folder
	closed  bool
}

// Address returns the address of the live server of dir, in whatever process that
// is, and starts one if there is none. Ask again before each login.
func (h *Host) Address(ctx context.Context, dir string) (string, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return "", err
	}
	for deadline := time.Now().Add(maxHandoff); ; {
		address, err := h.own(dir)
		if !errors.Is(err, ErrInUse) || time.Now().After(deadline) {
			return address, err
		}
		if address, err := locate.Address(ctx, dir); err == nil {
			return address, nil
		}
		select { // the other server is starting or leaving
		case <-time.After(poll):
		case <-ctx.Done():
			return "", fmt.Errorf("waiting for the sandbox in %s: %w", dir, ctx.Err())
		}
	}
}

// own returns the address of this host's server for dir, starting it if need be.
func (h *Host) own(dir string) (string, error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.closed {
		return "", errors.New("the sandbox has been closed")
	}
	if h.servers[dir] == nil {
		s, err := Start(Options{Dir: dir})
		if err != nil {
			return "", err
		}
		if h.servers == nil {
			h.servers = map[string]*Server{}
		}
		h.servers[dir] = s
	}
	return h.servers[dir].Addr(), nil
}

// Close stops the servers that h started. It first waits, for up to 30 seconds,
// for the sessions that other processes have open on them.
func (h *Host) Close() error {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.closed = true
	deadline := time.Now().Add(maxDrain)
	var err error
	for _, s := range h.servers {
		s.leaving.Store(true)
		for s.shared() && time.Now().Before(deadline) {
			time.Sleep(poll)
		}
		err = errors.Join(err, s.Close())
	}
	return err
}

// shared reports whether another process may be using s.
func (s *Server) shared() bool {
	at := s.locatedAt.Load()
	return at != nil && (time.Since(*at) < loginGrace || s.handler.InUse())
}
