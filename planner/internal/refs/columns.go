package refs

import (
	"slices"

	"github.com/trouve-sql/trouve/internal/sql/sqlname"
)

// maxCorrelation is how many enclosing queries are searched for a column's
// table. It keeps the search linear in the size of the query.
const maxCorrelation = 32

// fromItem is something in a FROM clause by whose name a column can be qualified:
// a table with no alias, or else an alias or a CTE.
type fromItem struct {
	block   int
	isTable bool
	ref     int // For a table, it is the index of the table's Ref.
	alias   int // Otherwise, it is the token of the alias or CTE.
}

// column is a dotted name whose first parts may name a table.
type column struct {
	block, first, parts int
	inString            []sqlname.Ident // It holds the parts if the name is the string in IDENTIFIER(...).
}

// label is a name by which one SELECT knows a fromItem. The schema may be empty.
type label struct {
	block         int
	schema, table string
}

// resolveColumns finds the tables in dotted names. It runs last, since a SELECT
// list comes before its FROM clause.
func (f *Finder) resolveColumns() {
	labels := f.labels()
	for _, c := range f.columns {
		table, ok := f.qualifier(c, labels)
		if !ok {
			f.addMention(c)
			continue
		}
		ref := Ref{Name: f.refs[table.ref].Name, Role: Qualifier, Parts: c.parts - 1, First: c.first, Last: c.first}
		if c.inString == nil {
			ref.Last += 2 * (ref.Parts - 1)
		} else {
			ref.InString, ref.Column = true, c.inString[ref.Parts].String()
		}
		f.refs = append(f.refs, ref)
	}
}

// labels indexes the items of the FROM clauses. It returns nil if no column can be
// qualified by a table's own name.
func (f *Finder) labels() map[label]fromItem {
	if len(f.columns) == 0 || !slices.ContainsFunc(f.items, func(it fromItem) bool { return it.isTable }) {
		return nil
	}
	labels := map[label]fromItem{}
	for _, it := range f.items {
		if !it.isTable {
			labels[label{block: it.block, table: value(f.code[it.alias])}] = it
			continue
		}
		name := f.refs[it.ref].Name.Key()
		labels[label{it.block, name.Schema, name.Table}] = it
		short := label{block: it.block, table: name.Table}
		if _, taken := labels[short]; !taken {
			labels[short] = it
		}
	}
	return labels
}

// qualifier returns the table that t.column or schema.t.column belongs to.
func (f *Finder) qualifier(c column, labels map[label]fromItem) (fromItem, bool) {
	if len(labels) == 0 || c.parts > 3 || f.skipsSchema(c) {
		return fromItem{}, false
	}
	wanted := label{block: c.block, table: f.part(c, c.parts-2)}
	if c.parts == 3 {
		wanted.schema = f.part(c, 0)
	}
	for range maxCorrelation {
		if it, ok := labels[wanted]; ok || wanted.block == 0 {
			return it, it.isTable
		}
		wanted.block = f.blocks[wanted.block]
	}
	return fromItem{}, false
}

// part returns a part of a dotted name, as Snowflake compares it.
func (f *Finder) part(c column, index int) string {
	if c.inString != nil {
		return c.inString[index].Value()
	}
	return value(f.code[c.first+2*index])
}

// skipsSchema reports whether a name in code begins as db..table.
func (f *Finder) skipsSchema(c column) bool { return c.inString == nil && f.is(c.first+2, ".") }

// addMention records the first three parts of a dotted name, which may be a table's.
func (f *Finder) addMention(c column) {
	if c.parts < 3 {
		return
	}
	if c.inString != nil {
		ref := Ref{First: c.first, Last: c.first, InString: true}
		if c.parts == 4 {
			ref.Column = c.inString[3].String()
		}
		f.add(ref, Mention, c.inString[:3])
		return
	}
	last := c.first + 4
	if f.skipsSchema(c) {
		last--
	}
	if !f.at(last).IsName() {
		return
	}
	if parts := f.idents(c.first, last); len(parts) == 3 {
		f.add(Ref{First: c.first, Last: last}, Mention, parts)
	}
}
