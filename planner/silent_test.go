package planner_test

// These tests cover input that could give a wrong result without any failure.

import (
	"fmt"
	"strings"
	"testing"

	"github.com/trouve-sql/trouve/internal/rpcerr"
	trouvev1 "github.com/trouve-sql/trouve/proto/trouve/v1"
)

// advice checks that a strict request passes with the one warning given, or with none
// if code is empty.
func (c client) advice(t *testing.T, req *trouvev1.PlanRequest, code, says string) {
	t.Helper()
	req.Strict = true
	warnings := c.plan(t, req).GetWarnings()
	equal(t, "codes", codesOf(warnings), strings.Fields(code))
	for _, warning := range warnings {
		contains(t, rpcerr.Format(warning), says)
	}
}

// Each query belongs to a.s.me, beside the table a.s.orders and the source a.raw.src.
func TestAdviceOnAQuery(t *testing.T) {
	const (
		waits    = `depends_on: "a.s.orders"`
		newRows  = "select * from a.raw.src {% if incremental %}where "
		toQuery  = "select * from table(to_query('select * from a.s.orders'))"
		tableVar = `vars {key: "v" value: "a.s.orders"}`
	)
	c := serve(t)
	for _, tt := range []struct {
		env, sql, fields, code, says string
	}{
		{
			env: unrouted,
			sql: "select * from a.s.renamed", code: "UNDECLARED_SOURCE", says: "a.s.renamed is not a Trouve",
		},
		{env: unrouted, sql: "select * from renamed, renamed", code: "UNDECLARED_SOURCE", says: "builds into a.s"},
		{env: override, sql: "select * from a.s.orders_old", code: "UNDECLARED_SOURCE", says: "neither routed"},
		{env: override, sql: "select 1", fields: sqlTest("select * from gone"), code: "UNDECLARED_SOURCE"},
		{env: override, sql: "select 1", fields: `sample_sql: "select * from gone"`, code: "UNDECLARED_SOURCE"},
		{env: override, sql: "select * from a.raw.other, b.s.elsewhere, dual"},
		{env: `environment {name: "e" schema: "raw"}`, sql: "select * from other"},

		{env: override, sql: toQuery, code: "UNROUTED_NAME", says: "a.s.orders is in a string"},
		{env: override, sql: "select * from table(to_query(sql => $$select 1 from Orders$$))", code: "UNROUTED_NAME"},
		{
			env: override,
			sql: "select * from table(to_query('select * from identifier(:t)', t => 'orders'))", code: "UNROUTED_NAME UNROUTED_NAME",
		},
		{
			env: override,
			sql: "select * from table(to_query('select * from table(''a.s.orders'')'))", code: "UNROUTED_NAME",
		},
		{env: override, sql: "select system$reference('table', 's.orders')", code: "UNROUTED_NAME"},
		{env: override, sql: "select 1 where t like '%A.S.ORDERS%'", code: "UNROUTED_NAME"},
		{env: override, sql: "select $1 from @a.s.%orders/x", code: "UNROUTED_NAME", says: "stage"},
		{env: override, sql: `select $1 from '@%"ORDERS"/a b'`, code: "UNROUTED_NAME", says: "stage"},
		{
			env: override + tableVar,
			sql: "select * from identifier({{ var('v') }})", code: "UNROUTED_NAME", says: "the var v",
		},
		{env: override + tableVar, sql: "select {{ var('v') }}"},
		{env: override, sql: "select 'orders', 'news from orders', 'a.raw.src', 'a.s.orders2' from @a.s.orders"},
		{env: override, sql: "select * from identifier('a.s.orders')"},
		{env: override + `select: "a.s.me"`, sql: toQuery, fields: waits},
		{
			env: override + `select: "a.s.me" upstreams: UPSTREAMS_ROUTED`,
			sql: toQuery, fields: waits, code: "UNROUTED_NAME",
		},

		{
			env: isolated + tableVar, sql: "select * from table(to_query('select * from ' || {{ var('v') }} || '_x'))",
			code: "UNROUTED_NAME UNROUTED_NAME",
		},
		{
			env: isolated + `vars {key: "d" value: "a"}`, code: "UNROUTED_NAME", says: "cannot tell",
			sql: "select * from table(to_query('select * from ' || {{ var('d') }} || '.s.orders'))",
		},
		{
			env: isolated + tableVar,
			sql: "select * from identifier(({{ var('v') }}))", code: "UNROUTED_NAME", says: "cannot tell",
		},
		{env: isolated, sql: "select * from a.raw.src join identifier($t)", code: "UNROUTED_NAME", says: "cannot tell"},
		{
			env: isolated,
			sql: "select * from identifier(concat('a.s.', 'x'))", code: "UNROUTED_NAME", says: "cannot tell",
		},
		{env: isolated, sql: "select * from table('a.s.' || 'orders')", code: "UNROUTED_NAME", says: "cannot tell"},
		{env: isolated, sql: "select * from table(to_query('select * from table($t)'))", code: "UNROUTED_NAME"},
		{env: isolated, sql: "select f(system$reference('view', $t))", code: "UNROUTED_NAME", says: "cannot tell"},
		{
			env: isolated,
			sql: "select identifier($c) from table(flatten([1])), table(to_query(sql => 'select :n', n => $n))",
		},
		{env: unrouted, sql: "select * from identifier($t)"},

		{env: unrouted, sql: toQuery, code: "HIDDEN_DEPENDENCY", says: "depends_on"},
		{env: unrouted + tableVar, sql: "select * from table({{ var('v') }})", code: "HIDDEN_DEPENDENCY"},
		{env: unrouted, sql: toQuery, fields: waits},
		{env: unrouted, sql: "select 'a.s.orders' as label, get_ddl('table', 'a.s.me')"},
		{
			env: unrouted,
			sql: newRows + "id not in (select id from {{ this }}_old){% endif %}", fields: config(appends),
			code: "HIDDEN_DEPENDENCY", says: "{{ this }} is joined",
		},

		{env: unrouted, sql: `select 1 where d like '%{{ var("day") }}%'`, code: "MACRO_IN_STRING", says: "||"},
		{env: unrouted, sql: `select $${{ this }}$$`, code: "MACRO_IN_STRING"},
		{env: unrouted, sql: `select "n_{{ var('day') }}"`, code: "MACRO_IN_STRING", says: "identifier("},
		{env: unrouted, sql: `select '${DAY}'`, code: "MACRO_IN_STRING", says: "var("},
		{env: unrouted, sql: `select '{{1, 2}}', '{"a": {"this": 1}}'`},

		{
			env: unrouted, sql: newRows + "ts > dateadd(day, -3, current_date){% endif %}", fields: config(appends),
			code: "OVERLAPPING_APPEND", says: "clock",
		},
		{
			env: unrouted + tableVar, sql: "select {{ var('v') }} {% if incremental %}where ts > sysdate(){% endif %}",
			fields: config(appends), code: "OVERLAPPING_APPEND",
		},
		{
			env: unrouted, sql: newRows + "ts > current_date - 3 and id in (select id from b.c.other){% endif %}",
			fields: config(appends), code: "OVERLAPPING_APPEND",
		},
		{
			env:    unrouted + tableVar,
			sql:    newRows + "r = {{ var('v') }} and ts >= dateadd(day, -3, sysdate()){% endif %}",
			fields: config(appends), code: "OVERLAPPING_APPEND",
		},
		{
			env: unrouted + tableVar,
			sql: newRows + "ts > {{ var('v') }} and ts < current_date{% endif %}", fields: config(appends),
		},
		{
			env: unrouted + tableVar,
			sql: newRows + "ts > least(current_date, {{ var('v') }}){% endif %}", fields: config(appends),
		},
		{
			env: unrouted + tableVar,
			sql: newRows + "ts > {{ var('v') }} and current_date > ts{% endif %}", fields: config(appends),
		},
		{
			env: unrouted + tableVar, fields: config(appends),
			sql: "select ends > current_date from a.raw.src {% if incremental %}where day = {{ var('v') }}{% endif %}",
		},
		{
			env: unrouted,
			sql: newRows + "ts > '2024-01-01'{% endif %}", fields: config(appends), code: "UNFILTERED_APPEND",
		},
		{env: unrouted, sql: newRows + "ts > current_date{% endif %}", fields: config(upserts + `update_key: "id"`)},
		{
			env: unrouted,
			sql: newRows + "ts between (select max(ts) from me) and current_date{% endif %}", fields: config(appends),
		},
		{
			env: unrouted,
			sql: newRows + "ts between (select ts from b.c.mark) and current_date{% endif %}", fields: config(appends),
		},
		{
			env: unrouted + tableVar,
			sql: newRows + "ts between {{ var('v') }} and current_date{% endif %}", fields: config(appends),
		},

		{
			env:  unrouted + `vars {key: "form" value: "1"} vars {key: "from" value: "1"}`,
			sql:  "select {{ var('from') }}",
			code: "UNUSED_VAR", says: "did you mean from?",
		},
		{env: unrouted + tableVar, sql: "select 1", code: "UNUSED_VAR", says: "the var v"},
		{env: unrouted + tableVar + ` select: "*.orders"`, sql: "select 1", fields: sqlTest("select {{ var('v') }}")},
		{env: `environment {name: "e" ` + tableVar + `}`, sql: "select 1"},
	} {
		t.Run(tt.sql, func(t *testing.T) {
			req := request(tt.env, table("a.s.orders", "select 1"), source("a.raw.src"), table("a.s.me", tt.sql, tt.fields))
			c.advice(t, req, tt.code, tt.says)
		})
	}
}

func TestATableArgumentIsRouted(t *testing.T) {
	const sql = "select v:table orders from table(f(table orders, b => TABLE s.orders))"
	plan := serve(t).plan(t, request(override, table("a.s.orders", "select 1"), table("a.s.me", sql)))
	equal(t, "query", step(t, plan, "a.s.me").GetQuery(),
		"select v:table orders from table(f(table dev.s.orders, b => TABLE dev.s.orders))")
	equal(t, "steps", outline(plan), []string{"a.s.orders", "a.s.me <- a.s.orders"})
}

// In each project, a.m.y reads the undeclared table a.c.x.
func TestAReadFromARenamedSchema(t *testing.T) {
	c := serve(t)
	for _, tt := range []struct {
		name   string
		others []*trouvev1.Trouve
		code   string
	}{
		{name: "renamed", others: []*trouvev1.Trouve{table("a.core.x", "select 1")}, code: "UNDECLARED_SOURCE"},
		{name: "another database", others: []*trouvev1.Trouve{table("b.core.x", "select 1")}},
		{name: "a source", others: []*trouvev1.Trouve{source("a.core.x")}},
		{name: "built from it", others: []*trouvev1.Trouve{table("a.core.x", "select * from a.c.x")}},
		{name: "built from its reader", others: []*trouvev1.Trouve{
			table("a.m.between", "select * from y"), table("a.core.x", "select * from a.m.between"),
		}},
	} {
		t.Run(tt.name, func(t *testing.T) {
			trouves := append([]*trouvev1.Trouve{table("a.m.y", "select * from a.c.x")}, tt.others...)
			c.advice(t, request(unrouted, trouves...), tt.code, "did you mean a.core.x?")
		})
	}
}

func TestShortNamesThatOnlyTheSessionCompletes(t *testing.T) {
	c := serve(t)
	const env = `environment {name: "dev" schema: "s" routing {database_override {database_name: "dev"}}}`
	for _, reader := range []*trouvev1.Trouve{
		source("a.raw.src", sqlTest("select * from orders")),
		table("a.mart.t", "select 1", `sample_sql: "select * from orders"`),
	} {
		c.advice(t, request(env, table("a.s.orders", "select 1"), reader), "NEAR_MISS", "a.s.orders")
	}
}

func TestAdviceLeavesRoomForWarnings(t *testing.T) {
	var names []string
	for i := range 300 {
		names = append(names, fmt.Sprintf("'${V%d}'", i))
	}
	sql := "select " + strings.Join(names, ", ") + " from me"
	errs := serve(t).refuse(t, request(unrouted+"strict: true", table("a.s.me", sql)))
	equal(t, "codes", codesOf(errs), []string{"REBUILD_READS_ITSELF"})
}

func TestRequireSources(t *testing.T) {
	c := serve(t)
	const env = `environment {name: "e" require_sources: true schema: "raw"} `
	trouves := []*trouvev1.Trouve{
		source("a.raw.src"),
		table("a.s.good", "with c as (select 1 from dual) select * from c, a.raw.src, src"),
		table("a.s.bad", "select * from b.c.d", sqlTest("select * from goood")),
	}
	errs := c.refuse(t, request(env, trouves...))
	equal(t, "codes", codesOf(errs), []string{"UNDECLARED_SOURCE", "UNDECLARED_SOURCE"})
	contains(t, errs[0].GetMessage(), "b.c.d")
	contains(t, errs[1].GetMessage(), "a.raw.goood")
	c.advice(t, request(env+`exclude: "*.bad"`, trouves...), "", "")
}

func TestRequireSourcesInStringsAndVars(t *testing.T) {
	c := serve(t)
	const env = `environment {
		name: "e" require_sources: true schema: "raw"
		vars {key: "bad" value: "z.z.z"} vars {key: "good" value: "src"} vars {key: "q" value: "select * from z.z.z"}
	}`
	for _, tt := range []struct{ from, says string }{
		{from: "identifier({{ var('bad') }})", says: "z.z.z is not a Trouve"},
		{from: "table({{ var('bad') }})", says: "z.z.z is not a Trouve"},
		{from: "table(to_query('select * from z.z.z'))", says: "z.z.z is not a Trouve"},
		{from: "table(to_query(sql => {{ var('q') }}))", says: "z.z.z is not a Trouve"},
		{from: "table(to_query($$select * from table(to_query('select * from z'))$$))", says: "a.raw.z is not"},
		{from: "table(f(system$query_reference('select * from z.z.z', true)))", says: "z.z.z is not a Trouve"},
		{from: "table(f(system$reference('TABLE', 'z.z.z')))", says: "z.z.z is not a Trouve"},
		{from: "table(f(table z.z.z))", says: "z.z.z is not a Trouve"},
		{from: "identifier($t)", says: "cannot tell"},
		{from: "identifier({{ var('q') }} || '')", says: "cannot tell"},
		{from: "table(to_query('select * from identifier(:t)', t => 'src'))", says: "cannot tell"},
		{from: "identifier({{ var('good') }}) where identifier({{ var('bad') }}) = 'z.z.z'"},
		{from: "table(to_query('with c as (select 1 from dual) select * from c, src where r = :r', r => 'east'))"},
	} {
		t.Run(tt.from, func(t *testing.T) {
			req := request(env, source("a.raw.src"), table("a.s.me", "select * from "+tt.from))
			if tt.says == "" {
				c.advice(t, req, "", "")
				return
			}
			errs := c.refuse(t, req)
			equal(t, "codes", codesOf(errs), []string{"UNDECLARED_SOURCE"})
			contains(t, errs[0].GetMessage(), tt.says)
		})
	}
}

func TestTextThatIsRefused(t *testing.T) {
	c := serve(t)
	for _, tt := range []struct {
		sql, fields, code, says string
	}{
		{sql: "select id from orders ->> select count(*) from $1", code: "MULTIPLE_STATEMENTS", says: "->>"},
		{sql: "select $1 from @landing/{{ var('day') }}/", code: "INVALID_MACRO", says: "metadata$filename"},
		{sql: "select $1 from @{{this}}", code: "INVALID_MACRO", says: "stage path"},
		{sql: "select * from ${DB}.s.x", code: "INVALID_MACRO", says: "var("},
		{sql: "select 1", fields: `warehouse: "${WH}"`, code: "INVALID_NAME", says: "environment"},
		{sql: "select 1", fields: `role: "$ROLE"`, code: "INVALID_NAME", says: "not replaced"},
		{sql: "select 1", fields: `warehouse: "wh_{{ var('size') }}"`, code: "INVALID_NAME", says: "not replaced"},
	} {
		t.Run(tt.sql+tt.fields, func(t *testing.T) {
			errs := c.refuse(t, request(unrouted, table("a.s.t", tt.sql, tt.fields)))
			equal(t, "codes", codesOf(errs), []string{tt.code})
			contains(t, rpcerr.Format(errs[0]), tt.says)
		})
	}
	c.advice(t, request(unrouted, table("a.s.t", "select filter(a, x -> x > 1)", `role: 'r$1' warehouse: '"${WH}"'`)), "", "")
}

func TestRunIDs(t *testing.T) {
	c := serve(t)
	withID := func(id string) *trouvev1.PlanRequest {
		req := request(unrouted, table("a.s.t", "select 1", config(upserts+`update_key: "id"`)))
		req.RunId = id
		return req
	}
	c.plan(t, withID("a\u00a0b")) // An executor takes such an id, so the planner must too.
	for _, length := range []int{201, 223, 239, 5000} {
		errs := c.refuse(t, withID(strings.Repeat("r", length)))
		contains(t, errs[0].GetMessage(), "the limit is 200")
	}
}
