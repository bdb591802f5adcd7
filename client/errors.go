package client

import (
	"github.com/trouve-sql/trouve/internal/rpcerr"
	trouvev1 "github.com/trouve-sql/trouve/proto/trouve/v1"
)

// Reason returns the stable name for the cause of an error, which is one of the
// constants of package reason. It is empty if the error did not come from a Trouve service.
func Reason(err error) string { return rpcerr.Reason(err) }

// Diagnostics returns the errors for which a request was refused, each with
// its file, line and fix. It is empty for any other error.
func Diagnostics(err error) []*trouvev1.Diagnostic { return rpcerr.Diagnostics(err) }
