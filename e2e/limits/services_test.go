package limits

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"

	"github.com/trouve-sql/trouve/client"
	"github.com/trouve-sql/trouve/e2e/harness"
	trouvev1 "github.com/trouve-sql/trouve/proto/trouve/v1"
)

const messageLimit = "268435456"

// anySize lets a message past the limit leave the client, so that the service
// has to refuse it.
var anySize = grpc.MaxCallSendMsgSize(math.MaxInt32)

func tables(n int, sql string) []*trouvev1.Trouve {
	trouves := make([]*trouvev1.Trouve, n)
	for i := range trouves {
		trouves[i] = harness.Table(fmt.Sprint("db.s.t", i), sql)
	}
	return trouves
}

func wantStatus(t *testing.T, err error, code codes.Code, limit string) {
	t.Helper()
	if status.Code(err) != code || !strings.Contains(err.Error(), limit) {
		t.Errorf("got %.1000v, want %v and %q", err, code, limit)
	}
}

// The cases share one process, and the last shows that it has outlived the rest.
func TestPlannerPastALimit(t *testing.T) {
	t.Parallel()
	planner := trouvev1.NewPlannerServiceClient(harness.Dial(t, client.Options{}, startCapped(t, "trouve-planner")))
	large := map[string]string{"v": strings.Repeat("x", 1<<19)}
	for _, test := range []struct {
		name    string
		trouves []*trouvev1.Trouve
		code    codes.Code
		limit   string
	}{
		{"Trouves by one", tables(100_001, "select 1"), codes.InvalidArgument, "limit of 100000"},
		{"Trouves by far", slices.Repeat([]*trouvev1.Trouve{{}}, 5_000_000), codes.InvalidArgument, "limit of 100000"},
		{"the request's size", tables(257, paddedQuery(1<<20)), codes.ResourceExhausted, messageLimit},
		{"SQL that vars make long", tables(1, "select "+strings.Repeat("{{ var('v') }}, ", 50_000)+"1"), codes.InvalidArgument, "limit of 1048576 bytes"},
		{"a plan that vars make large", tables(5000, "select {{ var('v') }} as v"), codes.InvalidArgument, messageLimit},
	} {
		t.Run(test.name, func(t *testing.T) {
			request := &trouvev1.PlanRequest{Environment: &trouvev1.Environment{Name: "dev"}, Trouves: test.trouves, Vars: large}
			_, err := planner.Plan(harness.Context(t), request, anySize)
			wantStatus(t, err, test.code, test.limit)
		})
	}
	reply, err := planner.Plan(harness.Context(t), &trouvev1.PlanRequest{Environment: &trouvev1.Environment{Name: "dev"}, Trouves: tables(100_000, "select 1")})
	if steps := len(reply.GetPlan().GetSteps()); steps != 100_000 {
		t.Errorf("at the limit, got %d steps (%v)", steps, err)
	}
}

func TestExecutorPastALimit(t *testing.T) {
	t.Parallel()
	executor := trouvev1.NewExecutorServiceClient(harness.Dial(t, client.Options{}, startCapped(t, "trouve-executor")))
	for _, test := range []struct {
		name  string
		steps []*trouvev1.Step
		code  codes.Code
		limit string
	}{
		{"steps by one", slices.Repeat([]*trouvev1.Step{{}}, 100_001), codes.InvalidArgument, "limit of 100000"},
		{"steps by far", slices.Repeat([]*trouvev1.Step{{}}, 5_000_000), codes.InvalidArgument, "limit of 100000"},
		{"the request's size", slices.Repeat([]*trouvev1.Step{{Query: paddedQuery(1 << 20)}}, 257), codes.ResourceExhausted, messageLimit},
	} {
		t.Run(test.name, func(t *testing.T) {
			plan := &trouvev1.Plan{FormatVersion: 1, RunId: "large", Environment: "local", Steps: test.steps}
			stream, err := executor.Execute(harness.Context(t), &trouvev1.ExecuteRequest{Plan: plan}, anySize)
			if err == nil {
				_, err = stream.Recv()
			}
			wantStatus(t, err, test.code, test.limit)
		})
	}
}

func TestAPlanAboveTheDefaultOfGRPC(t *testing.T) {
	t.Parallel()
	sandbox := harness.StartSandbox(t)
	executor := client.NewExecutor(harness.Dial(t, client.Options{}, harness.StartExecutor(t, "--environments", sandbox.Environments)))
	plan := harness.Plan(t, harness.StartPlanner(t), "dev", tables(6, paddedQuery(900_000))...)
	if size := proto.Size(plan); size <= 4<<20 {
		t.Fatalf("the plan has only %d bytes", size)
	}

	harness.Succeed(t, executor.Execute(harness.Context(t), &trouvev1.ExecuteRequest{Plan: plan}))
	if rows := sandbox.Select(t, "select n from db.s.t5"); !slices.Equal(rows, []string{"1"}) {
		t.Errorf("db.s.t5 has %q", rows)
	}
	if stored, err := executor.GetRunPlan(t.Context(), plan.GetRunId()); !proto.Equal(stored, plan) {
		t.Errorf("GetRunPlan did not return the plan (%v)", err)
	}
}
