package sandbox_test

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"net"
	"os"
	"strconv"
	"strings"
	"testing"

	sf "github.com/snowflakedb/gosnowflake/v2"

	"github.com/trouve-sql/trouve/internal/sandbox"
)

func TestMain(m *testing.M) {
	err := errors.Join(os.Setenv("SNOWFLAKE_DISABLE_PLATFORM_DETECTION", "true"), sf.GetLogger().SetLogLevel("off"))
	if err != nil {
		panic(err)
	}
	m.Run()
}

func start(t testing.TB, dir string) *sandbox.Server {
	t.Helper()
	s, err := sandbox.Start(sandbox.Options{Dir: dir})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := s.Close(); err != nil {
			t.Error(err)
		}
	})
	return s
}

// session is one login through the real driver.
type session struct {
	t  testing.TB
	db *sql.DB
}

func login(t testing.TB, addr string) session {
	t.Helper()
	host, port, err := net.SplitHostPort(addr)
	if err != nil {
		t.Fatal(err)
	}
	config := sf.Config{Account: "a", User: "u", Password: "p", Protocol: "http", Host: host, Database: "d", Schema: "public"}
	if config.Port, err = strconv.Atoi(port); err != nil {
		t.Fatal(err)
	}
	db := sql.OpenDB(sf.NewConnector(sf.SnowflakeDriver{}, config))
	db.SetMaxOpenConns(1)
	if err := db.PingContext(t.Context()); err != nil {
		t.Fatal(err)
	}
	return session{t, db}
}

func (s session) logout() {
	if err := s.db.Close(); err != nil {
		s.t.Error(err)
	}
}

// query returns a statement's rows, one to a line with " | " between cells, or
// its error as "error <number>: <message>" on one line.
func (s session) query(ctx context.Context, statement string) string {
	lines, err := s.lines(ctx, statement)
	if e, ok := errors.AsType[*sf.SnowflakeError](err); ok {
		return fmt.Sprintf("error %06d: %s", e.Number, strings.Join(strings.Fields(e.Message), " "))
	}
	if err != nil {
		return "error: " + err.Error()
	}
	return strings.Join(lines, "\n")
}

func (s session) lines(ctx context.Context, statement string) (lines []string, err error) {
	rows, err := s.db.QueryContext(ctx, statement)
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, rows.Err(), rows.Close()) }()
	names, err := rows.Columns()
	values, pointers := make([]sql.NullString, len(names)), make([]any, len(names))
	for i := range values {
		pointers[i] = &values[i]
	}
	for err == nil && rows.Next() {
		err = rows.Scan(pointers...)
		cells := make([]string, len(values))
		for i, v := range values {
			if cells[i] = strings.NewReplacer("\n", "", "  ", "").Replace(v.String); !v.Valid {
				cells[i] = "NULL"
			}
		}
		lines = append(lines, strings.Join(cells, " | "))
	}
	return lines, err
}

// run runs statements that must succeed.
func (s session) run(statements ...string) {
	s.t.Helper()
	for _, statement := range statements {
		if _, err := s.lines(s.t.Context(), statement); err != nil {
			s.t.Fatalf("%s: %v", statement, err)
		}
	}
}

func (s session) want(statement, want string) {
	s.t.Helper()
	if got := s.query(s.t.Context(), statement); got != want {
		s.t.Errorf("%s\n got: %s\nwant: %s", statement, got, want)
	}
}
