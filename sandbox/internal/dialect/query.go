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

// relation is a translated query.
type relation struct {
	sql     string
	columns []expr // as a query that selects from it sees them
	scope   *scope // of a bare SELECT, to which ORDER BY can still be added
	top     string // the count of SELECT TOP

	// lacksAlias says that the query cannot name the columns of a table or view,
	// because it selects an expression that has no alias. Snowflake lets that pass
	// in a set operation, and in a select list that has a star.
	lacksAlias bool
}

// cte is a query named by WITH.
type cte struct {
	name, sql string
	names     []string // of its columns, if it lists them
	columns   []expr
	used      bool
}

// seesQuery reports whether a query comes next, perhaps in parentheses.
func (p *parser) seesQuery() bool {
	n := 0
	for p.peek(n).Is("(") {
		n++
	}
	return p.peek(n).Is("SELECT") || p.peek(n).Is("WITH")
}

// seesSubquery reports whether a parenthesis opens next that holds a query, and
// not an expression or a join that merely starts with one.
func (p *parser) seesSubquery() bool {
	if !p.sees("(") || !p.seesQuery() {
		return false
	}
	defer p.descend()()
	defer func(at int) { p.at = at }(p.at)
	if p.next(); !p.sees("(") {
		return true
	}
	if !p.seesSubquery() {
		return false
	}
	p.skip()
	return p.accept(")", "UNION", "EXCEPT", "MINUS", "INTERSECT", "ORDER", "LIMIT")
}

func (p *parser) subquery() relation {
	p.expect("(")
	r := p.query()
	p.expect(")")
	return r
}

func (p *parser) query() relation { return p.queryOf(nil) }

// queryOf reads a query. If it is the body of self, it may be recursive.
func (p *parser) queryOf(self *cte) relation {
	defer p.descend()()
	defer func(n int) { p.ctes = p.ctes[:n] }(len(p.ctes))
	with := p.with()
	r := p.setOperations(self)
	if p.sees("ORDER BY") || p.seesLimit() {
		if r.scope == nil {
			r.sql, r.scope = "SELECT * FROM ("+r.sql+")", &scope{outer: p.scope, items: r.columns}
		}
		r.sql += p.orderBy(r) + p.limit()
	}
	if with != "" {
		r.sql = with + "SELECT * FROM (" + r.sql + r.top + ")"
	} else {
		r.sql += r.top
	}
	return relation{sql: p.bounded(r.sql), columns: r.columns, lacksAlias: r.lacksAlias}
}

func (p *parser) with() string {
	if !p.accept("WITH") {
		return ""
	}
	p.accept("RECURSIVE")
	recursive := ""
	definitions := list(p, func() string {
		c := &cte{name: p.name()}
		c.sql = p.newColumn(c.name)
		if p.sees("(") {
			c.names = group(p, p.name)
		}
		p.expect("AS (")
		body := p.queryOf(c)
		p.expect(")")
		if c.used {
			recursive = "RECURSIVE "
		}
		c.columns = renamed(body.columns, c.names)
		p.ctes = append(p.ctes, c)
		return c.sql + " AS (" + body.sql + ")"
	})
	return "WITH " + recursive + strings.Join(definitions, ", ") + " "
}

// renamed returns columns under the names of a column list.
func renamed(columns []expr, names []string) []expr {
	if len(names) > len(columns) {
		fail(sqlerr.ColumnCount, "%d column names are given for %d column(s)", len(names), len(columns))
	}
	columns = slices.Clone(columns)
	for i, name := range names {
		columns[i].name = name
	}
	return columns
}

func (p *parser) setOperations(self *cte) relation {
	operands := []relation{p.operand()}
	if self != nil && p.sees("UNION ALL") {
		self.columns = renamed(operands[0].columns, self.names)
		for i, c := range self.columns {
			self.columns[i].typ = widest(c.typ)
		}
		p.ctes = append(p.ctes, self)
	}
	operators := []string{""}
	for {
		p.refuseAny("UNION BY NAME", "UNION ALL BY NAME")
		operator := p.oneOf("UNION ALL", "UNION DISTINCT", "UNION", "EXCEPT", "MINUS", "INTERSECT")
		if operator == "" {
			break
		}
		operators = append(operators, " "+strings.Replace(operator, "MINUS", "EXCEPT", 1)+" ")
		operands = append(operands, p.operand())
	}
	if len(operands) == 1 {
		return operands[0]
	}

	rows := make([][]expr, len(operands))
	for i, o := range operands {
		rows[i] = o.columns
	}
	columns := p.align(rows)
	if slices.ContainsFunc(operators[1:], func(operator string) bool { return operator != " UNION ALL " }) {
		refuseCollated(columns...)
	}
	var sql strings.Builder
	for i, o := range operands {
		for j, c := range columns {
			rows[i][j].sql = stored(rows[i][j]) + " AS " + c.sql
		}
		fmt.Fprintf(&sql, "%s(SELECT %s FROM (%s))", operators[i], join(rows[i], sqlOf), o.sql+o.top)
	}
	return relation{sql: sql.String(), columns: columns}
}

// align converts the rows of a VALUES list, or the sides of a UNION, to the
// types that their columns have in common, and returns those columns.
func (p *parser) align(rows [][]expr) []expr {
	columns := make([]expr, len(rows[0]))
	for _, row := range rows {
		if len(row) != len(columns) {
			fail(sqlerr.ColumnCount, "invalid number of result columns, expected %d, got %d", len(columns), len(row))
		}
		for i, e := range row {
			columns[i].typ = common(columns[i], e)
		}
	}
	for i := range columns {
		columns[i].name, columns[i].sql = rows[0][i].name, p.newColumn(rows[0][i].name)
		for _, row := range rows {
			row[i] = convert(row[i], columns[i].typ)
		}
	}
	return columns
}

func (p *parser) operand() relation {
	if p.sees("(") {
		return p.subquery()
	}
	return p.selectBlock()
}

func (p *parser) selectBlock() relation {
	p.expect("SELECT")
	r := relation{scope: &scope{outer: p.scope}}
	defer p.enter(r.scope)()
	quantifier := p.oneOf("DISTINCT", "ALL")
	if p.sees("TOP") && p.peek(1).Kind == sqllex.Number {
		p.next()
		r.top = fmt.Sprintf(" LIMIT %d", p.integer())
	}

	// The select list can be read only once the columns of FROM are known.
	listStart, from := p.at, ""
	p.skipSelectList()
	listEnd := p.at
	if p.accept("FROM") {
		from = " FROM " + p.from()
	}
	rest := p.at
	p.at = listStart
	r.lacksAlias = p.selectList(listEnd)
	p.at = rest
	if quantifier == "DISTINCT" {
		refuseCollated(r.scope.items...)
	}

	var items string
	items, r.columns = p.project(r.scope.items)
	where := p.condition("WHERE")
	if from+where == "" {
		where = keepWaits(r.scope.items)
	}
	p.refuseAny("START WITH", "CONNECT BY")
	r.sql = "SELECT " + quantifier + " " + items + from + where + p.groupBy(r) + p.condition("HAVING") + p.condition("QUALIFY")
	p.refuseAny("WINDOW", "FOR UPDATE")
	return r
}

// keepWaits returns a filter that calls SYSTEM$WAIT as the items do, since DuckDB
// does not compute a column that nothing reads.
func keepWaits(items []expr) string {
	for _, e := range items {
		if strings.HasPrefix(e.sql, "(sandbox_system('WAIT'") {
			return " WHERE " + e.sql + " IS DISTINCT FROM ''"
		}
	}
	return ""
}

// project returns a select list for items, and the columns that it yields.
func (p *parser) project(items []expr) (string, []expr) {
	columns, parts := make([]expr, len(items)), make([]string, len(items))
	size := 0
	for i, e := range items {
		columns[i] = expr{sql: p.newColumn(e.name), typ: e.typ, name: e.name}
		parts[i] = e.sql + " AS " + columns[i].sql
		if size += len(e.sql); size > maxSize {
			break
		}
	}
	return p.bounded(strings.Join(parts, ", ")), columns
}

func (p *parser) skipSelectList() {
	for p.at < len(p.tokens) && !p.sees(")") {
		switch {
		case p.accept("IS DISTINCT FROM", "IS NOT DISTINCT FROM"):
		case p.accept(":", ".", "AS"):
			if p.peek(0).IsName() {
				p.next()
			}
		case slices.ContainsFunc(afterSelectList, p.sees), p.seesLimit():
			return
		default:
			p.skip()
		}
	}
}

var afterSelectList = []string{
	"FROM", "WHERE", "GROUP BY", "HAVING", "QUALIFY", "ORDER BY", "UNION", "EXCEPT", "MINUS", "INTERSECT",
}

// selectList reads the items of a select list, which ends before the token at end,
// and adds them to the scope. Its result is that of [relation.lacksAlias].
func (p *parser) selectList(end int) (lacksAlias bool) {
	hasStar := false
	for {
		if columns := p.star(); columns != nil {
			hasStar = true
			p.scope.items = append(p.scope.items, columns...)
		} else {
			item, named := p.selectItem()
			lacksAlias = lacksAlias || !named
			p.scope.items = append(p.scope.items, item)
		}
		if !p.accept(",") || p.at >= end { // the list may end in a comma
			break
		}
	}
	if p.at != end {
		p.unexpected()
	}
	return lacksAlias && !hasStar
}

// selectItem reads an expression and its alias. If it is not a column and has no
// alias, its text serves as its name, and named is false.
func (p *parser) selectItem() (item expr, named bool) {
	start := p.at
	item = p.expr()
	if p.accept("AS") || p.seesAlias() {
		item.name = p.name()
	}
	if item.name != "" {
		return item, true
	}
	item.name = strings.ToUpper(p.since(start))
	return item, false
}

// star reads * or table.* with its modifiers, if that comes next.
func (p *parser) star() []expr {
	n := 0
	for p.peek(n).IsName() && p.peek(n+1).Is(".") {
		n += 2
	}
	if !p.peek(n).Is("*") {
		return nil
	}
	var qualifier []string
	if n > 0 {
		qualifier = p.dotted()
		p.expect(".")
	}
	columns := p.scope.star(qualifier)
	if len(columns) == 0 {
		p.invalidIdentifier(p.peek(0).Offset, append(qualifier, "*")...)
	}
	p.expect("*")
	p.refuseAny("ILIKE")
	p.modifier("EXCLUDE", func() {
		i := p.pick(columns)
		if columns = slices.Delete(columns, i, i+1); len(columns) == 0 {
			fail(sqlerr.Syntax, "SELECT with no columns")
		}
	})
	p.modifier("REPLACE", func() {
		e := p.expr()
		p.expect("AS")
		i := p.pick(columns)
		e.name = columns[i].name
		columns[i] = e
	})
	p.modifier("RENAME", func() {
		i := p.pick(columns)
		p.accept("AS")
		columns[i].name = p.name()
	})
	return columns
}

// modifier reads a keyword, if it comes next, and then one item or a group.
func (p *parser) modifier(keyword string, item func()) {
	switch {
	case !p.accept(keyword):
	case p.sees("("):
		group(p, func() bool { item(); return true })
	default:
		item()
	}
}

// condition reads a clause such as WHERE, if it comes next.
func (p *parser) condition(keyword string) string {
	if !p.accept(keyword) {
		return ""
	}
	return " " + keyword + " " + p.predicate()
}

func (p *parser) predicate() string { return as(p.expr(), sqltype.Boolean) }

func (p *parser) groupBy(r relation) string {
	switch {
	case p.accept("GROUP BY ALL"):
		refuseCollated(r.columns...)
		return " GROUP BY ALL"
	case !p.accept("GROUP BY"):
		return ""
	}
	key := func() string {
		e, i := p.key(r)
		refuseCollated(e)
		if e.constant && i >= 0 { // DuckDB would take a number for a position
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
			return p.oneOf("ROLLUP", "CUBE", "GROUPING SETS") + " (" + strings.Join(group(p, set), ", ") + ")"
		}
		return key()
	}), ", ")
}

// key reads what to group or sort by: an expression, or a position in the select
// list. If that is an item of the list, it also returns which, and otherwise -1.
func (p *parser) key(r relation) (expr, int) {
	e, items := p.expr(), r.scope.items
	if !e.constant || e.name != "" || e.typ.Kind != sqltype.Fixed {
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
		// Here alone, an alias comes before a column of the same name.
		if start := p.at; p.seesName() {
			i := index(r.columns, p.name())
			if next := p.peek(0); i >= 0 && (next.Kind == 0 || slices.ContainsFunc(afterSortKey, next.Is)) {
				refuseCollated(r.columns[i])
				return r.columns[i].sql
			}
			p.at = start
		}
		e, i := p.key(r)
		refuseCollated(e)
		if i >= 0 {
			return r.columns[i].sql
		}
		return stored(e)
	})
}

var afterSortKey = []string{",", ")", "ASC", "DESC", "NULLS", "LIMIT", "OFFSET", "FETCH"}

// sortKeys reads an ORDER BY clause, if one comes next.
func (p *parser) sortKeys(key func() string) string {
	if !p.accept("ORDER BY") {
		return ""
	}
	return " ORDER BY " + strings.Join(list(p, func() string {
		return key() + " " + p.oneOf("ASC", "DESC") + " " + p.oneOf("NULLS FIRST", "NULLS LAST")
	}), ", ")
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
