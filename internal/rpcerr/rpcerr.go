// Package rpcerr builds and reads the errors of Trouve's API: gRPC statuses
// that carry a stable reason and, for bad input, a list of diagnostics.
package rpcerr

import (
	"errors"
	"fmt"
	"strings"

	"google.golang.org/genproto/googleapis/rpc/errdetails"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/protoadapt"

	trouvev1 "github.com/trouve-sql/trouve/proto/trouve/v1"
	"github.com/trouve-sql/trouve/reason"
)

const (
	domain = "trouve"

	// A status travels in a trailer, which clients cap in size. So its message
	// quotes a few diagnostics, and its details a bounded number.
	maxQuoted   = 5
	maxDetailed = 1000
)

// New returns a status error with the given reason.
func New(code codes.Code, reason, format string, args ...any) error {
	return WithMetadata(code, reason, fmt.Sprintf(format, args...), nil)
}

// WithMetadata is like [New], with facts that a program may want.
func WithMetadata(code codes.Code, reason, message string, metadata map[string]string) error {
	return detailed(code, message, &errdetails.ErrorInfo{Domain: domain, Reason: reason, Metadata: metadata})
}

// InvalidField returns the error for one bad field of a request.
func InvalidField(field, format string, args ...any) error {
	return Invalid(&trouvev1.Diagnostic{Code: reason.InvalidField, Field: field, Message: fmt.Sprintf(format, args...)})
}

// Invalid returns the INVALID_ARGUMENT error for one or more diagnostics.
func Invalid(diagnostics ...*trouvev1.Diagnostic) error {
	info := &errdetails.ErrorInfo{Domain: domain, Reason: diagnostics[0].GetCode()}
	fields := &errdetails.BadRequest{}
	var lines []string
	for i, diagnostic := range diagnostics {
		if diagnostic.GetCode() != info.GetReason() {
			info.Reason = reason.InvalidRequest
		}
		if i < maxQuoted {
			lines = append(lines, Format(diagnostic))
		}
		if i < maxDetailed {
			fields.FieldViolations = append(fields.FieldViolations, &errdetails.BadRequest_FieldViolation{
				Field: diagnostic.GetField(), Reason: diagnostic.GetCode(), Description: diagnostic.GetMessage(),
			})
		}
	}
	if more := len(diagnostics) - maxQuoted; more > 0 {
		lines = append(lines, fmt.Sprintf("and %d more", more))
	}
	list := &trouvev1.Diagnostics{Diagnostics: diagnostics[:min(len(diagnostics), maxDetailed)]}
	return detailed(codes.InvalidArgument, strings.Join(lines, "\n"), info, fields, list)
}

func detailed(code codes.Code, message string, details ...protoadapt.MessageV1) error {
	plain := status.New(code, strings.ToValidUTF8(message, "?"))
	if rich, err := plain.WithDetails(details...); err == nil {
		return rich.Err()
	}
	return plain.Err()
}

// Reason returns the reason of a status error, or "" if it has none.
func Reason(err error) string { return detail[*errdetails.ErrorInfo](err).GetReason() }

// Diagnostics returns the diagnostics that an error from [Invalid] lists.
func Diagnostics(err error) []*trouvev1.Diagnostic {
	return detail[*trouvev1.Diagnostics](err).GetDiagnostics()
}

func detail[T any](err error) (found T) {
	var carrier interface{ GRPCStatus() *status.Status }
	if !errors.As(err, &carrier) {
		return found
	}
	for _, d := range carrier.GRPCStatus().Details() {
		if match, ok := d.(T); ok {
			return match
		}
	}
	return found
}

// Format returns a diagnostic as one line: its place, its message and its fix.
func Format(d *trouvev1.Diagnostic) string {
	text := d.GetMessage()
	if d.GetFix() != "" {
		text += "; " + d.GetFix()
	}
	if place := Place(d); place != "" {
		return place + ": " + text
	}
	return text
}

// Place returns where a diagnostic points, as file:line:column. With no file it
// starts from the Trouve, or else the field.
func Place(d *trouvev1.Diagnostic) string {
	for _, place := range []string{d.GetFile(), d.GetTrouve(), d.GetField()} {
		switch {
		case place == "":
		case d.GetLine() == 0:
			return place
		case d.GetColumn() == 0:
			return fmt.Sprintf("%s:%d", place, d.GetLine())
		default:
			return fmt.Sprintf("%s:%d:%d", place, d.GetLine(), d.GetColumn())
		}
	}
	return ""
}
