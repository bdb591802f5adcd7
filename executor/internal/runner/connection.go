package runner

import (
	"context"
	"time"

	"github.com/trouve-sql/trouve/executor/internal/failure"
	"github.com/trouve-sql/trouve/executor/internal/load"
	"github.com/trouve-sql/trouve/executor/internal/plan"
	"github.com/trouve-sql/trouve/internal/snowflake"
)

const rollbackTimeout = 5 * time.Second

// sessionState is what is known of a session in the warehouse.
type sessionState int

const (
	// idle means that the session has no open transaction and no statement running.
	idle sessionState = iota
	// inTransaction means that BEGIN was sent, and that no end has been acknowledged.
	inTransaction
	// inDoubt means that a statement got no answer. It may be running, or may still
	// arrive. A session never leaves this state.
	inDoubt
)

// statementObserver is told that a statement is being sent. It returns a function to
// call with the outcome, in which a statement that was stopped has its context's error.
type statementObserver func(context.Context, plan.Statement) (finished func(*snowflake.Result, error))

// connection is one session under the lease of a target. It implements [load.Conn].
type connection struct {
	session *snowflake.Session
	lease   *heldLease
	observe statementObserver // It is nil if nobody reports the statements.

	state   sessionState
	cleanup []plan.Statement
}

// Run sends a statement, after checking the lease if the statement could change anything.
func (c *connection) Run(ctx context.Context, statement plan.Statement) (*snowflake.Result, error) {
	if statement.Kind != plan.KindInspect {
		if err := c.lease.confirm(ctx); err != nil {
			return nil, err
		}
	}
	return c.send(ctx, statement, c.session.Query)
}

// Describe implements [load.Conn].
func (c *connection) Describe(ctx context.Context, query plan.Statement) ([]snowflake.Column, error) {
	result, err := c.send(ctx, query, c.session.Describe)
	if err != nil {
		return nil, err
	}
	return result.Columns, nil
}

// Begin implements [load.Conn].
func (c *connection) Begin(ctx context.Context) error {
	if err := c.lease.confirm(ctx); err != nil {
		return err
	}
	c.state = inTransaction
	_, err := c.send(ctx, plan.Added(plan.KindLedger, "BEGIN"), c.session.Query)
	return err
}

// Commit implements [load.Conn].
func (c *connection) Commit(ctx context.Context) error {
	if err := c.lease.confirm(ctx); err != nil {
		return err
	}
	ctx, cancel := c.lease.graceContext()
	defer cancel()
	return c.endTransaction(ctx, "COMMIT")
}

func (c *connection) endTransaction(ctx context.Context, sql string) error {
	_, err := c.send(ctx, plan.Added(plan.KindLedger, sql), c.session.Query)
	if err == nil {
		c.state = idle
	}
	return err
}

// SetCleanup implements [load.Conn].
func (c *connection) SetCleanup(statements []plan.Statement) { c.cleanup = statements }

// GraceContext implements [load.Conn].
func (c *connection) GraceContext() (context.Context, context.CancelFunc) {
	return c.lease.graceContext()
}

// send gives a statement to one of the session's two calls, and reports it.
func (c *connection) send(
	ctx context.Context, statement plan.Statement, call func(context.Context, string) (*snowflake.Result, error),
) (*snowflake.Result, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	finished := func(*snowflake.Result, error) {}
	if c.observe != nil {
		finished = c.observe(ctx, statement)
	}
	result, err := call(ctx, statement.SQL)
	if !failure.Answered(err) {
		c.state = inDoubt
	}
	err = failure.InSource(err, statement.Source)
	finished(result, err)
	return result, err
}

// cleanUp rolls back an open transaction and runs the Clean up phase. It reports whether
// the session is known to have left nothing behind.
//
// It sends nothing on a session that is in doubt. A write that got no answer may yet
// arrive, and after a ROLLBACK it would commit by itself. A new session aborts that one.
func (c *connection) cleanUp() bool {
	if c.state == inTransaction {
		// This is sent even without the lease, since it frees locks and writes nothing.
		ctx, cancel := context.WithTimeout(context.WithoutCancel(c.lease.leaseCtx), rollbackTimeout)
		_ = c.endTransaction(ctx, "ROLLBACK") // The state shows whether it worked.
		cancel()
	}
	// The cleanup is DDL, which would commit a transaction that is still open.
	if c.state != idle {
		return false
	}
	ctx, cancel := c.lease.graceContext()
	defer cancel()
	return load.RunAll(ctx, c, c.cleanup, plan.SlotValues{}) == nil
}
