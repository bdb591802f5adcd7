// Package selector picks Trouves by name and by their place in the graph.
package selector

import (
	"context"
	"errors"
	"fmt"
	"path"
	"regexp"
	"strconv"
	"strings"

	"github.com/trouve-sql/trouve/internal/sql/sqlname"
	"github.com/trouve-sql/trouve/internal/text/suggest"
	"github.com/trouve-sql/trouve/planner/internal/diag"
	"github.com/trouve-sql/trouve/planner/internal/graph"
	"github.com/trouve-sql/trouve/reason"
)

// Select reports for each node of g whether one of the includes picks it, and
// none of the excludes. With no includes, all are picked. Its only error is
// that of ctx, since diagnostics go to the report.
func Select(
	ctx context.Context, names []sqlname.Name, g graph.Graph, includes, excludes []string, report *diag.Report,
) ([]bool, error) {
	m := matcher{names: names, graph: g, report: report}
	selected, excluded := m.union(ctx, "select", includes), m.union(ctx, "exclude", excludes)
	for i := range selected {
		selected[i] = (selected[i] || len(includes) == 0) && !excluded[i]
	}
	return selected, ctx.Err()
}

// noWalk is the depth of a side with no plus sign. A depth of 0 has no bound.
const noWalk = -1

type selector struct {
	pattern  string
	up, down int // These are the depths to which upstreams and downstreams are added.
}

var syntax = regexp.MustCompile(`(?s)^(\d*\+)?(.*?)(\+\d*)?$`)

func parse(text string) (selector, error) {
	match := syntax.FindStringSubmatch(strings.TrimSpace(text))
	up, upErr := depth(match[1])
	down, downErr := depth(match[3])
	switch {
	case match[2] == "":
		return selector{}, errors.New("it has no name or pattern")
	case upErr != nil || downErr != nil:
		return selector{}, errors.New("its depth is too large")
	}
	if _, err := path.Match(glob(match[2]), ""); err != nil {
		return selector{}, errors.New("it has a malformed [ ]")
	}
	return selector{pattern: match[2], up: up, down: down}, nil
}

// depth reads one side of a selector, such as "2+" or "+".
func depth(side string) (int, error) {
	if side == "" {
		return noWalk, nil
	}
	return strconv.Atoi("0" + strings.Trim(side, "+"))
}

// fold gives names and patterns one case and no quotes. It also replaces slashes and
// backslashes, which are special to path.Match but ordinary in a name.
func fold(text string) string { return foldReplacer.Replace(strings.ToUpper(text)) }

var foldReplacer = strings.NewReplacer(`"`, "", "/", "\x00", `\`, "\x01")

// glob returns a shell pattern in the syntax of path.Match.
func glob(pattern string) string { return strings.ReplaceAll(fold(pattern), "[!", "[^") }

type matcher struct {
	names  []sqlname.Name
	graph  graph.Graph
	report *diag.Report

	// The first match fills these.
	folded []string         // It holds each node's name after fold.
	exact  map[string][]int // It holds the nodes of each folded name.
}

// union marks what any of the selectors picks. Those with one direction and
// depth share a walk of the graph.
func (m *matcher) union(ctx context.Context, field string, texts []string) []bool {
	marks := make([]bool, len(m.names))
	up, down := map[int][]int{}, map[int][]int{}
	for i, text := range texts {
		if ctx.Err() != nil || m.report.Full() {
			break
		}
		s, err := parse(text)
		if err != nil {
			m.report.Error(diag.Item(field, i), reason.InvalidSelector,
				fmt.Sprintf("the selector %.200q is not valid: %v", text, err),
				"write a name or glob, such as shop.core.* or +shop.core.orders")
			continue
		}
		nodes := m.match(s.pattern)
		if len(nodes) == 0 {
			m.report.Error(diag.Item(field, i), reason.UnmatchedSelector,
				fmt.Sprintf("the selector %.200q matches no Trouve", text), m.fix(s.pattern))
		}
		for _, node := range nodes {
			marks[node] = true
		}
		addSeeds(up, s.up, nodes, len(marks))
		addSeeds(down, s.down, nodes, len(marks))
	}
	markReachable(ctx, m.graph, up, marks)
	if len(down) > 0 {
		markReachable(ctx, m.graph.Reverse(), down, marks)
	}
	return marks
}

// markReachable marks the nodes that lie within each depth of that depth's seeds.
func markReachable(ctx context.Context, g graph.Graph, byDepth map[int][]int, marks []bool) {
	for depth, seeds := range byDepth {
		if ctx.Err() == nil {
			g.Reach(marks, seeds, depth)
		}
	}
}

// addSeeds adds nodes from which to walk to a depth. It removes repeats when a list grows
// to twice the size of the graph, so that many selectors take little memory.
func addSeeds(byDepth map[int][]int, depth int, nodes []int, size int) {
	if depth == noWalk {
		return
	}
	byDepth[depth] = append(byDepth[depth], nodes...)
	if len(byDepth[depth]) > 2*size {
		byDepth[depth] = graph.Distinct(byDepth[depth])
	}
}

// match returns the nodes that a pattern names. A whole name stands for itself,
// even if it holds the characters of a glob.
func (m *matcher) match(pattern string) []int {
	if m.exact == nil {
		m.folded, m.exact = make([]string, len(m.names)), make(map[string][]int, len(m.names))
		for i, name := range m.names {
			m.folded[i] = fold(name.String())
			m.exact[m.folded[i]] = append(m.exact[m.folded[i]], i)
		}
	}
	if nodes := m.exact[fold(pattern)]; nodes != nil {
		return nodes
	}
	var nodes []int
	pattern = glob(pattern)
	for i, name := range m.folded {
		if ok, _ := path.Match(pattern, name); ok {
			nodes = append(nodes, i)
		}
	}
	return nodes
}

// fix returns advice for a pattern that matches nothing.
func (m *matcher) fix(pattern string) string {
	for _, wider := range []string{"*." + pattern, pattern + ".*"} {
		if len(m.match(wider)) > 0 {
			return "a selector matches the whole of database.schema.table: did you mean " + wider + "?"
		}
	}
	spellings := make([]string, len(m.names))
	for i, name := range m.names {
		spellings[i] = name.String()
	}
	if nearest := suggest.Nearest(pattern, spellings); nearest != "" {
		return "did you mean " + nearest + "?"
	}
	return "selectors match logical names, which `trouve dag` lists"
}
