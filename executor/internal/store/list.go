package store

import (
	"context"
	"fmt"
	"strings"

	trouvev1 "github.com/trouve-sql/trouve/proto/trouve/v1"
)

// Filter narrows a list. Its zero value lets everything through.
type Filter struct {
	Environments []string // if not nil, one of these
	Labels       map[string]string
	RunID        string
	Trouve       string // in its canonical spelling; for steps only
}

// Cursor is the place in a list after which a page starts. The zero Cursor is
// both the start of a list and, as a result, its end.
type Cursor struct {
	Time     int64
	RunID    string
	Position int
}

// ListRuns returns a page of runs, newest first.
func (s *Store) ListRuns(ctx context.Context, f Filter, after Cursor, limit int) (runs []*trouvev1.Run, next Cursor, err error) {
	if err := s.noticeDeaths(ctx); err != nil {
		return nil, next, err
	}
	w := f.conditions()
	if after != next {
		w.add("(start_time, run_id) < (%s, %s)", after.Time, after.RunID)
	}
	heads, err := s.heads(ctx, w.sql("ORDER BY start_time DESC, run_id DESC", limit+1), w.args...)
	if err != nil {
		return nil, next, err
	}
	if len(heads) > limit {
		heads, next = heads[:limit], Cursor{Time: heads[limit-1].startTime, RunID: heads[limit-1].RunID}
	}
	for _, head := range heads {
		run, err := s.Summary(ctx, head)
		if err != nil {
			return nil, next, err
		}
		runs = append(runs, run)
	}
	return runs, next, nil
}

// ListSteps returns a page of steps: those of the newest run first, and those
// of one run in the order of its plan.
func (s *Store) ListSteps(ctx context.Context, f Filter, after Cursor, limit int) (steps []*trouvev1.StepRun, next Cursor, err error) {
	w, order := f.conditions(), "ORDER BY run_time DESC, steps.run_id DESC"
	if f.Trouve != "" {
		w.add("trouve = %s", f.Trouve)
	}
	switch { // a Trouve has one step in a run, so one of the two orders is enough
	case f.RunID != "" && after != next:
		w.add("position > %s", after.Position)
		fallthrough
	case f.RunID != "":
		order = "ORDER BY position"
	case after != next:
		w.add("(run_time, steps.run_id) < (%s, %s)", after.Time, after.RunID)
	}

	type row struct {
		Cursor
		record *trouvev1.StepRun
	}
	rows, err := collect(s.read(ctx), func(r *row) []any { return append(message(&r.record), &r.Time, &r.RunID, &r.Position) },
		"SELECT record, run_time, steps.run_id, position FROM steps JOIN runs ON runs.run_id = steps.run_id WHERE "+w.sql(order, limit+1), w.args...)
	if len(rows) > limit {
		rows, next = rows[:limit], rows[limit-1].Cursor
	}
	for _, r := range rows {
		steps = append(steps, r.record)
	}
	return steps, next, err
}

// conditions builds a WHERE clause. Values go in as parameters only.
type conditions struct {
	terms []string
	args  []any
}

func (f Filter) conditions() *conditions {
	w := &conditions{terms: []string{"TRUE"}}
	if f.Environments != nil {
		options := []string{"NULL"}
		for _, name := range f.Environments {
			options = append(options, w.bind(name))
		}
		w.terms = append(w.terms, "environment IN ("+strings.Join(options, ", ")+")")
	}
	if f.RunID != "" {
		w.add("runs.run_id = %s", f.RunID)
	}
	for name, value := range f.Labels {
		w.add("EXISTS (SELECT 1 FROM labels WHERE labels.run_id = runs.run_id AND name = %s AND value = %s)", name, value)
	}
	return w
}

func (w *conditions) bind(value any) string {
	w.args = append(w.args, value)
	return fmt.Sprintf("$%d", len(w.args))
}

func (w *conditions) add(format string, values ...any) {
	parameters := make([]any, len(values))
	for i, value := range values {
		parameters[i] = w.bind(value)
	}
	w.terms = append(w.terms, fmt.Sprintf(format, parameters...))
}

func (w *conditions) sql(order string, limit int) string {
	return strings.Join(w.terms, " AND ") + " " + order + " LIMIT " + w.bind(limit)
}
