package cluster

import (
	"context"
	"errors"
	"io"
	"testing"
	"time"

	"github.com/trouve-sql/trouve/client"
	"github.com/trouve-sql/trouve/e2e/harness"
	trouvev1 "github.com/trouve-sql/trouve/proto/trouve/v1"
)

// A watcher stays with one executor for at most this many events, or this long.
const (
	visitEvents = 7
	visitTime   = 2 * time.Second
)

// watchRoundRobin watches a run from each executor in turn, dead or alive, and delivers
// all that it has seen once a stream ends well. It does without the client
// library, which would hide an event that came twice.
func watchRoundRobin(t *testing.T, c *harness.Cluster, runID string) <-chan []*trouvev1.Event {
	t.Helper()
	var services []trouvev1.ExecutorServiceClient
	for _, e := range c.Executors {
		services = append(services, trouvev1.NewExecutorServiceClient(harness.Dial(t, client.Options{}, e.Server)))
	}
	ctx, watched := t.Context(), make(chan []*trouvev1.Event, 1)
	go func() {
		var seen []*trouvev1.Event
		for i := 0; ctx.Err() == nil; i++ {
			var err error
			seen, err = visit(ctx, services[i%len(services)], runID, seen)
			if errors.Is(err, io.EOF) {
				watched <- seen
				return
			} else if err != nil {
				time.Sleep(50 * time.Millisecond)
			}
		}
	}()
	return watched
}

func visit(ctx context.Context, service trouvev1.ExecutorServiceClient, runID string, seen []*trouvev1.Event) ([]*trouvev1.Event, error) {
	ctx, leave := context.WithTimeout(ctx, visitTime)
	defer leave()
	request := &trouvev1.WatchRunRequest{RunId: runID}
	if len(seen) > 0 {
		request.AfterSequence = seen[len(seen)-1].GetSequence()
	}
	stream, err := service.WatchRun(ctx, request)
	if err != nil {
		return seen, err
	}
	for range visitEvents {
		response, err := stream.Recv()
		if err != nil {
			return seen, err
		}
		seen = append(seen, response.GetEvent())
	}
	return seen, nil
}
