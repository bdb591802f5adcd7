package sqllex

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Error reports a string, name, comment or macro that is never closed.
type Error struct {
	Offset int    // It is where the token opens.
	What   string // It names the kind of token, such as "string".
	Closer string // It is the text that would close the token.
}

func (e *Error) Error() string {
	return fmt.Sprintf("this %s has no closing %s", e.What, e.Closer)
}

// Lex returns the tokens of src. Its only error is an [*Error], which comes with the
// tokens before it.
func Lex(src string) ([]Token, error) {
	return Append(make([]Token, 0, len(src)/3+1), src)
}

// Append is like [Lex] but appends to dst, so that a caller can reuse a buffer.
func Append(dst []Token, src string) ([]Token, error) {
	for at := 0; at < len(src); {
		kind, end, err := scan(src, at)
		if err != nil {
			return dst, err
		}
		dst = append(dst, Token{Kind: kind, Text: src[at:end], Offset: at})
		at = end
	}
	return dst, nil
}

// scan returns the kind and the end of the token that starts at src[at].
func scan(src string, at int) (Kind, int, error) {
	c := src[at]
	switch {
	case classes[c]&space != 0:
		return Space, skip(src, at, space), nil
	case classes[c]&wide != 0 && wideSpaceLength(src[at:]) > 0:
		return Space, at + wideSpaceLength(src[at:]), nil
	case classes[c]&(letter|wide) != 0:
		return Word, nameEnd(src, at, letter|digit|dollar), nil
	case classes[c]&digit != 0, c == '.' && startsFraction(src, at):
		return Number, numberEnd(src, at), nil
	case c == '\'':
		return scanQuotes(src, at, String, "string")
	case c == '"':
		return scanQuotes(src, at, Quoted, "quoted name")
	case c == '@':
		return Stage, stageEnd(src, at), nil
	}

	switch src[at:min(at+2, len(src))] {
	case "--", "//":
		if n := strings.IndexAny(src[at:], "\r\n"); n >= 0 {
			return Comment, at + n, nil
		}
		return Comment, len(src), nil
	case "/*":
		return scanUntil(src, at, Comment, "comment", "*/")
	case "$$":
		return scanUntil(src, at, String, "string", "$$")
	case "{{":
		return scanUntil(src, at, Macro, "macro", "}}")
	case "{%":
		return scanUntil(src, at, Macro, "macro", "%}")
	case "{#":
		return scanUntil(src, at, Macro, "macro", "#}")
	case "::", "||", "<=", ">=", "<>", "!=", "=>", "->":
		return Punct, at + 2, nil
	}
	if src[at] == '$' {
		if end := nameEnd(src, at+1, letter|digit); end > at+1 {
			return Variable, end, nil
		}
	}
	return Punct, at + 1, nil
}

// scanQuotes scans text in which the opening quote is doubled to stand for
// itself. Strings also take backslash escapes.
func scanQuotes(src string, at int, kind Kind, what string) (Kind, int, error) {
	quote := src[at]
	for i := at + 1; i < len(src); i++ {
		switch {
		case src[i] == '\\' && kind == String:
			i++
		case src[i] != quote:
		case i+1 < len(src) && src[i+1] == quote:
			i++
		default:
			return kind, i + 1, nil
		}
	}
	return 0, 0, &Error{Offset: at, What: what, Closer: string(quote)}
}

// scanUntil scans from a two-byte opener to the first closer.
func scanUntil(src string, at int, kind Kind, what, closer string) (Kind, int, error) {
	n := strings.Index(src[at+2:], closer)
	if n < 0 {
		return 0, 0, &Error{Offset: at, What: what, Closer: closer}
	}
	return kind, at + 2 + n + len(closer), nil
}

// startsFraction tells the dot of ".5" from a dot that follows a name.
func startsFraction(src string, at int) bool {
	if at+1 == len(src) || classes[src[at+1]]&digit == 0 {
		return false
	}
	return at == 0 || classes[src[at-1]]&(letter|wide|digit|dollar) == 0 && src[at-1] != '"'
}

func numberEnd(src string, at int) int {
	end := skip(src, at, digit)
	if end < len(src) && src[end] == '.' {
		end = skip(src, end+1, digit)
	}
	if end == len(src) || src[end] != 'e' && src[end] != 'E' {
		return end
	}
	exponent := end + 1
	if exponent < len(src) && (src[exponent] == '+' || src[exponent] == '-') {
		exponent++
	}
	if after := skip(src, exponent, digit); after > exponent {
		return after
	}
	return end
}

// stageEnd takes a stage path whole, because it may hold "//" or "--". The stage's name,
// which comes before the first slash, may have quoted parts.
func stageEnd(src string, at int) int {
	inName := true
	for i := at + 1; i < len(src); i++ {
		c := src[i]
		switch {
		case classes[c]&space != 0, strings.IndexByte("(),;'", c) >= 0, wideSpaceLength(src[i:]) > 0:
			return i
		case c == '/':
			inName = false
		case c == '"' && inName:
			i += 1 + strings.IndexByte(src[i+1:], '"') // If the quote is never closed, this adds nothing.
		}
	}
	return len(src)
}

// nameEnd is like skip, but also takes every character beyond ASCII that is not a space.
func nameEnd(src string, at int, mask class) int {
	for {
		at = skip(src, at, mask)
		if at == len(src) || classes[src[at]] != wide || wideSpaceLength(src[at:]) > 0 {
			return at
		}
		at++
	}
}

// wideSpaceLength returns the length of the space beyond ASCII that text starts with, or 0.
// Text that is pasted from a web page often has one, such as a no-break space.
func wideSpaceLength(text string) int {
	const zeroWidthSpace, byteOrderMark = '\u200b', '\ufeff'
	r, length := utf8.DecodeRuneInString(text)
	if length > 1 && (unicode.IsSpace(r) || r == zeroWidthSpace || r == byteOrderMark) {
		return length
	}
	return 0
}

// skip returns the end of the run of bytes that are in one of the classes of mask.
func skip(src string, at int, mask class) int {
	for at < len(src) && classes[src[at]]&mask != 0 {
		at++
	}
	return at
}

type class uint8

const (
	space class = 1 << iota
	letter
	digit
	dollar
	wide // The byte is part of a character beyond ASCII.
)

// classes gives the class of each byte.
var classes = func() (table [256]class) {
	for c := range table {
		switch {
		case c == ' ', '\t' <= c && c <= '\r':
			table[c] = space
		case c == '_', 'a' <= c && c <= 'z', 'A' <= c && c <= 'Z':
			table[c] = letter
		case c >= utf8.RuneSelf:
			table[c] = wide
		case '0' <= c && c <= '9':
			table[c] = digit
		case c == '$':
			table[c] = dollar
		}
	}
	return table
}()
