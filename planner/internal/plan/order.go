package plan

import (
	"context"
	"slices"

	"github.com/trouve-sql/trouve/planner/internal/graph"
	trouvev1 "github.com/trouve-sql/trouve/proto/trouve/v1"
)

// arrange turns the drafts into steps: it gives each test a step to run in,
// each step its dependencies, and the steps an order.
func (b *builder) arrange(ctx context.Context) ([]*trouvev1.Step, []*trouvev1.Collision, error) {
	hasStep := make([]bool, len(b.drafts))
	for node, d := range b.drafts {
		hasStep[node] = d.step != nil
	}
	if b.testsOnly() {
		order := keep(b.Order, hasStep)
		for _, node := range order {
			for _, test := range b.drafts[node].tests {
				b.host(node, test)
			}
		}
		return b.steps(order), nil, nil
	}

	waits, order := b.placeTests(ctx, hasStep)
	for node, d := range b.drafts { // a source whose tests have all moved has nothing left to do
		hasStep[node] = len(d.step.GetStatements())+len(d.step.GetTests()) > 0
	}
	subset := waits.Subset(order, hasStep)
	order = keep(order, hasStep)
	collisions, previous := b.collide(order)
	for _, node := range order {
		step := b.drafts[node].step
		step.DependsOn = b.Names(subset.Nearest(waits[node]))
		if earlier, ok := previous[node]; ok {
			step.RunsAfter = []string{b.Trouves[earlier].String()}
		}
	}
	return b.steps(order), collisions, ctx.Err()
}

// placeTests runs each test in the last step of those that it needs: its
// Trouve's, and those of what it reads. That is its Trouve's own, unless waiting
// there would close a cycle. It returns the dependencies among the steps, and
// an order of all nodes that agrees with them.
func (b *builder) placeTests(ctx context.Context, hasStep []bool) (graph.Graph, []int) {
	subset := b.Graph.Subset(b.Order, hasStep)
	nearest := func(nodes []int) []int {
		if len(nodes) == 0 || ctx.Err() != nil || !b.spend(0) {
			return nil
		}
		nodes = subset.Nearest(nodes)
		for _, node := range nodes {
			b.spend(len(b.Trouves[node].String()))
		}
		return nodes
	}
	waits, wishes := make(graph.Graph, len(b.drafts)), make(graph.Graph, len(b.drafts))
	for _, node := range keep(b.Order, hasStep) {
		waits[node] = nearest(b.Graph[node])
		wishes[node] = slices.Clip(waits[node])
		for i := range b.drafts[node].tests {
			test := &b.drafts[node].tests[i]
			test.reads = nearest(test.reads)
			wishes[node] = append(wishes[node], test.reads...)
		}
	}

	order := b.orderBy(wishes)
	rank := ranks(order)
	for _, node := range order {
		for _, test := range b.drafts[node].tests {
			needs := append([]int{node}, test.reads...)
			last := slices.MaxFunc(needs, func(x, y int) int { return rank[x] - rank[y] })
			waits[last] = append(waits[last], slices.DeleteFunc(needs, func(n int) bool { return n == last })...)
			b.host(last, test)
		}
	}
	return waits, order
}

// orderBy returns an order that follows every edge of wishes which is on no
// cycle, and within a cycle follows the builds.
func (b *builder) orderBy(wishes graph.Graph) []int {
	order, rank := make([]int, 0, len(wishes)), ranks(b.Order)
	for _, component := range wishes.Components() {
		slices.SortFunc(component, func(x, y int) int { return rank[x] - rank[y] })
		order = append(order, component...)
	}
	return order
}

// ranks returns the position of each node in an order of them all.
func ranks(order []int) []int {
	rank := make([]int, len(order))
	for i, node := range order {
		rank[node] = i
	}
	return rank
}

func (b *builder) host(node int, test draftTest) {
	step := b.drafts[node].step
	step.Tests = append(step.Tests, test.PlannedTest)
}

func (b *builder) steps(order []int) []*trouvev1.Step {
	steps := make([]*trouvev1.Step, len(order))
	for i, node := range order {
		steps[i] = b.drafts[node].step
	}
	return steps
}
