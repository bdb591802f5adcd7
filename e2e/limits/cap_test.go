package limits

import (
	"fmt"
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

func startCapped(t *testing.T, command ...string) *harness.Server {
	t.Helper()
	return harness.StartServer(t, t.TempDir(), "sh", capped(command...)...)
}

// paddedQuery returns a valid query of the given length.
func paddedQuery(length int) string {
	const query = "select /**/ 1 as n"
	return strings.Replace(query, "**", "*"+strings.Repeat("x", length-len(query))+"*", 1)
}

// Without this test, the others could pass under a cap that does nothing. The
// program under the cap is dd, which allocates one block of the size that it is told.
func TestTheCapBites(t *testing.T) {
	t.Parallel()
	if runtime.GOOS != "linux" {
		t.Skip("only Linux counts mapped memory in RLIMIT_DATA")
	}
	allocate := func(mib int) harness.Result {
		args := capped("dd", "if=/dev/zero", "of=/dev/null", "count=1", fmt.Sprint("bs=", mib<<20))
		return harness.Try(t, harness.Command(t, t.TempDir(), "sh", args...))
	}
	if result := allocate(capMiB - 32); result.Code != 0 {
		t.Errorf("a block just under the cap was refused: %+v", result)
	}
	if result := allocate(capMiB + 1); result.Code == 0 {
		t.Errorf("a block over the cap was allowed: %+v", result)
	}
}
