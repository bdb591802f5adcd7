package check

import (
	"slices"

	"github.com/trouve-sql/trouve/internal/snowflake"
	"github.com/trouve-sql/trouve/internal/sql/sqlname"
	trouvev1 "github.com/trouve-sql/trouve/proto/trouve/v1"
)

// needs is what the steps that share a role and a warehouse rely on.
type needs struct {
	options    snowflake.Options
	schemas    []sqlname.Name   // one target in each schema that they write to
	sources    []sqlname.Name   // what they read, and the plan does not build
	roots      []*trouvev1.Step // those that read nothing that the plan builds
	dependents []*trouvev1.Step // the others that build something
}

// needsOf groups a plan's needs by session, in the order of first use. A plan
// with no steps still needs the environment's own login.
func needsOf(plan *trouvev1.Plan, nodes []*trouvev1.GraphNode) []needs {
	graph, built := map[string]*trouvev1.GraphNode{}, map[string]bool{}
	for _, node := range nodes {
		graph[node.GetTrouve()] = node
	}
	for _, step := range plan.GetSteps() {
		built[step.GetTrouve()] = len(step.GetStatements()) > 0
	}
	// readAt returns the name at which the plan reads a Trouve that it does not build.
	readAt := func(trouve string) string {
		if slices.Contains(plan.GetLogicalReads(), trouve) {
			return trouve
		}
		return graph[trouve].GetTarget()
	}

	var all []needs
	for _, step := range plan.GetSteps() {
		options := snowflake.Options{Role: step.GetRole(), Warehouse: step.GetWarehouse(), Interactive: true}
		i := slices.IndexFunc(all, func(n needs) bool { return n.options == options })
		if i < 0 {
			i = len(all)
			all = append(all, needs{options: options})
		}
		n := &all[i]
		if !built[step.GetTrouve()] {
			n.read(step.GetTarget())
			continue
		}
		n.write(step.GetTarget())
		for _, source := range graph[step.GetTrouve()].GetUndeclaredSources() {
			n.read(source)
		}
		root := true
		for _, upstream := range graph[step.GetTrouve()].GetDependsOn() {
			if built[upstream] {
				root = false
			} else {
				n.read(readAt(upstream))
			}
		}
		if root {
			n.roots = append(n.roots, step)
		} else {
			n.dependents = append(n.dependents, step)
		}
	}
	if all == nil {
		return []needs{{options: snowflake.Options{Interactive: true}}}
	}
	return all
}

func (n *needs) read(source string) {
	if name, err := sqlname.Parse(source); err == nil && !slices.Contains(n.sources, name) {
		n.sources = append(n.sources, name)
	}
}

func (n *needs) write(target string) {
	name, err := sqlname.Parse(target)
	sameSchema := func(other sqlname.Name) bool {
		return other.Database.Value() == name.Database.Value() && other.Schema.Value() == name.Schema.Value()
	}
	if err == nil && !slices.ContainsFunc(n.schemas, sameSchema) {
		n.schemas = append(n.schemas, name)
	}
}
