package runner

import (
	"context"
	"strings"

	"github.com/trouve-sql/trouve/executor/internal/columns"
	"github.com/trouve-sql/trouve/internal/text/words"
	trouvev1 "github.com/trouve-sql/trouve/proto/trouve/v1"
)

// test runs the data tests that no earlier try has run, and gives the step its
// verdict. Its error is one that kept a test from having a result.
func (t *try) test(ctx context.Context) error {
	for _, test := range t.spec.GetTests()[len(t.record.GetTests()):] {
		result := &trouvev1.TestResult{Trouve: test.GetTrouve(), Name: test.GetName()}
		var err error
		switch result.FailingRows, result.QueryId, err = t.count(ctx, test.GetSql()); {
		case refused(err):
			result.Error = Describe(err)
			result.QueryId = result.GetError().GetQueryId()
		case err != nil:
			return err
		}
		result.Passed = err == nil && result.GetFailingRows() == 0
		t.record.Tests = append(t.record.Tests, result)
		t.lease.Emit(&trouvev1.Event{Detail: &trouvev1.Event_TestFinished{TestFinished: result}})
	}

	var failed []string
	for _, result := range t.record.GetTests() {
		if result.GetError() != nil {
			failed = append(failed, result.GetName()+" could not run")
		} else if !result.GetPassed() {
			failed = append(failed, result.GetName()+" failed on "+words.Count(result.GetFailingRows(), "row"))
		}
	}
	t.decided = true
	if len(failed) > 0 {
		t.verdict = fail("TEST_FAILED", "%s", strings.Join(failed, "; "))
	}
	return nil
}

// count runs a query for one number.
func (t *try) count(ctx context.Context, sql string) (n int64, queryID string, err error) {
	result, err := t.query(ctx, kindInspect, sql)
	if err != nil {
		return 0, "", err
	}
	numbers, err := result.Ints(1)
	if err != nil {
		return 0, result.QueryID, err
	}
	return numbers[0], result.QueryID, nil
}

// measure counts the rows of a target that has been written, and warns of what
// later loads or readers may trip over.
func (t *try) measure() error {
	if !t.written {
		return nil
	}
	ctx, cancel := t.committed()
	defer cancel()

	if t.spec.GetType() == trouvev1.TrouveType_TROUVE_TYPE_TABLE {
		rows, _, err := t.count(ctx, "SELECT COUNT(*) FROM "+t.spec.Target.String())
		if err != nil {
			return err
		}
		t.record.RowCount = &rows
	}
	if len(t.spec.Declared) > 0 {
		have, err := t.columns(ctx, t.spec.Target.String())
		if err != nil {
			return err
		}
		if changes := columns.DiffNames(columns.Names(have), t.spec.Declared, "the declared columns"); len(changes) > 0 {
			t.warn("UNDECLARED_COLUMNS", "%s", strings.Join(changes, "; "))
		}
	}
	if t.record.GetMode() != trouvev1.StepMode_STEP_MODE_REBUILD {
		return nil
	}
	problem, err := t.checkKeys(t.lease.wanted, t.spec.Target)
	if problem != nil {
		t.warn(problem.GetReason(), "incremental runs will fail on rows like these: %s", problem.GetMessage())
	}
	return err
}
