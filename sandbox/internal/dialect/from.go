package dialect

import (
	"fmt"
	"slices"
	"strings"

	"github.com/trouve-sql/trouve/internal/sql/sqllex"
	"github.com/trouve-sql/trouve/sandbox/internal/catalog"
	"github.com/trouve-sql/trouve/sandbox/internal/sqlerr"
	"github.com/trouve-sql/trouve/sandbox/internal/sqltype"
)

// source is something to select from, before it has an alias.
type source struct {
	sql     string
	columns []expr
	table   []string
	rowID   string // if its first column is a row id, a name for that
}

// from reads tables and their joins, and adds their columns to the scope.
func (p *parser) from() string {
	defer p.descend()()
	first := len(p.scope.columns)
	sql := p.table()
	for {
		p.refuseAny("ASOF JOIN")
		if p.accept(",", "CROSS JOIN") {
			sql = p.bounded(sql + " CROSS JOIN " + p.table())
			continue
		}
		natural, side := p.accept("NATURAL"), p.oneOf("INNER", "LEFT", "RIGHT", "FULL")
		if !natural && side == "" && !p.sees("JOIN") {
			return sql
		}
		p.expect("OUTER JOIN", "JOIN")
		split := len(p.scope.columns)
		sql += " " + side + " JOIN " + p.table() + " ON "
		switch {
		case natural:
			sql += p.using(nil, side, first, split)
		case p.accept("USING"):
			sql += p.using(group(p, p.name), side, first, split)
		case p.accept("ON"):
			sql += p.predicate()
		default:
			sql += "true"
		}
		sql = p.bounded(sql)
	}
}

// using joins the scope's columns from first to split with those after them, by
// the given names or else by all that they share. Each pair becomes one column.
func (p *parser) using(names []string, side string, first, split int) string {
	left, right := p.scope.columns[first:split], p.scope.columns[split:]
	find := func(columns []column, name string) int {
		return slices.IndexFunc(columns, func(c column) bool { return c.name == name && !c.hidden })
	}
	if names == nil {
		for _, c := range left {
			if !c.hidden && find(right, c.name) >= 0 {
				names = append(names, c.name)
			}
		}
	}
	conditions := []string{"true"}
	var shared []column
	for _, name := range names {
		i, j := find(left, name), find(right, name)
		if i < 0 || j < 0 {
			p.invalidIdentifier(p.tokens[p.at-1].Offset, name)
		}
		left[i].hidden, right[j].hidden = true, true
		conditions = append(conditions, compare(left[i].expr, "=", right[j].expr).sql)
		merged := left[i].expr
		switch side {
		case "RIGHT":
			merged = right[j].expr
		case "FULL":
			both := unify(left[i].expr, right[j].expr)
			merged = expr{sql: "coalesce(" + join(both, sqlOf) + ")", typ: both[0].typ, name: name}
		}
		shared = append(shared, column{expr: merged})
	}
	p.scope.columns = slices.Insert(p.scope.columns, first, shared...)
	return strings.Join(conditions, " AND ")
}

// table reads one item of FROM.
func (p *parser) table() string {
	var s source
	lateral := p.accept("LATERAL")
	switch {
	case p.sees("TABLE (") && p.peek(2).Kind != sqllex.String:
		p.expect("TABLE (")
		s = p.tableFunction()
		p.expect(")")
	case lateral && !p.sees("("):
		s = p.tableFunction()
	case p.sees("VALUES"):
		s = p.values().source()
	case p.sees("( VALUES"):
		p.next()
		s = p.values().source()
		p.expect(")")
	case lateral:
		s = p.subquery().source()
	case p.seesSubquery():
		leave := p.enter(&scope{outer: p.scope.outer})
		s = p.subquery().source()
		leave()
	case p.accept("("):
		sql := p.from()
		p.expect(")")
		return "(SELECT * FROM " + sql + ")"
	case p.peek(0).Kind == sqllex.Stage:
		refuse("stages")
	default:
		s = p.named()
	}
	return p.alias(s)
}

func (r relation) source() source { return source{sql: "(" + r.sql + ")", columns: r.columns} }

var tableSuffixes = []string{
	"AT (", "BEFORE (", "CHANGES (", "PIVOT (", "UNPIVOT", "MATCH_RECOGNIZE", "SAMPLE", "TABLESAMPLE", "ASOF JOIN",
}

// seesAlias reports whether a name comes next that does not start a clause.
func (p *parser) seesAlias() bool {
	return p.seesName() && !p.seesLimit() && !p.sees("EXCEPT")
}

// alias reads the alias of s, if it has one, and adds its columns to the scope.
func (p *parser) alias(s source) string {
	p.refuseAny(tableSuffixes...)
	if p.accept("AS") || p.seesAlias() {
		s.table = []string{p.name()}
		if p.sees("(") {
			s.columns = renamed(s.columns, group(p, p.name))
		}
	}
	p.refuseAny(tableSuffixes...)
	return p.bind(s)
}

func (p *parser) bind(s source) string {
	var names []string
	if s.rowID != "" {
		names = append(names, s.rowID)
	}
	for _, c := range s.columns {
		c.sql = p.newColumn(c.name)
		names = append(names, c.sql)
		p.scope.columns = append(p.scope.columns, column{expr: c, table: s.table})
	}
	return s.sql + " AS " + p.newColumn("") + "(" + strings.Join(names, ", ") + ")"
}

// named reads the name of a CTE, a table or a view.
func (p *parser) named() source {
	parts := p.dotted()
	for _, c := range slices.Backward(p.ctes) {
		if len(parts) == 1 && c.name == parts[0] {
			c.used = true
			return source{sql: c.sql, columns: c.columns, table: parts}
		}
	}
	if len(parts) == 1 && parts[0] == "DUAL" {
		return source{sql: "(SELECT NULL)", columns: []expr{{name: "COLUMN1"}}}
	}
	return p.object(p.lookup(p.complete(parts, catalog.Table), "SELECT"))
}

func (p *parser) object(o *catalog.Object) source {
	s := source{table: o.Path[:]}
	for _, c := range o.Columns {
		s.columns = append(s.columns, expr{name: c.Name, typ: c.Type})
	}
	if o.Kind == catalog.Table {
		s.sql, s.rowID = p.session.Source(o), p.newColumn("")
		return s
	}

	body := p.parser(o.Query, o.Path.Parent())
	if body.views = p.views + 1; body.views > maxViews {
		fail(sqlerr.StaleView, "View '%s' is defined in terms of itself, or views are nested more than %d deep.", o.Path, maxViews)
	}
	r := body.query()
	if len(r.columns) != len(o.Columns) {
		fail(sqlerr.StaleView, "View definition for '%s' declared %d column(s), but view query produces %d column(s).",
			o.Path, len(o.Columns), len(r.columns))
	}
	for i, c := range r.columns {
		s.columns[i].typ = c.typ
	}
	s.sql = "(" + r.sql + ")"
	return s
}

func (p *parser) values() relation {
	p.expect("VALUES")
	defer p.enter(&scope{})()
	rows := list(p, func() []expr { return group(p, p.expr) })
	for i := range rows[0] {
		rows[0][i].name = fmt.Sprintf("COLUMN%d", i+1)
	}
	columns := p.align(rows)
	tuples := join(rows, func(row []expr) string { return "(" + join(row, sqlOf) + ")" })
	return relation{sql: "SELECT * FROM (VALUES " + tuples + ") AS v(" + join(columns, sqlOf) + ")", columns: columns}
}

func (p *parser) tableFunction() source {
	switch name := strings.Join(p.dotted(), "."); name {
	case "FLATTEN":
		return flatten(p.namedArguments(name, 1, "INPUT", "PATH", "OUTER"))
	case "GENERATOR":
		count := p.namedArguments(name, 1, "ROWCOUNT")[0]
		p.scope.seq = p.newColumn("SEQ")
		return source{sql: "range(" + bigint(count) + ")", rowID: p.scope.seq}
	case "SPLIT_TO_TABLE":
		args := p.namedArguments(name, 2, "STRING", "DELIMITER")
		return source{
			sql: fmt.Sprintf("(SELECT generate_subscripts(parts, 1), unnest(parts) FROM (SELECT string_split(%s, %s) AS parts))",
				as(args[0], sqltype.Text), as(args[1], sqltype.Text)),
			columns: []expr{{name: "INDEX", typ: sqltype.Of(sqltype.Fixed)}, {name: "VALUE", typ: sqltype.Of(sqltype.Text)}},
		}
	default:
		if strings.HasSuffix(name, "INFORMATION_SCHEMA.QUERY_HISTORY") && p.sees("(") {
			p.skip()
			return p.object(p.lookup(catalog.Path{"SNOWFLAKE", "INFORMATION_SCHEMA", "QUERY_HISTORY"}, "SELECT"))
		}
		refuse("the table function %s", name)
		return source{}
	}
}

// namedArguments reads arguments that may be given by position or as name =>
// value. It returns them in the order of names, with zero for those left out.
func (p *parser) namedArguments(function string, required int, names ...string) []expr {
	args, position := make([]expr, len(names)), 0
	group(p, func() bool {
		if p.peek(1).Is("=>") {
			name := p.word()
			if position = slices.Index(names, name); position < 0 {
				refuse("the argument %s of %s", name, function)
			}
			p.next()
		}
		if position >= len(names) {
			refuse("%s with more than %d arguments", function, len(names))
		}
		args[position] = p.comparedExpr()
		position++
		return true
	})
	if i := slices.Index(args[:required], expr{}); i >= 0 {
		fail(sqlerr.ArgumentCount, "missing required argument [%s] for function [%s]", names[i], function)
	}
	return args
}

func flatten(args []expr) source {
	input, path, outer := args[0], args[1], args[2]
	if input.typ.Kind != sqltype.Null && !input.typ.Kind.IsJSON() {
		fail(sqlerr.ArgumentType, "invalid type [%s] for parameter 'INPUT'", input.typ)
	}
	this, prefix := as(input, sqltype.Variant), "''"
	if path.sql != "" && (!path.constant || path.value != "") {
		prefix = as(path, sqltype.Text)
		this = "json_extract(" + this + ", '$.' || " + prefix + ")"
	}
	side := "INNER"
	if outer.sql == "TRUE" {
		side = "LEFT"
	}
	variant, text := sqltype.Of(sqltype.Variant), sqltype.Of(sqltype.Text)
	return source{
		sql: fmt.Sprintf(`(SELECT CASE WHEN NOT listed THEN key END,
			CASE WHEN listed THEN prefix || '[' || key || ']' ELSE ltrim(prefix || '.', '.') || key END,
			CASE WHEN listed THEN CAST(key AS BIGINT) END, value, this
			FROM (SELECT %s AS this, %s AS prefix, json_type(this) = 'ARRAY' AS listed)
			%s JOIN LATERAL (SELECT key, value FROM json_each(this) WHERE key IS NOT NULL) ON true)`, this, prefix, side),
		columns: []expr{
			{name: "KEY", typ: text}, {name: "PATH", typ: text}, {name: "INDEX", typ: sqltype.Of(sqltype.Fixed)},
			{name: "VALUE", typ: variant}, {name: "THIS", typ: variant},
		},
	}
}
