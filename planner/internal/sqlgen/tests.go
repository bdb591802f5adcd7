package sqlgen

import (
	"fmt"

	"github.com/trouve-sql/trouve/internal/sql/sqlname"
	"github.com/trouve-sql/trouve/planner/internal/spec"
)

// sampleRows is the size of the default sample.
const sampleRows = 1000

// Sample returns the query for the default sample of a table.
func Sample(table sqlname.Name) string {
	return fmt.Sprintf("SELECT * FROM %s LIMIT %d", table, sampleRows)
}

// Subquery returns a query as something to select from.
func Subquery(query string) string { return "(\n" + query + "\n)" }

// Test returns the query for the number of rows that fail a test. The rows come
// from a table or a [Subquery]; for a SQL test, from the test's own query.
func Test(test spec.Test, rows string) string {
	switch test.Kind {
	case spec.Unique:
		return fmt.Sprintf("SELECT COALESCE(SUM(trouve_copies), 0) FROM (\n"+
			"SELECT COUNT(*) AS trouve_copies FROM %s GROUP BY %s HAVING COUNT(*) > 1\n)", rows, each(test.Columns, "#", ", "))
	case spec.NotNull:
		return fmt.Sprintf("SELECT COUNT(*) FROM %s WHERE %s IS NULL", rows, test.Columns[0])
	case spec.RowCount:
		gaps := "0"
		if test.Min != nil {
			gaps += fmt.Sprintf(", %d - COUNT(*)", *test.Min)
		}
		if test.Max != nil {
			gaps += fmt.Sprintf(", COUNT(*) - %d", *test.Max)
		}
		return fmt.Sprintf("SELECT GREATEST(%s) FROM %s", gaps, rows)
	default:
		return "SELECT COUNT(*) FROM " + rows
	}
}
