package browser

import (
	"context"
	"net"
	"os"
	"syscall"
	"testing"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/trouve-sql/trouve/e2e/harness"
	"github.com/trouve-sql/trouve/internal/testing/testserver"
	trouvev1 "github.com/trouve-sql/trouve/proto/trouve/v1"
)

var pair = map[string]string{
	"db/s/first.sql":  "select 1 as id union all select 2",
	"db/s/second.sql": "/*---\nincremental: {update_key: id}\n---*/\nselect id, id as twin from db.s.first",
}

// states waits for the states of the graph's nodes, in order of name.
func (b *tab) states(want string) {
	b.t.Helper()
	b.await(each(".node", "e.dataset.id + ' ' + e.dataset.state")+".sort()", want)
}

// The sandbox is frozen for as long as the page has to show a step in flight.
func TestRunOfAnotherProcessIsLive(t *testing.T) {
	sandbox := harness.StartSandbox(t)
	dir := project(t, pair)
	env := []string{"--environments", sandbox.Environments}
	trouve := func(args ...string) *testserver.Process {
		return testserver.Start(t, harness.Command(t, dir, "trouve", append(args, env...)...))
	}
	b := browse(t, dir, "#/runs", env...)
	b.shows("main", "No runs yet")

	sandbox.Signal(t, syscall.SIGSTOP)
	run := trouve("run", "--run-id", "nightly")
	b.shows(".runs", "nightly", "running")
	b.click(".runs a")
	b.states("db.s.first running,db.s.second pending")

	run.Stop(t, os.Kill)
	b.shows(".heading [role=status]", "interrupted")

	trouve("retry", "nightly")
	b.shows(".heading [role=status]", "running")
	sandbox.Signal(t, syscall.SIGCONT)
	b.shows(".heading [role=status]", "succeeded")
	b.states("db.s.first succeeded,db.s.second succeeded")

	b.click(`.node[data-id="db.s.second"]`)
	b.shows(".step", "Moderebuild", "Row Count2")
	b.click(".step h2 a")
	trouve("run")
	b.await(each(".runs tbody tr", "[...e.cells].slice(2, 7).map(c => c.textContent).join('|')"),
		"incremental|configured|2|0|2,rebuild|target missing|2||")
}

func TestRemoteServices(t *testing.T) {
	services := harness.StartServer(t, t.TempDir(), "trouve", "serve")
	remote := []string{"--planner", services.Addr, "--executor", services.Addr}
	dir := project(t, pair)
	harness.Run(t, harness.Command(t, dir, "trouve", append([]string{"run", "--run-id", "afar"}, remote...)...))
	b := browse(t, dir, "#/runs/afar?step=db.s.first", remote...)
	b.states("db.s.first succeeded,db.s.second succeeded")
	b.shows(".step", "db.s.first", "Row Count2")
}

// recorded is an executor with one run, whose times and links a test can rely on.
// The run never ends, and has the events that the test sends.
type recorded struct {
	trouvev1.UnimplementedExecutorServiceServer
	plan   *trouvev1.Plan
	steps  []*trouvev1.StepRun
	events chan *trouvev1.Event
}

func (recorded) GetEnvironment(context.Context, *trouvev1.GetEnvironmentRequest) (*trouvev1.GetEnvironmentResponse, error) {
	return &trouvev1.GetEnvironmentResponse{Environment: &trouvev1.Environment{Name: "prod"}}, nil
}

func (recorded) GetRun(context.Context, *trouvev1.GetRunRequest) (*trouvev1.GetRunResponse, error) {
	return &trouvev1.GetRunResponse{Run: &trouvev1.Run{RunId: "r", State: trouvev1.RunState_RUN_STATE_RUNNING}}, nil
}

func (r recorded) GetRunPlan(context.Context, *trouvev1.GetRunPlanRequest) (*trouvev1.GetRunPlanResponse, error) {
	return &trouvev1.GetRunPlanResponse{Plan: r.plan}, nil
}

func (r recorded) ListStepRuns(context.Context, *trouvev1.ListStepRunsRequest) (*trouvev1.ListStepRunsResponse, error) {
	return &trouvev1.ListStepRunsResponse{StepRuns: r.steps}, nil
}

func (r recorded) WatchRun(_ *trouvev1.WatchRunRequest, stream grpc.ServerStreamingServer[trouvev1.WatchRunResponse]) error {
	for {
		select {
		case <-stream.Context().Done():
			return nil
		case event := <-r.events:
			if err := stream.Send(&trouvev1.WatchRunResponse{Event: event}); err != nil {
				return err
			}
		}
	}
}

func (r recorded) serve(t *testing.T) string {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	server := grpc.NewServer()
	trouvev1.RegisterExecutorServiceServer(server, r)
	go func() { _ = server.Serve(listener) }()
	t.Cleanup(server.Stop)
	return listener.Addr().String()
}

func TestTimelineAndLinks(t *testing.T) {
	ran := func(trouve string, from, to int64) *trouvev1.StepRun {
		return &trouvev1.StepRun{
			Trouve: trouve, State: trouvev1.StepState_STEP_STATE_SUCCEEDED,
			StartTime: timestamppb.New(time.Unix(1e9+from, 0)), EndTime: timestamppb.New(time.Unix(1e9+to, 0)),
		}
	}
	executor := recorded{
		plan: &trouvev1.Plan{Steps: []*trouvev1.Step{
			{Trouve: "d.s.quick"}, {Trouve: "d.s.slow"}, {Trouve: "d.s.alone"},
			{Trouve: "d.s.both", DependsOn: []string{"d.s.slow", "d.s.quick"}},
		}},
		steps: []*trouvev1.StepRun{
			ran("d.s.quick", 0, 1), ran("d.s.slow", 0, 6), ran("d.s.alone", 0, 8),
			{Trouve: "d.s.both", State: trouvev1.StepState_STEP_STATE_PENDING},
		},
		events: make(chan *trouvev1.Event, 1),
	}
	origin, docs := serveDocs(t, project(t, pair), "--executor", executor.serve(t))
	b := newTab(t, origin)
	b.open("#/runs/r?step=d.s.both")
	critical := each(".timeline a.critical", "e.title")
	b.await(critical, "d.s.alone")

	last := ran("d.s.both", 6, 10)
	last.QueryIds = []string{"secure", "script", "plain"}
	last.QueryUrls = []string{"https://snowsight.invalid/q", "javascript:window.broken=1", "http://snowsight.invalid/q"}
	last.Error = &trouvev1.Failure{File: "d/s/both.sql", Line: 7}
	executor.events <- &trouvev1.Event{Sequence: 1, Detail: &trouvev1.Event_StepFinished{StepFinished: last}}
	b.await(critical, "d.s.slow,d.s.both")
	b.states("d.s.alone succeeded,d.s.both succeeded,d.s.quick succeeded,d.s.slow succeeded")
	b.shows(".timeline .heading", "2 steps, 10.0 s")
	b.await(each(".edges .critical", "e")+".length", "1")
	b.await(each(".timeline .critical .bar", "[e.offsetLeft, e.offsetWidth].map(n => Math.round(10 * n / e.parentNode.clientWidth))"), "0,6,6,4")
	b.shows(".step", "secure", "script", "plain", "d/s/both.sql:7")
	b.await(each(".query a", "e.href"), "https://snowsight.invalid/q")

	b.click(".timeline input")
	b.await(each(".timeline a:not([hidden])", "e.title"), "d.s.slow,d.s.both")

	docs.Stop(t, os.Interrupt)
	b.shows("[role=alert]", "does not answer")
}
