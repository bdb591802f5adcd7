package cli

import (
	"io"
	"strings"
	"testing"

	trouvev1 "github.com/trouve-sql/trouve/proto/trouve/v1"
	"github.com/trouve-sql/trouve/reason"
)

// The scripts follow the other hints. These need a state that a script cannot bring about.
func TestHintsThatNeedANewRun(t *testing.T) {
	for _, c := range []struct {
		name string
		mode trouvev1.IncrementalMode
		want string
	}{
		{
			name: "an UPSERT can be repeated", mode: trouvev1.IncrementalMode_INCREMENTAL_MODE_UPSERT,
			want: "start a new run: trouve run --var day=2\n",
		},
		{
			name: "an APPEND cannot", mode: trouvev1.IncrementalMode_INCREMENTAL_MODE_APPEND,
			want: "start a new run. A new run would append to a.s.t again",
		},
	} {
		t.Run(c.name, func(t *testing.T) {
			var stderr strings.Builder
			a := newApp(io.Discard, &stderr, false)
			newRoot(a) // It sets the flags' defaults.
			step := &trouvev1.Step{
				Trouve: "a.s.t", Statements: []*trouvev1.Statement{{}}, Incremental: &trouvev1.IncrementalLoad{Mode: c.mode},
			}
			outcome := newAttemptOutcome()
			outcome.remedies[remedyFor(&trouvev1.StepRun{Error: &trouvev1.Failure{Reason: reason.CannotAmend}})] = true

			command := planCommand{name: "run", flags: []string{"--var", "day=2"}}
			printHints(a, &trouvev1.Plan{Steps: []*trouvev1.Step{step}}, command, outcome)

			if got := stderr.String(); !strings.Contains(got, c.want) || strings.Count(got, "\n") != 1 {
				t.Errorf("got %q, want one line with %q", got, c.want)
			}
		})
	}
}
