package store

import (
	"context"
	"time"

	"google.golang.org/protobuf/types/known/timestamppb"

	trouvev1 "github.com/trouve-sql/trouve/proto/trouve/v1"
)

// Attempt names one attempt of a run.
type Attempt struct {
	RunID  string
	Number int32
}

// Head is a run's own row: where it stands, without its steps.
type Head struct {
	Attempt
	Environment  string
	State        trouvev1.RunState
	AttemptAfter int64 // the last event before this attempt
	LastSequence int64
	Threads      int
	Trace        string // the W3C traceparent of the call that started it

	timeout, deadline  int64
	cancelled          bool
	owner              string
	resumable          bool
	startTime, endTime int64
	failure            []byte
}

const headColumns = `run_id, attempt, environment, state, attempt_after, last_sequence, threads, trace,
	timeout, deadline, cancelled, owner, resumable, start_time, end_time, failure`

func (h *Head) fields() []any {
	return []any{
		&h.RunID, &h.Number, &h.Environment, &h.State, &h.AttemptAfter, &h.LastSequence, &h.Threads, &h.Trace,
		&h.timeout, &h.deadline, &h.cancelled, &h.owner, &h.resumable, &h.startTime, &h.endTime, &h.failure,
	}
}

// Running reports whether the run is being worked on.
func (h *Head) Running() bool { return h.State == trouvev1.RunState_RUN_STATE_RUNNING }

// Stop returns why the run has to stop, or nil if it may go on.
func (h *Head) Stop() *trouvev1.Failure {
	switch {
	case h.cancelled:
		return &trouvev1.Failure{Reason: "CANCELLED", Message: "the run was cancelled"}
	case h.deadline != 0 && h.deadline <= now():
		limit := time.Duration(h.timeout) * time.Microsecond
		return &trouvev1.Failure{Reason: "TIMED_OUT", Message: "the run passed its timeout of " + limit.String()}
	default:
		return nil
	}
}

// change is a transaction on one run. What is set in its Head is saved with it.
type change struct {
	*querier
	Head
}

func (s *Store) change(ctx context.Context, runID string, do func(*change) error) error {
	err := s.transact(ctx, func(q *querier) error { return s.changeIn(q, runID, do) })
	if err == nil {
		s.announce(runID)
	}
	return err
}

func (s *Store) announce(runID string) {
	if s.config.Changed != nil {
		s.config.Changed(runID)
	}
}

func (s *Store) changeIn(q *querier, runID string, do func(*change) error) error {
	before, err := first(q, (*Head).fields, "SELECT "+headColumns+" FROM runs WHERE run_id = $1"+s.forUpdate, runID)
	if err != nil {
		return err
	}
	c := &change{querier: q, Head: before}
	if err := do(c); err != nil {
		return err
	}
	switch {
	case c.State != before.State || c.cancelled != before.cancelled || c.Number != before.Number:
		return c.exec(`UPDATE runs SET state = $2, attempt = $3, attempt_after = $4, last_sequence = $5, deadline = $6,
			cancelled = $7, owner = $8, resumable = $9, end_time = $10, failure = $11, threads = $12, timeout = $13 WHERE run_id = $1`,
			c.RunID, c.State, c.Number, c.AttemptAfter, c.LastSequence, c.deadline,
			c.cancelled, c.owner, c.resumable, c.endTime, c.failure, c.Threads, c.timeout)
	case c.LastSequence != before.LastSequence:
		return c.exec("UPDATE runs SET last_sequence = $2 WHERE run_id = $1", c.RunID, c.LastSequence)
	default:
		return nil
	}
}

// changeAttempt is like change, but only while the attempt is the live one.
func (s *Store) changeAttempt(ctx context.Context, a Attempt, do func(*change) error) error {
	return s.change(ctx, a.RunID, func(c *change) error {
		if c.Attempt != a || !c.Running() {
			return ErrAttemptOver
		}
		return do(c)
	})
}

// emit numbers an event and stores it.
func (c *change) emit(event *trouvev1.Event) error {
	c.LastSequence++
	event.Sequence, event.RunId, event.Attempt = c.LastSequence, c.RunID, c.Number
	if event.GetTime() == nil {
		event.Time = timestamppb.Now()
	}
	return c.exec("INSERT INTO events (run_id, sequence, event) VALUES ($1, $2, $3)", c.RunID, c.LastSequence, wire{event})
}

func now() int64 { return time.Now().UnixMicro() }

func timestamp(micros int64) *timestamppb.Timestamp {
	if micros == 0 {
		return nil
	}
	return timestamppb.New(time.UnixMicro(micros))
}
