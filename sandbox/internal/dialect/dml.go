package dialect

import (
	"fmt"
	"slices"
	"strings"

	"github.com/trouve-sql/trouve/sandbox/internal/catalog"
	"github.com/trouve-sql/trouve/sandbox/internal/sqlerr"
)

// Write changes the rows of a table.
type Write struct {
	Verb    string // INSERT, UPDATE, DELETE or MERGE
	Table   *catalog.Object
	Changes string   // a query for a storage.Delta
	Only    string   // the action of every change, if that is known
	Reports []string // the actions whose counts are the result
}

// The actions of a delta.
const (
	inserted = "inserted"
	updated  = "updated"
	deleted  = "deleted"
)

// target is the table that a statement writes, as the statement reads it.
type target struct {
	*catalog.Object
	sql    string // to follow FROM
	rowID  string
	values []expr
}

// writable reads the name of the table that a statement writes, on which the role
// must be allowed an action.
func (p *parser) writable(verb, action string) *catalog.Object {
	table := p.lookup(p.path(catalog.Table), action)
	if table.Kind != catalog.Table {
		fail(sqlerr.NotATable, "%s statement's target must be a table", verb)
	}
	return table
}

// target brings a table into scope, with bind or alias.
func (p *parser) target(table *catalog.Object, bind func(source) string) target {
	s := p.object(table)
	return target{Object: table, rowID: s.rowID, sql: bind(s), values: p.scope.star(nil)}
}

// change returns a query in which each row of from does one action.
func (t target) change(action string, values []expr, from string) string {
	old := t.rowID
	if action == inserted {
		old = "CAST(NULL AS UUID)"
	}
	return fmt.Sprintf("SELECT %s AS old, '%s' AS action, %s FROM %s", old, action, fields(t.Columns, values), from)
}

func (t target) write(verb, action, changes string) Write {
	return Write{Verb: verb, Table: t.Object, Changes: changes, Only: action, Reports: []string{action}}
}

func (p *parser) insert() Write {
	p.refuseAny("ALL", "FIRST")
	overwrite := p.accept("OVERWRITE")
	p.expect("INTO")
	t := p.target(p.writable("INSERT", "INSERT"), p.bind)
	p.scope = &scope{}
	positions := p.insertColumns(t)
	var r relation
	if p.sees("VALUES") {
		r = p.values()
	} else {
		r = p.query()
	}
	w := t.write("INSERT", inserted, t.change(inserted, p.newRow(t, positions, r.columns), "("+r.sql+")"))
	if overwrite {
		p.lookup(t.Path, "DELETE")
		w.Changes, w.Only = w.Changes+" UNION ALL "+t.change(deleted, t.values, t.sql), ""
	}
	return w
}

// insertColumns reads the column list of an INSERT, and returns their positions.
func (p *parser) insertColumns(t target) []int {
	var positions []int
	if !p.sees("(") || p.seesQuery() {
		for i := range t.values {
			positions = append(positions, i)
		}
		return positions
	}
	group(p, func() bool {
		positions = append(positions, p.pickOnce(t, positions))
		return true
	})
	return positions
}

// pickOnce reads the name of a column of t that has not been taken yet.
func (p *parser) pickOnce(t target, taken []int) int {
	i := p.pick(t.values)
	if slices.Contains(taken, i) {
		fail(sqlerr.DuplicateColumn, "duplicate column name '%s'", t.values[i].name)
	}
	return i
}

// newRow returns a row of t with values at positions, and defaults elsewhere.
func (p *parser) newRow(t target, positions []int, values []expr) []expr {
	if len(values) != len(positions) {
		fail(sqlerr.ColumnCount, "Insert value list does not match column list expecting %d but got %d", len(positions), len(values))
	}
	row := make([]expr, len(t.Columns))
	for i, c := range t.Columns {
		row[i] = p.defaultOf(c)
	}
	for i, position := range positions {
		row[position] = values[i]
	}
	return row
}

func (p *parser) update() Write {
	t := p.target(p.writable("UPDATE", "UPDATE"), p.alias)
	p.expect("SET")

	// The assignments can be read only once the columns of FROM are known.
	start := p.at
	p.skipSelectList()
	end := p.at
	from := p.matching(t, "FROM")
	rest := p.at
	p.at = start
	row := p.assignments(t)
	if p.at != end {
		p.unexpected()
	}
	p.at = rest
	return t.write("UPDATE", updated, t.change(updated, row, from))
}

// matching reads the other tables of an UPDATE or DELETE, which follow keyword,
// and its WHERE. It returns a FROM with one row for each row of t that matches.
func (p *parser) matching(t target, keyword string) string {
	if !p.accept(keyword) {
		return t.sql + p.condition("WHERE")
	}
	return fmt.Sprintf("(SELECT * FROM %s, %s%s QUALIFY row_number() OVER (PARTITION BY %s) = 1)",
		t.sql, p.from(), p.condition("WHERE"), t.rowID)
}

// assignments reads what follows SET, and returns the updated row.
func (p *parser) assignments(t target) []expr {
	row := slices.Clone(t.values)
	var taken []int
	for more := true; more; more = p.accept(",") {
		i := p.pickOnce(t, taken)
		p.expect("=")
		row[i], taken = p.expr(), append(taken, i)
	}
	return row
}

func (p *parser) delete() Write {
	p.expect("FROM")
	t := p.target(p.writable("DELETE", "DELETE"), p.alias)
	return t.write("DELETE", deleted, t.change(deleted, t.values, p.matching(t, "USING")))
}

func (p *parser) truncate() Statement {
	p.accept("TABLE")
	ifExists := p.accept("IF EXISTS")
	path := p.path(catalog.Table)
	if _, err := p.session.Lookup(path, "DESCRIBE"); err != nil && ifExists {
		return Set{} // which does nothing
	}
	table := p.lookup(path, "DELETE")
	check(table.CheckKind(catalog.Table))
	t := p.target(table, p.bind)
	return t.write("DELETE", deleted, t.change(deleted, t.values, t.sql))
}

// mergeClause is one WHEN of a MERGE.
type mergeClause struct {
	condition, action string
	row               []expr
}

// merge joins the source to the target, marks each row with the first clause
// that applies to it, and computes its new values by that clause.
func (p *parser) merge() Write {
	p.expect("INTO")
	t := p.target(p.writable("MERGE", "DESCRIBE"), p.alias)
	p.expect("USING")
	from := p.table() + " LEFT JOIN " + t.sql
	sourceOnly := &scope{columns: p.scope.columns[len(t.values):]}
	p.expect("ON")
	from += " ON " + p.predicate()

	var clauses []mergeClause
	for more := true; more; more = p.sees("WHEN") {
		clauses = append(clauses, p.mergeClause(t, sourceOnly))
	}
	byClause := func(f func(mergeClause) string) string {
		var sql strings.Builder
		for i, c := range clauses {
			fmt.Fprintf(&sql, " WHEN %d THEN %s", i, f(c))
		}
		return "CASE clause" + sql.String() + " END"
	}
	items := []string{t.rowID + " AS old", byClause(func(c mergeClause) string { return quote(c.action) }) + " AS action"}
	for i, column := range t.Columns {
		items = append(items, fmt.Sprintf("%s AS f%d", byClause(func(c mergeClause) string { return assign(column, c.row[i]) }), i+1))
	}
	var first strings.Builder
	for i, c := range clauses {
		fmt.Fprintf(&first, " WHEN %s THEN %d", c.condition, i)
	}
	w := Write{Verb: "MERGE", Table: t.Object, Changes: fmt.Sprintf(
		"SELECT %s FROM (SELECT *, CASE%s END AS clause FROM %s) WHERE clause IS NOT NULL", strings.Join(items, ", "), first.String(), from)}
	for _, action := range []string{inserted, updated, deleted} {
		if slices.ContainsFunc(clauses, func(c mergeClause) bool { return c.action == action }) {
			w.Reports = append(w.Reports, action)
		}
	}
	return w
}

func (p *parser) mergeClause(t target, sourceOnly *scope) mergeClause {
	verbs, condition := []string{"UPDATE", "DELETE"}, t.rowID+" IS NOT NULL"
	if p.expect("WHEN MATCHED", "WHEN NOT MATCHED") == "WHEN NOT MATCHED" {
		defer p.enter(sourceOnly)()
		verbs, condition = []string{"INSERT"}, t.rowID+" IS NULL"
	}
	condition += p.condition("AND")
	p.expect("THEN")
	verb := p.expect(verbs...)
	p.lookup(t.Path, verb)

	c := mergeClause{condition: condition, action: map[string]string{"INSERT": inserted, "UPDATE": updated, "DELETE": deleted}[verb]}
	switch {
	case verb == "DELETE":
		c.row = t.values
	case p.accept("ALL BY NAME"):
		c.row = p.byName(t, sourceOnly.star(nil))
	case verb == "UPDATE":
		p.expect("SET")
		c.row = p.assignments(t)
	default:
		positions := p.insertColumns(t)
		p.expect("VALUES")
		c.row = p.newRow(t, positions, group(p, p.expr))
	}
	return c
}

// byName returns a row of t made from the columns that have the same names.
func (p *parser) byName(t target, columns []expr) []expr {
	if len(columns) != len(t.values) {
		fail(sqlerr.ColumnCount, "ALL BY NAME needs the same columns on both sides: the target has %d and the source has %d", len(t.values), len(columns))
	}
	row := make([]expr, len(columns))
	for i, c := range t.values {
		j := index(columns, c.name)
		if j < 0 {
			p.invalidIdentifier(p.tokens[p.at-1].Offset, c.name)
		}
		row[i] = columns[j]
	}
	return row
}
