package refs

import "slices"

// maxCorrelation is how many enclosing queries are searched for a column's
// table. It keeps the search linear in the size of the query.
const maxCorrelation = 32

// item is something in a FROM clause by whose name a column can be qualified:
// a table with no alias, or else an alias or a CTE.
type item struct {
	block   int
	isTable bool
	ref     int // the index of the table's Ref
	alias   int // the token of the alias or CTE
}

// column is a dotted name whose first parts may name a table.
type column struct {
	block, first, parts int
}

// label is a name by which one SELECT knows an item. The schema may be empty.
type label struct {
	block         int
	schema, table string
}

// resolveColumns finds the tables in dotted names. It runs last, since a SELECT
// list comes before its FROM clause.
func (f *Finder) resolveColumns() {
	labels := map[label]item{}
	f.label(labels)
	for _, c := range f.columns {
		if table, ok := f.qualifier(c, labels); ok {
			parts := c.parts - 1
			f.refs = append(f.refs, Ref{
				Name: f.refs[table.ref].Name, Role: Qualifier, Parts: parts,
				First: c.first, Last: c.first + 2*(parts-1),
			})
		} else if last, ok := f.thirdPart(c); ok {
			if parts := f.idents(c.first, last); len(parts) == 3 {
				f.add(Ref{First: c.first, Last: last}, Mention, parts)
			}
		}
	}
}

// label indexes the items, unless every table has an alias.
func (f *Finder) label(labels map[label]item) {
	if len(f.columns) == 0 || !slices.ContainsFunc(f.items, func(it item) bool { return it.isTable }) {
		return
	}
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
}

// qualifier returns the table that t.column or schema.t.column belongs to.
func (f *Finder) qualifier(c column, labels map[label]item) (item, bool) {
	if len(labels) == 0 || c.parts > 3 || f.is(c.first+2, ".") {
		return item{}, false
	}
	wanted := label{block: c.block, table: value(f.code[c.first])}
	if c.parts == 3 {
		wanted.schema, wanted.table = wanted.table, value(f.code[c.first+2])
	}
	for range maxCorrelation {
		if it, ok := labels[wanted]; ok || wanted.block == 0 {
			return it, it.isTable
		}
		wanted.block = f.blocks[wanted.block]
	}
	return item{}, false
}

// thirdPart returns the token of the table in a name that starts with a database.
func (f *Finder) thirdPart(c column) (int, bool) {
	last := c.first + 4
	if f.is(c.first+2, ".") {
		last--
	}
	return last, c.parts >= 3 && f.at(last).IsName()
}
