package project

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/trouve-sql/trouve/internal/config/userfile"
)

var (
	orphanedQuery = reason{
		"the .sql file of this name belongs to this file, which defines no Trouve, so neither is loaded",
		"set the variable trouve here, or rename one of the two",
	}
	// scriptFields maps keywords to the paths of their fields.
	scriptFields = map[string]string{
		"type": "type", "columns": "columns", "tests": "tests", "depends_on": "depends_on", "run_config": "run_config",
		"primary_key_columns": "run_config.primary_key_columns", "join_sql": "run_config.join_sql",
		"upsert_config": "run_config.upsert_config", "update_key": "run_config.update_key",
	}
	tripleQuote = regexp.MustCompile(`^\s*[fFrR]{0,2}("""|''')`)
)

// prepareScript decides whether Python is to run a file. One that cannot define
// a Trouve runs only if another imports it, so a stray script does no harm.
func (f *file) prepareScript() {
	// Python has the last word on a file that cannot be read here: it may
	// declare a legacy encoding.
	text, readable := new(userfile.Reader).Read(f.path)
	switch {
	case f.role == roleDefaults:
		f.script = true
		return
	case f.depth() > schemaDepth:
		f.script = pythonTrouve.MatchString(text)
	default:
		f.script = !readable || slices.ContainsFunc([]string{"trouve", "Trouve", "clair", "import *"}, func(word string) bool {
			return strings.Contains(text, word)
		})
	}
	if !f.script {
		f.dropScript()
		return
	}
	f.trouve = f.newTrouve()
	f.markScript(text)
}

// dropScript records that a Python file defines no Trouve.
func (f *file) dropScript() {
	if f.companion && len(f.Mistakes)+len(f.warnings) == 0 {
		f.warn(codeIgnored, orphanedQuery)
	}
	f.trouve = nil
}

// markScript finds the lines of the fields in the usual layout of a file: an
// assignment to trouve, then a keyword on each line.
func (f *file) markScript(text string) {
	origin, number, inside := f.trouve.GetOrigin(), 0, false
	for rest := text; rest != ""; {
		line, below, _ := strings.Cut(rest, "\n")
		number++
		if equals := strings.IndexByte(line, '='); equals > 0 {
			keyword := strings.TrimSpace(line[:equals])
			switch path, isField := scriptFields[keyword]; {
			case keyword == "trouve":
				origin.Line, inside = int32(number), true
			case !inside:
			case isField && origin.GetFieldLines()[path] == 0:
				f.mark(path, number)
			case keyword == "sql" && origin.GetFieldLines()["sql"] == 0:
				f.mark("sql", number)
				if open := tripleQuote.FindStringSubmatch(line[equals+1:]); open != nil {
					literal, _, _ := strings.Cut(rest[equals+1+len(open[0]):], open[1])
					origin.SqlLine, f.literalLines = int32(number), strings.Count(literal, "\n")
				}
			}
		}
		rest = below
	}
}

// checkSQLLine forgets where the query starts if its lines are not the file's,
// as when a helper's lines are formatted into it.
func (f *file) checkSQLLine() {
	if strings.Count(f.trouve.GetSql(), "\n") != f.literalLines {
		f.trouve.Origin.SqlLine = 0
	}
}

// warnOfDeepScripts gives one warning for the Python Trouves that lie too deep.
// They load all the same, under the names that clair gives them.
func warnOfDeepScripts(scripts []*file) {
	deep := slices.DeleteFunc(slices.Clone(scripts), func(f *file) bool { return f.trouve == nil || f.depth() == schemaDepth })
	if len(deep) == 0 {
		return
	}
	message := fmt.Sprintf("this file is more than two folders deep, and is named %s after the last two", deep[0].trouve.GetName())
	if len(deep) > 1 {
		message += fmt.Sprintf(" (likewise %d more)", len(deep)-1)
	}
	deep[0].warn(codeDepth, reason{message, "move it to <database>/<schema>/, or " + hideIt})
}
