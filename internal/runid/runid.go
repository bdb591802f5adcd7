// Package runid holds the rule for run ids, which the planner and the executor share.
package runid

import (
	"errors"
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/trouve-sql/trouve/internal/limits"
)

// Check returns an error, worded for users, unless id is text of 1 to
// [limits.RunIDLength] characters with no control character.
func Check(id string) error {
	length := utf8.RuneCountInString(id)
	switch {
	case length == 0:
		return errors.New("the run id is empty")
	case length > limits.RunIDLength:
		return fmt.Errorf("the run id has %d characters, and the limit is %d", length, limits.RunIDLength)
	case !utf8.ValidString(id) || strings.ContainsFunc(id, unicode.IsControl):
		return fmt.Errorf("the run id %q holds a character that cannot be printed", id)
	default:
		return nil
	}
}
