package columns

import (
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/trouve-sql/trouve/internal/snowflake"
)

func number(precision, scale int64) snowflake.Type {
	return snowflake.Type{Name: "NUMBER", Size: precision, Scale: scale}
}

func sized(name string, size int64) snowflake.Type { return snowflake.Type{Name: name, Size: size} }

func TestTypes(t *testing.T) {
	for _, test := range []struct {
		table, query snowflake.Type
		widenTo      snowflake.Type
		retyped      bool
	}{
		{table: sized("VARCHAR", 9), query: sized("VARCHAR", 3)},
		{table: sized("VARCHAR", 3), query: sized("VARCHAR", 9), widenTo: sized("VARCHAR", 9)},
		{table: sized("VARCHAR", 16777216), query: sized("VARCHAR", 134217728)},
		{table: sized("VARCHAR", 3), query: sized("VARCHAR", 134217728), widenTo: sized("VARCHAR", 16777216)},
		{table: number(10, 2), query: number(5, 0)},
		{table: number(10, 2), query: number(12, 2), widenTo: number(12, 2)},
		{table: number(10, 2), query: number(10, 0), widenTo: number(12, 2)},
		{table: number(10, 2), query: number(38, 0), widenTo: number(38, 2)},
		{table: number(38, 2), query: number(38, 0)},
		{table: number(10, 2), query: number(10, 3), retyped: true},
		{table: number(38, 0), query: sized("FLOAT", 0), retyped: true},
		{table: sized("BINARY", 4), query: sized("BINARY", 8), retyped: true},
		{table: sized("BINARY", 8388608), query: sized("BINARY", 67108864)},
		{table: sized("TIME", 3), query: sized("TIME", 9), retyped: true},
		{table: sized("TIMESTAMP_NTZ", 3), query: sized("TIMESTAMP_NTZ", 6), retyped: true},
		{table: sized("TIMESTAMP_NTZ", 6), query: sized("TIMESTAMP_NTZ", 3)},
		{table: sized("TIMESTAMP_NTZ", 9), query: sized("TIMESTAMP_LTZ", 9), retyped: true},
		{table: sized("DATE", 0), query: sized("DATE", 0)},
	} {
		var want Comparison
		if test.retyped {
			want.Retyped = []Retyped{{Name: "C", InQuery: test.query, InTable: test.table}}
		}
		if test.widenTo.Name != "" {
			want.Widened = []snowflake.Column{{Name: "C", Type: test.widenTo}}
		}
		got := Compare([]snowflake.Column{{Name: "C", Type: test.query}}, []snowflake.Column{{Name: "C", Type: test.table}})
		if diff := cmp.Diff(want, got); diff != "" {
			t.Errorf("%s into %s (-want +got):\n%s", test.query, test.table, diff)
		}
	}
}

func TestNames(t *testing.T) {
	query := []snowflake.Column{{Name: "NEW"}, {Name: "at"}, {Name: "ID"}}
	table := []snowflake.Column{{Name: "ID"}, {Name: "AT"}, {Name: "old one"}}
	got := Compare(query, table)
	if diff := cmp.Diff(Comparison{Added: query[:2], Removed: table[1:], Reordered: true}, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}

	const want = `NEW is in the query but not in the table; ` +
		`"at" in the query differs only in case from AT in the table; ` +
		`"old one" is in the table but not in the query`
	if text := Explain(got); text != want {
		t.Errorf("got %s\nwant %s", text, want)
	}
}
