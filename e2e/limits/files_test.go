package limits

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/trouve-sql/trouve/e2e/harness"
)

const (
	queryFile    = "db/s/t.sql"
	exitBadInput = 2
)

func nestedMacros(depth int) string {
	return "select 1 as n " + strings.Repeat("{% if incremental %}", depth) + strings.Repeat("{% endif %}", depth)
}

func nestedLists(depth int) string { return strings.Repeat("[", depth) + strings.Repeat("]", depth) }

// aliases returns YAML in which each of ten lists has the one before it ten times.
func aliases() string {
	var text strings.Builder
	text.WriteString("l0: &l0 [x]\n")
	for i := 1; i <= 10; i++ {
		fmt.Fprintf(&text, "l%d: &l%[1]d [%s]\n", i, strings.Repeat(fmt.Sprintf("*l%d, ", i-1), 10))
	}
	return text.String()
}

func withFrontMatter(yaml string) string { return "/*---\n" + yaml + "\n---*/\nselect 1 as n" }

func TestFilesPastALimit(t *testing.T) {
	t.Parallel()
	const sqlLimit, macroLimit = "limit of 1048576 bytes of SQL", "nest deeper than the limit of 32"
	const depthLimit, aliasLimit = "nests deeper than the limit of 32 levels", "limit of 100000 values"
	for name, test := range map[string]struct{ file, text, want string }{
		"SQL by a byte":           {queryFile, paddedQuery(1<<20 + 1), sqlLimit},
		"SQL from Python":         {"db/s/p.py", "from clair import Trouve\ntrouve = Trouve(sql='select ' + '1' * 2**21)", sqlLimit},
		"macros by a level":       {queryFile, nestedMacros(33), macroLimit},
		"macros by far":           {queryFile, nestedMacros(30_000), macroLimit},
		"YAML by a level":         {queryFile, withFrontMatter("docs: " + nestedLists(32)), depthLimit},
		"YAML by far":             {queryFile, withFrontMatter("docs: " + nestedLists(400_000)), depthLimit},
		"YAML that holds itself":  {"db/s/source.yml", "columns: &again [*again]", depthLimit},
		"YAML size":               {"db/s/source.yml", "docs: " + strings.Repeat("x", 1<<20), "limit of 1 MiB"},
		"values without aliases":  {"db/s/source.yml", "columns: [" + strings.Repeat("x,", 500_000) + "]", aliasLimit},
		"aliases in front matter": {queryFile, withFrontMatter(aliases()), aliasLimit},
		"aliases in a source":     {"db/s/source.yml", aliases(), aliasLimit},
		"aliases in environments": {"environments.yml", aliases(), aliasLimit},
		"nesting in environments": {"environments.yml", "dev: " + nestedLists(32), depthLimit},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			dir := t.TempDir()
			harness.WriteFile(t, dir, "db/s/fine.sql", "select 1 as n")
			harness.WriteFile(t, dir, test.file, test.text)
			wantRefusal(t, planCapped(t, dir), test.file, test.want)
		})
	}
}

func TestAFileLargerThanTheMemory(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	if err := os.Truncate(harness.WriteFile(t, dir, queryFile, "select 1"), 4*capMiB<<20); err != nil {
		t.Fatal(err)
	}
	wantRefusal(t, planCapped(t, dir), queryFile, "limit of 4 MiB")
}

func TestFilesAtTheLimits(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	harness.WriteFile(t, dir, "db/s/long.sql", paddedQuery(1<<20))
	harness.WriteFile(t, dir, "db/s/nested.sql", nestedMacros(32))
	if result := planCapped(t, dir); result.Code != 0 || !strings.Contains(result.Stdout, "db.s.long") {
		t.Errorf("trouve plan: %+v", result)
	}
}

func wantRefusal(t *testing.T, result harness.Result, file, limit string) {
	t.Helper()
	// A Go program that runs out of memory exits with this code too, but names no limit.
	if result.Code != exitBadInput || !strings.Contains(result.Stderr, file) || !strings.Contains(result.Stderr, limit) {
		t.Errorf("want exit code %d, %s and %q; got %d and\n%.2000s", exitBadInput, file, limit, result.Code, result.Stderr)
	}
}
