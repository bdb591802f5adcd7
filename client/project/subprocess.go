package project

import (
	"cmp"
	"context"
	"embed"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"time"

	"github.com/trouve-sql/trouve/internal/config/userfile"
)

// pythonSource holds the clair module and the program that runs projects against it.
//
//go:embed python/*.py python/*/*.py python/*/*/*.py
var pythonSource embed.FS

const (
	exitTooOld   = 39 // python/__main__.py exits with this code.
	choosePython = "install Python 3.9 or later, or set TROUVE_PYTHON to its path"
)

// pythonError says that Python is missing, is too old or died.
type pythonError explanation

func (e *pythonError) Error() string { return e.message }

// runPython returns the reply to a request. Both travel as files, so nothing
// that a project prints or reads can disturb them.
func runPython(ctx context.Context, request []byte, output io.Writer) (reply []byte, err error) {
	dir, err := os.MkdirTemp("", "trouve-python-")
	if err != nil {
		return nil, fmt.Errorf("unpack the clair module: %w", err)
	}
	defer func() { err = errors.Join(err, os.RemoveAll(dir)) }()
	if err := os.CopyFS(dir, pythonSource); err != nil {
		return nil, fmt.Errorf("unpack the clair module: %w", err)
	}
	requestPath, replyPath := filepath.Join(dir, "request"), filepath.Join(dir, "reply")
	if err := os.WriteFile(requestPath, request, 0o600); err != nil {
		return nil, fmt.Errorf("describe the project to Python: %w", err)
	}

	python := findPython()
	cmd := exec.CommandContext(ctx, python, "-B", "-u", filepath.Join(dir, "python"), requestPath, replyPath)
	cmd.Env = append(os.Environ(), "PYTHONIOENCODING=utf-8:backslashreplace")
	cmd.Stdout, cmd.Stderr = output, output
	// A process that a file started and left running would keep the output open.
	cmd.WaitDelay = time.Second
	runErr := cmd.Run()
	reply, err = os.ReadFile(replyPath)

	state, needed := cmd.ProcessState, "the project has Python files, and "+python
	switch {
	case ctx.Err() != nil:
		return nil, ctx.Err()
	case state == nil:
		return nil, &pythonError{needed + " cannot be started: " + startFailure(runErr), choosePython}
	case state.ExitCode() == exitTooOld:
		return nil, &pythonError{needed + " is older than 3.9", choosePython}
	case !state.Success() || errors.Is(err, fs.ErrNotExist):
		return nil, &pythonError{
			fmt.Sprintf("%s ended before it had loaded the project (%s)", python, state),
			"see what it printed, and check that it is Python 3.9 or later",
		}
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
