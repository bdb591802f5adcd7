// Package load writes the target of one step. It picks the step's case from the state
// of the warehouse, and runs that case's phases up to and including the write.
//
// For an incremental target it follows the ledger's protocol, so that any call may be
// cut short and repeated, in any process, without a load being applied twice.
//
//   - loader.go picks between a rebuild and a load, by what state.go reads.
//   - rebuild.go and load.go run those two.
//   - transaction.go has the transaction that both use, on which the guarantee rests.
package load

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/trouve-sql/trouve/executor/internal/columns"
	"github.com/trouve-sql/trouve/executor/internal/failure"
	"github.com/trouve-sql/trouve/executor/internal/ledger"
	"github.com/trouve-sql/trouve/executor/internal/order"
	"github.com/trouve-sql/trouve/executor/internal/plan"
	"github.com/trouve-sql/trouve/internal/snowflake"
	trouvev1 "github.com/trouve-sql/trouve/proto/trouve/v1"
	"github.com/trouve-sql/trouve/reason"
)

// ErrStartOver says that what a try had read no longer holds. Nothing is wrong, so the
// next try may begin at once.
var ErrStartOver = errors.New("the try must start over")

// Querier runs one statement at a time on a session.
type Querier interface {
	Run(ctx context.Context, statement plan.Statement) (*snowflake.Result, error)
}

// Conn is the session on which a [Loader] works. When the loader has returned, the
// owner of the Conn rolls back an open transaction and runs the cleanup.
type Conn interface {
	Querier
	// Describe returns the columns of a query, which it does not run.
	Describe(ctx context.Context, query plan.Statement) ([]snowflake.Column, error)
	// Begin opens a transaction.
	Begin(ctx context.Context) error
	// Commit commits unless ctx has ended. Once it has sent COMMIT, it waits for the
	// answer even if the run is told to stop.
	Commit(ctx context.Context) error
	// SetCleanup replaces the statements that run at the end, on every path.
	SetCleanup(statements []plan.Statement)
	// GraceContext returns the context for work that must be finished even if the run
	// is told to stop.
	GraceContext() (context.Context, context.CancelFunc)
}

// Reporter receives what a [Loader] has to tell the user.
type Reporter interface {
	// SetMode is called before a write begins, so that a step that fails shows its mode.
	SetMode(mode trouvev1.StepMode, why trouvev1.ModeReason)
	// WriteBegins is called just before the statement that changes the target for good.
	// Call the function that it returns if that statement is known to have had no effect.
	WriteBegins() (hadNoEffect func())
	Notice(code, format string, args ...any)
	Warn(code, format string, args ...any)
}

// Loader writes the target of one step on one session.
type Loader struct {
	Conn   Conn
	Report Reporter
	Step   *plan.Step
	Ledger ledger.Ledger
	Order  order.Rule
	// EarlierDigests are the step's ledger digests from before its run was amended.
	EarlierDigests []string
}

// Write describes the write that the target has from this run.
type Write struct {
	Mode              trouvev1.StepMode
	Reason            trouvev1.ModeReason
	Inserted, Updated int64
	// AppliedAt is zero unless the ledger showed that the write was made before.
	AppliedAt time.Time
}

// Write gives the target this run's rows, unless the ledger shows that it has them.
func (l *Loader) Write(ctx context.Context) (*Write, error) {
	if !l.Step.HasLedger() {
		return l.rebuildWithoutLedger(ctx)
	}
	state, err := l.readState(ctx)
	if err != nil {
		return nil, err
	}
	if write := l.alreadyApplied(state); write != nil {
		return write, nil
	}

	entry := state.Ledger.Entry
	switch {
	case state.Object.kind == noObject:
		return l.rebuild(ctx, state, trouvev1.ModeReason_MODE_REASON_TARGET_MISSING)
	case state.Object.kind == view:
		return l.rebuild(ctx, state, trouvev1.ModeReason_MODE_REASON_TYPE_CHANGED)
	case entry != nil && !l.isOwnDigest(entry.Digest):
		return nil, failure.New(reason.RunIDReused,
			"the ledger %s shows that a run with this id and other SQL wrote the table on %s; use a new run id",
			l.Step.Ledger, entry.Time.Format(time.DateOnly))
	case entry != nil && !state.Ledger.IsLastWrite():
		return nil, failure.New(reason.Superseded,
			"this run began to rebuild %s, and a later run has written it since; start a new run", l.Step.Target)
	case entry != nil && entry.Digest != l.Step.LedgerDigest() && !entry.Finished && entry.Reason == columnsChanged:
		return l.rebuildIfColumnsStillDiffer(ctx, state)
	case entry != nil:
		// The entry is that of a rebuild which may not have run, or which ran with the SQL
		// from before an amendment. Nothing has followed it, so it is safe to repeat.
		return l.rebuild(ctx, state, entry.Reason)
	case l.Step.GetIncremental().GetFullRefresh():
		return l.rebuild(ctx, state, trouvev1.ModeReason_MODE_REASON_FULL_REFRESH_REQUESTED)
	default:
		return l.loadOrRebuild(ctx, state)
	}
}

// loadOrRebuild handles a table that exists, by whether the query's columns fit it.
func (l *Loader) loadOrRebuild(ctx context.Context, state targetState) (*Write, error) {
	choice, err := l.chooseLoad(ctx, state)
	if err != nil {
		return nil, err
	}
	if choice.comparison.Fits() {
		return l.load(ctx, state, choice)
	}
	difference := columns.Explain(choice.comparison)
	if !l.Step.GetIncremental().GetAutoRebuild() {
		return nil, failure.New(reason.ColumnsChanged,
			"the columns have changed: %s. Rebuild the table with --run-mode=full_refresh, or set auto_rebuild", difference)
	}
	l.Report.Notice(reason.ColumnsChanged, "rebuilding, as the columns have changed: %s", difference)
	return l.rebuild(ctx, state, columnsChanged)
}

const columnsChanged = trouvev1.ModeReason_MODE_REASON_COLUMNS_CHANGED

// rebuildIfColumnsStillDiffer handles an amended step whose earlier SQL had claimed a
// rebuild for its changed columns. Nobody knows whether that rebuild ran. If it did not, a
// rebuild could lose rows for no reason. If it did, a load could add rows a second time.
func (l *Loader) rebuildIfColumnsStillDiffer(ctx context.Context, state targetState) (*Write, error) {
	choice, err := l.chooseLoad(ctx, state)
	if err != nil {
		return nil, err
	}
	if choice.comparison.Fits() || !l.Step.GetIncremental().GetAutoRebuild() {
		return nil, failure.New(reason.CannotAmend, "this run was cut short as it began to rebuild %s, "+
			"and the amended plan does not call for a rebuild; look at the table, and start a new run", l.Step.Target)
	}
	return l.rebuild(ctx, state, columnsChanged)
}

// FindWrite returns this run's write if the ledger has it, and otherwise nil. It does
// not change the target.
func (l *Loader) FindWrite(ctx context.Context) (*Write, error) {
	if !l.Step.HasLedger() {
		return nil, nil
	}
	state, err := l.readState(ctx)
	if err != nil {
		return nil, err
	}
	return l.alreadyApplied(state), nil
}

// alreadyApplied returns the write that the step's entry records, if it is finished and
// must not be repeated.
func (l *Loader) alreadyApplied(state targetState) *Write {
	entry := state.Ledger.Entry
	if state.Object.kind != table || entry == nil || !entry.Finished || !l.isOwnDigest(entry.Digest) {
		return nil
	}
	if amended := entry.Digest != l.Step.LedgerDigest(); amended {
		if entry.Mode == trouvev1.StepMode_STEP_MODE_REBUILD && state.Ledger.IsLastWrite() {
			return nil // A rebuild with the corrected SQL doubles no row and loses none.
		}
		l.Report.Warn(reason.AmendmentNotApplied,
			"this run's rows were committed before it was amended, so the new SQL did not run; "+
				"to compute them again, start a new run with --run-mode=full_refresh")
	}
	write := writeOf(*entry)
	write.AppliedAt = entry.Time
	return write
}

func (l *Loader) isOwnDigest(digest string) bool {
	return digest == l.Step.LedgerDigest() || slices.Contains(l.EarlierDigests, digest)
}

func writeOf(entry ledger.Entry) *Write {
	return &Write{Mode: entry.Mode, Reason: entry.Reason, Inserted: entry.Inserted, Updated: entry.Updated}
}
