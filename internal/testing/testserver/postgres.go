package testserver

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"

	"github.com/jackc/pgx/v5"
)

// PostgresPassword is the password in every database URL. The server checks it,
// and it is odd enough for a test to search logs for.
const PostgresPassword = "pg-password-7c41e9"

// nobody is the user and group that PostgreSQL, which refuses to run as root,
// gets when the test does.
const nobody = 65534

// Postgres is a PostgreSQL server.
type Postgres struct {
	server
	databases atomic.Int64
}

// StartPostgres starts an empty server, which takes a second or two.
func StartPostgres(t testing.TB) *Postgres {
	t.Helper()
	SkipIfShort(t)
	bin, dir := postgresBin(t), postgresDir(t)
	command := func(name string, args ...string) *exec.Cmd {
		cmd := exec.Command(filepath.Join(bin, name), append(args, "-D", "data")...)
		cmd.Dir = dir
		if os.Geteuid() == 0 {
			cmd.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: nobody, Gid: nobody}}
		}
		return cmd
	}
	initdb := command("initdb", "--username=trouve", "--pwfile=password", "--auth=scram-sha-256",
		"--encoding=UTF8", "--locale=C", "--no-sync")
	if output, err := initdb.CombinedOutput(); err != nil {
		t.Fatalf("initdb: %v\n%s", err, output)
	}

	p := &Postgres{server: server{addr: FreeAddr(t), signal: syscall.SIGQUIT}}
	host, port, _ := net.SplitHostPort(p.addr)
	p.command = func() *exec.Cmd {
		// Without fsync a commit outlives the server but not the machine, which is enough.
		return command("postgres", "-h", host, "-p", port, "-k", "", "-c", "fsync=off", "-c", "max_connections=300")
	}
	p.ready = func(ctx context.Context) error { return p.exec(ctx, "SELECT 1") }
	p.launch(t)
	return p
}

// NewDatabase makes an empty database and returns its postgres:// URL. It is
// quick, and parallel subtests may call it.
func (p *Postgres) NewDatabase(t testing.TB) string {
	t.Helper()
	name := fmt.Sprintf("test_%d", p.databases.Add(1))
	if err := p.exec(t.Context(), "CREATE DATABASE "+name+" TEMPLATE template0"); err != nil {
		t.Fatal(err)
	}
	return p.url(name)
}

// Through returns a URL from NewDatabase with another address in place of the
// server's, such as that of a proxy.
func (p *Postgres) Through(addr, url string) string { return strings.Replace(url, p.addr, addr, 1) }

func (p *Postgres) url(database string) string {
	return fmt.Sprintf("postgres://trouve:%s@%s/%s?sslmode=disable", PostgresPassword, p.addr, database)
}

func (p *Postgres) exec(ctx context.Context, sql string) error {
	conn, err := pgx.Connect(ctx, p.url("postgres"))
	if err != nil {
		return err
	}
	_, err = conn.Exec(ctx, sql)
	return errors.Join(err, conn.Close(ctx))
}

// postgresBin returns the folder of PostgreSQL's programs. Debian's are off PATH,
// and come first because every user can reach them.
func postgresBin(t testing.TB) string {
	t.Helper()
	if found, _ := filepath.Glob("/usr/lib/postgresql/*/bin/postgres"); len(found) > 0 {
		return filepath.Dir(found[len(found)-1])
	}
	return filepath.Dir(Tool(t, "postgres"))
}

// postgresDir makes a folder that the server's user owns, with the password in it.
func postgresDir(t testing.TB) string {
	t.Helper()
	dir := t.TempDir()
	err := os.WriteFile(filepath.Join(dir, "password"), []byte(PostgresPassword), 0o644)
	if os.Geteuid() == 0 {
		err = errors.Join(err, os.Chown(dir, nobody, nobody), os.Chmod(filepath.Dir(dir), 0o711))
	}
	if err != nil {
		t.Fatal(err)
	}
	return dir
}
