package query

import (
	"strings"

	"github.com/trouve-sql/trouve/internal/sql/sqllex"
)

// sourceLines returns, for each line of the text that the tokens make, the line of
// the source that it came from, counted from 1. A line that joins code from two lines
// of the source gets 0, since an error in it could belong to either.
func sourceLines(source string, tokens []sqllex.Token) []int32 {
	lines := make([]int32, 1, strings.Count(source, "\n")+1)
	lastHasCode := false
	line, counted := int32(1), 0
	for i, t := range tokens {
		line += int32(strings.Count(source[counted:t.Offset], "\n"))
		counted = t.Offset

		last := len(lines) - 1
		switch {
		case i == 0, t.IsCode() && !lastHasCode:
			lines[last] = line
		case t.IsCode() && lines[last] != line:
			lines[last] = 0
		}
		lastHasCode = lastHasCode || t.IsCode()
		for n := range int32(strings.Count(t.Text, "\n")) {
			lines = append(lines, line+n+1)
			lastHasCode = t.IsCode()
		}
	}
	return lines
}

// renderedLines returns q.lines as they are after rendering. The placeholders in
// joined spanned several lines, and were each replaced by text on one line.
func (q *Query) renderedLines(joined []*placeholder) []int32 {
	if len(joined) == 0 || q.lines == nil {
		return q.lines
	}
	lines := []int32{q.lines[0]}
	next, done := 1, 0 // These are positions in q.lines and in q.text.
	for _, p := range joined {
		before := strings.Count(q.text[done:p.start], "\n")
		lines = append(lines, q.lines[next:next+before]...)
		lines[len(lines)-1] = 0
		next += before + strings.Count(q.text[p.start:p.end], "\n")
		done = p.end
	}
	return append(lines, q.lines[next:]...)
}
