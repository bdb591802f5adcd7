package artifacts

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	trouvev1 "github.com/trouve-sql/trouve/proto/trouve/v1"
)

func TestWriteKeepsEveryStepInsideTheRunsFolder(t *testing.T) {
	step := func(target, sql string) *trouvev1.Step {
		return &trouvev1.Step{Target: target, Statements: []*trouvev1.Statement{{Sql: sql}}}
	}
	long := strings.Repeat("x", 250)
	project := t.TempDir()
	_, files, err := Write(project, &trouvev1.Plan{RunId: "../a:b", Steps: []*trouvev1.Step{
		step("dev.o.Daily", "first"),
		step("dev.o.daily", "second"),
		step(`"..".".."."a/b"`, "odd"),
		step("d.s."+long+"1", "long"),
		step("d.s."+long+"2", "long"),
		{Target: "d.s.source"},
		{Target: `d."ORDER".t`, Statements: []*trouvev1.Statement{
			{Sql: "rebuild", When: trouvev1.When_WHEN_REBUILD},
			{Sql: "stage", When: trouvev1.When_WHEN_INCREMENTAL},
			{Sql: "merge", When: trouvev1.When_WHEN_INCREMENTAL},
			{Sql: "fill", When: trouvev1.When_WHEN_EMPTY},
		}},
	}})
	if err != nil {
		t.Fatal(err)
	}

	const run = "_clairtifacts/%2E.%2Fa%3Ab/"
	want := map[string]string{
		run + "dev/o/Daily.sql":                    "first\n",
		run + "dev/o/daily~2.sql":                  "second\n",
		run + "%2E./%2E./a%2Fb.sql":                "odd\n",
		run + "d/s/" + fileName(long+"1") + ".sql": "long\n",
		run + "d/s/" + fileName(long+"2") + ".sql": "long\n",
		run + "d/ORDER/t.sql":                      "stage\n\n---\n\nmerge\n",
	}
	got := map[string]string{}
	err = fs.WalkDir(os.DirFS(project), ".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		content, err := os.ReadFile(filepath.Join(project, path))
		got[path] = string(content)
		return err
	})
	if diff := cmp.Diff(want, got); err != nil || diff != "" || files != 6 {
		t.Errorf("%d files, %v, (-want +got):\n%s", files, err, diff)
	}
}

func TestParseCutoff(t *testing.T) {
	sunday := time.Date(2025, 6, 15, 14, 30, 0, 0, time.FixedZone("", 2*3600))
	for text, want := range map[string]string{
		"today":                "2025-06-15 00:00:00",
		"Yesterday":            "2025-06-14 00:00:00",
		"last_week":            "2025-06-02 00:00:00",
		"7d":                   "2025-06-08 14:30:00",
		"12h":                  "2025-06-15 02:30:00",
		"30m":                  "2025-06-15 14:00:00",
		"200000d":              "1477-11-15 14:30:00", // beyond a time.Duration
		"2025-01-02":           "2025-01-02 00:00:00",
		"2025-01-02 03:04":     "2025-01-02 03:04:00",
		"2025-01-02T03:04:05Z": "2025-01-02 05:04:05",
		"-1d":                  "",
		"01/02/2025":           "",
		"":                     "",
	} {
		cutoff, err := ParseCutoff(text, sunday)
		got := cutoff.In(sunday.Location()).Format(time.DateTime)
		if (err != nil) != (want == "") || err == nil && got != want {
			t.Errorf("%q: got %s, %v; want %q", text, got, err, want)
		}
	}
}
