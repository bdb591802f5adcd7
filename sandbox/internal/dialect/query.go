package dialect

import (
	"fmt"
	"slices"
	"strings"

	"github.com/trouve-sql/trouve/sandbox/internal/sqlerr"
)

// relation is a translated query.
type relation struct {
	sql     string
	columns []expr // as a query that selects from it sees them
	scope   *scope // of a bare SELECT, to which ORDER BY can still be added
	top     string // the LIMIT clause that stands for SELECT TOP, which must follow any ORDER BY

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
	used      bool // a FROM has named it; if that is in its own body, it is recursive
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
	defer p.countDepth()()
	start := p.at
	defer func() { p.at = start }()
	p.next()
	if !p.sees("(") {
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
	defer p.countDepth()()
	outerCTEs := len(p.ctes)
	defer func() { p.ctes = p.ctes[:outerCTEs] }()
	with := p.with()
	r := p.setOperations(self)
	if p.sees("ORDER BY") || p.seesLimit() {
		if r.scope == nil {
			r.sql = "SELECT * FROM (" + r.sql + ")"
			r.scope = &scope{outer: p.scope, items: r.columns}
		}
		r.sql += p.orderBy(r)
		r.sql += p.limit()
	}
	if with != "" {
		r.sql = with + "SELECT * FROM (" + r.sql + r.top + ")"
	} else {
		r.sql += r.top
	}
	return relation{sql: p.checkSize(r.sql), columns: r.columns, lacksAlias: r.lacksAlias}
}

// with reads a WITH clause, if one comes next, and brings its queries into scope.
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

// setOperations reads one SELECT, or several with UNION and the like between them.
func (p *parser) setOperations(self *cte) relation {
	operands := []relation{p.operand()}
	if self != nil && p.sees("UNION ALL") {
		// The first operand fixes the columns, so the later ones can now refer to self.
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
	columns := p.alignColumns(rows)
	comparesRows := slices.ContainsFunc(operators[1:], func(operator string) bool { return operator != " UNION ALL " })
	if comparesRows {
		refuseCollated(columns...)
	}
	var sql strings.Builder
	for i, o := range operands {
		for j, c := range columns {
			rows[i][j].sql = storageSQL(rows[i][j]) + " AS " + c.sql
		}
		fmt.Fprintf(&sql, "%s(SELECT %s FROM (%s))", operators[i], join(rows[i], sqlOf), o.sql+o.top)
	}
	return relation{sql: sql.String(), columns: columns}
}

// alignColumns converts the rows of a VALUES list, or the sides of a UNION, to the
// types that their columns have in common, and returns those columns.
func (p *parser) alignColumns(rows [][]expr) []expr {
	columns := make([]expr, len(rows[0]))
	for _, row := range rows {
		if len(row) != len(columns) {
			fail(sqlerr.ColumnCount, "invalid number of result columns, expected %d, got %d", len(columns), len(row))
		}
		for i, e := range row {
			columns[i].typ = commonType(columns[i], e)
		}
	}
	for i := range columns {
		columns[i].name = rows[0][i].name
		columns[i].sql = p.newColumn(columns[i].name)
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
