// Package columns compares the columns of a query with those of a table.
package columns

import (
	"slices"

	"github.com/trouve-sql/trouve/internal/snowflake"
)

const (
	maxPrecision = 38
	// Snowflake describes text and binary expressions of unknown length as longer than
	// the columns that CREATE TABLE AS makes for them. These are those columns' sizes.
	storedTextSize   = 16 << 20
	storedBinarySize = 8 << 20
)

// Comparison says what it takes to load a query's rows into a table.
type Comparison struct {
	// Added lists the columns that only the query has, and Removed those that only the
	// table has.
	Added, Removed []snowflake.Column
	// Retyped lists the columns whose values the table could not hold unchanged.
	Retyped []Retyped
	// Widened lists the table's columns that are too small, with the type they need.
	Widened []snowflake.Column
	// Reordered says that the two lists of names are not equal, place by place.
	Reordered bool
}

// Retyped is a column with two types.
type Retyped struct {
	Name             string
	InQuery, InTable snowflake.Type
}

// Fits reports whether the rows can be loaded, once the Widened columns are widened.
func (c Comparison) Fits() bool { return len(c.Added)+len(c.Removed)+len(c.Retyped) == 0 }

// Compare matches the columns by name.
func Compare(query, table []snowflake.Column) Comparison {
	queryNames, tableNames := Names(query), Names(table)
	c := Comparison{Reordered: !slices.Equal(queryNames, tableNames)}
	for _, incoming := range query {
		i := slices.Index(tableNames, incoming.Name)
		if i < 0 {
			c.Added = append(c.Added, incoming)
			continue
		}
		existing := table[i].Type
		needed, possible := widenedType(existing, incoming.Type)
		switch {
		case !possible:
			c.Retyped = append(c.Retyped, Retyped{Name: incoming.Name, InQuery: incoming.Type, InTable: existing})
		case needed != existing:
			c.Widened = append(c.Widened, snowflake.Column{Name: incoming.Name, Type: needed})
		}
	}
	for _, existing := range table {
		if !slices.Contains(queryNames, existing.Name) {
			c.Removed = append(c.Removed, existing)
		}
	}
	return c
}

// widenedType returns the type to which a column can be altered so that it holds the
// incoming values unchanged. It returns false if there is none.
func widenedType(column, incoming snowflake.Type) (snowflake.Type, bool) {
	if column.Name != incoming.Name || column.Fields != incoming.Fields || incoming.Scale > column.Scale {
		return column, false
	}
	// A value that is still too long or too large after this fails the load with an
	// error. Only decimals and fractions of a second are lost without one.
	switch column.Name {
	case "VARCHAR":
		column.Size = max(column.Size, min(incoming.Size, storedTextSize))
		return column, true
	case "NUMBER":
		wholeDigits := incoming.Size - incoming.Scale
		column.Size = max(column.Size, min(wholeDigits+column.Scale, maxPrecision))
		return column, true
	case "BINARY":
		return column, min(incoming.Size, storedBinarySize) <= column.Size
	default:
		return column, incoming.Size <= column.Size
	}
}

// Names returns the names of the columns, as Snowflake stores them.
func Names(columns []snowflake.Column) []string {
	names := make([]string, len(columns))
	for i, column := range columns {
		names[i] = column.Name
	}
	return names
}
