package harness

import (
	"fmt"
	"net"
	"strconv"
	"strings"
	"testing"

	"github.com/trouve-sql/trouve/internal/config/envfile"
	"github.com/trouve-sql/trouve/internal/snowflake"
	"github.com/trouve-sql/trouve/internal/testing/faultproxy"
)

// WarehousePassword is the password with which a [Proxied] executor logs in. It
// is odd enough for a test to search logs for.
const WarehousePassword = "warehouse-password-52b8d0"

// Login returns what the driver needs to reach the sandbox.
func (s *Sandbox) Login(t testing.TB) envfile.Login {
	t.Helper()
	host, port := splitAddr(t, s.Addr)
	return envfile.Login{
		Account: "test", User: "test", Password: WarehousePassword, Host: host, Port: port, Protocol: "http",
	}
}

// Select runs statements on one new session, and returns the rows of the last,
// each as its values with spaces between them. It starts no process, which makes
// it far quicker than [Sandbox.Query].
func (s *Sandbox) Select(t testing.TB, statements ...string) []string {
	t.Helper()
	session, err := snowflake.Open(t.Context(), s.Login(t), snowflake.Options{})
	if err != nil {
		t.Fatal(err)
	}
	defer session.Close()

	result := &snowflake.Result{}
	for _, sql := range statements {
		result, err = session.Query(t.Context(), sql)
		if err != nil {
			t.Fatalf("%s: %v", sql, err)
		}
	}
	rows := make([]string, len(result.Rows))
	for i, row := range result.Rows {
		values := make([]string, len(row))
		for j, value := range row {
			values[j] = value.String
		}
		rows[i] = strings.Join(values, " ")
	}
	return rows
}

// Leftovers returns the staging tables that stand in a database, and the locks
// that are held on its tables. The database's name must be in upper case.
func (s *Sandbox) Leftovers(t testing.TB, database string) []string {
	t.Helper()
	left := s.Select(t, "select table_name from "+database+".information_schema.tables "+
		"where table_name ilike '%clair_staging%'")
	for _, lock := range s.Select(t, "show locks") {
		if strings.HasPrefix(lock, database+".") {
			left = append(left, "lock on "+lock)
		}
	}
	return left
}

// A Proxied is an executor whose every request to the warehouse passes through a
// proxy of its own.
type Proxied struct {
	*Server
	Proxy *faultproxy.Proxy
}

// StartProxied starts an executor whose environment "dev" is the sandbox.
func StartProxied(t testing.TB, sandbox *Sandbox, flags ...string) *Proxied {
	t.Helper()
	proxy := faultproxy.Start(t, sandbox.Addr)
	dev := Environment(t, "dev", proxy.Addr(), "password: "+WarehousePassword)
	file := WriteFile(t, t.TempDir(), "environments.yml", dev)
	return &Proxied{Server: StartExecutor(t, append([]string{"--environments", file}, flags...)...), Proxy: proxy}
}

// Environment returns a line of an environments file for an account that is
// served at addr. The credentials are YAML keys, with commas between them.
func Environment(t testing.TB, name, addr, credentials string) string {
	t.Helper()
	host, port := splitAddr(t, addr)
	return fmt.Sprintf("%s: {account: test, user: test, warehouse: test, protocol: http, host: %s, port: %d, %s}\n",
		name, host, port, credentials)
}

func splitAddr(t testing.TB, addr string) (host string, port int) {
	t.Helper()
	host, digits, err := net.SplitHostPort(addr)
	if err == nil {
		port, err = strconv.Atoi(digits)
	}
	if err != nil {
		t.Fatal(err)
	}
	return host, port
}
