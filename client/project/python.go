package project

import (
	"bytes"
	"cmp"
	"context"
	"embed"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"time"

	"google.golang.org/protobuf/encoding/protojson"

	"github.com/trouve-sql/trouve/internal/config/userfile"
	"github.com/trouve-sql/trouve/internal/parallel"
	trouvev1 "github.com/trouve-sql/trouve/proto/trouve/v1"
)

// pythonSource holds the clair module and the program that runs projects against it.
//
//go:embed python/*.py python/*/*.py python/*/*/*.py
var pythonSource embed.FS

const (
	exitTooOld   = 39 // of python/__main__.py
	choosePython = "install Python 3.9 or later, or set TROUVE_PYTHON to its path"
)

// pythonRequest is what python/trouve_loader reads.
type pythonRequest struct {
	Root        string          `json:"root"`
	Cache       string          `json:"cache"`
	Environment json.RawMessage `json:"environment"`
	Files       []pythonFile    `json:"files"`
}

type pythonFile struct {
	Path string          `json:"path"`
	Name string          `json:"name"`           // "" for a config file
	Spec json.RawMessage `json:"spec,omitempty"` // of a SQL or YAML file, for Python to import
}

// loadPython runs the Python files that need it, all in one subprocess. Its
// error is for failures that are not the project's.
func loadPython(ctx context.Context, root string, files []*file, o Options) error {
	var scripts []*file
	for _, f := range files {
		if f.script {
			scripts = append(scripts, f)
		}
	}
	if len(scripts) == 0 {
		return nil
	}
	request, err := newPythonRequest(root, files, o)
	if err != nil {
		return fmt.Errorf("describe the project to Python: %w", err)
	}
	reply, err := runPython(ctx, request, o.Stderr)
	if failure, ok := errors.AsType[*pythonError](err); ok {
		scripts[0].Mistakes = append(scripts[0].Mistakes, &trouvev1.Diagnostic{Code: codePython, Message: failure.message, Fix: failure.fix})
		return nil
	} else if err != nil {
		return err
	}

	lines := bytes.Split(bytes.TrimSuffix(reply, []byte("\n")), []byte("\n"))
	if len(lines) != len(scripts) {
		return fmt.Errorf("read Python's reply: it covers %d of %d files", len(lines), len(scripts))
	}
	err = parallel.For(ctx, len(scripts), func(i int) { scripts[i].readFindings(lines[i]) })
	warnOfDeepScripts(scripts)
	return err
}

func newPythonRequest(root string, files []*file, o Options) ([]byte, error) {
	request, marshal := pythonRequest{Root: root, Cache: o.CacheDir}, protojson.MarshalOptions{UseProtoNames: true}.Marshal
	var err error
	if o.Environment != nil {
		request.Environment, err = marshal(o.Environment)
	}
	for _, f := range files {
		if err != nil || !f.script && f.trouve == nil {
			continue
		}
		entry := pythonFile{Path: f.File, Name: f.trouve.GetName()}
		if !f.script {
			spec := f.trouve
			if len(f.Mistakes) > 0 { // which are reported already: let its importers load
				spec = &trouvev1.Trouve{Type: trouvev1.TrouveType_TROUVE_TYPE_SOURCE}
			}
			entry.Spec, err = marshal(spec)
		}
		request.Files = append(request.Files, entry)
	}
	if err != nil {
		return nil, err
	}
	return json.Marshal(request)
}

// pythonError says that Python is missing, is too old or died.
type pythonError reason

func (e *pythonError) Error() string { return e.message }

// runPython returns the reply to a request. Both travel as files, so nothing
// that a project prints or reads can disturb them.
func runPython(ctx context.Context, request []byte, output io.Writer) (reply []byte, err error) {
	dir, err := os.MkdirTemp("", "trouve-python-")
	if err != nil {
		return nil, fmt.Errorf("unpack the clair module: %w", err)
	}
	defer func() { err = errors.Join(err, os.RemoveAll(dir)) }()
	requestPath, replyPath := filepath.Join(dir, "request"), filepath.Join(dir, "reply")
	if err := cmp.Or(os.CopyFS(dir, pythonSource), os.WriteFile(requestPath, request, 0o600)); err != nil {
		return nil, fmt.Errorf("unpack the clair module: %w", err)
	}

	python := findPython()
	cmd := exec.CommandContext(ctx, python, "-B", "-u", filepath.Join(dir, "python"), requestPath, replyPath)
	cmd.Env = append(os.Environ(), "PYTHONIOENCODING=utf-8:backslashreplace")
	cmd.Stdout, cmd.Stderr = output, output
	cmd.WaitDelay = time.Second // for a process that a file started and left running
	runErr := cmd.Run()
	reply, err = os.ReadFile(replyPath)

	switch state := cmd.ProcessState; {
	case ctx.Err() != nil:
		return nil, ctx.Err()
	case state == nil:
		return nil, &pythonError{fmt.Sprintf("the project has Python files, and %s cannot be started: %s", python, startFailure(runErr)), choosePython}
	case state.ExitCode() == exitTooOld:
		return nil, &pythonError{fmt.Sprintf("the project has Python files, and %s is older than 3.9", python), choosePython}
	case !state.Success() || errors.Is(err, fs.ErrNotExist):
		return nil, &pythonError{fmt.Sprintf("%s ended before it had loaded the project (%s)", python, state), "see what it printed, and check that it is Python 3.9 or later"}
	}
	return reply, err
}

func startFailure(err error) string {
	if errors.Is(err, exec.ErrNotFound) {
		return "it is not on the PATH"
	}
	return userfile.Cause(err)
}

// findPython returns $TROUVE_PYTHON, else the active virtual environment's
// Python, else the usual name of the command.
func findPython() string {
	command, inVenv := "python3", filepath.Join("bin", "python")
	if runtime.GOOS == "windows" {
		command, inVenv = "python", filepath.Join("Scripts", "python.exe")
	}
	if venv := os.Getenv("VIRTUAL_ENV"); venv != "" {
		command = filepath.Join(venv, inVenv)
	}
	return cmp.Or(os.Getenv("TROUVE_PYTHON"), command)
}

// readFindings takes in a file's line of the reply: kinds and their JSON values,
// each followed by a tab.
func (f *file) readFindings(line []byte) {
	defined := false
	for parts := bytes.Split(line, []byte("\t")); len(parts) >= 2; parts = parts[2:] {
		var err error
		switch value, diagnostic := parts[1], new(trouvev1.Diagnostic); string(parts[0]) {
		case "trouve":
			name, origin := f.trouve.GetName(), f.trouve.GetOrigin()
			err = protojson.Unmarshal(value, f.trouve)
			f.trouve.Name, f.trouve.Origin, defined = name, origin, true
			f.checkSQLLine()
		case "defaults":
			err = json.Unmarshal(value, &f.defaults)
		case "warning":
			err, f.warnings = protojson.Unmarshal(value, diagnostic), append(f.warnings, diagnostic)
		default:
			err, f.Mistakes = protojson.Unmarshal(value, diagnostic), append(f.Mistakes, diagnostic)
		}
		if err != nil {
			f.Report(0, 0, "the file holds a value that Trouve cannot take: "+err.Error(), "")
		}
	}
	if !defined {
		f.dropScript()
	}
}
