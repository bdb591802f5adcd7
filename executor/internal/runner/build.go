package runner

import (
	"context"
	"fmt"

	"github.com/trouve-sql/trouve/internal/snowflake"
	trouvev1 "github.com/trouve-sql/trouve/proto/trouve/v1"
)

// write gives the target this run's rows.
func (t *try) write(ctx context.Context) error {
	if err := t.ensureSchema(ctx, t.spec.Target); err != nil {
		return err
	}
	if t.spec.GetIncremental() != nil {
		if err := t.ensureSchema(ctx, t.spec.Ledger); err != nil {
			return err
		}
		return t.writeOnce(ctx)
	}

	// A plain table or view needs no ledger: its one statement can be repeated.
	t.record.Mode, t.record.ModeReason = trouvev1.StepMode_STEP_MODE_REBUILD, trouvev1.ModeReason_MODE_REASON_CONFIGURED
	err := t.build(ctx)
	t.written = err == nil
	return err
}

// build creates or replaces the target.
func (t *try) build(ctx context.Context) error {
	_, err := t.do(ctx, t.planned(kindBuild, t.spec.BuildCase()))
	if snowflake.Is(err, snowflake.WrongObjectType) {
		t.record.ModeReason = trouvev1.ModeReason_MODE_REASON_TYPE_CHANGED
		return t.replaceOtherKind(ctx)
	}
	return err
}

// replaceOtherKind puts a table in the place of a view, or the reverse, which OR
// REPLACE cannot do. The old object goes only once the new one stands beside it.
func (t *try) replaceOtherKind(ctx context.Context) error {
	wanted, old := table, view
	if t.spec.GetType() == trouvev1.TrouveType_TROUVE_TYPE_VIEW {
		wanted, old = view, table
	}
	staging, target := t.spec.Staging, t.spec.Target

	t.cleanup = &statement{sql: fmt.Sprintf("DROP %s IF EXISTS %s", wanted, staging), kind: kindCleanup}
	if _, err := t.query(ctx, kindBuild, fmt.Sprintf("CREATE OR REPLACE %s %s AS (%s)", wanted, staging, t.spec.GetQuery())); err != nil {
		return err
	}

	ctx, cancel := t.committed()
	defer cancel()
	if _, err := t.query(ctx, kindPrepare, fmt.Sprintf("DROP %s IF EXISTS %s", old, target)); err != nil {
		return err
	}
	if _, err := t.query(ctx, kindPrepare, fmt.Sprintf("ALTER %s %s RENAME TO %s", wanted, staging, target)); err != nil {
		return err
	}
	t.cleanup = nil
	return nil
}
