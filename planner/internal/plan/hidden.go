package plan

import (
	"fmt"
	"slices"

	"github.com/trouve-sql/trouve/planner/internal/diag"
	"github.com/trouve-sql/trouve/planner/internal/query"
	"github.com/trouve-sql/trouve/planner/internal/refs"
	"github.com/trouve-sql/trouve/reason"
)

// checkHiddenNames warns of Trouves that a query names where the name can be neither
// routed nor taken for a dependency.
func (w *stepWriter) checkHiddenNames(q *query.Query, report *diag.Report) {
	project := w.layout.project
	warned := map[int]bool{}
	for hidden := range q.HiddenNames(w.trouve.Name, w.settings.vars) {
		node, ok := project.Lookup(hidden.Name)
		if !ok || warned[node] || project.Trouves[node].IsSource() {
			continue
		}
		subject := fmt.Sprintf("%s is in %s", project.Trouves[node], hidingPlace(hidden))
		readsRows := hidden.Hiding == refs.InLookup || hidden.Hiding == refs.InVar
		_, isParent := slices.BinarySearch(project.Graph[w.node], node)
		switch {
		case w.layout.moved(node) && w.readsAtTarget(node):
			warned[node] = true
			report.Advise(hidden.At, reason.UnroutedName,
				fmt.Sprintf("%s, so it keeps that name and is not routed to %s", subject, w.layout.targets[node]),
				"to read the routed table, name it in plain SQL")
		case readsRows && node != w.node && !isParent:
			warned[node] = true
			report.Advise(hidden.At, reason.HiddenDependency, subject+", so the run does not wait for it",
				"name it in plain SQL, or add it to depends_on")
		}
	}
}

func hidingPlace(hidden query.HiddenName) string {
	switch hidden.Hiding {
	case refs.InStage:
		return "a stage path"
	case refs.InVar:
		return "the var " + hidden.Var
	default:
		return "a string"
	}
}
