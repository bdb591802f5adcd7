package store

import (
	"context"
	"errors"

	trouvev1 "github.com/trouve-sql/trouve/proto/trouve/v1"
)

// LaterWrite describes the newest run that started after a step's own run and has
// written the step's target.
type LaterWrite struct {
	RunID string
	// RebuildDigest and LoadDigest are those of that run's step. See [StepKeys].
	RebuildDigest, LoadDigest string
}

func (w *LaterWrite) destinations() []any { return []any{&w.RunID, &w.RebuildDigest, &w.LoadDigest} }

// laterWrite returns the later write to a target whose lease the caller holds, or nil.
// Any other step that shows as running there has lost its holder, and nobody knows
// how far that holder came. So such a step counts as having written.
func (c *change) laterWrite(target string) (*LaterWrite, error) {
	write, err := queryOne(c.q, (*LaterWrite).destinations, `SELECT run_id, rebuild_digest, load_digest FROM steps
		WHERE target = $1 AND run_time > $2 AND (wrote OR (writes AND state = $3)) ORDER BY run_time DESC LIMIT 1`,
		target, c.run.startTime, trouvev1.StepState_STEP_STATE_RUNNING)
	if errors.Is(err, ErrNotFound) {
		return nil, nil
	}
	return &write, err
}

// OvertakenStep is a step that a retry of its run would run again, and whose target a
// later run has written.
type OvertakenStep struct {
	Later LaterWrite
	// MayHaveWritten says that an earlier attempt of the step wrote, or was cut short
	// when it might have.
	MayHaveWritten bool
}

// OvertakenSteps returns a run's overtaken steps, by the canonical names of their Trouves.
func (s *Store) OvertakenSteps(ctx context.Context, runID string) (map[string]OvertakenStep, error) {
	type row struct {
		trouve string
		step   OvertakenStep
	}
	destinations := func(r *row) []any { return append(r.step.Later.destinations(), &r.trouve, &r.step.MayHaveWritten) }
	rows, err := read(ctx, s, func(q *querier) ([]row, error) {
		return queryAll(q, destinations, `SELECT later.run_id, later.rebuild_digest, later.load_digest,
			own.trouve, own.wrote OR own.state = $2
			FROM steps own JOIN steps later ON later.target = own.target AND later.run_time > own.run_time AND later.wrote
			WHERE own.run_id = $1 AND own.writes AND own.phase <> $3 ORDER BY later.run_time`,
			runID, trouvev1.StepState_STEP_STATE_RUNNING, Published)
	})
	steps := map[string]OvertakenStep{}
	for _, r := range rows {
		steps[r.trouve] = r.step // The newest write comes last, and stays.
	}
	return steps, err
}
