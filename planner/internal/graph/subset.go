package graph

// Subset sees a graph as if it had only some of its nodes, while keeping the
// order that the others impose.
type Subset struct {
	kept []bool
	// via lists, for a node that is left out, the nodes through which it reaches
	// kept ones. It leaves out those that reach none, and skips over those that have only
	// one way on, so that searches are short.
	via     Graph
	visited []int // It holds the number of the last search that met each node.
	search  int   // It is the number of the current search.
}

// Subset returns the view of g that has the kept nodes. The order lists every
// node after those that it depends on.
func (g Graph) Subset(order []int, kept []bool) *Subset {
	s := &Subset{kept: kept, via: make(Graph, len(g)), visited: make([]int, len(g))}
	for _, node := range order {
		if kept[node] {
			continue
		}
		for _, parent := range g[node] {
			if kept[parent] || len(s.via[parent]) > 1 {
				s.via[node] = append(s.via[node], parent)
			} else {
				s.via[node] = append(s.via[node], s.via[parent]...)
			}
		}
		s.via[node] = Distinct(s.via[node])
	}
	return s
}

// Nearest returns those of the nodes that are kept and, in place of each other
// one, the first kept nodes on the paths from it.
func (s *Subset) Nearest(nodes []int) []int {
	s.search++
	found := make([]int, 0, len(nodes))
	var visit func(nodes []int)
	visit = func(nodes []int) {
		for _, node := range nodes {
			if s.visited[node] == s.search {
				continue
			}
			s.visited[node] = s.search
			if s.kept[node] {
				found = append(found, node)
			} else {
				visit(s.via[node])
			}
		}
	}
	visit(nodes)
	return Distinct(found)
}
