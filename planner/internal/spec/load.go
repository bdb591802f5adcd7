package spec

import (
	"fmt"
	"slices"

	"github.com/trouve-sql/trouve/internal/sql/sqlname"
	"github.com/trouve-sql/trouve/planner/internal/diag"
	"github.com/trouve-sql/trouve/planner/internal/query"
	trouvev1 "github.com/trouve-sql/trouve/proto/trouve/v1"
	"github.com/trouve-sql/trouve/reason"
)

// Load is how an incremental table takes its rows.
type Load struct {
	Mode        trouvev1.IncrementalMode
	Query       *query.Query // It is the query with the macro on.
	AutoRebuild bool

	// The rest is for an UPSERT, which has either Keys or Join.
	Keys           []sqlname.Ident
	Join           *query.Query
	NullSafeKeys   bool
	ByName         bool // Every column of the query is written, and the two lists are not used.
	Update, Insert []sqlname.Ident
	// AllowedColumns is set if the load writes only the declared columns, and the user
	// has not chosen which to insert. The values of any other column would then be lost.
	AllowedColumns []sqlname.Ident
}

func (t *Trouve) parseRunConfig(in *trouvev1.Trouve) {
	c := in.GetRunConfig()
	switch c.GetRunMode() {
	case trouvev1.RunMode_RUN_MODE_UNSPECIFIED, trouvev1.RunMode_RUN_MODE_FULL_REFRESH:
		const subject, fix = "a full refresh", "set run_mode to incremental, or remove it"
		hasMode := c.GetIncrementalMode() != trouvev1.IncrementalMode_INCREMENTAL_MODE_UNSPECIFIED
		t.rejectIfSet(hasMode, "incremental_mode", subject, fix)
		t.rejectIfSet(c.GetAutoRebuild(), "auto_rebuild", subject, fix)
		t.rejectUpsertSettings(c, subject, fix)
	case trouvev1.RunMode_RUN_MODE_INCREMENTAL:
		t.parseLoad(in)
	default:
		t.badConfig("run_mode", fmt.Sprintf("%d is not a run mode", c.GetRunMode()), "use full_refresh or incremental")
	}
}

func (t *Trouve) parseLoad(in *trouvev1.Trouve) {
	c := in.GetRunConfig()
	t.Load = &Load{Mode: c.GetIncrementalMode(), AutoRebuild: c.GetAutoRebuild(), NullSafeKeys: c.GetNullSafeKeys()}
	if t.IsView() || t.IsSource() || t.Pandas {
		t.badConfig("run_mode", "only a table that SQL builds can be incremental",
			"remove run_config, or make the Trouve such a table")
	}
	switch t.Load.Mode {
	case trouvev1.IncrementalMode_INCREMENTAL_MODE_APPEND:
		t.rejectUpsertSettings(c, "an APPEND", "set incremental_mode to upsert, or remove it")
	case trouvev1.IncrementalMode_INCREMENTAL_MODE_UPSERT:
		t.parseUpsert(in)
	default:
		t.RejectIncrementalMode()
	}
}

// RejectIncrementalMode reports that the Trouve's incremental mode is not a known one.
func (t *Trouve) RejectIncrementalMode() {
	t.badConfig("incremental_mode", "an incremental Trouve needs an incremental_mode", "set it to append or upsert")
}

func (t *Trouve) parseUpsert(in *trouvev1.Trouve) {
	c := in.GetRunConfig()
	hasKeys := len(c.GetPrimaryKeyColumns()) > 0
	hasJoin := !isBlank(c.GetJoinSql())
	hasUpdateKey := c.GetUpdateKey() != ""
	declared := setOf(t.Columns)
	const keepOne = "keep one of primary_key_columns, join_sql and update_key"
	switch {
	case hasKeys:
		t.rejectIfSet(hasJoin, "join_sql", "an UPSERT with primary_key_columns", keepOne)
		t.rejectIfSet(hasUpdateKey, "update_key", "an UPSERT with primary_key_columns", keepOne)
		t.Load.Keys = t.columnList(c.GetPrimaryKeyColumns(), declared, itemsOf("run_config.primary_key_columns"))
	case hasJoin:
		t.rejectIfSet(hasUpdateKey, "update_key", "an UPSERT with join_sql", keepOne)
		t.rejectIfSet(c.GetNullSafeKeys(), "null_safe_keys", "an UPSERT with join_sql",
			"write IS NOT DISTINCT FROM in join_sql")
		t.Load.Join = t.compile(c.GetJoinSql(), query.Options{Field: "run_config.join_sql", MacroOn: true})
	case hasUpdateKey:
		t.rejectIfSet(c.GetUpsertConfig() != nil, "upsert_config", "an UPSERT with update_key",
			"use primary_key_columns, and declare the columns")
		t.Load.Keys = t.columnList([]string{c.GetUpdateKey()}, declared, only("run_config.update_key"))
		t.Load.ByName = true
		return
	default:
		t.badConfig("primary_key_columns", "an UPSERT needs a way to match rows",
			"list at least one of primary_key_columns, or set join_sql or update_key")
		return
	}
	if len(in.GetColumns()) == 0 {
		t.Report.Error(diag.Field("run_config"), reason.InvalidRunConfig,
			"an UPSERT on primary_key_columns or join_sql needs columns",
			"declare the columns, or use update_key, which needs none")
	}
	t.parseUpsertColumns(c.GetUpsertConfig(), declared)
}

func (t *Trouve) parseUpsertColumns(c *trouvev1.UpsertConfig, declared columnSet) {
	if update := c.GetUpdateColumns(); update != nil {
		t.Load.Update = t.columnList(update.GetNames(), declared,
			itemsOf("run_config.upsert_config.update_columns.names"))
	} else {
		keys := setOf(t.Load.Keys)
		isKey := func(column sqlname.Ident) bool { return keys[column.Value()] }
		t.Load.Update = slices.DeleteFunc(slices.Clone(t.Columns), isKey)
	}

	insert := c.GetInsertColumns()
	if insert == nil {
		t.Load.Insert = t.Columns
		t.Load.AllowedColumns = t.Columns
		return
	}
	const field = "upsert_config.insert_columns"
	if len(insert.GetNames()) == 0 {
		t.badConfig(field, "insert_columns is empty", "list the columns, or remove it to insert them all")
		return
	}
	t.Load.Insert = t.columnList(insert.GetNames(), declared, itemsOf("run_config."+field+".names"))
	inserted := setOf(t.Load.Insert)
	for _, key := range t.Load.Keys {
		if !inserted[key.Value()] {
			t.badConfig(field,
				fmt.Sprintf("insert_columns leaves out the key %s, so every run would insert its rows again", key),
				"add the key")
		}
	}
}

func (t *Trouve) rejectUpsertSettings(c *trouvev1.RunConfig, subject, fix string) {
	t.rejectIfSet(len(c.GetPrimaryKeyColumns()) > 0, "primary_key_columns", subject, fix)
	t.rejectIfSet(!isBlank(c.GetJoinSql()), "join_sql", subject, fix)
	t.rejectIfSet(c.GetUpsertConfig() != nil, "upsert_config", subject, fix)
	t.rejectIfSet(c.GetUpdateKey() != "", "update_key", subject, fix)
	t.rejectIfSet(c.GetNullSafeKeys(), "null_safe_keys", subject, fix)
}

// rejectIfSet reports a setting that is present where it has no meaning.
func (t *Trouve) rejectIfSet(present bool, field, subject, fix string) {
	if present {
		t.badConfig(field, subject+" takes no "+field, fix)
	}
}

func (t *Trouve) badConfig(field, message, fix string) {
	t.Report.Error(diag.Field("run_config."+field), reason.InvalidRunConfig, message, fix)
}
