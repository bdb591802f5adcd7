package sqllex

import (
	"strconv"
	"strings"
)

var literalEscaper = strings.NewReplacer(`\`, `\\`, `'`, `''`, "\x00", `\x00`, "\n", `\n`, "\r", `\r`)

// Literal returns the string literal whose value is text.
func Literal(text string) string { return "'" + literalEscaper.Replace(text) + "'" }

// StringValue returns the value of a [String] token.
func (t Token) StringValue() string {
	if t.Text[0] == '$' {
		return t.Text[2 : len(t.Text)-2]
	}
	var value strings.Builder
	rest := t.Text[1 : len(t.Text)-1]
	for {
		n := strings.IndexAny(rest, `\'`)
		if n < 0 {
			return value.String() + rest
		}
		value.WriteString(rest[:n])
		text, width := "'", 1
		if rest[n] == '\\' {
			text, width = unescape(rest[n+1:])
		}
		value.WriteString(text)
		rest = rest[n+1+width:]
	}
}

// unescape reads what follows a backslash, and returns its value and length.
func unescape(s string) (string, int) {
	for _, form := range []struct {
		prefix       string
		digits, base int
	}{{"", 3, 8}, {"x", 2, 16}, {"u", 4, 16}} {
		end := len(form.prefix) + form.digits
		if len(s) < end || !strings.HasPrefix(s, form.prefix) {
			continue
		}
		if code, err := strconv.ParseUint(s[len(form.prefix):end], form.base, 16); err == nil {
			return string(rune(code)), end
		}
	}
	if i := strings.IndexByte("bfnrt0", s[0]); i >= 0 {
		return "\b\f\n\r\t\x00"[i : i+1], 1
	}
	return s[:1], 1
}
