package project

import (
	"cmp"
	"path"
	"strings"

	"github.com/trouve-sql/trouve/internal/config/userfile"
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
		if field.Key == "warehouse" {
			d.Warehouse = reader.Text(field)
		} else {
			d.Role = reader.Text(field)
		}
	}
	return d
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
