// Package check tries what a plan needs of a warehouse, and writes nothing.
package check

import (
	"context"
	"errors"
	"fmt"

	"github.com/trouve-sql/trouve/internal/snowflake"
	"github.com/trouve-sql/trouve/internal/sql/sqlname"
	trouvev1 "github.com/trouve-sql/trouve/proto/trouve/v1"
)

// State is the outcome of one check.
type State string

// The outcomes. Only Failed would stop a run.
const (
	OK      State = "ok"
	Missing State = "missing" // a run creates it
	Failed  State = "failed"
)

// Finding is the outcome of one check.
type Finding struct {
	State   State  `json:"state"`
	Kind    string `json:"kind"` // login, warehouse, schema, source or query
	Subject string `json:"subject"`
	Role    string `json:"role,omitempty"`
	Message string `json:"message,omitempty"`
	Fix     string `json:"fix,omitempty"`
}

// Run reports each finding as it is made. nodes is the graph of the whole
// project. The error is for what keeps it from going on, such as a warehouse
// that does not answer.
func Run(ctx context.Context, plan *trouvev1.Plan, nodes []*trouvev1.GraphNode, dialer *snowflake.Dialer, report func(Finding) error) error {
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
	needs
	dialer *snowflake.Dialer
	report func(Finding) error

	session *snowflake.Session
	role    string // the session's, as SQL
}

func (c *checker) run(ctx context.Context) (err error) {
	if c.session, err = c.dialer.Open(ctx, c.options); err != nil {
		return c.loginFailed(err)
	}
	err = c.objects(ctx)
	c.session.Close() // the dialer may have only this one to lend
	if err != nil {
		return err
	}
	return c.queries(ctx)
}

func (c *checker) objects(ctx context.Context) error {
	if err := c.identity(ctx); err != nil {
		return err
	}
	for _, target := range c.schemas {
		if err := c.schema(ctx, target); err != nil {
			return err
		}
	}
	for _, source := range c.sources {
		_, err := c.session.Describe(ctx, "SELECT * FROM "+source.String())
		fix := fmt.Sprintf("if it exists, look at: GRANT USAGE ON DATABASE %[1]s, GRANT USAGE ON SCHEMA %[1]s.%[2]s and GRANT SELECT ON %[3]s TO ROLE %[4]s",
			source.Database, source.Schema, source, c.role)
		if err := c.judge(Finding{Kind: "source", Subject: source.String()}, err, fix); err != nil {
			return err
		}
	}
	return nil
}

// judge reports a finding as OK, or as failed with the warehouse's refusal. It
// returns any other kind of error.
func (c *checker) judge(f Finding, err error, fix string) error {
	f.State, f.Role = OK, c.role
	if err != nil {
		if refusal, ok := errors.AsType[*snowflake.Error](err); !ok || refusal.Unreachable() {
			return err
		}
		f.State, f.Message, f.Fix = Failed, err.Error(), fix
	}
	return c.report(f)
}

func (c *checker) loginFailed(err error) error {
	if c.options.Role == "" {
		return c.judge(Finding{Kind: "login", Subject: "the environment's user"}, err,
			"look at the environment's account, user and credentials, and whether its role is granted to the user")
	}
	return c.judge(Finding{Kind: "login", Subject: "role " + c.options.Role}, err,
		fmt.Sprintf("look at: GRANT ROLE %s TO USER <the environment's user>", c.options.Role))
}

// identity asks who the session is. A warehouse that the role cannot use does
// not fail the login, but leaves the session without one.
func (c *checker) identity(ctx context.Context) error {
	result, err := c.session.Query(ctx, "SELECT CURRENT_USER(), CURRENT_ROLE(), CURRENT_WAREHOUSE()")
	if err != nil {
		return err
	}
	user, role, warehouse := result.Rows[0][0], result.Rows[0][1], result.Rows[0][2]
	c.role = sqlname.Exact(role.String).String()
	if err := c.report(Finding{State: OK, Kind: "login", Subject: user.String, Role: c.role}); err != nil {
		return err
	}
	if warehouse.Valid {
		return c.report(Finding{State: OK, Kind: "warehouse", Subject: warehouse.String, Role: c.role})
	}
	name := c.options.Warehouse
	if name == "" {
		name = "<the environment's warehouse>"
	}
	return c.report(Finding{
		State: Failed, Kind: "warehouse", Subject: name, Role: c.role, Message: "the session has no warehouse",
		Fix: fmt.Sprintf("if it exists, look at: GRANT USAGE ON WAREHOUSE %s TO ROLE %s", name, c.role),
	})
}

// schema looks for the schema of a target.
func (c *checker) schema(ctx context.Context, target sqlname.Name) error {
	f := Finding{State: Missing, Kind: "schema", Subject: target.Database.String() + "." + target.Schema.String(), Role: c.role}
	exists, err := snowflake.SchemaExists(target, func(sql string) (*snowflake.Result, error) { return c.session.Query(ctx, sql) })
	switch {
	case snowflake.Is(err, snowflake.ContainerNotFound, snowflake.ObjectNotFound):
		f.Message = "a run creates it and its database, which needs CREATE DATABASE on the account; if the database exists, the role lacks USAGE on it"
	case err == nil && !exists:
		f.Message = "a run creates it, which needs CREATE SCHEMA on the database; if it exists, the role lacks USAGE on it"
	default:
		return c.judge(f, err, fmt.Sprintf("look at: GRANT USAGE ON DATABASE %s TO ROLE %s", target.Database, c.role))
	}
	return c.report(f)
}

// queries compiles the query of each step that waits for no other, so that all
// it reads should exist. Short names need the step's own schema.
func (c *checker) queries(ctx context.Context) error {
	for _, step := range c.roots {
		options := c.options
		options.Database, options.Schema = step.GetDatabase(), step.GetSchema()
		session, err := c.dialer.Open(ctx, options)
		if err != nil {
			return err
		}
		_, err = session.Describe(ctx, step.GetQuery())
		session.Close()
		fix := "if the query is right, look at the USAGE and SELECT grants of role " + c.role + " on what it reads"
		if err := c.judge(Finding{Kind: "query", Subject: step.GetTrouve()}, err, fix); err != nil {
			return err
		}
	}
	return nil
}
