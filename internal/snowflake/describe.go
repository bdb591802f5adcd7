package snowflake

import (
	"context"
	"fmt"

	sf "github.com/snowflakedb/gosnowflake/v2"
)

// Column is a column of a result.
type Column struct {
	Name string // as Snowflake stores it
	Type Type
}

// Type is the type of a column.
type Type struct {
	Name  string // as in SQL, such as NUMBER, VARCHAR or TIMESTAMP_NTZ
	Size  int64  // the length of a VARCHAR or BINARY, or the precision of a NUMBER or TIME
	Scale int64  // the decimals of a NUMBER
}

// String returns the type as SQL.
func (t Type) String() string {
	switch t.Name {
	case "NUMBER":
		return fmt.Sprintf("NUMBER(%d,%d)", t.Size, t.Scale)
	case "VARCHAR", "BINARY", "TIME":
		return fmt.Sprintf("%s(%d)", t.Name, t.Size)
	default:
		return t.Name
	}
}

// Describe returns the columns of a query without running it.
func (s *Session) Describe(ctx context.Context, sql string) (*Result, error) {
	return s.Query(sf.WithDescribeOnly(ctx), sql)
}

func columnType(rows typedRows, i int) Type {
	length, _ := rows.ColumnTypeLength(i)
	precision, scale, _ := rows.ColumnTypePrecisionScale(i)
	switch name := rows.ColumnTypeDatabaseTypeName(i); name {
	case "FIXED":
		return Type{Name: "NUMBER", Size: precision, Scale: scale}
	case "TEXT":
		return Type{Name: "VARCHAR", Size: length}
	case "BINARY":
		return Type{Name: name, Size: length}
	case "TIME":
		return Type{Name: name, Size: precision}
	case "REAL":
		return Type{Name: "FLOAT"}
	default:
		return Type{Name: name}
	}
}
