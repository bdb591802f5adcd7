package runner

import (
	"errors"
	"fmt"
	"strings"

	"github.com/trouve-sql/trouve/internal/snowflake"
	trouvev1 "github.com/trouve-sql/trouve/proto/trouve/v1"
)

// errStartOver says that what a try had read no longer holds. It is nobody's
// fault, so the next try begins at once.
var errStartOver = errors.New("the target changed during the try")

// failure is an error in the form that events give it.
type failure struct{ *trouvev1.Failure }

func (f *failure) Error() string { return f.GetMessage() }

func fail(reason, format string, args ...any) *failure {
	return &failure{&trouvev1.Failure{Reason: reason, Message: fmt.Sprintf(format, args...)}}
}

// Describe returns an error of a step or of the warehouse as the API reports it.
func Describe(err error) *trouvev1.Failure {
	if f, ok := errors.AsType[*failure](err); ok {
		return f.Failure
	}
	e, ok := errors.AsType[*snowflake.Error](err)
	if !ok {
		return &trouvev1.Failure{Reason: "INTERNAL", Message: strings.ToValidUTF8(err.Error(), "?")}
	}
	f := &trouvev1.Failure{
		Reason:      "SQL_ERROR",
		Message:     strings.ToValidUTF8(e.Message, "?"),
		ErrorNumber: int32(e.Number),
		SqlState:    e.SQLState,
		QueryId:     e.QueryID,
	}
	if e.Unreachable() {
		f.Reason = "WAREHOUSE_UNAVAILABLE"
	} else if e.Login {
		f.Reason = "LOGIN_FAILED"
	}
	return f
}

// transient reports whether another try may succeed where one failed with err.
func transient(err error) bool {
	e, ok := errors.AsType[*snowflake.Error](err)
	return ok && e.Transient()
}

// refused reports whether err is the warehouse's last word on a statement, which
// then had no effect and would fail again.
func refused(err error) bool {
	e, ok := errors.AsType[*snowflake.Error](err)
	return ok && !e.Transient()
}

// answered reports whether a statement that returned err is known to have ended.
func answered(err error) bool {
	e, ok := errors.AsType[*snowflake.Error](err)
	return err == nil || ok && !e.Unreachable()
}
