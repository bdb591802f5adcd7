// Package project reads a folder of SQL, YAML and Python files into the Trouves
// that a planner takes.
//
// It reports what is wrong with the files as files. What is wrong with the
// Trouves, such as a cycle or a missing key, is for the planner to say, and each
// Trouve carries the origin that lets it name the file and line.
package project

import (
	"cmp"
	"context"
	"io"
	"slices"

	"google.golang.org/protobuf/proto"

	"github.com/trouve-sql/trouve/internal/config/userfile"
	"github.com/trouve-sql/trouve/internal/parallel"
	"github.com/trouve-sql/trouve/internal/rpcerr"
	trouvev1 "github.com/trouve-sql/trouve/proto/trouve/v1"
)

// The codes of diagnostics.
const (
	codeProject = "INVALID_PROJECT"
	codeFile    = "INVALID_FILE"
	codePython  = "PYTHON_UNAVAILABLE"
	codeIgnored = "FILE_IGNORED"
	codeDepth   = "FILE_TOO_DEEP"
)

// Options adjusts [Load]. The zero value is ready to use.
type Options struct {
	// Environment is what Python files see as clair.env. It may be nil.
	Environment *trouvev1.Environment
	// Stderr receives what Python files print, on either stream. It may be nil.
	Stderr io.Writer
	// CacheDir keeps compiled Python files, which speeds up later loads. It is
	// created if needed. If it is "", nothing is kept.
	CacheDir string
}

// Project is the content of a project's folder.
type Project struct {
	// Trouves is in the order of their files' paths.
	Trouves []*trouvev1.Trouve
	// Warnings is mostly about files that look like Trouves but were left out.
	Warnings []*trouvev1.Diagnostic
}

// Load reads the project in dir. If it has Python files, Load runs them, so load
// only projects that you trust.
//
// Mistakes come all together, in a gRPC status like the planner's: it has the
// code INVALID_ARGUMENT and a [trouvev1.Diagnostics] detail.
func Load(ctx context.Context, dir string, o Options) (*Project, error) {
	root, files, err := discover(ctx, dir)
	if err != nil {
		return nil, err
	}
	if err := parallel.For(ctx, len(files), func(i int) { files[i].load() }); err != nil {
		return nil, err
	}
	if err := loadPython(ctx, root, files, o); err != nil {
		return nil, err
	}
	applyDefaults(files)
	return collect(dir, files)
}

// role is what a file is to its project.
type role int

const (
	roleStray    role = iota // nothing, though it may look like a Trouve
	roleTrouve               // the definition of a Trouve
	roleDefaults             // the warehouse and role of a folder
)

// file is a file that discovery found, and what came of loading it. One
// goroutine has it at a time.
type file struct {
	userfile.Reader        // its File is relative to the project, with slashes
	path            string // for the operating system
	format          format
	role            role
	stray           *reason // why it is not loaded, for roleStray

	// For Python files.
	script       bool // it is to be run
	companion    bool // a .sql file lies beside it
	literalLines int  // the line ends in the string that holds its query

	trouve   *trouvev1.Trouve
	defaults *defaults
	warnings []*trouvev1.Diagnostic
}

func (f *file) warn(code string, why reason) {
	f.warnings = append(f.warnings, &trouvev1.Diagnostic{Code: code, File: f.File, Message: why.message, Fix: why.fix})
}

// load reads a file and, unless it is Python, all that it defines.
func (f *file) load() {
	switch {
	case f.role == roleStray:
		f.checkStray()
		return
	case f.format == formatPython:
		f.prepareScript()
		return
	}
	switch text, ok := f.Read(f.path); {
	case !ok:
	case f.role == roleDefaults:
		f.loadDefaults(text)
	case f.format == formatYAML:
		f.loadYAML(text)
	default:
		f.loadSQL(text)
	}
}

// collect gathers what the files yielded.
func collect(dir string, files []*file) (*Project, error) {
	p := &Project{Trouves: make([]*trouvev1.Trouve, 0, len(files))}
	var mistakes []*trouvev1.Diagnostic
	for _, f := range files {
		mistakes, p.Warnings = append(mistakes, f.Mistakes...), append(p.Warnings, f.warnings...)
		if f.trouve != nil {
			p.Trouves = append(p.Trouves, f.trouve)
		}
	}
	if len(mistakes) > 0 {
		slices.SortStableFunc(mistakes, func(a, b *trouvev1.Diagnostic) int {
			return cmp.Or(cmp.Compare(a.GetFile(), b.GetFile()), cmp.Compare(a.GetLine(), b.GetLine()))
		})
		// Each file that imports a broken one fails with the same mistake.
		return nil, rpcerr.Invalid(slices.CompactFunc(mistakes, func(a, b *trouvev1.Diagnostic) bool { return proto.Equal(a, b) })...)
	}
	if len(p.Trouves) == 0 {
		empty := &trouvev1.Diagnostic{
			Code: codeProject, Message: "there are no Trouves in " + dir,
			Fix: "point --project at the folder that holds <database>/<schema>/<table>.sql, or run trouve init",
		}
		return nil, rpcerr.Invalid(slices.Insert(p.Warnings, 0, empty)...)
	}
	return p, nil
}
