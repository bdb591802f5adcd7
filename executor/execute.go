package executor

import (
	"cmp"
	"context"
	"path/filepath"
	"strings"
	"time"
	"unicode"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/protobuf/types/known/durationpb"

	"github.com/trouve-sql/trouve/executor/internal/plan"
	"github.com/trouve-sql/trouve/executor/internal/runner"
	"github.com/trouve-sql/trouve/executor/internal/store"
	"github.com/trouve-sql/trouve/internal/config/envfile"
	"github.com/trouve-sql/trouve/internal/limits"
	"github.com/trouve-sql/trouve/internal/rpcerr"
	trouvev1 "github.com/trouve-sql/trouve/proto/trouve/v1"
)

const (
	defaultThreads = 8
	// startPatience is how long a call waits for the engine to take a run. If it
	// does not, the run is stored all the same, and reconcile starts it.
	startPatience = 2 * time.Second
)

// Execute implements [trouvev1.ExecutorServiceServer].
func (s *Service) Execute(request *trouvev1.ExecuteRequest, stream grpc.ServerStreamingServer[trouvev1.ExecuteResponse]) error {
	ctx := stream.Context()
	run, err := s.newRun(ctx, request)
	if err != nil {
		return err
	}
	leave, err := s.watchers.Admit() // first, so that a refusal starts nothing
	if err != nil {
		return s.status(err)
	}
	defer leave()

	created, err := s.store.Create(ctx, run)
	if err != nil {
		return s.status(err)
	}
	head, err := s.store.Head(ctx, run.Plan.GetRunId())
	if err == nil && !created && (request.GetRetry() || head.State == trouvev1.RunState_RUN_STATE_INTERRUPTED) {
		err = s.store.Reopen(ctx, head.RunID, paceOf(request))
	}
	if err == nil {
		head, err = s.drive(ctx, head.RunID)
	}
	if err != nil {
		return s.status(err)
	}
	s.config.Logger.InfoContext(ctx, "run accepted", "run", head.RunID, "attempt", head.Number, "joined", !created)

	accepted := &trouvev1.Accepted{RunId: head.RunID, Joined: !created, AfterSequence: head.AttemptAfter}
	if err := stream.Send(&trouvev1.ExecuteResponse{Message: &trouvev1.ExecuteResponse_Accepted{Accepted: accepted}}); err != nil {
		return err
	}
	return s.watch(ctx, head, head.AttemptAfter, func(event *trouvev1.Event) error {
		return stream.Send(&trouvev1.ExecuteResponse{Message: &trouvev1.ExecuteResponse_Event{Event: event}})
	})
}

// newRun checks a request and returns the run that it asks for.
func (s *Service) newRun(ctx context.Context, request *trouvev1.ExecuteRequest) (store.NewRun, error) {
	checked, environment, err := s.checkPlan(ctx, request.GetPlan())
	if err != nil {
		return store.NewRun{}, err
	}
	if err := cmp.Or(checkPace(request), checkLabels(request.GetLabels())); err != nil {
		return store.NewRun{}, err
	}

	pace := paceOf(request)
	pace.Threads = min(cmp.Or(pace.Threads, environment.Threads, defaultThreads), limits.Threads)
	return store.NewRun{
		Pace:   pace,
		Plan:   request.GetPlan(),
		Keys:   stepKeys(checked, s.site(environment)),
		Labels: request.GetLabels(),
		Trace:  runner.Trace(ctx),
	}, nil
}

// site names the account or the sandbox of an environment. Targets are the same
// object if their names and their site are the same. The store keeps the result,
// so its form must not change.
func (s *Service) site(environment *envfile.Environment) string {
	if environment.Sandbox == "" {
		return strings.ToLower(environment.Proto().GetConnection().GetAccount())
	}
	return "sandbox:" + filepath.ToSlash(s.store.Relative(environment.Sandbox))
}

func stepKeys(p *plan.Plan, site string) []store.StepKeys {
	keys := make([]store.StepKeys, len(p.Steps))
	for i, step := range p.Steps {
		keys[i] = store.StepKeys{Trouve: step.Trouve.Canonical(), Target: site + " " + step.Target.Canonical()}
	}
	return keys
}

// paced is a request that can start an attempt.
type paced interface {
	GetThreads() int32
	GetTimeout() *durationpb.Duration
}

func paceOf(request paced) store.Pace {
	return store.Pace{Threads: int(request.GetThreads()), Timeout: request.GetTimeout().AsDuration()}
}

func checkPace(request paced) error {
	if threads := request.GetThreads(); threads < 0 || threads > limits.Threads {
		return rpcerr.InvalidField("threads", "must be from 1 to %d, not %d", limits.Threads, threads)
	}
	if timeout := request.GetTimeout(); timeout != nil && timeout.AsDuration() < time.Millisecond {
		return rpcerr.InvalidField("timeout", "must be at least a millisecond; leave it out for no limit")
	}
	return nil
}

func checkLabels(labels map[string]string) error {
	size := 0
	for name, value := range labels {
		if size += len(name) + len(value); name == "" || strings.ContainsFunc(name+value, unicode.IsControl) {
			return rpcerr.InvalidField("labels", "a label has a name, and is printable text")
		}
	}
	if len(labels) > limits.Labels || size > limits.LabelBytes {
		return rpcerr.InvalidField("labels", "a run has at most %d labels, of %d bytes in all", limits.Labels, limits.LabelBytes)
	}
	return nil
}

// drive returns where a run now stands, and has the engine drive it if it should.
func (s *Service) drive(ctx context.Context, runID string) (store.Head, error) {
	head, err := s.store.Head(ctx, runID)
	if err != nil || !head.Running() || !s.store.Owns(head) {
		return head, err
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), startPatience)
	defer cancel()
	if err := s.engine.Start(ctx, head.Attempt); err != nil {
		s.config.Logger.WarnContext(ctx, "the run will start when the engine answers", "run", runID, "cause", err)
	}
	return head, nil
}

// WatchRun implements [trouvev1.ExecutorServiceServer].
func (s *Service) WatchRun(request *trouvev1.WatchRunRequest, stream grpc.ServerStreamingServer[trouvev1.WatchRunResponse]) error {
	head, err := s.head(stream.Context(), request.GetRunId())
	if err != nil {
		return err
	}
	if after := request.GetAfterSequence(); after < 0 || after > head.LastSequence {
		return rpcerr.New(codes.OutOfRange, "SEQUENCE_OUT_OF_RANGE", "run %s has events 1 to %d, so none can follow %d", head.RunID, head.LastSequence, after)
	}
	leave, err := s.watchers.Admit()
	if err != nil {
		return s.status(err)
	}
	defer leave()
	return s.watch(stream.Context(), head, request.GetAfterSequence(), func(event *trouvev1.Event) error {
		return stream.Send(&trouvev1.WatchRunResponse{Event: event})
	})
}

func (s *Service) watch(ctx context.Context, head store.Head, after int64, send func(*trouvev1.Event) error) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(s.lifetime, cancel)()

	state, err := s.watchers.Watch(ctx, s.store, head, after, send)
	if state == trouvev1.RunState_RUN_STATE_INTERRUPTED {
		return rpcerr.New(codes.Aborted, "RUN_INTERRUPTED", "the process that ran %s is gone; retry the run to finish it", head.RunID)
	}
	return s.status(err)
}

// CancelRun implements [trouvev1.ExecutorServiceServer].
func (s *Service) CancelRun(ctx context.Context, request *trouvev1.CancelRunRequest) (*trouvev1.CancelRunResponse, error) {
	_, run, err := s.control(ctx, request.GetRunId(), s.store.Cancel)
	if err != nil {
		return nil, err
	}
	return &trouvev1.CancelRunResponse{Run: run}, nil
}

// RetryRun implements [trouvev1.ExecutorServiceServer].
func (s *Service) RetryRun(ctx context.Context, request *trouvev1.RetryRunRequest) (*trouvev1.RetryRunResponse, error) {
	if err := checkPace(request); err != nil {
		return nil, err
	}
	head, run, err := s.control(ctx, request.GetRunId(), func(ctx context.Context, runID string) error {
		return s.reopen(ctx, runID, paceOf(request))
	})
	if err != nil {
		return nil, err
	}
	return &trouvev1.RetryRunResponse{Run: run, AfterSequence: head.AttemptAfter}, nil
}

// reopen retries a stored plan, provided that its environment still agrees with it.
func (s *Service) reopen(ctx context.Context, runID string, pace store.Pace) error {
	stored, err := s.store.Plan(ctx, runID)
	if err != nil {
		return err
	}
	if _, _, err := s.checkPlan(ctx, stored); err != nil {
		return err
	}
	return s.store.Reopen(ctx, runID, pace)
}

// control makes a change to a run that the caller may see, and returns the run.
func (s *Service) control(ctx context.Context, runID string, change func(context.Context, string) error) (store.Head, *trouvev1.Run, error) {
	head, err := s.head(ctx, runID)
	if err != nil {
		return head, nil, err
	}
	if err = change(ctx, runID); err == nil {
		head, err = s.drive(ctx, runID)
	}
	if err != nil {
		return head, nil, s.status(err)
	}
	run, err := s.store.Summary(ctx, head)
	return head, run, s.status(err)
}
