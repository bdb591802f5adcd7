package refs

import "github.com/trouve-sql/trouve/internal/sql/sqllex"

// scope is what is known of the text between one pair of brackets.
type scope struct {
	block     int // the SELECT that the text belongs to
	enclosing int // the SELECT around the brackets

	inSelect  bool // so FROM starts a clause, unlike in EXTRACT(x FROM y)
	inFrom    bool // so a comma comes before a table
	inValues  bool // so a bracket opens a row and not a join
	wantTable bool // the next name is in table position

	inWith    bool // so a comma comes before a CTE
	recursive bool
	wantCTE   bool     // the next name declares a CTE
	pending   string   // the CTE being read, while its name still means the table
	ctes      []string // declared here
}

func (f *Finder) punctuation(text string) {
	joins := f.wantTable && !f.inValues
	f.wantTable = false
	switch text {
	case "(", "[", "{":
		f.outer = append(f.outer, f.scope)
		f.scope = scope{block: f.block, enclosing: f.block, inFrom: joins, wantTable: joins}
	case ")", "]", "}":
		if len(f.outer) == 0 {
			return
		}
		for _, name := range f.ctes {
			f.visible[name]--
		}
		f.scope, f.outer = f.outer[len(f.outer)-1], f.outer[:len(f.outer)-1]
	case ",":
		f.wantTable, f.wantCTE = f.inFrom, f.inWith
		f.declare(&f.scope)
	}
}

// keyword obeys token i if it is a keyword that changes the scope.
func (f *Finder) keyword(i int) bool {
	var buffer keywordBuffer
	switch string(buffer.lower(f.code[i])) {
	case "select":
		f.declare(&f.scope)
		f.blocks = append(f.blocks, f.enclosing)
		f.scope = scope{block: len(f.blocks) - 1, enclosing: f.enclosing, inSelect: true, ctes: f.ctes}
	case "from":
		if f.inSelect && !f.isOperator(i) {
			f.inFrom, f.wantTable = true, true
		}
	case "join":
		f.inFrom, f.wantTable, f.inValues = true, true, false
	case "values":
		f.inValues, f.wantTable = true, false
	case "with":
		if !f.inSelect {
			f.inWith, f.wantCTE, f.inFrom, f.wantTable = true, true, false, false
		}
	case "recursive":
		f.recursive = f.recursive || f.wantCTE
		return f.wantCTE
	case "union":
		// RECURSIVE is optional in Snowflake: a CTE may read itself after a UNION.
		if len(f.outer) > 0 {
			f.declare(&f.outer[len(f.outer)-1])
		}
		fallthrough
	case "intersect", "minus":
		f.inSelect, f.inFrom, f.wantTable = false, false, false
	case "window":
		if !f.at(i+1).IsName() || !f.at(i+2).Is("as") {
			return false // It is an alias or a column, and not the start of WINDOW w AS (...).
		}
		f.inFrom, f.wantTable = false, false
	case "where", "group", "having", "qualify", "order", "connect", "start":
		f.inFrom, f.wantTable = false, false
	case "lateral":
	default:
		return false
	}
	return true
}

// isOperator reports whether the FROM at token i is part of IS DISTINCT FROM or
// of NTH_VALUE(...) FROM FIRST.
func (f *Finder) isOperator(i int) bool {
	if f.at(i-1).Is("distinct") && (f.at(i-2).Is("is") || f.at(i-2).Is("not")) {
		return true
	}
	end, then := f.at(i+1), f.at(i+2)
	return (end.Is("first") || end.Is("last")) && (then.Is("over") || then.Is("ignore") || then.Is("respect"))
}

// nameCTE starts the definition of a CTE.
func (f *Finder) nameCTE(name string) {
	f.pending = name
	if f.recursive {
		f.declare(&f.scope)
	}
}

// declare brings the CTE that s is reading, if any, into scope.
func (f *Finder) declare(s *scope) {
	if s.pending == "" {
		return
	}
	if f.visible == nil {
		f.visible = map[string]int{}
	}
	f.visible[s.pending]++
	s.ctes, s.pending = append(s.ctes, s.pending), ""
}

// isAlias reports whether a token that follows a table's name is its alias.
func isAlias(t sqllex.Token) bool {
	var buffer keywordBuffer
	switch string(buffer.lower(t)) {
	case "asof", "at", "before", "changes", "connect", "cross", "except", "fetch", "for", "full",
		"group", "having", "inner", "intersect", "join", "left", "limit", "match_condition",
		"match_recognize", "minus", "natural", "offset", "on", "order", "pivot", "qualify",
		"resample", "right", "sample", "start", "tablesample", "union", "unpivot", "using",
		"where", "window":
		return false
	}
	return t.IsName()
}

// keywordBuffer lets a word be compared with many keywords without allocating.
type keywordBuffer [len("match_condition")]byte

// lower returns t in lower case, or nil if it cannot be a keyword.
func (b *keywordBuffer) lower(t sqllex.Token) []byte {
	if t.Kind != sqllex.Word || len(t.Text) > len(b) {
		return nil
	}
	word := b[:copy(b[:], t.Text)]
	for i, c := range word {
		if 'A' <= c && c <= 'Z' {
			word[i] += 'a' - 'A'
		}
	}
	return word
}
