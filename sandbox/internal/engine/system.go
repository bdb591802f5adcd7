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
	id, _ := strconv.ParseInt(argument, 10, 64) // What is no number gives 0, which is nothing's id.
	switch name {
	case "WAIT":
		q.requestWait(argument)
		return "waited " + argument
	case "ABORT_TRANSACTION":
		if !q.abortTransaction(id) {
			return "Could not abort txn: " + argument
		}
		return "Aborted transaction id: " + argument
	case "ABORT_SESSION":
		q.session.engine.abortSession(id)
		return "session [" + argument + "] terminated."
	case "CANCEL_QUERY":
		canceled := q.cancelOthers(errCanceled, func(other *Query) bool { return other.ID == argument })
		if canceled == 0 {
			return "Identified SQL statement is not currently executing."
		}
		return "query [" + argument + "] terminated."
	default: // CANCEL_ALL_QUERIES
		canceled := q.cancelOthers(errCanceled, func(other *Query) bool { return other.session.ID == id })
		return fmt.Sprintf("%d cancelled.", canceled)
	}
}

// requestWait notes a duration, such as "2 seconds", for [Query.spendWait] to spend.
func (q *Query) requestWait(duration string) {
	amount, unit, _ := strings.Cut(duration, " ")
	n, _ := strconv.ParseFloat(amount, 64)
	q.session.engine.mu.Lock()
	defer q.session.engine.mu.Unlock()
	q.wait = max(q.wait, time.Duration(n*float64(waitUnits[unit])))
}

// abortTransaction aborts a transaction and cancels its statement. It returns false
// if no such transaction is open.
func (q *Query) abortTransaction(id int64) bool {
	e := q.session.engine
	e.mu.Lock()
	t := e.transactions[id]
	e.mu.Unlock()
	if t == nil {
		return false
	}
	aborted := e.abort(t)
	if aborted {
		q.cancelOthers(t.errAborted(), func(other *Query) bool { return other.session.transaction == t })
	}
	return aborted
}

func (e *Engine) abortSession(id int64) {
	e.mu.Lock()
	s := e.sessions[id]
	e.mu.Unlock()
	if s != nil {
		s.Logout()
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

// spendWait spends the time that SYSTEM$WAIT asked for. It is called once the
// statement has read its input, and before anything it does can be seen.
func (q *Query) spendWait(ctx context.Context) error {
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
