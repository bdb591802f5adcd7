package executor_test

import (
	"maps"
	"testing"

	"google.golang.org/genproto/googleapis/rpc/errdetails"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/trouve-sql/trouve/internal/testing/faultproxy"
	trouvev1 "github.com/trouve-sql/trouve/proto/trouve/v1"
	"github.com/trouve-sql/trouve/reason"
)

// previewed is what a test compares of a preview.
type previewed struct {
	FirstColumn []string // with NULL for a cell that has no text
	Truncated   bool
}

func (w *world) preview(request *trouvev1.PreviewRequest) previewed {
	w.Helper()
	request.Trouve = "d.s.t"
	response, err := w.Preview(w.Context(), request)
	w.ok(err)
	if len(response.GetColumns()) == 0 {
		w.Fatal("the preview has no columns")
	}
	got := previewed{Truncated: response.GetTruncated()}
	for _, row := range response.GetRows() {
		text := "NULL"
		if cell := row.GetCells()[0]; cell.Text != nil {
			text = cell.GetText()
		}
		got.FirstColumn = append(got.FirstColumn, text)
	}
	return got
}

func TestPreviewRunsEitherQueryAndWritesNothing(t *testing.T) {
	w := newWorld(t)
	w.sql("create table d.raw.src as select column1::int as id from values (1), (2), (null)")
	plan := w.plan(appending("t", watermarked+" order by id -- end")).GetPlan()

	w.equal("all rows", w.preview(&trouvev1.PreviewRequest{Plan: plan, Limit: 3}),
		previewed{FirstColumn: []string{"1", "2", "NULL"}})
	w.equal("one row", w.preview(&trouvev1.PreviewRequest{Plan: plan, Limit: 1}),
		previewed{FirstColumn: []string{"1"}, Truncated: true})

	incremental := &trouvev1.PreviewRequest{Plan: plan, Trouve: "d.s.t", Incremental: true}
	_, err := w.Preview(t.Context(), incremental)
	w.refused(err, codes.FailedPrecondition, reason.SQLError)
	w.equal("schemas", w.sql("show schemas like 's' in database d"), "")

	w.sql("create schema d.s; create table d.s.t as select 1 as id")
	w.equal("new rows", w.preview(incremental), previewed{FirstColumn: []string{"2"}})
}

func TestPreviewLeavesOutRowsThatAreTooLarge(t *testing.T) {
	w := newWorld(t)
	w.sql("create table d.raw.src as select column1::int as id from values (1), (2)")
	wideRows := w.plan(table("t", "select id, repeat('x', 9000000) as a from d.raw.src order by id")).GetPlan()
	w.equal("two rows of 9 MB", w.preview(&trouvev1.PreviewRequest{Plan: wideRows, Limit: 2}),
		previewed{FirstColumn: []string{"1"}, Truncated: true})

	widerRow := w.plan(table("t", "select repeat('x', 9000000) as a, repeat('y', 9000000) as b")).GetPlan()
	w.equal("one row of 18 MB", w.preview(&trouvev1.PreviewRequest{Plan: widerRow, Limit: 1}), previewed{Truncated: true})
}

func TestPreviewKeepsToItsRowsIfTheLimitHasNoEffect(t *testing.T) {
	w := newWorld(t)
	w.once("LIMIT", func(c *faultproxy.Call) { c.Rewrite("select column1 from values (1), (2), (3), (4)") })
	plan := w.plan(table("t", "select 1 as id")).GetPlan()
	w.equal("rows", w.preview(&trouvev1.PreviewRequest{Plan: plan, Limit: 2}),
		previewed{FirstColumn: []string{"1", "2"}, Truncated: true})
}

func TestPreviewLocatesAnErrorInTheUsersFile(t *testing.T) {
	w := newWorld(t)
	plan := w.plan(table("t", "select 1 as id,\n  2 as as n")).GetPlan()
	plan.Steps[0].QuerySource = &trouvev1.SourceMap{
		File: "d/s/t.sql", Ranges: []*trouvev1.LineRange{{SqlLine: 1, FileLine: 40, Count: 2}},
	}
	_, err := w.Preview(t.Context(), &trouvev1.PreviewRequest{Plan: plan, Trouve: "d.s.t"})
	w.refused(err, codes.FailedPrecondition, reason.SQLError)

	metadata := map[string]string{}
	for _, detail := range status.Convert(err).Details() {
		if info, ok := detail.(*errdetails.ErrorInfo); ok {
			maps.Copy(metadata, info.GetMetadata())
		}
	}
	w.equal("the place of "+err.Error(), metadata["file"]+":"+metadata["line"], "d/s/t.sql:41")
}
