package rpcerr

import (
	"fmt"
	"testing"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	trouvev1 "github.com/trouve-sql/trouve/proto/trouve/v1"
)

func TestInvalidNamesASharedCodeAsItsReason(t *testing.T) {
	cycle := &trouvev1.Diagnostic{Code: "CYCLE", File: "a.sql", Line: 2, Column: 3, Message: "a reads a", Fix: "stop it"}
	err := Invalid(cycle, cycle)
	if got := Reason(fmt.Errorf("wrapped: %w", err)); got != "CYCLE" {
		t.Errorf("reason = %q, want CYCLE", got)
	}
	if got := Reason(Invalid(cycle, &trouvev1.Diagnostic{Code: "OTHER"})); got != "INVALID_REQUEST" {
		t.Errorf("reason of mixed codes = %q, want INVALID_REQUEST", got)
	}
	if got := Diagnostics(err); len(got) != 2 || Format(got[0]) != "a.sql:2:3: a reads a; stop it" {
		t.Errorf("diagnostics = %v", got)
	}
	if status.Code(err) != codes.InvalidArgument {
		t.Errorf("code = %v", status.Code(err))
	}
}
