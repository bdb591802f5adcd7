package engine

import (
	"context"
	"time"

	"github.com/trouve-sql/trouve/sandbox/internal/catalog"
	"github.com/trouve-sql/trouve/sandbox/internal/sqlerr"
)

// Snowflake's limits on waiting for a lock.
const (
	maxWaiters = 20
	maxIdle    = 5 * time.Minute // after which a transaction that blocks another is aborted
)

// table is the live state of a table's rows.
type table struct {
	path     catalog.Path
	holder   *transaction // of its lock
	waiters  int
	version  int    // counts commits
	rows     *int64 // nil until counted
	reshaped bool   // its rows have been copied to other columns; guarded by writing
}

func (e *Engine) table(o *catalog.Object) *table {
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.tables[o.Storage] == nil {
		e.tables[o.Storage] = &table{}
	}
	e.tables[o.Storage].path = o.Path
	return e.tables[o.Storage]
}

func (e *Engine) version(table *table) int {
	e.mu.Lock()
	defer e.mu.Unlock()
	return table.version
}

// rowCount returns the number of committed rows in a table.
func (e *Engine) rowCount(ctx context.Context, o *catalog.Object) (int64, error) {
	table := e.table(o)
	e.mu.Lock()
	known, version := table.rows, table.version
	e.mu.Unlock()
	if known != nil {
		return *known, nil
	}
	rows, err := e.store.Count(ctx, o.Storage)
	if err == nil {
		e.setRowCount(table, version, rows)
	}
	return rows, err
}

func (e *Engine) setRowCount(table *table, version int, rows int64) {
	e.mu.Lock()
	defer e.mu.Unlock()
	if table.version == version {
		table.rows = &rows
	}
}

// lock waits until no other transaction holds a table's lock. It then takes the
// lock for t and reports true, unless the table has moved on from version.
func (q *Query) lock(ctx context.Context, t *transaction, table *table, version int) (bool, error) {
	e := q.session.engine
	deadline := time.Now().Add(q.session.seconds("LOCK_TIMEOUT"))
	e.mu.Lock()
	defer e.mu.Unlock()
	for table.holder != nil && table.holder != t && !t.ended {
		holder := table.holder
		if table.waiters >= maxWaiters || !time.Now().Before(deadline) {
			return false, sqlerr.LockTimeout.Errorf("Statement '%s' was aborted while waiting for the lock on table '%s', which transaction %d holds.",
				q.ID, table.path.Name(), holder.id)
		}
		idle := holder.session.idleSince
		table.waiters++
		q.record.blocked = true
		e.mu.Unlock()
		if !idle.IsZero() && time.Since(idle) > maxIdle {
			e.abort(holder)
		}
		select {
		case <-holder.freed:
		case <-t.freed:
		case <-ctx.Done():
		case <-time.After(min(time.Until(deadline), maxIdle/10)):
		}
		e.mu.Lock()
		table.waiters--
		q.record.blocked = false
		if err := context.Cause(ctx); err != nil {
			return false, err
		}
	}
	switch {
	case t.ended:
		return false, t.aborted()
	case table.version != version:
		return false, nil
	case table.holder == nil:
		table.holder, t.locks = t, append(t.locks, table)
	}
	return true, nil
}
