package engine

import (
	"context"
	"crypto/rand"
	"log/slog"
	"slices"
	"sync"
	"testing"
	"time"

	"go.temporal.io/api/enums/v1"
	"go.temporal.io/api/workflowservice/v1"
	"google.golang.org/protobuf/proto"

	"github.com/trouve-sql/trouve/executor/internal/runner"
	"github.com/trouve-sql/trouve/executor/internal/schedule"
	"github.com/trouve-sql/trouve/executor/internal/store"
	"github.com/trouve-sql/trouve/internal/testing/testserver"
)

// instantRunner has steps that take no time, and checks their order.
type instantRunner struct {
	t         *testing.T
	concluded chan struct{}

	mu    sync.Mutex
	nodes []schedule.Node
}

func (*instantRunner) Sweep(context.Context, store.Attempt) error { return nil }

func (r *instantRunner) Schedule(context.Context, store.Attempt) (runner.Schedule, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	return runner.Schedule{Nodes: slices.Clone(r.nodes), Threads: 256}, nil
}

func (r *instantRunner) Run(_ context.Context, _ store.Attempt, position int, _ func()) (runner.Result, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, need := range r.nodes[position].Needs {
		if r.nodes[need].Status != schedule.Succeeded {
			r.t.Errorf("step %d ran before step %d", position, need)
		}
	}
	r.nodes[position].Status = schedule.Succeeded
	return runner.Succeeded, nil
}

func (r *instantRunner) Conclude(context.Context, store.Attempt) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	if i := slices.IndexFunc(r.nodes, func(n schedule.Node) bool { return n.Status != schedule.Succeeded }); i >= 0 {
		r.t.Errorf("concluded before step %d ran", i)
	}
	r.concluded <- struct{}{}
	return nil
}

// Temporal ends a workflow at 51,200 events, which one history of these steps
// would pass, and refuses a payload of 2 MB, which their graph would.
func TestTwentyThousandStepsStayWithinTemporalsLimits(t *testing.T) {
	const steps, width, parents = 20_000, 1000, 20
	r := &instantRunner{t: t, nodes: make([]schedule.Node, steps), concluded: make(chan struct{}, 8)}
	for i := width; i < steps; i++ {
		for p := range parents {
			r.nodes[i].Needs = append(r.nodes[i].Needs, (i/width-1)*width+(i+p)%width)
		}
	}
	config := TemporalConfig{Address: testserver.StartTemporal(t).Addr(), Namespace: "default", TaskQueue: rand.Text()}
	e, err := DialTemporal(t.Context(), config, r, Limits{MaxSteps: 256, Drain: time.Second}, slog.New(slog.DiscardHandler))
	if err != nil {
		t.Fatal(err)
	}
	defer e.Close()

	attempt := store.Attempt{RunID: "big", Number: 1}
	if err := e.Start(t.Context(), attempt); err != nil {
		t.Fatal(err)
	}
	if err := e.client.GetWorkflow(t.Context(), workflowID(e.queue, attempt), "").Get(t.Context(), nil); err != nil {
		t.Fatal(err)
	}
	if len(r.concluded) == 0 {
		t.Error("the run was not concluded")
	}

	listed, err := e.client.ListWorkflow(t.Context(), &workflowservice.ListWorkflowExecutionsRequest{})
	if err != nil {
		t.Fatal(err)
	}
	var longest, largest int
	for _, info := range listed.GetExecutions() {
		history := e.client.GetWorkflowHistory(t.Context(), info.GetExecution().GetWorkflowId(), info.GetExecution().GetRunId(), false, enums.HISTORY_EVENT_FILTER_TYPE_ALL_EVENT)
		for length := 1; history.HasNext(); length++ {
			event, err := history.Next()
			if err != nil {
				t.Fatal(err)
			}
			longest, largest = max(longest, length), max(largest, proto.Size(event))
		}
	}
	t.Logf("%d histories, the longest of %d events, the largest event of %d bytes", len(listed.GetExecutions()), longest, largest)
	if longest == 0 || longest > 10_240 || largest > 512<<10 {
		t.Error("Temporal warns from 10,240 events, and from payloads of 512 KiB")
	}
}
