package webui

import (
	"cmp"
	"context"
	"slices"

	"github.com/trouve-sql/trouve/client"
	"github.com/trouve-sql/trouve/internal/sql/sqlname"
	trouvev1 "github.com/trouve-sql/trouve/proto/trouve/v1"
)

// shownRunID stands for the id of a run in the SQL that the page shows.
const shownRunID = "run_id"

// A survey is as much as can be learnt about a project that may have mistakes.
// The planner refuses a request whole, so each Trouve that it faults is swapped
// for a stand-in, and the request is made again.
type survey struct {
	env   *trouvev1.Environment
	specs []*trouvev1.Trouve // as they were written
	sent  []*trouvev1.Trouve // the same, or their stand-ins

	graph              *trouvev1.GetGraphResponse // nil if even that was refused
	plan               *trouvev1.Plan             // likewise
	problems, warnings []*trouvev1.Diagnostic
}

func (s *server) survey(ctx context.Context) *survey {
	s.loading.Lock()
	defer s.loading.Unlock()
	loaded, env, err := s.Load(ctx)
	if err != nil {
		return &survey{env: env, problems: diagnose(err)}
	}
	v := &survey{env: env, specs: loaded.Trouves, sent: slices.Clone(loaded.Trouves), warnings: loaded.Warnings}
	v.graph = insist(v, func() (*trouvev1.GetGraphResponse, error) {
		return s.Planner.GetGraph(ctx, &trouvev1.GetGraphRequest{Environment: env, Trouves: v.sent})
	})
	if v.graph == nil {
		// If the routing is at fault, there is still an unrouted graph to show.
		v.graph, _ = s.Planner.GetGraph(ctx, &trouvev1.GetGraphRequest{Trouves: v.sent})
		return v
	}
	v.plan = insist(v, func() (*trouvev1.Plan, error) {
		return s.Planner.Plan(ctx, &trouvev1.PlanRequest{
			Environment: cmp.Or(env, &trouvev1.Environment{Name: "none"}), Trouves: v.sent, Vars: s.Vars, RunId: shownRunID,
		})
	})
	return v
}

// insist repeats a call until it succeeds or there is nothing left to swap.
func insist[T any](v *survey, call func() (*T, error)) *T {
	for {
		answer, err := call()
		if err == nil {
			return answer
		}
		mistakes := diagnose(err)
		v.problems = append(v.problems, mistakes...)
		if !v.swap(mistakes) {
			return nil
		}
	}
}

// swap replaces the Trouves that have mistakes, and reports whether there were
// any left to replace.
func (v *survey) swap(mistakes []*trouvev1.Diagnostic) (swapped bool) {
	faulted := map[string]bool{}
	for _, mistake := range mistakes {
		faulted[spelling(mistake.GetTrouve())] = true
	}
	for i, spec := range v.specs {
		if v.sent[i] != spec || !faulted[spelling(spec.GetName())] {
			continue
		}
		v.sent[i], swapped = &trouvev1.Trouve{Name: spec.GetName(), Type: spec.GetType(), Origin: spec.GetOrigin()}, true
		if spec.GetType() != trouvev1.TrouveType_TROUVE_TYPE_SOURCE {
			v.sent[i].Sql = "select 1"
		}
	}
	return swapped
}

// spelling returns a name as the planner spells it.
func spelling(name string) string {
	if parsed, err := sqlname.Parse(name); err == nil {
		return parsed.String()
	}
	return name
}

func diagnose(err error) []*trouvev1.Diagnostic {
	if mistakes := client.Diagnostics(err); len(mistakes) > 0 {
		return mistakes
	}
	return []*trouvev1.Diagnostic{{Code: client.Reason(err), Message: explain(err)}}
}

// distinct joins lists of diagnostics that may repeat each other.
func distinct(lists ...[]*trouvev1.Diagnostic) []*trouvev1.Diagnostic {
	seen := map[string]bool{}
	return slices.DeleteFunc(slices.Concat(lists...), func(d *trouvev1.Diagnostic) bool {
		text := d.String()
		repeated := seen[text]
		seen[text] = true
		return repeated
	})
}
