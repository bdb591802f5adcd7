package schedule

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"
)

// drain starts all that can start.
func drain(s *Scheduler) []int {
	var started []int
	for position, ok := s.Next(); ok; position, ok = s.Next() {
		started = append(started, position)
	}
	return started
}

func wantNext(t *testing.T, s *Scheduler, want ...int) {
	t.Helper()
	if diff := cmp.Diff(want, drain(s)); diff != "" {
		t.Fatalf("started (-want +got):\n%s", diff)
	}
}

func TestTheLongestPathStartsFirst(t *testing.T) {
	s := New([]Node{{Cost: 5}, {Cost: 1}, {Cost: 9, Needs: []int{1}}, {Cost: 7}}, 2)
	wantNext(t, s, 1, 3)
	s.Finish(1, true)
	wantNext(t, s, 2)
}

func TestAReleasedStepKeepsItsThread(t *testing.T) {
	s := New([]Node{{}, {Needs: []int{0}}, {Needs: []int{0}}, {After: []int{0}}}, 2)
	wantNext(t, s, 0)
	s.Release(0)
	s.Release(0)
	wantNext(t, s, 1)
	s.Finish(1, true)
	wantNext(t, s, 2)
	s.Finish(2, true)
	wantNext(t, s)
	s.Finish(0, true)
	wantNext(t, s, 3)
}

func TestAFailureStopsDescendantsButNotFollowers(t *testing.T) {
	nodes := []Node{{}, {Needs: []int{0}}, {After: []int{1}}, {Needs: []int{1, 2}}}
	s := New(nodes, 8)
	wantNext(t, s, 0)
	s.Finish(0, false)
	wantNext(t, s, 2)
	s.Finish(2, true)
	wantNext(t, s)
	if s.Busy() {
		t.Error("still busy")
	}
	if got := Descendants(nodes, 0); !slices.Equal(got, []int{1, 3}) {
		t.Errorf("descendants = %v", got)
	}
}

func TestStartedStepsResumeFirstAndHaltStopsTheRest(t *testing.T) {
	s := New([]Node{{Status: Succeeded}, {Cost: 100, Needs: []int{0}}, {Status: Started, Cost: 1}, {Status: Failed}, {Needs: []int{3}}}, 1)
	wantNext(t, s, 2)
	s.Finish(2, true)
	s.Halt()
	wantNext(t, s)
}

func randomGraph(random *rand.Rand, size int) []Node {
	nodes := make([]Node, size)
	for i := range nodes {
		nodes[i].Cost = random.Int64N(10)
		for _, earlier := range random.Perm(i)[:min(i, random.IntN(4))] {
			if random.IntN(5) == 0 {
				nodes[i].After = append(nodes[i].After, earlier)
			} else {
				nodes[i].Needs = append(nodes[i].Needs, earlier)
			}
		}
	}
	return nodes
}

func TestEveryStepRunsOnceUnlessAnAncestorFailed(t *testing.T) {
	for seed := range uint64(300) {
		random := rand.New(rand.NewPCG(seed, 0))
		nodes, threads := randomGraph(random, 1+random.IntN(40)), 1+random.IntN(4)
		s := New(nodes, threads)
		succeeded, ended, started := map[int]bool{}, map[int]bool{}, map[int]bool{}
		var running []int
		for {
			for _, i := range drain(s) {
				blocked := slices.ContainsFunc(nodes[i].Needs, func(j int) bool { return !succeeded[j] }) ||
					slices.ContainsFunc(nodes[i].After, func(j int) bool { return !ended[j] })
				if running = append(running, i); blocked || started[i] || len(running) > threads {
					t.Fatalf("seed %d: step %d started out of turn beside %v", seed, i, running)
				}
				started[i] = true
			}
			if !s.Busy() {
				break
			}
			n := random.IntN(len(running))
			i := running[n]
			running, ended[i], succeeded[i] = slices.Delete(running, n, n+1), true, random.IntN(10) > 0
			s.Finish(i, succeeded[i])
			for _, skipped := range Descendants(nodes, i) {
				ended[skipped] = ended[skipped] || !succeeded[i]
			}
		}
		for i := range nodes {
			if !ended[i] {
				t.Fatalf("seed %d: step %d neither ran nor was skipped", seed, i)
			}
		}
	}
}
