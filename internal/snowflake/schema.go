package snowflake

import (
	"fmt"
	"strings"

	"github.com/trouve-sql/trouve/internal/sql/sqllex"
	"github.com/trouve-sql/trouve/internal/sql/sqlname"
)

// SchemaExists reports whether the schema of a name exists, by one statement that
// it gives to query. If the database does not, the error [Is] ContainerNotFound or
// ObjectNotFound.
func SchemaExists(name sqlname.Name, query func(sql string) (*Result, error)) (bool, error) {
	pattern := strings.ReplaceAll(name.Schema.Value(), `\`, "_") // This matches the name, and maybe more.
	found, err := query(fmt.Sprintf("SHOW SCHEMAS LIKE %s IN DATABASE %s", sqllex.Literal(pattern), name.Database.Quoted()))
	if err != nil {
		return false, err
	}
	for row := range found.Rows {
		if found.Text(row, "name") == name.Schema.Value() {
			return true, nil
		}
	}
	return false, nil
}

// ShowFirst returns a SHOW statement for a class of objects, such as OBJECTS or VIEWS.
// If the named object is of that class, it is the one row of the result. If not, the
// result may be another object, whose name starts in the same way.
func ShowFirst(class string, name sqlname.Name) string {
	// Objects come in order of name, so the exact name is the first that starts with it.
	return fmt.Sprintf("SHOW %s IN SCHEMA %s.%s STARTS WITH %s LIMIT 1",
		class, name.Database.Quoted(), name.Schema.Quoted(), sqllex.Literal(name.Table.Value()))
}
