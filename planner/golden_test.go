package planner_test

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	trouvev1 "github.com/trouve-sql/trouve/proto/trouve/v1"
)

// Each file of testdata holds a request and the SQL that it must give. The SQL
// is written by hand, so there is no flag that regenerates it.
func TestGoldenSQL(t *testing.T) {
	c := serve(t)
	paths, err := filepath.Glob("testdata/*.txtar")
	if err != nil || len(paths) == 0 {
		t.Fatalf("found no goldens: %v", err)
	}
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) {
			archive, err := txtar.ParseFile(path)
			must(t, err)
			plan := c.plan(t, request(string(archive.Files[0].Data)))
			equal(t, "SQL", script(plan), string(archive.Files[1].Data))
		})
	}
}

func script(plan *trouvev1.Plan) string {
	var text strings.Builder
	for _, s := range plan.GetSteps() {
		for _, statement := range s.GetStatements() {
			kind := strings.TrimPrefix(statement.GetKind().String(), "STATEMENT_KIND_")
			fmt.Fprintf(&text, "# %s %s\n%s\n", kind, statement.GetWhen(), statement.GetSql())
		}
		for _, test := range s.GetTests() {
			fmt.Fprintf(&text, "# test %s\n%s\n", test.GetName(), test.GetSql())
		}
	}
	return text.String()
}
