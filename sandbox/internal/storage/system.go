package storage

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"

	"github.com/duckdb/duckdb-go/v2"
)

// SystemFunc computes sandbox_system(name, argument), by which a query calls
// back into its session. It may be called from several threads at once.
type SystemFunc func(name, argument string) string

type systemKey struct{}

// WithSystem returns a context whose queries call f.
func WithSystem(ctx context.Context, f SystemFunc) context.Context {
	return context.WithValue(ctx, systemKey{}, f)
}

func registerSystem(conn *sql.Conn) error {
	text, err := duckdb.NewTypeInfo(duckdb.TYPE_VARCHAR)
	if err != nil {
		return err
	}
	return duckdb.RegisterScalarUDF(conn, "sandbox_system", system{text})
}

// system is sandbox_system as a function of DuckDB.
type system struct{ text duckdb.TypeInfo }

func (s system) Config() duckdb.ScalarFuncConfig {
	return duckdb.ScalarFuncConfig{
		InputTypeInfos: []duckdb.TypeInfo{s.text, s.text},
		ResultTypeInfo: s.text,
		Volatile:       true,
	}
}

func (system) Executor() duckdb.ScalarFuncExecutor {
	return duckdb.ScalarFuncExecutor{RowContextExecutor: callSystem}
}

func callSystem(ctx context.Context, args []driver.Value) (any, error) {
	f, ok := ctx.Value(systemKey{}).(SystemFunc)
	if !ok {
		return nil, errors.New("a system function cannot be called here")
	}
	name, _ := args[0].(string)
	argument, _ := args[1].(string)
	return f(name, argument), nil
}
