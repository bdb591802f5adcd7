// Package testserver runs outside programs for a test, above all a real
// PostgreSQL and a real Temporal server. Servers listen on loopback and end
// with the test that started them, so subtests can share their parent's.
//
// A test whose program is not installed is skipped, or fails if $CI is set. Under
// -short, a test that starts PostgreSQL or Temporal is skipped.
package testserver

import (
	"math/rand/v2"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"testing"
)

// SkipIfShort leaves a test that is slow, or that needs a server, to `make test-all`.
func SkipIfShort(t testing.TB) {
	t.Helper()
	// The benchmarks use this package outside a test, where Short would panic.
	if testing.Testing() && testing.Short() {
		t.Skip("only `make test-all` runs this test")
	}
}

// Root returns the top folder of the repository.
func Root(t testing.TB) string {
	t.Helper()
	dir, err := os.Getwd()
	for ; err == nil && dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, "go.work")); err == nil {
			return dir
		}
	}
	t.Fatalf("no go.work above the working directory (%v)", err)
	return ""
}

// ToolsDir returns the folder of the programs that `make tools` installs.
func ToolsDir(t testing.TB) string {
	t.Helper()
	return filepath.Join(Root(t), ".tools", "conda", "bin")
}

// Tool returns the path of a program that is on PATH or that `make tools` has
// installed.
func Tool(t testing.TB, name string) string {
	t.Helper()
	for _, candidate := range []string{name, filepath.Join(ToolsDir(t), name)} {
		if path, err := exec.LookPath(candidate); err == nil {
			return path
		}
	}
	Missing(t, name)
	return ""
}

// Missing ends a test that needs something that `make tools` installs.
func Missing(t testing.TB, what string) {
	t.Helper()
	end := t.Skipf
	if os.Getenv("CI") != "" {
		end = t.Fatalf
	}
	end("%s is not installed: run `make tools`", what)
}

// FreeAddr returns a loopback address that nothing listens on, and reserves it until
// the test ends, so that a server can start on it later and can restart.
//
// The reservation is a UDP socket on the same port. That leaves the TCP port free for
// the server, but keeps every other call of FreeAddr off it, in any process. The port
// is below those that the kernel hands out, so no outgoing connection takes it either.
func FreeAddr(t testing.TB) string {
	t.Helper()
	const first, count = 15000, 17000
	for range 100 {
		addr := net.JoinHostPort("127.0.0.1", strconv.Itoa(first+rand.N(count)))
		if reserve(t, addr) {
			return addr
		}
	}
	t.Fatal("found no free port")
	return ""
}

func reserve(t testing.TB, addr string) bool {
	reservation, err := net.ListenPacket("udp", addr)
	if err != nil {
		return false
	}
	t.Cleanup(func() { _ = reservation.Close() })
	listener, err := net.Listen("tcp", addr)
	return err == nil && listener.Close() == nil
}
