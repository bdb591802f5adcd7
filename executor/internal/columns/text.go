package columns

import (
	"fmt"
	"slices"
	"strings"

	"github.com/trouve-sql/trouve/internal/snowflake"
	"github.com/trouve-sql/trouve/internal/sql/sqlname"
)

// Explain describes, for people, each difference that keeps the rows from fitting.
func Explain(c Comparison) string {
	var sentences []string
	say := func(format string, args ...any) { sentences = append(sentences, fmt.Sprintf(format, args...)) }

	removed := slices.Clone(c.Removed)
	for _, added := range c.Added {
		i := slices.IndexFunc(removed, func(r snowflake.Column) bool { return strings.EqualFold(r.Name, added.Name) })
		if i < 0 {
			say("%s is in the query but not in the table", sqlname.Exact(added.Name))
			continue
		}
		say("%s in the query differs only in case from %s in the table", sqlname.Exact(added.Name), sqlname.Exact(removed[i].Name))
		removed = slices.Delete(removed, i, i+1)
	}
	for _, column := range removed {
		say("%s is in the table but not in the query", sqlname.Exact(column.Name))
	}
	for _, column := range c.Retyped {
		say("%s is %s in the query and %s in the table", sqlname.Exact(column.Name), column.InQuery, column.InTable)
	}
	return strings.Join(sentences, "; ")
}

// List returns stored names as SQL, with commas between them.
func List(names []string) string {
	spelled := make([]string, len(names))
	for i, name := range names {
		spelled[i] = sqlname.Exact(name).String()
	}
	return strings.Join(spelled, ", ")
}
