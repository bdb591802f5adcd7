package storage

import (
	"context"
	"errors"
	"regexp"
	"strconv"
	"strings"
	"sync"

	"github.com/duckdb/duckdb-go/v2"

	"github.com/trouve-sql/trouve/sandbox/internal/sqlerr"
)

// ErrDropped is the error of a query that reads a table which is gone.
var ErrDropped = errors.New("a table was dropped while the statement was starting")

// rewording turns one of DuckDB's messages into Snowflake's.
type rewording struct {
	pattern *regexp.Regexp
	code    sqlerr.Code
	message string
}

var rewordings = sync.OnceValue(func() []rewording {
	re := func(pattern string) *regexp.Regexp { return regexp.MustCompile("(?s)" + pattern) }
	const compilation = "SQL compilation error:\n"
	return []rewording{
		{re(`^Could not convert string ["'](.*)["'] to (DECIMAL|DOUBLE|INT)`), sqlerr.BadNumber, "Numeric value '$1' is not recognized"},
		{re(`^Could not convert string '(.*)' to BOOL`), sqlerr.BadBoolean, "Boolean value '$1' is not recognized"},
		{re(`^(?:invalid )?date field [a-z ]+: "(.*)"`), sqlerr.BadDate, "Date '$1' is not recognized"},
		{re(`^(?:invalid )?timestamp field [a-z ]+: "(.*)"`), sqlerr.BadTimestamp, "Timestamp '$1' is not recognized"},
		{re(`^Could not parse string "(.*)" according to format`), sqlerr.BadTimestamp, "Can't parse '$1' with the given format"},
		{re(`^Malformed JSON at byte \d+ of input: ([^.]*)`), sqlerr.BadJSON, "Error parsing JSON: $1"},
		{re(`^(?:Could not cast|Casting) value "?([^ "]*)"? to (?:type )?DECIMAL(\(\d+,\d+\))`), sqlerr.OutOfRange, "Number out of representable range: type NUMBER$2, value $1"},
		{re(`^Overflow in|value is out of range`), sqlerr.OutOfRange, "Number out of representable range"},
		{re(`^Division by zero`), sqlerr.DivisionByZero, "Division by zero"},
		{re(`^More than one row returned by a subquery`), sqlerr.SubqueryRows, "Single-row subquery returns more than one row."},
		{re(`^column "?(\w+)"? must appear in the GROUP BY`), sqlerr.NotGrouped, compilation + "[$1] is not a valid group by expression"},
	}
})

// explain returns what Snowflake would say in place of an error from DuckDB.
func explain(ctx context.Context, err error) error {
	if err != nil && ctx.Err() != nil {
		return context.Cause(ctx)
	}
	duck, ok := errors.AsType[*duckdb.Error](err)
	if !ok {
		return err
	}
	_, message, _ := strings.Cut(duck.Msg, " Error: ")
	message, _, _ = strings.Cut(message, "\n\nLINE ")
	message, _, _ = strings.Cut(message, " when casting from source column")

	// A query raises an error of its own as error('<number>:<message>').
	number, raised, _ := strings.Cut(message, ":")
	if code, err := strconv.Atoi(number); err == nil {
		return sqlerr.Code(code).Errorf("%s", raised)
	}
	for _, r := range rewordings() {
		if match := r.pattern.FindStringSubmatchIndex(message); match != nil {
			return r.code.Errorf("%s", r.pattern.ExpandString(nil, r.message, message, match))
		}
	}
	message, _, _ = strings.Cut(message, "\n")
	switch duck.Type {
	case duckdb.ErrorTypeCatalog:
		if strings.HasPrefix(message, "Table with name") {
			return ErrDropped
		}
	case duckdb.ErrorTypeBinder, duckdb.ErrorTypeParser, duckdb.ErrorTypeNotImplemented:
		return sqlerr.Syntax.Compilef("%s", message)
	case duckdb.ErrorTypeConversion, duckdb.ErrorTypeInvalidInput, duckdb.ErrorTypeOutOfRange:
		return sqlerr.BadValue.Errorf("%s", message)
	}
	return errors.New(message)
}
