package harness

import (
	"crypto/rand"
	"slices"
	"sync"
	"testing"

	"github.com/trouve-sql/trouve/client"
	"github.com/trouve-sql/trouve/internal/testing/testserver"
)

// Services are what the executors of a cluster need. Clusters may share them.
type Services struct {
	Planner  *Server
	Sandbox  *Sandbox
	Postgres *testserver.Postgres
	Temporal *testserver.Temporal
}

// StartServices starts one of each.
func StartServices(t testing.TB) Services {
	t.Helper()
	return Services{
		Postgres: testserver.StartPostgres(t),
		Temporal: testserver.StartTemporal(t),
		Planner:  StartPlanner(t),
		Sandbox:  StartSandbox(t),
	}
}

// A Cluster is executors that share a store and a task queue.
type Cluster struct {
	Services
	// Store is the URL of their database.
	Store     string
	Executors []*Proxied
	// Client spreads its calls over the executors.
	Client *client.Executor
}

// StartCluster starts three executors with extra flags, all at once, on an empty
// database.
func (s Services) StartCluster(t testing.TB, flags ...string) *Cluster {
	t.Helper()
	c := &Cluster{Services: s, Store: s.Postgres.NewDatabase(t), Executors: make([]*Proxied, 3)}
	shared := []string{"--store", c.Store, "--temporal", s.Temporal.Addr(), "--temporal-task-queue", rand.Text()}
	flags = append(shared, flags...)
	var starting sync.WaitGroup
	for i := range c.Executors {
		starting.Go(func() { c.Executors[i] = StartProxied(t, s.Sandbox, flags...) })
	}
	starting.Wait()
	if slices.Contains(c.Executors, nil) {
		t.Fatal("an executor did not start")
	}

	var servers []*Server
	for _, e := range c.Executors {
		servers = append(servers, e.Server)
	}
	c.Client = client.NewExecutor(Dial(t, client.Options{}, servers...))
	return c
}
