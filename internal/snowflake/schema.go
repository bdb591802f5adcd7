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
	pattern := strings.ReplaceAll(name.Schema.Value(), `\`, "_") // which matches the name, and maybe more
	found, err := query(fmt.Sprintf("SHOW SCHEMAS LIKE %s IN DATABASE %s", sqllex.Literal(pattern), name.Database))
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
