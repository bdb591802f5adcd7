// Package harness builds Trouve's programs and runs them as a user would, for
// tests and benchmarks that see them only from outside. Every server listens on
// a free loopback port, and ends with the test that started it. Under -short, a
// test that needs one of the programs is skipped.
package harness

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/gofrs/flock"

	"github.com/trouve-sql/trouve/internal/testing/testserver"
)

var built struct {
	once sync.Once
	err  error
}

// Bin returns the folder with the three programs, which its first call brings
// up to date.
func Bin(t testing.TB) string {
	t.Helper()
	testserver.SkipIfShort(t)
	root := testserver.Root(t)
	built.once.Do(func() { built.err = runMake(root, "build") })
	if built.err != nil {
		t.Fatal(built.err)
	}
	return filepath.Join(root, "bin")
}

// Make runs make at the top of the repository.
func Make(t testing.TB, args ...string) {
	t.Helper()
	testserver.SkipIfShort(t)
	if err := runMake(testserver.Root(t), args...); err != nil {
		t.Fatal(err)
	}
}

// runMake holds a lock, because `go test` runs several packages at once.
func runMake(root string, args ...string) error {
	lock := flock.New(filepath.Join(root, "Makefile"))
	if err := lock.Lock(); err != nil {
		return err
	}
	cmd := exec.Command("make", args...)
	cmd.Dir = root
	output, err := cmd.CombinedOutput()
	if err != nil {
		err = fmt.Errorf("%s: %w\n%s", cmd, err, output)
	}
	return errors.Join(err, lock.Unlock())
}

// Command returns a command to run in dir. A bare name that starts with "trouve"
// is one of the programs in Bin, which is also first on the command's PATH.
//
// The command has an empty home folder and none of the caller's settings, so it
// cannot find an account or a service that the test did not give it.
func Command(t testing.TB, dir, name string, args ...string) *exec.Cmd {
	t.Helper()
	bin := Bin(t)
	if strings.HasPrefix(name, "trouve") {
		name = filepath.Join(bin, name)
	}
	cmd := exec.Command(name, args...)
	cmd.Dir = dir
	cmd.Env = append(slices.DeleteFunc(os.Environ(), isSetting),
		"HOME="+t.TempDir(),
		"PATH="+bin+string(filepath.ListSeparator)+os.Getenv("PATH"))
	return cmd
}

func isSetting(variable string) bool {
	name, _, _ := strings.Cut(strings.ToUpper(variable), "=")
	prefix, _, _ := strings.Cut(name, "_")
	return slices.Contains([]string{"TROUVE", "CLAIR", "SNOWFLAKE", "OTEL", "TEMPORAL", "XDG"}, prefix) ||
		strings.HasSuffix(name, "_PROXY")
}

// A Result is what a command left behind.
type Result struct {
	Stdout, Stderr string
	Code           int
}

// Try runs a command to its end, whatever its exit code.
func Try(t testing.TB, cmd *exec.Cmd) Result {
	t.Helper()
	var stdout, stderr strings.Builder
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	if err := cmd.Run(); cmd.ProcessState == nil {
		t.Fatal(err)
	}
	return Result{stdout.String(), stderr.String(), cmd.ProcessState.ExitCode()}
}

// Run runs a command that must succeed, and returns its standard output.
func Run(t testing.TB, cmd *exec.Cmd) string {
	t.Helper()
	result := Try(t, cmd)
	if result.Code != 0 {
		t.Fatalf("%s: exit code %d\n%s%s", cmd, result.Code, result.Stdout, result.Stderr)
	}
	return result.Stdout
}

// WriteFile writes a file, and any folders above it, and returns its path.
func WriteFile(t testing.TB, dir, name, text string) string {
	t.Helper()
	path := filepath.Join(dir, name)
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte(text), 0o600)); err != nil {
		t.Fatal(err)
	}
	return path
}
