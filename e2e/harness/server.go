package harness

import (
	"context"
	"net"
	"slices"
	"strings"
	"testing"

	"google.golang.org/grpc"

	"github.com/trouve-sql/trouve/client"
	"github.com/trouve-sql/trouve/internal/testing/testserver"
)

// A Server is one of Trouve's programs, listening. Its Process has its log, and
// takes signals.
type Server struct {
	*testserver.Process
	// Addr is its host and port.
	Addr string

	dir, program string
	args         []string
}

// StartPlanner starts trouve-planner with extra flags.
func StartPlanner(t testing.TB, flags ...string) *Server {
	t.Helper()
	return StartServer(t, t.TempDir(), "trouve-planner", flags...)
}

// StartExecutor starts trouve-executor with extra flags, in an empty folder.
func StartExecutor(t testing.TB, flags ...string) *Server {
	t.Helper()
	return StartServer(t, t.TempDir(), "trouve-executor", flags...)
}

// StartServer starts, in dir, a program that takes --listen.
func StartServer(t testing.TB, dir, program string, args ...string) *Server {
	t.Helper()
	s := &Server{Addr: testserver.FreeAddr(t), dir: dir, program: program, args: args}
	s.Start(t)
	return s
}

// Start starts the server and waits until it listens. After Stop, it starts it
// again with the same address, folder and flags, and any extra ones.
func (s *Server) Start(t testing.TB, flags ...string) {
	t.Helper()
	cmd := Command(t, s.dir, s.program, slices.Concat(s.args, flags)...)
	cmd.Args = append(cmd.Args, "--listen", s.Addr)
	s.Process = testserver.Start(t, cmd)
	s.Await(t, func(ctx context.Context) error {
		conn, err := new(net.Dialer).DialContext(ctx, "tcp", s.Addr)
		if err != nil {
			return err
		}
		return conn.Close()
	})
}

// Dial returns a connection that spreads calls over the servers.
func Dial(t testing.TB, o client.Options, servers ...*Server) *grpc.ClientConn {
	t.Helper()
	var addrs []string
	for _, s := range servers {
		addrs = append(addrs, s.Addr)
	}
	conn, err := client.Dial(strings.Join(addrs, ","), o)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = conn.Close() })
	return conn
}

// A Sandbox is a `trouve sandbox serve` with no tables.
type Sandbox struct {
	*Server
	// Environments is an environments file in which "dev" and "prod" are both
	// this sandbox, unrouted.
	Environments string
}

// StartSandbox starts a sandbox with extra flags, such as --latency.
func StartSandbox(t testing.TB, flags ...string) *Sandbox {
	t.Helper()
	dir := t.TempDir()
	return &Sandbox{
		Server:       StartServer(t, dir, "trouve", append([]string{"sandbox", "serve", "--dir", "data"}, flags...)...),
		Environments: WriteFile(t, dir, "environments.yml", "dev: {sandbox: data}\nprod: {sandbox: data}\n"),
	}
}

// Query runs SQL and returns the lines of its result as CSV, without the header.
func (s *Sandbox) Query(t testing.TB, sql string) string {
	t.Helper()
	csv := Run(t, Command(t, s.dir, "trouve", "sql", "--output", "csv", sql))
	_, rows, _ := strings.Cut(csv, "\n")
	return strings.TrimSuffix(rows, "\n")
}
