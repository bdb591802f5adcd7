package planner_test

import (
	"cmp"
	"strings"
	"testing"

	trouvev1 "github.com/trouve-sql/trouve/proto/trouve/v1"
)

// Each query belongs to a.s.me, beside the tables a.s.t, a.s.orders and
// a.public.p. In the routed SQL, ~ stands for "dev.alice." and ^ for "A_S_".
func TestReferences(t *testing.T) {
	c := serve(t)
	for _, tt := range []struct{ sql, routed, edges string }{
		{`select * from a.s.t`, `select * from ~^T`, "a.s.t"},
		{`select * from A . "S"./**/T`, `select * from ~^T`, "a.s.t"},
		{`select * from t, s.orders`, `select * from ~^T, ~^ORDERS`, "a.s.t a.s.orders"},
		{`select * from a..p`, `select * from ~A_PUBLIC_P`, "a.public.p"},
		{`select * from x left join t on f(1, orders) = [1, orders], orders`, `select * from x left join ~^T on f(1, orders) = [1, orders], ~^ORDERS`, "a.s.t a.s.orders"},
		{`select * from (t join orders using (id))`, `select * from (~^T join ~^ORDERS using (id))`, "a.s.t a.s.orders"},
		{`select * from ((select 1 from t) union (select 2 from orders))`, `select * from ((select 1 from ~^T) union (select 2 from ~^ORDERS))`, "a.s.t a.s.orders"},
		{`select * from values (1), (orders) v(n), t`, `select * from values (1), (orders) v(n), ~^T`, "a.s.t"},
		{`select * from x, lateral flatten(orders), t`, `select * from x, lateral flatten(orders), ~^T`, "a.s.t"},
		{`select * from identifier('a.s.t'), table($$orders$$)`, `select * from identifier('~^T'), table('~^ORDERS')`, "a.s.t a.s.orders"},
		{`select identifier('t') from table(f('a.s.t'))`, "", ""},
		{`select {'k': a.s.t.id} from a.s.t`, `select {'k': ~^T.id} from ~^T`, "a.s.t"},
		{`select * from x window, orders`, `select * from x window, ~^ORDERS`, "a.s.orders"},
		{`select * from x window w as (order by 1), orders as (order by 2)`, "", ""},
		{"select * from\u00a0a.s.orders\u3000o,\u200bt", "select * from\u00a0~^ORDERS\u3000o,\u200b~^T", "a.s.t a.s.orders"},
		{`select * from table('a. s.orders'), identifier(' t ')`, `select * from table('~^ORDERS'), identifier('~^T')`, "a.s.t a.s.orders"},
		{`select * from table(f(table(orders), table('t')))`, `select * from table(f(table(~^ORDERS), table('~^T')))`, "a.s.t a.s.orders"},
		{`select * from table(f(x => table(identifier('t'))))`, `select * from table(f(x => table(identifier('~^T'))))`, "a.s.t"},
		{`select * from table(orders(t)), table(t!f(1))`, "", ""},
		{`select v:distinct from orders`, `select v:distinct from ~^ORDERS`, "a.s.orders"},
		{`select * from @"my stage"/x, orders, @"my stage"/y`, `select * from @"my stage"/x, ~^ORDERS, @"my stage"/y`, "a.s.orders"},

		// Strings, comments, paths, functions, stages and other tables.
		{
			`select '{% if incremental %}' s, 'a.s.t' o from a.s.t where j like '{%' -- was a.s.orders` + "\nand true",
			`select '{% if incremental %}' s, 'a.s.t' o from ~^T where j like '{%' -- was a.s.orders` + "\nand true", "a.s.t",
		},
		{`select v:a.s.t, v[0].a.s.t, v:from, t from x`, "", ""},
		{`select a.s.t(1) from table(a.s.t(2)), @a.s.t`, "", ""},
		{`select * from b.s.t, r.t, "t", x.a.s.t`, "", ""},

		// Names that are not in table position.
		{`select extract(year from orders), trim(both 'x' from orders) from x`, "", ""},
		{`select x is distinct from orders, t from x where y is not distinct from t`, "", ""},
		{`select nth_value(x, 2) from first over (order by 1), t from x`, "", ""},
		{`select 1, orders from x t group by 1, orders order by 1, t`, "", ""},

		// CTEs.
		{`with orders as (select 1), t (n) as (select * from orders) select * from orders, t`, "", ""},
		{`with orders as (select * from orders) select * from orders`, `with orders as (select * from ~^ORDERS) select * from orders`, "a.s.orders"},
		{`with x as (select * from t), t as (select 1) select * from t`, `with x as (select * from ~^T), t as (select 1) select * from t`, "a.s.t"},
		{`with t as (select 1 n union all select n + 1 from t) select * from t`, "", ""},
		{`with recursive t as ((select 1 n union all select n + 1 from t)) select * from t`, "", ""},
		{`select * from (with t as (select 1) select * from t), t`, `select * from (with t as (select 1) select * from t), ~^T`, "a.s.t"},
		{`with t as (select 1) select * from s.t union select * from t`, `with t as (select 1) select * from ~^T union select * from t`, "a.s.t"},

		// Qualified columns follow their table, unless an alias stands between.
		{`select t.id, T.*, t.$1 from a.s.t`, `select ^T.id, ^T.*, ^T.$1 from ~^T`, "a.s.t"},
		{`select s.t.id, a.s.t.id, a.s.t.* from a.s.t`, `select ~^T.id, ~^T.id, ~^T.* from ~^T`, "a.s.t"},
		{`select t.id from a.s.t t`, `select t.id from ~^T t`, "a.s.t"},
		{`select t.id from a.s.t at(offset => -60) as t`, `select t.id from ~^T at(offset => -60) as t`, "a.s.t"},
		{`select t.id from t left join x on t.id = x.id`, `select ^T.id from ~^T left join x on ^T.id = x.id`, "a.s.t"},
		{`select (select t.id from x) from t`, `select (select ^T.id from x) from ~^T`, "a.s.t"},
		{`select (select t.id from (select 1 id) t) from t`, `select (select t.id from (select 1 id) t) from ~^T`, "a.s.t"},
		{`select (select t.id from values (1) as t(id)) from t`, `select (select t.id from values (1) as t(id)) from ~^T`, "a.s.t"},
		{`select (select t.id from t u) from x as t`, `select (select t.id from ~^T u) from x as t`, "a.s.t"},
		{`select t.id from t union select t.id from b.s.t`, `select ^T.id from ~^T union select t.id from b.s.t`, "a.s.t"},
		{
			`select identifier('t.id'), identifier('s.t."n"'), identifier('a.s.t.id'), identifier('x.id') from t`,
			`select identifier('^T.id'), identifier('~^T."n"'), identifier('~^T.id'), identifier('x.id') from ~^T`, "a.s.t",
		},
		{`select identifier('t.id') from t t`, `select identifier('t.id') from ~^T t`, "a.s.t"},
		{`select me.id from {{ this }}`, `select ^ME.id from ~^ME`, ""},
	} {
		t.Run(tt.sql, func(t *testing.T) {
			plan := c.plan(t, request(isolated,
				table("a.s.t", "select 1"), table("a.s.orders", "select 1"), table("a.public.p", "select 1"), table("a.s.me", tt.sql)))
			me := step(t, plan, "a.s.me")
			equal(t, "query", me.GetQuery(), strings.NewReplacer("~", "dev.alice.", "^", "A_S_").Replace(cmp.Or(tt.routed, tt.sql)))
			equal(t, "edges", me.GetDependsOn(), strings.Fields(tt.edges))
		})
	}
}

func TestUnroutedSQLKeepsItsSpelling(t *testing.T) {
	plan := serve(t).plan(t, request(unrouted, table("a.s.t", "select 1"), table("a.s.me", "select T.id, s.t.n from A.S.T join t u")))
	equal(t, "query", step(t, plan, "a.s.me").GetQuery(), "select T.id, s.t.n from A.S.T join a.s.t u")
}

func TestMacros(t *testing.T) {
	c := serve(t)
	for _, tt := range []struct{ sql, off, on string }{
		{"select 1 {% if incremental %}+ 2{% endif %}", "select 1", "select 1 + 2"},
		{"select {% if not incremental %}1{% else %}2{% endif %}", "select 1", "select 2"},
		{"select {%-if is_incremental()-%}1{%- else %}2{% endif -%};", "select 2", "select 1"},
		{"select 0 {% if incremental %}{% if not incremental %}+1{% else %}+2{% endif %}{% endif %}", "select 0", "select 0 +2"},
		{"select 1 -- note\n{%- if incremental %} where true{% endif %}", "select 1", "select 1 -- note\n where true"},
		{"select 1 -{% if incremental %}{% endif %}- 1", "select 1 - - 1", "select 1 - - 1"},
		{`select {{var("v")}}, {{- var( 'v' ) -}}`, `select 'it''s\\', 'it''s\\'`, `select 'it''s\\', 'it''s\\'`},
		{"select 1 /* {{ x }} */ from {{this}}", "select 1 /* {{ x }} */ from a.s.t", "select 1 /* {{ x }} */ from a.s.t"},
	} {
		t.Run(tt.sql, func(t *testing.T) {
			s := c.plan(t, request(unrouted+`vars {key: "v" value: "it's\\"}`, table("a.s.t", tt.sql, config(appends)))).GetSteps()[0]
			equal(t, "with the macro off", s.GetQuery(), tt.off)
			equal(t, "with the macro on", s.GetIncremental().GetQuery(), tt.on)
		})
	}
}

func TestIncrementalLoad(t *testing.T) {
	c := serve(t)
	const env = `run_id: "r1" environment {name: "dev" database: "home" ledger_schema: "meta" routing {database_override {database_name: "dev"}}} `
	trouve := table("a.s.t", "select * from x {% if incremental %}where d > {{ var('day') }}{% endif %}",
		`role: "loader" warehouse: "big one"`, columns("id", `"n"`), config(upserts+`update_key: "id" auto_rebuild: true`))

	plan := c.plan(t, request(env+`vars {key: "day" value: "1"}`, trouve))
	s, load := plan.GetSteps()[0], plan.GetSteps()[0].GetIncremental()
	equal(t, "plan", []any{plan.GetFormatVersion(), plan.GetEnvironment(), plan.GetLedgerSchema(), plan.GetRouting().GetDatabaseOverride().GetDatabaseName()},
		[]any{int32(1), "dev", "meta", "dev"})
	equal(t, "session", []string{s.GetDatabase(), s.GetSchema(), s.GetRole(), s.GetWarehouse()}, []string{"home", "s", "loader", `"BIG ONE"`})
	equal(t, "columns", s.GetColumns(), []string{"id", `"n"`})
	equal(t, "load", []any{load.GetMode(), load.GetStaging(), load.GetKeyColumns(), load.GetAutoRebuild(), load.GetFullRefresh()},
		[]any{trouvev1.IncrementalMode_INCREMENTAL_MODE_UPSERT, "dev.s.t__clair_staging_r1", []string{"id"}, true, false})
	contains(t, load.GetLedger(), "dev.meta._trouve_t_")

	// A full refresh needs no var that only incremental runs read.
	s = c.plan(t, request(env+"run_mode: RUN_MODE_FULL_REFRESH", trouve)).GetSteps()[0]
	equal(t, "a full refresh", []any{len(s.GetStatements()), s.GetStatements()[0].GetWhen(), s.GetIncremental().GetFullRefresh(), s.GetIncremental().GetLedger()},
		[]any{1, trouvev1.When_WHEN_REBUILD, true, load.GetLedger()})
}

func TestSQLDigest(t *testing.T) {
	c := serve(t)
	digest := func(fields, sql string) string {
		plan := c.plan(t, request(`vars {key: "v" value: "1"} `+fields, table("a.s.u", "select 1"), table("a.s.t", sql, config(appends))))
		return step(t, plan, "a.s.t").GetIncremental().GetSqlDigest()
	}
	const sql = "select v:key, 'x', {{ var('v') }} from a.s.u"
	base := digest(unrouted, sql)
	equal(t, "routed, with another value", digest(isolated+`vars {key: "v" value: "2"}`, sql), base)
	equal(t, "with another layout and filter",
		digest(unrouted, "-- note\nSELECT V:key ,\n  'x',{{var('v')}} FROM a.s.u {% if incremental %}where 1{% endif %};"), base)
	for old, changed := range map[string]string{"key": "KEY", "'x'": "'X'", "a.s.u": "a.s.w", "{{ var('v') }}": "v"} {
		if digest(unrouted, strings.Replace(sql, old, changed, 1)) == base {
			t.Errorf("the digest misses the change from %s to %s", old, changed)
		}
	}
}

func TestRunIDsAreMadeWhenAbsent(t *testing.T) {
	c, req := serve(t), request(unrouted, table("a.s.t", "select 1"))
	first, second := c.plan(t, req).GetRunId(), c.plan(t, req).GetRunId()
	if len(first) != 32 || first[12] != '7' || strings.Trim(first, "0123456789abcdef") != "" || first == second {
		t.Errorf("got %s and %s, want two UUIDv7s in hex", first, second)
	}
}
