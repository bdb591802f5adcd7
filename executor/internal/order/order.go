// Package order keeps a run from putting older rows in the place of those that a later
// run has written. Runs are ordered by their start.
package order

import (
	"fmt"

	"github.com/trouve-sql/trouve/executor/internal/failure"
	"github.com/trouve-sql/trouve/executor/internal/plan"
	"github.com/trouve-sql/trouve/executor/internal/store"
	"github.com/trouve-sql/trouve/reason"
)

// Rule decides whether a step may write its target. The zero Rule allows everything.
type Rule struct {
	// Later is nil unless a later run has written the target.
	Later *store.LaterWrite
	// Repeated says that the step belongs to a run that was retried or resumed.
	Repeated bool
}

// CheckRebuild returns an error if the step must not create or replace its target.
func (r Rule) CheckRebuild(step *plan.Step) error {
	switch {
	case r.Later == nil:
		return nil
	case step.HasLedger() && r.Repeated:
		// The table may hold loaded rows that its sources no longer have.
		return r.superseded(step)
	case isDigestOf(r.Later.RebuildDigest, step.Rebuild.Query):
		return nil
	default:
		return r.superseded(step)
	}
}

// CheckLoad returns an error if the step must not run one of its two loads. If the
// load may run but could undo the later run's work, it returns a warning.
func (r Rule) CheckLoad(step *plan.Step, load *plan.Case) (warning string, err error) {
	if r.Later == nil {
		return "", nil
	}
	laterDigest := r.Later.LoadDigest
	if load == &step.LoadIfEmpty {
		laterDigest = r.Later.RebuildDigest // An empty table is loaded with the rebuild query.
	}
	switch {
	case isDigestOf(laterDigest, load.Query), step.GetIncremental().GetAnyOrder():
		return "", nil
	case r.Repeated:
		return "", r.superseded(step)
	default:
		// Users backfill with several runs at once, each with its own vars.
		return fmt.Sprintf("the later run %s has written %s already, so this load may put older values over newer ones",
			r.Later.RunID, step.Target), nil
	}
}

// CheckEveryCase returns an error if the step is sure to be refused, whatever the state
// of the warehouse.
func (r Rule) CheckEveryCase(step *plan.Step) error {
	for _, load := range []*plan.Case{&step.Load, &step.LoadIfEmpty} {
		if len(load.Write) == 0 {
			continue
		}
		if _, err := r.CheckLoad(step, load); err == nil {
			return nil
		}
	}
	return r.CheckRebuild(step)
}

// isDigestOf reports whether the later run's digest is that of a query. A run that an
// earlier version of Trouve stored has no digests, and so matches no query.
func isDigestOf(laterDigest string, query plan.Query) bool {
	return laterDigest != "" && laterDigest == query.Digest()
}

func (r Rule) superseded(step *plan.Step) error {
	return failure.New(reason.Superseded, "the later run %s has written %s, and this run would undo that; start a new run",
		r.Later.RunID, step.Target)
}
