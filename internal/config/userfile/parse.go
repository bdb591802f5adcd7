package userfile

import (
	"errors"
	"fmt"
	"io"
	"regexp"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/trouve-sql/trouve/internal/limits"
)

// Parse returns the one YAML document in text, which starts on the file's line
// firstLine. The tree holds no aliases, and its lines are the file's. It returns
// nil after a mistake, and an empty mapping for an empty document.
func (r *Reader) Parse(text string, firstLine int) *yaml.Node {
	if len(text) > limits.SQLBytes {
		r.Report(firstLine, 0, fmt.Sprintf("the YAML is larger than the limit of %d MiB", limits.SQLBytes>>20), "")
		return nil
	}
	var root *yaml.Node
	for decoder := yaml.NewDecoder(strings.NewReader(text)); ; {
		var document yaml.Node
		switch err := decoder.Decode(&document); {
		case errors.Is(err, io.EOF) && root == nil:
			return &yaml.Node{Kind: yaml.MappingNode, Line: firstLine}
		case errors.Is(err, io.EOF):
			shift(root, firstLine-1)
			if budget := limits.YAMLNodes; !r.resolve(root, 1, &budget) {
				return nil
			}
			return root
		case err != nil:
			r.syntaxError(err, text, firstLine)
			return nil
		case IsEmpty(document.Content[0]):
		case root != nil:
			r.Report(document.Line+firstLine-1, 0, "a second YAML document starts here", "remove the --- line")
			return nil
		default:
			root = document.Content[0]
		}
	}
}

func shift(n *yaml.Node, lines int) {
	n.Line += lines
	for _, child := range n.Content {
		shift(child, lines)
	}
}

// resolve points each alias at its anchor, and checks the limits on the tree
// that results. An anchor that holds itself passes the limit on depth.
func (r *Reader) resolve(n *yaml.Node, depth int, budget *int) bool {
	switch *budget--; {
	case *budget < 0:
		r.Fail(n, fmt.Sprintf("the YAML passes the limit of %d values, counting what its aliases expand to", limits.YAMLNodes), "")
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
		if !r.resolve(n.Content[i], depth+1, budget) {
			return false
		}
	}
	return true
}

var (
	plainTags = map[string]bool{
		"!!str": true, "!!int": true, "!!float": true, "!!bool": true, "!!null": true, "!!map": true, "!!seq": true, "!!merge": true,
	}
	tooDeep       = fmt.Sprintf("the YAML nests deeper than the limit of %d levels", limits.YAMLDepth)
	errorText     = regexp.MustCompile(`(?s)^(?:yaml: )?(?:line (\d+): )?(.*)$`)
	unknownAnchor = regexp.MustCompile(`unknown anchor '(.*)' referenced`)
)

// syntaxError reports the parser's error. Its messages are fixed phrases, but
// for the one on an unknown anchor, which may be a password that starts with *.
func (r *Reader) syntaxError(err error, text string, firstLine int) {
	parts := errorText.FindStringSubmatch(err.Error())
	line, _ := strconv.Atoi(parts[1])
	problem, fix := parts[2], "check the indentation, and put quotes around text that holds a colon or starts with punctuation"
	if strings.HasPrefix(problem, "exceeded max depth") { // the parser's own limit, far above ours
		r.Report(max(line, 1)+firstLine-1, 0, tooDeep, "")
		return
	}
	if anchor := unknownAnchor.FindStringSubmatch(problem); anchor != nil {
		before, _, _ := strings.Cut(text, "*"+anchor[1])
		line = 1 + strings.Count(before, "\n")
		problem, fix = "a value that starts with * names no anchor", "define the anchor above, or put the value in quotes"
	}
	lines := strings.Split(text, "\n")
	line = min(max(line, 1), len(lines))
	// The parser may blame the line before the one that it could not read.
	for i := line - 1; i < min(line+1, len(lines)); i++ {
		if indent := len(lines[i]) - len(strings.TrimLeft(lines[i], " \t")); strings.Contains(lines[i][:indent], "\t") {
			line, problem, fix = i+1, "a line is indented with a tab", "indent with spaces"
			break
		}
	}
	if strings.Contains(strings.Join(lines[max(line-2, 0):line], ""), "\u00a0") {
		fix = "replace the no-break space on this line or the one above with a plain space"
	}
	r.Report(line+firstLine-1, 0, "invalid YAML: "+problem, fix)
}
