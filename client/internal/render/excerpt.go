package render

import (
	"regexp"
	"strconv"
	"strings"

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

// excerpt prints the line that a failure points at. Snowflake counts the lines of
// the statement, so the number alone does not lead to the place in the user's file.
func (g *Progress) excerpt(failure *trouvev1.Failure) {
	found := errorLine.FindStringSubmatch(failure.GetMessage())
	statement := g.failedStatements[failure.GetQueryId()]
	if found == nil || statement == nil {
		return
	}
	lines := strings.Split(g.sqlOf(statement), "\n")
	if n, _ := strconv.Atoi(found[1]); 1 <= n && n <= len(lines) {
		g.p.block(margin, "line "+found[1]+" of the statement: "+strings.TrimSpace(lines[n-1]))
	}
}
