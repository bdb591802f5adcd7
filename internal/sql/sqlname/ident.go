// Package sqlname holds the names of Snowflake objects.
//
// A name has two forms: the value that Snowflake stores and compares, and a
// spelling that is safe to write into SQL. Text from a user reaches a statement
// as a name only through this package.
package sqlname

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"
)

// MaxLength is the most characters that Snowflake allows in an identifier.
const MaxLength = 255

// ErrTooLong is wrapped by the error for an identifier beyond [MaxLength].
var ErrTooLong = fmt.Errorf("a Snowflake name has at most %d characters", MaxLength)

// Ident is one identifier. Two that are spelled differently may be the same
// name, so compare their values.
type Ident struct {
	value    string
	spelling string
}

// ParseIdent reads a name as a user writes it in a spec: it folds to upper case
// unless it carries its own double quotes. The user's spelling is kept wherever
// Snowflake needs no quotes.
func ParseIdent(text string) (Ident, error) {
	if isPlain(text) && len(text) <= MaxLength {
		value := strings.ToUpper(text)
		if !reserved[value] {
			return Ident{value: value, spelling: text}, nil
		}
	}

	// The text in bare has no quotes left, unless one is out of place.
	value, bare := strings.ToUpper(text), text
	if len(text) >= 2 && text[0] == '"' && text[len(text)-1] == '"' {
		inner := text[1 : len(text)-1]
		value, bare = strings.ReplaceAll(inner, `""`, `"`), strings.ReplaceAll(inner, `""`, "")
	}
	length := utf8.RuneCountInString(value)
	switch {
	case strings.TrimSpace(value) == "":
		return Ident{}, errors.New("a name cannot be empty")
	case strings.Contains(bare, `"`):
		const fix = "quote the whole name and double each quote inside it"
		return Ident{}, fmt.Errorf("%s has a stray double quote: %s", text, fix)
	case !utf8.ValidString(text) || strings.ContainsFunc(value, unicode.IsControl):
		return Ident{}, fmt.Errorf("%q holds a character that cannot be printed", text)
	case length > MaxLength:
		return Ident{}, fmt.Errorf("%w, and %.24s... has %d", ErrTooLong, value, length)
	}
	return Exact(value), nil
}

// Fold returns the value of the identifier that text spells, or text as it is if
// it spells none.
func Fold(text string) string {
	if ident, err := ParseIdent(text); err == nil {
		return ident.Value()
	}
	return text
}

// Exact returns the identifier that Snowflake stores as value, such as a column
// name from a result.
func Exact(value string) Ident {
	if isPlain(value) && value == strings.ToUpper(value) && !reserved[value] {
		return Ident{value: value, spelling: value}
	}
	return Ident{value: value, spelling: quote(value)}
}

func quote(value string) string { return `"` + strings.ReplaceAll(value, `"`, `""`) + `"` }

// Quoted returns the name as SQL, always in quotes. SHOW needs that, since it reserves
// words that other statements do not, such as ACCOUNT and ISSUE.
func (i Ident) Quoted() string { return quote(i.value) }

// Value returns the name as Snowflake stores it.
func (i Ident) Value() string { return i.value }

// String returns the name as SQL, in quotes only if Snowflake needs them.
func (i Ident) String() string { return i.spelling }

// Spellings returns each identifier as SQL.
func Spellings(idents []Ident) []string {
	list := make([]string, len(idents))
	for i, ident := range idents {
		list[i] = ident.String()
	}
	return list
}

// IsZero reports whether i is the zero Ident, which names nothing.
func (i Ident) IsZero() bool { return i.value == "" }

// affix returns i between prefix and suffix, which must be short and need no
// quotes. If that is too long, a hash of i replaces the end of i, so
// different identifiers still have different results.
func (i Ident) affix(prefix, suffix string) Ident {
	value := []rune(i.value)
	if room := MaxLength - len(prefix) - len(suffix); len(value) > room {
		hash := "_" + Hash(i.value)
		value = value[:room-len(hash)]
		suffix = hash + suffix
	}
	affixed := Exact(strings.ToUpper(prefix) + string(value) + strings.ToUpper(suffix))
	if i.spelling[0] != '"' && affixed.spelling[0] != '"' {
		affixed.spelling = prefix + i.spelling[:len(value)] + suffix
	}
	return affixed
}

// Hash returns 16 hex digits that stand for text inside a name.
func Hash(text string) string {
	sum := sha256.Sum256([]byte(text))
	return hex.EncodeToString(sum[:8])
}

// isPlain reports whether text has the form of an unquoted identifier.
func isPlain(text string) bool {
	for i := range len(text) {
		c := text[i]
		switch {
		case c == '_', 'a' <= c && c <= 'z', 'A' <= c && c <= 'Z':
		case i > 0 && (c == '$' || '0' <= c && c <= '9'):
		default:
			return false
		}
	}
	return text != ""
}

// reserved holds the words that Snowflake refuses, unquoted, as the name of a
// table or of a column.
var reserved = func() map[string]bool {
	words := map[string]bool{}
	for word := range strings.FieldsSeq(`
		ALL ALTER AND ANY AS BETWEEN BY CASE CAST CHECK COLUMN CONNECT CONSTRAINT CREATE CROSS
		CURRENT CURRENT_DATE CURRENT_ROLE CURRENT_TIME CURRENT_TIMESTAMP CURRENT_USER DELETE
		DISTINCT DROP ELSE EXISTS FALSE FOLLOWING FOR FROM FULL GRANT GROUP HAVING ILIKE IN
		INCREMENT INNER INSERT INTERSECT INTO IS JOIN LATERAL LEFT LIKE LOCALTIME LOCALTIMESTAMP
		MINUS NATURAL NOT NULL OF ON OR ORDER QUALIFY REGEXP REVOKE RIGHT RLIKE ROW ROWS SAMPLE
		SELECT SET SOME START TABLE TABLESAMPLE THEN TO TRIGGER TRUE TRY_CAST UNION UNIQUE UPDATE
		USING VALUES WHEN WHENEVER WHERE WINDOW WITH`) {
		words[word] = true
	}
	return words
}()

// LooksLikeVariable reports whether a name is written as a shell variable or a macro. A
// name in its own double quotes is taken as it stands.
func LooksLikeVariable(name string) bool {
	if strings.HasPrefix(name, `"`) {
		return false
	}
	return strings.HasPrefix(name, "$") || strings.Contains(name, "${") || strings.Contains(name, "{{")
}
