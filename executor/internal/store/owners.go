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
type owners struct {
	dir  string
	self string
	lock *flock.Flock
	hold func() error
}

func newOwners(dir string) *owners {
	o := &owners{dir: dir, self: rand.Text()}
	o.lock = flock.New(filepath.Join(dir, o.self))
	o.hold = sync.OnceValue(o.lock.Lock)
	return o
}

// me returns the name under which this process owns runs.
func (o *owners) me() (string, error) {
	if o == nil {
		return "", nil
	}
	return o.self, o.hold()
}

// gone reports whether an owner has died. In doubt, it has not.
func (o *owners) gone(name string) bool {
	if o == nil || name == o.self {
		return false
	}
	probe := flock.New(filepath.Join(o.dir, name))
	free, err := probe.TryRLock()
	if err != nil || !free {
		return false
	}
	_ = errors.Join(os.Remove(probe.Path()), probe.Close()) // an empty file at worst
	return true
}

func (o *owners) close() error {
	if o == nil || !o.lock.Locked() {
		return nil
	}
	err := o.lock.Close()
	_ = os.Remove(o.lock.Path()) // another process may have been quicker
	return err
}

// noticeDeaths marks the runs of dead processes as interrupted, and frees their
// leases without waiting for them to expire.
func (s *Store) noticeDeaths(ctx context.Context) error {
	if s.owners == nil {
		return nil
	}
	running, err := s.heads(ctx, "state = $1 AND owner <> $2", trouvev1.RunState_RUN_STATE_RUNNING, s.owners.self)
	if err != nil {
		return err
	}
	for _, run := range running {
		if !s.owners.gone(run.owner) {
			continue
		}
		err := s.change(ctx, run.RunID, func(c *change) error {
			if c.owner != run.owner || !c.Running() {
				return nil
			}
			c.State = trouvev1.RunState_RUN_STATE_INTERRUPTED
			return c.exec("DELETE FROM leases WHERE run_id = $1", c.RunID)
		})
		if err != nil {
			return err
		}
	}
	return nil
}
