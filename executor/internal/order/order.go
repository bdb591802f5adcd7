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
	// Repeated says that the step's run was retried or resumed, or that the step was
	// taken over from another executor.
	Repeated bool
	// ReplacedUpstream names a table that the step reads, directly or not, and that a
	// later run has replaced by another query. ReplacedBy is that run. They are only
	// set for a step whose loads may run in any order.
	ReplacedUpstream, ReplacedBy string
}

// CheckRebuild returns an error if the step must not create or replace its target.
func (r Rule) CheckRebuild(step *plan.Step) error {
	switch {
	case r.ReplacedUpstream != "":
		return r.upstreamReplaced()
	case r.Later == nil:
		return nil
	case step.HasLedger() && r.Repeated:
		// The table may hold loaded rows that its sources no longer have.
		return r.superseded(step)
	case r.Later.Incremental && !step.HasLedger():
		// The table has become incremental since, so the same holds.
		return r.superseded(step)
	case isDigestOf(r.Later.RebuildDigest, step.Rebuild.Query):
		return nil
	default:
		return r.superseded(step)
	}
}

// CheckLoad returns an error if the step must not run one of its two loads. If the
// load may run but could clash with the later run's work, it returns a warning.
func (r Rule) CheckLoad(step *plan.Step, load *plan.Case) (warning string, err error) {
	if r.ReplacedUpstream != "" {
		return "", r.upstreamReplaced()
	}
	if r.Later == nil {
		return "", nil
	}
	laterDigest := r.Later.RebuildDigest
	if load.UsesLoadQuery {
		laterDigest = r.Later.LoadDigest
	}
	anyOrder := step.GetIncremental().GetAnyOrder()
	switch {
	case isDigestOf(laterDigest, load.Query):
		return "", nil
	case anyOrder && !r.Later.RebuiltInFull:
		return "", nil
	case anyOrder && r.Repeated:
		return "", failure.New(reason.Superseded, "a later run has rebuilt %s, so it may have this load's rows already; "+
			"if it lacks them, start a new run", step.Target)
	case r.Repeated:
		return "", r.superseded(step)
	}

	// This is a first attempt. Users backfill with several runs at once, each with its vars.
	if anyOrder {
		return fmt.Sprintf("a later run has rebuilt %s, so it may have this load's rows already", step.Target), nil
	}
	return fmt.Sprintf("the later run %s has written %s already, so this load may put older values over newer ones",
		r.Later.RunID, step.Target), nil
}

// CheckEveryCase returns an error if the step is sure to be refused, whatever the state
// of the warehouse.
func (r Rule) CheckEveryCase(step *plan.Step) error {
	err := r.CheckRebuild(step)
	for _, load := range []*plan.Case{&step.LoadIfEmpty, &step.Load} {
		if err != nil && len(load.Write) > 0 {
			_, err = r.CheckLoad(step, load)
		}
	}
	return err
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

func (r Rule) upstreamReplaced() error {
	return failure.New(reason.Superseded, "the later run %s has replaced the upstream %s by another query, "+
		"so this step would write that run's rows and not its own; start a new run", r.ReplacedBy, r.ReplacedUpstream)
}
