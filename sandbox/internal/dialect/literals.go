package dialect

import (
	"cmp"
	"math/big"
	"strings"
	"unicode/utf8"

	"github.com/trouve-sql/trouve/sandbox/internal/sqltype"
)

func stringLiteral(value string) expr {
	length := max(utf8.RuneCountInString(value), 1)
	return expr{sql: quote(value), typ: sqltype.Varchar(length), constant: true, value: value}
}

// numberLiteral gives a number the narrowest type that holds it. That is FLOAT if
// it has too many digits for a NUMBER.
func numberLiteral(text string) expr {
	float := typed(sqltype.Real, "CAST('"+text+"' AS DOUBLE)")
	digits, ok := withoutExponent(text)
	if !ok {
		return float
	}
	whole, fraction, _ := strings.Cut(digits, ".")
	whole = cmp.Or(strings.TrimLeft(whole, "0"), "0")
	fraction = strings.TrimRight(fraction, "0")
	precision := len(whole) + len(fraction)
	if precision > sqltype.MaxPrecision {
		return float
	}
	digits = strings.TrimSuffix(whole+"."+fraction, ".")
	return expr{sql: digits, typ: sqltype.Number(precision, len(fraction)), constant: true, value: digits}
}

// withoutExponent writes a number such as 1.5e3 out in full. It returns false if the
// exponent is so long that this could take much memory.
func withoutExponent(number string) (string, bool) {
	_, exponent, found := strings.Cut(strings.ToLower(number), "e")
	if !found {
		return number, true
	}
	if len(exponent) > 3 {
		return "", false
	}
	exact, ok := new(big.Rat).SetString(number)
	if !ok {
		return "", false
	}
	decimals, _ := exact.FloatPrec()
	return exact.FloatString(decimals), true
}
