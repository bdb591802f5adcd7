package once

import (
	"context"
	"errors"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/trouve-sql/trouve/e2e/harness"
	"github.com/trouve-sql/trouve/internal/testing/faultproxy"
)

// width is how many trials go together. Many of them wait out a back-off.
const width = 8

func TestEveryFaultAtEveryRequest(t *testing.T) {
	w, group := newShop(t), harness.NewGroup(t, width)
	defer group.Wait()
	for _, s := range scenarios {
		for _, request := range w.discover(t, s) {
			for _, f := range faultsFor(request) {
				b := faultAt{f, request}
				group.Run(s.name+"/"+b.String(), func(t *testing.T) { w.verify(t, s, b) })
			}
		}
	}
}

// The first kill leaves the most to clear: a session, an open transaction, locks
// and a staging table.
func TestSecondKillAtEveryRequestOfARecovery(t *testing.T) {
	w, group := newShop(t), harness.NewGroup(t, width)
	defer group.Wait()
	first := faultAt{killedBefore, "COMMIT 1"}
	requests := w.discover(t, upserting, first)
	for _, request := range requests[slices.Index(requests, first.at)+1:] {
		second := faultAt{killedAfter, request}
		group.Run(second.String(), func(t *testing.T) { w.verify(t, upserting, first, second) })
	}
}

// A statement outlives its executor, so the next one has to stop it.
func TestKillInMidStatement(t *testing.T) {
	w, group := newShop(t), harness.NewGroup(t, width)
	defer group.Wait()
	for _, s := range scenarios {
		group.Run(s.name, func(t *testing.T) {
			database, request := w.prepare(t, s)
			process := harness.StartProxied(t, w.Sandbox)
			process.Proxy.Intercept(func(call *faultproxy.Call) {
				if strings.Contains(call.SQL, secondBatch) && !strings.HasPrefix(call.SQL, "SELECT") {
					call.Rewrite(strings.Replace(call.SQL, secondBatch, secondBatch+" and system$wait(600) is not null", 1))
				}
			})
			running := func() []string {
				return w.Select(t, `select query_text from table(information_schema.query_history(result_limit => 10000))
					where execution_status = 'RUNNING' and query_text like '% `+database+`.%system$wait%' and query_tag <> ''`)
			}

			ctx, executor := harness.Context(t), connect(t, process)
			if _, err := executor.Start(ctx, request); err != nil {
				t.Fatal(err)
			}
			process.Await(t, func(context.Context) error {
				if len(running()) == 0 {
					return errors.New("its statement has not started")
				}
				return nil
			})
			process.Stop(t, os.Kill)
			if len(running()) == 0 {
				t.Fatal("the statement ended with its executor, so this proves nothing")
			}
			process.Proxy.Intercept(func(*faultproxy.Call) {})
			process.Start(t)

			s.check(t, w.outcome(t, database, harness.Succeed(t, executor.WatchRun(ctx, request.GetPlan().GetRunId(), 0))))
			if left := running(); len(left) > 0 {
				t.Errorf("still running: %q", left)
			}
		})
	}
}

// This shows that the tests above can fail. Without the statement that guards
// it, a load is doubled by each kill that follows the moment it takes effect,
// and by no other.
func TestKillsDoubleRowsWithoutTheLedger(t *testing.T) {
	w, group := newShop(t), harness.NewGroup(t, width)
	defer group.Wait()
	for _, c := range []struct {
		scenario
		without, omit string
		afterCommit   int // where the request that takes effect stands
	}{
		{appending, "entry", "'finished', '", 0},
		{firstBuild, "claim", "'begun', '", 1},
	} {
		// A kill at the last logout may or may not find the step's end stored.
		requests := slices.DeleteFunc(w.discover(t, c.scenario), func(name string) bool { return strings.HasPrefix(name, "logout") })
		effect := slices.Index(requests, "COMMIT 1") + c.afterCommit
		doubled := slices.Sorted(slices.Values(append([]string{"2 new", "3 new", "4 new"}, c.want.Rows...)))

		for i, request := range requests {
			for _, b := range []faultAt{{killedBefore, request}, {killedAfter, request}} {
				group.Run("without the "+c.without+"/"+b.String(), func(t *testing.T) {
					got, _ := w.try(t, trial{scenario: c.scenario, faults: []faultAt{b}, omit: c.omit})
					if i < effect || i == effect && !b.arrives {
						c.check(t, got)
					} else if c.diff(got) == "" || !slices.Equal(got.Rows, doubled) {
						t.Errorf("the table holds %q, want %q and a difference reported", got.Rows, doubled)
					}
				})
			}
		}
	}
}
