package sandbox_test

import (
	"strings"
	"testing"
)

// cells returns one column of a statement's result, with commas between the rows.
func (s session) cells(statement, column string) string {
	s.t.Helper()
	result := s.run(statement)
	cells := make([]string, len(result.Rows))
	for i := range cells {
		cells[i] = result.Text(i, column)
	}
	return strings.Join(cells, ", ")
}

// wantCells checks the result of [session.cells].
func (s session) wantCells(statement, column, want string) {
	s.t.Helper()
	if got := s.cells(statement, column); got != want {
		s.t.Errorf("%s of %s\n got: %s\nwant: %s", column, statement, got, want)
	}
}

// wantDescribed checks the types that a describe-only request gives for a query.
func (s session) wantDescribed(query, want string) {
	s.t.Helper()
	result, err := s.Describe(s.t.Context(), query)
	if err != nil {
		s.t.Fatalf("%s: %v", query, err)
	}
	types := make([]string, len(result.Columns))
	for i, c := range result.Columns {
		types[i] = c.Type.String()
	}
	if got := strings.Join(types, ", "); got != want || len(result.Rows) > 0 {
		s.t.Errorf("%s\n got: %s, and %d rows\nwant: %s", query, got, len(result.Rows), want)
	}
}

// columnAssumptions are about the names and types of columns.
var columnAssumptions = map[string]assumption{
	"a query is described as longer than a table made from it": func(_ *testing.T, a, _ session, _ func() session) {
		a.run("create table plain (s varchar)")
		const query = "select s, s || s joined, 1::varchar converted, to_binary('ab') bytes from plain"
		a.wantDescribed(query, "VARCHAR(16777216), VARCHAR(33554432), VARCHAR(134217728), BINARY(67108864)")
		a.run("create table made as " + query)
		a.wantDescribed("select * from made", "VARCHAR(16777216), VARCHAR(16777216), VARCHAR(16777216), BINARY(8388608)")
	},
	"only a column's own definition makes it longer than the default": func(_ *testing.T, a, _ session, _ func() session) {
		a.run("create table wide (s varchar(134217728), b binary(67108864))", "create table made as select * from wide")
		a.wantDescribed("select * from wide", "VARCHAR(134217728), BINARY(67108864)")
		a.wantDescribed("select * from made", "VARCHAR(16777216), BINARY(8388608)")
		a.run("alter table made alter column s set data type varchar(134217728)")
		a.want("alter table made alter column b set data type binary(67108864)", "error...")
	},
	"a timestamp keeps its precision, and finer values lose digits": func(_ *testing.T, a, _ session, _ func() session) {
		a.run(`create table times as select n, '2024-01-01 00:00:00.123'::timestamp_ntz(3) ntz,
			null::timestamp_ltz(0) ltz, null::timestamp_tz(6) tz from t`)
		a.wantCells("describe table times", "type", "NUMBER(38,0), TIMESTAMP_NTZ(3), TIMESTAMP_LTZ(0), TIMESTAMP_TZ(6)")
		a.run("insert into times (n, ntz) select 1, '2024-01-01 00:00:00.456789'::timestamp_ntz(6)")
		a.want("select ntz::timestamp_ntz(9) from times where n = 1", "2024-01-01 00:00:00.456")
		a.want("alter table times alter column ntz set data type timestamp_ntz(6)", "error...")
	},
	"widening a collated column must repeat its collation": func(_ *testing.T, a, _ session, _ func() session) {
		a.run("create table source (s varchar(10) collate 'en-ci')", "create table made as select s from source")
		a.wantCells("describe table made", "type", "VARCHAR(10) COLLATE 'en-ci'")
		a.wantDescribed("select s from made", "VARCHAR(10)")
		a.want("alter table made alter column s set data type varchar(20)", "error 040053...")
		a.run("alter table made alter column s set data type varchar(20) collate 'en-ci'")
		a.wantCells("describe table made", "type", "VARCHAR(20) COLLATE 'en-ci'")
	},
	"a column of a table or view needs a name": func(_ *testing.T, a, _ session, _ func() session) {
		a.want("create table made as (select count(*) from t)", "error 002022...")
		a.want("create view made as (select n + 1 from t)", "error 002022...")
	},
	"a view of all columns fails once its table gains or loses one": func(t *testing.T, a, _ session, _ func() session) {
		a.run("create view narrow as select * from t", "alter table t add column m int")
		a.want("select n from narrow", "error 002057...")
		if _, err := a.Describe(t.Context(), "select * from narrow"); err == nil {
			t.Error("a query of the view can still be described")
		}
		a.run("create view wide as select * from t", "create or replace table t as select 1 n")
		a.want("select n from wide", "error 002057...")
	},
	"an added column is NULL, and a conditional insert fills it": func(_ *testing.T, a, _ session, _ func() session) {
		a.run("alter table t add column s varchar, note varchar, ts timestamp_ntz", "begin")
		const insert = `insert into t (s, n, note, ts) select 'a', 1, NULL, '2024-01-01 00:00:00.123456'
			where (select count(*) from t where n = 1) = 0`
		a.want(insert, "1")
		a.want(insert, "0")
		a.run("commit")
		a.want("select (select count(*) from t where ts is null), (select max(ts) from t)", "1 | 2024-01-01 00:00:00.123456")
	},
}
