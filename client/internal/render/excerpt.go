package render

import (
	"regexp"
	"strconv"
	"strings"

	"github.com/trouve-sql/trouve/internal/rpcerr"
	trouvev1 "github.com/trouve-sql/trouve/proto/trouve/v1"
)

var errorLine = regexp.MustCompile(`\bline (\d+) at position \d+`)

// sqlOf returns the text of a statement, which an event leaves out if the plan has it.
func (g *Progress) sqlOf(result *trouvev1.StatementResult) string {
	planned := g.steps[result.GetTrouve()].GetStatements()
	if result.GetSql() == "" && result.Index != nil && int(result.GetIndex()) < len(planned) {
		return planned[result.GetIndex()].GetSql()
	}
	return result.GetSql()
}

// excerpt prints where a failure lies in the user's file, and the SQL of that line.
func (g *Progress) excerpt(failure *trouvev1.Failure) {
	number, sql := g.failedLine(failure)
	switch {
	case sql != "" && failure.GetLine() > 0:
		g.p.block(margin, place(failure.GetFile(), failure.GetLine())+": "+sql)
		return
	case sql != "":
		g.p.block(margin, "line "+strconv.Itoa(number)+" of the statement: "+sql)
	}
	if failure.GetFile() != "" {
		g.p.Linef("%sat %s", margin, place(failure.GetFile(), failure.GetLine()))
	}
}

// failedLine returns the line of a statement that Snowflake's message points at. Its
// text is empty if the message names no line, or the statement is not known.
func (g *Progress) failedLine(failure *trouvev1.Failure) (number int, sql string) {
	match := errorLine.FindStringSubmatch(failure.GetMessage())
	statement := g.failedStatements[failure.GetQueryId()]
	if match == nil || statement == nil {
		return 0, ""
	}
	number, _ = strconv.Atoi(match[1]) // A number that is too large fails the test below.
	lines := strings.Split(g.sqlOf(statement), "\n")
	if number < 1 || number > len(lines) {
		return 0, ""
	}
	return number, strings.TrimSpace(lines[number-1])
}

// place returns file:line, or the file alone if the line is 0.
func place(file string, line int32) string {
	return rpcerr.Place(&trouvev1.Diagnostic{File: file, Line: line})
}
