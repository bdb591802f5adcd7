package planner_test

import (
	"fmt"
	"net"
	"strconv"
	"strings"
	"testing"

	"github.com/trouve-sql/trouve/internal/config/envfile"
	"github.com/trouve-sql/trouve/internal/snowflake"
	"github.com/trouve-sql/trouve/internal/sql/sqlname"
	trouvev1 "github.com/trouve-sql/trouve/proto/trouve/v1"
	"github.com/trouve-sql/trouve/sandbox"
)

const (
	rebuild     = trouvev1.When_WHEN_REBUILD
	incremental = trouvev1.When_WHEN_INCREMENTAL
	empty       = trouvev1.When_WHEN_EMPTY
)

// warehouse runs planned statements as they stand, on a sandbox of its own and
// through the real driver.
type warehouse struct {
	t     *testing.T
	login envfile.Login
}

func newWarehouse(t *testing.T) warehouse {
	server, err := sandbox.Start(sandbox.Options{})
	must(t, err)
	t.Cleanup(func() { must(t, server.Close()) })
	host, port, err := net.SplitHostPort(server.Addr())
	must(t, err)
	login := envfile.Login{Account: "test", User: "test", Password: "test", Protocol: "http", Host: host}
	login.Port, err = strconv.Atoi(port)
	must(t, err)
	return warehouse{t, login}
}

// in runs statements in one session, and returns the rows of the last as
// "a,b c,d".
func (w warehouse) in(o snowflake.Options, statements ...string) string {
	w.t.Helper()
	session, err := snowflake.Open(w.t.Context(), w.login, o)
	must(w.t, err)
	defer session.Close()
	result := &snowflake.Result{}
	for _, sql := range statements {
		if result, err = session.Query(w.t.Context(), sql); err != nil {
			w.t.Fatalf("%v\n%s", err, sql)
		}
	}
	var rows []string
	for _, row := range result.Rows {
		var cells []string
		for _, cell := range row {
			cells = append(cells, cell.String)
		}
		rows = append(rows, strings.Join(cells, ","))
	}
	return strings.Join(rows, " ")
}

func (w warehouse) sql(statements ...string) string {
	w.t.Helper()
	return w.in(snowflake.Options{}, statements...)
}

// schemaFor creates the database and schema of a table.
func (w warehouse) schemaFor(table string) {
	w.t.Helper()
	name, err := sqlname.Parse(table)
	must(w.t, err)
	w.sql("create database if not exists "+name.Database.String(), fmt.Sprintf("create schema if not exists %s.%s", name.Database, name.Schema))
}

// load creates or replaces a table.
func (w warehouse) load(table, query string) {
	w.t.Helper()
	w.schemaFor(table)
	w.sql("create or replace table " + table + " as " + query)
}

// run runs the statements of one case, and returns the rows of the last step's
// target.
func (w warehouse) run(plan *trouvev1.Plan, when trouvev1.When) string {
	w.t.Helper()
	for _, s := range plan.GetSteps() {
		var statements []string
		for _, statement := range s.GetStatements() {
			if statement.GetWhen() == when || statement.GetWhen() == trouvev1.When_WHEN_UNSPECIFIED {
				statements = append(statements, statement.GetSql())
			}
		}
		w.schemaFor(s.GetTarget())
		w.in(snowflake.Options{Database: s.GetDatabase(), Schema: s.GetSchema()}, statements...)
	}
	return w.sql("select * from " + plan.GetSteps()[len(plan.GetSteps())-1].GetTarget() + " order by 1")
}

// forEachPolicy gives a test an empty warehouse under each kind of routing.
func forEachPolicy(t *testing.T, test func(t *testing.T, w warehouse, env string)) {
	for name, env := range map[string]string{"unrouted": unrouted, "database_override": override, "schema_isolation": isolated} {
		t.Run(name, func(t *testing.T) { test(t, newWarehouse(t), env) })
	}
}

func TestQueriesRun(t *testing.T) {
	c := serve(t)
	forEachPolicy(t, func(t *testing.T, w warehouse, env string) {
		for sql, want := range map[string]string{
			"select 1 n; -- end":                 "1",
			"select 'a;b' s // it's ok":          "a;b",
			"select $$x;y$$ s":                   "x;y",
			"select t.id from a.s.t":             "7",
			"select s.t.id from t":               "7",
			"select a.s.t.id from a.s.t":         "7",
			"select id from a.order.orders":      "8",
			"select id from identifier('a.s.t')": "7",
			"select t.id from t where exists (select 1 from t u where u.id = t.id)":               "7",
			"with t as (select id + 1 as id from a.s.t) select t.id from t":                       "8",
			"select '{% if incremental %}' s, 'a.s.t' o from a.s.t where j like '{%' -- a.s.gone": "{% if incremental %},a.s.t",
		} {
			for _, me := range []*trouvev1.Trouve{table("a.s.me", sql), table("a.s.my_view", sql, asView)} {
				plan := c.plan(t, request(env, table("a.s.t", "select 7 id, '{}' j"), table("a.order.orders", "select 8 id"), me))
				equal(t, sql, w.run(plan, rebuild), want)
			}
		}
	})
}

// No source is declared, and the watermark reads the table by a short name.
func TestShortFormRuns(t *testing.T) {
	c := serve(t)
	const sql = `SELECT user_id, email, updated_at
FROM raw_users
{% if incremental %}
WHERE updated_at > (
   SELECT MAX(updated_at)
   FROM mozart.users
)
{% endif %}`
	forEachPolicy(t, func(t *testing.T, w warehouse, env string) {
		for _, settings := range []string{appends, upserts + `update_key: "user_id"`} {
			plan := c.plan(t, request(env+"strict: true", table("w.mozart.users", sql, config(settings))))
			w.load("w.mozart.raw_users", "select 1 user_id, 'a' email, 1 updated_at where false")
			equal(t, "an empty source", w.run(plan, rebuild), "")
			w.sql("insert into w.mozart.raw_users values (1, 'a', 1), (2, 'b', 2)")
			equal(t, "a watermark on an empty table", w.run(plan, incremental), "")
			equal(t, "the statements for an empty table", w.run(plan, empty), "1,a,1 2,b,2")
			w.sql("update w.mozart.raw_users set email = 'x'", "insert into w.mozart.raw_users values (3, 'c', 3)")
			equal(t, "only the new row", w.run(plan, incremental), "1,a,1 2,b,2 3,c,3")
		}
	})
}

func TestUpsertsRun(t *testing.T) {
	c, w := serve(t), newWarehouse(t)
	const key = `primary_key_columns: "id" `
	for settings, want := range map[string]string{
		key:                "1,b,b 2,a,a 3,b,b",
		`update_key: "id"`: "1,b,b 2,a,a 3,b,b",
		`primary_key_columns: ["id", '"order"', '"a""b"']`:               "1,a,a 1,b,b 2,a,a 3,b,b",
		key + "upsert_config {update_columns {}}":                        "1,a,a 2,a,a 3,b,b",
		key + `upsert_config {update_columns {names: '"order"'}}`:        "1,b,a 2,a,a 3,b,b",
		key + `upsert_config {insert_columns {names: ['"a""b"', "id"]}}`: "1,b,b 2,a,a 3,,b",
		`join_sql: "target.id = source.id - 1 -- shifted"`:               "1,a,a 1,b,b 3,b,b",
	} {
		plan := c.plan(t, request(override, table("a.order.t", "select * from a.raw.t", columns("id", `"order"`, `"a""b"`), config(upserts+settings))))
		w.load("a.raw.t", `select 1 id, 'a' "order", 'a' "a""b" union all select 2, 'a', 'a'`)
		w.run(plan, rebuild)
		w.load("a.raw.t", `select 1 id, 'b' "order", 'b' "a""b" union all select 3, 'b', 'b'`)
		w.run(plan, incremental)
		equal(t, settings, w.sql(`select * from dev."ORDER".t order by 1, 2`), want)
	}

	plan := c.plan(t, request(unrouted, table("a.s.t", `select null::int "Net Kg", 1 "increment_time"`,
		columns(`"Net Kg"`, `"increment_time"`), config(upserts+`primary_key_columns: '"Net Kg"' null_safe_keys: true`))))
	w.run(plan, rebuild)
	equal(t, "a NULL key", w.run(plan, incremental), ",1")
}

func TestStagingNamesRunAndDiffer(t *testing.T) {
	c, w := serve(t), newWarehouse(t)
	long, names := "a.s."+strings.Repeat("t", 249), map[string]bool{}
	runIDs := []string{"scheduled__2025-01-01T00:00:00+00:00", "r1", "R1", "'; drop table x; --", strings.Repeat("r", 200)}
	for _, runID := range runIDs {
		req := request(unrouted)
		for _, name := range []string{long + "1", long + "2", "a.s.t"} {
			req.Trouves = append(req.Trouves, table(name, "select 1 id", config(upserts+`update_key: "id"`)))
		}
		req.RunId = runID
		plan := c.plan(t, req)
		w.run(plan, rebuild)
		equal(t, runID, w.run(plan, incremental), "1")
		for _, s := range plan.GetSteps() {
			staging, err := sqlname.Parse(s.GetIncremental().GetStaging()) // which refuses a name beyond 255
			must(t, err)
			names[staging.Canonical()] = true
		}
	}
	equal(t, "distinct staging names", len(names), 3*len(runIDs))
	equal(t, "tables left", w.sql("select count(*) from a.information_schema.tables where table_schema = 'S'"), "3")
}

func TestTextNeverBecomesSQL(t *testing.T) {
	c, w := serve(t), newWarehouse(t)
	const text, quoted = `'; drop table x; --`, `"'; DROP TABLE X; --"`
	w.load("a.s.x", "select 1 n")
	w.schemaFor("a." + quoted + ".t")

	trouve := table("a."+text+"."+text, "select {{ var('v') }} as "+quoted, config(upserts))
	trouve.Role, trouve.Warehouse, trouve.RunConfig.PrimaryKeyColumns = text, text, []string{text}
	trouve.Columns = []*trouvev1.Column{{Name: text}}
	req := request(override, trouve)
	req.RunId, req.Vars = text, map[string]string{"v": text + `\`}
	req.Environment.Routing.GetDatabaseOverride().DatabaseName = text

	plan := c.plan(t, req)
	w.run(plan, rebuild)
	equal(t, "rows", w.run(plan, incremental), text+`\`)
	s := plan.GetSteps()[0]
	equal(t, "names", []string{s.GetTarget(), s.GetRole(), s.GetWarehouse()}, []string{quoted + "." + quoted + "." + quoted, quoted, quoted})
	equal(t, "the bystander", w.sql("select n from a.s.x"), "1")
}

func TestDataTestsCountFailingRows(t *testing.T) {
	c := serve(t)
	tests := []string{
		`tests {unique {column: "id"}} tests {unique {column: "n"}}`,
		`tests {not_null {column: "id"}} tests {not_null {column: "n"}}`,
		`tests {unique_columns {columns: ["id", "order"]}}`,
		`tests {row_count {min_rows: 5 max_rows: 5}} tests {row_count {min_rows: 8}} tests {row_count {max_rows: 1}}`,
		sqlTest("select * from {{ this }} where n > 9; -- none"), sqlTest("select n from {{ this }} where n not in (select n from other)"),
	}
	forEachPolicy(t, func(t *testing.T, w warehouse, env string) {
		const rows = `select * from values (1, 'a', 1), (1, 'a', 2), (1, 'b', 3), (null, 'a', 4), (null, 'b', 5) as v(id, "ORDER", n)`
		w.load("a.s.src", rows)
		for _, tt := range []struct {
			fields string
			trouve *trouvev1.Trouve
			want   string
		}{
			{"", table("a.s.t", rows, tests...), "5 0 2 0 2 0 3 4 0 4"},
			{"", source("a.s.src", tests...), "5 0 2 0 2 0 3 4 0 4"},
			{"sample: true", table("a.s.t", rows, tests...), "5 0 2 0 2"},
			{"sample: true", source("a.s.src", append(tests, `sample_sql: "select * from {{ this }} where n > 2"`)...), "2 0 2 0 0"},
		} {
			plan := c.plan(t, request(env+tt.fields, table("a.s.other", "select 1 n"), tt.trouve))
			w.run(plan, rebuild)
			var failing []string
			for _, test := range step(t, plan, tt.trouve.GetName()).GetTests() {
				failing = append(failing, w.sql(test.GetSql()))
			}
			equal(t, "failing rows", failing, strings.Fields(tt.want))
		}
	})
}
