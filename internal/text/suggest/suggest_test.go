package suggest

import "testing"

func TestFix(t *testing.T) {
	for typed, want := range map[string]string{
		"routng":  "did you mean routing?",
		"ROEL":    "did you mean role?",
		"account": "use one of role, routing",
	} {
		if got := Fix(typed, []string{"role", "routing"}); got != want {
			t.Errorf("Fix(%q) = %q, want %q", typed, got, want)
		}
	}
}
