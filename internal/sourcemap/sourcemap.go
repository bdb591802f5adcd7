// Package sourcemap finds the place in a user's file that one of Snowflake's
// error messages points at.
package sourcemap

import (
	"regexp"
	"strconv"
	"strings"

	trouvev1 "github.com/trouve-sql/trouve/proto/trouve/v1"
)

var position = regexp.MustCompile(`\bline (\d{1,9}) at position\b`)

// Locate returns the file and line for a message about the SQL that m describes.
// linesBefore is the number of lines that were sent in front of that SQL. The line
// is 0 if the message names none, or names one that did not come from the file.
func Locate(message string, m *trouvev1.SourceMap, linesBefore int) (file string, line int32) {
	// In this message, the position lies in the text of a view that the SQL reads.
	if strings.Contains(message, "during expansion of view") {
		return m.GetFile(), 0
	}
	match := position.FindStringSubmatch(message)
	if match == nil {
		return m.GetFile(), 0
	}
	sentLine, _ := strconv.Atoi(match[1]) // Nine digits always fit.
	return m.GetFile(), FileLine(m, sentLine-linesBefore)
}

// FileLine returns the line of the file that a line of the SQL came from, or 0.
func FileLine(m *trouvev1.SourceMap, sqlLine int) int32 {
	for _, lines := range m.GetRanges() {
		offset := int32(sqlLine) - lines.GetSqlLine()
		if 0 <= offset && offset < lines.GetCount() {
			return lines.GetFileLine() + offset
		}
	}
	return 0
}
