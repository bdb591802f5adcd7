package engine

import (
	"context"
	"slices"
	"time"

	"github.com/trouve-sql/trouve/sandbox/internal/catalog"
	"github.com/trouve-sql/trouve/sandbox/internal/dialect"
	"github.com/trouve-sql/trouve/sandbox/internal/sqlerr"
	"github.com/trouve-sql/trouve/sandbox/internal/sqltype"
	"github.com/trouve-sql/trouve/sandbox/internal/storage"
)

// transaction is the writes that a session has made and not yet committed.
type transaction struct {
	id      int64
	name    string
	session *Session
	started time.Time

	deltas  []*storage.Delta
	written []*table // for each delta
	locks   []*table
	ended   bool          // nothing more can be added to it, and it cannot be aborted
	freed   chan struct{} // closed when it gives up its locks
}

// newTransaction returns a transaction for s. The caller holds mu.
func (s *Session) newTransaction(name string) *transaction {
	return &transaction{id: s.engine.newID(), name: name, session: s, started: time.Now(), freed: make(chan struct{})}
}

// open returns the session's explicit transaction, or nil.
func (s *Session) open() *transaction {
	s.engine.mu.Lock()
	defer s.engine.mu.Unlock()
	return s.transaction
}

// usable returns an error if the session's transaction has been aborted.
func (s *Session) usable() error {
	s.engine.mu.Lock()
	defer s.engine.mu.Unlock()
	if t := s.transaction; t != nil && t.ended {
		return t.aborted()
	}
	return nil
}

func (t *transaction) aborted() error {
	return sqlerr.Aborted.Errorf("Transaction %d was aborted. Statements fail until the session runs ROLLBACK.", t.id)
}

func (s *Session) begin(name string) {
	s.engine.mu.Lock()
	defer s.engine.mu.Unlock()
	if s.transaction == nil {
		s.transaction = s.newTransaction(name)
		s.engine.transactions[s.transaction.id] = s.transaction
	}
}

// end commits or rolls back the session's explicit transaction, if it has one.
func (s *Session) end(commit bool) error {
	s.engine.mu.Lock()
	t := s.transaction
	s.transaction = nil
	s.engine.mu.Unlock()
	switch {
	case t == nil:
		return nil
	case commit:
		return s.engine.commit(t)
	default:
		s.engine.abort(t)
		return nil
	}
}

// seal claims the right to end t, which only one caller gets.
func (e *Engine) seal(t *transaction) bool {
	e.mu.Lock()
	defer e.mu.Unlock()
	first := !t.ended
	t.ended = true
	return first
}

// abort rolls t back unless it has ended. Its session learns of that later.
func (e *Engine) abort(t *transaction) bool {
	if !e.seal(t) {
		return false
	}
	e.release(t)
	return true
}

func (e *Engine) commit(t *transaction) error {
	if !e.seal(t) {
		return sqlerr.CommitAborted.Errorf("Transaction %d was aborted and cannot be committed.", t.id)
	}
	defer e.release(t)
	e.writing.Lock()
	defer e.writing.Unlock()
	if slices.ContainsFunc(t.written, func(table *table) bool { return table.reshaped }) {
		return sqlerr.CommitAborted.Errorf("Transaction %d was aborted: the columns of a table that it wrote have changed.", t.id)
	}

	// As in Snowflake, writes to a table that was dropped or replaced just vanish.
	err := e.store.Commit(slices.DeleteFunc(slices.Clone(t.deltas), func(d *storage.Delta) bool { return !e.catalog.Uses(d.Table) }))
	e.mu.Lock()
	defer e.mu.Unlock()
	for _, table := range t.written {
		table.version++
		table.rows = nil
	}
	return err
}

// release frees what a sealed transaction holds.
func (e *Engine) release(t *transaction) {
	e.mu.Lock()
	for _, table := range t.locks {
		table.holder = nil
	}
	delete(e.transactions, t.id)
	close(t.freed)
	e.mu.Unlock()
	e.store.Discard(t.deltas...)
}

// write runs DML, in a transaction of its own if the session has none.
func (q *Query) write(ctx context.Context, w dialect.Write) (Result, error) {
	s, e := q.session, q.session.engine
	if !s.enabled("AUTOCOMMIT") {
		s.begin("")
	}
	if t := s.open(); t != nil {
		return q.writeIn(ctx, t, w)
	}
	e.mu.Lock()
	t := s.newTransaction("")
	e.mu.Unlock()
	defer e.abort(t)
	result, err := q.writeIn(ctx, t, w)
	if err != nil {
		return Result{}, err
	}
	return result, e.commit(t)
}

func (q *Query) writeIn(ctx context.Context, t *transaction, w dialect.Write) (Result, error) {
	e := q.session.engine
	table := e.table(w.Table)
	delta, err := q.stage(ctx, t, table, w)
	if err != nil {
		return Result{}, err
	}
	if delta.Conflicts {
		err = sqlerr.DuplicateRow.Errorf("Duplicate row detected during DML action")
	} else if err = q.sleep(ctx); err == nil {
		err = e.add(t, table, delta)
	}
	if err != nil {
		e.store.Discard(delta)
	}
	return counts(w, delta), err
}

// stage computes a statement's changes. If they need the table's lock, it
// returns holding that, and the changes are to the rows as they now stand.
func (q *Query) stage(ctx context.Context, t *transaction, table *table, w dialect.Write) (*storage.Delta, error) {
	e := q.session.engine
	for {
		version := e.version(table)
		delta, err := e.store.Stage(ctx, w.Table.Storage, w.Changes, w.Only)
		if err != nil || w.Only == "inserted" || delta.Inserted+delta.Updated+delta.Deleted == 0 {
			return delta, err
		}
		current, err := q.lock(ctx, t, table, version)
		if current {
			return delta, nil
		}
		if e.store.Discard(delta); err != nil {
			return nil, err
		}
	}
}

func (e *Engine) add(t *transaction, table *table, delta *storage.Delta) error {
	e.mu.Lock()
	defer e.mu.Unlock()
	if t.ended {
		return t.aborted()
	}
	t.deltas, t.written = append(t.deltas, delta), append(t.written, table)
	return nil
}

// counts returns the result of DML.
func counts(w dialect.Write, d *storage.Delta) Result {
	result := Result{Type: w.Verb, Rows: make([][]*string, 1)}
	add := func(name string, n int64) {
		result.Columns = append(result.Columns, catalog.Column{Name: name, Type: sqltype.Number(19, 0), NotNull: true})
		result.Rows[0] = append(result.Rows[0], cell(n))
	}
	for _, action := range w.Reports {
		add("number of rows "+action, map[string]int64{"inserted": d.Inserted, "updated": d.Updated, "deleted": d.Deleted}[action])
	}
	if w.Verb == "UPDATE" {
		add("number of multi-joined rows updated", 0)
	}
	return result
}
