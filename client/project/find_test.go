package project_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/trouve-sql/trouve/client/project"
)

func TestFind(t *testing.T) {
	const marker, trouve = "p/environments.yml", "p/a/s/t.sql"
	for _, c := range []struct {
		name             string
		files            []string
		from, want       string
		isHome, isShared bool
	}{
		{name: "a schema's folder", files: []string{marker, trouve}, from: "p/a/s", want: "../.."},
		{name: "a hidden folder", files: []string{"p/.trouve/runs.db", trouve, "p/_x/y"}, from: "p/_x", want: ".."},
		{name: "the project's folder", files: []string{marker, trouve}, from: "p", want: "."},
		{name: "a nested project", files: []string{marker, trouve, "p/q/b/s/t.sql"}, from: "p/q", want: "."},
		{name: "deep Python", files: []string{marker, trouve, "p/q/m/b/s/t.py"}, from: "p/q", want: "."},
		{name: "state of its own", files: []string{marker, trouve, "p/a/.trouve/runs.db"}, from: "p/a", want: "."},
		{name: "no marker above", files: []string{trouve}, from: "p/a/s", want: "."},
		{name: "no Trouves above", files: []string{marker, "p/a/x"}, from: "p/a", want: "."},
		{name: "another repository", files: []string{marker, trouve, "p/a/.git"}, from: "p/a/s", want: "."},
		{name: "the home folder", files: []string{marker, trouve}, from: "p/a", want: ".", isHome: true},
		{name: "a shared folder", files: []string{marker, trouve}, from: "p/a", want: ".", isShared: true},
	} {
		t.Run(c.name, func(t *testing.T) {
			dir := t.TempDir()
			for _, name := range c.files {
				writeFile(t, dir, name, "")
			}
			if c.isHome {
				t.Setenv("HOME", filepath.Join(dir, "p"))
			}
			if c.isShared {
				if err := os.Chmod(filepath.Join(dir, "p"), 0o777); err != nil {
					t.Fatal(err)
				}
			}
			t.Chdir(filepath.Join(dir, c.from))
			if got := filepath.ToSlash(project.Find(t.Context(), ".")); got != c.want {
				t.Errorf("found %q, want %q", got, c.want)
			}
		})
	}
}
