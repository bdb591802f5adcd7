// Package dialect translates Snowflake SQL into what the sandbox can run.
//
// It reads a statement in one pass, and as it goes it resolves every name and
// works out the Snowflake type of every expression. The DuckDB SQL that it writes
// holds none of the user's names, and only constructs that it knows: whatever
// else a statement asks for is refused, never passed on to be read differently.
package dialect

import (
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/trouve-sql/trouve/sandbox/internal/catalog"
	"github.com/trouve-sql/trouve/sandbox/internal/sqlerr"
)

// Session is what a statement's meaning depends on.
type Session interface {
	// Current returns the value of CURRENT_<name>(), or "" for NULL.
	Current(name string) string
	// IgnoresQuotedCase reports whether quoted names are folded to upper case, as
	// unquoted ones are.
	IgnoresQuotedCase() bool
	// Lookup returns a table or view. If action is not "", the session's role
	// must be allowed to do that to it.
	Lookup(path catalog.Path, action string) (*catalog.Object, error)
	// Source returns DuckDB SQL, to follow FROM, for the rows of a table: a row
	// id and then its columns.
	Source(table *catalog.Object) string
}

// Translation is a translated statement.
type Translation struct {
	Statement Statement

	session Session
	now     time.Time
	names   []string // what the user calls the column cN
	depth   int      // of the parser's recursion
	written int      // bytes in all expressions so far
}

// Translate reads one statement. Its errors are the session's, or
// [*sqlerr.Error].
func Translate(sql string, session Session) (t *Translation, err error) {
	defer func() {
		switch r := recover().(type) {
		case nil:
		case failure:
			t, err = nil, r.error
		default:
			panic(r)
		}
	}()
	t = &Translation{session: session, now: time.Now().UTC()}
	p := t.parser(sql, catalog.Path{session.Current("DATABASE"), session.Current("SCHEMA")})
	t.Statement = p.statement()
	p.end()
	return t, nil
}

// newColumn returns a name for a column that no other in the statement has, so
// that the translation needs neither qualifiers nor quotes.
func (t *Translation) newColumn(userName string) string {
	t.names = append(t.names, userName)
	return "c" + strconv.Itoa(len(t.names)-1)
}

var columnName = regexp.MustCompile(`\bc\d+\b`)

// Explain puts the user's names back into an error from compiling the
// translation.
func (t *Translation) Explain(err error) error {
	e, ok := errors.AsType[*sqlerr.Error](err)
	if !ok || e.Code != sqlerr.NotGrouped && e.Code != sqlerr.Syntax {
		return err
	}
	return e.Code.Errorf("%s", columnName.ReplaceAllStringFunc(e.Message, func(name string) string {
		if n, err := strconv.Atoi(name[1:]); err == nil && n < len(t.names) {
			return t.names[n]
		}
		return name
	}))
}

// quote returns a DuckDB expression for a string.
func quote(text string) string {
	literal := "'" + strings.ReplaceAll(strings.ToValidUTF8(text, "\uFFFD"), "'", "''") + "'"
	if strings.Contains(text, "\x00") {
		return "(" + strings.ReplaceAll(literal, "\x00", "' || chr(0) || '") + ")"
	}
	return literal
}

// raise returns a DuckDB expression that fails with a message, itself an
// expression.
func raise(code sqlerr.Code, message string) string {
	return fmt.Sprintf("error('%d:' || %s)", code, message)
}

// join returns f of each item, with commas between.
func join[T any](items []T, f func(T) string) string {
	parts := make([]string, len(items))
	for i, item := range items {
		parts[i] = f(item)
	}
	return strings.Join(parts, ", ")
}
