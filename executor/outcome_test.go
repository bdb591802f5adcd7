package executor_test

import (
	"fmt"
	"iter"
	"strings"

	trouvev1 "github.com/trouve-sql/trouve/proto/trouve/v1"
)

// outcome is what a stream of events said.
type outcome struct {
	events []*trouvev1.Event
	run    *trouvev1.Run
	steps  map[string]*trouvev1.StepRun // by the last part of the name
	last   *trouvev1.StepRun
	err    error
}

func follow(events iter.Seq2[*trouvev1.Event, error]) outcome {
	o := outcome{steps: map[string]*trouvev1.StepRun{}}
	for event, err := range events {
		if err != nil {
			o.err = err
			break
		}
		if n := len(o.events); n > 0 && event.GetSequence() != o.events[n-1].GetSequence()+1 {
			o.err = fmt.Errorf("event %d follows %d", event.GetSequence(), o.events[n-1].GetSequence())
			break
		}
		o.events, o.run = append(o.events, event), event.GetRunFinished()
		if step := event.GetStepFinished(); step != nil {
			o.steps[step.GetTrouve()[strings.LastIndex(step.GetTrouve(), ".")+1:]], o.last = step, step
		}
	}
	return o
}

func (o outcome) notices() string {
	var found []string
	for _, event := range o.events {
		if notice := event.GetNotice(); notice != nil {
			found = append(found, notice.GetCode()+": "+notice.GetMessage())
		}
	}
	return strings.Join(found, "\n")
}

// start runs a plan in the background, and returns a function that awaits it.
func (w *world) start(s *service, request *trouvev1.ExecuteRequest) func() outcome {
	done := make(chan outcome, 1)
	go func() { done <- follow(s.Execute(w.Context(), request)) }()
	return func() outcome {
		w.Helper()
		o := receive(w, "the end of the run", done)
		w.ok(o.err)
		return o
	}
}

func (w *world) execute(request *trouvev1.ExecuteRequest) outcome {
	w.Helper()
	return w.start(w.service, request)()
}

// run runs one Trouve, and checks what its step reports.
func (w *world) run(trouve *trouvev1.Trouve, want report) outcome {
	w.Helper()
	o := w.execute(w.plan(trouve))
	w.reports(o.last, want)
	return o
}

// report is the gist of a step's result: a loaded, a rebuilt or a failed.
type report any

// loaded is a step that succeeded with an incremental load.
type loaded struct {
	TableWasEmpty           bool
	Rows, Inserted, Updated int64
}

// rebuilt is a step that created or replaced its target.
type rebuilt struct {
	Because trouvev1.ModeReason
	Rows    int64
}

// failed is the reason for which a step did not succeed.
type failed string

const (
	configured           = trouvev1.ModeReason_MODE_REASON_CONFIGURED
	fullRefreshRequested = trouvev1.ModeReason_MODE_REASON_FULL_REFRESH_REQUESTED
	targetMissing        = trouvev1.ModeReason_MODE_REASON_TARGET_MISSING
	targetEmpty          = trouvev1.ModeReason_MODE_REASON_TARGET_EMPTY
	columnsChanged       = trouvev1.ModeReason_MODE_REASON_COLUMNS_CHANGED
	typeChanged          = trouvev1.ModeReason_MODE_REASON_TYPE_CHANGED

	// uncounted stands for a count that the step does not report.
	uncounted = -1
)

// The reports of a Trouve whose query gives one row.
var (
	built      = rebuilt{Because: configured, Rows: 1}
	firstBuild = rebuilt{Because: targetMissing, Rows: 1}
	oneMore    = loaded{Rows: 2, Inserted: 1}
)

func reportOf(step *trouvev1.StepRun) report {
	count := func(n *int64) int64 {
		if n == nil {
			return uncounted
		}
		return *n
	}
	why := step.GetModeReason()
	switch {
	case step.GetState() != trouvev1.StepState_STEP_STATE_SUCCEEDED:
		return failed(step.GetError().GetReason())
	case step.GetMode() == trouvev1.StepMode_STEP_MODE_REBUILD && step.RowsInserted == nil && step.RowsUpdated == nil:
		return rebuilt{Because: why, Rows: count(step.RowCount)}
	case step.GetMode() == trouvev1.StepMode_STEP_MODE_INCREMENTAL && (why == configured || why == targetEmpty):
		return loaded{
			TableWasEmpty: why == targetEmpty,
			Rows:          count(step.RowCount), Inserted: count(step.RowsInserted), Updated: count(step.RowsUpdated),
		}
	default:
		return nil
	}
}

func (w *world) reports(step *trouvev1.StepRun, want report) {
	w.Helper()
	if got := reportOf(step); got != want {
		w.Fatalf("the step reports %#v, want %#v: %v", got, want, step)
	}
}
