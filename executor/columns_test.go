package executor_test

import (
	"bytes"
	"strings"
	"testing"

	"github.com/trouve-sql/trouve/internal/testing/faultproxy"
	trouvev1 "github.com/trouve-sql/trouve/proto/trouve/v1"
	"github.com/trouve-sql/trouve/reason"
)

func declare(names ...string) []*trouvev1.Column {
	var columns []*trouvev1.Column
	for _, name := range names {
		columns = append(columns, &trouvev1.Column{Name: name})
	}
	return columns
}

// keyed is an UPSERT on id and day that declares no other column.
func keyed(sql string) *trouvev1.Trouve {
	t := upserting("t", sql)
	t.RunConfig.UpdateKey = ""
	t.RunConfig.PrimaryKeyColumns = []string{"id", "day"}
	t.Columns = declare("id", "day")
	return t
}

func TestAnUpsertDoesNotLoseUndeclaredColumns(t *testing.T) {
	w := newWorld(t)
	first := w.run(keyed("select 1 as id, 1 as day, 5 as amt"), firstBuild)
	w.contains(first.notices(), reason.UndeclaredColumns, "AMT")

	second := keyed("select 2 as id, 1 as day, 7 as amt")
	w.contains(w.run(second, failed(reason.UndeclaredColumns)).last.GetError().GetMessage(), "AMT", "insert_columns")
	w.reports(w.execute(asReleased(w.plan(second))).last, failed(reason.UndeclaredColumns))
	joined := keyed(second.GetSql())
	joined.RunConfig.PrimaryKeyColumns = nil
	joined.RunConfig.JoinSql = "target.id = source.id"
	w.run(joined, failed(reason.UndeclaredColumns))
	w.holds("d.s.t", "1,1,5")

	second.Columns = declare("id", "day", "amt")
	second.RunConfig.UpsertConfig = &trouvev1.UpsertConfig{InsertColumns: &trouvev1.ColumnNames{Names: []string{"id", "day"}}}
	w.run(second, oneMore)
	w.holds("d.s.t", "1,1,5; 2,1,NULL")
}

func TestOnlyADeclaredColumnThatIsMissingWarns(t *testing.T) {
	w := newWorld(t)
	documented := table("t", "select 1 as id, 2 as extra")
	documented.Columns = declare("id")
	w.equal("notices", w.run(documented, built).notices(), "")

	documented.Columns = declare("id", "gone")
	notices := w.run(documented, built).notices()
	w.contains(notices, reason.MissingColumns, "GONE")
	w.equal("the undeclared column is named", strings.Contains(notices, "EXTRA"), false)
}

func TestAFinerTimestampIsAChangeOfColumns(t *testing.T) {
	for _, kind := range []string{"timestamp_ntz", "timestamp_ltz", "timestamp_tz"} {
		t.Run(kind, func(t *testing.T) {
			w := newWorld(t)
			source := func(day, precision string) {
				w.sql("create or replace table d.raw.src as select '2024-01-" + day + " 00:00:00.123456'::" + kind + precision + " as ts")
			}
			load := appending("t", "select ts from d.raw.src {% if incremental %} where ts > (select max(ts) from {{ this }}) {% endif %}")
			source("01", "(3)")
			w.run(load, firstBuild)

			source("01", "(6)")
			message := w.run(load, failed(reason.ColumnsChanged)).last.GetError().GetMessage()
			w.contains(message, strings.ToUpper(kind)+"(6) in the query", strings.ToUpper(kind)+"(3) in the table")

			source("02", "(0)")
			w.run(load, oneMore)
		})
	}
}

// The sandbox has no structured types, so the proxy gives the columns their fields.
func TestAnotherElementTypeIsAChangeOfColumns(t *testing.T) {
	w := newWorld(t)
	load := appending("t", "select [1.25] as amounts")
	w.run(load, firstBuild)
	w.proxy.Intercept(func(c *faultproxy.Call) {
		c.Forward()
		for _, scale := range []string{"2", "1"} { // The query's column comes before the table's.
			typed := `"fields":[{"type":"fixed","precision":9,"scale":` + scale + `}],"type": "array"`
			c.Reply = bytes.Replace(c.Reply, []byte(`"type":"array"`), []byte(typed), 1)
		}
	})
	message := w.run(load, failed(reason.ColumnsChanged)).last.GetError().GetMessage()
	w.contains(message, "ARRAY(NUMBER(9,2)) in the query and ARRAY(NUMBER(9,1)) in the table")
}

func TestUnsizedTextAndBinaryAreNoChange(t *testing.T) {
	w := newWorld(t)
	w.sql("create table d.raw.src (v varchar); insert into d.raw.src values ('ab')")
	load := appending("t", "select v || v as joined, 1::varchar as digits, to_binary(v) as bytes from d.raw.src")
	w.run(load, firstBuild)
	w.equal("notices", w.run(load, oneMore).notices(), "")
}

func TestACollatedColumnIsWidened(t *testing.T) {
	w := newWorld(t)
	w.sql("create schema d.s; create table d.s.t (v varchar(2) collate 'en-ci'); insert into d.s.t values ('ab')")
	w.contains(w.run(appending("t", "select 'abcdef' as v"), oneMore).notices(), "widened V to VARCHAR(6)")
	w.contains(w.sql("describe table d.s.t"), "VARCHAR(6) COLLATE 'en-ci'")
}

func TestANullWatermarkWarns(t *testing.T) {
	w := newWorld(t)
	w.sql("create table d.raw.src as select null::int as id")
	load := appending("t", watermarked)
	w.run(load, firstBuild)
	w.sql("insert into d.raw.src values (1)")
	w.contains(strings.ToUpper(w.run(load, loaded{Rows: 1}).notices()), "NULL_WATERMARK", "ID")

	w.sql("insert into d.s.t values (0)")
	w.equal("notices", w.run(load, loaded{Rows: 3, Inserted: 1}).notices(), "")
}

func TestAViewThatARebuildBreaksIsNamed(t *testing.T) {
	w := newWorld(t)
	project := []*trouvev1.Trouve{
		table("t", "select 1 as id"),
		view("everything", "select * from d.s.t"),
		view("ids", "select id from d.s.t"),
	}
	onlyTheTable := func() outcome {
		return w.execute(w.planFor(&trouvev1.PlanRequest{Trouves: project, Select: []string{"d.s.t"}}))
	}
	w.equal("notices before the views exist", onlyTheTable().notices(), "")
	w.execute(w.plan(project...))

	project[0].Sql = "select 1 as id, 2 as extra"
	warnings := onlyTheTable().last.GetWarnings()
	w.equal("warnings", len(warnings), 1)
	w.equal("code", warnings[0].GetCode(), reason.BrokenView)
	w.contains(warnings[0].GetMessage(), "d.s.everything")
}

func TestAnUpstreamThatIsReplacedDuringALoadChangesNoValue(t *testing.T) {
	const everything = "select * from d.raw.src"
	for name, test := range map[string]struct {
		trouve             *trouvev1.Trouve
		before, newColumns string
		want               report
		wantRows           string
	}{
		"in another order": {
			trouve: appending("t", everything), before: "BEGIN", newColumns: "20::int as amt, 2::int as id",
			want: oneMore, wantRows: "1,10; 2,20",
		},
		"with more decimals": {
			trouve: upserting("t", everything), before: "CREATE OR REPLACE", newColumns: "2::int as id, 20.49 as amt",
			want: failed(reason.ColumnsChanged), wantRows: "1,10",
		},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			w.sql("create table d.raw.src as select 1::int as id, 10::int as amt")
			w.run(test.trouve, firstBuild)
			reached, resume := w.pause(test.before, false)
			finish := w.start(w.service, w.plan(test.trouve))
			reached()
			w.sql("create or replace table d.raw.src as select " + test.newColumns)
			resume()
			w.reports(finish().last, test.want)
			w.holds("d.s.t", test.wantRows)
		})
	}
}
