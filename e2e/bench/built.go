package main

import (
	"crypto/rand"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/trouve-sql/trouve/client"
	"github.com/trouve-sql/trouve/e2e/bench/workload"
	"github.com/trouve-sql/trouve/e2e/harness"
	trouvev1 "github.com/trouve-sql/trouve/proto/trouve/v1"
)

// threads is how many steps of a run are in flight, unless a measure says otherwise.
const threads = 8

// A builtProject is a project in steady state: its tables stand in a sandbox, so that
// each further run loads them as a daily run does.
type builtProject struct {
	testing.TB
	sandbox *harness.Sandbox
	planner *client.Planner
	request *trouvev1.PlanRequest
}

// newBuiltProject builds a project once, and only then gives the sandbox its latency.
func newBuiltProject(t testing.TB, p workload.Project, latency time.Duration) *builtProject {
	s := &builtProject{
		TB:      t,
		sandbox: harness.StartSandbox(t),
		planner: client.NewPlanner(harness.Dial(t, client.Options{}, harness.StartPlanner(t))),
		request: planOutput(t, write(t, p, workload.SQL), "request", &trouvev1.PlanRequest{}),
	}
	s.sandbox.Select(t, p.Seed()...)
	builder := s.startExecutor()
	s.run(s.dial(builder), threads)
	builder.Stop(t, os.Interrupt)

	s.sandbox.Stop(t, os.Interrupt)
	s.sandbox.Start(t, "--latency", latency.String())
	return s
}

// startExecutor starts an executor, by default with an empty store.
func (s *builtProject) startExecutor(flags ...string) *harness.Server {
	return harness.StartExecutor(s, append([]string{"--environments", s.sandbox.Environments}, flags...)...)
}

func (s *builtProject) dial(executors ...*harness.Server) *client.Executor {
	return client.NewExecutor(harness.Dial(s, client.Options{}, executors...))
}

// plan returns the request for a new run.
func (s *builtProject) plan(threads int32) *trouvev1.ExecuteRequest {
	s.request.RunId = strings.ToLower(rand.Text())
	plan, err := s.planner.Plan(s.Context(), s.request)
	check(s, err)
	return &trouvev1.ExecuteRequest{Plan: plan, Threads: threads}
}

// A run is one that has succeeded.
type run struct {
	plan    *trouvev1.Plan
	events  []*trouvev1.Event
	seconds float64 // from the call of Execute to the end of its stream
}

func (s *builtProject) run(executor *client.Executor, threads int32) run {
	request := s.plan(threads)
	r := run{plan: request.GetPlan()}
	r.seconds = elapsed(func() { r.events = harness.Succeed(s, executor.Execute(s.Context(), request)) })
	return r
}

// floor returns the least that any schedule could have taken, with steps as long
// as this run's were: the larger of the critical path and the work for one thread.
func (r run) floor(threads int) float64 {
	took := map[string]float64{}
	for _, event := range r.events {
		if step := event.GetStepFinished(); step != nil {
			took[step.GetTrouve()] = step.GetEndTime().AsTime().Sub(step.GetStartTime().AsTime()).Seconds()
		}
	}
	var total, criticalPath float64
	ends := map[string]float64{}
	for _, step := range r.plan.GetSteps() {
		var start float64
		for _, upstream := range step.GetDependsOn() {
			start = max(start, ends[upstream])
		}
		name := step.GetTrouve()
		ends[name] = start + took[name]
		total += took[name]
		criticalPath = max(criticalPath, ends[name])
	}
	return max(criticalPath, total/float64(threads))
}
