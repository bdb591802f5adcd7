package testserver

import (
	"os/exec"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"
)

func TestPostgresKeepsDataThroughRestart(t *testing.T) {
	t.Parallel()
	server := StartPostgres(t)
	query := func(url, sql string) (n int, err error) {
		conn, err := pgx.Connect(t.Context(), url)
		if err != nil {
			return 0, err
		}
		defer func() { _ = conn.Close(t.Context()) }()
		if _, err := conn.Exec(t.Context(), sql); err != nil {
			return 0, err
		}
		return n, conn.QueryRow(t.Context(), "SELECT n FROM kept").Scan(&n)
	}
	url := server.NewDatabase(t)
	if _, err := query(url, "CREATE TABLE kept AS SELECT 42 AS n"); err != nil {
		t.Fatal(err)
	}

	server.Stop(t)
	if _, err := query(url, "SELECT 1"); err == nil {
		t.Error("a stopped server answered")
	}
	server.Start(t)

	if n, err := query(url, "SELECT 1"); n != 42 || err != nil {
		t.Errorf("after a restart: %d, %v; want 42", n, err)
	}
	if _, err := query(server.NewDatabase(t), "SELECT 1"); err == nil {
		t.Error("a new database has the first one's table")
	}
}

func TestTemporalKeepsWorkflowsThroughRestart(t *testing.T) {
	t.Parallel()
	server := StartTemporal(t)
	workflow := func(args ...string) string {
		args = append(append([]string{"workflow"}, args...), "--workflow-id", "kept", "--address", server.Addr())
		output, err := exec.CommandContext(t.Context(), Tool(t, "temporal"), args...).CombinedOutput()
		if err != nil {
			t.Fatalf("temporal %v: %v\n%s", args, err, output)
		}
		return string(output)
	}
	workflow("start", "--type", "Survivor", "--task-queue", "unserved")
	server.Restart(t)
	if got := workflow("describe"); !strings.Contains(got, "Survivor") {
		t.Errorf("after a restart the workflow is:\n%s", got)
	}
}
