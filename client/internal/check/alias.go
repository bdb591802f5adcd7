package check

import (
	"slices"
	"strings"

	"github.com/trouve-sql/trouve/internal/sql/sqllex"
)

// unnamedColumn returns the first column of a query that is an expression with no
// alias, and its offset in the query. Such a query compiles, but Snowflake refuses to
// make a table or view of it.
//
// Snowflake names such a column after the expression's text. A source's column can
// have a name like that too, so a column counts only if the outer select list has an
// item with exactly that text.
func unnamedColumn(query string, columns []string) (name string, offset int, found bool) {
	items := selectList(query)
	if len(items) != len(columns) || slices.ContainsFunc(items, isStar) {
		return "", 0, false
	}
	for i, item := range items {
		if isExpression(item) && textOf(item) == normalize(columns[i]) {
			return columns[i], item[0].Offset, true
		}
	}
	return "", 0, false
}

// selectList returns the code of each item of a query's outer select list. It returns
// nil for a set operation, since it is not known that Snowflake refuses those.
func selectList(query string) [][]sqllex.Token {
	tokens, _ := sqllex.Lex(query) // The planner has refused any query that cannot be lexed.
	var items [][]sqllex.Token
	depth, inList := 0, false
	for _, token := range tokens {
		if !token.IsCode() {
			continue
		}
		isOuter := depth == 0
		if isAny(token, "(", "[", "{") {
			depth++
		} else if isAny(token, ")", "]", "}") {
			depth--
		}
		startsItem := token.Is("select") || (inList && token.Is(","))
		switch {
		case isOuter && isAny(token, "union", "intersect", "except", "minus"):
			return nil
		case isOuter && startsItem:
			inList = true
			items = append(items, nil)
		case isOuter && isAny(token, "from", "where", "group", "having", "qualify", "order", "limit"):
			inList = false
		case inList && len(items[0]) == 0 && isAny(token, "distinct", "all"):
			// This word belongs to the SELECT, and not to its first item.
		case inList:
			items[len(items)-1] = append(items[len(items)-1], token)
		}
	}
	return items
}

func isAny(token sqllex.Token, texts ...string) bool { return slices.ContainsFunc(texts, token.Is) }

func isStar(item []sqllex.Token) bool {
	for i, token := range item {
		if token.Is("*") && (i == 0 || item[i-1].Is(".")) {
			return true
		}
	}
	return false
}

// isExpression reports whether an item is more than a column's name and an alias.
func isExpression(item []sqllex.Token) bool {
	return slices.ContainsFunc(item, func(token sqllex.Token) bool {
		return !token.IsName() && !token.Is(".") && token.Kind != sqllex.Variable
	})
}

func textOf(item []sqllex.Token) string {
	var text strings.Builder
	for _, token := range item {
		text.WriteString(token.Text)
	}
	return normalize(text.String())
}

func normalize(text string) string {
	return strings.ToUpper(strings.Join(strings.Fields(text), ""))
}
