package query

import (
	"slices"

	"github.com/trouve-sql/trouve/internal/sql/sqllex"
)

var clockFunctions = []string{
	"current_date", "current_time", "current_timestamp", "getdate", "localtime", "localtimestamp",
	"sysdate", "systimestamp",
}

func isClockFunction(t sqllex.Token) bool { return slices.ContainsFunc(clockFunctions, t.Is) }

// clockWindows counts the comparisons such as ts > current_date - 3, whose lower bound
// comes from the clock and from no var or subquery.
func (c *compiler) clockWindows() int {
	count := 0
	for i, t := range c.code {
		if !isGreaterThan(t) {
			continue
		}
		bound := operand(c.code[i+1:])
		if slices.ContainsFunc(bound, isClockFunction) && !slices.ContainsFunc(bound, startsInput) {
			count++
		}
	}
	return count
}

func isGreaterThan(t sqllex.Token) bool { return t.Is(">") || t.Is(">=") }

// startsInput reports whether a token is a var or the start of a subquery.
func startsInput(t sqllex.Token) bool { return t.Kind == sqllex.Macro || t.Is("select") }

// operandEnds are the tokens that can follow the right side of a comparison.
var operandEnds = []string{
	",", ")", "and", "or", "then", "from", "join", "where", "group", "having", "qualify", "order", "union",
}

// operand returns the right side of a comparison, given the tokens after its operator.
// It returns nil if that side holds another such comparison, which keeps the search linear.
func operand(code []sqllex.Token) []sqllex.Token {
	depth := 0
	for i, t := range code {
		switch {
		case isGreaterThan(t):
			return nil
		case depth == 0 && slices.ContainsFunc(operandEnds, t.Is):
			return code[:i]
		case t.Is("("):
			depth++
		case t.Is(")"):
			depth--
		}
	}
	return code
}
