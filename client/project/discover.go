package project

import (
	"context"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/trouve-sql/trouve/internal/config/userfile"
	"github.com/trouve-sql/trouve/internal/rpcerr"
	"github.com/trouve-sql/trouve/internal/sql/sqlname"
	trouvev1 "github.com/trouve-sql/trouve/proto/trouve/v1"
)

// format is the language of a file.
type format int

const (
	formatSQL format = iota + 1
	formatYAML
	formatPython
)

var formats = map[string]format{".sql": formatSQL, ".yml": formatYAML, ".yaml": formatYAML, ".py": formatPython}

// Depths count the folders between the project's and a file.
const (
	databaseDepth = 1
	schemaDepth   = 2
	maxDepth      = 8 // where the search for misplaced files stops
)

var defaultsDepths = map[string]int{"__database_config__": databaseDepth, "__schema_config__": schemaDepth}

var nearlyDefaults = regexp.MustCompile(`(?i)^__(database|schema)[_-]?config_?$`)

// folder is a folder to search.
type folder struct {
	path  string // for the operating system
	rel   string // from the project, with a slash after each part
	depth int
	stray *reason // why nothing in it is loaded, if so
}

// discover returns dir's real path and, in order, the files under it that may
// define something.
func discover(ctx context.Context, dir string) (root string, files []*file, err error) {
	root, err = filepath.Abs(dir)
	var entries []fs.DirEntry
	if err == nil {
		root, err = filepath.EvalSymlinks(root)
	}
	if err == nil {
		entries, err = os.ReadDir(root)
	}
	if err != nil {
		return "", nil, rpcerr.Invalid(&trouvev1.Diagnostic{
			Code: codeProject, File: dir, Message: "the project's folder cannot be read: " + userfile.Cause(err),
		})
	}
	return root, folder{path: root}.search(ctx, entries, nil), ctx.Err()
}

func (d folder) search(ctx context.Context, entries []fs.DirEntry, files []*file) []*file {
	var own []*file
	for _, entry := range entries {
		name, mode := entry.Name(), entry.Type()
		if strings.ContainsAny(name[:1], ".#~") || ctx.Err() != nil {
			continue
		}
		linked := mode&fs.ModeSymlink != 0
		if linked {
			mode = 0 // a broken link is a file that cannot be read
			if target, err := os.Stat(filepath.Join(d.path, name)); err == nil {
				mode = target.Mode()
			}
		}
		if mode.IsDir() {
			files = d.descend(ctx, name, linked, files)
		} else if f := d.file(name); f != nil && mode.IsRegular() {
			files, own = append(files, f), append(own, f)
		}
	}
	relate(own)
	return files
}

// descend searches a subfolder, unless it is private or holds others' code.
func (d folder) descend(ctx context.Context, name string, linked bool, files []*file) []*file {
	if name[0] == '_' || name == "node_modules" || name == "site-packages" || d.depth == maxDepth || linked && d.depth >= schemaDepth {
		return files
	}
	sub := folder{path: filepath.Join(d.path, name), rel: d.rel + name + "/", depth: d.depth + 1, stray: d.stray}
	switch {
	case linked:
		sub.stray = &linkedFolder
	case (name == "tests" || name == "clair") && sub.depth != schemaDepth:
		sub.stray = &reservedFolder
	}
	entries, err := os.ReadDir(sub.path)
	if err != nil && sub.depth <= schemaDepth {
		unread := &file{Reader: userfile.Reader{File: d.rel + name}}
		unread.warn(codeIgnored, reason{"this folder cannot be read: " + userfile.Cause(err), "change its permissions, or " + hideIt})
		return append(files, unread)
	}
	if slices.ContainsFunc(entries, marksVirtualEnvironment) {
		return files
	}
	return sub.search(ctx, entries, files)
}

func marksVirtualEnvironment(entry fs.DirEntry) bool {
	return entry.Name() == "pyvenv.cfg" || entry.Name() == "conda-meta"
}

// file returns the file of that name in its role, or nil if it can have none.
func (d folder) file(name string) *file {
	f := &file{
		Reader: userfile.Reader{File: d.rel + name, Code: codeFile},
		path:   d.path + string(filepath.Separator) + name,
		format: formats[strings.ToLower(path.Ext(name))],
	}
	depth, isDefaults := defaultsDepths[strings.ToLower(f.stem())]
	switch {
	case f.format != 0 && !isDefaults && nearlyDefaults.MatchString(f.stem()):
		f.stray = &misplacedDefaults
	case f.format == 0, name[0] == '_' && !isDefaults:
		return nil
	case d.stray != nil:
		f.stray = d.stray
	case isDefaults && (d.depth != depth || f.format == formatSQL):
		f.stray = &misplacedDefaults
	case isDefaults:
		f.role = roleDefaults
	case d.depth == schemaDepth, d.depth > schemaDepth && f.format == formatPython:
		f.role = roleTrouve
	default:
		f.stray = &wrongDepth
	}
	return f
}

// copyMark is what file managers, sync tools and people add to the name of a copy.
var copyMark = regexp.MustCompile(`(?i)^copy of |( copy( \d+)?| - copy( \(\d+\))?| \d| \((\d+|(\w+ )?copy( \d+)?)\)| \(.*conflicted copy.*\)|\.(bak|backup|old|orig))$`)

// relate sets aside the files of one folder that belong to another of its files:
// a query beside a Python file, and a copy beside its original.
func relate(files []*file) {
	type key struct {
		stem   string
		format format
	}
	byName := make(map[key]*file, len(files))
	for _, f := range files {
		byName[key{strings.ToLower(f.stem()), f.format}] = f
	}
	for _, f := range files {
		stem := strings.ToLower(f.stem())
		if owner := byName[key{stem, formatPython}]; owner != nil && f.format == formatSQL {
			owner.companion, f.role, f.stray = true, roleStray, nil
		} else if f.role == roleTrouve && strings.ContainsAny(stem, " .") {
			if original := byName[key{copyMark.ReplaceAllString(stem, ""), f.format}]; original != nil && original != f {
				f.role, f.stray = roleStray, &copied
			}
		}
	}
}

func (f *file) stem() string { return strings.TrimSuffix(path.Base(f.File), path.Ext(f.File)) }

func (f *file) depth() int { return strings.Count(f.File, "/") }

// newTrouve returns an empty Trouve, named by the last three parts of the path.
func (f *file) newTrouve() *trouvev1.Trouve {
	parts := strings.Split(strings.TrimSuffix(f.File, path.Ext(f.File)), "/")
	var idents [3]sqlname.Ident
	for i, part := range parts[len(parts)-len(idents):] {
		var err error
		if idents[i], err = sqlname.ParseIdent(part); err != nil {
			f.File = strings.ToValidUTF8(f.File, "?")
			f.Report(0, 0, "the path does not make a name: "+err.Error(), "rename the file or folder")
		}
	}
	name := sqlname.Name{Database: idents[0], Schema: idents[1], Table: idents[2]}
	return &trouvev1.Trouve{Name: name.String(), Origin: &trouvev1.Origin{File: f.File, Line: 1}}
}
