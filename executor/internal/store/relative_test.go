package store

import (
	"path/filepath"
	"testing"
)

func TestRelative(t *testing.T) {
	for _, test := range []struct{ dir, path, want string }{
		{"/shop/.trouve", "/shop/.trouve/sandbox", "sandbox"},
		{"/shop/.trouve", "/shop/box", "../box"},
		{"/shop/.trouve", "/shopping/box", "/shopping/box"},
		{"", "/shop/box", "/shop/box"},
	} {
		s := &Store{backend: backend{dir: filepath.FromSlash(test.dir)}}
		if got := s.Relative(filepath.FromSlash(test.path)); filepath.ToSlash(got) != test.want {
			t.Errorf("from %q, %s is %s, want %s", test.dir, test.path, got, test.want)
		}
	}
}
