// Package columns compares the columns of a query with those of a table.
package columns

import (
	"fmt"
	"slices"
	"strings"

	"github.com/trouve-sql/trouve/internal/snowflake"
	"github.com/trouve-sql/trouve/internal/sql/sqlname"
)

const maxPrecision = 38

// Comparison says what it takes to load a query's rows into a table.
type Comparison struct {
	// Changes describes each difference that only a rebuild can mend.
	Changes []string
	// Widen lists the table's columns that are too small, with the type they need.
	Widen []snowflake.Column
	// Reordered says that the query has the table's columns in another order.
	Reordered bool
}

// Compare matches the columns by name.
func Compare(query, table []snowflake.Column) Comparison {
	queryNames, tableNames := Names(query), Names(table)
	c := Comparison{Changes: DiffNames(queryNames, tableNames, "the table"), Reordered: !slices.Equal(queryNames, tableNames)}
	for _, q := range query {
		i := slices.Index(tableNames, q.Name)
		if i < 0 {
			continue
		}
		switch needed, ok := holding(table[i].Type, q.Type); {
		case !ok:
			c.Changes = append(c.Changes, fmt.Sprintf("%s is %s in the query and %s in the table", sqlname.Exact(q.Name), q.Type, table[i].Type))
		case needed != table[i].Type:
			c.Widen = append(c.Widen, snowflake.Column{Name: q.Name, Type: needed})
		}
	}
	return c
}

// holding returns the type to which a column can be altered so that it holds the
// incoming values as they are, or false if there is none.
func holding(column, incoming snowflake.Type) (snowflake.Type, bool) {
	if column.Name != incoming.Name || incoming.Scale > column.Scale {
		return column, false
	}
	switch column.Name {
	case "VARCHAR":
		column.Size = max(column.Size, incoming.Size)
	case "NUMBER":
		wholeDigits := incoming.Size - incoming.Scale
		column.Size = max(column.Size, min(wholeDigits+column.Scale, maxPrecision))
	default:
		return column, incoming.Size <= column.Size
	}
	return column, true
}

// Names returns the names of the columns, as Snowflake stores them.
func Names(columns []snowflake.Column) []string {
	names := make([]string, len(columns))
	for i, column := range columns {
		names[i] = column.Name
	}
	return names
}

// DiffNames describes how the names of a query's columns differ from some other
// names, apart from their order.
func DiffNames(query, other []string, otherIs string) []string {
	var changes []string
	missing := slices.DeleteFunc(slices.Clone(other), func(name string) bool { return slices.Contains(query, name) })
	for _, name := range query {
		if slices.Contains(other, name) {
			continue
		}
		i := slices.IndexFunc(missing, func(m string) bool { return strings.EqualFold(m, name) })
		if i < 0 {
			changes = append(changes, fmt.Sprintf("%s is in the query but not in %s", sqlname.Exact(name), otherIs))
			continue
		}
		changes = append(changes, fmt.Sprintf("%s in the query differs only in case from %s in %s", sqlname.Exact(name), sqlname.Exact(missing[i]), otherIs))
		missing = slices.Delete(missing, i, i+1)
	}
	for _, name := range missing {
		changes = append(changes, fmt.Sprintf("%s is in %s but not in the query", sqlname.Exact(name), otherIs))
	}
	return changes
}
