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

// Create makes an object.
type Create struct {
	Object               catalog.Object
	Replace, IfNotExists bool
	Rows                 string // of a table or view: a query with columns f1, f2 and so on
}

// Drop removes an object.
type Drop struct {
	Kind     catalog.Kind
	Path     catalog.Path
	IfExists bool
}

// Rename moves a table or view.
type Rename struct {
	Object *catalog.Object
	To     catalog.Path
}

// Alter changes the columns of a table.
type Alter struct {
	Table   *catalog.Object
	Columns []catalog.Column
	Rows    string // if the rows must be rewritten, a query with columns f1, f2 and so on
}

var objectKinds = []catalog.Kind{
	catalog.Database, catalog.Schema, catalog.Table, catalog.View, catalog.MaterializedView, catalog.DynamicTable,
}

func (p *parser) create() Create {
	c := Create{Replace: p.accept("OR REPLACE")}
	p.accept("TRANSIENT", "SECURE")
	kind := p.kind("CREATE", objectKinds...)
	c.IfNotExists = p.accept("IF NOT EXISTS")
	if c.IfNotExists && c.Replace {
		fail(sqlerr.Syntax, "options IF NOT EXISTS and OR REPLACE are incompatible.")
	}
	c.Object = catalog.Object{Kind: kind, Path: p.path(kind)}
	switch kind {
	case catalog.Table:
		p.createTable(&c)
	case catalog.View, catalog.MaterializedView, catalog.DynamicTable:
		p.createView(&c)
	default:
		p.refuseAny("CLONE")
		p.skipOptions()
	}
	checkDistinctNames(c.Object.Columns)
	return c
}

func checkDistinctNames(columns []catalog.Column) {
	seen := map[string]bool{}
	for _, c := range columns {
		if seen[c.Name] {
			fail(sqlerr.DuplicateColumn, "duplicate column name '%s'", c.Name)
		}
		seen[c.Name] = true
	}
}

// skipOptions skips the properties of an object that mean nothing to the sandbox.
func (p *parser) skipOptions() {
	for {
		p.refuseAny("DEFAULT_DDL_COLLATION")
		switch {
		case p.accept("COPY GRANTS"):
		case p.accept("CLUSTER BY", "COMMENT =", "DATA_RETENTION_TIME_IN_DAYS =", "CHANGE_TRACKING ="):
			p.skip()
		default:
			return
		}
	}
}

func (p *parser) createTable(c *Create) {
	how := p.oneOf("CLONE", "LIKE")
	if how != "" {
		original := p.lookup(p.path(catalog.Table), "SELECT")
		check(original.CheckKind(catalog.Table))
		from := " FROM " + p.bind(p.object(original))
		if how == "LIKE" {
			from += " LIMIT 0"
		}
		c.Object.Columns = original.Columns
		c.Rows = "SELECT " + storageSelectList(original.Columns, p.scope.star(nil)) + from
		p.skipOptions()
		return
	}
	p.skipOptions()
	listed := p.columnList()
	p.skipOptions()
	if p.accept("AS") {
		r := p.query()
		c.Object.Columns = createdColumns(listed, r)
		c.Rows = "SELECT " + storageSelectList(c.Object.Columns, r.columns) + " FROM (" + r.sql + ")"
		return
	}
	if len(listed) == 0 || slices.ContainsFunc(listed, untyped) {
		p.unexpected()
	}
	nulls := slices.Repeat([]expr{{sql: "NULL"}}, len(listed))
	c.Object.Columns = listed
	c.Rows = "SELECT " + storageSelectList(listed, nulls) + " LIMIT 0"
}

func (p *parser) createView(c *Create) {
	p.skipOptions()
	listed := p.columnList()
	p.skipOptions()
	if c.Object.Kind == catalog.DynamicTable {
		p.refreshOptions()
	}
	p.expect("AS")
	p.schema = c.Object.Path.Parent() // A view resolves short names in its own schema.
	start := p.at
	r := p.query()
	c.Object.Query = p.sourceSince(start)
	c.Object.Columns = createdColumns(listed, r)
	c.Rows = r.sql
}

// refreshOptions reads how a dynamic table is refreshed. The sandbox never
// refreshes one, so it only checks that the required options are there.
func (p *parser) refreshOptions() {
	given := map[string]bool{}
	for !p.sees("AS") {
		given[p.expect("TARGET_LAG", "WAREHOUSE", "REFRESH_MODE", "INITIALIZE")] = true
		p.expect("=")
		p.next()
		p.skipOptions()
	}
	if !given["TARGET_LAG"] || !given["WAREHOUSE"] {
		fail(sqlerr.Syntax, "A dynamic table needs the options TARGET_LAG and WAREHOUSE.")
	}
}

func untyped(c catalog.Column) bool { return c.Type.Kind == sqltype.Null }

// createdColumns returns the columns of a table or view that is made from a query. The
// column list, if there is one, gives them other names and perhaps other types.
func createdColumns(listed []catalog.Column, r relation) []catalog.Column {
	if listed == nil && r.lacksAlias {
		fail(sqlerr.UnnamedColumn, "Missing column specification")
	}
	columns := resultColumns(r.columns)
	for i, c := range columns {
		columns[i].Type = c.Type.AsColumn()
	}
	if listed != nil && len(listed) != len(columns) {
		fail(sqlerr.ColumnCount, "Invalid column definition list: it has %d column(s) and the query has %d",
			len(listed), len(columns))
	}
	for i, c := range listed {
		if untyped(c) {
			c.Type = columns[i].Type
		}
		columns[i] = c
	}
	return columns
}

// columnList reads the definitions of columns, if they come next. Keys are
// skipped, since Snowflake does not enforce them either.
func (p *parser) columnList() []catalog.Column {
	if !p.sees("(") {
		return nil
	}
	columns := group(p, func() catalog.Column {
		if !p.accept("CONSTRAINT", "PRIMARY KEY", "FOREIGN KEY", "UNIQUE") {
			return p.columnDefinition()
		}
		for !p.sees(",") && !p.sees(")") {
			p.refuseAny("CHECK")
			p.skip()
		}
		return catalog.Column{}
	})
	return slices.DeleteFunc(columns, func(c catalog.Column) bool { return c.Name == "" })
}

func (p *parser) columnDefinition() catalog.Column {
	p.refuseAny("CHECK")
	c := catalog.Column{Name: p.name()}
	if p.peek(0).Kind == sqllex.Word && !p.sees("COMMENT") {
		c.Type = p.columnType()
	}
	for {
		p.refuseAny("AUTOINCREMENT", "IDENTITY", "CHECK")
		clause := p.oneOf("NOT NULL", "PRIMARY KEY", "NULL", "UNIQUE", "COLLATE", "DEFAULT", "COMMENT", "REFERENCES")
		switch clause {
		case "COLLATE":
			c.Type = withCollation(c.Type, p.text())
		case "NOT NULL", "PRIMARY KEY":
			c.NotNull = true
		case "DEFAULT":
			start := p.at
			leave := p.enter(&scope{})
			p.sum() // This only checks it. Its text is translated again at each use.
			leave()
			c.Default = p.sourceSince(start)
		case "COMMENT":
			p.text()
		case "REFERENCES":
			p.dottedName()
			if p.sees("(") {
				p.skip()
			}
		case "":
			return c
		}
	}
}

// storageSelectList returns a select list that stores values in columns, as f1, f2 and so on.
func storageSelectList(columns []catalog.Column, values []expr) string {
	items := make([]string, len(columns))
	for i, c := range columns {
		items[i] = fmt.Sprintf("%s AS f%d", assignSQL(c, values[i]), i+1)
	}
	return strings.Join(items, ", ")
}

// assignSQL returns SQL for e as column c stores it. That SQL fails if a value does
// not fit.
func assignSQL(c catalog.Column, e expr) string {
	if needsCast(e.typ.Kind, c.Type.Kind) {
		fail(sqlerr.ColumnType,
			"Expression type does not match column data type, expecting %s but got %s for column %s",
			c.Type, e.typ, c.Name)
	}
	sql := storageSQL(cast(e, c.Type, false))
	if c.NotNull {
		return "coalesce(" + sql + ", " + raise(sqlerr.NullValue, "'NULL result in a non-nullable column'") + ")"
	}
	return sql
}

// needsCast reports whether Snowflake refuses to store one kind in a column of
// another, although a cast could convert it.
func needsCast(from, to sqltype.Kind) bool {
	if to.IsJSON() {
		fits := from == sqltype.Null || from == sqltype.Boolean || from.IsNumber() || from.IsJSON()
		return !fits
	}
	return to.HasDate() && from.IsNumber()
}

// defaultOf returns the value that a column has when it is given none.
func (p *parser) defaultOf(c catalog.Column) expr {
	if c.Default == "" {
		return expr{sql: "NULL"}
	}
	return p.parser(c.Default, p.schema).sum()
}

func (p *parser) drop() Drop {
	d := Drop{Kind: p.kind("DROP", objectKinds...)}
	d.IfExists = p.accept("IF EXISTS")
	d.Path = p.path(d.Kind)
	p.accept("CASCADE", "RESTRICT")
	return d
}

func (p *parser) alter() Statement {
	if p.accept("SESSION") {
		return p.alterSession()
	}
	kind := p.kind("ALTER", catalog.Table, catalog.View)
	ifExists := p.accept("IF EXISTS")
	path := p.path(kind)
	if _, err := p.session.Lookup(path, "DESCRIBE"); err != nil && ifExists {
		p.at = len(p.tokens)
		return Set{} // which does nothing
	}
	object := p.lookup(path, "OWNERSHIP")
	check(object.CheckKind(kind))
	if p.accept("RENAME TO") {
		return Rename{Object: object, To: p.path(kind)}
	}
	if kind == catalog.View {
		refuse("ALTER VIEW, other than RENAME TO")
	}
	a := p.alterColumns(object)
	checkDistinctNames(a.Columns)
	return a
}

func (p *parser) alterColumns(table *catalog.Object) Alter {
	a := Alter{Table: table, Columns: slices.Clone(table.Columns)}
	from := p.bind(p.object(table))
	values := p.scope.star(nil) // of each column, in the table as it will be
	verb := p.word()
	switch verb {
	case "ALTER", "MODIFY":
		enclosed := p.accept("(")
		p.each(func() {
			p.accept("ALTER", "MODIFY")
			p.accept("COLUMN")
			i := p.columnIndex(values)
			p.alterColumn(&a.Columns[i])
		})
		if enclosed {
			p.expect(")")
		}
		return a
	case "RENAME":
		p.expect("COLUMN")
		i := p.columnIndex(values)
		p.expect("TO")
		a.Columns[i].Name = p.name()
		return a
	case "ADD":
		p.each(func() {
			p.accept("COLUMN")
			c := p.columnDefinition()
			if untyped(c) {
				p.unexpected()
			}
			a.Columns = append(a.Columns, c)
			values = append(values, p.defaultOf(c))
		})
	case "DROP":
		p.each(func() {
			p.accept("COLUMN")
			i := p.columnIndex(values)
			a.Columns = slices.Delete(a.Columns, i, i+1)
			values = slices.Delete(values, i, i+1)
			if len(values) == 0 {
				fail(sqlerr.Syntax, "cannot drop the only column of a table")
			}
		})
	default:
		refuse("ALTER TABLE ... %s", verb)
	}
	a.Rows = "SELECT " + storageSelectList(a.Columns, values) + " FROM " + from
	return a
}

func (p *parser) alterColumn(c *catalog.Column) {
	if p.accept("DROP NOT NULL") {
		c.NotNull = false
		return
	}
	p.refuseAny("SET NOT NULL", "SET DEFAULT", "DROP DEFAULT", "COMMENT")
	p.accept("SET DATA TYPE", "TYPE")
	t := p.columnType()
	if p.accept("COLLATE") {
		t = withCollation(t, p.text())
	}
	resizesBinary := t.Kind == sqltype.Binary && t != c.Type
	if !t.Holds(c.Type) || resizesBinary {
		fail(sqlerr.TypeChange, "cannot change column %s from type %s to %s", c.Name, c.Type, t)
	}
	if t.Collation != c.Type.Collation {
		fail(sqlerr.CollationChange,
			`cannot change column %s from type "%s" to "%s" because they have incompatible collations.`,
			c.Name, c.Type, t)
	}
	c.Type = t
}
