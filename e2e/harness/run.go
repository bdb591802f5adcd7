package harness

import (
	"iter"
	"testing"

	"github.com/trouve-sql/trouve/client"
	trouvev1 "github.com/trouve-sql/trouve/proto/trouve/v1"
)

// Table returns the spec of a plain table.
func Table(name, sql string) *trouvev1.Trouve {
	return &trouvev1.Trouve{Name: name, Type: trouvev1.TrouveType_TROUVE_TYPE_TABLE, Sql: sql}
}

// Plan asks a planner for an unrouted plan, under a new run id.
func Plan(t testing.TB, planner *Server, environment string, trouves ...*trouvev1.Trouve) *trouvev1.Plan {
	t.Helper()
	plan, err := client.NewPlanner(Dial(t, client.Options{}, planner)).Plan(t.Context(), &trouvev1.PlanRequest{
		Environment: &trouvev1.Environment{Name: environment},
		Trouves:     trouves,
	})
	if err != nil {
		t.Fatal(err)
	}
	return plan
}

// Succeed reads the events of a run that must succeed, and returns them.
func Succeed(t testing.TB, stream iter.Seq2[*trouvev1.Event, error]) []*trouvev1.Event {
	t.Helper()
	var events []*trouvev1.Event
	var run *trouvev1.Run
	for event, err := range stream {
		if err != nil {
			t.Fatal(err)
		}
		if step := event.GetStepFinished(); step.GetError() != nil {
			t.Logf("%s: %v", step.GetTrouve(), step.GetError())
		}
		events = append(events, event)
		run = event.GetRunFinished()
	}
	if run.GetState() != trouvev1.RunState_RUN_STATE_SUCCEEDED {
		t.Fatalf("the run ended as %v", run)
	}
	return events
}
