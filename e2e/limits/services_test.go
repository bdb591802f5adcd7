package limits

import (
	"fmt"
	"math"
	"slices"
	"strconv"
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

// These are parts of the messages that name a limit.
const (
	messageLimit       = "268435456"
	cappedMessageLimit = "89478485" // a sixth of the cap
	listLimit          = "limit of 250000"
	memoryLimit        = "limit of 512 MiB"
)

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

func repeated[T any](n int, item T) []T { return slices.Repeat([]T{item}, n) }

func planRequest(trouves ...*trouvev1.Trouve) *trouvev1.PlanRequest {
	return &trouvev1.PlanRequest{Environment: &trouvev1.Environment{Name: "dev"}, Trouves: trouves}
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
	for _, test := range []struct {
		name    string
		trouves []*trouvev1.Trouve
		code    codes.Code
		limit   string
	}{
		{
			name:    "Trouves by one",
			trouves: tables(100_001, "select 1"),
			code:    codes.InvalidArgument, limit: "limit of 100000",
		},
		{
			name:    "Trouves by far",
			trouves: repeated(5_000_000, &trouvev1.Trouve{}),
			code:    codes.InvalidArgument, limit: listLimit,
		},
		{
			name:    "depends_on",
			trouves: []*trouvev1.Trouve{{DependsOn: make([]string, 3_000_000)}},
			code:    codes.InvalidArgument, limit: listLimit,
		},
		{
			name:    "columns",
			trouves: []*trouvev1.Trouve{{Columns: repeated(5_000_000, &trouvev1.Column{})}},
			code:    codes.InvalidArgument, limit: listLimit,
		},
		{
			name:    "many lists that are each within the limit",
			trouves: repeated(50, &trouvev1.Trouve{Columns: repeated(100_000, &trouvev1.Column{})}),
			code:    codes.ResourceExhausted, limit: memoryLimit,
		},
		{
			name:    "the request's size",
			trouves: tables(200, paddedQuery(1<<20)),
			code:    codes.ResourceExhausted, limit: cappedMessageLimit,
		},
		{
			name:    "SQL that vars make long",
			trouves: tables(1, "select "+strings.Repeat("{{ var('v') }}, ", 50_000)+"1"),
			code:    codes.InvalidArgument, limit: "limit of 1048576 bytes",
		},
		{
			name:    "a plan that vars make large",
			trouves: tables(5000, "select {{ var('v') }} as v"),
			code:    codes.InvalidArgument, limit: messageLimit,
		},
	} {
		t.Run(test.name, func(t *testing.T) {
			request := planRequest(test.trouves...)
			request.Vars = map[string]string{"v": strings.Repeat("x", 1<<19)}
			_, err := planner.Plan(harness.Context(t), request, anySize)
			wantStatus(t, err, test.code, test.limit)
		})
	}
	reply, err := planner.Plan(harness.Context(t), planRequest(tables(100_000, "select 1")...))
	if steps := len(reply.GetPlan().GetSteps()); steps != 100_000 {
		t.Errorf("at the limit, got %d steps (%v)", steps, err)
	}
}

func TestExecutorPastALimit(t *testing.T) {
	t.Parallel()
	executor := trouvev1.NewExecutorServiceClient(harness.Dial(t, client.Options{}, startCapped(t, "trouve-executor")))
	labels := map[string]string{}
	for i := range 4_000_000 {
		labels[strconv.Itoa(i)] = ""
	}
	for _, test := range []struct {
		name   string
		steps  []*trouvev1.Step
		labels map[string]string
		code   codes.Code
		limit  string
	}{
		{
			name:  "steps by one",
			steps: repeated(100_001, &trouvev1.Step{}),
			code:  codes.InvalidArgument, limit: "limit of 100000",
		},
		{
			name:  "steps by far",
			steps: repeated(5_000_000, &trouvev1.Step{}),
			code:  codes.InvalidArgument, limit: listLimit,
		},
		{
			name:  "depends_on",
			steps: []*trouvev1.Step{{DependsOn: make([]string, 3_000_000)}},
			code:  codes.InvalidArgument, limit: listLimit,
		},
		{
			name:   "labels",
			labels: labels,
			code:   codes.InvalidArgument, limit: listLimit,
		},
		{
			name:  "the request's size",
			steps: repeated(200, &trouvev1.Step{Query: paddedQuery(1 << 20)}),
			code:  codes.ResourceExhausted, limit: cappedMessageLimit,
		},
	} {
		t.Run(test.name, func(t *testing.T) {
			plan := &trouvev1.Plan{FormatVersion: 1, RunId: "large", Environment: "local", Steps: test.steps}
			request := &trouvev1.ExecuteRequest{Plan: plan, Labels: test.labels}
			stream, err := executor.Execute(harness.Context(t), request, anySize)
			if err == nil {
				_, err = stream.Recv()
			}
			wantStatus(t, err, test.code, test.limit)
		})
	}
}

func TestAMessagePastTheLimitOfEveryService(t *testing.T) {
	t.Parallel()
	planner := trouvev1.NewPlannerServiceClient(harness.Dial(t, client.Options{}, harness.StartPlanner(t)))
	_, err := planner.Plan(harness.Context(t), planRequest(tables(257, paddedQuery(1<<20))...), anySize)
	wantStatus(t, err, codes.ResourceExhausted, messageLimit)
}

// Each plan has 41 MB, and a service under the cap cannot work on all at once.
func TestLargePlansWaitTheirTurn(t *testing.T) {
	t.Parallel()
	sandbox := harness.StartSandbox(t)
	planner := client.NewPlanner(harness.Dial(t, client.Options{}, startCapped(t, "trouve-planner")))
	server := startCapped(t, "trouve-executor", "--environments", sandbox.Environments)
	executor := client.NewExecutor(harness.Dial(t, client.Options{}, server))

	const runs = 2
	group := harness.NewGroup(t, runs)
	for i := range runs {
		group.Run(fmt.Sprint("run ", i), func(t *testing.T) {
			plan, err := planner.Plan(harness.Context(t), planRequest(tables(23, paddedQuery(900_000))...))
			if err != nil {
				t.Fatal(err)
			}
			if size := proto.Size(plan); size < 41e6 {
				t.Fatalf("the plan has only %d bytes", size)
			}
			harness.Succeed(t, executor.Execute(harness.Context(t), &trouvev1.ExecuteRequest{Plan: plan}))
		})
	}
	group.Wait()
}

func TestPreviewsOfMoreThanTheMemory(t *testing.T) {
	t.Parallel()
	const wideRows = "select repeat('x', 1000000) as wide from table(generator(rowcount => 300))"
	server := startCapped(t, "trouve-executor", "--environments", harness.StartSandbox(t).Environments)
	executor := trouvev1.NewExecutorServiceClient(harness.Dial(t, client.Options{}, server))
	plan := harness.Plan(t, harness.StartPlanner(t), "dev", harness.Table("db.s.t", wideRows))
	request := &trouvev1.PreviewRequest{Plan: plan, Trouve: "db.s.t", Limit: 1000}

	// A planner would refuse this query, but a caller can write its own plan.
	plan.Steps[0].Query = wideRows + ") --"
	_, err := executor.Preview(harness.Context(t), request)
	wantStatus(t, err, codes.FailedPrecondition, "syntax error")

	plan.Steps[0].Query = wideRows
	preview, err := executor.Preview(harness.Context(t), request)
	if rows := len(preview.GetRows()); err != nil || rows == 0 || rows > 16 || !preview.GetTruncated() {
		t.Fatalf("got %d rows, truncated: %t (%v); want a few, truncated", rows, preview.GetTruncated(), err)
	}
	if size := len(preview.GetRows()[0].GetCells()[0].GetText()); size != 1_000_000 {
		t.Errorf("the first cell has %d bytes, and so is not whole", size)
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
