package project

import (
	"cmp"
	"encoding/json"
	"fmt"
	"path"
	"strings"

	"github.com/trouve-sql/trouve/internal/config/userfile"
	"github.com/trouve-sql/trouve/internal/sql/sqlname"
)

// defaults is what the Trouves in a folder build with, unless they say otherwise.
type defaults struct {
	Warehouse string `json:"warehouse"`
	Role      string `json:"role"`
}

func readDefaults(reader *userfile.Reader, text string) *defaults {
	d := &defaults{}
	root := userfile.Field{Key: "the defaults", Value: reader.Parse(text, 1)}
	for field := range reader.Fields(root, []string{"warehouse", "role"}) {
		name := reader.Text(field)
		checkDefault(reader, field.Value.Line, field.Key, name)
		if field.Key == "warehouse" {
			d.Warehouse = name
		} else {
			d.Role = name
		}
	}
	return d
}

// readPythonDefaults takes in the defaults of a Python file, given as JSON.
func readPythonDefaults(r *result, value []byte) error {
	r.defaults = &defaults{}
	if err := json.Unmarshal(value, r.defaults); err != nil {
		return err
	}
	checkDefault(&r.reader, 0, "warehouse", r.defaults.Warehouse)
	checkDefault(&r.reader, 0, "role", r.defaults.Role)
	return nil
}

// checkDefault reports a name that the planner would refuse. The planner knows nothing
// of config files, so it would blame each Trouve that takes the name.
func checkDefault(reader *userfile.Reader, line int, key, name string) {
	name = strings.TrimSpace(name)
	if name == "" {
		return
	}
	if sqlname.LooksLikeVariable(name) {
		reader.Report(line, 0, fmt.Sprintf("%.200s is not replaced in a folder's %s", name, key),
			"write the name itself, or move the setting to the environment, where ${NAME} is replaced")
		return
	}
	if _, err := sqlname.ParseIdent(name); err != nil {
		reader.Report(line, 0, key+": "+err.Error(), "write the name as in SQL")
	}
}

// applyDefaults gives each Trouve the warehouse and role of its schema, else of
// its database. A blank counts as unset.
func applyDefaults(results []*result) {
	byFolder := map[string]*result{}
	for _, r := range results {
		if r.defaults == nil {
			continue
		}
		dir := path.Dir(r.file.name)
		if other := byFolder[dir]; other != nil {
			r.reader.Report(0, 0, "this folder's defaults are also in "+other.file.name, "keep one of the two files")
		}
		byFolder[dir] = r
	}
	if len(byFolder) == 0 {
		return
	}
	for _, r := range results {
		if r.trouve == nil {
			continue
		}
		for dir := path.Dir(r.file.name); dir != "."; dir = path.Dir(dir) {
			if config := byFolder[dir]; config != nil {
				r.trouve.Warehouse = cmp.Or(r.trouve.GetWarehouse(), strings.TrimSpace(config.defaults.Warehouse))
				r.trouve.Role = cmp.Or(r.trouve.GetRole(), strings.TrimSpace(config.defaults.Role))
			}
		}
	}
}
