package userfile

import (
	"errors"
	"fmt"
	"io"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/trouve-sql/trouve/internal/limits"
)

// Parse returns the one YAML document in text, which starts on the file's line
// firstLine. The tree holds no aliases, and its lines are the file's. It returns
// nil after an error, and an empty mapping for an empty document.
func (r *Reader) Parse(text string, firstLine int) *yaml.Node {
	if len(text) > limits.SQLBytes {
		r.Report(firstLine, 0, fmt.Sprintf("the YAML is larger than the limit of %d MiB", limits.SQLBytes>>20), "")
		return nil
	}
	root := r.onlyDocument(text, firstLine)
	if root == nil {
		return nil
	}
	shift(root, firstLine-1)
	nodesLeft := limits.YAMLNodes
	if !r.resolve(root, 1, &nodesLeft) {
		return nil
	}
	return root
}

// onlyDocument returns the one document of text that is not empty, with the lines of
// the text and not yet those of the file.
func (r *Reader) onlyDocument(text string, firstLine int) *yaml.Node {
	decoder := yaml.NewDecoder(strings.NewReader(text))
	var root *yaml.Node
	for {
		var document yaml.Node
		err := decoder.Decode(&document)
		switch {
		case errors.Is(err, io.EOF) && root == nil:
			return &yaml.Node{Kind: yaml.MappingNode, Line: 1}
		case errors.Is(err, io.EOF):
			return root
		case err != nil:
			e := explainSyntax(err, text)
			r.Report(e.line+firstLine-1, 0, e.message, e.fix)
			return nil
		case IsEmpty(document.Content[0]):
			continue
		case root != nil:
			r.Report(document.Line+firstLine-1, 0, "a second YAML document starts here", "remove the --- line")
			return nil
		}
		root = document.Content[0]
	}
}

func shift(n *yaml.Node, lines int) {
	n.Line += lines
	for _, child := range n.Content {
		shift(child, lines)
	}
}

// resolve points each alias at its anchor, and checks the limits on the tree
// that results. An anchor that holds itself is caught by the limit on depth.
func (r *Reader) resolve(n *yaml.Node, depth int, nodesLeft *int) bool {
	*nodesLeft--
	switch {
	case *nodesLeft < 0:
		r.Fail(n, tooMany, "")
		return false
	case depth > limits.YAMLDepth && n.Kind != yaml.ScalarNode:
		r.Fail(n, tooDeep, "")
		return false
	case n.Style&yaml.TaggedStyle != 0 && !plainTags[n.Tag]:
		r.Fail(n, "YAML reads a value that starts with ! as a tag", "put the value in quotes")
		return false
	}
	for i, child := range n.Content {
		if child.Kind == yaml.AliasNode {
			n.Content[i] = child.Alias
		}
		if !r.resolve(n.Content[i], depth+1, nodesLeft) {
			return false
		}
	}
	return true
}

var (
	plainTags = map[string]bool{
		"!!str": true, "!!int": true, "!!float": true, "!!bool": true, "!!null": true,
		"!!map": true, "!!seq": true, "!!merge": true,
	}
	tooMany = fmt.Sprintf("the YAML passes the limit of %d values, counting what its aliases expand to", limits.YAMLNodes)
	tooDeep = fmt.Sprintf("the YAML nests deeper than the limit of %d levels", limits.YAMLDepth)
)
