package client

import (
	"context"

	"google.golang.org/grpc"

	trouvev1 "github.com/trouve-sql/trouve/proto/trouve/v1"
)

// Planner calls a planner service. It makes each call once; all are safe to
// repeat.
type Planner struct {
	service trouvev1.PlannerServiceClient
}

// NewPlanner returns a Planner that uses conn.
func NewPlanner(conn grpc.ClientConnInterface) *Planner {
	return &Planner{service: trouvev1.NewPlannerServiceClient(conn)}
}

// Plan turns Trouves into routed SQL. If they have errors, [Diagnostics]
// lists them all.
func (p *Planner) Plan(ctx context.Context, request *trouvev1.PlanRequest) (*trouvev1.Plan, error) {
	response, err := p.service.Plan(ctx, request, largeMessages()...)
	return response.GetPlan(), err
}

// GetGraph returns which Trouve reads which.
func (p *Planner) GetGraph(ctx context.Context, request *trouvev1.GetGraphRequest) (*trouvev1.GetGraphResponse, error) {
	return p.service.GetGraph(ctx, request, largeMessages()...)
}
