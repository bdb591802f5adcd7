package check

import "testing"

func TestUnnamedColumn(t *testing.T) {
	for _, c := range []struct {
		query   string
		columns []string // as Snowflake describes them
		want    string
	}{
		{query: "select count(*) from t", columns: []string{"COUNT(*)"}, want: "COUNT(*)"},
		{query: "select distinct n + 1, m from t", columns: []string{"N + 1", "M"}, want: "N + 1"},
		{query: "select a, f(b, c) /* why */ from t order by a, 2", columns: []string{"A", "F(B, C)"}, want: "F(B, C)"},
		{query: "with x as (select 1 as n, 2 as m) select n::int from x", columns: []string{"N::INT"}, want: "N::INT"},
		{query: "select 1", columns: []string{"1"}, want: "1"},

		{query: `select count(*) as "COUNT(*)" from t`, columns: []string{"COUNT(*)"}},
		{query: `select "COUNT(*)", t."N + 1" from t`, columns: []string{"COUNT(*)", "N + 1"}},
		{query: "select * from t pivot (sum(n) for q in ('a'))", columns: []string{"'a'"}},
		{query: "select a b, $1, t.c, n + 1 m from t", columns: []string{"B", "$1", "C", "M"}},
		{query: "select 1 as n union all select 1", columns: []string{"N"}},
		{query: "select (select max(n) from t) as n", columns: []string{"N"}},
		{query: "select a is distinct from b as differs, c from t", columns: []string{"DIFFERS", "C"}},
	} {
		if got, _, _ := unnamedColumn(c.query, c.columns); got != c.want {
			t.Errorf("%s: got %q, want %q", c.query, got, c.want)
		}
	}
}
