// Package check tries what a plan needs of a warehouse, and writes nothing.
package check

import (
	"context"
	"errors"
	"fmt"

	"github.com/trouve-sql/trouve/internal/snowflake"
	"github.com/trouve-sql/trouve/internal/sourcemap"
	"github.com/trouve-sql/trouve/internal/sql/sqllex"
	"github.com/trouve-sql/trouve/internal/sql/sqlname"
	trouvev1 "github.com/trouve-sql/trouve/proto/trouve/v1"
)

// State is the outcome of one check.
type State string

// The outcomes. Only Failed would stop a run.
const (
	OK        State = "ok"
	Missing   State = "missing" // A run creates it.
	Unchecked State = "unchecked"
	Failed    State = "failed"
)

// Result is the outcome of one check.
type Result struct {
	State   State  `json:"state"`
	Kind    string `json:"kind"` // login, warehouse, schema, source or query
	Subject string `json:"subject"`
	Role    string `json:"role,omitempty"`
	Message string `json:"message,omitempty"`
	Fix     string `json:"fix,omitempty"`
	File    string `json:"file,omitempty"` // of a query that failed
	Line    int32  `json:"line,omitempty"`
}

// Run reports each result as soon as it is known. nodes is the graph of the whole
// project. The error is for what keeps it from going on, such as a warehouse
// that does not answer.
func Run(
	ctx context.Context, plan *trouvev1.Plan, nodes []*trouvev1.GraphNode,
	dialer *snowflake.Dialer, report func(Result) error,
) error {
	for _, n := range needsOf(plan, nodes) {
		c := checker{needs: n, dialer: dialer, report: report}
		if err := c.run(ctx); err != nil {
			return err
		}
	}
	return nil
}

// A checker tries the needs of one role and warehouse.
type checker struct {
	needs  needs
	dialer *snowflake.Dialer
	report func(Result) error

	session *snowflake.Session
	role    string // the session's, as SQL
}

func (c *checker) run(ctx context.Context) (err error) {
	if c.session, err = c.dialer.Open(ctx, c.needs.options); err != nil {
		return c.loginFailed(err)
	}
	err = c.checkObjects(ctx)
	c.session.Close() // With a shared session, the next Open waits until this one is closed.
	if err != nil {
		return err
	}
	return c.checkQueries(ctx)
}

func (c *checker) checkObjects(ctx context.Context) error {
	if err := c.checkIdentity(ctx); err != nil {
		return err
	}
	for _, target := range c.needs.schemas {
		if err := c.checkSchema(ctx, target); err != nil {
			return err
		}
	}
	for _, source := range c.needs.sources {
		_, err := c.session.Describe(ctx, "SELECT * FROM "+source.String())
		fix := fmt.Sprintf("if it exists, look at: GRANT USAGE ON DATABASE %[1]s, "+
			"GRANT USAGE ON SCHEMA %[1]s.%[2]s and GRANT SELECT ON %[3]s TO ROLE %[4]s",
			source.Database, source.Schema, source, c.role)
		if err := c.reportOutcome(Result{Kind: "source", Subject: source.String()}, err, fix); err != nil {
			return err
		}
	}
	return nil
}

// reportOutcome reports a result as OK, or as failed if the warehouse answered with
// err. It returns any other kind of error.
func (c *checker) reportOutcome(result Result, err error, fix string) error {
	result.State, result.Role = OK, c.role
	if err != nil {
		if failure, ok := errors.AsType[*snowflake.Error](err); !ok || failure.Unreachable() {
			return err
		}
		result.State, result.Message, result.Fix = Failed, err.Error(), fix
	}
	return c.report(result)
}

func (c *checker) loginFailed(err error) error {
	if c.needs.options.Role == "" {
		return c.reportOutcome(Result{Kind: "login", Subject: "the environment's user"}, err,
			"look at the environment's account, user and credentials, and whether its role is granted to the user")
	}
	return c.reportOutcome(Result{Kind: "login", Subject: "role " + c.needs.options.Role}, err,
		fmt.Sprintf("look at: GRANT ROLE %s TO USER <the environment's user>", c.needs.options.Role))
}

// checkIdentity asks who the session is. A warehouse that the role cannot use does
// not fail the login, but leaves the session without one.
func (c *checker) checkIdentity(ctx context.Context) error {
	result, err := c.session.Query(ctx, "SELECT CURRENT_USER(), CURRENT_ROLE(), CURRENT_WAREHOUSE()")
	if err != nil {
		return err
	}
	user, role, warehouse := result.Rows[0][0], result.Rows[0][1], result.Rows[0][2]
	c.role = sqlname.Exact(role.String).String()
	if err := c.report(Result{State: OK, Kind: "login", Subject: user.String, Role: c.role}); err != nil {
		return err
	}
	if warehouse.Valid {
		return c.report(Result{State: OK, Kind: "warehouse", Subject: warehouse.String, Role: c.role})
	}
	name := c.needs.options.Warehouse
	if name == "" {
		name = "<the environment's warehouse>"
	}
	return c.report(Result{
		State: Failed, Kind: "warehouse", Subject: name, Role: c.role, Message: "the session has no warehouse",
		Fix: fmt.Sprintf("if it exists, look at: GRANT USAGE ON WAREHOUSE %s TO ROLE %s", name, c.role),
	})
}

// checkSchema looks for the schema of a target.
func (c *checker) checkSchema(ctx context.Context, target sqlname.Name) error {
	schema := target.Database.String() + "." + target.Schema.String()
	result := Result{State: Missing, Kind: "schema", Subject: schema, Role: c.role}
	exists, err := snowflake.SchemaExists(target, func(sql string) (*snowflake.Result, error) {
		return c.session.Query(ctx, sql)
	})
	switch {
	case snowflake.Is(err, snowflake.ContainerNotFound, snowflake.ObjectNotFound):
		result.Message = "a run creates it and its database, which needs CREATE DATABASE on the account; " +
			"if the database exists, the role lacks USAGE on it"
	case err == nil && !exists:
		result.Message = "a run creates it, which needs CREATE SCHEMA on the database; " +
			"if it exists, the role lacks USAGE on it"
	default:
		fix := fmt.Sprintf("look at: GRANT USAGE ON DATABASE %s TO ROLE %s", target.Database, c.role)
		return c.reportOutcome(result, err, fix)
	}
	return c.report(result)
}

// checkQueries compiles the query of each step that waits for no other, since all
// that it reads should exist. It reports the other queries as unchecked.
func (c *checker) checkQueries(ctx context.Context) error {
	for _, step := range c.needs.roots {
		if err := c.checkQuery(ctx, step); err != nil {
			return err
		}
	}
	for _, step := range c.needs.dependents {
		if err := c.report(Result{State: Unchecked, Kind: "query", Subject: step.GetTrouve(), Role: c.role}); err != nil {
			return err
		}
	}
	return nil
}

func (c *checker) checkQuery(ctx context.Context, step *trouvev1.Step) error {
	// The session needs the step's own database and schema, to complete short names.
	options := c.needs.options
	options.Database, options.Schema = step.GetDatabase(), step.GetSchema()
	session, err := c.dialer.Open(ctx, options)
	if err != nil {
		return err
	}
	described, err := session.Describe(ctx, step.GetQuery())
	session.Close()

	result := Result{State: OK, Kind: "query", Subject: step.GetTrouve(), Role: c.role}
	if err != nil {
		result.File, result.Line = sourcemap.Locate(err.Error(), step.GetQuerySource(), 0)
		fix := "if the query is right, look at the USAGE and SELECT grants of role " + c.role + " on what it reads"
		return c.reportOutcome(result, err, fix)
	}
	var columns []string
	for _, column := range described.Columns {
		columns = append(columns, column.Name)
	}
	if name, offset, found := unnamedColumn(step.GetQuery(), columns); found {
		line, _ := sqllex.Position(step.GetQuery(), offset)
		result.State = Failed
		result.Message = "the column " + name + " has no name, and Snowflake needs one for a table or view"
		result.Fix = "give it an alias with AS"
		result.File, result.Line = step.GetQuerySource().GetFile(), sourcemap.FileLine(step.GetQuerySource(), line)
	}
	return c.report(result)
}
