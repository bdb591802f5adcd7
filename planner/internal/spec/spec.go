// Package spec validates one Trouve, without regard to the others, and turns
// its text into names and compiled queries.
package spec

import (
	"fmt"
	"strings"

	"github.com/trouve-sql/trouve/internal/sql/sqlname"
	"github.com/trouve-sql/trouve/planner/internal/diag"
	"github.com/trouve-sql/trouve/planner/internal/query"
	trouvev1 "github.com/trouve-sql/trouve/proto/trouve/v1"
	"github.com/trouve-sql/trouve/reason"
)

// Trouve is a parsed spec. A part that has an error is left out, so that the
// rest can still be checked.
type Trouve struct {
	Report diag.Report

	Name            sqlname.Name // zero if it is not valid
	Type            trouvev1.TrouveType
	Pandas          bool
	Warehouse, Role sqlname.Ident
	Columns         []sqlname.Ident
	DependsOn       []sqlname.Name // zero where one is not valid
	Rebuild         *query.Query
	Load            *Load // nil unless it is incremental
	Tests           []Test
	Sample          *query.Query
}

// Parse parses the Trouve at the given index of a request.
func Parse(index int, in *trouvev1.Trouve) *Trouve {
	if in == nil {
		in = &trouvev1.Trouve{}
	}
	t := &Trouve{Report: diag.Report{Trouve: in, Index: index}, Pandas: in.GetPandas()}
	t.parseName(in.GetName())
	t.parseType(in.GetType())
	if in.GetWarehouse() != "" {
		t.Warehouse = t.ident(diag.Field("warehouse"), in.GetWarehouse())
	}
	if in.GetRole() != "" {
		t.Role = t.ident(diag.Field("role"), in.GetRole())
	}
	for i, text := range in.GetDependsOn() {
		name, err := sqlname.Parse(text)
		if err != nil {
			t.Report.Error(diag.Item("depends_on", i), reason.InvalidName, err.Error(), "give a Trouve's full logical name")
		}
		t.DependsOn = append(t.DependsOn, name)
	}
	t.parseColumns(in.GetColumns())
	t.parseRunConfig(in.GetRunConfig())
	t.parseSQL(in)
	t.parseTests(in)
	return t
}

// String returns the logical name, as plans spell it.
func (t *Trouve) String() string { return t.Report.Name }

// IsSource reports whether something else loads the table.
func (t *Trouve) IsSource() bool { return t.Type == trouvev1.TrouveType_TROUVE_TYPE_SOURCE }

// IsView reports whether the Trouve is a view.
func (t *Trouve) IsView() bool { return t.Type == trouvev1.TrouveType_TROUVE_TYPE_VIEW }

// BuildQueries returns the queries that build the Trouve. Any may be nil.
func (t *Trouve) BuildQueries() [3]*query.Query {
	if t.Load == nil {
		return [3]*query.Query{t.Rebuild}
	}
	return [3]*query.Query{t.Rebuild, t.Load.Query, t.Load.Join}
}

func (t *Trouve) parseName(text string) {
	name, err := sqlname.Parse(text)
	if err != nil {
		t.Report.Error(diag.Field("name"), reason.InvalidName, err.Error(), "name the Trouve database.schema.table")
		return
	}
	t.Name, t.Report.Name = name, name.String()
}

func (t *Trouve) parseType(kind trouvev1.TrouveType) {
	switch kind {
	case trouvev1.TrouveType_TROUVE_TYPE_VIEW, trouvev1.TrouveType_TROUVE_TYPE_SOURCE:
		t.Type = kind
	case trouvev1.TrouveType_TROUVE_TYPE_TABLE, trouvev1.TrouveType_TROUVE_TYPE_UNSPECIFIED:
		t.Type = trouvev1.TrouveType_TROUVE_TYPE_TABLE
	default:
		t.Type = trouvev1.TrouveType_TROUVE_TYPE_TABLE
		t.Report.Error(diag.Field("type"), reason.InvalidField, fmt.Sprintf("%d is not a type of Trouve", kind), "use table, view or source")
	}
	if t.Pandas && (t.IsSource() || t.IsView()) {
		t.Report.Error(diag.Field("type"), reason.InvalidField, "a pandas Trouve must be a table", "remove its type")
	}
	if !t.IsSource() && strings.HasPrefix(t.Name.Table.Value(), "_TROUVE_") {
		t.Report.Error(diag.Field("name"), reason.InvalidName, "names that start with _trouve_ are kept for ledgers", "rename the Trouve")
	}
}

func (t *Trouve) parseSQL(in *trouvev1.Trouve) {
	if t.IsSource() || t.Pandas {
		message, fix := "a source has no SQL", "remove the query, or make the Trouve a table or view"
		if t.Pandas {
			message, fix = "a pandas Trouve has no SQL", "keep either the query or df_fn"
		}
		if !isBlank(in.GetSql()) {
			t.Report.Error(diag.Field("sql"), reason.InvalidField, message, fix)
		} else if !isBlank(in.GetIncrementalSql()) {
			t.Report.Error(diag.Field("incremental_sql"), reason.InvalidField, message, fix)
		}
		return
	}
	if isBlank(in.GetSql()) {
		t.Report.Error(diag.Field("sql"), reason.InvalidField, "a table or view needs a query",
			"write its SELECT, or set the type to source if something else loads it")
		return
	}

	o := query.Options{Field: "sql", Self: t.Name, Digest: t.Load != nil, NotIncremental: t.Load == nil}
	t.Rebuild = query.Compile(in.GetSql(), o, &t.Report)
	if t.Load == nil {
		if !isBlank(in.GetIncrementalSql()) {
			t.Report.Warn(diag.Field("incremental_sql"), reason.UnusedMacro, "incremental_sql never runs, because this Trouve is not incremental",
				"set `incremental` or `run_config`, or remove it")
		}
		return
	}
	switch o.Incremental = true; {
	case !isBlank(in.GetIncrementalSql()):
		o.Field = "incremental_sql"
		t.Load.Query = query.Compile(in.GetIncrementalSql(), o, &t.Report)
	case t.Rebuild == nil || t.Rebuild.HasIf():
		t.Load.Query = query.Compile(in.GetSql(), o, &t.Report)
	default:
		t.Load.Query = t.Rebuild
	}
}

// ident parses the name of a column, role or warehouse. It is zero if the name
// is not valid.
func (t *Trouve) ident(at diag.Place, text string) sqlname.Ident {
	name, err := sqlname.ParseIdent(text)
	if err != nil {
		t.Report.Error(at, reason.InvalidName, err.Error(), "write the name as in SQL")
	}
	return name
}

func isBlank(text string) bool { return strings.TrimSpace(text) == "" }
