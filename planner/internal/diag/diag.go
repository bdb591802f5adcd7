// Package diag gathers the errors and warnings of a request, each with its
// place in the request and in the user's files.
package diag

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/trouve-sql/trouve/internal/sql/sqllex"
	trouvev1 "github.com/trouve-sql/trouve/proto/trouve/v1"
)

// maxDiagnostics bounds the errors of one report, and its warnings, so that bad
// input costs no more to refuse than good input does to plan.
const maxDiagnostics = 100

// Place is a field, or a position in the text of one.
type Place struct {
	Field  string // from the Trouve, such as "run_config.join_sql", or else from the request
	Text   string // the field's text; empty if the whole field is meant
	Offset int    // in Text
}

// Field returns the place of a whole field.
func Field(path string) Place { return Place{Field: path} }

// Item returns the place of one element of a list.
func Item(path string, index int) Place { return Field(fmt.Sprintf("%s[%d]", path, index)) }

// Report holds the diagnostics about one Trouve. The zero Report is about the
// request itself.
type Report struct {
	Errors, Warnings []*trouvev1.Diagnostic

	Trouve *trouvev1.Trouve
	Index  int    // of Trouve, in the request
	Name   string // of Trouve, as plans spell it
}

// Error records a diagnostic that stops the request.
func (r *Report) Error(at Place, code string, message, fix string) {
	r.Errors = r.add(r.Errors, at, code, message, fix)
}

// Warn records a diagnostic that does not stop the request.
func (r *Report) Warn(at Place, code string, message, fix string) {
	r.Warnings = r.add(r.Warnings, at, code, message, fix)
}

// Full reports whether further errors would be dropped.
func (r *Report) Full() bool { return len(r.Errors) >= maxDiagnostics }

// add leaves out a repeat, as a query is checked once for each run mode.
func (r *Report) add(list []*trouvev1.Diagnostic, at Place, code string, message, fix string) []*trouvev1.Diagnostic {
	if len(list) >= maxDiagnostics {
		return list
	}
	d := &trouvev1.Diagnostic{
		Code:    code,
		Message: strings.ToValidUTF8(message, "?"),
		Fix:     strings.ToValidUTF8(fix, "?"),
		Trouve:  r.Name,
		Field:   at.Field,
	}
	if r.Trouve != nil {
		r.locate(d, at)
	}
	repeat := slices.ContainsFunc(list, func(old *trouvev1.Diagnostic) bool {
		return old.Line == d.Line && old.Column == d.Column && old.Field == d.Field && old.Message == d.Message
	})
	if repeat {
		return list
	}
	return append(list, d)
}

func (r *Report) locate(d *trouvev1.Diagnostic, at Place) {
	origin := r.Trouve.GetOrigin()
	d.Field = strings.TrimSuffix(fmt.Sprintf("trouves[%d].%s", r.Index, at.Field), ".")
	d.File = origin.GetFile()
	if d.File != "" {
		d.Line = fieldLine(origin, at.Field)
	}
	if at.Text == "" {
		return
	}
	line, column := sqllex.Position(at.Text, at.Offset)
	switch {
	case d.File == "":
		d.Line, d.Column = int32(line), int32(column)
	case at.Field == "sql" && origin.GetSqlLine() > 0:
		d.Line, d.Column = origin.GetSqlLine()+int32(line)-1, int32(column)
	default:
		d.Message += fmt.Sprintf(" (line %d, column %d of %s)", line, column, at.Field)
	}
}

// fieldLine returns the line of a field, or of its nearest parent that has one.
func fieldLine(origin *trouvev1.Origin, path string) int32 {
	if path == "sql" && origin.GetSqlLine() > 0 {
		return origin.GetSqlLine()
	}
	for ; path != ""; path = path[:max(strings.LastIndexAny(path, ".["), 0)] {
		if line := origin.GetFieldLines()[path]; line > 0 {
			return line
		}
	}
	return origin.GetLine()
}

// Sort puts diagnostics in order of file and line. Those with no file come
// first, and keep their order.
func Sort(list []*trouvev1.Diagnostic) {
	slices.SortStableFunc(list, func(a, b *trouvev1.Diagnostic) int {
		if a.File == "" && b.File == "" {
			return 0
		}
		return cmp.Or(cmp.Compare(a.File, b.File), cmp.Compare(a.Line, b.Line), cmp.Compare(a.Column, b.Column))
	})
}
