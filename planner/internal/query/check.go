package query

import (
	"regexp"
	"slices"
	"strings"

	"github.com/trouve-sql/trouve/internal/sql/sqllex"
	"github.com/trouve-sql/trouve/planner/internal/diag"
	"github.com/trouve-sql/trouve/reason"
)

// commands start statements that are not queries. Listing these, and not what
// may start a query, keeps new syntax from being refused.
var commands = []string{"alter", "begin", "call", "create", "delete", "drop", "grant", "insert", "merge", "truncate", "update", "use"}

// check reports whether the code is one query that stays inside the
// parentheses that statements put around it.
func (c *compiler) check() bool {
	if len(c.code) == 0 {
		message, fix := c.options.Field+" holds no query", "write one SELECT"
		if c.hasIf {
			message, fix = message+" in one of the two run modes", "leave a query outside {% if incremental %}, or add {% else %}"
		}
		c.report.Error(diag.Field(c.options.Field), reason.InvalidSQL, message, fix)
		return false
	}
	if first := c.code[0]; slices.ContainsFunc(commands, first.Is) {
		c.report.Error(c.at(first.Offset), reason.InvalidSQL, strings.ToUpper(first.Text)+" does not start a query",
			"write only the SELECT: the statement around it is generated")
		return false
	}
	return c.checkPunctuation()
}

func (c *compiler) checkPunctuation() bool {
	depth, outermost := 0, 0
	for i, t := range c.code {
		if t.Kind != sqllex.Punct {
			continue
		}
		switch t.Text {
		case ";": // never the last token, which trim has dropped
			c.report.Error(c.at(c.code[i+1].Offset), reason.MultipleStatements, "a second statement starts here",
				"remove the semicolon before it, or give each query its own Trouve")
			return false
		case "(":
			if depth++; depth == 1 {
				outermost = t.Offset
			}
		case ")":
			if depth--; depth < 0 {
				c.report.Error(c.at(t.Offset), reason.InvalidSQL, "this ) closes nothing", "remove it, or add its (")
				return false
			}
		}
	}
	if depth > 0 {
		c.report.Error(c.at(outermost), reason.InvalidSQL, "this ( is never closed", "add )")
	}
	return depth == 0
}

var quotedVar = regexp.MustCompile(`^'\{\{-?\s*var\s*\(`)

// checkStrings warns of '{{ var("x") }}', which is how dbt writes a text var.
func (c *compiler) checkStrings() {
	for _, t := range c.lexed {
		if t.Kind == sqllex.String && quotedVar.MatchString(t.Text) {
			c.report.Warn(c.at(t.Offset), reason.MacroInString, "a macro inside a string is not expanded",
				"remove the quotes around it: {{ var('name') }} renders its own")
		}
	}
}
