package store

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"
)

// Check reports whether the database can be written. A database that is locked or
// full still answers reads, so Check writes a row, for a lease that no target has.
func (s *Store) Check(ctx context.Context) error {
	return s.transact(ctx, func(q *querier) error {
		return q.exec(`INSERT INTO leases (target, token, run_id, position, expires) VALUES ('', '', '', 0, ` + s.backend.clock + `)
			ON CONFLICT (target) DO UPDATE SET expires = excluded.expires`)
	})
}

// health is what this process has seen of the database.
type health struct {
	leaseTTL time.Duration

	mu           sync.Mutex
	damage       error     // Once it is set, every call fails with it.
	lastAnswer   time.Time // The last write transaction ended well at this time.
	answeredFrom time.Time // Since this time, no write has failed and no gap has been long.
}

// longestGap is the longest silence that does not count as an outage. It is too
// short to make a lease expire whose holder is alive.
func (h *health) longestGap() time.Duration { return h.leaseTTL / 2 }

// recordWrite notes how a write transaction ended that began at the given time.
func (h *health) recordWrite(began time.Time, answered bool) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if !answered || h.followsGap(began) {
		h.answeredFrom = time.Now()
	}
	if answered {
		h.lastAnswer = time.Now()
	}
}

// followsGap reports whether a transaction that began at the given time was slow,
// or is the first to be answered for a long time. The caller holds mu.
func (h *health) followsGap(began time.Time) bool {
	return time.Since(began) > h.longestGap() || time.Since(h.lastAnswer) > h.longestGap()
}

// answeredForAWholeLease reports whether the database has taken writes for as long
// as a lease lasts. Only then does an expired lease show that its holder is dead:
// during an outage, a healthy holder cannot renew its lease either.
func (h *health) answeredForAWholeLease(transactionBegan time.Time) bool {
	h.mu.Lock()
	defer h.mu.Unlock()
	return !h.followsGap(transactionBegan) && time.Since(h.answeredFrom) >= h.leaseTTL
}

// damaged returns the error that showed the database to be damaged, or nil.
func (h *health) damaged() error {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.damage
}

// explain turns an error of the database into one for the store's callers. ctx is
// the context under which the failed statement ran.
func (s *Store) explain(ctx context.Context, err error) error {
	switch {
	case err == nil:
		return nil
	case errors.Is(context.Cause(ctx), errTimeout):
		return fmt.Errorf("%w within %v", errTimeout, s.config.Timeout)
	case s.backend.file == "" || !isCorruption(err):
		return err
	}
	// The error is kept, so that a run whose writes meet the damage does not leave
	// its watchers waiting on reads that happen to work.
	s.health.mu.Lock()
	defer s.health.mu.Unlock()
	s.health.damage = damagedFileError(s.backend.file)
	return s.health.damage
}

var errTimeout = errors.New("the database did not answer")
