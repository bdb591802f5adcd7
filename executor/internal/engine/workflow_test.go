package engine

import (
	"encoding/json"
	"log/slog"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/interceptor"
	"go.temporal.io/sdk/log"
	"go.temporal.io/sdk/worker"
	"go.temporal.io/sdk/workflow"
)

// releaseHistory is what `temporal workflow show --output json` gave for a run on
// the first release. The run has eleven steps of known durations and three threads.
// One step fails, one is skipped, and six send the release signal. Never edit it: it
// stands for the runs that are in progress while a cluster is upgraded.
const releaseHistory = "testdata/release-history.json"

// An activityCall is an activity's name, and its arguments as JSON.
type activityCall struct {
	Name, Arguments string
}

// Temporal's replayer compares only the names of activities. It would not notice a
// scheduler that starts the steps in another order, and so takes the result of one
// step for that of another. This test therefore compares the arguments too.
func TestAHistoryOfTheReleaseReplays(t *testing.T) {
	t.Parallel()
	file, err := os.Open(releaseHistory)
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = file.Close() }()
	history, err := client.HistoryFromJSON(file, client.HistoryJSONOptions{})
	if err != nil {
		t.Fatal(err)
	}
	var recorded []activityCall
	for _, event := range history.GetEvents() {
		if scheduled := event.GetActivityTaskScheduledEventAttributes(); scheduled != nil {
			var arguments []string
			for _, payload := range scheduled.GetInput().GetPayloads() {
				arguments = append(arguments, string(payload.GetData()))
			}
			name := scheduled.GetActivityType().GetName()
			recorded = append(recorded, activityCall{Name: name, Arguments: "[" + strings.Join(arguments, ",") + "]"})
		}
	}

	spy := &activitySpy{}
	replayer, err := worker.NewWorkflowReplayerWithOptions(worker.WorkflowReplayerOptions{
		Interceptors: []interceptor.WorkerInterceptor{spy}, DisableDeadlockDetection: true,
	})
	if err != nil {
		t.Fatal(err)
	}
	// The release had another timeout, which a replay must not mind.
	attempts := attemptWorkflow{heartbeatTimeout: time.Minute}
	replayer.RegisterWorkflowWithOptions(attempts.run, workflow.RegisterOptions{Name: workflowName})
	if err := replayer.ReplayWorkflowHistory(log.NewStructuredLogger(slog.New(slog.DiscardHandler)), history); err != nil {
		t.Error(err)
	}
	if diff := cmp.Diff(recorded, spy.calls); diff != "" {
		t.Errorf("activities (-recorded +replayed):\n%s", diff)
	}
}

// activitySpy notes the activities that one workflow starts. It is all three of the
// interceptors that the SDK needs for that.
type activitySpy struct {
	interceptor.WorkerInterceptorBase
	interceptor.WorkflowInboundInterceptorBase
	interceptor.WorkflowOutboundInterceptorBase
	calls []activityCall
}

func (s *activitySpy) InterceptWorkflow(
	_ workflow.Context, next interceptor.WorkflowInboundInterceptor,
) interceptor.WorkflowInboundInterceptor {
	s.WorkflowInboundInterceptorBase.Next = next
	return s
}

func (s *activitySpy) Init(next interceptor.WorkflowOutboundInterceptor) error {
	s.WorkflowOutboundInterceptorBase.Next = next
	return s.WorkflowInboundInterceptorBase.Init(s)
}

func (s *activitySpy) ExecuteActivity(ctx workflow.Context, name string, arguments ...any) workflow.Future {
	text, _ := json.Marshal(arguments) // If this fails, the comparison does too.
	s.calls = append(s.calls, activityCall{Name: name, Arguments: string(text)})
	return s.WorkflowOutboundInterceptorBase.ExecuteActivity(ctx, name, arguments...)
}
