// Package graph holds the algorithms on dependency graphs. Nodes are indexes,
// and every result depends only on the order of the nodes and of their edges.
package graph

import "slices"

// Graph lists, for each node, the nodes that it depends on.
type Graph [][]int

// Reverse returns the graph in which each node lists its dependents.
func (g Graph) Reverse() Graph {
	reversed := make(Graph, len(g))
	for node, parents := range g {
		for _, parent := range parents {
			reversed[parent] = append(reversed[parent], node)
		}
	}
	return reversed
}

// Reach marks the seeds, and the nodes within depth edges of one. A depth of 0
// has no bound.
func (g Graph) Reach(marks []bool, seeds []int, depth int) {
	seen := make([]bool, len(g))
	for distance := 0; len(seeds) > 0 && (depth == 0 || distance <= depth); distance++ {
		var next []int
		for _, node := range seeds {
			if !seen[node] {
				seen[node], marks[node] = true, true
				next = append(next, g[node]...)
			}
		}
		seeds = next
	}
}

// Components returns the strongly connected components, each after those that
// it depends on. In a graph with no cycle that is a topological order.
func (g Graph) Components() [][]int {
	// This is Tarjan's algorithm. A node's number is 0 before its visit, and its height on
	// the stack during it. Once the node is in a component, its number exceeds every height.
	// The components are slices of members, so that they share one allocation.
	var (
		components = make([][]int, 0, len(g))
		members    = make([]int, 0, len(g))
		number     = make([]int, len(g))
		stack      []int
		visit      func(node int) int
	)
	visit = func(node int) (lowest int) {
		if number[node] != 0 {
			return number[node]
		}
		stack = append(stack, node)
		height := len(stack)
		number[node], lowest = height, height
		for _, parent := range g[node] {
			lowest = min(lowest, visit(parent))
		}
		if lowest == height {
			start := len(members)
			members = append(members, stack[height-1:]...)
			stack = stack[:height-1]
			for _, member := range members[start:] {
				number[member] = len(g) + 1
			}
			components = append(components, slices.Clip(members[start:]))
		}
		return lowest
	}
	for node := range g {
		visit(node)
	}
	return components
}

// Cycle returns a shortest path from the least node of a component back to that
// node, with it at both ends. It is nil if the component holds no cycle.
func (g Graph) Cycle(component []int) []int {
	start := slices.Min(component)
	if len(component) == 1 && !slices.Contains(g[start], start) {
		return nil
	}
	// A breadth-first search records from which node it reached each node of the component.
	const unreached = -1
	from := make(map[int]int, len(component))
	for _, node := range component {
		from[node] = unreached
	}
	queue := []int{start}
	for from[start] == unreached {
		node := queue[0]
		queue = queue[1:]
		for _, parent := range g[node] {
			if previous, inside := from[parent]; inside && previous == unreached {
				from[parent] = node
				queue = append(queue, parent)
			}
		}
	}
	path := []int{start}
	for node := from[start]; node != start; node = from[node] {
		path = append(path, node)
	}
	path = append(path, start)
	slices.Reverse(path)
	return path
}

// Distinct sorts nodes and removes repeats, in place.
func Distinct(nodes []int) []int {
	slices.Sort(nodes)
	return slices.Compact(nodes)
}
