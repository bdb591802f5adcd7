package store

import (
	"context"
	"errors"

	trouvev1 "github.com/trouve-sql/trouve/proto/trouve/v1"
)

// LaterWrite describes the newest run that started after a step's own run and has
// written the step's target, or may have.
type LaterWrite struct {
	RunID string
	// These are as in the [StepKeys] of that run's step.
	RebuildDigest, LoadDigest string
	Incremental               bool
	// RebuiltInFull says that this or another later run rebuilt the table with a query
	// that is not its load's. The table may then have the rows of any earlier load.
	RebuiltInFull bool
}

// laterWriteColumns are the columns of a LaterWrite, given the step own and the step
// later. A step that an earlier version of Trouve stored has no digests, and does not
// say whether it rebuilt.
const laterWriteColumns = `later.run_id, later.rebuild_digest, later.load_digest, later.incremental,
	EXISTS (SELECT 1 FROM steps other WHERE other.target = own.target AND other.run_time > own.run_time AND other.wrote
		AND (other.rebuild_digest = '' OR (other.rebuilt AND other.rebuild_digest <> other.load_digest)))`

// ownAndLaterSteps pairs each step with every later one that wrote its target.
const ownAndLaterSteps = ` FROM steps own
	JOIN steps later ON later.target = own.target AND later.run_time > own.run_time AND later.wrote `

func (w *LaterWrite) destinations() []any {
	return []any{&w.RunID, &w.RebuildDigest, &w.LoadDigest, &w.Incremental, &w.RebuiltInFull}
}

// laterWrite returns the later write to a step's target, or nil.
func (q *querier) laterWrite(runID string, position int) (*LaterWrite, error) {
	write, err := queryOne(q, (*LaterWrite).destinations, "SELECT "+laterWriteColumns+ownAndLaterSteps+
		"WHERE own.run_id = $1 AND own.position = $2 ORDER BY later.run_time DESC LIMIT 1", runID, position)
	if errors.Is(err, ErrNotFound) {
		return nil, nil
	}
	return &write, err
}

// ReplacedUpstream names a step whose target a later run has replaced by another query.
type ReplacedUpstream struct {
	Position   int
	LaterRunID string
}

// FindReplaced returns the first of a run's steps at the given positions whose target a
// later run has replaced by another query, or nil.
func (s *Store) FindReplaced(ctx context.Context, run RunRow, positions []int) (*ReplacedUpstream, error) {
	return read(ctx, s, func(q *querier) (*ReplacedUpstream, error) {
		// Most runs are the newest, and this one query then saves one for each position.
		_, err := queryOne(q, scanValue[string], "SELECT run_id FROM runs WHERE start_time > $1 LIMIT 1", run.startTime)
		if errors.Is(err, ErrNotFound) {
			return nil, nil
		}
		if err != nil {
			return nil, err
		}
		for _, position := range positions {
			var laterRunID string
			sameQuery, err := queryOne(q, func(same *bool) []any { return []any{same, &laterRunID} },
				"SELECT later.rebuild_digest = own.rebuild_digest AND own.rebuild_digest <> '', later.run_id"+ownAndLaterSteps+
					"WHERE own.run_id = $1 AND own.position = $2 ORDER BY later.run_time DESC LIMIT 1", run.RunID, position)
			switch {
			case errors.Is(err, ErrNotFound):
			case err != nil:
				return nil, err
			case !sameQuery:
				return &ReplacedUpstream{Position: position, LaterRunID: laterRunID}, nil
			}
		}
		return nil, nil
	})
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
		return queryAll(q, destinations, "SELECT "+laterWriteColumns+", own.trouve, own.wrote"+ownAndLaterSteps+
			`WHERE own.run_id = $1 AND own.writes AND NOT (own.state = $2 AND own.phase = $3)
			AND later.run_time = (SELECT max(run_time) FROM steps newest WHERE newest.target = own.target AND newest.wrote)`,
			runID, trouvev1.StepState_STEP_STATE_RUNNING, TestsPassed)
	})
	steps := map[string]OvertakenStep{}
	for _, r := range rows {
		steps[r.trouve] = r.step
	}
	return steps, err
}
