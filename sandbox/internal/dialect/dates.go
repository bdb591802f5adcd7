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
	spellings string // with spaces between; the first is its name
	extract   string // DuckDB SQL that reads it from the timestamp $1
	step      string // the DuckDB interval of one of it, if it is a unit
	inDate    bool   // it is a whole number of days
}

var parts = []part{
	{spellings: "year y yy yyy yyyy yr years yrs", extract: "year($1)", step: "1 YEAR", inDate: true},
	{spellings: "quarter q qtr qtrs quarters", extract: "quarter($1)", step: "3 MONTH", inDate: true},
	{spellings: "month mm mon mons months", extract: "month($1)", step: "1 MONTH", inDate: true},
	{spellings: "week w wk weeks weekofyear woy wy weekiso week_iso", extract: "week($1)", step: "7 DAY", inDate: true},
	{spellings: "day d dd days dayofmonth", extract: "day($1)", step: "1 DAY", inDate: true},
	{spellings: "hour h hh hr hours hrs", extract: "hour($1)", step: "1 HOUR"},
	{spellings: "minute m mi min minutes mins", extract: "minute($1)", step: "1 MINUTE"},
	{spellings: "second s sec seconds secs", extract: "second($1)", step: "1 SECOND"},
	{spellings: "millisecond ms msec milliseconds", step: "1 MILLISECOND"},
	{spellings: "microsecond us usec microseconds", step: "1 MICROSECOND"},
	{spellings: "nanosecond ns nsec nanoseconds", extract: "(microsecond($1) % 1000000 * 1000)"},
	{spellings: "dayofweek weekday dow dw", extract: "dayofweek($1)", inDate: true},
	{spellings: "dayofweekiso dayofweek_iso weekday_iso dow_iso dw_iso", extract: "isodow($1)", inDate: true},
	{spellings: "dayofyear yearday doy dy", extract: "dayofyear($1)", inDate: true},
	{spellings: "yearofweek yearofweekiso", extract: "isoyear($1)", inDate: true},
	{spellings: "epoch_second epoch epoch_seconds", extract: "CAST(floor(epoch($1)) AS BIGINT)"},
	{spellings: "epoch_millisecond epoch_milliseconds", extract: "epoch_ms($1)"},
	{spellings: "epoch_microsecond epoch_microseconds", extract: "epoch_us($1)"},
	{spellings: "epoch_nanosecond epoch_nanoseconds", extract: "epoch_ns($1)"},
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

// asTemporal returns e as a date, a time or a timestamp.
func asTemporal(e expr) expr {
	if e.typ.Kind.HasDate() || e.typ.Kind == sqltype.Time {
		return e
	}
	if e.typ.Kind.IsNumber() {
		fail(sqlerr.ArgumentType, "Invalid argument type %s where a date or time is expected", e.typ)
	}
	return convert(e, sqltype.Of(sqltype.TimestampNTZ))
}

// timestampSQL returns SQL for e as a timestamp. A time is taken on 1970-01-01.
func timestampSQL(e expr) string {
	if e.typ.Kind == sqltype.Time {
		return "(DATE '1970-01-01' + " + e.sql + ")"
	}
	return sqlAs(asTemporal(e), sqltype.TimestampNTZ)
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
	t := asTemporal(e).typ
	if t.Kind == sqltype.Date && !unit.inDate {
		t = sqltype.Of(sqltype.TimestampNTZ)
	}
	if unit.name() == "millisecond" || unit.name() == "microsecond" {
		t.Scale = sqltype.MaxTimeScale // the sum may have more digits than e has
	}
	sql := fmt.Sprintf("CAST(%s + INTERVAL %s * %s AS %s)", timestampSQL(e), unit.step, count, t.Storage())
	return expr{sql: sql, typ: t}
}

// addInterval reads INTERVAL '1 day, 2 hours' and applies it to e.
func (p *parser) addInterval(e expr, sign string) expr {
	p.expect("INTERVAL")
	text := p.text()
	if _, err := strconv.Atoi(text); err == nil {
		text += " " + p.oneOf("YEAR", "MONTH", "DAY", "HOUR", "MINUTE", "SECOND")
	}
	for term := range strings.SplitSeq(text, ",") {
		words := append(strings.Fields(term), "second") // A term with no unit counts seconds.
		count, err := strconv.Atoi(words[0])
		if err != nil || len(words) > 3 {
			fail(sqlerr.Syntax, "Invalid interval '%s'", text)
		}
		e = addUnits(e, findUnit(words[1]), fmt.Sprintf("(%s %d)", sign, count))
		p.checkSize(e.sql)
	}
	return e
}

func dateAdd(c call) expr {
	c.arity(3, 3)
	return addUnits(c.args[2], findUnit(c.constant(0)), bigint(c.args[1]))
}

// dateDiff counts how often the unit changes between two moments, as Snowflake does.
// So it is one year from December 31 to January 1.
func dateDiff(c call) expr {
	c.arity(3, 3)
	sql := fmt.Sprintf("date_diff('%s', date_trunc('%[1]s', %s), date_trunc('%[1]s', %[3]s))",
		findUnit(c.constant(0)).name(), timestampSQL(c.args[1]), timestampSQL(c.args[2]))
	return expr{sql: sql, typ: sqltype.Number(18, 0)}
}

func dateTrunc(c call) expr {
	c.arity(2, 2)
	t := asTemporal(c.args[1]).typ
	unit := findUnit(c.constant(0))
	sql := fmt.Sprintf("CAST(date_trunc('%s', %s) AS %s)", unit.name(), timestampSQL(c.args[1]), t.Storage())
	return expr{sql: sql, typ: t}
}

func datePart(c call) expr {
	c.arity(2, 2)
	p := findPart(c.constant(0))
	if p.extract == "" {
		fail(sqlerr.ArgumentType, "invalid value [%s] for parameter 'DATE_PART date/time part'", p.name())
	}
	t := sqltype.Number(4, 0)
	if !p.inDate && p.step == "" { // The part is nanosecond or an epoch, which have many digits.
		t = sqltype.Of(sqltype.Fixed)
	}
	return expr{sql: strings.ReplaceAll(p.extract, "$1", timestampSQL(c.args[1])), typ: t}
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
	nextStart := fmt.Sprintf("date_trunc('%s', %s) + INTERVAL %s", unit.name(), timestampSQL(c.args[0]), unit.step)
	return typed(sqltype.Date, "(CAST("+nextStart+" AS DATE) - 1)")
}

// toTemporal is TO_DATE, TO_TIME and the TO_TIMESTAMP family.
func toTemporal(kind sqltype.Kind) func(call) expr {
	return func(c call) expr {
		c.arity(1, 2)
		e := c.args[0]
		switch {
		case len(c.args) == 1:
			// The cast below does all the work.
		case e.typ.Kind.IsNumber():
			// The second argument is a scale: 3 means that e counts milliseconds.
			scale := min(max(c.integer(1, 0), 0), sqltype.MaxTimeScale)
			e = arithmetic(e, "*", numberLiteral(fmt.Sprintf("1e-%d", scale)))
		case !strings.EqualFold(c.constant(1), "auto"):
			function := "strptime("
			if c.try {
				function = "try_strptime("
			}
			parsed := function + sqlAs(e, sqltype.Text) + ", " + timeFormat(c.constant(1)) + ")"
			e = typed(sqltype.TimestampNTZ, "CAST("+parsed+" AS TIMESTAMP)")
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
	return typed(sqltype.Text, "strftime("+timestampSQL(c.args[0])+", "+timeFormat(c.constant(1))+")")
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
		if i%2 == 1 { // Text between double quotes stands for itself.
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

// formatElement translates the element or the one byte at the start of rest. It also
// returns the number of bytes that it read.
func formatElement(rest string) (string, int) {
	for _, pair := range formatElements {
		element, translated := pair[0], pair[1]
		n := len(element)
		if len(rest) < n || !strings.EqualFold(rest[:n], element) {
			continue
		}
		digitFollows := len(rest) > n && '0' <= rest[n] && rest[n] <= '9'
		if element == "FF" && digitFollows {
			refuse("the format element %s", rest[:n+1])
		}
		return translated, n
	}
	return rest[:1], 1
}
