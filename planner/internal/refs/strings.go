package refs

// This file finds the names that stand in strings and stage paths.

import (
	"regexp"
	"strings"

	"github.com/trouve-sql/trouve/internal/sql/sqllex"
	"github.com/trouve-sql/trouve/internal/sql/sqlname"
)

// Hiding says what keeps a name from being routed.
type Hiding uint8

// The ways in which a name can be hidden.
const (
	// InText is a name in a string, which may be no more than a label.
	InText Hiding = iota
	// InLookup is a name in a string that Snowflake resolves, as in TO_QUERY('...').
	InLookup
	// InStage is the name in a table's stage, as in @db.schema.%table.
	InStage
	// InVar is a var whose value Snowflake resolves, as in IDENTIFIER({{ var('t') }}).
	InVar
)

// Hidden is a name that may be a Trouve's, in a place where it cannot be rewritten.
type Hidden struct {
	Name   sqlname.Name // It is zero for [InVar], where the token's text names the var.
	Hiding Hiding
	Token  int
}

// maxStringDepth is how deep the search goes into strings within strings.
const maxStringDepth = 3

// FindHidden returns the names in the strings and stage paths of code, apart from those
// among found, which is the result of [Finder.Find].
func FindHidden(code []sqllex.Token, self sqlname.Name, found []Ref) []Hidden {
	return findHidden(code, self, found, maxStringDepth)
}

// NamesInLookup returns the tables that a string may name when Snowflake resolves it.
func NamesInLookup(text string, self sqlname.Name) []sqlname.Name {
	var names []sqlname.Name
	for _, hidden := range searchString(text, InLookup, self, maxStringDepth) {
		names = append(names, hidden.Name)
	}
	return names
}

func findHidden(code []sqllex.Token, self sqlname.Name, found []Ref, depthLeft int) []Hidden {
	var list []Hidden
	lookupDepth := 0 // It counts the open parentheses since a function that resolves names began.
	for i, t := range code {
		for len(found) > 0 && found[0].Last < i {
			found = found[1:]
		}
		var here []Hidden
		switch {
		case t.Is("(") && (lookupDepth > 0 || resolvesNames(sqllex.At(code, i-1))):
			lookupDepth++
		case t.Is(")") && lookupDepth > 0:
			lookupDepth--
		case t.Kind == sqllex.Stage:
			here = tableStage(t.Text, self)
		case t.Kind == sqllex.Macro && (lookupDepth > 0 || isWholeName(code, i)):
			here = []Hidden{{Hiding: InVar}}
		case t.Kind != sqllex.String, len(found) > 0 && found[0].First == i:
			// The token is no string, or is one that will be routed.
		case lookupDepth > 0:
			here = searchString(t.StringValue(), InLookup, self, depthLeft)
		case strings.ContainsAny(t.Text, ".@ \t\n"): // Without one of these, a string is at most a bare word.
			here = searchString(t.StringValue(), InText, self, depthLeft)
		}
		for _, hidden := range here {
			hidden.Token = i
			list = append(list, hidden)
		}
	}
	return list
}

// resolvesNames reports whether a function takes names or queries as strings.
func resolvesNames(function sqllex.Token) bool {
	const system = "system$"
	isSystem := len(function.Text) > len(system) && strings.EqualFold(function.Text[:len(system)], system)
	return isSystem || function.Is("to_query") || function.Is("get_ddl")
}

// isWholeName reports whether token i is the argument of IDENTIFIER(...) or TABLE(...).
func isWholeName(code []sqllex.Token, i int) bool {
	return sqllex.At(code, i-1).Is("(") && takesName(sqllex.At(code, i-2))
}

// takesName reports whether a function turns a string into a name.
func takesName(function sqllex.Token) bool { return function.Is("identifier") || function.Is("table") }

// searchString reads the value of a string as SQL, and returns the names in it.
func searchString(text string, hiding Hiding, self sqlname.Name, depthLeft int) []Hidden {
	if depthLeft == 0 {
		return nil
	}
	if strings.HasPrefix(text, "@") {
		return tableStage(text, self)
	}
	tokens, _ := sqllex.Lex(text) // The text may be prose, so the tokens before an error will do.
	code := sqllex.Code(tokens)
	found := new(Finder).Find(code, self)

	var list []Hidden
	for _, ref := range found {
		list = append(list, Hidden{Name: ref.Name, Hiding: hiding})
	}
	if hiding == InLookup {
		if parts := parseName(text); len(parts) == 1 || len(parts) == 2 {
			list = append(list, Hidden{Name: complete(parts, self), Hiding: hiding})
		}
	}
	for _, inner := range findHidden(code, self, found, depthLeft-1) {
		if inner.Hiding != InVar { // A macro in a string is not expanded.
			list = append(list, inner)
		}
	}
	return list
}

// tableStagePattern matches @[[db.]schema.]%table, and captures what is on each side of the %.
var tableStagePattern = regexp.MustCompile(`^@((?:"[^"]*"|[^"/%])*)%((?:"[^"]*"|[^"/])+)`)

// tableStage returns the table whose stage a path names, if any.
func tableStage(path string, self sqlname.Name) []Hidden {
	match := tableStagePattern.FindStringSubmatch(path)
	if match == nil {
		return nil
	}
	parts := parseName(match[1] + match[2])
	if len(parts) == 0 || len(parts) > 3 {
		return nil
	}
	return []Hidden{{Name: complete(parts, self), Hiding: InStage}}
}

// parseName returns the parts of a dotted name that is the value of a string, or nil if
// it is not one. As in code, there may be white space around each part.
func parseName(text string) []sqlname.Ident {
	text = withoutSpaceAroundParts(text)
	parts, err := sqlname.ParsePath(text)
	if err != nil {
		parts, _ = sqlname.ParsePath(strings.Replace(text, "..", ".PUBLIC.", 1))
	}
	return parts
}

// withoutSpaceAroundParts turns "a . b" into "a.b", and leaves any other text as it is.
func withoutSpaceAroundParts(text string) string {
	tokens, err := sqllex.Lex(text)
	if err != nil {
		return text
	}
	var name strings.Builder
	code := sqllex.Code(tokens)
	for i, t := range code {
		if !t.Is(".") && (!t.IsName() || sqllex.At(code, i-1).IsName()) {
			return text // It is not a dotted name in SQL, but it may be one by the rules of a spec.
		}
		name.WriteString(t.Text)
	}
	return name.String()
}
