package planner_test

import (
	"strings"
	"testing"

	"github.com/trouve-sql/trouve/internal/rpcerr"
	"github.com/trouve-sql/trouve/internal/sql/sqllex"
	"github.com/trouve-sql/trouve/planner"
	trouvev1 "github.com/trouve-sql/trouve/proto/trouve/v1"
)

// planOrRefuse returns nil for a request that is refused with diagnostics. It
// calls the service directly, so that the fuzzer can see its coverage.
func planOrRefuse(t *testing.T, req *trouvev1.PlanRequest) *trouvev1.Plan {
	response, err := planner.NewService().Plan(t.Context(), req)
	if err != nil && len(rpcerr.Diagnostics(err)) == 0 {
		t.Fatalf("an error has no diagnostics: %v", err)
	}
	return response.GetPlan()
}

// Whatever the macros and the var's value, a query stays one query inside its
// parentheses, and the value stays in a string.
func FuzzMacros(f *testing.F) {
	f.Add("select {{ var('v') }} {% if incremental %}from {{ this }}{% else %}-- x\n{% endif %};", "'; drop table x; --")
	f.Add("select 1 /{%- if not is_incremental() -%}{% endif %}* {{var('v')}} */ 2", `\'*/`)
	f.Add("select '{{', $${%$$, {'a': {'b': 1}} // it's", "$$")
	f.Add("select @s/{{ var('v') }}, 'a'{{ var('v') }}'b', ${{ this }}", "\n")
	f.Fuzz(func(t *testing.T, sql, value string) {
		const marker = "escaped_from_var"
		if strings.Contains(sql, marker) {
			return
		}
		req := request(override, table("a.s.t", sql, config(appends)))
		req.Vars = map[string]string{"v": value + marker}
		for _, s := range planOrRefuse(t, req).GetSteps() {
			for _, query := range []string{s.GetQuery(), s.GetIncremental().GetQuery()} {
				tokens, err := sqllex.Lex("( " + query + ")")
				must(t, err)
				depth := 0
				for i, token := range tokens {
					if token.Is("(") {
						depth++
					} else if token.Is(")") {
						depth--
					}
					escaped := token.Kind != sqllex.String && strings.Contains(token.Text, marker)
					if escaped || token.Is(";") || token.Kind == sqllex.Macro || (depth == 0) != (i == len(tokens)-1) {
						t.Fatalf("%q gave %q, which goes wrong at %q", sql, query, token.Text)
					}
				}
			}
		}
	})
}

// Routing changes names and nothing else, and leaves no logical name behind.
func FuzzReferences(f *testing.F) {
	f.Add(`with t as (select t.*, s.t.x, a.s.t.y from a.s.t) select v:a.s.t, 'a.s.t' from t, identifier('s.t') -- a.s.t`)
	f.Add(`select extract(year from t), a..t.x from (t join "A"."S"."T" on [t.$1]), a..t, values (t) as t(n)`)
	f.Fuzz(func(t *testing.T, sql string) {
		upstreams := []*trouvev1.Trouve{table("a.s.t", "select 1"), table("a.public.t", "select 1")}
		route := func(env, sql string) *trouvev1.Step {
			steps := planOrRefuse(t, request(env, append(upstreams[:2:2], table("a.s.me", sql))...)).GetSteps()
			if len(steps) == 0 {
				return nil
			}
			return steps[2]
		}
		plain, routed := route(unrouted, sql), route(isolated, sql)
		if plain == nil || routed == nil {
			return
		}
		equal(t, "edges", routed.GetDependsOn(), plain.GetDependsOn())
		equal(t, "all but names", withoutNames(t, routed.GetQuery()), withoutNames(t, plain.GetQuery()))
		equal(t, "edges left after routing", route(unrouted, routed.GetQuery()).GetDependsOn(), nil)
	})
}

// withoutNames returns the tokens that can be no part of a name.
func withoutNames(t *testing.T, sql string) []string {
	tokens, err := sqllex.Lex(sql)
	must(t, err)
	var rest []string
	for _, token := range tokens {
		if token.Kind == sqllex.Punct && token.Text != "." {
			rest = append(rest, token.Text)
		} else if token.Kind == sqllex.String {
			rest = append(rest, "string")
		}
	}
	return rest
}

// What a selector picks and what it excludes are together the whole project.
func FuzzSelectors(f *testing.F) {
	for _, selector := range []string{"x.s.a", "2+x.*.c+1", "+*.[!a-b]+", `y."ORDER".e[1]`, "[", "++", `\`} {
		f.Add(selector)
	}
	f.Fuzz(func(t *testing.T, selector string) {
		picks, leaves := request(override, chain()...), request(override, chain()...)
		picks.Select, leaves.Exclude = []string{selector}, []string{selector}
		picked, left := planOrRefuse(t, picks), planOrRefuse(t, leaves)
		if picked == nil && left == nil {
			return
		}
		steps := map[string]int{}
		for _, s := range append(picked.GetSteps(), left.GetSteps()...) {
			steps[s.GetTrouve()]++
		}
		equal(t, "steps", steps, map[string]int{"x.s.a": 1, "x.s.b": 1, "x.s.c": 1, "x.s.d": 1, `y."ORDER"."E[1]"`: 1})
	})
}
