package engine

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"github.com/trouve-sql/trouve/sandbox/internal/catalog"
	"github.com/trouve-sql/trouve/sandbox/internal/sqltype"
)

// listing is a result that the engine makes without DuckDB, such as that of SHOW.
type listing struct {
	// header names the columns, as in "name, rows:fixed". A column is text unless a
	// colon and a [sqltype.Kind] follow its name.
	header string
	rows   [][]any
}

func (l listing) columns() []catalog.Column {
	var columns []catalog.Column
	for field := range strings.SplitSeq(l.header, ",") {
		name, kind, _ := strings.Cut(strings.TrimSpace(field), ":")
		t := sqltype.Of(cmp.Or(sqltype.Kind(kind), sqltype.Text))
		columns = append(columns, catalog.Column{Name: name, Type: t.AsColumn()})
	}
	return columns
}

func (l listing) result(statementType string) Result {
	result := Result{Type: statementType, Columns: l.columns()}
	for _, row := range l.rows {
		cells := make([]*string, len(result.Columns))
		for i := range cells {
			cells[i] = wireText(row[i])
		}
		result.Rows = append(result.Rows, cells)
	}
	return result
}

// wireText returns a value in the form that the wire protocol gives it.
func wireText(value any) *string {
	switch v := value.(type) {
	case nil:
		return nil
	case time.Time:
		return new(fmt.Sprintf("%d.%09d", v.Unix(), v.Nanosecond()))
	default:
		return new(fmt.Sprint(v))
	}
}

// orNull returns nil in place of a zero value.
func orNull[T comparable](value T) any {
	if value == *new(T) {
		return nil
	}
	return value
}

func ifElse(condition bool, yes, no string) string {
	if condition {
		return yes
	}
	return no
}
