// Package query compiles SQL text into a template: checked, with its macros
// expanded, and with a placeholder for each table name and var.
package query

import (
	"fmt"
	"iter"
	"strings"

	"github.com/trouve-sql/trouve/internal/limits"
	"github.com/trouve-sql/trouve/internal/sql/sqllex"
	"github.com/trouve-sql/trouve/internal/sql/sqlname"
	"github.com/trouve-sql/trouve/planner/internal/diag"
	"github.com/trouve-sql/trouve/planner/internal/refs"
	"github.com/trouve-sql/trouve/reason"
)

// Query is one compiled query or condition. It renders without a semicolon or
// a trailing comment, so it can be put in parentheses. A nil Query is empty.
type Query struct {
	// Digest is a hash that ignores layout and comments, if [Options] asked for it.
	Digest string

	source       diag.Place
	text         string
	placeholders []placeholder // in order
	hasIf        bool
}

// placeholder is a part of the text that is decided when the query is rendered.
type placeholder struct {
	start, end int // in Query.text
	offset     int // in the source
	ref        refs.Ref
	variable   string // if it is not empty, ref is unused
}

// Read is a name in a query that may be a Trouve's.
type Read struct {
	Name    sqlname.Name // in full
	Parts   int          // how many were written
	IsTable bool         // it stands in a FROM clause, so it is surely not a column
	At      diag.Place
}

// Reads returns the names that the query reads, in order and with repeats.
func (q *Query) Reads() iter.Seq[Read] {
	return func(yield func(Read) bool) {
		if q == nil {
			return
		}
		for i := range q.placeholders {
			h := &q.placeholders[i]
			if h.variable != "" || h.ref.Role == refs.Qualifier {
				continue
			}
			if !yield(Read{Name: h.ref.Name, Parts: h.ref.Parts, IsTable: h.ref.Role == refs.Table, At: q.place(h)}) {
				return
			}
		}
	}
}

// Find returns the query's first read of a name.
func (q *Query) Find(name sqlname.Name) (Read, bool) {
	for read := range q.Reads() {
		if read.Name.Key() == name.Key() {
			return read, true
		}
	}
	return Read{}, false
}

// HasVars reports whether the query holds a var.
func (q *Query) HasVars() bool {
	for i := range q.placeholders {
		if q.placeholders[i].variable != "" {
			return true
		}
	}
	return false
}

// HasIf reports whether the source holds an {% if %}.
func (q *Query) HasIf() bool { return q != nil && q.hasIf }

func (q *Query) place(h *placeholder) diag.Place {
	at := q.source
	at.Offset = h.offset
	return at
}

// Bindings fill the placeholders of a query.
type Bindings struct {
	// Locate returns where a logical name is read, or false if it is no Trouve's.
	Locate func(sqlname.Name) (sqlname.Name, bool)
	Vars   map[string]string
}

// Render returns the query as SQL. If it cannot, it reports why and returns "".
func (q *Query) Render(b Bindings, report *diag.Report) string {
	switch {
	case q == nil:
		return ""
	case len(q.placeholders) == 0:
		return q.text
	}
	var sql strings.Builder
	sql.Grow(len(q.text) + 16*len(q.placeholders))
	done, complete := 0, true
	for i := range q.placeholders {
		h := &q.placeholders[i]
		filling, ok := h.fill(b, q.text[h.start:h.end])
		if !ok {
			complete = false
			report.Error(q.place(h), reason.UndefinedVar, fmt.Sprintf("the var %s has no value", h.variable),
				fmt.Sprintf("pass --var %s=VALUE, or set it under vars in the environment", h.variable))
		}
		if sql.Len()+len(filling)+len(q.text)-h.end+h.start-done > limits.SQLBytes {
			tooLong(report, q.source.Field, "with its names and vars written in, this query")
			return ""
		}
		sql.WriteString(q.text[done:h.start])
		sql.WriteString(filling)
		done = h.end
	}
	if !complete {
		return ""
	}
	sql.WriteString(q.text[done:])
	return sql.String()
}

// fill returns what replaces the text of a placeholder, or false for an unknown var.
func (h *placeholder) fill(b Bindings, text string) (string, bool) {
	if h.variable != "" {
		value, ok := b.Vars[h.variable]
		return sqllex.Literal(value), ok
	}
	name, ok := b.Locate(h.ref.Name)
	if !ok {
		return text, true
	}
	moved := name.Key() != h.ref.Name.Key()
	if !moved && h.ref.Parts == 3 {
		name = h.ref.Name // keep the spelling
	}
	switch {
	case h.ref.InString:
		return sqllex.Literal(name.String()), true
	case h.ref.Role != refs.Qualifier, moved && h.ref.Parts == 2:
		return name.String(), true
	case name.Table.Value() != h.ref.Name.Table.Value():
		return name.Table.String(), true
	default:
		return text, true
	}
}

func tooLong(report *diag.Report, field, subject string) {
	report.Error(diag.Field(field), reason.LimitExceeded,
		fmt.Sprintf("%s is longer than the limit of %d bytes of SQL", subject, limits.SQLBytes),
		"split it into several Trouves")
}
