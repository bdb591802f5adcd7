package runner

import (
	"context"
	"errors"
	"strconv"

	"github.com/trouve-sql/trouve/executor/internal/store"
	"github.com/trouve-sql/trouve/internal/snowflake"
	"github.com/trouve-sql/trouve/internal/sql/sqlname"
	trouvev1 "github.com/trouve-sql/trouve/proto/trouve/v1"
)

// querier runs statements under the lease of a target.
type querier interface {
	query(ctx context.Context, kind trouvev1.StatementKind, sql string) (*snowflake.Result, error)
}

// takeOver ends what an earlier session left at a target: its statements, its
// transaction and its staging table.
//
// It saves waiting for locks, and stops a late rebuild. No load depends on it,
// so where the warehouse refuses, as it does for another user's session, the
// step goes on.
func takeOver(ctx context.Context, q querier, ownID string, old store.Session) error {
	err := abortSession(ctx, q, ownID, old.ID)
	if err == nil || refused(err) {
		var staging sqlname.Name
		if staging, err = sqlname.Parse(old.Staging); err == nil {
			err = dropIfExists(ctx, q, staging)
		}
	}
	if refused(err) {
		return nil
	}
	return err
}

func abortSession(ctx context.Context, q querier, ownID, id string) error {
	if _, err := strconv.ParseInt(id, 10, 64); err != nil {
		return err
	}
	if id == ownID {
		return nil // the one session of a browser login, which was rolled back as it was lent
	}
	// First the session, so that it starts nothing new. That alone leaves its
	// statement running and its locks held.
	for _, function := range []string{"SYSTEM$ABORT_SESSION", "SYSTEM$CANCEL_ALL_QUERIES"} {
		if _, err := q.query(ctx, kindLedger, "SELECT "+function+"("+id+")"); err != nil && !refused(err) {
			return err
		}
	}

	open, err := q.query(ctx, kindInspect, "SHOW TRANSACTIONS")
	if err != nil {
		return err
	}
	for row := range open.Rows {
		transaction, err := strconv.ParseInt(open.Text(row, "id"), 10, 64)
		if err != nil || open.Text(row, "session") != id {
			continue
		}
		if _, err := q.query(ctx, kindLedger, "SELECT SYSTEM$ABORT_TRANSACTION("+strconv.FormatInt(transaction, 10)+")"); err != nil {
			return err
		}
	}
	return nil
}

// Sweep clears what this store's dead steps left in an attempt's environment, at
// targets that the attempt itself might never visit. What it cannot clear stays
// on record for the next run.
func (r *Runner) Sweep(ctx context.Context, a store.Attempt) error {
	j, done, err := r.job(ctx, a)
	if err != nil {
		return ignoreOver(err)
	}
	defer done()
	targets, err := r.Store.Abandoned(ctx, a.RunID)
	if err != nil {
		return err
	}

	ctx, cancel := context.WithTimeout(ctx, grace)
	defer cancel()
	for _, target := range targets {
		err := j.sweep(ctx, target)
		if _, busy := errors.AsType[*store.BusyError](err); err != nil && !busy {
			r.Logger.WarnContext(ctx, "could not sweep", "run", a.RunID, "cause", err)
			if !refused(err) {
				break
			}
		}
	}
	return nil
}

func (j *job) sweep(ctx context.Context, target string) (err error) {
	lease, err := j.Store.AcquireToSweep(ctx, j.attempt, target)
	if err != nil {
		return err
	}
	s := sweeper{lease: hold(ctx, lease)}
	defer func() { err = errors.Join(err, s.lease.end(nil)) }()

	for _, old := range lease.Leftovers {
		s.session, err = j.dialer.Open(s.lease.wanted, snowflake.Options{Role: old.Role, Tag: j.tag(""), Interactive: j.Interactive})
		if err != nil {
			return err
		}
		err = takeOver(s.lease.wanted, s, s.session.ID(), old)
		j.logouts.Go(s.session.Close)
		if err != nil {
			return err
		}
		lease.Forget(old.ID)
		j.Logger.InfoContext(ctx, "swept after a dead step", "run", j.attempt.RunID, "staging", old.Staging)
	}
	return nil
}

// sweeper is a querier that belongs to no step, and so reports no events.
type sweeper struct {
	lease   *tenure
	session *snowflake.Session
}

func (s sweeper) query(ctx context.Context, _ trouvev1.StatementKind, sql string) (*snowflake.Result, error) {
	if err := s.lease.fence(); err != nil {
		return nil, err
	}
	return s.session.Query(ctx, sql)
}
