package store

import (
	"context"
	"database/sql"
	"errors"
	"sync"

	"google.golang.org/protobuf/proto"
)

// database is a pool that prepares each statement once. Parsing costs SQLite
// more than running does.
type database struct {
	*sql.DB
	prepared sync.Map // SQL text → *sql.Stmt
}

// querier runs statements, in a transaction if it has one.
type querier struct {
	ctx context.Context // a querier lives within one call
	db  *database
	tx  *sql.Tx

	statements map[string]*sql.Stmt // the transaction's
}

func (s *Store) read(ctx context.Context) *querier { return &querier{ctx: ctx, db: s.reader} }

// transact runs do in a transaction, which it commits if do succeeds.
func (s *Store) transact(ctx context.Context, do func(*querier) error) error {
	tx, err := s.writer.BeginTx(ctx, nil)
	if err != nil {
		return err
	}
	defer func() { _ = tx.Rollback() }() // which does nothing after a commit

	q := &querier{ctx: ctx, db: s.writer, tx: tx, statements: map[string]*sql.Stmt{}}
	if s.prompt {
		// Watching ctx costs each statement goroutines, and the transaction watches it anyway.
		q.ctx = context.WithoutCancel(ctx)
	}
	if err := do(q); err != nil {
		return err
	}
	if err := tx.Commit(); err != nil {
		return err
	}
	// Preparing for the pool needs a free connection, of which SQLite's writer has
	// none during a transaction.
	for text := range q.statements {
		_, _ = s.writer.prepare(ctx, text) // the next transaction tries again
	}
	return nil
}

func (d *database) prepare(ctx context.Context, text string) (*sql.Stmt, error) {
	if stmt := d.cached(text); stmt != nil {
		return stmt, nil
	}
	stmt, err := d.PrepareContext(ctx, text)
	if err != nil {
		return nil, err
	}
	if _, lost := d.prepared.LoadOrStore(text, stmt); lost {
		return d.cached(text), stmt.Close()
	}
	return stmt, nil
}

func (d *database) cached(text string) *sql.Stmt {
	found, _ := d.prepared.Load(text)
	stmt, _ := found.(*sql.Stmt)
	return stmt
}

func (q *querier) statement(text string) (stmt *sql.Stmt, err error) {
	if q.tx == nil {
		return q.db.prepare(q.ctx, text)
	}
	if stmt = q.statements[text]; stmt != nil {
		return stmt, nil
	}
	if stmt = q.db.cached(text); stmt != nil {
		stmt = q.tx.StmtContext(q.ctx, stmt)
	} else if stmt, err = q.tx.PrepareContext(q.ctx, text); err != nil {
		return nil, err
	}
	q.statements[text] = stmt
	return stmt, nil
}

// count runs a statement and returns how many rows it changed.
func (q *querier) count(text string, args ...any) (int64, error) {
	stmt, err := q.statement(text)
	if err != nil {
		return 0, err
	}
	result, err := stmt.ExecContext(q.ctx, args...)
	if err != nil {
		return 0, err
	}
	return result.RowsAffected()
}

func (q *querier) exec(text string, args ...any) error {
	_, err := q.count(text, args...)
	return err
}

// collect runs a query and returns a T for each row, scanned into the fields
// that fields picks.
func collect[T any](q *querier, fields func(*T) []any, text string, args ...any) (all []T, err error) {
	stmt, err := q.statement(text)
	if err != nil {
		return nil, err
	}
	rows, err := stmt.QueryContext(q.ctx, args...)
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, rows.Close()) }()
	for rows.Next() {
		var one T
		if err := rows.Scan(fields(&one)...); err != nil {
			return nil, err
		}
		all = append(all, one)
	}
	return all, rows.Err()
}

// first is like collect for a query of one row. With none it returns ErrNotFound.
func first[T any](q *querier, fields func(*T) []any, text string, args ...any) (one T, err error) {
	all, err := collect(q, fields, text, args...)
	if err != nil {
		return one, err
	}
	if len(all) == 0 {
		return one, ErrNotFound
	}
	return all[0], nil
}

// whole picks a value that is one column.
func whole[T any](value *T) []any { return []any{value} }

// message picks a message that is one column.
func message[M any, P interface {
	*M
	proto.Message
}](m *P) []any {
	*m = new(M)
	return []any{wire{*m}}
}
