// Package ledger writes and reads the SQL of a target's ledger: the table, in
// the warehouse itself, that says which loads the target has had.
//
// A ledger has one version row, whose run_id is NULL, and an entry for each step
// that has loaded or rebuilt the target. Whoever writes the target first moves
// the version from the value that they read, in the same transaction. That
// UPDATE takes the table's lock and fails for all but one of several racers, so
// what the winner read before is still true when it commits.
//
// The table's columns and the words in them are a stored format.
package ledger

import (
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/trouve-sql/trouve/executor/internal/plan"
	"github.com/trouve-sql/trouve/internal/snowflake"
	"github.com/trouve-sql/trouve/internal/sql/sqllex"
	"github.com/trouve-sql/trouve/internal/sql/sqlname"
	trouvev1 "github.com/trouve-sql/trouve/proto/trouve/v1"
)

const (
	modePrefix   = "STEP_MODE_"
	reasonPrefix = "MODE_REASON_"
)

// Ledger is a target's ledger as one step of one run uses it.
type Ledger struct {
	table sqlname.Name
	// These are SQL literals.
	runID, trouve, digest, sqlDigest string
}

// New returns the ledger of an incremental step.
func New(runID string, step *plan.Step) Ledger {
	return Ledger{
		table:     step.Ledger,
		runID:     sqllex.Literal(runID),
		trouve:    sqllex.Literal(step.Trouve.Canonical()),
		digest:    sqllex.Literal(step.LedgerDigest()),
		sqlDigest: sqllex.Literal(step.GetIncremental().GetSqlDigest()),
	}
}

// State is what a step needs to know before it writes.
type State struct {
	Version int64
	// SQLDigest is that of the SQL that last rebuilt the target, or "" if unknown.
	SQLDigest   string
	TargetEmpty bool
	// RebuildClaimed says that some step's rebuild is unfinished, and may yet replace
	// the target.
	RebuildClaimed bool
	// Entry is this step's own entry, or nil.
	Entry *Entry
}

// Entry records one step's write.
type Entry struct {
	// Finished is false while a rebuild is only claimed.
	Finished bool
	// Version is the version to which the step moved the ledger as it added the entry.
	Version int64
	// Digest is that of the statements that made the entry. It is set when reading.
	Digest            string
	Mode              trouvev1.StepMode
	Reason            trouvev1.ModeReason
	Inserted, Updated int64
	Time              time.Time
}

// IsLastWrite reports whether nothing has written the target since the step's entry.
func (s State) IsLastWrite() bool {
	version := s.Entry.Version
	if s.Entry.Finished && s.Entry.Mode == trouvev1.StepMode_STEP_MODE_REBUILD {
		version++ // Finishing a rebuild moves the version once more.
	}
	return s.Version == version
}

// Create returns the statement that makes the ledger with its version row. It is
// one statement so that no ledger is ever seen without that row.
func (l Ledger) Create() string {
	return "CREATE TABLE IF NOT EXISTS " + l.table.String() + ` AS SELECT
    NULL::VARCHAR AS run_id, NULL::VARCHAR AS trouve, 0::NUMBER(38,0) AS version,
    NULL::VARCHAR AS state, NULL::VARCHAR AS digest, NULL::VARCHAR AS sql_digest,
    NULL::VARCHAR AS mode, NULL::VARCHAR AS reason,
    NULL::NUMBER(38,0) AS rows_inserted, NULL::NUMBER(38,0) AS rows_updated,
    NULL::TIMESTAMP_NTZ AS recorded_at`
}

// Read returns the query whose result [Ledger.Parse] takes. If target is not nil
// the same query, and so the same snapshot, tells whether that is empty.
func (l Ledger) Read(target *sqlname.Name) string {
	hasRows := "0"
	if target != nil {
		hasRows = "(SELECT COUNT(*) FROM (SELECT 1 FROM " + target.String() + " LIMIT 1))"
	}
	return fmt.Sprintf(`SELECT v.version, v.sql_digest, %[2]s AS has_rows,
    (SELECT COUNT(*) FROM %[1]s WHERE state = 'begun') AS claims,
    e.state, e.version AS entry_version, e.digest, e.mode, e.reason, e.rows_inserted, e.rows_updated, e.recorded_at
FROM %[1]s AS v LEFT JOIN %[1]s AS e ON %[3]s
WHERE v.run_id IS NULL`, l.table, hasRows, l.isOwnEntry("e."))
}

// isOwnEntry returns the condition that finds this step's entry. An account can give
// every text column a collation that ignores case, and r1 and R1 are still two runs, so
// the condition removes any collation.
func (l Ledger) isOwnEntry(qualifier string) string {
	return fmt.Sprintf("COLLATE(%[1]srun_id, '') = %[2]s AND COLLATE(%[1]strouve, '') = %[3]s", qualifier, l.runID, l.trouve)
}

// Parse reads the result of [Ledger.Read].
func (l Ledger) Parse(r *snowflake.Result) (State, error) {
	version, err := strconv.ParseInt(r.Text(0, "version"), 10, 64)
	if len(r.Rows) != 1 || err != nil {
		return State{}, fmt.Errorf("the ledger %s should have one row whose run_id is NULL, and one entry for a step; "+
			"restore it, or drop it and rebuild the table", l.table)
	}
	state := State{
		Version:        version,
		SQLDigest:      r.Text(0, "sql_digest"),
		TargetEmpty:    r.Text(0, "has_rows") == "0",
		RebuildClaimed: r.Text(0, "claims") != "0",
	}
	if r.Text(0, "state") == "" {
		return state, nil
	}

	number := func(column string) int64 {
		n, _ := strconv.ParseInt(r.Text(0, column), 10, 64) // The counts of a rebuild are NULL, and read as 0.
		return n
	}
	state.Entry = &Entry{
		Finished: r.Text(0, "state") == "finished",
		Version:  number("entry_version"),
		Digest:   r.Text(0, "digest"),
		Mode:     trouvev1.StepMode(trouvev1.StepMode_value[modePrefix+strings.ToUpper(r.Text(0, "mode"))]),
		Reason:   trouvev1.ModeReason(trouvev1.ModeReason_value[reasonPrefix+strings.ToUpper(r.Text(0, "reason"))]),
		Inserted: number("rows_inserted"),
		Updated:  number("rows_updated"),
	}
	state.Entry.Time, err = time.Parse(snowflake.TimestampLayout, r.Text(0, "recorded_at"))
	return state, err
}

// Advance returns the compare-and-set. It updates one row if the ledger is still
// at the given version, and none otherwise. A table that was built without a
// ledger is taken to have been built by this step's SQL.
func (l Ledger) Advance(from int64) string {
	return fmt.Sprintf("UPDATE %s SET version = version + 1, sql_digest = COALESCE(sql_digest, %s) WHERE run_id IS NULL AND version = %d",
		l.table, l.sqlDigest, from)
}

// Insert returns the statement that adds this step's entry. If the condition is not
// empty, the statement adds the entry only if it holds.
func (l Ledger) Insert(e Entry, condition string) string {
	state, counts := "begun", "NULL, NULL"
	if e.Finished {
		state, counts = "finished", fmt.Sprintf("%d, %d", e.Inserted, e.Updated)
	}
	mode := strings.ToLower(strings.TrimPrefix(e.Mode.String(), modePrefix))
	why := strings.ToLower(strings.TrimPrefix(e.Reason.String(), reasonPrefix))
	recordedAt := e.Time.UTC().Truncate(time.Microsecond).Format(snowflake.TimestampLayout)
	values := fmt.Sprintf("%s, %s, %d, '%s', %s, %s, '%s', '%s', %s, '%s'",
		l.runID, l.trouve, e.Version, state, l.digest, l.sqlDigest, mode, why, counts, recordedAt)

	insert := "INSERT INTO " + l.table.String() +
		" (run_id, trouve, version, state, digest, sql_digest, mode, reason, rows_inserted, rows_updated, recorded_at)\n"
	if condition == "" {
		return insert + "VALUES (" + values + ")"
	}
	return insert + "SELECT " + values + "\nWHERE " + condition
}

// Delete returns the statement that removes this step's entry.
func (l Ledger) Delete() string {
	return fmt.Sprintf("DELETE FROM %s WHERE %s", l.table, l.isOwnEntry(""))
}

// FinishRebuild returns the statement that marks this step's claim as finished
// and moves the version again, so that a load which was prepared against the old
// table starts over.
func (l Ledger) FinishRebuild() string {
	return fmt.Sprintf(`UPDATE %s SET version = IFF(run_id IS NULL, version + 1, version),
    state = IFF(run_id IS NULL, NULL, 'finished'), sql_digest = %s
WHERE run_id IS NULL OR (%s)`, l.table, l.sqlDigest, l.isOwnEntry(""))
}
