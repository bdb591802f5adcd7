package render

import (
	"fmt"
	"strings"

	trouvev1 "github.com/trouve-sql/trouve/proto/trouve/v1"
)

// deepestTree is the depth at which a branch is cut and drawn again from the
// margin, so that a long chain does not take quadratic room.
const deepestTree = 24

// readers returns, for each node, the positions of the nodes that depend on it.
// Edges from Trouves that are not among the nodes are left out.
func readers(nodes []*trouvev1.GraphNode) [][]int {
	position := make(map[string]int, len(nodes))
	edges := make([][]int, len(nodes))
	for i, node := range nodes {
		position[node.GetTrouve()] = i
		for _, upstream := range node.GetDependsOn() {
			if from, ok := position[upstream]; ok {
				edges[from] = append(edges[from], i)
			}
		}
	}
	return edges
}

func nodeKind(node *trouvev1.GraphNode) string {
	if node.GetPandas() {
		return "pandas"
	}
	return kindWord(node.GetType(), node.GetIncrementalMode())
}

// Tree draws each Trouve under those that it reads. The nodes must each come
// after their upstreams. A Trouve's own readers are drawn only once.
func (p *Printer) Tree(nodes []*trouvev1.GraphNode) {
	edges := readers(nodes)
	drawn := make([]bool, len(nodes))
	var draw func(i, depth int, branch, indent string)
	draw = func(i, depth int, branch, indent string) {
		note, below := "", edges[i]
		switch {
		case len(below) > 0 && drawn[i]:
			note, below = " (see above)", nil
		case len(below) > 0 && depth == deepestTree:
			note, below = " (see below)", nil
		default:
			drawn[i] = true
		}
		p.Linef("%s%s %s", p.paint(faint, branch), nodes[i].GetTrouve(), p.paint(faint, "["+nodeKind(nodes[i])+"]"+note))
		for n, reader := range below {
			if n == len(below)-1 {
				draw(reader, depth+1, indent+"└── ", indent+"    ")
			} else {
				draw(reader, depth+1, indent+"├── ", indent+"│   ")
			}
		}
	}
	for i := range nodes {
		if !drawn[i] {
			draw(i, 0, "", "")
		}
	}
}

// Mermaid prints the graph as a Mermaid flowchart.
func (p *Printer) Mermaid(nodes []*trouvev1.GraphNode) {
	p.Linef("flowchart LR")
	for i, node := range nodes {
		shape := `["%s"]`
		switch node.GetType() {
		case trouvev1.TrouveType_TROUVE_TYPE_SOURCE:
			shape = `[("%s")]`
		case trouvev1.TrouveType_TROUVE_TYPE_VIEW:
			shape = `("%s")`
		default:
		}
		p.Linef("    n%d"+shape, i, mermaidLabel(node.GetTrouve()))
	}
	p.edges(nodes, "    n%d --> n%d")
}

// mermaidLabel writes as entities the characters that Mermaid reads as markup.
func mermaidLabel(name string) string {
	var label strings.Builder
	for _, r := range name {
		if strings.ContainsRune("\"#&<>`%$\\", r) {
			fmt.Fprintf(&label, "#%d;", r)
		} else {
			label.WriteRune(r)
		}
	}
	return label.String()
}

// DOT prints the graph in the language of Graphviz.
func (p *Printer) DOT(nodes []*trouvev1.GraphNode) {
	quote := strings.NewReplacer(`\`, `\\`, `"`, `\"`, `&`, `&amp;`)
	p.Linef("digraph trouve {\n    rankdir=LR;\n    node [shape=box];")
	for i, node := range nodes {
		shape := ""
		switch node.GetType() {
		case trouvev1.TrouveType_TROUVE_TYPE_SOURCE:
			shape = ", shape=cylinder"
		case trouvev1.TrouveType_TROUVE_TYPE_VIEW:
			shape = ", style=rounded"
		default:
		}
		p.Linef(`    n%d [label="%s"%s];`, i, quote.Replace(node.GetTrouve()), shape)
	}
	p.edges(nodes, "    n%d -> n%d;")
	p.Linef("}")
}

func (p *Printer) edges(nodes []*trouvev1.GraphNode, format string) {
	for from, tos := range readers(nodes) {
		for _, to := range tos {
			p.Linef(format, from, to)
		}
	}
}
