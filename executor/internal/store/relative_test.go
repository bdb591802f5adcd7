package store

import (
	"path/filepath"
	"testing"
)

func TestRelative(t *testing.T) {
	for _, test := range []struct{ file, path, want string }{
		{"/shop/.trouve/runs.db", "/shop/.trouve/sandbox", "sandbox"},
		{"/shop/.trouve/runs.db", "/shop/box", "../box"},
		{"/shop/.trouve/runs.db", "/shopping/box", "/shopping/box"},
		{"", "/shop/box", "/shop/box"},
	} {
		s := &Store{backend: backend{file: filepath.FromSlash(test.file)}}
		if got := s.Relative(filepath.FromSlash(test.path)); filepath.ToSlash(got) != test.want {
			t.Errorf("from %q, %s is %s, want %s", test.file, test.path, got, test.want)
		}
	}
}
