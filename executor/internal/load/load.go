package load

import (
	"context"
	"fmt"

	"github.com/trouve-sql/trouve/executor/internal/columns"
	"github.com/trouve-sql/trouve/executor/internal/failure"
	"github.com/trouve-sql/trouve/executor/internal/ledger"
	"github.com/trouve-sql/trouve/executor/internal/plan"
	"github.com/trouve-sql/trouve/internal/snowflake"
	"github.com/trouve-sql/trouve/internal/sql/sqlname"
	trouvev1 "github.com/trouve-sql/trouve/proto/trouve/v1"
	"github.com/trouve-sql/trouve/reason"
)

// loadChoice is one of the step's two loads, and how its query fits the table.
type loadChoice struct {
	phases       *plan.Case
	why          trouvev1.ModeReason
	queryColumns []snowflake.Column
	comparison   columns.Comparison
}

// chooseLoad picks the load for the table's state, and compares their columns.
func (l *Loader) chooseLoad(ctx context.Context, state targetState) (loadChoice, error) {
	choice := loadChoice{phases: &l.Step.Load, why: trouvev1.ModeReason_MODE_REASON_CONFIGURED}
	if state.Ledger.TargetEmpty && len(l.Step.LoadIfEmpty.Write) > 0 {
		choice = loadChoice{phases: &l.Step.LoadIfEmpty, why: trouvev1.ModeReason_MODE_REASON_TARGET_EMPTY}
	}
	inQuery, inTable, queryErr := columnsOfBoth(ctx, l.Conn, choice.phases.Query, l.Step.Target)
	if queryErr == nil {
		choice.queryColumns = inQuery
		choice.comparison = columns.Compare(inQuery, inTable)
	}

	mismatch := snowflake.Refused(queryErr) || !choice.comparison.Fits()
	isRebuildQuery := choice.phases.Query.SQL == l.Step.Rebuild.Query.SQL
	if !mismatch || isRebuildQuery {
		return choice, queryErr
	}
	comparison, err := l.diagnoseMismatch(ctx, state, choice.comparison, queryErr)
	choice.comparison = comparison
	return choice, err
}

// diagnoseMismatch is for an incremental query that was refused or that does not fit
// the table. That is a change of columns only if the rebuild query does not fit either.
// For example, the incremental query may read a new column from its own table.
//
// If the rebuild query does fit, a rebuild would give the same table again and would
// not help, so the step fails.
func (l *Loader) diagnoseMismatch(
	ctx context.Context, state targetState, incremental columns.Comparison, queryErr error,
) (columns.Comparison, error) {
	inRebuild, inTable, err := columnsOfBoth(ctx, l.Conn, l.Step.Rebuild.Query, l.Step.Target)
	if err != nil {
		return incremental, err
	}
	if rebuild := columns.Compare(inRebuild, inTable); !rebuild.Fits() {
		return rebuild, nil
	}
	// If another executor has rebuilt the table between the two comparisons, they were
	// with different tables, and say nothing about the queries.
	if err := l.checkTargetUnchanged(ctx, state); err != nil {
		return incremental, err
	}
	if queryErr != nil {
		return incremental, queryErr
	}
	return incremental, failure.New(reason.ColumnsChanged,
		"the incremental query has other columns than the rebuild query: %s. Make the two agree", columns.Explain(incremental))
}

// load applies rows to the table. All of its DDL comes before its transaction.
func (l *Loader) load(ctx context.Context, state targetState, choice loadChoice) (*Write, error) {
	entry := ledger.Entry{Finished: true, Mode: trouvev1.StepMode_STEP_MODE_INCREMENTAL, Reason: choice.why}
	outOfOrder, err := l.Order.CheckLoad(l.Step, choice.phases)
	if err != nil {
		return nil, err
	}
	l.Report.SetMode(entry.Mode, entry.Reason)
	if failures := CheckColumnNames(l.Step, columns.Names(choice.queryColumns)); len(failures) > 0 {
		return nil, failures[0]
	}
	if outOfOrder != "" {
		l.Report.Warn(reason.LoadedOutOfOrder, "%s", outOfOrder)
	}
	if built := state.Ledger.SQLDigest; built != "" && built != l.Step.GetIncremental().GetSqlDigest() {
		l.Report.Warn(reason.SQLChanged, "the SQL has changed since the table was last rebuilt, "+
			"so older rows were computed the old way; rebuild it with --run-mode=full_refresh")
	}

	values := l.Step.SlotValues()
	if choice.comparison.Reordered {
		values.ColumnList = columns.List(columns.Names(choice.queryColumns))
	}
	if err := l.stageAndCheck(ctx, choice.phases, values); err != nil {
		return nil, err
	}
	if err := l.widen(ctx, choice.comparison.Widened); err != nil {
		return nil, err
	}
	write, err := l.writeInTransaction(ctx, state, choice, values, entry)
	if err != nil {
		return nil, l.startOverIfStagingIsGone(ctx, choice.phases, err)
	}
	return write, nil
}

// writeInTransaction runs the Write phase, and commits it together with its entry.
func (l *Loader) writeInTransaction(
	ctx context.Context, state targetState, choice loadChoice, values plan.SlotValues, entry ledger.Entry,
) (*Write, error) {
	if err := l.beginAtVersion(ctx, state); err != nil {
		return nil, err
	}
	for _, statement := range choice.phases.Write {
		result, err := l.Conn.Run(ctx, statement.Fill(values))
		if err != nil {
			return nil, err
		}
		if !statement.Uncounted {
			inserted, updated := result.Changed()
			entry.Inserted += inserted
			entry.Updated += updated
		}
	}
	if err := l.checkColumnsUnchanged(ctx, choice); err != nil {
		return nil, err
	}
	// A claimed rebuild replaces the table without moving the version. Rows that were
	// chosen for the old table must not be committed to the new one.
	if state.Ledger.RebuildClaimed {
		if err := l.checkTargetUnchanged(ctx, state); err != nil {
			return nil, err
		}
	}
	if err := l.addEntry(ctx, state, entry, choice.phases.Checks); err != nil {
		return nil, err
	}

	hadNoEffect := l.Report.WriteBegins()
	if err := l.Conn.Commit(ctx); err != nil {
		if snowflake.Refused(err) {
			hadNoEffect()
		}
		return nil, err
	}
	return writeOf(entry), nil
}

// checkColumnsUnchanged makes the try start over if the query no longer has the columns
// that were compared with the table. If an upstream was replaced in between, the write may
// have rounded values, or put them in the wrong columns.
func (l *Loader) checkColumnsUnchanged(ctx context.Context, choice loadChoice) error {
	now, _, err := columnsOfBoth(ctx, l.Conn, choice.phases.Query, l.Step.Target)
	if err != nil {
		return err
	}
	// Widening the table can make a query that reads it larger, so that is no change.
	if change := columns.Compare(now, choice.queryColumns); !change.Fits() || change.Reordered {
		return l.startOver("the query's columns changed meanwhile")
	}
	return nil
}

// widen gives columns of the table larger types.
func (l *Loader) widen(ctx context.Context, widened []snowflake.Column) error {
	if len(widened) == 0 {
		return nil
	}
	// Snowflake refuses to alter a collated column unless its collation is repeated.
	collate, err := collations(ctx, l.Conn, l.Step.Target)
	if err != nil {
		return err
	}
	for _, column := range widened {
		name := sqlname.Exact(column.Name)
		alter := fmt.Sprintf("ALTER TABLE %s ALTER COLUMN %s SET DATA TYPE %s%s", l.Step.Target, name, column.Type, collate[column.Name])
		if _, err := l.Conn.Run(ctx, plan.Added(plan.KindPrepare, alter)); err != nil {
			return err
		}
		l.Report.Notice(reason.ColumnWidened, "widened %s to %s", name, column.Type)
	}
	return nil
}
