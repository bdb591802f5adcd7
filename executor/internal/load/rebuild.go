package load

import (
	"context"
	"fmt"

	"github.com/trouve-sql/trouve/executor/internal/failure"
	"github.com/trouve-sql/trouve/executor/internal/ledger"
	"github.com/trouve-sql/trouve/executor/internal/plan"
	"github.com/trouve-sql/trouve/internal/snowflake"
	trouvev1 "github.com/trouve-sql/trouve/proto/trouve/v1"
)

// rebuildWithoutLedger creates or replaces a plain table or a view. That is safe to
// repeat, so it needs no ledger. It does not look at the target first, as a change of
// type is rare and Snowflake reports it.
func (l *Loader) rebuildWithoutLedger(ctx context.Context) (*Write, error) {
	if err := l.Order.CheckRebuild(l.Step); err != nil {
		return nil, err
	}
	write := &Write{Mode: trouvev1.StepMode_STEP_MODE_REBUILD, Reason: trouvev1.ModeReason_MODE_REASON_CONFIGURED}
	l.Report.SetMode(write.Mode, write.Reason)
	buildErr := l.build(ctx)
	if buildErr == nil {
		return write, nil
	}
	if !snowflake.Is(buildErr, snowflake.WrongObjectType) {
		return nil, buildErr
	}

	found, err := l.lookUpTarget(ctx)
	if err != nil {
		return nil, err
	}
	otherKind := view
	if l.Step.GetType() == trouvev1.TrouveType_TROUVE_TYPE_VIEW {
		otherKind = table
	}
	if found.kind != otherKind {
		return nil, buildErr // The name belongs to something else, such as a stream.
	}
	write.Reason = trouvev1.ModeReason_MODE_REASON_TYPE_CHANGED
	l.Report.SetMode(write.Mode, write.Reason)
	if err := l.changeType(ctx); err != nil {
		return nil, err
	}
	return write, nil
}

// rebuild creates or replaces an incremental table. DDL cannot join a transaction, so
// the ledger first gets a claim. Without it, a retry after a crash would find a table
// and no entry, and would add the same rows again.
func (l *Loader) rebuild(ctx context.Context, state targetState, why trouvev1.ModeReason) (*Write, error) {
	if err := l.Order.CheckRebuild(l.Step); err != nil {
		return nil, err
	}
	claim := ledger.Entry{Mode: trouvev1.StepMode_STEP_MODE_REBUILD, Reason: why}
	l.Report.SetMode(claim.Mode, claim.Reason)
	if err := l.commitClaim(ctx, state, claim); err != nil {
		return nil, err
	}

	build := l.build
	if state.Object.kind == view {
		build = l.changeType
	}
	if err := build(ctx); err != nil {
		if snowflake.Refused(err) && state.Ledger.Entry == nil {
			// Nothing was ever built under this claim, so it is withdrawn. If that fails,
			// the claim stays, which only costs each later load one more look-up.
			_, _ = l.runOnLedger(ctx, l.Ledger.Delete())
		}
		return nil, err
	}

	ctx, cancel := l.Conn.GraceContext()
	defer cancel()
	if _, err := l.runOnLedger(ctx, l.Ledger.FinishRebuild()); err != nil {
		return nil, err
	}
	return writeOf(claim), nil
}

// commitClaim puts the claim in the place of any entry that the step has.
func (l *Loader) commitClaim(ctx context.Context, state targetState, claim ledger.Entry) error {
	if err := l.beginAtVersion(ctx, state); err != nil {
		return err
	}
	if state.Ledger.Entry != nil {
		if _, err := l.runOnLedger(ctx, l.Ledger.Delete()); err != nil {
			return err
		}
	}
	if err := l.addEntry(ctx, state, claim, nil); err != nil {
		return err
	}
	return l.Conn.Commit(ctx)
}

func (l *Loader) build(ctx context.Context) error {
	phases := &l.Step.Rebuild
	values := l.Step.SlotValues()
	if err := l.stageAndCheck(ctx, phases, values); err != nil {
		return err
	}
	if err := l.runFirstBuild(ctx, phases, values); err != nil {
		return err
	}
	return RunAll(ctx, l.Conn, phases.Build[1:], values)
}

// runFirstBuild runs the first statement of a Build phase, from which on the target
// counts as written.
func (l *Loader) runFirstBuild(ctx context.Context, phases *plan.Case, values plan.SlotValues) error {
	hadNoEffect := l.Report.WriteBegins()
	_, err := l.Conn.Run(ctx, phases.Build[0].Fill(values))
	if snowflake.Refused(err) {
		hadNoEffect()
	}
	return err
}

// changeType puts a table in the place of a view, or the reverse. The old object is
// dropped only once the new one stands beside it, under the staging name.
func (l *Loader) changeType(ctx context.Context) error {
	phases := &l.Step.ChangeType
	values := l.Step.SlotValues()
	if err := l.stageAndCheck(ctx, phases, values); err != nil {
		return err
	}

	// The first statement drops the old object, which leaves the name vacant. So a cancel
	// waits for the rest.
	ctx, cancel := l.Conn.GraceContext()
	defer cancel()
	if err := l.runFirstBuild(ctx, phases, values); err != nil {
		return err
	}
	err := RunAll(ctx, l.Conn, phases.Build[1:], values)
	if !snowflake.Refused(err) {
		return err
	}
	l.Conn.SetCleanup(nil) // The cleanup would drop the only object that is left.
	described := failure.Describe(err)
	described.Message += fmt.Sprintf("\nThe old object has been dropped. The new one is kept as %s; rename or drop it.", l.Step.Staging)
	return &failure.Error{Failure: described}
}
