package once

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/trouve-sql/trouve/client"
	"github.com/trouve-sql/trouve/e2e/harness"
	"github.com/trouve-sql/trouve/internal/testing/faultproxy"
	trouvev1 "github.com/trouve-sql/trouve/proto/trouve/v1"
)

var seeds = flag.Uint64("seeds", 3, "how many seeds TestRandomHistories tries")

const (
	rounds = 4
	// horizon is about how many requests an executor sends in a round.
	horizon = 70
	// faultsPerRound keeps each executor's within the retries of one step.
	faultsPerRound = 4
)

// A seed fixes the runs, and the numbers of the requests at which the source
// changes and faults strike. How the processes interleave is left to chance, so
// there is nothing to shrink: a failure logs what happened instead.
func TestRandomHistories(t *testing.T) {
	w, group := newWorld(t), harness.NewGroup(t, 3)
	defer group.Wait()
	for seed := range *seeds {
		group.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			h := &history{source: w.newSource(t), random: rand.New(rand.NewPCG(seed, 0)), killQueue: make(chan *site, 2*faultsPerRound)}
			for _, name := range []string{"east", "west"} {
				process := harness.StartProxied(t, w.Sandbox)
				h.sites = append(h.sites, &site{Proxied: process, name: name, executor: connect(t, process)})
			}
			for round := range rounds {
				t.Logf("round %d", round)
				h.round(t)
			}
		})
	}
}

// A history is rounds of overlapping runs on one source.
type history struct {
	*source
	random    *rand.Rand
	sites     []*site
	killQueue chan *site // those that wait to be killed
}

// A site is an executor with a store of its own.
type site struct {
	*harness.Proxied
	name     string
	executor *client.Executor
}

func (h *history) round(t *testing.T) {
	if h.random.IntN(4) == 0 {
		h.columns = []string{"seq, id", "seq, id, note"}[h.random.IntN(2)]
	}
	h.change(t, h.keys()...)
	trouves := []*trouvev1.Trouve{h.history(), h.latest(), h.archive()}

	var stops []func()
	for _, s := range h.sites {
		stops = append(stops, h.disturb(t, s, trouves))
	}
	var runs sync.WaitGroup
	for range 2 + h.random.IntN(2) {
		runs.Go(h.drawRun(t, trouves))
	}
	ended := make(chan struct{})
	go func() {
		runs.Wait()
		for _, stop := range stops {
			stop()
		}
		close(ended)
	}()

	for {
		select {
		case s := <-h.killQueue:
			s.Stop(t, os.Kill)
			s.Start(t)
		case <-ended:
			if len(h.killQueue) == 0 {
				h.check(t, trouves...)
				return
			}
		}
	}
}

// keys draws up to three of a few keys, so that most changes are updates.
func (h *history) keys() []int { return h.random.Perm(6)[:h.random.IntN(4)] }

// disturb draws what happens at a site's requests. The function that it returns
// ends that, and waits for what is under way.
func (h *history) disturb(t *testing.T, s *site, trouves []*trouvev1.Trouve) (stop func()) {
	script := map[int]func(*faultproxy.Call){}
	for range 8 {
		pause := time.Duration(h.random.IntN(300)) * time.Millisecond
		script[h.random.IntN(horizon)] = func(*faultproxy.Call) { time.Sleep(pause) }
	}
	for range 6 {
		keys := h.keys()
		script[h.random.IntN(horizon)] = func(*faultproxy.Call) { h.change(t, keys...) }
	}
	for range faultsPerRound {
		f := []fault{killedBefore, killedAfter, replyDropped, replyGarbled, requestLate}[h.random.IntN(5)]
		script[h.random.IntN(horizon)] = func(call *faultproxy.Call) {
			f.inject(call, func(*faultproxy.Call) {
				t.Logf("%s: %s %s %.70q", s.name, f.name, call.Request.URL.Path, call.SQL)
				if f.kills() {
					h.killQueue <- s
				}
			})
		}
	}

	// Chance alone seldom puts a whole run between a step's staging and its write.
	overtaken := 1 + h.random.Int64N(3)

	var requests, begins atomic.Int64
	var acting sync.RWMutex
	stopped := false
	s.Proxy.Intercept(func(call *faultproxy.Call) {
		acting.RLock()
		defer acting.RUnlock()
		if stopped {
			return
		}
		if call.SQL == "BEGIN" && begins.Add(1) == overtaken {
			t.Logf("%s: a run from a third store overtakes transaction %d", s.name, overtaken)
			h.change(t, 0, 1, 2, 3, 4)
			h.run(t, trouves...)
		}
		if act := script[int(requests.Add(1))]; act != nil {
			act(call)
		}
	})
	return func() {
		acting.Lock()
		defer acting.Unlock()
		stopped = true
	}
}

// drawRun returns a function that sees one run to its end. Some runs are
// cancelled on the way, and then retried.
func (h *history) drawRun(t *testing.T, trouves []*trouvev1.Trouve) func() {
	mode, cancelAt := asConfigured, int64(0)
	if h.random.IntN(5) == 0 {
		mode = fullRefresh
	}
	if h.random.IntN(4) == 0 {
		cancelAt = 1 + h.random.Int64N(30)
	}
	ctx, s, request := harness.Context(t), h.sites[h.random.IntN(len(h.sites))], h.request(t, mode, trouves...)
	delay := time.Duration(h.random.IntN(200)) * time.Millisecond

	return func() {
		time.Sleep(delay)
		for cancelled := true; cancelled; request.Retry = true {
			cancelled = false
			for event, err := range s.executor.Execute(ctx, request) {
				if err == nil && event.GetSequence() == cancelAt {
					_, err = s.executor.CancelRun(ctx, event.GetRunId())
				}
				if err != nil && client.Reason(err) != "SUPERSEDED" {
					t.Errorf("%s: %v", s.name, err)
				}
				cancelled = event.GetRunFinished().GetState() == trouvev1.RunState_RUN_STATE_CANCELLED
				s.checkStep(t, event.GetStepFinished())
			}
		}
	}
}

// checkStep fails the test if a step has ended in a way that the history cannot explain.
func (s *site) checkStep(t *testing.T, step *trouvev1.StepRun) {
	if step == nil {
		return
	}
	t.Logf("%s: run %s: %s: %v %v %v", s.name, step.GetRunId(), step.GetTrouve(), step.GetMode(), step.GetModeReason(), step.GetError())
	switch step.GetError().GetReason() {
	case "", "CANCELLED", "SUPERSEDED", "UPSTREAM_FAILED":
	default:
		t.Errorf("%s failed: %v", step.GetTrouve(), step.GetError())
	}
}
