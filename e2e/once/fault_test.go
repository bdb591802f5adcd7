package once

import (
	"context"
	"fmt"
	"strings"
	"sync"

	"github.com/trouve-sql/trouve/internal/testing/faultproxy"
)

// A fault is one way for a request to go wrong.
type fault struct {
	name    string
	arrives bool                   // the warehouse gets the request first
	reply   func(*faultproxy.Call) // what the executor gets; nil if it is killed
	late    bool                   // the warehouse gets the request after the recovery
}

var (
	killedBefore = fault{name: "killed before"}
	killedAfter  = fault{name: "killed after", arrives: true}
	killedLate   = fault{name: "killed with a late", late: true}
	// The driver repeats a request whose reply is dropped. After a garbled one it
	// gives up, and the executor cannot know what the warehouse did.
	replyDropped = fault{name: "reply dropped of", arrives: true, reply: (*faultproxy.Call).Drop}
	replyGarbled = fault{name: "reply garbled of", arrives: true, reply: (*faultproxy.Call).Garble}
	requestLate  = fault{name: "unanswered and late", reply: (*faultproxy.Call).Garble, late: true}
)

// faultsFor returns the faults to try at a request of a requestLog. For one that changes
// nothing, to be late is no different from the others.
func faultsFor(request string) []fault {
	faults := []fault{killedBefore, killedAfter, replyDropped, replyGarbled}
	switch kind, _, _ := strings.Cut(request, " "); kind {
	case "login", "logout", "SHOW", "SELECT":
		return faults
	default:
		return append(faults, killedLate, requestLate)
	}
}

func (f fault) kills() bool { return f.reply == nil }

// inject does the fault to a call. It calls struck with a copy of the request,
// and for a fault that kills it then waits for someone to do so.
func (f fault) inject(call *faultproxy.Call, struck func(*faultproxy.Call)) {
	alive := call.Request.Context()
	again := *call
	again.Request = call.Request.Clone(context.WithoutCancel(alive))
	if f.arrives {
		call.Forward()
	}
	struck(&again)
	if f.kills() {
		<-alive.Done()
		call.Drop()
	} else {
		f.reply(call)
	}
}

// A requestLog names the requests of one executor, as "login 1" or "SELECT 3". Unlike
// its place in the whole, a request's name is the same in every run, though the
// executor does not wait for a logout before it goes on.
type requestLog struct {
	mu     sync.Mutex
	counts map[string]int
	names  []string
}

func (t *requestLog) record(call *faultproxy.Call) string {
	kind := call.Request.URL.Path
	switch words := strings.Fields(call.SQL); {
	case len(words) > 0:
		kind = words[0]
	case call.IsLogin():
		kind = "login"
	case kind == "/session":
		kind = "logout"
	}

	t.mu.Lock()
	defer t.mu.Unlock()
	if t.counts == nil {
		t.counts = map[string]int{}
	}
	t.counts[kind]++
	name := fmt.Sprint(kind, " ", t.counts[kind])
	t.names = append(t.names, name)
	return name
}

func (t *requestLog) requests() []string {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.names
}
