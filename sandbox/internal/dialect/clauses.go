package dialect

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/trouve-sql/trouve/internal/sql/sqllex"
	"github.com/trouve-sql/trouve/sandbox/internal/sqlerr"
	"github.com/trouve-sql/trouve/sandbox/internal/sqltype"
)

// condition reads a clause such as WHERE, if it comes next.
func (p *parser) condition(keyword string) string {
	if !p.accept(keyword) {
		return ""
	}
	return " " + keyword + " " + p.predicate()
}

func (p *parser) predicate() string { return sqlAs(p.expr(), sqltype.Boolean) }

func (p *parser) groupBy(r relation) string {
	switch {
	case p.accept("GROUP BY ALL"):
		refuseCollated(r.columns...)
		return " GROUP BY ALL"
	case !p.accept("GROUP BY"):
		return ""
	}
	key := func() string {
		e, i := p.groupOrSortKey(r)
		refuseCollated(e)
		if e.constant && i >= 0 { // DuckDB would read the number itself as a position.
			return r.columns[i].sql
		}
		return e.sql
	}
	set := func() string {
		switch {
		case p.accept("( )"):
			return "()"
		case p.sees("("):
			return "(" + strings.Join(group(p, key), ", ") + ")"
		default:
			return key()
		}
	}
	return " GROUP BY " + strings.Join(list(p, func() string {
		if p.sees("ROLLUP (") || p.sees("CUBE (") || p.sees("GROUPING SETS") {
			keyword := p.oneOf("ROLLUP", "CUBE", "GROUPING SETS")
			return keyword + " (" + strings.Join(group(p, set), ", ") + ")"
		}
		return key()
	}), ", ")
}

// groupOrSortKey reads what to group or sort by: an expression, or a position in the select
// list. It also returns the index of that item in the list, or -1 if it is none.
func (p *parser) groupOrSortKey(r relation) (expr, int) {
	e := p.expr()
	items := r.scope.items
	isPosition := e.constant && e.name == "" && e.typ.Kind == sqltype.Fixed
	if !isPosition {
		return e, slices.IndexFunc(items, func(item expr) bool { return item.sql == e.sql })
	}
	n, err := strconv.Atoi(e.value)
	if err != nil || n < 1 || n > len(items) {
		fail(sqlerr.NotGrouped, "[%s] is not a position in the select list", e.value)
	}
	return items[n-1], n - 1
}

func (p *parser) orderBy(r relation) string {
	defer p.enter(r.scope)()
	return p.sortKeys(func() string {
		column, ok := p.resultColumn(r)
		if ok {
			refuseCollated(column)
			return column.sql
		}
		e, i := p.groupOrSortKey(r)
		refuseCollated(e)
		if i >= 0 {
			return r.columns[i].sql
		}
		return storageSQL(e)
	})
}

// resultColumn reads a sort key, if it is just the name of a column of r. Only in
// such a key does an alias take precedence over a column of FROM with the same name.
func (p *parser) resultColumn(r relation) (expr, bool) {
	if !p.seesName() {
		return expr{}, false
	}
	start := p.at
	i := indexByName(r.columns, p.name())
	keyEnds := p.at == len(p.tokens) || slices.ContainsFunc(afterSortKey, p.sees)
	if i < 0 || !keyEnds {
		p.at = start
		return expr{}, false
	}
	return r.columns[i], true
}

var afterSortKey = []string{",", ")", "ASC", "DESC", "NULLS", "LIMIT", "OFFSET", "FETCH"}

// sortKeys reads an ORDER BY clause, if one comes next.
func (p *parser) sortKeys(key func() string) string {
	if !p.accept("ORDER BY") {
		return ""
	}
	keys := list(p, func() string {
		sql := key()
		direction := p.oneOf("ASC", "DESC")
		nulls := p.oneOf("NULLS FIRST", "NULLS LAST")
		return sql + " " + direction + " " + nulls
	})
	return " ORDER BY " + strings.Join(keys, ", ")
}

// seesLimit tells LIMIT, OFFSET and FETCH from names, since they are not reserved.
func (p *parser) seesLimit() bool {
	counted := (p.sees("LIMIT") || p.sees("OFFSET") || p.sees("FETCH")) && p.peek(1).Kind == sqllex.Number
	return counted || p.sees("LIMIT NULL") || p.sees("FETCH FIRST") || p.sees("FETCH NEXT")
}

func (p *parser) limit() string {
	var limit, offset string
	if p.accept("LIMIT") && !p.accept("NULL") {
		limit = fmt.Sprintf(" LIMIT %d", p.integer())
	}
	if p.accept("OFFSET") {
		offset = fmt.Sprintf(" OFFSET %d", p.integer())
		p.accept("ROWS", "ROW")
	}
	if p.accept("FETCH FIRST", "FETCH NEXT", "FETCH") {
		limit = fmt.Sprintf(" LIMIT %d", p.integer())
		p.accept("ROWS", "ROW")
		p.accept("ONLY")
	}
	return limit + offset
}
