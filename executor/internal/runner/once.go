package runner

import (
	"context"
	"strings"
	"time"

	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/trouve-sql/trouve/executor/internal/ledger"
	"github.com/trouve-sql/trouve/internal/snowflake"
	trouvev1 "github.com/trouve-sql/trouve/proto/trouve/v1"
)

// survey is what a try knows of an incremental target. It stays true for as long
// as the ledger's version does not move, unless a rebuild is claimed.
type survey struct {
	ledger.State
	found object
}

func (t *try) ledger() ledger.Ledger {
	return ledger.New(t.spec.Ledger, t.attempt.RunID, t.spec.Trouve, t.spec.Step)
}

// writeOnce loads or rebuilds an incremental target, unless this run has.
func (t *try) writeOnce(ctx context.Context) error {
	s, err := t.recognize(ctx)
	switch {
	case err != nil || t.written:
		return err
	case s.found.kind == nothing:
		return t.rebuild(ctx, s, trouvev1.ModeReason_MODE_REASON_TARGET_MISSING)
	case s.found.kind == view:
		return t.rebuild(ctx, s, trouvev1.ModeReason_MODE_REASON_TYPE_CHANGED)
	case s.OtherSQL:
		return fail("RUN_ID_REUSED", "the ledger %s shows that a run with this id and other SQL wrote the table on %s; use a new run id",
			t.spec.Ledger, s.Entry.Time.Format(time.DateOnly))
	case s.Entry != nil && s.Entry.Version != s.Version:
		return fail("SUPERSEDED", "this run began to rebuild %s, and a later run has written it since; start a new run", t.spec.Target)
	case s.Entry != nil:
		return t.rebuild(ctx, s, s.Entry.Reason) // the claimed rebuild may or may not have run
	case t.spec.GetIncremental().GetFullRefresh():
		return t.rebuild(ctx, s, trouvev1.ModeReason_MODE_REASON_FULL_REFRESH_REQUESTED)
	}

	l, err := t.fit(ctx, s)
	switch {
	case err != nil:
		return err
	case len(l.Changes) == 0:
		return t.load(ctx, s, l)
	case t.spec.GetIncremental().GetAutoRebuild():
		t.notice("COLUMNS_CHANGED", "rebuilding, as the columns have changed: %s", strings.Join(l.Changes, "; "))
		return t.rebuild(ctx, s, trouvev1.ModeReason_MODE_REASON_COLUMNS_CHANGED)
	default:
		return fail("COLUMNS_CHANGED", "the columns have changed: %s. Rebuild the table with --run-mode=full_refresh, or set auto_rebuild", strings.Join(l.Changes, "; "))
	}
}

// recognize surveys the target and, if the ledger shows that this step has
// written it, takes that write as the step's.
func (t *try) recognize(ctx context.Context) (survey, error) {
	s, err := t.survey(ctx)
	if err == nil && s.found.kind == table && s.Entry != nil && s.Entry.Finished && !s.OtherSQL {
		t.applied(*s.Entry)
		t.record.AlreadyAppliedTime = timestamppb.New(s.Entry.Time)
	}
	return s, err
}

func (t *try) survey(ctx context.Context) (s survey, err error) {
	book := t.ledger()
	if s.found, err = lookUp(ctx, t, t.spec.Target); err != nil {
		return s, err
	}

	var result *snowflake.Result
	read := book.Read(nil)
	if s.found.kind == table {
		read = book.Read(&t.spec.Target)
		result, err = t.query(ctx, kindInspect, read)
	}
	if s.found.kind != table || snowflake.Is(err, snowflake.ObjectNotFound) {
		// A ledger that is forbidden looks missing too. This statement leaves it
		// as it is, and the second read then fails.
		if _, err = t.query(ctx, kindLedger, book.Create()); err == nil {
			result, err = t.query(ctx, kindInspect, read)
		}
	}
	if err != nil {
		return s, err
	}
	if s.State, err = book.Parse(result); err != nil {
		return s, fail("LEDGER_DAMAGED", "%v", err)
	}
	if s.found.kind == table {
		return s, nil
	}

	// The version vouches only for what was seen after it was read. Another
	// executor may have built the table just before.
	return s, t.confirm(ctx, s)
}

// confirm makes the try start over unless the target is the surveyed object still.
func (t *try) confirm(ctx context.Context, s survey) error {
	now, err := lookUp(ctx, t, t.spec.Target)
	if err == nil && now != s.found {
		return errStartOver
	}
	return err
}

// rebuild replaces the table. DDL cannot join a transaction, so the ledger first
// gets a claim. Without it, a retry after a crash would find a table and no
// entry, and add the same rows again.
func (t *try) rebuild(ctx context.Context, s survey, why trouvev1.ModeReason) error {
	entry := ledger.Entry{Mode: trouvev1.StepMode_STEP_MODE_REBUILD, Reason: why}
	t.record.Mode, t.record.ModeReason = entry.Mode, entry.Reason
	err := t.transact(ctx, s, &entry, func() (err error) {
		if s.Entry != nil {
			_, err = t.query(ctx, kindLedger, t.ledger().Delete())
		}
		return err
	})
	if err != nil {
		return err
	}

	build := t.build
	if s.found.kind == view {
		build = t.replaceOtherKind
	}
	if err := build(ctx); err != nil {
		if refused(err) && s.Entry == nil { // so nothing was ever built under this claim
			_, _ = t.query(ctx, kindLedger, t.ledger().Delete()) // one that stays only costs later loads a look-up
		}
		return err
	}

	ctx, cancel := t.committed()
	defer cancel()
	if _, err := t.query(ctx, kindLedger, t.ledger().FinishRebuild()); err != nil {
		return err
	}
	t.applied(entry)
	return nil
}

// transact commits a write and its entry together, provided that the ledger is
// still at the surveyed version. The write may fill in the entry. After an error
// the transaction is open, for [try.close] to roll back.
func (t *try) transact(ctx context.Context, s survey, entry *ledger.Entry, write func() error) error {
	book := t.ledger()
	t.inTransaction = true
	if _, err := t.query(ctx, kindLedger, "BEGIN"); err != nil {
		return err
	}
	advanced, err := t.query(ctx, kindLedger, book.Advance(s.Version))
	if err != nil {
		return err
	}
	if _, updated := advanced.Changed(); updated != 1 {
		t.notice("TARGET_MOVED", "another load of %s came first; starting over", t.spec.Target)
		return errStartOver
	}
	if err := write(); err != nil {
		return err
	}
	entry.Version, entry.Time = s.Version+1, time.Now()
	if _, err := t.query(ctx, kindLedger, book.Insert(*entry)); err != nil {
		return err
	}

	if err := t.lease.fence(); err != nil {
		return err
	}
	if err := ctx.Err(); err != nil {
		return err
	}
	ctx, cancel := t.committed()
	defer cancel()
	if _, err := t.send(ctx, statement{sql: "COMMIT", kind: kindLedger}); err != nil {
		return err
	}
	t.inTransaction = false
	return nil
}

// applied notes that the target has the write that an entry describes.
func (t *try) applied(e ledger.Entry) {
	t.written = true
	t.record.Mode, t.record.ModeReason = e.Mode, e.Reason
	if e.Mode == trouvev1.StepMode_STEP_MODE_INCREMENTAL {
		t.record.RowsInserted, t.record.RowsUpdated = &e.Inserted, &e.Updated
	}
}
