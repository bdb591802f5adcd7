package project

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"

	"github.com/trouve-sql/trouve/internal/config/userfile"
	"github.com/trouve-sql/trouve/reason"
)

// Later versions of clair act on these files, and Trouve does not run them. They are
// refused, since ignoring a routing rule would build production's tables.
const (
	routingStem       = "__routing__"
	projectConfigStem = "__clair_project__"
)

var projectConfigWithSettings = regexp.MustCompile(`ProjectConfig\(\s*[^\s)]`)

// refuseUnsupported reports a file that has the role [roleUnsupported].
func refuseUnsupported(reader *userfile.Reader, f *file) {
	reader.Code = reason.UnsupportedClair
	if f.stem() == routingStem {
		reader.Report(0, 0, "Trouve does not run clair's routing rules, so it would build on production's names",
			"give each environment that has a rule a block such as "+
				"routing: {policy: database_override, database_name: dev_alice} in environments.yml, "+
				"and then remove this file")
		return
	}
	// Without settings, the file only marks the project's folder.
	if text, _ := f.peek(); projectConfigWithSettings.MatchString(text) {
		reader.Report(0, 0, "Trouve does not apply the settings of a ProjectConfig",
			"set them in environments.yml or in a folder's defaults, and then remove them here")
	}
}

// routingFileAbove returns the routing file that clair would apply to the project's
// Python Trouves from a folder above root, or nil if there is none.
func routingFileAbove(root string, files []*file) *file {
	hasPython := slices.ContainsFunc(files, func(f *file) bool { return f.role == roleTrouve && f.format == formatPython })
	if !hasPython {
		return nil
	}
	name := routingStem + ".py"
	for dir := root; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		name = "../" + name
		path := filepath.Join(root, name)
		if _, err := os.Stat(path); err == nil {
			return &file{name: name, path: path, format: formatPython, role: roleUnsupported}
		}
	}
	return nil
}
