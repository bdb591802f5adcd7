package sqllex

import (
	"errors"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestLexFindsWhereTokensEnd(t *testing.T) {
	for src, want := range map[string][]string{
		`a."b.""c".d`:                     {"a", ".", `"b.""c"`, ".", "d"},
		`'it''s' 'a\'b' $$x';$$`:          {`'it''s'`, `'a\'b'`, `$$x';$$`},
		"1 -- it's\n2 // it's\r3":         {"1", "2", "3"},
		"/* /* */ x":                      {"x"},
		"a$$b $1 $x $":                    {"a$$b", "$1", "$x", "$"},
		"1.5e-3 .5 1e t.5":                {"1.5e-3", ".5", "1", "e", "t", ".", "5"},
		"v:a.b::int||x":                   {"v", ":", "a", ".", "b", "::", "int", "||", "x"},
		"é\u00a0à\u3000$é\ufeff@s\u00a0x": {"é", "à", "$é", "@s", "x"},
		`@"a b".c/d" x, @"`:               {`@"a b".c/d"`, "x", ",", `@"`},
		"from @s/a--b//c, t":              {"from", "@s/a--b//c", ",", "t"},
		"{%- if x %}{{ y }}{'a':1}":       {"{%- if x %}", "{{ y }}", "{", "'a'", ":", "1", "}"},
	} {
		tokens, err := Lex(src)
		if err != nil {
			t.Fatalf("Lex(%q): %v", src, err)
		}
		var got []string
		for _, token := range tokens {
			if token.IsCode() {
				got = append(got, token.Text)
			}
		}
		if diff := cmp.Diff(want, got); diff != "" {
			t.Errorf("Lex(%q) (-want +got):\n%s", src, diff)
		}
	}
}

func TestLexPointsAtWhatIsNotClosed(t *testing.T) {
	for _, opener := range []string{`'`, `'\'`, `"`, "/*", "$$", "{{", "{%"} {
		src := "select\n  é " + opener + " x"
		_, err := Lex(src)
		lexErr, ok := errors.AsType[*Error](err)
		if !ok {
			t.Fatalf("Lex(%q) = %v, want an *Error", src, err)
		}
		if line, column := Position(src, lexErr.Offset); line != 2 || column != 5 {
			t.Errorf("Lex(%q) failed at %d:%d, want 2:5", src, line, column)
		}
	}
}

func TestStringValue(t *testing.T) {
	for src, want := range map[string]string{
		`'a''b\'c'`:        "a'b'c",
		`'\101\x42\u0043'`: "ABC",
		`'\n\t\0\q\\'`:     "\n\t\x00q\\",
		`$$a\n''$$`:        `a\n''`,
	} {
		if got := (Token{Kind: String, Text: src}).StringValue(); got != want {
			t.Errorf("value of %s = %q, want %q", src, got, want)
		}
	}
}

func TestSplit(t *testing.T) {
	got, err := Split("-- a;\nselect ';' /* b */ x;; drop y -- c")
	if err != nil {
		t.Fatal(err)
	}
	want := []Statement{{Text: "select ';' /* b */ x", Offset: 6}, {Text: "drop y", Offset: 29}}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func FuzzLex(f *testing.F) {
	for _, seed := range []string{`select 'a\'', "b""" -- c`, "$$ $$ $1 @s/x {{ y }}", "1.e+ .5", "\x0012"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, src string) {
		literal, err := Lex(Literal(src))
		if err != nil || len(literal) != 1 || literal[0].StringValue() != src {
			t.Fatalf("Literal(%q) lexes as %v, %v", src, literal, err)
		}
		tokens, err := Lex(src)
		if err != nil {
			return
		}
		var joined strings.Builder
		for _, token := range tokens {
			if token.Text == "" || token.Offset != joined.Len() {
				t.Fatalf("token %+v follows %d bytes", token, joined.Len())
			}
			if token.Kind == String && len(token.StringValue()) > len(token.Text) {
				t.Fatalf("the value of %q is longer than its text", token.Text)
			}
			joined.WriteString(token.Text)
		}
		if joined.String() != src {
			t.Fatalf("tokens join to %q, want %q", joined.String(), src)
		}
	})
}
