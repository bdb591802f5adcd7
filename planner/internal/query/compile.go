package query

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"slices"
	"strings"
	"sync"

	"github.com/trouve-sql/trouve/internal/limits"
	"github.com/trouve-sql/trouve/internal/sql/sqllex"
	"github.com/trouve-sql/trouve/internal/sql/sqlname"
	"github.com/trouve-sql/trouve/planner/internal/diag"
	"github.com/trouve-sql/trouve/planner/internal/macro"
	"github.com/trouve-sql/trouve/planner/internal/refs"
	"github.com/trouve-sql/trouve/reason"
)

// Options say how to read the text of a query.
type Options struct {
	Field       string       // where the text stands in its Trouve
	Self        sqlname.Name // the Trouve's logical name
	Incremental bool         // the macro is on
	Digest      bool         // set Query.Digest
	// NotIncremental says that the Trouve is never loaded incrementally, so that an
	// {% if %} deserves a warning.
	NotIncremental bool
}

// Compile compiles text. If it cannot, it reports why and returns nil.
func Compile(text string, o Options, report *diag.Report) *Query {
	if len(text) > limits.SQLBytes {
		tooLong(report, o.Field, o.Field)
		return nil
	}
	c := &compiler{Options: o, source: text, report: report, buffers: pool.Get().(*buffers)}
	defer pool.Put(c.buffers)

	tokens, ok := c.expand()
	if !ok {
		return nil
	}
	q := &Query{source: c.at(0), text: c.layOut(tokens), hasIf: c.hasIf}
	if len(q.text) > limits.SQLBytes {
		tooLong(report, o.Field, "with its macros expanded, this query")
		return nil
	}
	if !c.check() {
		return nil
	}
	q.placeholders = c.placeholders()
	if o.Digest {
		q.Digest = c.digest()
	}
	return q
}

type compiler struct {
	Options
	*buffers
	source string
	report *diag.Report
	hasIf  bool
}

// buffers are reused, as tokens take many times the memory of their text.
type buffers struct {
	lexed, expanded []sqllex.Token
	code            []sqllex.Token // without white space and comments
	starts          []int          // of each token of code, in the query's text
	bytes           []byte
	finder          refs.Finder
}

var pool = sync.Pool{New: func() any { return new(buffers) }}

func (c *compiler) at(offset int) diag.Place {
	return diag.Place{Field: c.Field, Text: c.source, Offset: offset}
}

func (c *compiler) mayHaveMacros() bool { return strings.Contains(c.source, "{") }

// expand returns the tokens of the source, with the macros expanded.
func (c *compiler) expand() ([]sqllex.Token, bool) {
	var err error
	c.lexed, err = sqllex.Append(c.lexed[:0], c.source)
	if open, ok := errors.AsType[*sqllex.Error](err); ok {
		c.report.Error(c.at(open.Offset), reason.InvalidSQL, open.Error(), "add "+open.Closer)
		return nil, false
	}
	if !c.mayHaveMacros() {
		return c.lexed, true
	}
	result := macro.Expand(c.expanded[:0], c.lexed, c.Incremental, c.Self)
	c.expanded, c.hasIf = result.Tokens, len(result.Branches) > 0
	for _, m := range result.Errors {
		code := reason.InvalidMacro
		if m.OverLimit {
			code = reason.LimitExceeded
		}
		c.report.Error(c.at(m.Offset), code, m.Message, m.Fix)
	}
	if c.NotIncremental && c.hasIf {
		c.report.Warn(c.at(result.Branches[0]), reason.UnusedMacro,
			"the macro is always off, because this Trouve is not incremental",
			"set `incremental` or `run_config`, or remove the macro")
	}
	c.checkStrings()
	return result.Tokens, len(result.Errors) == 0
}

// layOut joins tokens into the query's text, and fills c.code and c.starts. It
// drops what follows the last code, semicolons too, and the margin that a query
// has when it is written inside a program.
func (c *compiler) layOut(tokens []sqllex.Token) string {
	for n := len(tokens); n > 0 && (!tokens[n-1].IsCode() || tokens[n-1].Is(";")); n-- {
		tokens = tokens[:n-1]
	}
	margin := "\n"
	for ; len(tokens) > 0 && tokens[0].Kind == sqllex.Space; tokens = tokens[1:] {
		margin = "\n" + tokens[0].Text[strings.LastIndexByte(tokens[0].Text, '\n')+1:]
	}

	// Most queries are a piece of their source, and need no copy.
	verbatim := len(tokens) > 0 && len(margin) == 1 && !c.mayHaveMacros()
	text, code, starts, length := c.bytes[:0], c.code[:0], c.starts[:0], 0
	for i := range tokens {
		t := &tokens[i]
		if t.IsCode() {
			code, starts = append(code, *t), append(starts, length)
		} else if t.Kind == sqllex.Space && len(margin) > 1 {
			t.Text = strings.ReplaceAll(t.Text, margin, "\n")
		}
		if length += len(t.Text); !verbatim {
			text = append(text, t.Text...)
		}
	}
	c.bytes, c.code, c.starts = text, code, starts
	if verbatim {
		return c.source[tokens[0].Offset:][:length]
	}
	return string(text)
}

func (c *compiler) placeholders() []placeholder {
	found := c.finder.Find(c.code, c.Self)
	placeholders := make([]placeholder, 0, len(found))
	span := func(first, last int) placeholder {
		return placeholder{start: c.starts[first], end: c.starts[last] + len(c.code[last].Text), offset: c.code[first].Offset}
	}
	for _, ref := range found {
		h := span(ref.First, ref.Last)
		h.ref = ref
		placeholders = append(placeholders, h)
	}
	for i, t := range c.code {
		if t.Kind == sqllex.Macro {
			h := span(i, i)
			h.variable = t.Text
			placeholders = append(placeholders, h)
		}
	}
	if len(placeholders) > len(found) {
		slices.SortFunc(placeholders, func(a, b placeholder) int { return a.start - b.start })
	}
	return placeholders
}

// digest hashes the code. Ledgers store the result, so it must not change from
// one version to the next. Words fold to upper case, except in VARIANT paths.
func (c *compiler) digest() string {
	text, inPath := c.bytes[:0], false
	for i, t := range c.code {
		if t.IsName() {
			inPath = i > 0 && (c.code[i-1].Is(":") || c.code[i-1].Is(".") && (inPath || i > 1 && c.code[i-2].Is("]")))
		}
		if t.Kind == sqllex.Macro {
			text = append(text, '{')
		}
		for _, b := range []byte(t.Text) {
			if t.Kind == sqllex.Word && !inPath && 'a' <= b && b <= 'z' {
				b -= 'a' - 'A'
			}
			text = append(text, b)
		}
		text = append(text, 0)
	}
	c.bytes = text
	sum := sha256.Sum256(text)
	return hex.EncodeToString(sum[:])
}
