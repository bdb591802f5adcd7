package runner

import (
	"context"
	"fmt"
	"sync"

	"github.com/trouve-sql/trouve/internal/snowflake"
	"github.com/trouve-sql/trouve/internal/sql/sqllex"
	"github.com/trouve-sql/trouve/internal/sql/sqlname"
)

// objectKind is what stands at a name, in the word that SQL has for it.
type objectKind string

const (
	nothing objectKind = ""
	table   objectKind = "TABLE"
	view    objectKind = "VIEW"
)

// object is what stands at a name. One that replaces it was created later.
type object struct {
	kind    objectKind
	created string
}

// lookUp says what stands at a name. Only an answer counts as "nothing".
func lookUp(ctx context.Context, q querier, name sqlname.Name) (object, error) {
	// Objects come in order of name, so the exact name, if it is there, is the
	// first that starts with it. Unlike LIKE, that holds in a schema of any size.
	found, err := q.query(ctx, kindInspect, fmt.Sprintf("SHOW OBJECTS IN SCHEMA %s.%s STARTS WITH %s LIMIT 1",
		name.Database, name.Schema, sqllex.Literal(name.Table.Value())))
	switch {
	case err != nil || found.Text(0, "name") != name.Table.Value():
		return object{kind: nothing}, err
	case found.Text(0, "kind") == string(view):
		return object{view, found.Text(0, "created_on")}, nil
	default:
		return object{table, found.Text(0, "created_on")}, nil
	}
}

func dropIfExists(ctx context.Context, q querier, name sqlname.Name) error {
	found, err := lookUp(ctx, q, name)
	if found.kind != nothing {
		_, err = q.query(ctx, kindCleanup, fmt.Sprintf("DROP %s IF EXISTS %s", found.kind, name))
	}
	return err
}

// schemaCheck lets one step of a job make sure of a schema for all of them.
type schemaCheck struct {
	sync.Mutex
	exists bool
}

// ensureSchema creates the schema and database of a name if they are missing.
// It looks first, since CREATE ... IF NOT EXISTS needs its privilege regardless.
func (t *try) ensureSchema(ctx context.Context, name sqlname.Name) error {
	shared, _ := t.schemas.LoadOrStore(sqlname.Key{Database: name.Database.Value(), Schema: name.Schema.Value()}, &schemaCheck{})
	check := shared.(*schemaCheck)
	check.Lock()
	defer check.Unlock()
	if check.exists {
		return nil
	}

	var err error
	check.exists, err = snowflake.SchemaExists(name, func(sql string) (*snowflake.Result, error) { return t.query(ctx, kindInspect, sql) })
	if snowflake.Is(err, snowflake.ContainerNotFound, snowflake.ObjectNotFound) {
		_, err = t.query(ctx, kindPrepare, "CREATE DATABASE IF NOT EXISTS "+name.Database.String())
	}
	if err != nil || check.exists {
		return err
	}

	if _, err := t.query(ctx, kindPrepare, fmt.Sprintf("CREATE SCHEMA IF NOT EXISTS %s.%s", name.Database, name.Schema)); err != nil {
		return err
	}
	check.exists = true
	return errStartOver // creating a schema has moved the session into it
}
