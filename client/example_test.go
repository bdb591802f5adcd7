package client_test

import (
	"context"
	"fmt"
	"log"
	"log/slog"
	"net"
	"os"

	"github.com/trouve-sql/trouve/client"
	"github.com/trouve-sql/trouve/executor"
	"github.com/trouve-sql/trouve/internal/server/rpcserver"
	"github.com/trouve-sql/trouve/planner"
	trouvev1 "github.com/trouve-sql/trouve/proto/trouve/v1"
	"github.com/trouve-sql/trouve/sandbox"
)

// Plan two Trouves, run them, and follow the run.
func Example() {
	address, stop := startServices() // as `trouve serve` does
	defer stop()

	ctx := context.Background()
	conn, err := client.Dial(address, client.Options{})
	check(err)
	defer func() { check(conn.Close()) }()
	planner, executor := client.NewPlanner(conn), client.NewExecutor(conn)

	environment, err := executor.GetEnvironment(ctx, "local")
	check(err)
	plan, err := planner.Plan(ctx, &trouvev1.PlanRequest{
		Environment: environment,
		Trouves: []*trouvev1.Trouve{
			{Name: "shop.core.numbers", Sql: "select 1 as n union all select 2"},
			{Name: "shop.core.total", Sql: "select sum(n) as total from shop.core.numbers"},
		},
	})
	check(err)

	var run *trouvev1.Run
	for event, err := range executor.Execute(ctx, &trouvev1.ExecuteRequest{Plan: plan}) {
		check(err)
		if finished := event.GetRunFinished(); finished != nil {
			run = finished
		}
	}
	fmt.Println(run.GetState())

	for step, err := range executor.ListStepRuns(ctx, &trouvev1.ListStepRunsRequest{RunId: plan.GetRunId()}) {
		check(err)
		fmt.Println(step.GetTrouve(), step.GetRowCount())
	}
	// Output:
	// RUN_STATE_SUCCEEDED
	// shop.core.numbers 2
	// shop.core.total 1
}

// Start a run and come back to it later, from any process.
func ExampleExecutor_WatchRun() {
	address, stop := startServices()
	defer stop()

	ctx := context.Background()
	conn, err := client.Dial(address, client.Options{})
	check(err)
	defer func() { check(conn.Close()) }()

	plan, err := client.NewPlanner(conn).Plan(ctx, &trouvev1.PlanRequest{
		RunId:       "nightly",
		Environment: &trouvev1.Environment{Name: "local"},
		Trouves:     []*trouvev1.Trouve{{Name: "shop.core.broken", Sql: "select * from shop.core.missing"}},
	})
	check(err)
	_, err = client.NewExecutor(conn).Start(ctx, &trouvev1.ExecuteRequest{Plan: plan})
	check(err)

	for event, err := range client.NewExecutor(conn).WatchRun(ctx, "nightly", 0) {
		check(err) // failed SQL is an event, not an error
		if failure := event.GetStepFinished().GetError(); failure != nil {
			fmt.Println(failure.GetReason(), failure.GetErrorNumber())
		}
	}
	// Output: SQL_ERROR 2003
}

func ExampleDiagnostics() {
	address, stop := startServices()
	defer stop()

	conn, err := client.Dial(address, client.Options{})
	check(err)
	defer func() { check(conn.Close()) }()

	_, err = client.NewPlanner(conn).Plan(context.Background(), &trouvev1.PlanRequest{
		Environment: &trouvev1.Environment{Name: "local"},
		Trouves: []*trouvev1.Trouve{
			{Name: "shop.core.hen", Sql: "select * from shop.core.egg"},
			{Name: "shop.core.egg", Sql: "select * from shop.core.hen"},
		},
	})
	fmt.Println(client.Reason(err), len(client.Diagnostics(err)))
	// Output: DEPENDENCY_CYCLE 1
}

func check(err error) {
	if err != nil {
		log.Panic(err)
	}
}

// startServices serves a planner, and an executor whose one environment is a
// sandbox.
func startServices() (address string, stop func()) {
	state, err := os.MkdirTemp("", "trouve-example")
	check(err)
	var sandboxes sandbox.Host
	service, err := executor.Open(context.Background(), executor.Config{StateDir: state, Sandbox: sandboxes.Address})
	check(err)
	server := rpcserver.New(slog.Default())
	trouvev1.RegisterPlannerServiceServer(server, planner.NewService())
	trouvev1.RegisterExecutorServiceServer(server, service)
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	check(err)
	go func() { _ = server.Serve(listener) }()
	return listener.Addr().String(), func() {
		check(service.Close())
		server.Stop()
		check(sandboxes.Close())
		check(os.RemoveAll(state))
	}
}
