package planner_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	trouvev1 "github.com/trouve-sql/trouve/proto/trouve/v1"
)

// filled returns a statement with text in its one slot.
func filled(statement *trouvev1.Statement, text string) string {
	sql := statement.GetSql()
	if len(statement.GetSlots()) == 0 {
		return sql
	}
	slot := statement.GetSlots()[0]
	return sql[:slot.GetStart()] + text + sql[slot.GetEnd():]
}

func TestTypeChange(t *testing.T) {
	c := serve(t)
	for _, tt := range []struct {
		fields, kind, oldKind string
	}{
		{kind: "TABLE", oldKind: "VIEW"},
		{fields: config(appends), kind: "TABLE", oldKind: "VIEW"},
		{fields: asView, kind: "VIEW", oldKind: "TABLE"},
	} {
		const env = `run_id: "r" environment {name: "e" copy_grants: true} `
		const target, staging = `a."/* query */".t`, `a."/* query */".t__clair_staging_r`
		s := c.plan(t, request(env, table(target, "select 1", tt.fields))).GetSteps()[0]
		var got []string
		for _, statement := range s.GetTypeChange() {
			got = append(got, statement.GetKind().String()+" "+filled(statement, s.GetQuery()))
		}
		equal(t, "staging", s.GetStaging(), staging)
		equal(t, "slot", s.GetTypeChange()[0].GetSlots()[0].GetKind(), trouvev1.SlotKind_SLOT_KIND_QUERY)
		equal(t, "statements", got, []string{
			fmt.Sprintf("STATEMENT_KIND_STAGE CREATE OR REPLACE %s %s AS (\nselect 1\n)", tt.kind, staging),
			fmt.Sprintf("STATEMENT_KIND_BUILD DROP %s IF EXISTS %s", tt.oldKind, target),
			fmt.Sprintf("STATEMENT_KIND_BUILD ALTER %s %s RENAME TO %s", tt.kind, staging, target),
			fmt.Sprintf("STATEMENT_KIND_CLEANUP DROP %s IF EXISTS %s", tt.kind, staging),
		})
	}
}

func TestAnAppendHasASlotForItsColumns(t *testing.T) {
	s := serve(t).plan(t, request(unrouted, table(`a.s."é"`, "select 1", config(appends)))).GetSteps()[0]
	insert := s.GetStatements()[1]
	equal(t, "kind", insert.GetSlots()[0].GetKind(), trouvev1.SlotKind_SLOT_KIND_COLUMN_LIST)
	equal(t, "SQL", filled(insert, " (n)"), "INSERT INTO a.s.\"é\" (n)\nSELECT * FROM (\nselect 1\n)")
	equal(t, "any order", s.GetIncremental().GetAnyOrder(), true)
}

// check runs the checks of a case as one query, and returns the messages of those that find rows.
func (w warehouse) check(s *trouvev1.Step, when trouvev1.When) []string {
	w.t.Helper()
	var checks []*trouvev1.Check
	var queries, messages []string
	for _, check := range s.GetChecks() {
		if check.GetWhen() == when {
			checks = append(checks, check)
			queries = append(queries, "("+check.GetSql()+")")
		}
	}
	for i, count := range strings.Split(w.sql("SELECT "+strings.Join(queries, ", ")), ",") {
		if count == "0" {
			continue
		}
		cause, _, _ := strings.Cut(strings.ReplaceAll(checks[i].GetMessage(), "{rows}", count), ";")
		messages = append(messages, fmt.Sprintf("%s warning=%t %s", checks[i].GetReason(), checks[i].GetWarning(), cause))
	}
	return messages
}

func TestKeyChecks(t *testing.T) {
	c, w := serve(t), newWarehouse(t)
	const sql = "select * from x {% if incremental %}where id not in (select id from {{ this }}){% endif %}"
	const rows = "select * from values (1, 1), (1, 1), (1, 1), (1, 2), (2, null), (2, null) as v(id, day)"
	for _, tt := range []struct {
		settings string
		want     []string
	}{
		{want: []string{"NULL_KEY @the key (id, day) is NULL in 2", "DUPLICATE_KEY @the key (id, day) is not unique in 3"}},
		{settings: "null_safe_keys: true", want: []string{"DUPLICATE_KEY @the key (id, day) is not unique in 5"}},
	} {
		settings := config(upserts + `primary_key_columns: ["id", "day"] ` + tt.settings)
		s := c.plan(t, request(override, table("a.s.t", sql, columns("id", "day"), settings))).GetSteps()[0]
		found := func(when trouvev1.When, prefix string) string {
			return strings.ReplaceAll(strings.Join(w.check(s, when), "\n"), prefix, "@")
		}
		want := strings.Join(tt.want, "\n")
		const warns = "warning=true incremental runs will fail on rows like these: "

		w.load(s.GetStaging(), rows)
		w.load(s.GetTarget(), "select 1 id, 1 day")
		equal(t, "a load", found(incremental, "warning=false "), want)
		equal(t, "a load of an empty table", found(empty, "warning=false "), want)
		equal(t, "a sound target", found(rebuild, warns), "")
		w.load(s.GetTarget(), rows)
		equal(t, "a rebuild", found(rebuild, warns), want)
	}
}

func TestNullWatermark(t *testing.T) {
	w := newWarehouse(t)
	const sql = "select * from x {% if incremental %}where ts > (select max(ts) from {{ this }}){% endif %}"
	s := serve(t).plan(t, request(isolated, table("a.s.t", sql, config(appends)))).GetSteps()[0]
	w.load(s.GetTarget(), "select null::date ts where false")
	equal(t, "no rows", w.check(s, incremental), nil)
	w.sql("insert into " + s.GetTarget() + " values (null)")
	contains(t, strings.Join(w.check(s, incremental), ""), "NULL_WATERMARK warning=true ts is NULL in every row")
	w.sql("insert into " + s.GetTarget() + " values ('2024-01-01')")
	equal(t, "one value", w.check(s, incremental), nil)
}

func TestWhichColumnsAreWatermarks(t *testing.T) {
	c := serve(t)
	for subquery, want := range map[string]string{
		`select max(ts) as ts from t`:                                        "ts",
		`select coalesce(MAX(t.ts), 0), max("n"), max(TS) from a.s.t`:        `ts "n"`,
		`select dateadd(day, -3, max(me.ts)) from {{ this }} as me where ok`: "ts",
		`select max(me.ts) from {{ this }} me`:                               "ts",
		`select max(t.ts) from {{ this }}`:                                   "ts",
		`select max(ts) from {{ this }} me group by all`:                     "ts",
		`select max(ts::date), max(t.n::number(38, 0)::text) from t`:         "ts n",
		`select max(cast(ts as date)), max(try_cast(n as number(9))) from t`: "ts n",
		`select max(to_date(ts)), max(to_date(trim_me(a))) from t`:           "ts",
		`select max(try_to_timestamp_ntz(ts::text, 'YYYY')::date) from t`:    "ts",
		`select max(ts::date is null), max(coalesce(ts, 0)::date) from t`:    "",
		`select max(date '2024-01-01'), max(to_date(f(1))) from t`:           "",
		`select max(ts) from other`:                                          "",
		`select max(ts) from t, other`:                                       "",
		`select max(ts) from t join other using (id)`:                        "",
		`select max(ts) from t me (ts)`:                                      "",
		`select max(ts) from {{ this }}_old`:                                 "",
		`select max(x.ts) from t`:                                            "",
		`select max(v:ts), max(null), max(1), max(current_date) from t`:      "",
		`select a + 1 as b, max(b) from t`:                                   "",
		`select (select max(ts) from other) from t`:                          "",
		`with t as (select 1 ts) select max(ts) from t`:                      "",
	} {
		sql := "select * from x {% if incremental %}where ts > (" + subquery + "){% endif %}"
		var got []string
		for _, check := range c.plan(t, request(unrouted, table("a.s.t", sql, config(appends)))).GetSteps()[0].GetChecks() {
			got = append(got, strings.Fields(check.GetMessage())[0])
		}
		equal(t, subquery, got, strings.Fields(want))
	}
}

func TestAllowedColumns(t *testing.T) {
	c := serve(t)
	const key = `primary_key_columns: "id" `
	for settings, want := range map[string]string{
		key:                                 "id day",
		`join_sql: "target.id = source.id"`: "id day",
		key + `upsert_config {update_columns {names: "day"}}`: "id day",
		key + `upsert_config {insert_columns {names: "id"}}`:  "",
		`update_key: "id"`: "",
	} {
		trouve := table("a.s.t", "select 1", columns("id", "day"), config(upserts+settings))
		load := c.plan(t, request(unrouted, trouve)).GetSteps()[0].GetIncremental()
		equal(t, settings, load.GetAllowedColumns(), strings.Fields(want))
		equal(t, "any order", load.GetAnyOrder(), false)
	}
}

func TestUnselectedViews(t *testing.T) {
	plan := serve(t).plan(t, request(override+`select: ["a.s.t", "a.s.built"]`,
		table("a.s.t", "select 1"),
		table("a.s.twice", "select * from t, t", asView),
		table("a.s.built", "select * from t", asView),
		table("a.s.indirect", "select * from twice", asView),
		table("a.s.waits", "select 1", asView, `depends_on: "a.s.t"`),
		table("a.s.a_table", "select * from t"),
	))
	equal(t, "views", step(t, plan, "a.s.t").GetUnselectedViews(), []string{"dev.s.twice"})
}

// mapped returns each line of sql that has a place in a file, after its line in that file.
func mapped(sql string, source *trouvev1.SourceMap) []string {
	var found []string
	lines := strings.Split(sql, "\n")
	for _, r := range source.GetRanges() {
		for i := range r.GetCount() {
			if line := strings.TrimSpace(lines[r.GetSqlLine()+i-1]); line != "" {
				found = append(found, fmt.Sprintf("%s:%d %s", source.GetFile(), r.GetFileLine()+i, line))
			}
		}
	}
	return found
}

func TestSourceMaps(t *testing.T) {
	c := serve(t)
	sql := strings.Join([]string{
		"",                        // 10
		"  -- note",               // 11
		"  select {{ var(",        // 12
		"    'v') }}",             // 13
		"  , 'two",                // 14
		"lines'",                  // 15
		"  {% if incremental %}",  // 16
		"  , new",                 // 17
		"  {% else %}",            // 18
		"  , old",                 // 19
		"  {% endif %} , both",    // 20
		"  from a.s.",             // 21
		"    u",                   // 22
		"  where x {% if not",     // 23
		"  incremental %} + 1",    // 24
		"  {% endif %}",           // 25
		"  order by 1; -- ending", // 26
	}, "\n")
	const origin = `origin {file: "t" sql_line: 10 text_lines {key: "run_config.join_sql" value: 3}
		text_lines {key: "tests[0].sql.sql" value: 6} field_lines {key: "tests[1]" value: 8}}`
	trouve := table("a.s.t", sql, origin, columns("id"), config(upserts+`join_sql: "a = 1\nand b = 2"`),
		sqlTest(`select 1\nfrom u`), sqlTest("select 2"))
	s := step(t, c.plan(t, request(override+`vars {key: "v" value: "x\ny"}`, table("a.s.u", "select 1"), trouve)), "a.s.t")

	// The lines that join code from two lines of the file have no place.
	start := []string{"t:11 -- note", `t:12 select 'x\ny'`, "t:14 , 'two", "t:15 lines'"}
	rebuilt := slices.Concat(start, []string{"t:19 , old", "t:20 , both", "t:26 order by 1"})
	loaded := slices.Concat(start, []string{"t:17 , new", "t:20 , both", "t:23 where x", "t:26 order by 1"})
	ofStatement := func(i int) []string { return mapped(s.GetStatements()[i].GetSql(), s.GetStatements()[i].GetSource()) }
	equal(t, "query", mapped(s.GetQuery(), s.GetQuerySource()), rebuilt)
	equal(t, "incremental query", mapped(s.GetIncremental().GetQuery(), s.GetIncremental().GetQuerySource()), loaded)
	equal(t, "BUILD", ofStatement(0), rebuilt)
	equal(t, "STAGE", ofStatement(1), loaded)
	equal(t, "WRITE", ofStatement(2), []string{"t:3 ON a = 1", "t:4 and b = 2"})
	equal(t, "CLEANUP", ofStatement(3), nil)
	equal(t, "test", mapped(s.GetTests()[0].GetSql(), s.GetTests()[0].GetSource()), []string{"t:6 select 1", "t:7 from dev.s.u"})
	equal(t, "a test whose lines are unknown has a map", s.GetTests()[1].GetSource() != nil, false)

	s = c.plan(t, request(unrouted, table("a.s.t", "select 1", `origin {file: "t.py" line: 3}`))).GetSteps()[0]
	equal(t, "a query whose lines are unknown has a map", s.GetQuerySource() != nil, false)
}
