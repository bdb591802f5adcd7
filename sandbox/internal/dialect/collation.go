package dialect

import (
	"cmp"
	"regexp"
	"strings"

	"github.com/trouve-sql/trouve/sandbox/internal/sqlerr"
	"github.com/trouve-sql/trouve/sandbox/internal/sqltype"
)

// The sandbox keeps track of collations, but it cannot compare text by them. So
// every construct that compares values calls refuseCollated. Without that call it
// would quietly give another answer than Snowflake does.

// collationSafe lists the functions that compare no text, and can therefore be
// given collated text. If they return text, it has the collation of their arguments.
var collationSafe = strings.Fields(`
	IFF COALESCE NVL IFNULL NVL2 CONCAT CONCAT_WS LENGTH LEN CHAR_LENGTH LEFT RIGHT SUBSTR SUBSTRING
	LPAD RPAD REPEAT UPPER LOWER TO_CHAR TO_VARCHAR COUNT LISTAGG ANY_VALUE LAG LEAD FIRST_VALUE LAST_VALUE`)

// byCodePoint is the collation that compares text as having none does.
const byCodePoint = "utf8"

var collationSpec = regexp.MustCompile(`^[a-zA-Z0-9_-]*$`)

// withCollation returns t with a collation. The empty spec stands for none.
func withCollation(t sqltype.Type, spec string) sqltype.Type {
	if t.Kind != sqltype.Text {
		fail(sqlerr.ArgumentType, "Invalid argument types for function 'COLLATE': (%s)", t)
	}
	if !collationSpec.MatchString(spec) {
		fail(sqlerr.Syntax, "Invalid collation specification '%s'", spec)
	}
	t.Collation = strings.ToLower(spec)
	return t
}

// collate translates e COLLATE 'spec'.
func collate(e expr, spec string) expr {
	if e.typ.Kind == sqltype.Null {
		e = convert(e, sqltype.Of(sqltype.Text))
	}
	return expr{sql: e.sql, typ: withCollation(e.typ, spec)}
}

// refuseCollated refuses values that are about to be compared, if a collation
// would decide the outcome.
func refuseCollated(values ...expr) {
	for _, e := range values {
		if spec := e.typ.Collation; spec != "" && spec != byCodePoint {
			refuse("comparing, grouping or sorting by the collation '%s' (COLLATE '' removes a collation)", spec)
		}
	}
}

// comparedExpr reads an expression whose values will be compared.
func (p *parser) comparedExpr() expr {
	e := p.expr()
	refuseCollated(e)
	return e
}

// refuseMixedCollations refuses two different collations in one expression.
// Snowflake picks one or fails, by rules of precedence that the sandbox lacks.
func refuseMixedCollations(a, b string) {
	if a != "" && b != "" && a != b {
		refuse("the collations '%s' and '%s' in one expression", a, b)
	}
}

// sharedCollation returns the collation of those values that have one, or "".
func sharedCollation(values []expr) string {
	shared := ""
	for _, e := range values {
		refuseMixedCollations(shared, e.typ.Collation)
		shared = cmp.Or(shared, e.typ.Collation)
	}
	return shared
}
