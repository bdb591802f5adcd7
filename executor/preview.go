package executor

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/trouve-sql/trouve/executor/internal/plan"
	"github.com/trouve-sql/trouve/executor/internal/runner"
	"github.com/trouve-sql/trouve/internal/config/envfile"
	"github.com/trouve-sql/trouve/internal/rpcerr"
	"github.com/trouve-sql/trouve/internal/snowflake"
	"github.com/trouve-sql/trouve/internal/sql/sqlname"
	trouvev1 "github.com/trouve-sql/trouve/proto/trouve/v1"
)

const (
	defaultPreviewRows = 20
	maxPreviewRows     = 1000
)

// Preview implements [trouvev1.ExecutorServiceServer].
func (s *Service) Preview(ctx context.Context, request *trouvev1.PreviewRequest) (*trouvev1.PreviewResponse, error) {
	checked, environment, err := s.checkPlan(ctx, request.GetPlan())
	if err != nil {
		return nil, err
	}
	step, query, err := previewQuery(checked, request)
	if err != nil {
		return nil, err
	}
	limit := int(min(cmp.Or(request.GetLimit(), defaultPreviewRows), maxPreviewRows))

	dialer := snowflake.NewDialer(func(ctx context.Context) (envfile.Login, error) { return environment.Login(ctx, s.config.Sandbox) })
	defer dialer.Close()
	session, err := dialer.Open(ctx, step.Session(`{"app":"trouve","preview":true}`, s.config.Interactive))
	if err != nil {
		return nil, warehouseStatus(ctx, err)
	}
	defer session.Close()
	result, err := session.Query(ctx, fmt.Sprintf("SELECT * FROM (%s) LIMIT %d", query, limit+1))
	if err != nil {
		return nil, warehouseStatus(ctx, err)
	}
	return previewResponse(result, limit), nil
}

func previewQuery(p *plan.Plan, request *trouvev1.PreviewRequest) (step *plan.Step, query string, err error) {
	name, err := sqlname.Parse(request.GetTrouve())
	if err != nil {
		return nil, "", rpcerr.InvalidField("trouve", "%v", err)
	}
	i := slices.IndexFunc(p.Steps, func(s plan.Step) bool { return s.Trouve.Key() == name.Key() && s.GetQuery() != "" })
	switch {
	case request.GetLimit() < 0:
		return nil, "", rpcerr.InvalidField("limit", "cannot be negative")
	case i < 0:
		return nil, "", rpcerr.InvalidField("trouve", "the plan does not build %s; select a table or a view", name)
	case !request.GetIncremental():
		return &p.Steps[i], p.Steps[i].GetQuery(), nil
	case p.Steps[i].GetIncremental().GetQuery() == "":
		return nil, "", rpcerr.InvalidField("incremental", "%s is not incremental, so it has only its rebuild query", name)
	default:
		return &p.Steps[i], p.Steps[i].GetIncremental().GetQuery(), nil
	}
}

func previewResponse(result *snowflake.Result, limit int) *trouvev1.PreviewResponse {
	response := &trouvev1.PreviewResponse{QueryId: result.QueryID, Truncated: len(result.Rows) > limit}
	for _, column := range result.Columns {
		response.Columns = append(response.Columns, &trouvev1.ResultColumn{Name: column.Name, Type: column.Type.String()})
	}
	for _, cells := range result.Rows[:min(len(result.Rows), limit)] {
		row := &trouvev1.ResultRow{Cells: make([]*trouvev1.ResultCell, len(cells))}
		for i, cell := range cells {
			if row.Cells[i] = (&trouvev1.ResultCell{}); cell.Valid {
				row.Cells[i].Text = new(strings.ToValidUTF8(cell.String, "?"))
			}
		}
		response.Rows = append(response.Rows, row)
	}
	return response
}

func warehouseStatus(ctx context.Context, err error) error {
	if ctx.Err() != nil {
		return status.FromContextError(ctx.Err()).Err()
	}
	failure, code := runner.Describe(err), codes.FailedPrecondition
	if failure.GetReason() == "WAREHOUSE_UNAVAILABLE" {
		code = codes.Unavailable
	}
	return rpcerr.WithMetadata(code, failure.GetReason(), err.Error(), map[string]string{
		"error_number": strconv.Itoa(int(failure.GetErrorNumber())), "sql_state": failure.GetSqlState(), "query_id": failure.GetQueryId(),
	})
}
