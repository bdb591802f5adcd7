package webui

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"time"

	"github.com/trouve-sql/trouve/client"
	"github.com/trouve-sql/trouve/internal/limits"
	trouvev1 "github.com/trouve-sql/trouve/proto/trouve/v1"
	"github.com/trouve-sql/trouve/reason"
)

// A snapshot is a run as it stands.
type snapshot struct {
	Run   message   `json:"run"`
	Plan  message   `json:"plan"`
	Steps []message `json:"steps"`
	// Now lets the page time a running step on this machine's clock, not its own.
	Now time.Time `json:"now"`
}

// serveRun follows the run that ?id names, as server-sent events: a "snapshot",
// then a "step" for each that starts or ends, and another snapshot when the run
// stops. An error is a "failure".
//
// The stream then ends, and the browser asks again after a pause. That is how the
// page learns of a retry. If nothing has changed, the answer is empty.
func (s *server) serveRun(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Content-Type", "text/event-stream")
	if r.Method == http.MethodHead {
		return
	}
	out := stream{w}
	if err := s.follow(r.Context(), out, r.FormValue("id"), r.Header.Get("Last-Event-ID")); err != nil {
		_ = out.send("failure", "", messageOf(err)) // It fails only if the browser has left.
	}
}

// follow leaves out the first snapshot if its version is the one already seen.
func (s *server) follow(ctx context.Context, out stream, runID, seen string) error {
	for {
		run, err := s.Executor.GetRun(ctx, runID)
		if err != nil {
			return err
		}
		if version := fmt.Sprint(run.GetLastSequence(), run.GetState()); version != seen {
			current, err := s.snapshot(ctx, run)
			if err != nil {
				return err
			}
			if err := out.send("snapshot", version, current); err != nil {
				return err
			}
		}
		if run.GetState() != trouvev1.RunState_RUN_STATE_RUNNING {
			return nil
		}
		if err := s.relay(ctx, out, run); err != nil {
			return err
		}
		seen = ""
	}
}

// snapshot reads the steps after the run, so they are no older than its last
// sequence number, and the events after that one bring them up to date.
func (s *server) snapshot(ctx context.Context, run *trouvev1.Run) (*snapshot, error) {
	plan, err := s.Executor.GetAttemptPlan(ctx, run.GetRunId(), run.GetAttempt())
	if err != nil {
		return nil, err
	}
	for i, step := range plan.GetSteps() { // The page only draws the plan, so its SQL is left out.
		plan.Steps[i] = &trouvev1.Step{
			Trouve: step.GetTrouve(), DependsOn: step.GetDependsOn(), RunsAfter: step.GetRunsAfter(),
		}
	}
	var steps []*trouvev1.StepRun
	request := &trouvev1.ListStepRunsRequest{RunId: run.GetRunId(), PageSize: limits.PageSize}
	for step, err := range s.Executor.ListStepRuns(ctx, request) {
		if err != nil {
			return nil, err
		}
		steps = append(steps, step)
	}
	return &snapshot{Run: message{run}, Plan: message{plan}, Steps: messages(steps), Now: time.Now()}, nil
}

// relay sends the steps that start or end, until the run's attempt is over.
func (s *server) relay(ctx context.Context, out stream, run *trouvev1.Run) error {
	for event, err := range s.Executor.WatchRun(ctx, run.GetRunId(), run.GetLastSequence()) {
		if client.Reason(err) == reason.RunInterrupted || event.GetAttempt() > run.GetAttempt() {
			return nil
		}
		if err != nil {
			return err
		}
		if step := cmp.Or(event.GetStepStarted(), event.GetStepFinished()); step != nil {
			if err := out.send("step", "", message{step}); err != nil {
				return err
			}
		}
	}
	return nil
}

// A stream writes server-sent events.
type stream struct{ w http.ResponseWriter }

func (s stream) send(event, id string, value any) error {
	data, err := json.Marshal(value)
	if err != nil {
		return err
	}
	if _, err := fmt.Fprintf(s.w, "event: %s\nid: %s\ndata: %s\n\n", event, id, data); err != nil {
		return err
	}
	return http.NewResponseController(s.w).Flush()
}
