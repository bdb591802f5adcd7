package once

import (
	"os"
	"slices"
	"strings"
	"testing"

	"google.golang.org/protobuf/encoding/protojson"

	"github.com/trouve-sql/trouve/e2e/harness"
	"github.com/trouve-sql/trouve/internal/testing/fakebrowser"
	"github.com/trouve-sql/trouve/internal/testing/faultproxy"
	"github.com/trouve-sql/trouve/internal/testing/testserver"
	trouvev1 "github.com/trouve-sql/trouve/proto/trouve/v1"
)

// Where an account caches no browser login, all the tries of a run share one session. A
// request that arrives late could then land in the next try's transaction, or after its
// ROLLBACK. So here a late request arrives just before the recovery's BEGIN.
//
// Only the CLI logs in through a browser. After a kill, its user runs the command again.
func TestEveryFaultAtEveryRequestOfASharedSession(t *testing.T) {
	w, group := newShop(t), harness.NewGroup(t, width)
	defer group.Wait()
	for _, s := range []scenario{appending, upserting} {
		requests := w.verifyInBrowser(t, s, faultAt{})
		if !slices.Contains(requests, "USE 1") {
			t.Fatalf("the session is not shared: %q", requests)
		}
		// The requests before BEGIN change no row, and the other tests have their faults.
		for _, request := range requests[slices.Index(requests, "BEGIN 1"):] {
			for _, f := range faultsFor(request) {
				at := faultAt{f, request}
				group.Run(s.name+"/"+at.String(), func(t *testing.T) { w.verifyInBrowser(t, s, at) })
			}
		}
	}
}

// verifyInBrowser runs a scenario from the CLI with one fault, or with none if at is
// zero. It must end as if nothing had gone wrong. The result is the CLI's requests.
func (w *world) verifyInBrowser(t *testing.T, s scenario, at faultAt) []string {
	t.Helper()
	database, request := w.prepare(t, s)
	proxy := faultproxy.Start(t, w.Addr)
	project := t.TempDir()
	harness.WriteFile(t, project, "environments.yml", "dev: "+fakebrowser.Settings(fakebrowser.Start(t, proxy.Addr()).Addr()))
	harness.WriteFile(t, project, "plan.json", protojson.Format(request.GetPlan()))

	var sent requestLog
	injected, late := make(chan struct{}), make(chan *faultproxy.Call, 1)
	deliverLate := func() {
		select {
		case call := <-late:
			call.Forward()
		default:
		}
	}
	proxy.Intercept(func(call *faultproxy.Call) {
		if call.SQL == "BEGIN" {
			deliverLate()
		}
		if sent.record(call) != at.at {
			return
		}
		at.inject(call, func(again *faultproxy.Call) {
			if at.late {
				late <- again
			}
			close(injected)
		})
	})

	run := []string{"run", "--plan", "plan.json"}
	if at.at != "" && at.kills() {
		cmd := harness.Command(t, project, "trouve", run...)
		cmd.Env = append(cmd.Env, fakebrowser.Env(t)...)
		process := testserver.Start(t, cmd)
		harness.Receive(t, "the request "+at.at, injected)
		process.Stop(t, os.Kill)
	}
	cmd := harness.Command(t, project, "trouve", append(run, "--output", "json")...)
	cmd.Env = append(cmd.Env, fakebrowser.Env(t)...)
	output := harness.Run(t, cmd)
	if at.at != "" {
		harness.Receive(t, "the request "+at.at, injected)
	}
	deliverLate()

	s.check(t, w.outcome(t, database, parseEvents(t, output)))
	return slices.DeleteFunc(sent.requests(), func(name string) bool { return strings.HasPrefix(name, "logout") })
}

func parseEvents(t *testing.T, jsonLines string) []*trouvev1.Event {
	t.Helper()
	var events []*trouvev1.Event
	for line := range strings.Lines(jsonLines) {
		event := &trouvev1.Event{}
		if err := protojson.Unmarshal([]byte(line), event); err != nil {
			t.Fatalf("%s: %v", line, err)
		}
		events = append(events, event)
	}
	return events
}
