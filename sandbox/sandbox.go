// Package sandbox is a local stand-in for Snowflake: a server that speaks its
// drivers' protocol and runs its SQL on DuckDB.
//
// A request passes through the packages wire (HTTP), engine (sessions,
// transactions and locks), dialect (translation) and storage (DuckDB). The
// manual's page on the sandbox says where it differs from Snowflake.
package sandbox

import (
	"cmp"
	"errors"
	"fmt"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/gofrs/flock"

	"github.com/trouve-sql/trouve/internal/locate"
	"github.com/trouve-sql/trouve/sandbox/internal/engine"
	"github.com/trouve-sql/trouve/sandbox/internal/wire"
)

// ErrInUse is wrapped by the error for a folder that another server has open.
var ErrInUse = errors.New("another sandbox has the folder open")

// Options configure a [Server].
type Options struct {
	Dir     string        // where the data is kept; "" keeps nothing
	Listen  string        // host:port; "" picks a loopback port
	Latency time.Duration // added to every request
}

// Server is a running sandbox.
type Server struct {
	addr    string
	handler *wire.Handler
	closers []func() error // run last to first
	close   func() error

	key       string
	leaving   atomic.Bool               // it no longer lets itself be located
	locatedAt atomic.Pointer[time.Time] // when it last did
}

// Start starts a sandbox. It fails with [ErrInUse] if one is running in o.Dir.
func Start(o Options) (*Server, error) {
	s := &Server{key: locate.NewKey()}
	s.close = sync.OnceValue(func() (err error) {
		for _, closer := range slices.Backward(s.closers) {
			err = errors.Join(err, closer())
		}
		return err
	})
	if err := s.start(o); err != nil {
		return nil, errors.Join(fmt.Errorf("starting the sandbox: %w", err), s.Close())
	}
	return s, nil
}

func (s *Server) start(o Options) error {
	if o.Dir != "" {
		if err := s.lock(o.Dir); err != nil {
			return err
		}
	}
	e, err := engine.Open(o.Dir)
	if err != nil {
		return err
	}
	s.closers = append(s.closers, e.Close)
	listener, err := net.Listen("tcp", cmp.Or(o.Listen, "127.0.0.1:0"))
	if err != nil {
		return err
	}
	s.addr, s.handler = listener.Addr().String(), wire.NewHandler(e, o.Latency)

	mux := http.NewServeMux()
	mux.HandleFunc(locate.Pattern, s.confirm)
	server := s.handler.Server(mux)
	served := make(chan error, 1)
	go func() { served <- server.Serve(listener) }()
	s.closers = append(s.closers, func() error {
		err := server.Close()
		if failure := <-served; !errors.Is(failure, http.ErrServerClosed) {
			return failure
		}
		return err
	})
	if o.Dir == "" {
		return nil
	}
	s.closers = append(s.closers, func() error {
		_ = locate.Withdraw(o.Dir) // an address left behind misleads no one
		return nil
	})
	return locate.Publish(o.Dir, s.addr, s.key)
}

// lock claims a folder until the server closes or its process dies.
func (s *Server) lock(dir string) error {
	if err := os.MkdirAll(dir, 0o750); err != nil {
		return err
	}
	lock := flock.New(filepath.Join(dir, "lock"))
	locked, err := lock.TryLock()
	if err == nil && !locked {
		err = fmt.Errorf("%s: %w", dir, ErrInUse)
	}
	s.closers = append(s.closers, lock.Close)
	return err
}

func (s *Server) confirm(w http.ResponseWriter, r *http.Request) {
	if r.PathValue("key") != s.key || s.leaving.Load() {
		http.NotFound(w, r)
		return
	}
	s.locatedAt.Store(new(time.Now()))
	w.WriteHeader(http.StatusNoContent)
}

// Addr returns the host and port on which the server listens.
func (s *Server) Addr() string { return s.addr }

// Close stops the server at once. Running statements and open transactions are
// lost.
func (s *Server) Close() error { return s.close() }
