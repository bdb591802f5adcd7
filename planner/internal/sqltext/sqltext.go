// Package sqltext holds SQL together with the lines of the file that it came from,
// so that the lines stay right when a statement is built around a user's query.
package sqltext

import (
	"strings"

	trouvev1 "github.com/trouve-sql/trouve/proto/trouve/v1"
)

// Text is some SQL.
type Text struct {
	SQL    string
	Source *trouvev1.SourceMap // It is nil unless lines of SQL are known to come from a file.
}

// Generated returns SQL that no user wrote.
func Generated(sql string) Text { return Text{SQL: sql} }

// FromFile returns SQL that was made from a text which begins on firstLine of a file.
// For each line of the SQL, lines holds the line of that text, counted from 1, or 0
// if no one line is right.
func FromFile(sql, file string, firstLine int32, lines []int32) Text {
	var ranges []*trouvev1.LineRange
	for i, line := range lines {
		switch {
		case line == 0:
		case i > 0 && lines[i-1] != 0 && lines[i-1]+1 == line:
			ranges[len(ranges)-1].Count++
		default:
			fileLine := firstLine + line - 1
			ranges = append(ranges, &trouvev1.LineRange{SqlLine: int32(i + 1), FileLine: fileLine, Count: 1})
		}
	}
	if len(ranges) == 0 {
		return Generated(sql)
	}
	return Text{SQL: sql, Source: &trouvev1.SourceMap{File: file, Ranges: ranges}}
}

// Between returns t with generated SQL before and after it.
func (t Text) Between(before, after string) Text {
	wrapped := Generated(before + t.SQL + after)
	if t.Source == nil {
		return wrapped
	}
	shift := int32(strings.Count(before, "\n"))
	wrapped.Source = &trouvev1.SourceMap{File: t.Source.GetFile()}
	for _, r := range t.Source.GetRanges() {
		shifted := &trouvev1.LineRange{SqlLine: r.GetSqlLine() + shift, FileLine: r.GetFileLine(), Count: r.GetCount()}
		wrapped.Source.Ranges = append(wrapped.Source.Ranges, shifted)
	}
	return wrapped
}
