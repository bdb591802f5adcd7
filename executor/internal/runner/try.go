package runner

import (
	"context"
	"strings"
	"time"

	"google.golang.org/protobuf/types/known/durationpb"

	"github.com/trouve-sql/trouve/executor/internal/store"
	"github.com/trouve-sql/trouve/internal/snowflake"
	trouvev1 "github.com/trouve-sql/trouve/proto/trouve/v1"
)

const (
	kindBuild   = trouvev1.StatementKind_STATEMENT_KIND_BUILD
	kindStage   = trouvev1.StatementKind_STATEMENT_KIND_STAGE
	kindWrite   = trouvev1.StatementKind_STATEMENT_KIND_WRITE
	kindCleanup = trouvev1.StatementKind_STATEMENT_KIND_CLEANUP
	kindInspect = trouvev1.StatementKind_STATEMENT_KIND_INSPECT
	kindPrepare = trouvev1.StatementKind_STATEMENT_KIND_PREPARE
	kindLedger  = trouvev1.StatementKind_STATEMENT_KIND_LEDGER

	maxEventSQL      = 4 << 10
	rollbackPatience = 5 * time.Second
)

// try is one go at a step, on a session of its own: it inherits no state, and is
// sure to see all that was committed before it began.
type try struct {
	*step
	session *snowflake.Session

	inTransaction bool       // BEGIN was sent, and no end of it has been acknowledged
	inDoubt       bool       // a statement got no answer, and may still be running
	cleanup       *statement // drops the staging table, once that may exist
}

// statement is SQL to send: the plan's, or the executor's own.
type statement struct {
	sql      string
	kind     trouvev1.StatementKind
	index    *int32 // its place in the plan's step
	describe bool   // get its columns without running it
}

// try logs in, clears what earlier sessions left, calls do, and cleans up.
func (s *step) try(ctx context.Context, do func(context.Context, *try) error) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	session, err := s.dialer.Open(ctx, s.spec.Session(s.tag(s.spec.GetTrouve()), s.Interactive))
	if err != nil {
		return err
	}
	s.outage.Store(false)
	if s.dialer.Shared() {
		s.toldShared.Do(func() {
			s.warn("ONE_SESSION", "the account does not let a browser login be cached, so steps share one session and run one at a time; set ALLOW_ID_TOKEN on the account, or log in with a key pair")
		})
	}

	t := &try{step: s, session: session}
	defer t.close()
	for len(s.leftovers) > 0 {
		if err := takeOver(ctx, t, session.ID(), s.leftovers[0]); err != nil {
			return err
		}
		s.lease.Forget(s.leftovers[0].ID)
		s.leftovers = s.leftovers[1:]
	}
	s.lease.Remember(t.footprint())
	return do(ctx, t)
}

// complete is the whole of a step. What an earlier try has done is not repeated.
func complete(ctx context.Context, t *try) error {
	if !t.written && len(t.spec.GetStatements()) > 0 {
		if err := t.write(ctx); err != nil {
			return err
		}
	}
	if err := t.test(ctx); err != nil {
		return err
	}
	if t.verdict == nil {
		if err := t.lease.fence(); err != nil { // so that events show the write before any dependent
			return err
		}
		t.release()
	}
	return t.measure()
}

func (t *try) footprint() store.Session {
	return store.Session{ID: t.session.ID(), Environment: t.plan.GetEnvironment(), Role: t.spec.GetRole(), Staging: t.spec.Staging.String()}
}

// close leaves the warehouse clean if it can. If not, the session becomes a
// leftover, for the next one to clear.
func (t *try) close() {
	// A write that got no answer may yet arrive, and after a ROLLBACK it would
	// commit by itself. Such a session is left for the next one to abort.
	if t.inTransaction && !t.inDoubt {
		// This is sent even without the lease, since it frees locks and writes nothing.
		ctx, cancel := context.WithTimeout(context.WithoutCancel(t.lease.held), rollbackPatience)
		_, err := t.send(ctx, statement{sql: "ROLLBACK", kind: kindLedger})
		t.inTransaction = err != nil
		cancel()
	}
	// DDL would commit an open transaction, so the DROP waits for a known state.
	clean := !t.inTransaction && !t.inDoubt
	if clean && t.cleanup != nil {
		ctx, cancel := t.committed()
		_, err := t.do(ctx, *t.cleanup)
		clean = err == nil
		cancel()
	}
	if clean {
		t.lease.Forget(t.session.ID())
	} else {
		t.lease.Remember(t.footprint())
		t.leftovers = append(t.leftovers, t.footprint())
	}
	t.logouts.Go(t.session.Close)
}

// committed returns the context for work that has to be seen through even if
// the run is told to stop: it then has a grace period.
func (t *try) committed() (context.Context, context.CancelFunc) {
	ctx, cancel := context.WithCancel(t.lease.held)
	unwatch := context.AfterFunc(t.lease.wanted, func() {
		_ = sleep(ctx, grace)
		cancel()
	})
	return ctx, func() { unwatch(); cancel() }
}

// planned returns the plan's statement of a kind for a case.
func (t *try) planned(kind trouvev1.StatementKind, when trouvev1.When) statement {
	i := t.spec.Positions(kind, when)[0]
	return statement{sql: t.spec.GetStatements()[i].GetSql(), kind: kind, index: new(int32(i))}
}

// query runs a statement of the executor's own.
func (t *try) query(ctx context.Context, kind trouvev1.StatementKind, sql string) (*snowflake.Result, error) {
	return t.do(ctx, statement{sql: sql, kind: kind})
}

// columns returns the columns of a table, or of a query in parentheses.
func (t *try) columns(ctx context.Context, from string) ([]snowflake.Column, error) {
	result, err := t.do(ctx, statement{sql: "SELECT * FROM " + from, kind: kindInspect, describe: true})
	if err != nil {
		return nil, err
	}
	return result.Columns, nil
}

// do sends a statement, after checking the lease if it could change anything.
func (t *try) do(ctx context.Context, s statement) (*snowflake.Result, error) {
	if s.kind != kindInspect {
		if err := t.lease.fence(); err != nil {
			return nil, err
		}
	}
	return t.send(ctx, s)
}

// send runs a statement and reports it.
func (t *try) send(ctx context.Context, s statement) (*snowflake.Result, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	run := t.session.Query
	if s.describe {
		run = t.session.Describe
	}
	endSpan := t.telemetry.statementStarted(ctx, s.kind)
	began := time.Now()
	result, err := run(ctx, s.sql)
	t.inDoubt = t.inDoubt || !answered(err)

	report := &trouvev1.StatementResult{Trouve: t.spec.GetTrouve(), Kind: s.kind, Index: s.index, Duration: durationpb.New(time.Since(began))}
	if s.index == nil {
		report.Sql = strings.ToValidUTF8(s.sql[:min(len(s.sql), maxEventSQL)], "")
	}
	switch {
	case err == nil:
		report.QueryId = result.QueryID
	case ctx.Err() != nil:
		report.Error = fail("CANCELLED", "the statement was stopped").Failure
	default:
		report.Error = Describe(err)
		report.QueryId = report.GetError().GetQueryId()
	}
	endSpan(report)
	t.lease.Emit(&trouvev1.Event{Detail: &trouvev1.Event_StatementFinished{StatementFinished: report}})
	if report.GetQueryId() != "" && (s.kind == kindBuild || s.kind == kindStage || s.kind == kindWrite) {
		t.link(report.GetQueryId())
	}
	return result, err
}

func (t *try) link(queryID string) {
	t.record.QueryIds = append(t.record.QueryIds, queryID)
	if url := snowflake.QueryURL(*t.lastLogin.Load(), queryID); url != "" {
		t.record.QueryUrls = append(t.record.QueryUrls, url)
	}
}
