// Package suggest finds the valid name that a mistyped one was meant to be.
package suggest

import (
	"strings"

	"github.com/agnivade/levenshtein"
)

// maxTyped is the length of the longest text that gets a suggestion. The time to compare
// two texts grows with the product of their lengths.
const maxTyped = 1000

// Nearest returns the first of the candidates closest to typed, ignoring case,
// or "" if none is close enough to be a likely typo.
func Nearest(typed string, candidates []string) string {
	if len(typed) > maxTyped {
		return ""
	}
	typed = strings.ToLower(typed)
	best, limit := "", min(max(len(typed)/3, 2), 4)
	for _, candidate := range candidates {
		if max(len(candidate)-len(typed), len(typed)-len(candidate)) > limit {
			continue
		}
		if distance := levenshtein.ComputeDistance(typed, strings.ToLower(candidate)); distance <= limit {
			best, limit = candidate, distance-1
		}
	}
	return best
}

// Fix returns advice for a name that is not among the candidates: the nearest
// one, or else all of them.
func Fix(typed string, candidates []string) string {
	if nearest := Nearest(typed, candidates); nearest != "" {
		return "did you mean " + nearest + "?"
	}
	return "use one of " + strings.Join(candidates, ", ")
}
