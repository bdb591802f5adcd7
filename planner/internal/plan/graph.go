package plan

import (
	"context"

	trouvev1 "github.com/trouve-sql/trouve/proto/trouve/v1"
)

// Graph answers a GetGraph request. Its error is [InvalidError] or that of ctx.
func Graph(ctx context.Context, req *trouvev1.GetGraphRequest) (*trouvev1.GetGraphResponse, error) {
	l, err := newLayout(ctx, req)
	if err != nil {
		return nil, err
	}
	if err := l.invalid(); err != nil {
		return nil, err
	}
	order := l.selection()
	response := &trouvev1.GetGraphResponse{Nodes: make([]*trouvev1.GraphNode, len(order))}
	for i, node := range order {
		t := l.Trouves[node]
		response.Nodes[i] = &trouvev1.GraphNode{
			Trouve: t.String(), Target: l.targets[node].String(), Type: t.Type, Pandas: t.Pandas,
			DependsOn: l.Names(l.Graph[node]), UndeclaredSources: l.undeclared(node),
		}
		if t.Load != nil {
			response.Nodes[i].IncrementalMode = t.Load.Mode
		}
	}
	response.Collisions, _ = l.collide(order)
	response.Warnings = l.warnings()
	return response, nil
}

// undeclared names the tables outside the project that a node reads.
func (l *layout) undeclared(node int) []string {
	var names []string
	for _, read := range l.ExternalReads[node] {
		database, schema := l.router.Session(l.Trouves[node].Name)
		if l.Trouves[node].IsView() && read.At.Field == "sql" {
			database, schema = l.targets[node].Database, l.targets[node].Schema
		}
		name := complete(read, database, schema)
		if _, declared := l.Lookup(name); !declared {
			names = append(names, name.String())
		}
	}
	return names
}
