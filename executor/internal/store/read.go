package store

import (
	"context"

	"google.golang.org/protobuf/proto"

	trouvev1 "github.com/trouve-sql/trouve/proto/trouve/v1"
)

// Head returns where a run stands.
func (s *Store) Head(ctx context.Context, runID string) (Head, error) {
	const query = "SELECT " + headColumns + " FROM runs WHERE run_id = $1"
	head, err := first(s.read(ctx), (*Head).fields, query, runID)
	if err != nil || !head.Running() || !s.owners.gone(head.owner) {
		return head, err
	}
	if err := s.noticeDeaths(ctx); err != nil {
		return Head{}, err
	}
	return first(s.read(ctx), (*Head).fields, query, runID)
}

// Running returns the runs that are running.
func (s *Store) Running(ctx context.Context) ([]Head, error) {
	return s.heads(ctx, "state = $1", trouvev1.RunState_RUN_STATE_RUNNING)
}

func (s *Store) heads(ctx context.Context, where string, args ...any) ([]Head, error) {
	return collect(s.read(ctx), (*Head).fields, "SELECT "+headColumns+" FROM runs WHERE "+where, args...)
}

// Summary returns a run as the API shows it.
func (s *Store) Summary(ctx context.Context, h Head) (*trouvev1.Run, error) {
	return summarize(s.read(ctx), h)
}

func summarize(q *querier, h Head) (*trouvev1.Run, error) {
	run := &trouvev1.Run{
		RunId:        h.RunID,
		Environment:  h.Environment,
		State:        h.State,
		Attempt:      h.Number,
		Threads:      int32(h.Threads),
		StartTime:    timestamp(h.startTime),
		EndTime:      timestamp(h.endTime),
		LastSequence: h.LastSequence,
		Stopping:     h.Running() && h.Stop() != nil,
		Labels:       map[string]string{},
	}
	if len(h.failure) > 0 {
		run.Error = &trouvev1.Failure{}
		if err := proto.Unmarshal(h.failure, run.Error); err != nil {
			return nil, err
		}
	}
	labels, err := collect(q, func(l *[2]string) []any { return []any{&l[0], &l[1]} }, "SELECT name, value FROM labels WHERE run_id = $1", h.RunID)
	if err != nil {
		return nil, err
	}
	for _, label := range labels {
		run.Labels[label[0]] = label[1]
	}
	run.Steps, err = countSteps(q, h.RunID)
	return run, err
}

func countSteps(q *querier, runID string) (*trouvev1.StepCounts, error) {
	return first(q, func(counts **trouvev1.StepCounts) []any {
		c := &trouvev1.StepCounts{}
		*counts = c
		return []any{&c.Total, &c.Pending, &c.Running, &c.Succeeded, &c.Failed, &c.Skipped, &c.Cancelled}
	}, `SELECT count(*), count(*) FILTER (WHERE state = $2), count(*) FILTER (WHERE state = $3), count(*) FILTER (WHERE state = $4),
		count(*) FILTER (WHERE state = $5), count(*) FILTER (WHERE state = $6), count(*) FILTER (WHERE state = $7)
		FROM steps WHERE run_id = $1`, runID,
		trouvev1.StepState_STEP_STATE_PENDING, trouvev1.StepState_STEP_STATE_RUNNING, trouvev1.StepState_STEP_STATE_SUCCEEDED,
		trouvev1.StepState_STEP_STATE_FAILED, trouvev1.StepState_STEP_STATE_SKIPPED, trouvev1.StepState_STEP_STATE_CANCELLED)
}

// Plan returns the plan of a run.
func (s *Store) Plan(ctx context.Context, runID string) (*trouvev1.Plan, error) {
	return first(s.read(ctx), message[trouvev1.Plan], "SELECT plan FROM plans WHERE run_id = $1", runID)
}

// Events returns up to limit events of a run, from the one after a number.
func (s *Store) Events(ctx context.Context, runID string, after int64, limit int) ([]*trouvev1.Event, error) {
	return collect(s.read(ctx), message[trouvev1.Event],
		"SELECT event FROM events WHERE run_id = $1 AND sequence > $2 ORDER BY sequence LIMIT $3", runID, after, limit)
}
