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

func (f *file) loadDefaults(text string) {
	f.defaults = &defaults{}
	for field := range f.Fields(userfile.Field{Key: "the defaults", Value: f.Parse(text, 1)}, []string{"warehouse", "role"}) {
		if field.Key == "warehouse" {
			f.defaults.Warehouse = f.Text(field)
		} else {
			f.defaults.Role = f.Text(field)
		}
	}
}

// applyDefaults gives each Trouve the warehouse and role of its schema, else of
// its database. A blank counts as unset.
func applyDefaults(files []*file) {
	byFolder := map[string]*file{}
	for _, f := range files {
		if f.defaults == nil {
			continue
		}
		if other := byFolder[path.Dir(f.File)]; other != nil {
			f.Report(0, 0, "this folder's defaults are also in "+other.File, "keep one of the two files")
		}
		byFolder[path.Dir(f.File)] = f
	}
	if len(byFolder) == 0 {
		return
	}
	for _, f := range files {
		for dir := path.Dir(f.File); f.trouve != nil && dir != "."; dir = path.Dir(dir) {
			if config := byFolder[dir]; config != nil {
				f.trouve.Warehouse = cmp.Or(f.trouve.GetWarehouse(), strings.TrimSpace(config.defaults.Warehouse))
				f.trouve.Role = cmp.Or(f.trouve.GetRole(), strings.TrimSpace(config.defaults.Role))
			}
		}
	}
}
