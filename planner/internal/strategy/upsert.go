package strategy

import (
	"github.com/trouve-sql/trouve/internal/sql/sqlname"
	"github.com/trouve-sql/trouve/planner/internal/spec"
	"github.com/trouve-sql/trouve/planner/internal/sqlgen"
	trouvev1 "github.com/trouve-sql/trouve/proto/trouve/v1"
	"github.com/trouve-sql/trouve/reason"
)

// upsert stages the query's rows, updates the target's rows that they match, and
// inserts the rest.
type upsert struct{}

func (upsert) Warn(*spec.Trouve) {}

func (upsert) Write(step *trouvev1.Step, in Input) {
	load := in.Load
	step.Incremental.Staging = in.Staging.String()
	step.Incremental.KeyColumns = sqlname.Spellings(load.Keys)
	step.Incremental.NullSafeKeys = load.NullSafeKeys
	step.Incremental.AllowedColumns = sqlname.Spellings(load.AllowedColumns)

	// A rebuild can hold any keys, but the user should hear now of those that a later
	// load would refuse.
	writeBuild(step, in, trouvev1.When_WHEN_REBUILD)
	for _, check := range keyChecks(load, in.Target, trouvev1.When_WHEN_REBUILD) {
		check.Warning = true
		check.Message = "incremental runs will fail on rows like these: " + check.Message
		step.Checks = append(step.Checks, check)
	}

	merge := sqlgen.MergeOptions{On: in.Join, AllByName: load.ByName, Update: load.Update, Insert: load.Insert}
	if len(load.Keys) > 0 {
		merge.On = sqlgen.KeysMatch(load.Keys, load.NullSafeKeys)
	}
	for _, c := range in.Cases {
		step.Statements = append(step.Statements,
			statement(kindStage, c.When, sqlgen.Create(in.Staging, c.Rows, sqlgen.CreateOptions{Kind: sqlgen.Table})),
			statement(kindWrite, c.When, sqlgen.Merge(in.Target, in.Staging, merge)),
			statement(kindCleanup, c.When, sqlgen.Drop(sqlgen.Table, in.Staging)),
		)
		step.Checks = append(step.Checks, keyChecks(load, in.Staging, c.When)...)
	}
}

// keyChecks returns the checks for the rows of a table that a MERGE would get wrong
// without an error: it never matches a NULL key, and it inserts every copy of a new key.
func keyChecks(load *spec.Load, table sqlname.Name, when trouvev1.When) []*trouvev1.Check {
	if len(load.Keys) == 0 {
		return nil
	}
	var checks []*trouvev1.Check
	key := "the key (" + sqlgen.List(load.Keys) + ")"
	rows := sqlgen.AllRows(table)
	if !load.NullSafeKeys {
		checks = append(checks, &trouvev1.Check{
			Sql: sqlgen.CountNulls(rows, load.Keys).SQL, When: when, Reason: reason.NullKey,
			Message: key + " is NULL in {rows}; filter such rows out, or set null_safe_keys",
		})
		rows = sqlgen.WithoutNulls(rows, load.Keys) // Such rows are not reported a second time.
	}
	return append(checks, &trouvev1.Check{
		Sql: sqlgen.CountRepeats(rows, load.Keys).SQL, When: when, Reason: reason.DuplicateKey,
		Message: key + " is not unique in {rows}; keep one row for each key, for example with QUALIFY",
	})
}
