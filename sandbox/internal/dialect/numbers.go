package dialect

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/trouve-sql/trouve/sandbox/internal/sqlerr"
	"github.com/trouve-sql/trouve/sandbox/internal/sqltype"
)

// numeric returns e as a NUMBER or a FLOAT.
func numeric(e expr) expr {
	switch {
	case e.typ.Kind.IsNumber():
		return e
	case e.typ.Kind == sqltype.Null:
		return convert(e, sqltype.Number(1, 0))
	default:
		return convert(e, sqltype.Of(sqltype.Real))
	}
}

// arithmetic applies + - * / or %, by Snowflake's rules for precision and scale.
func arithmetic(a expr, operator string, b expr) expr {
	if a.typ.Kind.HasDate() || b.typ.Kind.HasDate() {
		return dateArithmetic(a, operator, b)
	}
	a, b = numeric(a), numeric(b)
	if a.typ.Kind == sqltype.Real || b.typ.Kind == sqltype.Real {
		return typed(sqltype.Real, "("+sqlAs(a, sqltype.Real)+" "+operator+" "+sqlAs(b, sqltype.Real)+")")
	}
	x, y := a.typ, b.typ
	digits, scale := max(x.Digits(), y.Digits())+1, max(x.Scale, y.Scale)
	e := expr{sql: "(" + storageSQL(a) + " " + operator + " " + b.sql + ")", typ: sqltype.Number(digits+scale, scale)}
	switch operator {
	case "*":
		scale = min(x.Scale+y.Scale, max(scale, 12))
		e.typ = sqltype.Number(sqltype.MaxPrecision, x.Scale+y.Scale)
		return convert(e, sqltype.Number(x.Digits()+y.Digits()+scale, scale))
	case "/":
		return divide(a, b)
	default:
		return e
	}
}

// divide divides two NUMBERs exactly. DuckDB would divide them as floats, so this
// divides them as integers, to one digit more than the result has, and then rounds.
func divide(a, b expr) expr {
	unscaled := func(e expr) string {
		if e.typ.Scale == 0 {
			return "CAST(" + e.sql + " AS HUGEINT)"
		}
		return "CAST(replace(" + toText(e) + ", '.', '') AS HUGEINT)"
	}
	x, y := a.typ, b.typ
	scale := max(x.Scale, min(x.Scale+6, 12))
	t := sqltype.Number(x.Digits()+y.Scale+scale, scale)
	scaleUp := "1" + strings.Repeat("0", scale+1+y.Scale-x.Scale)
	scaleDown := "." + strings.Repeat("0", scale) + "1"
	sql := fmt.Sprintf("CAST(CAST(%s * %s // %s AS DECIMAL(38,0)) * %s AS %s)",
		unscaled(a), scaleUp, unscaled(b), scaleDown, t.Storage())
	return expr{sql: sql, typ: t}
}

// safeDivide is DIV0 and DIV0NULL.
func safeDivide(c call) expr {
	c.arity(2, 2)
	zero, divisor := numberLiteral("0"), c.args[1]
	if c.name == "DIV0NULL" {
		divisor = translateCall(call{name: "ZEROIFNULL", args: []expr{divisor}})
	}
	return caseWhen([]expr{compare(divisor, "=", zero)},
		[]expr{arithmetic(c.args[0], "*", zero), arithmetic(c.args[0], "/", divisor)})
}

// rounding is ROUND, FLOOR, CEIL and TRUNC.
func rounding(function string) func(call) expr {
	return func(c call) expr {
		c.arity(1, 2)
		if function == "trunc" && len(c.args) == 2 && c.args[0].typ.Kind.HasDate() {
			return dateTrunc(call{name: c.name, args: []expr{c.args[1], c.args[0]}})
		}
		x, places := numeric(c.args[0]), c.integer(1, 0)
		if places < -sqltype.MaxPrecision || places > sqltype.MaxPrecision {
			fail(sqlerr.ArgumentType, "Invalid scale %d for function %s", places, c.name)
		}
		t := x.typ
		if t.Kind == sqltype.Fixed {
			scale := min(max(places, 0), t.Scale)
			t = sqltype.Number(t.Digits()+1+scale, scale)
		}
		sql := fmt.Sprintf("%s(%s, %d)", function, storageSQL(x), places)
		if function == "floor" || function == "ceil" {
			shift := func(by int) string { return numberLiteral("1e" + strconv.Itoa(by)).sql }
			sql = fmt.Sprintf("%s(%s * %s) * %s", function, storageSQL(x), shift(places), shift(-places))
		}
		return expr{sql: storageSQL(expr{sql: sql, typ: t}), typ: t}
	}
}

// aggregateNumber translates an aggregate of numbers. For a FLOAT it gives a FLOAT.
// For a NUMBER it gives the type that result returns.
func aggregateNumber(c call, function string, result func(sqltype.Type) sqltype.Type) expr {
	c.arity(1, 1)
	x := numeric(c.args[0])
	if x.typ.Kind == sqltype.Fixed {
		x = convert(x, result(x.typ))
	}
	return expr{sql: function + "(" + c.distinct + storageSQL(x) + ")" + c.over, typ: x.typ}
}

func sum(c call) expr {
	return aggregateNumber(c, "sum", sumType)
}

func sumType(t sqltype.Type) sqltype.Type { return sqltype.Number(t.Precision+12, t.Scale) }

// average is AVG. It never divides by zero, because with no values the sum is NULL,
// and so is the quotient.
func average(c call) expr { return arithmetic(sum(c), "/", count(c)) }

func median(c call) expr { return aggregateNumber(c, "median", medianType) }

func medianType(t sqltype.Type) sqltype.Type { return sqltype.Number(t.Precision+3, t.Scale+3) }

// percentile is PERCENTILE_CONT and PERCENTILE_DISC.
func percentile(c call) expr {
	c.arity(1, 1)
	if len(c.sortedBy) != 1 {
		fail(sqlerr.Syntax, "%s needs WITHIN GROUP (ORDER BY ...) with one key", c.name)
	}
	x, function, fraction := numeric(c.sortedBy[0]), "quantile_disc", c.args[0].sql
	if c.name == "PERCENTILE_CONT" {
		function = "quantile_cont"
		if x.typ.Kind == sqltype.Fixed {
			x = convert(x, medianType(x.typ))
		}
	}
	if c.descending { // Negating the values reverses their order.
		return expr{sql: fmt.Sprintf("(- %s(- %s, %s)%s)", function, storageSQL(x), fraction, c.over), typ: x.typ}
	}
	return expr{sql: fmt.Sprintf("%s(%s, %s)%s", function, storageSQL(x), fraction, c.over), typ: x.typ}
}

// toNumber is TO_NUMBER and its synonyms.
func toNumber(c call) expr {
	c.arity(1, 3)
	if len(c.args) > 1 && c.args[1].typ.Kind == sqltype.Text {
		refuse("%s with a format", c.name)
	}
	sizes := []int{c.integer(1, sqltype.MaxPrecision), c.integer(2, 0)}
	return cast(c.args[0], sized(sqltype.Of(sqltype.Fixed), sizes), c.try)
}
