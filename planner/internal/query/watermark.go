package query

import (
	"regexp"
	"slices"

	"github.com/trouve-sql/trouve/internal/sql/sqllex"
	"github.com/trouve-sql/trouve/internal/sql/sqlname"
	"github.com/trouve-sql/trouve/planner/internal/refs"
)

// maxWatermarks bounds the watermarks of a query, because each is checked on every load.
const maxWatermarks = 8

// watermarks returns the columns that the query reads as max(column) from its own table.
// It looks only at a SELECT that reads nothing else, where the name is sure to be a
// column of that table.
func (c *compiler) watermarks(found []refs.Ref) []sqlname.Ident {
	var columns []sqlname.Ident
	for _, ref := range found {
		isSelf := ref.Role == refs.Table && ref.Name.Key() == c.options.Self.Key()
		if !isSelf || !c.token(ref.First-1).Is("from") {
			continue
		}
		alias, alone := c.aliasOfOnlyTable(ref)
		if !alone {
			continue
		}
		for _, column := range maxima(c.selectList(ref.First-1), alias) {
			known := slices.ContainsFunc(columns, func(old sqlname.Ident) bool { return old.Value() == column.Value() })
			if !known && len(columns) < maxWatermarks {
				columns = append(columns, column)
			}
		}
	}
	return columns
}

// aliasOfOnlyTable returns the name that qualifies the columns of a table, and whether
// its FROM clause ends there.
func (c *compiler) aliasOfOnlyTable(table refs.Ref) (alias string, alone bool) {
	endsClause := func(i int) bool {
		t := c.token(i)
		return i == len(c.code) || t.Is(")") || t.Is("where") || t.Is("group")
	}
	next := table.Last + 1
	if endsClause(next) {
		return table.Name.Table.Value(), true
	}
	if c.touchesNext(table.Last) {
		return "", false // In {{ this }}_old, the word that follows is not an alias.
	}
	if c.token(next).Is("as") {
		next++
	}
	return sqlname.Fold(c.token(next).Text), c.token(next).IsName() && endsClause(next+1)
}

// selectList returns the tokens between the FROM at token from and its SELECT. It
// returns nil if they hold a subquery.
func (c *compiler) selectList(from int) []sqllex.Token {
	depth := 0
	for i := from - 1; i >= 0; i-- {
		switch t := c.code[i]; {
		case t.Is("select") && depth == 0:
			return c.code[i+1 : from]
		case t.Is("select"), t.Is("from"):
			return nil
		case t.Is(")"):
			depth++
		case t.Is("("):
			depth--
		}
	}
	return nil
}

// maxima returns the columns that a select list holds as max(column) or max(alias.column).
func maxima(list []sqllex.Token, alias string) []sqlname.Ident {
	var columns []sqlname.Ident
	defined := map[string]bool{} // A name before a comma may be an alias that later items use.
	for i, t := range list {
		if t.Is(",") && i > 0 {
			defined[sqlname.Fold(list[i-1].Text)] = true
		}
		if !t.Is("max") || !sqllex.At(list, i+1).Is("(") {
			continue
		}
		column, ok := argumentColumn(list[i+2:], alias)
		if ok && !defined[column.Value()] {
			columns = append(columns, column)
		}
	}
	return columns
}

// conversion matches the functions that change the type of their first argument, and
// that therefore give NULL for NULL.
var conversion = regexp.MustCompile(
	`^(?i)(try_)?(cast|date|to_(date|time|timestamp(_ltz|_ntz|_tz)?|number|decimal|numeric|double|char|varchar))$`)

// argumentColumn returns the column that is the argument of a call, if the argument does
// no more than convert that column to another type. The code starts inside the call.
func argumentColumn(code []sqllex.Token, alias string) (sqlname.Ident, bool) {
	depth := 1
	for sqllex.At(code, 1).Is("(") && conversion.MatchString(code[0].Text) {
		code = code[2:]
		depth++
	}
	if sqllex.At(code, 1).Is(".") && sqlname.Fold(code[0].Text) == alias {
		code = code[2:]
	}
	name := sqllex.At(code, 0)
	if !name.IsName() || !onlyConverts(code[1:], depth) {
		return sqlname.Ident{}, false
	}
	column, err := sqlname.ParseIdent(name.Text)
	isKeyword := name.Kind == sqllex.Word && column.String() != name.Text // A reserved word gains quotes.
	return column, err == nil && !isKeyword
}

// onlyConverts reports whether the code that follows a column holds only types and formats
// until it has closed depth parentheses.
func onlyConverts(code []sqllex.Token, depth int) bool {
	startsType := func(i int) bool { return sqllex.At(code, i).Is("::") || sqllex.At(code, i).Is("as") }
	for i, t := range code {
		isLiteral := t.Kind == sqllex.Number || t.Kind == sqllex.String
		switch {
		case startsType(i), startsType(i - 1), t.Is(","):
		case isLiteral && i > 0: // Right after the name, it would make a constant such as DATE '2024-01-01'.
		case t.Is("(") && startsType(i-2):
			depth++
		case t.Is(")") && depth > 1:
			depth--
		default:
			return t.Is(")")
		}
	}
	return false
}
