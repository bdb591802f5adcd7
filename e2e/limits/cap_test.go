package limits

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/trouve-sql/trouve/e2e/harness"
)

// capMiB is the most memory that a program under test may have.
const capMiB = 512

// capped returns the arguments with which sh runs a command under the cap. It is
// RLIMIT_DATA, which counts only writable memory: the Go runtime and DuckDB
// reserve far more address space than they use, which RLIMIT_AS would count.
//
// Each thread's stack counts too, so the number of cores is fixed.
func capped(command ...string) []string {
	script := fmt.Sprintf(`ulimit -d %d && GOMAXPROCS=2 exec "$@"`, capMiB<<10)
	return append([]string{"-c", script, "sh"}, command...)
}

func planCapped(t *testing.T, dir string) harness.Result {
	t.Helper()
	return harness.Try(t, harness.Command(t, dir, "sh", capped("trouve", "plan")...))
}

func startCapped(t *testing.T, program string) *harness.Server {
	t.Helper()
	return harness.StartServer(t, t.TempDir(), "sh", capped(program)...)
}

// paddedQuery returns a valid query of the given length.
func paddedQuery(length int) string {
	const query = "select /**/ 1 as n"
	return strings.Replace(query, "**", "*"+strings.Repeat("x", length-len(query))+"*", 1)
}

// Without this test, the others could pass under a cap that does nothing.
func TestTheCapBites(t *testing.T) {
	t.Parallel()
	if runtime.GOOS != "linux" {
		t.Skip("only Linux counts mapped memory in RLIMIT_DATA")
	}
	dir := t.TempDir()
	first := harness.WriteFile(t, dir, "db/s/t.sql", paddedQuery(1<<20))
	if result := planCapped(t, dir); result.Code != 0 {
		t.Fatalf("one large file does not fit under the cap: %+v", result)
	}
	for i := range capMiB {
		if err := os.Link(first, filepath.Join(dir, "db", "s", fmt.Sprintf("t%d.sql", i))); err != nil {
			t.Fatal(err)
		}
	}
	if result := planCapped(t, dir); !outOfMemory(result.Stderr) {
		t.Errorf("%d MiB of SQL did not exhaust the memory: exit code %d\n%.2000s", capMiB, result.Code, result.Stderr)
	}
}

func outOfMemory(stderr string) bool {
	return strings.Contains(stderr, "out of memory") || strings.Contains(stderr, "cannot allocate memory")
}
