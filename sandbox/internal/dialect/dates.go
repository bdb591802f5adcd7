package dialect

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/trouve-sql/trouve/sandbox/internal/sqlerr"
	"github.com/trouve-sql/trouve/sandbox/internal/sqltype"
)

// part is a part of a date or time.
type part struct {
	spellings string // the first is its name
	extract   string // DuckDB SQL that reads it from the timestamp $1
	step      string // the DuckDB interval of one of it, if it is a unit
	inDate    bool   // it is a whole number of days
}

var parts = []part{
	{"year y yy yyy yyyy yr years yrs", "year($1)", "1 YEAR", true},
	{"quarter q qtr qtrs quarters", "quarter($1)", "3 MONTH", true},
	{"month mm mon mons months", "month($1)", "1 MONTH", true},
	{"week w wk weeks weekofyear woy wy weekiso week_iso", "week($1)", "7 DAY", true},
	{"day d dd days dayofmonth", "day($1)", "1 DAY", true},
	{"hour h hh hr hours hrs", "hour($1)", "1 HOUR", false},
	{"minute m mi min minutes mins", "minute($1)", "1 MINUTE", false},
	{"second s sec seconds secs", "second($1)", "1 SECOND", false},
	{"millisecond ms msec milliseconds", "", "1 MILLISECOND", false},
	{"microsecond us usec microseconds", "", "1 MICROSECOND", false},
	{"nanosecond ns nsec nanoseconds", "(microsecond($1) % 1000000 * 1000)", "", false},
	{"dayofweek weekday dow dw", "dayofweek($1)", "", true},
	{"dayofweekiso dayofweek_iso weekday_iso dow_iso dw_iso", "isodow($1)", "", true},
	{"dayofyear yearday doy dy", "dayofyear($1)", "", true},
	{"yearofweek yearofweekiso", "isoyear($1)", "", true},
	{"epoch_second epoch epoch_seconds", "CAST(floor(epoch($1)) AS BIGINT)", "", false},
	{"epoch_millisecond epoch_milliseconds", "epoch_ms($1)", "", false},
	{"epoch_microsecond epoch_microseconds", "epoch_us($1)", "", false},
	{"epoch_nanosecond epoch_nanoseconds", "epoch_ns($1)", "", false},
}

func (p part) name() string {
	name, _, _ := strings.Cut(p.spellings, " ")
	return name
}

func findPart(spelling string) part {
	for _, p := range parts {
		for known := range strings.FieldsSeq(p.spellings) {
			if strings.EqualFold(known, spelling) {
				return p
			}
		}
	}
	fail(sqlerr.ArgumentType, "['%s'] is not a valid date/time component", spelling)
	return part{}
}

// findUnit returns a part by which time can be counted.
func findUnit(spelling string) part {
	p := findPart(spelling)
	if p.step == "" {
		refuse("date arithmetic in units of %s", p.name())
	}
	return p
}

// temporal returns e as a date, a time or a timestamp.
func temporal(e expr) expr {
	if e.typ.Kind.HasDate() || e.typ.Kind == sqltype.Time {
		return e
	}
	if e.typ.Kind.IsNumber() {
		fail(sqlerr.ArgumentType, "Invalid argument type %s where a date or time is expected", e.typ)
	}
	return convert(e, sqltype.Of(sqltype.TimestampNTZ))
}

// instant returns SQL for e as a timestamp. A time is taken on 1970-01-01.
func instant(e expr) string {
	if e.typ.Kind == sqltype.Time {
		return "(DATE '1970-01-01' + " + e.sql + ")"
	}
	return as(temporal(e), sqltype.TimestampNTZ)
}

func dateArithmetic(a expr, operator string, b expr) expr {
	switch x, y := a.typ.Kind, b.typ.Kind; {
	case operator == "-" && x == sqltype.Date && y == sqltype.Date:
		return expr{sql: "(" + a.sql + " - " + b.sql + ")", typ: sqltype.Number(9, 0)}
	case (operator == "+" || operator == "-") && x == sqltype.Date && !y.HasDate():
		return typed(sqltype.Date, "("+a.sql+" "+operator+" CAST("+bigint(b)+" AS INTEGER))")
	case operator == "+" && y == sqltype.Date && !x.HasDate():
		return dateArithmetic(b, operator, a)
	}
	fail(sqlerr.ArgumentType, "Invalid argument types for function '%s': (%s, %s)", operator, a.typ, b.typ)
	return expr{}
}

func addUnits(e expr, unit part, count string) expr {
	t := temporal(e).typ
	if t.Kind == sqltype.Date && !unit.inDate {
		t = sqltype.Of(sqltype.TimestampNTZ)
	}
	if unit.name() == "millisecond" || unit.name() == "microsecond" {
		t.Scale = sqltype.MaxTimeScale // the sum may have more digits than e has
	}
	return expr{sql: fmt.Sprintf("CAST(%s + INTERVAL %s * %s AS %s)", instant(e), unit.step, count, t.Storage()), typ: t}
}

// addInterval reads INTERVAL '1 day, 2 hours' and applies it to e.
func (p *parser) addInterval(e expr, sign string) expr {
	p.expect("INTERVAL")
	text := p.text()
	if _, err := strconv.Atoi(text); err == nil {
		text += " " + p.oneOf("YEAR", "MONTH", "DAY", "HOUR", "MINUTE", "SECOND")
	}
	for term := range strings.SplitSeq(text, ",") {
		words := append(strings.Fields(term), "second")
		count, err := strconv.Atoi(words[0])
		if err != nil || len(words) > 3 {
			fail(sqlerr.Syntax, "Invalid interval '%s'", text)
		}
		e = addUnits(e, findUnit(words[1]), fmt.Sprintf("(%s %d)", sign, count))
		p.bounded(e.sql)
	}
	return e
}

func dateAdd(c call) expr {
	c.arity(3, 3)
	return addUnits(c.args[2], findUnit(c.constant(0)), bigint(c.args[1]))
}

// dateDiff counts the boundaries between two moments, as Snowflake does.
func dateDiff(c call) expr {
	c.arity(3, 3)
	sql := fmt.Sprintf("date_diff('%s', date_trunc('%[1]s', %s), date_trunc('%[1]s', %[3]s))",
		findUnit(c.constant(0)).name(), instant(c.args[1]), instant(c.args[2]))
	return expr{sql: sql, typ: sqltype.Number(18, 0)}
}

func dateTrunc(c call) expr {
	c.arity(2, 2)
	t := temporal(c.args[1]).typ
	sql := fmt.Sprintf("CAST(date_trunc('%s', %s) AS %s)", findUnit(c.constant(0)).name(), instant(c.args[1]), t.Storage())
	return expr{sql: sql, typ: t}
}

func datePart(c call) expr {
	c.arity(2, 2)
	p := findPart(c.constant(0))
	if p.extract == "" {
		fail(sqlerr.ArgumentType, "invalid value [%s] for parameter 'DATE_PART date/time part'", p.name())
	}
	t := sqltype.Number(4, 0)
	if !p.inDate && p.step == "" {
		t = sqltype.Of(sqltype.Fixed)
	}
	return expr{sql: strings.ReplaceAll(p.extract, "$1", instant(c.args[1])), typ: t}
}

// namedPart is YEAR, MONTH and the other functions that are named for a part.
func namedPart(c call) expr {
	c.arity(1, 1)
	return datePart(call{name: c.name, args: []expr{stringLiteral(c.name), c.args[0]}})
}

func lastDay(c call) expr {
	c.arity(1, 2)
	unit := findUnit("month")
	if len(c.args) == 2 {
		unit = findUnit(c.constant(1))
	}
	return typed(sqltype.Date, fmt.Sprintf("(CAST(date_trunc('%s', %s) + INTERVAL %s AS DATE) - 1)", unit.name(), instant(c.args[0]), unit.step))
}

// toTemporal is TO_DATE, TO_TIME and the TO_TIMESTAMP family.
func toTemporal(kind sqltype.Kind) func(call) expr {
	return func(c call) expr {
		c.arity(1, 2)
		e := c.args[0]
		switch {
		case len(c.args) == 1:
		case e.typ.Kind.IsNumber():
			e = arithmetic(e, "*", numberLiteral(fmt.Sprintf("1e-%d", min(max(c.integer(1, 0), 0), 9))))
		case !strings.EqualFold(c.constant(1), "auto"):
			function := "strptime("
			if c.try {
				function = "try_strptime("
			}
			e = typed(sqltype.TimestampNTZ, "CAST("+function+as(e, sqltype.Text)+", "+timeFormat(c.constant(1))+") AS TIMESTAMP)")
		}
		return cast(e, sqltype.Of(kind), c.try)
	}
}

func toChar(c call) expr {
	c.arity(1, 2)
	if len(c.args) == 1 {
		return convert(c.args[0], sqltype.Of(sqltype.Text))
	}
	if c.args[0].typ.Kind.IsNumber() {
		refuse("%s of a number with a format", c.name)
	}
	return typed(sqltype.Text, "strftime("+instant(c.args[0])+", "+timeFormat(c.constant(1))+")")
}

// formatElements pairs Snowflake's format elements, longer ones first, with
// those of strftime.
var formatElements = [][2]string{
	{"YYYY", "%Y"}, {"YY", "%y"}, {"MMMM", "%B"}, {"MON", "%b"}, {"MM", "%m"}, {"DD", "%d"}, {"DY", "%a"},
	{"HH24", "%H"}, {"HH12", "%I"}, {"HH", "%H"}, {"AM", "%p"}, {"PM", "%p"}, {"MI", "%M"}, {"SS", "%S"},
	{"FF3", "%g"}, {"FF6", "%f"}, {"FF9", "%n"}, {"FF", "%n"}, {"TZH:TZM", "%z"}, {"TZHTZM", "%z"}, {"%", "%%"},
}

// timeFormat returns a literal with the strftime form of a Snowflake format.
func timeFormat(format string) string {
	var out strings.Builder
	for i, piece := range strings.Split(format, `"`) {
		if i%2 == 1 {
			out.WriteString(strings.ReplaceAll(piece, "%", "%%"))
			continue
		}
		for piece != "" {
			text, width := formatElement(piece)
			out.WriteString(text)
			piece = piece[width:]
		}
	}
	return quote(out.String())
}

func formatElement(rest string) (string, int) {
	for _, e := range formatElements {
		if n := len(e[0]); len(rest) >= n && strings.EqualFold(rest[:n], e[0]) {
			if e[0] == "FF" && len(rest) > n && '0' <= rest[n] && rest[n] <= '9' {
				refuse("the format element %s", rest[:n+1])
			}
			return e[1], n
		}
	}
	return rest[:1], 1
}
