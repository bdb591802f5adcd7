package sandbox_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// TestScripts runs each file of testdata in a sandbox of its own. A statement
// starts in the first column and may go on in indented lines. The lines after it
// that start with "> " are its result; with none, it need only succeed. A result
// that ends in "..." is a prefix.
func TestScripts(t *testing.T) {
	files, err := filepath.Glob("testdata/*.sql")
	if err != nil || len(files) == 0 {
		t.Fatalf("no scripts: %v", err)
	}
	for _, file := range files {
		t.Run(filepath.Base(file), func(t *testing.T) {
			t.Parallel()
			s := open(t, loginAt(start(t, "").Addr()))
			defer s.Close()
			for _, step := range readScript(t, file) {
				got, want := s.query(t.Context(), step.sql), strings.Join(step.want, "\n")
				passed := matches(got, want)
				if step.want == nil {
					passed = !strings.HasPrefix(got, "error")
				}
				if !passed {
					t.Errorf("%s:%d: %s\n got: %s\nwant: %s", file, step.line, step.sql, got, want)
				}
			}
		})
	}
}

type step struct {
	line int
	sql  string
	want []string
}

func readScript(t *testing.T, file string) []step {
	t.Helper()
	data, err := os.ReadFile(file)
	if err != nil {
		t.Fatal(err)
	}
	var steps []step
	for i, line := range strings.Split(string(data), "\n") {
		switch last := len(steps) - 1; {
		case line == "" || strings.HasPrefix(line, "--"):
		case line[0] == '>':
			steps[last].want = append(steps[last].want, strings.TrimPrefix(line[1:], " "))
		case line[0] == ' ':
			steps[last].sql += "\n" + line
		default:
			steps = append(steps, step{line: i + 1, sql: line})
		}
	}
	return steps
}
