// Package plan checks a plan that arrives at the executor, and gives its names
// and dependencies the form that the executor works with. It never looks inside
// the plan's SQL.
package plan

import (
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/trouve-sql/trouve/executor/internal/schedule"
	"github.com/trouve-sql/trouve/internal/limits"
	"github.com/trouve-sql/trouve/internal/rpcerr"
	"github.com/trouve-sql/trouve/internal/snowflake"
	"github.com/trouve-sql/trouve/internal/sql/sqlname"
	trouvev1 "github.com/trouve-sql/trouve/proto/trouve/v1"
)

// FormatVersion is the newest format of plan that this executor can run.
const FormatVersion = 1

// Plan is a plan that has been checked.
type Plan struct {
	*trouvev1.Plan
	Steps []Step
	Graph []schedule.Node // a node for each step
}

// Step is a step with its names parsed.
type Step struct {
	*trouvev1.Step
	Trouve, Target sqlname.Name
	// Staging is the one scratch table that the step may make. Ledger is zero
	// unless the step is incremental.
	Staging, Ledger sqlname.Name
	Keys            []sqlname.Ident
	Declared        []string // the declared columns, as Snowflake stores names
}

// Positions returns the places of the statements of a kind that run in a case.
func (s *Step) Positions(kind trouvev1.StatementKind, when trouvev1.When) []int {
	var found []int
	for i, statement := range s.GetStatements() {
		if statement.GetKind() == kind && statement.GetWhen() == when {
			found = append(found, i)
		}
	}
	return found
}

// BuildCase returns the case in which the step's BUILD statement runs.
func (s *Step) BuildCase() trouvev1.When {
	if s.GetIncremental() != nil {
		return trouvev1.When_WHEN_REBUILD
	}
	return trouvev1.When_WHEN_UNSPECIFIED
}

// Session returns the options of a session for the step.
func (s *Step) Session(tag string, interactive bool) snowflake.Options {
	return snowflake.Options{
		Role: s.GetRole(), Warehouse: s.GetWarehouse(), Database: s.GetDatabase(), Schema: s.GetSchema(), Tag: tag, Interactive: interactive,
	}
}

// Check returns the plan, or an INVALID_ARGUMENT status that lists its mistakes.
func Check(given *trouvev1.Plan) (*Plan, error) {
	c := &checker{runID: given.GetRunId(), positions: make(map[string]int, len(given.GetSteps()))}
	switch version := given.GetFormatVersion(); {
	case given == nil:
		return nil, rpcerr.InvalidField("plan", "a plan is required")
	case version < 1 || version > FormatVersion:
		return nil, rpcerr.InvalidField("plan.format_version", "this executor runs plans of format %d, not %d; upgrade it, or plan with its version of Trouve", FormatVersion, version)
	case len(given.GetSteps()) > limits.Trouves:
		return nil, rpcerr.InvalidField("plan.steps", "the plan has more steps than the limit of %d", limits.Trouves)
	}
	if length := utf8.RuneCountInString(c.runID); length == 0 || length > limits.RunIDLength || strings.ContainsFunc(c.runID, unicode.IsControl) {
		c.fail("run_id", "a run id is printable text of 1 to %d characters", limits.RunIDLength)
	}
	if given.GetEnvironment() == "" {
		c.fail("environment", "the name of an environment is required")
	}

	p := &Plan{Plan: given, Steps: make([]Step, len(given.GetSteps())), Graph: make([]schedule.Node, len(given.GetSteps()))}
	for i, step := range given.GetSteps() {
		c.step = step
		c.position = i
		p.Steps[i] = c.names()
		c.statements(&p.Steps[i])
		p.Graph[i] = schedule.Node{Needs: c.earlier("depends_on", step.GetDependsOn()), After: c.earlier("runs_after", step.GetRunsAfter())}
		if _, repeated := c.positions[step.GetTrouve()]; repeated {
			c.fail("trouve", "%s has two steps", step.GetTrouve())
		}
		c.positions[step.GetTrouve()] = i
	}
	if len(c.mistakes) > 0 {
		return nil, rpcerr.Invalid(c.mistakes...)
	}
	return p, nil
}

type checker struct {
	runID     string
	positions map[string]int // of the steps so far, by Trouve
	step      *trouvev1.Step // the one being checked, if any
	position  int
	mistakes  []*trouvev1.Diagnostic
}

func (c *checker) fail(field, format string, args ...any) {
	if c.step != nil {
		field = fmt.Sprintf("steps[%d].%s", c.position, field)
	}
	c.mistakes = append(c.mistakes, &trouvev1.Diagnostic{Code: "INVALID_PLAN", Field: "plan." + field, Message: fmt.Sprintf(format, args...)})
}

func (c *checker) name(field, text string) sqlname.Name {
	name, err := sqlname.Parse(text)
	if err != nil {
		c.fail(field, "%v", err)
	}
	return name
}

// ident reads an identifier that the plan has spelled as SQL.
func (c *checker) ident(field, text string) sqlname.Ident {
	ident, err := sqlname.ParseIdent(text)
	if err != nil {
		c.fail(field, "%v", err)
	}
	return ident
}

func (c *checker) names() Step {
	given, load := c.step, c.step.GetIncremental()
	s := Step{Step: given, Trouve: c.name("trouve", given.GetTrouve()), Target: c.name("target", given.GetTarget())}
	for field, text := range map[string]string{"role": given.GetRole(), "warehouse": given.GetWarehouse(), "database": given.GetDatabase(), "schema": given.GetSchema()} {
		if text != "" {
			c.ident(field, text)
		}
	}
	for _, column := range given.GetColumns() {
		s.Declared = append(s.Declared, c.ident("columns", column).Value())
	}
	for _, key := range load.GetKeyColumns() {
		s.Keys = append(s.Keys, c.ident("incremental.key_columns", key))
	}
	if load != nil {
		s.Ledger = c.name("incremental.ledger", load.GetLedger())
	}
	if load.GetStaging() != "" {
		s.Staging = c.name("incremental.staging", load.GetStaging())
	} else if !s.Target.Table.IsZero() {
		s.Staging = s.Target.Staging(c.runID)
	}
	return s
}

// statements checks that every statement has a place in the runner's sequence,
// and that the sequence has the statements it needs.
func (c *checker) statements(s *Step) {
	const build, stage, write, cleanup = trouvev1.StatementKind_STATEMENT_KIND_BUILD, trouvev1.StatementKind_STATEMENT_KIND_STAGE,
		trouvev1.StatementKind_STATEMENT_KIND_WRITE, trouvev1.StatementKind_STATEMENT_KIND_CLEANUP
	load := s.GetIncremental()
	if len(s.GetStatements()) == 0 && load == nil {
		return
	}
	if s.GetType() != trouvev1.TrouveType_TROUVE_TYPE_TABLE && (s.GetType() != trouvev1.TrouveType_TROUVE_TYPE_VIEW || load != nil) {
		c.fail("type", "these statements cannot write a %v", s.GetType())
	}

	for i, statement := range s.GetStatements() {
		if strings.TrimSpace(statement.GetSql()) == "" {
			c.fail(fmt.Sprintf("statements[%d].sql", i), "a statement needs its SQL")
		}
	}

	placed := 0
	need := func(kind trouvev1.StatementKind, when trouvev1.When) {
		if placed++; len(s.Positions(kind, when)) != 1 {
			c.fail("statements", "the step needs one statement of %v and %v", kind, when)
		}
	}
	need(build, s.BuildCase())
	for _, when := range []trouvev1.When{trouvev1.When_WHEN_INCREMENTAL, trouvev1.When_WHEN_EMPTY} {
		if load == nil || load.GetFullRefresh() || when == trouvev1.When_WHEN_EMPTY && s.Positions(write, when) == nil {
			continue
		}
		need(write, when)
		if load.GetMode() == trouvev1.IncrementalMode_INCREMENTAL_MODE_UPSERT {
			need(stage, when)
			need(cleanup, when)
		} else if load.GetMode() != trouvev1.IncrementalMode_INCREMENTAL_MODE_APPEND {
			c.fail("incremental.mode", "this executor does not know %v", load.GetMode())
		}
	}
	if len(s.GetStatements()) > placed {
		c.fail("statements", "the step has a statement whose kind or case this executor does not know")
	}
}

func (c *checker) earlier(field string, trouves []string) []int {
	var positions []int
	for _, trouve := range trouves {
		position, ok := c.positions[trouve]
		if !ok {
			c.fail(field, "%s is not an earlier step", trouve)
		}
		positions = append(positions, position)
	}
	slices.Sort(positions)
	return slices.Compact(positions)
}
