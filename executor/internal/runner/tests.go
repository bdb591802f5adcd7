package runner

import (
	"context"
	"strings"

	"github.com/trouve-sql/trouve/executor/internal/failure"
	"github.com/trouve-sql/trouve/executor/internal/plan"
	"github.com/trouve-sql/trouve/internal/snowflake"
	"github.com/trouve-sql/trouve/internal/text/words"
	trouvev1 "github.com/trouve-sql/trouve/proto/trouve/v1"
	"github.com/trouve-sql/trouve/reason"
)

// runTests runs the data tests that no earlier try has run. A test that fails, or that
// the warehouse refuses, has a result. An error means that a test could not get one.
func (s *step) runTests(ctx context.Context, conn *connection) error {
	finished := len(s.report.record.GetTests())
	for _, test := range s.spec.GetTests()[finished:] {
		query := plan.Inspect(test.GetSql())
		query.Source = test.GetSource()
		failingRows, queryID, err := queryNumber(ctx, conn, query)
		if err != nil && !snowflake.Refused(err) {
			return err
		}

		result := &trouvev1.TestResult{Trouve: test.GetTrouve(), Name: test.GetName(), FailingRows: failingRows, QueryId: queryID}
		if err != nil {
			result.Error = failure.Describe(err)
			result.QueryId = result.GetError().GetQueryId()
		}
		result.Passed = err == nil && failingRows == 0
		s.report.testFinished(result)
	}
	return nil
}

// testFailure returns the failure of a step with these results, or nil if all passed.
func testFailure(results []*trouvev1.TestResult) *trouvev1.Failure {
	var failed []string
	for _, result := range results {
		switch {
		case result.GetError() != nil:
			failed = append(failed, result.GetName()+" could not run")
		case !result.GetPassed():
			failed = append(failed, result.GetName()+" failed on "+words.Count(result.GetFailingRows(), "row"))
		}
	}
	if len(failed) == 0 {
		return nil
	}
	return &trouvev1.Failure{Reason: reason.TestFailed, Message: strings.Join(failed, "; ")}
}

// queryNumber runs a query for one number.
func queryNumber(ctx context.Context, conn *connection, query plan.Statement) (number int64, queryID string, err error) {
	result, err := conn.Run(ctx, query)
	if err != nil {
		return 0, "", err
	}
	numbers, err := result.Ints(1)
	if err != nil {
		return 0, result.QueryID, err
	}
	return numbers[0], result.QueryID, nil
}
