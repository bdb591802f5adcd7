// Package sqlgen writes the statements of a plan. Names reach it parsed, and
// queries ready to be put in parentheses.
package sqlgen

import (
	"fmt"
	"strings"

	"github.com/trouve-sql/trouve/internal/sql/sqlname"
	"github.com/trouve-sql/trouve/planner/internal/spec"
)

// Create returns the statement that creates or replaces a table or view.
func Create(name sqlname.Name, query string, view, copyGrants bool) string {
	object, grants := "TABLE ", ""
	if view {
		object = "VIEW "
	}
	if copyGrants {
		grants = " COPY GRANTS"
	}
	return "CREATE OR REPLACE " + object + name.String() + grants + " AS (\n" + query + "\n)"
}

// Stage returns the statement that fills a staging table.
func Stage(staging sqlname.Name, query string) string { return Create(staging, query, false, false) }

// Append returns the statement that inserts every row of a query.
func Append(target sqlname.Name, query string) string {
	return "INSERT INTO " + target.String() + "\nSELECT * FROM (\n" + query + "\n)"
}

// Drop returns the statement that drops a table.
func Drop(table sqlname.Name) string { return "DROP TABLE IF EXISTS " + table.String() }

// Merge returns the statement that applies a staging table to its target. The
// join is the load's join_sql, if it has no keys.
func Merge(target, staging sqlname.Name, load *spec.Load, join string) string {
	if len(load.Keys) > 0 {
		match := "target.# = source.#"
		if load.NullSafeKeys {
			match = "target.# IS NOT DISTINCT FROM source.#"
		}
		join = each(load.Keys, match, " AND ")
	}
	sql := fmt.Sprintf("MERGE INTO %s AS target\nUSING %s AS source\nON %s\n", target, staging, join)
	if load.ByName {
		return sql + "WHEN MATCHED THEN UPDATE ALL BY NAME\nWHEN NOT MATCHED THEN INSERT ALL BY NAME"
	}
	if len(load.Update) > 0 {
		sql += "WHEN MATCHED THEN UPDATE SET\n" + each(load.Update, "    # = source.#", ",\n") + "\n"
	}
	return sql + "WHEN NOT MATCHED THEN INSERT (" + each(load.Insert, "#", ", ") + ")\n" +
		"    VALUES (" + each(load.Insert, "source.#", ", ") + ")"
}

// each writes a pattern once for each column, with the column in place of #.
func each(columns []sqlname.Ident, pattern, separator string) string {
	var list strings.Builder
	pieces := strings.Split(pattern, "#")
	for i, column := range columns {
		if i > 0 {
			list.WriteString(separator)
		}
		list.WriteString(pieces[0])
		for _, piece := range pieces[1:] {
			list.WriteString(column.String())
			list.WriteString(piece)
		}
	}
	return list.String()
}
