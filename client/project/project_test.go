package project_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/rogpeppe/go-internal/txtar"
	"google.golang.org/protobuf/encoding/prototext"
	"google.golang.org/protobuf/testing/protocmp"

	"github.com/trouve-sql/trouve/client/project"
	"github.com/trouve-sql/trouve/internal/rpcerr"
	trouvev1 "github.com/trouve-sql/trouve/proto/trouve/v1"
)

// write makes a project from a txtar archive.
func write(t testing.TB, archive string) string {
	t.Helper()
	dir := t.TempDir()
	for _, f := range txtar.Parse([]byte(archive)).Files {
		writeFile(t, dir, f.Name, string(f.Data))
	}
	return dir
}

func writeFile(t testing.TB, dir, name, content string) {
	t.Helper()
	path := filepath.Join(dir, name)
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte(content), 0o644)); err != nil {
		t.Fatal(err)
	}
}

func load(t testing.TB, dir string, o project.Options) *project.Project {
	t.Helper()
	p, err := project.Load(t.Context(), dir, o)
	if err != nil {
		t.Fatal(err)
	}
	return p
}

var (
	ignoreOrigin  = protocmp.IgnoreFields(&trouvev1.Trouve{}, "origin")
	ignoreNothing = cmp.Options{}
)

// checkTrouves compares a project with Trouves in protobuf's text format.
func checkTrouves(t *testing.T, p *project.Project, option cmp.Option, want ...string) {
	t.Helper()
	trouves := make([]*trouvev1.Trouve, len(want))
	for i, text := range want {
		trouves[i] = &trouvev1.Trouve{}
		if err := prototext.Unmarshal([]byte(text), trouves[i]); err != nil {
			t.Fatal(err)
		}
	}
	if diff := cmp.Diff(trouves, p.Trouves, protocmp.Transform(), option); diff != "" {
		t.Errorf("Trouves (-want +got):\n%s", diff)
	}
}

func checkNames(t *testing.T, p *project.Project, want ...string) {
	t.Helper()
	var names []string
	for _, trouve := range p.Trouves {
		names = append(names, trouve.GetName())
	}
	if diff := cmp.Diff(want, names); diff != "" {
		t.Errorf("names (-want +got):\n%s", diff)
	}
}

// checkDiagnostics wants each to start as given. A * stands for any text.
func checkDiagnostics(t *testing.T, got []*trouvev1.Diagnostic, want ...string) {
	t.Helper()
	var lines []string
	ok := len(got) == len(want)
	for i, d := range got {
		lines = append(lines, rpcerr.Format(d))
		if ok {
			start, later, _ := strings.Cut(want[i], "*")
			ok = strings.HasPrefix(lines[i], start) && strings.Contains(lines[i], later)
		}
	}
	if !ok {
		t.Errorf("got:\n%s\nwant:\n%s", strings.Join(lines, "\n"), strings.Join(want, "\n"))
	}
}

func checkErrors(t *testing.T, dir string, want ...string) {
	t.Helper()
	_, err := project.Load(t.Context(), dir, project.Options{})
	if rpcerr.Diagnostics(err) == nil {
		t.Fatalf("Load returned %v, want diagnostics", err)
	}
	checkDiagnostics(t, rpcerr.Diagnostics(err), want...)
}

func TestPathsBecomeNames(t *testing.T) {
	p := load(t, write(t, `
-- Shop/order/Daily.SQL --
select 1
-- email/tests/net kg.sql --
select 1
-- types/raw/2024.v2.yaml --
`), project.Options{})
	checkNames(t, p, `Shop."ORDER".Daily`, `email.tests."NET KG"`, `types.raw."2024.V2"`)
	checkDiagnostics(t, p.Warnings)
}

func TestUnrelatedFilesDoNoHarm(t *testing.T) {
	t.Setenv("TROUVE_PYTHON", "no-such-python")
	dir := write(t, "-- a/s/t.sql --\nselect 1\n-- seed.sql --\ncreate table x (n int);\n-- scratch.sql --\nselect 1\n"+
		"-- environments.yml --\ndev: {sandbox: x}\n-- scripts/tools/deploy.py --\nraise SystemExit\n-- venv/pyvenv.cfg --\n")
	for name := range strings.FieldsSeq(`a/s/t.sql~ a/s/#t.sql# a/s/.#t.sql a/s/.t.sql.swp a/s/t.sql.bak a/s/._t.sql a/s/_draft.sql
		a/s/README.md a/_old/t.sql venv/lib/x.py venv/lib/x.sql node_modules/p/x.sql _clairtifacts/r/x.sql .trouve/s/x.sql
		.github/workflows/ci.yml __MACOSX/a/x.sql`) {
		writeFile(t, dir, name, "trouve = \xff /*---\n")
	}
	p := load(t, dir, project.Options{})
	checkNames(t, p, "a.s.t")
	checkDiagnostics(t, p.Warnings)
}

func TestNoTrouveVanishesSilently(t *testing.T) {
	dir := write(t, `
-- a/s/t.sql --
select 1
-- a/s/t copy.sql --
select 1
-- a/s/t 2.sql --
select 1
-- a/s/t (another copy).sql --
select 1
-- a/s/Copy of t.sql --
select 1
-- a/s/__schema_config.yml --
role: r
-- a/s/deep/t.sql --
with x as (select 1) select * from x
-- a/shallow.py --
trouve = Trouve(sql="select 1")
-- a/source.yml --
type: source
-- a/__schema_config__.yml --
role: r
-- deploy/k8s/app.yaml --
apiVersion: v1
-- tests/s/t.sql --
select 1
-- top.sql --
/*---
type: view
---*/
select 1
`)
	if err := os.Symlink(filepath.Join(dir, "tests"), filepath.Join(dir, "link")); err != nil {
		t.Fatal(err)
	}
	p := load(t, dir, project.Options{})
	checkNames(t, p, "a.s.t")
	checkDiagnostics(t, p.Warnings,
		"a/__schema_config__.yml: *not applied", "a/s/Copy of t.sql: *a copy", "a/s/__schema_config.yml: *not applied",
		"a/s/deep/t.sql: *two folders deep", "a/s/t (another copy).sql: *a copy", "a/s/t 2.sql: *a copy", "a/s/t copy.sql: *a copy",
		"a/shallow.py: *two folders deep", "a/source.yml: *two folders deep", "deploy/k8s/app.yaml: *none of a Trouve's keys",
		"link/s/t.sql: *links to folders", "tests/s/t.sql: *named tests", "top.sql: *two folders deep")
}

func TestUnusableFolder(t *testing.T) {
	dir := write(t, "-- s/t.sql --\nselect 1\n")
	checkErrors(t, dir, "there are no Trouves in", "s/t.sql: *two folders deep")
	checkErrors(t, filepath.Join(dir, "absent"), dir+"*cannot be read")

	writeFile(t, dir, `a/s/say "hi.sql`, "select 1")
	if err := os.Symlink("absent", filepath.Join(dir, "a/s/broken.sql")); err != nil {
		t.Fatal(err)
	}
	checkErrors(t, dir, "a/s/broken.sql: cannot be read", `a/s/say "hi.sql: *stray double quote`)
}

func TestDefaults(t *testing.T) {
	dir := write(t, `
-- a/__database_config__.yml --
warehouse: db_wh
role: db_role
-- a/s/__schema_config__.yaml --
warehouse: schema_wh
role: " "
-- a/s/own.sql --
/*--- role: own_role ---*/
-- a/s/t.sql --
-- a/u/t.sql --
-- b/s/t.sql --
`)
	checkTrouves(t, load(t, dir, project.Options{}), ignoreOrigin,
		`name: "a.s.own" warehouse: "schema_wh" role: "own_role"`, `name: "a.s.t" warehouse: "schema_wh" role: "db_role"`,
		`name: "a.u.t" warehouse: "db_wh" role: "db_role"`, `name: "b.s.t"`)

	writeFile(t, dir, "a/s/__schema_config__.yml", "rol: x")
	checkErrors(t, dir, "a/s/__schema_config__.yml: *also in", "a/s/__schema_config__.yml:1:1: *did you mean role?")
}

func TestCancel(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := project.Load(ctx, write(t, "-- a/s/t.sql --\nselect 1\n"), project.Options{}); !errors.Is(err, context.Canceled) {
		t.Errorf("Load returned %v, want the context's error", err)
	}
}

func BenchmarkLoad(b *testing.B) {
	for extension, content := range map[string]string{
		"sql": "/*---\ncolumns:\n" + strings.Repeat("  - {name: id, type: NUMBER}\n", 8) + "---*/\nselect 1 as id\n",
		"py":  "from clair import *\ntrouve = Trouve(sql='select 1 as id', columns=[" + strings.Repeat("Column(name='id', type='NUMBER'), ", 8) + "])\n",
	} {
		b.Run(extension, func(b *testing.B) {
			dir := b.TempDir()
			for i := range 10_000 {
				writeFile(b, dir, fmt.Sprintf("db/s%d/t%d.%s", i%10, i, extension), content)
			}
			b.ReportAllocs()
			for b.Loop() {
				load(b, dir, project.Options{})
			}
		})
	}
}
