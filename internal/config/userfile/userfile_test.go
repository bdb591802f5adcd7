package userfile_test

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/encoding/unicode/utf32"

	"github.com/trouve-sql/trouve/internal/config/userfile"
	"github.com/trouve-sql/trouve/internal/rpcerr"
)

func checkError(t *testing.T, r *userfile.Reader, want string) {
	t.Helper()
	if len(r.Errors) != 1 || !strings.Contains(rpcerr.Format(r.Errors[0]), want) {
		t.Errorf("got %v, want one error with %q", r.Errors, want)
	}
}

func TestDecode(t *testing.T) {
	for _, enc := range []encoding.Encoding{
		unicode.UTF8, unicode.UTF8BOM,
		unicode.UTF16(unicode.LittleEndian, unicode.UseBOM), unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM),
		unicode.UTF16(unicode.BigEndian, unicode.UseBOM), unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM),
		utf32.UTF32(utf32.LittleEndian, utf32.UseBOM), utf32.UTF32(utf32.BigEndian, utf32.UseBOM),
	} {
		data, err := enc.NewEncoder().Bytes([]byte("café\r\n𝄞\rend\n"))
		if err != nil {
			t.Fatal(err)
		}
		if got, ok := new(userfile.Reader).Decode(data); !ok || got != "café\n𝄞\nend\n" {
			t.Errorf("%v: got %q", enc, got)
		}
	}
}

func TestLegacyEncodingIsRefused(t *testing.T) {
	r := &userfile.Reader{File: "f"}
	r.Decode([]byte("select\n'caf\xe9'"))
	checkError(t, r, "f:2: the file's encoding is neither UTF-8 nor UTF-16; save it as UTF-8")

	r.Errors = nil
	r.Decode([]byte("select \x00"))
	checkError(t, r, "f:1: the file holds a NUL character")
}

func TestLargeFileIsRefused(t *testing.T) {
	path, r := filepath.Join(t.TempDir(), "f"), &userfile.Reader{}
	if err := os.WriteFile(path, bytes.Repeat([]byte("x"), 5<<20), 0o600); err != nil {
		t.Fatal(err)
	}
	r.Read(path)
	checkError(t, r, "limit of 4 MiB")
}

func TestParseRefuses(t *testing.T) {
	var bomb strings.Builder
	bomb.WriteString("k0: &k0 [x]\n")
	for i := range 20 {
		fmt.Fprintf(&bomb, "k%d: &k%[1]d [%s]\n", i+1, strings.Repeat(fmt.Sprintf("*k%d,", i), 9))
	}
	for _, c := range []struct{ text, want string }{
		{bomb.String(), "limit of 100000 values"},
		{strings.Repeat("[", 33) + strings.Repeat("]", 33), "limit of 32 levels"},
		{"a: &a [*a]", "limit of 32 levels"},
		{strings.Repeat("#", 1<<20+1), "limit of 1 MiB"},
		{"a: 1\n---\nb: 2", "f:11: a second YAML document"},
		{"a: 1\nb: *c", "f:11: invalid YAML: a value that starts with * names no anchor"},
		{"a: 1\nb: !c d", "f:11:4: YAML reads a value that starts with !"},
		{"a: 1\nb: c: d", "f:11: invalid YAML"},
		{"a: 1\nb:\u00a02\nc: 3", "no-break space"},
		{"a: 1\nb: [x, y\nc: 3\n", "f:11: invalid YAML: the [ on this line"},
		{"b: [x, y\nc: 3\nd: 4\n", "f:10: invalid YAML: the [ on this line"},
		{"a: 1\nb: [x, y", "f:11: invalid YAML: the [ on this line"},
		{"a: 1\nb: [x,\n\n\n", "f:11: invalid YAML: the [ on this line"},
		{"a: 1\nb: [\nc:\n  - x\n", "f:11: invalid YAML: the [ on this line"},
		{"a: [\n  {b: 1},\n  {b: 2,\n]\n", "f:12: invalid YAML: the { on this line"},
		{"a:\n  - {b: 1\n  - {b: 2}\n", "f:11: invalid YAML: the { on this line"},
		{"a: 1\nb: 2\nc: ]\nd: 4\n", "f:12: invalid YAML"},
		{"a:\n  b: 1\n c: 2\nd: 4\n", "f:12: invalid YAML"},
		{"\na:\n  b: 1\n c: 2\nd: 4\n", "f:13: invalid YAML"},
		{"\na: 1\nb:\n  - x\n  - y\n  c: 2\nd: 4\n", "f:15: invalid YAML"},
		{"a:\n\tb: 1", "f:11: invalid YAML: a line is indented with a tab"},
	} {
		r := &userfile.Reader{File: "f"}
		if r.Parse(c.text, 10) != nil {
			t.Errorf("Parse accepted %.40q", c.text)
		}
		checkError(t, r, c.want)
	}
}

func TestMergeKeys(t *testing.T) {
	r := &userfile.Reader{}
	root := r.Parse("<<: [&first {a: first, b: first}, {<<: {d: nested}, b: second, c: second}]\na: own", 1)
	var got []string
	for f := range r.Fields(userfile.Field{Value: root}, nil) {
		got = append(got, f.Key+"="+r.Text(f))
	}
	if want := "a=own b=first c=second d=nested"; strings.Join(got, " ") != want || r.Errors != nil {
		t.Errorf("got %v and %v, want %s", got, r.Errors, want)
	}
}
