// Package sqllex splits Snowflake SQL into tokens.
//
// It is a lexer and not a parser on purpose: it needs to know only where
// strings, comments and names begin and end, so it keeps accepting valid SQL
// when Snowflake's grammar grows. Joining the text of the tokens gives back the
// input, byte for byte.
package sqllex

import (
	"slices"
	"strings"
	"unicode/utf8"
)

// Kind classifies a token.
type Kind uint8

// The kinds of token.
const (
	Space    Kind = iota + 1 // a run of white space
	Comment                  // -- x, // x or /* x */; a line comment excludes its line end
	Word                     // a keyword or an unquoted name
	Quoted                   // a "quoted name"
	String                   // 'text' or $$text$$
	Number                   // 1, 1.5 or 1e5
	Variable                 // $1 or $name
	Stage                    // @stage/path
	Macro                    // {{ x }}, {% x %} or {# x #}
	Punct                    // an operator, or any other character
)

// Token is a piece of the source.
type Token struct {
	Text   string
	Offset int // It is the position of the first byte in the source.
	Kind   Kind
}

// At returns tokens[i], or the zero token if i is beyond either end.
func At(tokens []Token, i int) Token {
	if i < 0 || i >= len(tokens) {
		return Token{}
	}
	return tokens[i]
}

// Code removes the white space and comments from tokens, in place.
func Code(tokens []Token) []Token {
	return slices.DeleteFunc(tokens, func(t Token) bool { return !t.IsCode() })
}

// Is reports whether t is the given keyword, in any case, or the given
// punctuation.
func (t Token) Is(text string) bool {
	switch t.Kind {
	case Word:
		return len(t.Text) == len(text) && strings.EqualFold(t.Text, text)
	case Punct:
		return t.Text == text
	default:
		return false
	}
}

// IsCode reports whether t is neither white space nor a comment.
func (t Token) IsCode() bool { return t.Kind != Space && t.Kind != Comment }

// IsName reports whether t could be one part of a name.
func (t Token) IsName() bool { return t.Kind == Word || t.Kind == Quoted }

// Position returns the line and column of a byte offset in src. Both count from
// 1, and columns count characters.
func Position(src string, offset int) (line, column int) {
	before := src[:offset]
	lineStart := strings.LastIndexByte(before, '\n') + 1
	return strings.Count(before, "\n") + 1, utf8.RuneCountInString(before[lineStart:]) + 1
}
