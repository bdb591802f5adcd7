package runner

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"math/rand/v2"
	"runtime/debug"
	"slices"
	"time"

	"github.com/trouve-sql/trouve/executor/internal/plan"
	"github.com/trouve-sql/trouve/executor/internal/schedule"
	"github.com/trouve-sql/trouve/executor/internal/store"
	trouvev1 "github.com/trouve-sql/trouve/proto/trouve/v1"
)

const (
	// A transient failure is retried after about 0.5, 1, 2, 4 and 8 seconds.
	maxRetries   = 5
	firstBackoff = 500 * time.Millisecond
	// maxStartsOver is how many races for its target a step may lose.
	maxStartsOver = 50
	// grace is how long work may take that a stopping run still has to do.
	grace = 30 * time.Second
)

// step is one step of a run, from taking its lease to giving it up.
type step struct {
	*job
	spec    *plan.Step
	lease   *tenure
	record  *trouvev1.StepRun
	release func()
	log     *slog.Logger

	leftovers []store.Session // of earlier holders and of earlier tries
	written   bool            // the target has this run's write
	decided   bool            // and its tests have run, so that no later error can fail the step
	verdict   error           // of those tests
}

func (j *job) runStep(ctx context.Context, lease *store.Lease, position int, release func()) (Result, error) {
	spec := &j.plan.Steps[position]
	ctx, endSpan := j.telemetry.stepStarted(ctx, j, spec)
	s := &step{
		job: j, spec: spec, lease: hold(ctx, lease), record: lease.Record, release: release, leftovers: lease.Leftovers,
		log: j.Logger.With("run", j.attempt.RunID, "trouve", spec.GetTrouve()),
	}
	s.log.DebugContext(ctx, "step started")

	err := s.work()
	outcome := &store.Outcome{Record: s.record, Wrote: s.written, Final: s.written && spec.GetIncremental() != nil}
	switch stop, stopped := errors.AsType[*failure](context.Cause(s.lease.wanted)); {
	case err == nil:
		s.record.State = trouvev1.StepState_STEP_STATE_SUCCEEDED
	case stopped && (errors.Is(err, context.Canceled) || transient(err)):
		s.record.State, s.record.Error = trouvev1.StepState_STEP_STATE_CANCELLED, stop.Failure
	default:
		s.record.State, s.record.Error = trouvev1.StepState_STEP_STATE_FAILED, Describe(err)
		outcome.Skip = schedule.Descendants(j.plan.Graph, position)
	}

	if err := s.lease.end(outcome); err != nil {
		endSpan(nil)
		s.log.WarnContext(ctx, "step left for another holder", "cause", err)
		return Stopped, err
	}
	endSpan(s.record)
	s.log.InfoContext(ctx, "step finished", "state", s.record.GetState().String(), "reason", s.record.GetError().GetReason())
	return resultOf(s.record.GetState()), nil
}

// work makes tries until one ends the step. A panic fails only this step.
func (s *step) work() (err error) {
	defer func() {
		if p := recover(); p != nil {
			s.log.Error("step panicked", "panic", p, "stack", string(debug.Stack()))
			err = fail("INTERNAL", "the executor panicked; its log has the details")
		}
	}()

	err = s.retry(s.lease.wanted)
	if len(s.leftovers) > 0 && s.lease.held.Err() == nil && !s.outage.Load() {
		s.settle()
	}
	if !s.decided {
		return err
	}
	if err != nil && s.lease.wanted.Err() == nil {
		s.warn("NOT_MEASURED", "the target is written, but could not be counted or checked: %v", err)
	}
	return s.verdict
}

func (s *step) retry(ctx context.Context) error {
	for retries, startsOver := 0, 0; ; {
		err := s.try(ctx, complete)
		switch {
		case errors.Is(err, errStartOver):
			if startsOver++; startsOver > maxStartsOver {
				return fail("TARGET_BUSY", "other loads changed %s during each of %d tries; retry when they have ended", s.spec.Target, maxStartsOver)
			}
			continue
		case !transient(err):
			return err
		case retries == maxRetries || s.outage.Load():
			s.outage.Store(!answered(err))
			return err
		}

		wait := firstBackoff << retries
		wait += rand.N(wait / 4)
		retries++
		s.telemetry.retries.Add(ctx, 1)
		s.notice("RETRYING", "trying again in %v: %v", wait.Round(100*time.Millisecond), err)
		if err := sleep(ctx, wait); err != nil {
			return err
		}
	}
}

// settle makes one last try for a step that is ending while a session of its has
// not been cleared. That stops what the session is running, and finds out whether
// its write has committed.
func (s *step) settle() {
	ctx, cancel := context.WithTimeout(s.lease.held, grace)
	defer cancel()
	err := s.try(ctx, func(ctx context.Context, t *try) error {
		if s.written || s.spec.GetIncremental() == nil {
			return nil
		}
		if _, err := t.recognize(ctx); err != nil || !s.written {
			return err
		}
		s.decided = len(s.spec.GetTests()) == 0
		return t.measure()
	})
	if err != nil {
		s.log.WarnContext(ctx, "could not settle the step; the next run cleans up", "cause", err)
	}
}

func noticeEvent(n *trouvev1.Notice) *trouvev1.Event {
	return &trouvev1.Event{Detail: &trouvev1.Event_Notice{Notice: n}}
}

func (s *step) notice(code, format string, args ...any) {
	s.lease.Emit(noticeEvent(&trouvev1.Notice{Trouve: s.spec.GetTrouve(), Code: code, Message: fmt.Sprintf(format, args...)}))
}

// warn gives a warning, unless an earlier try has given it.
func (s *step) warn(code, format string, args ...any) {
	if slices.ContainsFunc(s.record.GetWarnings(), func(n *trouvev1.Notice) bool { return n.GetCode() == code }) {
		return
	}
	warning := &trouvev1.Notice{Trouve: s.spec.GetTrouve(), Code: code, Message: fmt.Sprintf(format, args...), Warning: true}
	s.record.Warnings = append(s.record.Warnings, warning)
	s.lease.Emit(noticeEvent(warning))
}
