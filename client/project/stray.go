package project

import (
	"regexp"

	"github.com/trouve-sql/trouve/internal/config/userfile"
)

// reason is the text of a warning.
type reason struct{ message, fix string }

const hideIt = "start its name with _ to hide it"

// Why a file that looks like a Trouve is left out.
var (
	wrongDepth = reason{
		"this looks like a Trouve, but is not loaded, as it is not two folders deep",
		"move it to <database>/<schema>/, or " + hideIt,
	}
	reservedFolder = reason{
		"this looks like a Trouve, but is not loaded, as only a schema's folder can be named tests or clair",
		"move it, or " + hideIt,
	}
	linkedFolder = reason{
		"this looks like a Trouve, but is not loaded, as links to folders are not followed",
		"link to the file itself",
	}
	copied = reason{
		"this is not loaded, as its name marks it as a copy of the file beside it",
		"rename or remove it",
	}
	misplacedDefaults = reason{
		"these defaults are not applied",
		"put __database_config__ in a database's folder and __schema_config__ in a schema's, as .yml or .py",
	}
	foreignYAML = reason{
		"this is not loaded, as it has none of a Trouve's keys",
		"add type: source, or " + hideIt,
	}
)

var (
	plainQuery   = regexp.MustCompile(`(?is)^(\s|--[^\n]*\n|/\*.*?\*/|\()*(select|with)\b`)
	yamlTrouve   = regexp.MustCompile(`(?im)^(type:\s*["']?(source|table|view)\b|columns:)`)
	pythonTrouve = regexp.MustCompile(`(?m)^trouve\s*(:[^=\n]+)?=`)
)

// checkStray warns if a file that is not loaded looks as if it was meant to be.
// Seed scripts, helpers and other tools' settings do not.
func (f *file) checkStray() {
	if f.stray == nil {
		return
	}
	text, _ := new(userfile.Reader).Read(f.path)
	var likely bool
	switch {
	case f.stray == &misplacedDefaults, f.stray == &copied:
		likely = true
	case f.format == formatPython:
		likely = pythonTrouve.MatchString(text)
	case f.format == formatYAML:
		likely = yamlTrouve.MatchString(text)
	default:
		// A query in the project's own folder is more likely someone's scratch work.
		likely = findFrontMatter(text) >= 0 || f.depth() > 0 && plainQuery.MatchString(text)
	}
	if likely {
		f.warn(codeIgnored, *f.stray)
	}
}
