package once

import (
	"os"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/google/go-cmp/cmp"
	"google.golang.org/protobuf/testing/protocmp"

	"github.com/trouve-sql/trouve/e2e/harness"
	"github.com/trouve-sql/trouve/internal/faultproxy"
	trouvev1 "github.com/trouve-sql/trouve/proto/trouve/v1"
)

// A scenario is a load of one table. None has a watermark, which would hide a
// second load: each doubles its rows or changes its counts if it is repeated.
type scenario struct {
	name       string
	spec       func(name, sql string) *trouvev1.Trouve
	earlierSQL string // of the run before; "" if there was none
	want       outcome
}

const (
	firstBatch  = "select id, note from shop.raw.events where batch = 1"
	secondBatch = "select id, note from shop.raw.events where batch = 2"
)

var (
	firstBuild = scenario{"first build", harness.Append, "",
		rebuilt(trouvev1.ModeReason_MODE_REASON_TARGET_MISSING, "2 new", "3 new", "4 new")}
	appending = scenario{"append", harness.Append, firstBatch,
		loaded(3, 0, "1 old", "2 new", "2 old", "3 new", "4 new")}
	upserting = scenario{"upsert", harness.Upsert, firstBatch,
		loaded(2, 1, "1 old", "2 new", "3 new", "4 new")}
	autoRebuild = scenario{"auto-rebuild", harness.Append, "select id from shop.raw.events where batch = 1",
		rebuilt(trouvev1.ModeReason_MODE_REASON_COLUMNS_CHANGED, "2 new", "3 new", "4 new")}
)

// An outcome is all that a fault must not change.
type outcome struct {
	Rows      []string
	Report    *trouvev1.StepRun // its mode and counts
	Leftovers []string
}

func rebuilt(why trouvev1.ModeReason, rows ...string) outcome {
	return outcome{Rows: rows, Report: &trouvev1.StepRun{Mode: trouvev1.StepMode_STEP_MODE_REBUILD, ModeReason: why, RowCount: new(int64(len(rows)))}}
}

func loaded(inserted, updated int64, rows ...string) outcome {
	o := rebuilt(trouvev1.ModeReason_MODE_REASON_CONFIGURED, rows...)
	o.Report.Mode, o.Report.RowsInserted, o.Report.RowsUpdated = trouvev1.StepMode_STEP_MODE_INCREMENTAL, &inserted, &updated
	return o
}

func (s scenario) diff(got outcome) string {
	return cmp.Diff(s.want, got, protocmp.Transform(), cmp.Comparer(slices.Equal[[]string]))
}

func newShop(t *testing.T) *world {
	t.Helper()
	w := newWorld(t)
	w.Select(t, "create database shop", "create schema shop.raw", `create table shop.raw.events as
		select column1 as batch, column2 as id, column3 as note
		from values (1, 1, 'old'), (1, 2, 'old'), (2, 2, 'new'), (2, 3, 'new'), (2, 4, 'new')`)
	return w
}

// A trial is a scenario on an executor of its own, with at most one fault.
type trial struct {
	scenario
	fault fault
	at    string // the request that the fault strikes; "" for none
	omit  string // statements that hold this text do nothing; "" for none
}

// try runs a trial to its end. It returns the requests too, if there is no fault.
func (w *world) try(t *testing.T, c trial) (outcome, []string) {
	t.Helper()
	database := w.newDatabase()
	table := database + ".core.events"
	if c.earlierSQL != "" {
		w.run(t, c.spec(table, c.earlierSQL))
	}

	var tape tape
	struck := make(chan *faultproxy.Call, 1)
	process := harness.StartProxied(t, w.Sandbox)
	process.Proxy.Intercept(func(call *faultproxy.Call) {
		if c.omit != "" && strings.Contains(call.SQL, c.omit) {
			call.Rewrite("SELECT 1")
		}
		if tape.record(call) == c.at {
			c.fault.strike(call, func(request *faultproxy.Call) { struck <- request })
		}
	})

	ctx, executor := harness.Context(t), connect(t, process)
	accepted, err := executor.Start(ctx, w.request(t, asConfigured, c.spec(table, secondBatch)))
	if err != nil {
		t.Fatal(err)
	}
	var victim *faultproxy.Call
	if c.at != "" {
		victim = harness.Receive(t, "the request "+c.at, struck)
		if c.fault.kills() {
			process.Stop(t, os.Kill)
			process.Start(t)
		}
	}
	events := harness.Succeed(t, executor.WatchRun(ctx, accepted.GetRunId(), 0))
	if c.fault.late {
		if victim.Forward(); victim.Reply == nil {
			t.Fatal("the late request did not reach the warehouse")
		}
	}
	if c.at == "" {
		process.Stop(t, syscall.SIGTERM) // which waits for the last logout
	}

	return outcome{
		Rows:      w.Select(t, "select * from "+table+" order by 1, 2"),
		Report:    report(t, events),
		Leftovers: w.Leftovers(t, database),
	}, tape.requests()
}

// report returns the mode and counts of a run's one step.
func report(t *testing.T, events []*trouvev1.Event) *trouvev1.StepRun {
	t.Helper()
	var reports []*trouvev1.StepRun
	for _, event := range events {
		if s := event.GetStepFinished(); s != nil {
			reports = append(reports, &trouvev1.StepRun{
				Mode: s.Mode, ModeReason: s.ModeReason, RowCount: s.RowCount, RowsInserted: s.RowsInserted, RowsUpdated: s.RowsUpdated,
			})
		}
	}
	if len(reports) != 1 {
		t.Fatalf("the step finished %d times", len(reports))
	}
	return reports[0]
}

// discover returns the requests of an undisturbed run.
func (w *world) discover(t *testing.T, s scenario) []string {
	t.Helper()
	got, requests := w.try(t, trial{scenario: s})
	if diff := s.diff(got); diff != "" {
		t.Fatalf("%s, undisturbed (-want +got):\n%s", s.name, diff)
	}
	for _, name := range []string{"login 1", "COMMIT 1", "logout 1"} {
		if !slices.Contains(requests, name) {
			t.Fatalf("%s: %q is not among the requests %q", s.name, name, requests)
		}
	}
	t.Logf("%s sends %d requests: %s", s.name, len(requests), strings.Join(requests, ", "))
	return requests
}

// width is how many trials go together. Most of them wait out a back-off.
const width = 8

func TestEveryFaultAtEveryRequest(t *testing.T) {
	w, group := newShop(t), harness.NewGroup(t, width)
	defer group.Wait()
	for _, s := range []scenario{firstBuild, appending, upserting, autoRebuild} {
		for _, request := range w.discover(t, s) {
			for _, f := range faultsAt(request) {
				group.Run(s.name+"/"+f.name+" "+request, func(t *testing.T) {
					got, _ := w.try(t, trial{scenario: s, fault: f, at: request})
					if diff := s.diff(got); diff != "" {
						t.Errorf("(-undisturbed +got):\n%s", diff)
					}
				})
			}
		}
	}
}

// This shows that the test above can fail. Without the statement that guards
// it, a load is doubled by each kill that follows the moment it takes effect,
// and by no other.
func TestKillsDoubleRowsWithoutTheLedger(t *testing.T) {
	w, group := newShop(t), harness.NewGroup(t, width)
	defer group.Wait()
	for _, c := range []struct {
		scenario
		without, omit string
		takesEffect   func(requests []string) int
	}{
		{appending, "entry", "'finished', '", func(requests []string) int { return slices.Index(requests, "COMMIT 1") }},
		{firstBuild, "claim", "'begun', '", func(requests []string) int { return slices.Index(requests, "COMMIT 1") + 1 }},
	} {
		// A kill at the last logout may or may not find the step's end stored.
		requests := slices.DeleteFunc(w.discover(t, c.scenario), func(name string) bool { return strings.HasPrefix(name, "logout") })
		write := c.takesEffect(requests)
		doubled := slices.Sorted(slices.Values(append([]string{"2 new", "3 new", "4 new"}, c.want.Rows...)))

		for i, request := range requests {
			for _, f := range []fault{killedBefore, killedAfter} {
				group.Run("without the "+c.without+"/"+f.name+" "+request, func(t *testing.T) {
					got, _ := w.try(t, trial{scenario: c.scenario, fault: f, at: request, omit: c.omit})
					if diff := c.diff(got); i < write || i == write && !f.arrives {
						if diff != "" {
							t.Errorf("(-undisturbed +got):\n%s", diff)
						}
					} else if diff == "" || !slices.Equal(got.Rows, doubled) {
						t.Errorf("the table holds %q, want %q and a difference reported", got.Rows, doubled)
					}
				})
			}
		}
	}
}
