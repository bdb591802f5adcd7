package spec

import (
	"fmt"
	"strings"

	"github.com/trouve-sql/trouve/internal/sql/sqlname"
	"github.com/trouve-sql/trouve/internal/text/suggest"
	"github.com/trouve-sql/trouve/planner/internal/diag"
	trouvev1 "github.com/trouve-sql/trouve/proto/trouve/v1"
	"github.com/trouve-sql/trouve/reason"
)

// columnSet holds columns by the names that Snowflake compares.
type columnSet map[string]bool

func setOf(columns []sqlname.Ident) columnSet {
	set := make(columnSet, len(columns))
	for _, column := range columns {
		set[column.Value()] = true
	}
	return set
}

func (t *Trouve) parseColumns(columns []*trouvev1.Column) {
	names := make([]string, len(columns))
	for i, column := range columns {
		names[i] = column.GetName()
	}
	place := func(i int) diag.Place { return diag.Field(fmt.Sprintf("columns[%d].name", i)) }
	t.Columns = t.columnList(names, nil, place)
}

// columnList parses a list of distinct columns. Each must be among the declared
// ones, unless there are none.
func (t *Trouve) columnList(names []string, declared columnSet, place func(int) diag.Place) []sqlname.Ident {
	columns := make([]sqlname.Ident, 0, len(names))
	seen := columnSet{}
	for i, text := range names {
		column, err := sqlname.ParseIdent(text)
		switch {
		case t.Report.Full():
			return columns
		case err != nil:
			t.Report.Error(place(i), reason.InvalidName, err.Error(), "write the name as in SQL")
		case seen[column.Value()]:
			t.Report.Error(place(i), reason.DuplicateColumn, fmt.Sprintf("the column %s is listed twice", column),
				"remove one")
		case len(declared) > 0 && !declared[column.Value()]:
			t.Report.Error(place(i), reason.UnknownColumn, fmt.Sprintf("%s is not among the declared columns", column),
				t.columnFix(column))
		default:
			seen[column.Value()] = true
			columns = append(columns, column)
		}
	}
	return columns
}

// columnFix returns advice for a column that is not among the declared ones.
func (t *Trouve) columnFix(unknown sqlname.Ident) string {
	spellings := make([]string, len(t.Columns))
	for i, column := range t.Columns {
		if strings.EqualFold(column.Value(), unknown.Value()) {
			return fmt.Sprintf("it differs only in case from %[1]s: spell it so (in YAML, '%[1]s')", column)
		}
		spellings[i] = column.String()
	}
	if nearest := suggest.Nearest(unknown.String(), spellings); nearest != "" {
		return "did you mean " + nearest + "?"
	}
	return "add it to columns"
}

// itemsOf returns the places of the elements of a list.
func itemsOf(field string) func(int) diag.Place {
	return func(i int) diag.Place { return diag.Item(field, i) }
}

// only returns the place of a field that is read as a list of one.
func only(field string) func(int) diag.Place {
	return func(int) diag.Place { return diag.Field(field) }
}
