package engine

import (
	"context"
	"fmt"
	"strconv"
	"strings"
	"time"
)

var waitUnits = map[string]time.Duration{
	"days": 24 * time.Hour, "hours": time.Hour, "minutes": time.Minute, "seconds": time.Second,
	"milliseconds": time.Millisecond, "microseconds": time.Microsecond, "nanoseconds": time.Nanosecond,
}

// system computes SYSTEM$<name>(argument).
func (q *Query) system(name, argument string) string {
	e := q.session.engine
	id, _ := strconv.ParseInt(argument, 10, 64) // if it is no number, it names nothing
	switch name {
	case "WAIT":
		amount, unit, _ := strings.Cut(argument, " ")
		n, _ := strconv.ParseFloat(amount, 64)
		e.mu.Lock()
		defer e.mu.Unlock()
		q.wait = max(q.wait, time.Duration(n*float64(waitUnits[unit])))
		return "waited " + argument
	case "ABORT_TRANSACTION":
		e.mu.Lock()
		t := e.transactions[id]
		e.mu.Unlock()
		if t == nil || !e.abort(t) {
			return "Could not abort txn: " + argument
		}
		q.cancelOthers(t.aborted(), func(other *Query) bool { return other.session.transaction == t })
		return "Aborted transaction id: " + argument
	case "ABORT_SESSION":
		e.mu.Lock()
		s := e.sessions[id]
		e.mu.Unlock()
		if s != nil {
			s.Logout()
		}
		return "session [" + argument + "] terminated."
	case "CANCEL_QUERY":
		if q.cancelOthers(errCanceled, func(other *Query) bool { return other.ID == argument }) == 0 {
			return "Identified SQL statement is not currently executing."
		}
		return "query [" + argument + "] terminated."
	default: // CANCEL_ALL_QUERIES
		return fmt.Sprintf("%d cancelled.", q.cancelOthers(errCanceled, func(other *Query) bool { return other.session.ID == id }))
	}
}

// cancelOthers cancels the running statements that match, and counts them.
func (q *Query) cancelOthers(cause error, match func(*Query) bool) (n int) {
	e := q.session.engine
	e.mu.Lock()
	defer e.mu.Unlock()
	for _, other := range e.running {
		if other != q && match(other) {
			other.cancel(cause)
			n++
		}
	}
	return n
}

// sleep spends the time that SYSTEM$WAIT asked for. It is called once the
// statement has read its input, and before anything it does can be seen.
func (q *Query) sleep(ctx context.Context) error {
	q.session.engine.mu.Lock()
	wait := q.wait
	q.session.engine.mu.Unlock()
	if wait > 0 {
		select {
		case <-time.After(wait):
		case <-ctx.Done():
		}
	}
	return context.Cause(ctx)
}
