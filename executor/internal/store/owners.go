package store

import (
	"context"
	"crypto/rand"
	"errors"
	"os"
	"path/filepath"
	"sync"

	"github.com/gofrs/flock"

	trouvev1 "github.com/trouve-sql/trouve/proto/trouve/v1"
)

// owners tells which of the processes that share a SQLite file are alive. Each
// holds a lock on a file of its own, which the system frees when it dies.
//
// In a cluster no process owns a run, and the store's owners is nil.
type owners struct {
	dir      string
	self     string
	lock     *flock.Flock
	lockOnce func() error
}

func newOwners(dir string) *owners {
	o := &owners{dir: dir, self: rand.Text()}
	o.lock = flock.New(filepath.Join(dir, o.self))
	o.lockOnce = sync.OnceValue(o.lock.Lock)
	return o
}

// register marks this process as alive, and returns the name under which it owns runs.
func (o *owners) register() (string, error) {
	if o == nil {
		return "", nil
	}
	return o.self, o.lockOnce()
}

// isDead reports whether an owner has died. If its lock cannot be tried, the owner
// counts as alive.
func (o *owners) isDead(name string) bool {
	if o == nil || name == o.self {
		return false
	}
	probe := flock.New(filepath.Join(o.dir, name))
	free, err := probe.TryRLock()
	if err != nil || !free {
		return false
	}
	// If this fails, no more than an empty file is left.
	_ = errors.Join(os.Remove(probe.Path()), probe.Close())
	return true
}

func (o *owners) close() error {
	if o == nil || !o.lock.Locked() {
		return nil
	}
	err := o.lock.Close()
	_ = os.Remove(o.lock.Path()) // Another process may have removed it already.
	return err
}

// Owns reports whether this process may work on a run. In a cluster, all may.
func (s *Store) Owns(run RunRow) bool {
	return s.backend.owners == nil || run.owner == s.backend.owners.self
}

// markInterruptedRuns marks the runs of dead processes as interrupted. It frees their
// leases and their places in queues, without waiting for those to expire.
func (s *Store) markInterruptedRuns(ctx context.Context) error {
	owners := s.backend.owners
	if owners == nil {
		return nil
	}
	running, err := s.runsWhere(ctx, "state = $1 AND owner <> $2", trouvev1.RunState_RUN_STATE_RUNNING, owners.self)
	if err != nil {
		return err
	}
	for _, run := range running {
		if !owners.isDead(run.owner) {
			continue
		}
		err := s.changeRun(ctx, run.RunID, func(c *change) error {
			if c.run.owner != run.owner || !c.run.Running() {
				return nil
			}
			c.run.State = trouvev1.RunState_RUN_STATE_INTERRUPTED
			if err := c.q.exec("UPDATE steps SET waiting_until = 0 WHERE run_id = $1 AND waiting_until > 0", run.RunID); err != nil {
				return err
			}
			return c.q.exec("DELETE FROM leases WHERE run_id = $1", run.RunID)
		})
		if err != nil {
			return err
		}
	}
	return nil
}
