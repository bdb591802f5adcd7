package runid

import (
	"strings"
	"testing"
)

func TestCheck(t *testing.T) {
	for id, valid := range map[string]bool{
		"scheduled__2025-01-01T00:00:00+00:00": true,
		"a\u00a0b":                             true,
		strings.Repeat("é", 200):               true,
		strings.Repeat("r", 201):               false,
		"":                                     false,
		"a\nb":                                 false,
		"a\xffb":                               false,
	} {
		if err := Check(id); (err == nil) != valid {
			t.Errorf("Check(%q) = %v, want valid = %t", id, err, valid)
		}
	}
}
