package envfile

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"

	"go.yaml.in/yaml/v3"
	"google.golang.org/protobuf/proto"

	"github.com/trouve-sql/trouve/internal/config/userfile"
	"github.com/trouve-sql/trouve/internal/rpcerr"
	trouvev1 "github.com/trouve-sql/trouve/proto/trouve/v1"
)

// stage says how much of an environment is needed.
type stage int

const (
	stageLoad stage = iota
	stagePlan
	stageLogin
)

// decoder reads values at one stage, with variables expanded.
type decoder struct {
	userfile.Reader
	file  *File
	stage stage
}

func (f *File) decoder(s stage) *decoder {
	return &decoder{Reader: userfile.Reader{File: f.path, Code: codeFile, Secret: true}, file: f, stage: s}
}

// err returns the mistakes. One under an anchor is found at each use of the
// anchor, and listed once.
func (d *decoder) err() error {
	if len(d.Mistakes) == 0 {
		return nil
	}
	slices.SortStableFunc(d.Mistakes, func(a, b *trouvev1.Diagnostic) int { return cmp.Compare(a.GetLine(), b.GetLine()) })
	return rpcerr.Invalid(slices.CompactFunc(d.Mistakes, func(a, b *trouvev1.Diagnostic) bool { return proto.Equal(a, b) })...)
}

var variable = regexp.MustCompile(`\$\{[A-Za-z_]\w*\}`)

// expand replaces each ${NAME} in f. A variable that is unset or empty leaves f
// null, and is a mistake from the stage that needs f. A secret may hold any
// characters, so it is replaced only if it is one variable and nothing else.
func (d *decoder) expand(f userfile.Field, neededAt stage) userfile.Field {
	if f.Value == nil {
		return f
	}
	text := f.Value.Value
	if first := variable.FindString(text); first == "" || first != text && slices.Contains(secretKeys, f.Key) {
		return f
	}
	known := d.stage > stageLoad
	text = variable.ReplaceAllStringFunc(text, func(reference string) string {
		name := reference[2 : len(reference)-1]
		value := os.Getenv(name)
		if value == "" && d.stage >= neededAt {
			d.Fail(f.Value, fmt.Sprintf("%s comes from the variable %s, which is unset or empty", f.Key, name), "export "+name)
		}
		known = known && value != ""
		return value
	})
	expanded := &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!str", Value: text, Line: f.Value.Line, Column: f.Value.Column}
	if !known {
		expanded.Tag, expanded.Value = "!!null", ""
	}
	f.Value = expanded
	return f
}

// texts reads a mapping of free keys to text.
func (d *decoder) texts(f userfile.Field, neededAt stage) map[string]string {
	texts := map[string]string{}
	for entry := range d.Fields(f, nil) {
		texts[entry.Key] = d.Text(d.expand(entry, neededAt))
	}
	return texts
}

// path reads a path, which may start with ~ or be relative to the file.
func (d *decoder) path(f userfile.Field) string {
	path := expandHome(d.Text(f))
	if path == "" || filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(d.file.dir, path)
}
