package sqlname

import (
	"errors"
	"strings"
	"testing"
)

func mustParse(t *testing.T, text string) Name {
	t.Helper()
	name, err := Parse(text)
	if err != nil {
		t.Fatal(err)
	}
	return name
}

func TestIdentIsQuotedOnlyWhereNeeded(t *testing.T) {
	for _, c := range []struct{ text, value, sql string }{
		{"Orders", "ORDERS", "Orders"},
		{`"ID"`, "ID", "ID"},
		{"order", "ORDER", `"ORDER"`},
		{`"order"`, "order", `"order"`},
		{"Net Kg", "NET KG", `"NET KG"`},
		{`"a""b"`, `a"b`, `"a""b"`},
		{"2024", "2024", `"2024"`},
		{"'; drop table x; --", "'; DROP TABLE X; --", `"'; DROP TABLE X; --"`},
	} {
		got, err := ParseIdent(c.text)
		if err != nil || got.Value() != c.value || got.String() != c.sql {
			t.Errorf("ParseIdent(%s) = %s, %s, %v; want %s, %s", c.text, got.Value(), got, err, c.value, c.sql)
		}
	}
}

func TestParseRefusesMalformedNames(t *testing.T) {
	for _, text := range []string{"", "a.b", "a.b.c.d", "a..c", `a.b."c`, `a.b."c"d"`, `a.b.""`, "a.b.c\n"} {
		if name, err := Parse(text); err == nil {
			t.Errorf("Parse(%q) = %s, want an error", text, name)
		}
	}
	if _, err := Parse("a.b." + strings.Repeat("x", 256)); !errors.Is(err, ErrTooLong) {
		t.Errorf("a name of 256 characters gave %v", err)
	}
}

func TestSpellingsOfOneNameCompareEqual(t *testing.T) {
	a, b := mustParse(t, `shop."a.b".Orders`), mustParse(t, `"SHOP"."a.b".orders`)
	if a.Key() != b.Key() || a.Canonical() != b.Canonical() {
		t.Errorf("%s and %s differ", a, b)
	}
}

func TestDerivedNames(t *testing.T) {
	name := mustParse(t, "a.b.orders")
	for got, want := range map[string]string{
		name.Staging("r1").String():                     "a.b.orders__clair_staging_r1",
		name.Staging("R1").String():                     "a.b.orders__clair_staging_" + Hash("R1"),
		mustParse(t, `a.b."x y"`).Staging("r").String(): `a.b."x y__CLAIR_STAGING_R"`,
		name.Ledger(Ident{}).String():                   "a.b._trouve_orders",
		name.Ledger(Exact("L")).String():                "a.L._trouve_orders_" + Hash("B"),
	} {
		if got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestARunIDOfAnyLengthGivesAValidName(t *testing.T) {
	for length := range 300 {
		mustParse(t, mustParse(t, "a.b.orders").Staging(strings.Repeat("r", length)).String())
	}
}

func TestLongNamesStayShortEnoughAndApart(t *testing.T) {
	long, runID := "a.b."+strings.Repeat("x", 249), strings.Repeat("r", 200)
	one, two := mustParse(t, long+"1").Staging(runID), mustParse(t, long+"2").Staging(runID)
	if one.Key() == two.Key() {
		t.Errorf("both stage in %s", one)
	}
	if again := mustParse(t, one.String()); again.Key() != one.Key() {
		t.Errorf("%s reads back as %s", one, again)
	}
}
