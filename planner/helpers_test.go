package planner_test

import (
	"net"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/encoding/prototext"

	"github.com/trouve-sql/trouve/internal/limits"
	"github.com/trouve-sql/trouve/internal/rpcerr"
	"github.com/trouve-sql/trouve/planner"
	trouvev1 "github.com/trouve-sql/trouve/proto/trouve/v1"
)

// Pieces of requests, in protobuf's text format.
const (
	unrouted = `environment {name: "prod"} `
	override = `environment {name: "dev" routing {database_override {database_name: "dev"}}} `
	isolated = `environment {name: "dev" routing {schema_isolation {database_name: "dev" schema_name: "alice"}}} `

	appends = `run_mode: RUN_MODE_INCREMENTAL incremental_mode: INCREMENTAL_MODE_APPEND `
	upserts = `run_mode: RUN_MODE_INCREMENTAL incremental_mode: INCREMENTAL_MODE_UPSERT `
	asView  = `type: TROUVE_TYPE_VIEW `
)

// client is a planner behind a real gRPC server on loopback.
type client struct {
	trouvev1.PlannerServiceClient
}

func serve(tb testing.TB) client {
	tb.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(tb, err)
	server := grpc.NewServer(grpc.MaxRecvMsgSize(limits.MessageBytes))
	trouvev1.RegisterPlannerServiceServer(server, planner.NewService())
	go func() { _ = server.Serve(listener) }()
	tb.Cleanup(server.Stop)

	conn, err := grpc.NewClient(listener.Addr().String(), grpc.WithTransportCredentials(insecure.NewCredentials()),
		grpc.WithDefaultCallOptions(grpc.MaxCallRecvMsgSize(limits.MessageBytes)))
	must(tb, err)
	tb.Cleanup(func() { _ = conn.Close() })
	return client{trouvev1.NewPlannerServiceClient(conn)}
}

func (c client) plan(t *testing.T, req *trouvev1.PlanRequest) *trouvev1.Plan {
	t.Helper()
	response, err := c.Plan(t.Context(), req)
	must(t, err)
	return response.GetPlan()
}

// refuse returns the errors of a request that must have some.
func (c client) refuse(t *testing.T, req *trouvev1.PlanRequest) []*trouvev1.Diagnostic {
	t.Helper()
	_, err := c.Plan(t.Context(), req)
	if status.Code(err) != codes.InvalidArgument {
		t.Fatalf("got %v, want INVALID_ARGUMENT", err)
	}
	diagnostics := rpcerr.Diagnostics(err)
	for _, d := range diagnostics {
		if d.GetCode() == "" || d.GetField() == "" || d.GetMessage() == "" || d.GetFix() == "" {
			t.Errorf("a diagnostic lacks a code, field, message or fix: %v", d)
		}
	}
	return diagnostics
}

// request returns a request with the given fields, in text format, and Trouves.
func request(fields string, trouves ...*trouvev1.Trouve) *trouvev1.PlanRequest {
	req := &trouvev1.PlanRequest{}
	if err := prototext.Unmarshal([]byte(fields), req); err != nil {
		panic(err)
	}
	req.Trouves = append(req.Trouves, trouves...)
	return req
}

// table returns a Trouve with any further fields, in text format.
func table(name, sql string, fields ...string) *trouvev1.Trouve {
	trouve := &trouvev1.Trouve{}
	if err := prototext.Unmarshal([]byte(strings.Join(fields, " ")), trouve); err != nil {
		panic(err)
	}
	trouve.Name, trouve.Sql = name, sql
	return trouve
}

func source(name string, fields ...string) *trouvev1.Trouve {
	return table(name, "", append(fields, "type: TROUVE_TYPE_SOURCE")...)
}

func config(fields string) string { return "run_config {" + fields + "}" }

func columns(names ...string) string {
	return "columns {name: '" + strings.Join(names, "'} columns {name: '") + "'}"
}

func sqlTest(sql string) string { return `tests {sql {sql: "` + sql + `"}}` }

func step(t *testing.T, plan *trouvev1.Plan, name string) *trouvev1.Step {
	t.Helper()
	for _, s := range plan.GetSteps() {
		if s.GetTrouve() == name {
			return s
		}
	}
	t.Fatalf("the plan has no step %s", name)
	return nil
}

// outline describes each step as "name <- dependencies [tests]".
func outline(plan *trouvev1.Plan) []string {
	var lines []string
	for _, s := range plan.GetSteps() {
		words := []string{s.GetTrouve()}
		if len(s.GetDependsOn()) > 0 {
			words = append(append(words, "<-"), s.GetDependsOn()...)
		}
		for _, test := range s.GetTests() {
			words = append(words, "["+test.GetTrouve(), test.GetName()+"]")
		}
		lines = append(lines, strings.Join(words, " "))
	}
	return lines
}

func codesOf(diagnostics []*trouvev1.Diagnostic) []string {
	var list []string
	for _, d := range diagnostics {
		list = append(list, d.GetCode())
	}
	return list
}

func must(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}

func equal[T any](tb testing.TB, what string, got, want T) {
	tb.Helper()
	if diff := cmp.Diff(want, got, cmpopts.EquateEmpty()); diff != "" {
		tb.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

func contains(tb testing.TB, got, want string) {
	tb.Helper()
	if !strings.Contains(got, want) {
		tb.Errorf("%q lacks %q", got, want)
	}
}
