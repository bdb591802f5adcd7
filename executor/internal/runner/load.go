package runner

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/trouve-sql/trouve/executor/internal/columns"
	"github.com/trouve-sql/trouve/executor/internal/ledger"
	"github.com/trouve-sql/trouve/internal/snowflake"
	"github.com/trouve-sql/trouve/internal/sql/sqlname"
	"github.com/trouve-sql/trouve/internal/text/words"
	trouvev1 "github.com/trouve-sql/trouve/proto/trouve/v1"
)

// loading is one of the plan's ways to load a table, and how its query fits it.
type loading struct {
	when   trouvev1.When
	reason trouvev1.ModeReason
	query  string
	names  []string // of the query's columns
	columns.Comparison
}

// fit picks the way to load the table, and compares their columns.
func (t *try) fit(ctx context.Context, s survey) (loading, error) {
	l := loading{when: trouvev1.When_WHEN_INCREMENTAL, reason: trouvev1.ModeReason_MODE_REASON_CONFIGURED, query: t.spec.GetIncremental().GetQuery()}
	if s.TargetEmpty && t.spec.Positions(kindWrite, trouvev1.When_WHEN_EMPTY) != nil {
		l = loading{when: trouvev1.When_WHEN_EMPTY, reason: trouvev1.ModeReason_MODE_REASON_TARGET_EMPTY, query: t.spec.GetQuery()}
	}
	have, err := t.columns(ctx, t.spec.Target.String())
	if err != nil {
		return l, err
	}
	incoming, err := t.columns(ctx, "("+l.query+")")
	if err == nil {
		l.names, l.Comparison = columns.Names(incoming), columns.Compare(incoming, have)
	}
	if err == nil && len(l.Changes) == 0 || err != nil && !refused(err) || l.query == t.spec.GetQuery() {
		return l, err
	}
	return l, t.explain(ctx, &l, have, err)
}

// explain decides whether an incremental query that is refused, or that does not
// fit, shows a change of columns. It may read a column that the table does not
// have yet; and if a rebuild would give the same table again, none helps.
func (t *try) explain(ctx context.Context, l *loading, have []snowflake.Column, refusal error) error {
	rebuilt, err := t.columns(ctx, "("+t.spec.GetQuery()+")")
	if err != nil {
		return err
	}
	if changes := columns.Compare(rebuilt, have).Changes; len(changes) > 0 {
		l.Changes = changes
		return nil
	}
	if refusal != nil {
		return refusal
	}
	return fail("COLUMNS_CHANGED", "the incremental query has other columns than the rebuild query: %s. Make the two agree", strings.Join(l.Changes, "; "))
}

// load appends or merges rows. All of its DDL comes before its transaction.
func (t *try) load(ctx context.Context, s survey, l loading) error {
	entry := ledger.Entry{Finished: true, Mode: trouvev1.StepMode_STEP_MODE_INCREMENTAL, Reason: l.reason}
	t.record.Mode, t.record.ModeReason = entry.Mode, entry.Reason
	if s.SQLDigest != "" && s.SQLDigest != t.spec.GetIncremental().GetSqlDigest() {
		t.warn("SQL_CHANGED", "the SQL has changed since the table was last rebuilt, so older rows were computed the old way; rebuild it with --run-mode=full_refresh")
	}

	write := t.planned(kindWrite, l.when)
	if t.spec.GetIncremental().GetMode() == trouvev1.IncrementalMode_INCREMENTAL_MODE_UPSERT {
		if err := t.stage(ctx, l.when); err != nil {
			return err
		}
	} else if l.Reordered { // and the plan's INSERT would match columns by position
		write = statement{kind: kindWrite, sql: fmt.Sprintf("INSERT INTO %s (%s)\nSELECT * FROM (%s)", t.spec.Target, columnList(l.names), l.query)}
	}
	for _, column := range l.Widen {
		name := sqlname.Exact(column.Name)
		if _, err := t.query(ctx, kindPrepare, fmt.Sprintf("ALTER TABLE %s ALTER COLUMN %s SET DATA TYPE %s", t.spec.Target, name, column.Type)); err != nil {
			return err
		}
		t.notice("COLUMN_WIDENED", "widened %s to %s", name, column.Type)
	}

	err := t.transact(ctx, s, &entry, func() error {
		result, err := t.do(ctx, write)
		if err != nil {
			return err
		}
		entry.Inserted, entry.Updated = result.Changed()
		if !s.Claimed {
			return nil
		}
		// A claimed rebuild replaces the table without moving the version. Rows that
		// were chosen for the old table must not be committed to the new one.
		return t.confirm(ctx, s)
	})
	if err == nil {
		t.applied(entry)
	}
	return err
}

// stage fills the staging table, and checks that its rows can be merged.
func (t *try) stage(ctx context.Context, when trouvev1.When) error {
	t.cleanup = new(t.planned(kindCleanup, when))
	if _, err := t.do(ctx, t.planned(kindStage, when)); err != nil {
		return err
	}
	problem, err := t.checkKeys(ctx, t.spec.Staging)
	if problem != nil {
		return problem
	}
	return err
}

// checkKeys looks for the rows that a MERGE would get wrong without an error:
// it inserts all copies of a new key, and never matches a NULL one.
func (t *try) checkKeys(ctx context.Context, in sqlname.Name) (problem *failure, err error) {
	if len(t.spec.Keys) == 0 {
		return nil, nil
	}
	var names, nulls []string
	for _, key := range t.spec.Keys {
		names, nulls = append(names, key.String()), append(nulls, key.String()+" IS NULL")
	}
	keys := strings.Join(names, ", ")
	result, err := t.query(ctx, kindInspect, fmt.Sprintf(`SELECT COALESCE(SUM(IFF(_has_null, _copies, 0)), 0) AS null_rows,
    COALESCE(SUM(IFF(_copies > 1, 1, 0)), 0) AS repeated_keys, COALESCE(SUM(IFF(_copies > 1, _copies, 0)), 0) AS repeated_rows
FROM (SELECT %s AS _has_null, COUNT(*) AS _copies FROM %s GROUP BY %s)`, strings.Join(nulls, " OR "), in, keys))
	if refused(err) {
		return t.unknownKey(ctx, in, err)
	} else if err != nil {
		return nil, err
	}
	counts, err := result.Ints(3)
	if err != nil {
		return nil, err
	}

	switch nullRows, repeatedKeys, repeatedRows := counts[0], counts[1], counts[2]; {
	case nullRows > 0 && !t.spec.GetIncremental().GetNullSafeKeys():
		return fail("NULL_KEY", "the key (%s) is NULL in %s; filter such rows out, or set null_safe_keys", keys, words.Count(nullRows, "row")), nil
	case repeatedKeys > 0:
		return fail("DUPLICATE_KEY", "the key (%s) is not unique: %s share %s; keep one row for each key, for example with QUALIFY",
			keys, words.Count(repeatedRows, "row"), words.Count(repeatedKeys, "value")), nil
	default:
		return nil, nil
	}
}

// unknownKey explains a refused check by a key that the rows lack, which the
// planner cannot see without declared columns. Otherwise it returns the refusal.
func (t *try) unknownKey(ctx context.Context, in sqlname.Name, refusal error) (problem *failure, err error) {
	have, err := t.columns(ctx, in.String())
	if err != nil {
		return nil, refusal
	}
	names := columns.Names(have)
	for _, key := range t.spec.Keys {
		if !slices.Contains(names, key.Value()) {
			return fail("UNKNOWN_COLUMN", "the key %s is not a column of the query; spell it as one of %s", key, columnList(names)), nil
		}
	}
	return nil, refusal
}

func columnList(names []string) string {
	spelled := make([]string, len(names))
	for i, name := range names {
		spelled[i] = sqlname.Exact(name).String()
	}
	return strings.Join(spelled, ", ")
}
