package e2e

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/testing/protocmp"

	"github.com/trouve-sql/trouve/e2e/bench/workload"
	"github.com/trouve-sql/trouve/e2e/harness"
	"github.com/trouve-sql/trouve/internal/testing/testserver"
	trouvev1 "github.com/trouve-sql/trouve/proto/trouve/v1"
)

func TestSQLAndPythonGiveOnePlanThatBuildsTwice(t *testing.T) {
	t.Parallel()
	const size = 200
	testserver.Tool(t, "python3")
	project := workload.Layered(size)
	sqlDir, pythonDir := project.Write(t, workload.SQL), project.Write(t, workload.Python)

	for name, test := range map[string]struct{ routing, targets string }{
		"unrouted":          {"", "fleet.tier"},
		"database_override": {"routing: {policy: database_override, database_name: dev}", "dev.tier"},
		"schema_isolation":  {"routing: {policy: schema_isolation, database_name: dev, schema_name: mine}", "dev.mine.FLEET_TIER"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			home := t.TempDir()
			environments := harness.WriteFile(t, home, "environments.yml", "dev: {sandbox: data, "+test.routing+"}\n")
			trouve := func(dir string, args ...string) string {
				return harness.Run(t, harness.Command(t, home, "trouve", append(args, "--project", dir, "--environments", environments)...))
			}

			var fromSQL, fromPython trouvev1.Plan
			decode(t, trouve(sqlDir, "plan", "--run-id", "same", "--output", "json"), &fromSQL)
			decode(t, trouve(pythonDir, "plan", "--run-id", "same", "--output", "json"), &fromPython)
			if len(fromSQL.GetSteps()) != size || len(fromPython.GetSteps()) != size {
				t.Fatalf("the plans have %d and %d steps, want %d", len(fromSQL.GetSteps()), len(fromPython.GetSteps()), size)
			}
			// The source maps differ, because they name the files.
			sourceMaps := protocmp.IgnoreMessages(&trouvev1.SourceMap{})
			for i, step := range fromSQL.GetSteps() {
				if diff := cmp.Diff(step, fromPython.GetSteps()[i], protocmp.Transform(), sourceMaps); diff != "" {
					t.Fatalf("%s (-SQL +Python):\n%s", step.GetTrouve(), diff)
				}
				if !strings.HasPrefix(step.GetTarget(), test.targets) {
					t.Fatalf("the target %s does not start with %s", step.GetTarget(), test.targets)
				}
			}

			trouve(sqlDir, "sql", strings.Join(project.Seed(), ";"))
			checkRun(t, project, 1, trouve(sqlDir, "run", "--output", "json"))
			checkRun(t, project, 2, trouve(pythonDir, "run", "--output", "json"))
		})
	}
}

// checkRun checks the mode and the rows of every step in the events of the nth run.
func checkRun(t *testing.T, project workload.Project, nth int, events string) {
	t.Helper()
	var got, want []string
	for line := range strings.Lines(events) {
		var event trouvev1.Event
		decode(t, line, &event)
		if step := event.GetStepFinished(); step != nil {
			got = append(got, fmt.Sprint(step.GetTrouve(), " ", step.GetMode(), " ", step.GetRowCount()))
		}
	}
	for _, trouve := range project {
		mode, rows := trouvev1.StepMode_STEP_MODE_REBUILD, workload.Trips
		switch trouve.Kind {
		case workload.Source:
			continue
		case workload.View:
			rows = 0
		case workload.Append:
			rows *= nth
		}
		if nth > 1 && (trouve.Kind == workload.Append || trouve.Kind == workload.Upsert) {
			mode = trouvev1.StepMode_STEP_MODE_INCREMENTAL
		}
		want = append(want, fmt.Sprint(trouve.Name(), " ", mode, " ", rows))
	}
	slices.Sort(got)
	if !slices.Equal(got, want) {
		t.Errorf("run %d:\n got %q\nwant %q", nth, got, want)
	}
}

func decode(t *testing.T, text string, into proto.Message) {
	t.Helper()
	if err := protojson.Unmarshal([]byte(text), into); err != nil {
		t.Fatal(err)
	}
}
