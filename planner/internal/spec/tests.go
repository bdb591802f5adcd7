package spec

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/trouve-sql/trouve/internal/sql/sqlname"
	"github.com/trouve-sql/trouve/planner/internal/diag"
	"github.com/trouve-sql/trouve/planner/internal/query"
	trouvev1 "github.com/trouve-sql/trouve/proto/trouve/v1"
	"github.com/trouve-sql/trouve/reason"
)

// TestKind says what a data test checks.
type TestKind uint8

// The kinds of test.
const (
	Unique   TestKind = iota // No two rows agree in all the Columns.
	NotNull                  // The one column is never NULL.
	RowCount                 // The number of rows is within Min and Max.
	SQL                      // The Query has no rows.
)

// Test is a parsed data test.
type Test struct {
	Name     string // It is unique in its Trouve.
	Kind     TestKind
	Columns  []sqlname.Ident
	Min, Max *int64
	Query    *query.Query
}

// NeedsEveryRow reports whether the test means nothing on a sample.
func (t Test) NeedsEveryRow() bool { return t.Kind == RowCount || t.Kind == SQL }

func (t *Trouve) parseTests(in *trouvev1.Trouve) {
	uses := map[string]int{}
	for i, declared := range in.GetTests() {
		if t.Report.Full() {
			return
		}
		test, ok := t.parseTest(diag.Item("tests", i).Field, declared)
		if !ok {
			continue
		}
		test.Name = uniqueName(cmp.Or(declared.GetName(), test.Name), uses)
		t.Tests = append(t.Tests, test)
	}
	if !isBlank(in.GetSampleSql()) {
		t.Sample = t.compile(in.GetSampleSql(), query.Options{Field: "sample_sql"})
	}
}

// uniqueName returns name, with a number if it is taken already, and counts it in uses.
func uniqueName(name string, uses map[string]int) string {
	for {
		uses[name]++
		if uses[name] == 1 {
			return name
		}
		name = fmt.Sprintf("%s#%d", name, uses[name])
	}
}

// parseTest returns a test under its default name, or false if it has an error.
func (t *Trouve) parseTest(field string, in *trouvev1.DataTest) (Test, bool) {
	switch kind := in.GetKind().(type) {
	case *trouvev1.DataTest_Unique:
		return t.columnTest(Unique, "unique", []string{kind.Unique.GetColumn()}, only(field+".unique.column"))
	case *trouvev1.DataTest_NotNull:
		return t.columnTest(NotNull, "not_null", []string{kind.NotNull.GetColumn()}, only(field+".not_null.column"))
	case *trouvev1.DataTest_UniqueColumns:
		field += ".unique_columns.columns"
		if len(kind.UniqueColumns.GetColumns()) < 2 {
			return t.badTest(field, "unique_columns needs at least 2 columns", "add a column, or use unique")
		}
		return t.columnTest(Unique, "unique_columns", kind.UniqueColumns.GetColumns(), itemsOf(field))
	case *trouvev1.DataTest_RowCount:
		return t.rowCountTest(field+".row_count", cmp.Or(kind.RowCount, &trouvev1.RowCountTest{}))
	case *trouvev1.DataTest_Sql:
		field += ".sql.sql"
		if isBlank(kind.Sql.GetSql()) {
			return t.badTest(field, "a sql test needs a query", "select the rows that are wrong")
		}
		q := t.compile(kind.Sql.GetSql(), query.Options{Field: field})
		return Test{Name: "sql", Kind: SQL, Query: q}, q != nil
	default:
		return t.badTest(field, "this test has no kind", "use unique, not_null, unique_columns, row_count or sql")
	}
}

func (t *Trouve) columnTest(kind TestKind, label string, names []string, place func(int) diag.Place) (Test, bool) {
	columns := t.columnList(names, nil, place)
	name := label + "(" + strings.Join(names, ", ") + ")"
	return Test{Name: name, Kind: kind, Columns: columns}, len(columns) == len(names)
}

func (t *Trouve) rowCountTest(field string, in *trouvev1.RowCountTest) (Test, bool) {
	switch {
	case in.MinRows == nil && in.MaxRows == nil:
		return t.badTest(field, "row_count has no bound", "set min_rows, max_rows or both")
	case in.GetMinRows() < 0:
		return t.badTest(field+".min_rows", "min_rows is negative", "use 0 or more")
	case in.MaxRows != nil && in.GetMaxRows() < in.GetMinRows():
		return t.badTest(field+".max_rows",
			fmt.Sprintf("max_rows is below %d, so the test cannot pass", in.GetMinRows()), "raise it")
	}
	return Test{Name: "row_count", Kind: RowCount, Min: in.MinRows, Max: in.MaxRows}, true
}

func (t *Trouve) badTest(field, message, fix string) (Test, bool) {
	t.Report.Error(diag.Field(field), reason.InvalidTest, message, fix)
	return Test{}, false
}
