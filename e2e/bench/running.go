package main

import (
	"cmp"
	"fmt"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/trouve-sql/trouve/client"
	"github.com/trouve-sql/trouve/e2e/bench/workload"
	"github.com/trouve-sql/trouve/e2e/harness"
	"github.com/trouve-sql/trouve/internal/testing/testserver"
	trouvev1 "github.com/trouve-sql/trouve/proto/trouve/v1"
)

// runOverhead reports the run with the median ratio, since each has its own baseline.
func runOverhead(t testing.TB) []figure {
	s := newBuiltProject(t, workload.Layered(1000), 50*time.Millisecond)
	executor := s.dial(s.startExecutor())
	runs := make([]figure, 3)
	for i := range runs {
		r := s.run(executor, threads)
		runs[i] = figure{"A run of 1,000 steps, 8 threads, 50 ms latency", seconds, r.seconds, r.floor(threads), ratioAtMost(1.1)}
	}
	slices.SortFunc(runs, func(a, b figure) int { return cmp.Compare(a.value/a.baseline, b.value/b.baseline) })
	return runs[1:2]
}

func clusterGain(t testing.TB) []figure {
	const steps, threads = 120, 12
	postgres, temporal := testserver.StartPostgres(t), testserver.StartTemporal(t)
	s := newBuiltProject(t, workload.Flat(steps), 250*time.Millisecond)
	throughput := func(size int) func() float64 {
		store, executors := postgres.NewDatabase(t), make([]*harness.Server, size)
		for i := range executors {
			executors[i] = s.startExecutor("--max-steps", "4", "--store", store,
				"--temporal", temporal.Addr(), "--temporal-task-queue", fmt.Sprint("cluster-of-", size))
		}
		cluster := s.dial(executors...)
		return func() float64 { return steps / s.run(cluster, threads).seconds }
	}
	three, one := compare(3, throughput(3), throughput(1))
	return []figure{{"Steps a second on three executors, against one", perSecond, three, one, ratioAtLeast(2.7)}}
}

func manyWatchers(t testing.TB) []figure {
	s := newBuiltProject(t, workload.Layered(150), 50*time.Millisecond)
	server := s.startExecutor()
	watchers := make([]*client.Executor, 200)
	for i := range watchers {
		watchers[i] = s.dial(server)
	}
	var lost int64
	watched := func(watchers []*client.Executor) func() float64 {
		return func() float64 {
			took, missed := s.watch(watchers)
			lost += missed
			return took
		}
	}
	many, one := compare(3, watched(watchers), watched(watchers[:1]))
	return []figure{
		{"A run with 200 watchers, against one", seconds, many, one, ratioAtMost(1.1)},
		{"  events lost or out of order", count, float64(lost), 0, atMost(0)},
	}
}

// watch starts a run and returns how long it is until the last watcher has seen
// it end, and how many events the watchers did not get in their turn.
func (s *builtProject) watch(watchers []*client.Executor) (took float64, missed int64) {
	request := s.plan(threads)
	runID, seen := request.GetPlan().GetRunId(), make([]int64, len(watchers))
	took = elapsed(func() {
		_, err := watchers[0].Start(s.Context(), request)
		check(s, err)
		var watching sync.WaitGroup
		for i, watcher := range watchers {
			watching.Go(func() {
				for event, err := range watcher.WatchRun(s.Context(), runID, 0) {
					if err == nil && event.GetSequence() == seen[i]+1 {
						seen[i]++
					}
				}
			})
		}
		watching.Wait()
	})

	summary, err := watchers[0].GetRun(s.Context(), runID)
	if summary.GetState() != trouvev1.RunState_RUN_STATE_SUCCEEDED {
		s.Fatalf("the run ended as %v (%v)", summary, err)
	}
	for _, n := range seen {
		missed += summary.GetLastSequence() - n
	}
	return took, missed
}

// orderGain runs a funnel whose last branch is ten times as slow as the others.
// All branches are equally deep, so an executor with an empty store takes them in
// the plan's order. On its second run it has their durations.
func orderGain(t testing.TB) []figure {
	const branches = 65
	project := workload.Funnel(branches)
	s, slowest := newBuiltProject(t, project, 0), project[branches].Name()
	for _, trouve := range s.request.GetTrouves() {
		wait := 200
		if trouve.GetName() == slowest {
			wait *= 10
		}
		trouve.Sql = strings.Replace(trouve.GetSql(), "group by", fmt.Sprintf("and system$wait(%d, 'MILLISECONDS') is not null group by", wait), 1)
	}

	var informed, blind []float64
	for range 3 {
		server := s.startExecutor()
		executor := s.dial(server)
		first := s.run(executor, threads)
		if place := slices.Index(first.started(), slowest); place < branches-threads {
			t.Fatalf("the baseline is not in the plan's order: %s started as step %d", slowest, place+1)
		}
		blind, informed = append(blind, first.seconds), append(informed, s.run(executor, threads).seconds)
		server.Stop(t, os.Interrupt)
	}
	return []figure{{"Longest path first, against the plan's order", seconds, median(informed), median(blind), target{}}}
}

// started returns the steps in the order in which they began.
func (r run) started() (trouves []string) {
	for _, event := range r.events {
		if step := event.GetStepStarted(); step != nil {
			trouves = append(trouves, step.GetTrouve())
		}
	}
	return trouves
}
