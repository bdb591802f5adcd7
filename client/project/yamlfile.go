package project

import (
	"go.yaml.in/yaml/v3"

	"github.com/trouve-sql/trouve/internal/config/userfile"
	"github.com/trouve-sql/trouve/internal/text/suggest"
	trouvev1 "github.com/trouve-sql/trouve/proto/trouve/v1"
	"github.com/trouve-sql/trouve/reason"
)

// readYAMLFile reads a spec that stands alone, which is a source unless it says
// otherwise or has a query.
func readYAMLFile(r *result, text string) {
	root := r.reader.Parse(text, 1)
	if root != nil && isForeign(root) {
		r.warn(reason.FileIgnored, foreignYAML)
		return
	}
	r.trouve = newTrouve(&r.reader)
	decodeSpec(&r.reader, r.trouve, root, yamlKeys)
	if r.trouve.GetType() == trouvev1.TrouveType_TROUVE_TYPE_UNSPECIFIED && r.trouve.GetSql() == "" {
		r.trouve.Type = trouvev1.TrouveType_TROUVE_TYPE_SOURCE
	}
}

// isForeign reports whether a document is another tool's: it is a list, or none
// of its keys is even close to one of a Trouve's.
func isForeign(root *yaml.Node) bool {
	foreign := root.Kind == yaml.SequenceNode
	for field := range new(userfile.Reader).Fields(userfile.Field{Value: root}, nil) {
		if suggest.Nearest(field.Key, yamlKeys) != "" {
			return false
		}
		foreign = true
	}
	return foreign
}
