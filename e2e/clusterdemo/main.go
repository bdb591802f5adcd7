// Command clusterdemo starts a cluster as local processes, kills an executor in
// mid-run and shows the run finish. It then cancels a run in mid-statement. It
// prints how long the takeover and the cancel took.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/trouve-sql/trouve/e2e/harness"
	"github.com/trouve-sql/trouve/internal/testing/faultproxy"
	trouvev1 "github.com/trouve-sql/trouve/proto/trouve/v1"
)

const (
	takeoverTarget = 15 * time.Second
	cancelTarget   = 3 * time.Second
	rowsADay       = 1000
)

var regions = []string{"africa", "america", "antarctica", "asia", "europe", "oceania"}

func main() {
	harness.Main(func(t testing.TB) {
		fmt.Println("Starting PostgreSQL, Temporal, the sandbox, a planner and three executors.")
		d := demo{TB: t, Cluster: harness.StartServices(t).StartCluster(t, "--max-steps", "2")}
		fmt.Println("Building the tables from Monday's orders.")
		harness.Succeed(t, d.Client.Execute(t.Context(), d.request(orders("Monday", 0)...)))

		takeover := d.kill()
		cancel := d.cancel()
		fmt.Printf("\nTakeover after kill -9: %4.1f s (target: %v)\n", takeover.Seconds(), takeoverTarget)
		fmt.Printf("Cancel:                 %4.1f s (target: %v)\n", cancel.Seconds(), cancelTarget)
	})
}

type demo struct {
	testing.TB
	*harness.Cluster
}

// orders returns a slow APPEND of a day's rows for each region, and their union.
// They have no watermark: only the ledger keeps a load from being doubled.
func orders(day string, seconds int) (trouves []*trouvev1.Trouve) {
	var selects []string
	for _, region := range regions {
		trouves = append(trouves, harness.Append("shop.orders."+region, fmt.Sprintf(
			"select '%s' as day from table(generator(rowcount => %d)) where system$wait(%d) is not null", day, rowsADay, seconds)))
		selects = append(selects, "select * from shop.orders."+region)
	}
	return append(trouves, harness.Table("shop.orders.world", strings.Join(selects, " union all ")))
}

func (d demo) request(trouves ...*trouvev1.Trouve) *trouvev1.ExecuteRequest {
	return &trouvev1.ExecuteRequest{Plan: harness.Plan(d, d.Planner, "dev", trouves...)}
}

// kill returns the time from killing an executor until the last of its steps has
// begun again on another.
func (d demo) kill() time.Duration {
	fmt.Println("\nAppending Tuesday's orders.")
	victim, writing := d.Executors[0], make(chan struct{}, len(regions))
	victim.Proxy.Intercept(func(call *faultproxy.Call) {
		if strings.HasPrefix(call.SQL, "INSERT INTO shop.orders.") && strings.Contains(call.SQL, "Tuesday") {
			writing <- struct{}{}
		}
	})
	killed := make(chan time.Time, 1)
	go func() {
		harness.Receive(d, "the executor to write", writing)
		time.Sleep(time.Second)
		killed <- time.Now()
		victim.Stop(d, os.Kill)
		show(time.Now(), "kill -9", "the executor at "+victim.Addr+", in the middle of a transaction")
	}()

	again := d.follow(d.request(orders("Tuesday", 3)...), trouvev1.RunState_RUN_STATE_SUCCEEDED)
	if again.IsZero() {
		d.Fatal("no step was taken over")
	}
	got := d.Sandbox.Select(d, "select day, count(*) from shop.orders.world group by day order by day")
	rows := rowsADay * len(regions)
	if want := []string{fmt.Sprint("Monday ", rows), fmt.Sprint("Tuesday ", rows)}; !slices.Equal(got, want) {
		d.Fatalf("shop.orders.world has %q, want %q", got, want)
	}
	fmt.Printf("Each order arrived once: %s.\n", strings.Join(got, ", "))
	return again.Sub(<-killed)
}

// cancel returns the time from calling CancelRun until a watcher has seen the run
// end, by when its statement has stopped in the warehouse.
func (d demo) cancel() time.Duration {
	fmt.Println("\nStarting a statement that would take ten minutes.")
	request := d.request(harness.Table("shop.orders.forecast", "select system$wait(600) as waited"))
	cancelled := make(chan time.Time, 1)
	go func() {
		d.Sandbox.Await(d, func(context.Context) error {
			if !d.forecasting() {
				return errors.New("the statement has not started")
			}
			return nil
		})
		time.Sleep(time.Second)
		show(time.Now(), "CancelRun", "")
		cancelled <- time.Now()
		if _, err := d.Client.CancelRun(d.Context(), request.GetPlan().GetRunId()); err != nil {
			d.Fatal(err)
		}
	}()

	d.follow(request, trouvev1.RunState_RUN_STATE_CANCELLED)
	took := time.Since(<-cancelled)
	if d.forecasting() {
		d.Fatal("the warehouse is still running the statement")
	}
	fmt.Println("The warehouse has stopped the statement.")
	return took
}

func (d demo) forecasting() bool {
	return len(d.Sandbox.Select(d, `select 1 from table(information_schema.query_history())
		where execution_status = 'RUNNING' and query_text like 'CREATE%forecast%'`)) > 0
}

// follow shows a run, which must end in the given state. It returns when a step
// last began for the second time, if one did.
func (d demo) follow(request *trouvev1.ExecuteRequest, want trouvev1.RunState) (again time.Time) {
	started := map[string]bool{}
	for event, err := range d.Client.Execute(harness.Context(d), request) {
		if err != nil {
			d.Fatal(err)
		}
		at := event.GetTime().AsTime()
		begun, ended, run := event.GetStepStarted(), event.GetStepFinished(), event.GetRunFinished()
		switch {
		case begun != nil && started[begun.GetTrouve()]:
			again = at
			show(at, "taken over", begun.GetTrouve())
		case begun != nil:
			started[begun.GetTrouve()] = true
			show(at, "started", begun.GetTrouve())
		case ended.GetError() != nil:
			show(at, "stopped", ended.GetTrouve()+": "+ended.GetError().GetMessage())
		case ended != nil:
			show(at, "succeeded", fmt.Sprintf("%s has %d rows", ended.GetTrouve(), ended.GetRowCount()))
		case run != nil && run.GetState() != want:
			d.Fatalf("the run ended as %v", run)
		}
	}
	return again
}

func show(at time.Time, what, detail string) {
	fmt.Printf("  %s  %-10s  %s\n", at.Local().Format("15:04:05.0"), what, detail)
}
