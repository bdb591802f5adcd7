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
	for _, c := range []struct {
		table, query snowflake.Type
		want         string
	}{
		{sized("VARCHAR", 9), sized("VARCHAR", 3), "same"},
		{sized("VARCHAR", 3), sized("VARCHAR", 9), "VARCHAR(9)"},
		{number(10, 2), number(5, 0), "same"},
		{number(10, 2), number(12, 2), "NUMBER(12,2)"},
		{number(10, 2), number(10, 0), "NUMBER(12,2)"},
		{number(10, 2), number(38, 0), "NUMBER(38,2)"},
		{number(38, 2), number(38, 0), "same"},
		{number(10, 2), number(10, 3), "change"},
		{number(38, 0), sized("FLOAT", 0), "change"},
		{sized("BINARY", 4), sized("BINARY", 8), "change"},
		{sized("TIME", 3), sized("TIME", 9), "change"},
		{sized("TIMESTAMP_NTZ", 0), sized("TIMESTAMP_LTZ", 0), "change"},
		{sized("DATE", 0), sized("DATE", 0), "same"},
	} {
		comparison, got := Compare([]snowflake.Column{{Name: "C", Type: c.query}}, []snowflake.Column{{Name: "C", Type: c.table}}), "same"
		if len(comparison.Changes) > 0 {
			got = "change"
		} else if len(comparison.Widen) > 0 {
			got = comparison.Widen[0].Type.String()
		}
		if got != c.want {
			t.Errorf("%s into %s: %s, want %s", c.query, c.table, got, c.want)
		}
	}
}

func TestDiffNames(t *testing.T) {
	want := []string{
		"NEW is in the query but not in the table",
		`"at" in the query differs only in case from AT in the table`,
		`"old one" is in the table but not in the query`,
	}
	if diff := cmp.Diff(want, DiffNames([]string{"NEW", "at", "ID"}, []string{"ID", "AT", "old one"}, "the table")); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}
