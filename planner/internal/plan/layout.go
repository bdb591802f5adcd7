package plan

import (
	"context"
	"fmt"

	"github.com/trouve-sql/trouve/internal/limits"
	"github.com/trouve-sql/trouve/internal/sql/sqlname"
	"github.com/trouve-sql/trouve/planner/internal/diag"
	"github.com/trouve-sql/trouve/planner/internal/project"
	"github.com/trouve-sql/trouve/planner/internal/routing"
	"github.com/trouve-sql/trouve/planner/internal/selector"
	trouvev1 "github.com/trouve-sql/trouve/proto/trouve/v1"
	"github.com/trouve-sql/trouve/reason"
)

// request is what the two kinds of request share.
type request interface {
	GetEnvironment() *trouvev1.Environment
	GetTrouves() []*trouvev1.Trouve
	GetSelect() []string
	GetExclude() []string
}

// layout is a project, selected and routed.
type layout struct {
	*project.Project
	report   diag.Report // on the request itself
	router   routing.Router
	selected []bool
	targets  []sqlname.Name
	unrouted map[int]error // why a node has no target, and keeps its logical name
}

func newLayout(ctx context.Context, req request) (*layout, error) {
	l := &layout{unrouted: map[int]error{}}
	if len(req.GetTrouves()) > limits.Trouves {
		l.report.Error(diag.Field("trouves"), reason.LimitExceeded,
			fmt.Sprintf("the request has more Trouves than the limit of %d", limits.Trouves), "split the project")
		return nil, InvalidError(l.report.Errors)
	}
	var err error
	if l.Project, err = project.Link(ctx, req.GetTrouves()); err != nil {
		return nil, err
	}
	l.targets = make([]sqlname.Name, len(l.Trouves))
	for node, t := range l.Trouves {
		l.targets[node] = t.Name
	}
	if l.selected, err = selector.Select(ctx, l.targets, l.Graph, req.GetSelect(), req.GetExclude(), &l.report); err != nil {
		return nil, err
	}
	l.router = routing.New(req.GetEnvironment(), &l.report)
	l.route()
	return l, nil
}

// invalid returns the error that lists every error so far, or nil.
func (l *layout) invalid() error {
	list := append(InvalidError(nil), l.report.Errors...)
	for _, t := range l.Trouves {
		list = append(list, t.Report.Errors...)
	}
	if len(list) == 0 {
		return nil
	}
	diag.Sort(list)
	return list
}

// warnings returns the warnings about the request and the selected Trouves.
func (l *layout) warnings() []*trouvev1.Diagnostic {
	list := append([]*trouvev1.Diagnostic(nil), l.report.Warnings...)
	for node, t := range l.Trouves {
		if l.selected[node] {
			list = append(list, t.Report.Warnings...)
		}
	}
	diag.Sort(list)
	return list
}

// selection returns the selected nodes, in dependency order.
func (l *layout) selection() []int { return keep(l.Order, l.selected) }

// keep returns the nodes that are marked.
func keep(nodes []int, marks []bool) []int {
	kept := make([]int, 0, len(nodes))
	for _, node := range nodes {
		if marks[node] {
			kept = append(kept, node)
		}
	}
	return kept
}
