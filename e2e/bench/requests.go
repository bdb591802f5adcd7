package main

import (
	"encoding/json"
	"errors"
	"os"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/trouve-sql/trouve/e2e/bench/workload"
	"github.com/trouve-sql/trouve/e2e/harness"
	"github.com/trouve-sql/trouve/internal/snowflake"
	"github.com/trouve-sql/trouve/internal/testing/faultproxy"
)

// A request is one that the executor sent to the warehouse.
type request struct {
	SQLText      string
	DescribeOnly bool

	login          bool
	session        string // "" for a login
	sent, answered time.Time
}

// record makes a run through a proxy that delays each request, and returns the
// requests in the order of their answers.
func (s *builtProject) record(delay time.Duration) (requests []request) {
	executor := harness.StartProxied(s, s.sandbox)
	var mu sync.Mutex
	executor.Proxy.Intercept(func(call *faultproxy.Call) {
		r := request{login: call.IsLogin(), sent: time.Now()}
		if !r.login {
			r.session = call.Request.Header.Get("Authorization")
			_ = json.Unmarshal(call.Body, &r) // a logout has no body
		}
		time.Sleep(delay)
		call.Forward()
		r.answered = time.Now()
		mu.Lock()
		defer mu.Unlock()
		requests = append(requests, r)
	})
	s.run(s.dial(executor.Server), threads)
	executor.Stop(s, os.Interrupt)
	mu.Lock()
	defer mu.Unlock()
	return slices.Clone(requests)
}

// awaitedRequests puts a step between two others. The first makes the run's
// look-ups, and the login of the last shows when the step let it start.
func awaitedRequests(t testing.TB) (figures []figure) {
	for _, step := range []struct {
		name  string
		kind  workload.Kind
		limit float64
	}{
		{"Requests that a dependent waits for: a plain table", workload.Table, 2},
		{"  an APPEND", workload.Append, 10},
		{"  an UPSERT", workload.Upsert, 12},
	} {
		requests := newBuiltProject(t, workload.Chain(workload.Table, step.kind, workload.Table), 0).record(100 * time.Millisecond)
		logins := slices.DeleteFunc(slices.Clone(requests), func(r request) bool { return !r.login })
		firstSession, began, released := requests[1].session, logins[1].sent, logins[len(logins)-1].sent
		awaited := slices.DeleteFunc(requests, func(r request) bool {
			return r.session == firstSession || r.sent.Before(began) || r.answered.After(released)
		})
		figures = append(figures, figure{step.name, count, float64(len(awaited)), 0, atMost(step.limit)})
	}
	return figures
}

// stepCPU counts all that an executor process uses, from its start to its exit,
// for one watched run.
func stepCPU(t testing.TB) []figure {
	const steps = 500
	s := newBuiltProject(t, workload.Flat(steps), 0)
	sessions := map[string][]request{}
	for _, r := range s.record(0) {
		if r.SQLText != "" {
			sessions[r.session] = append(sessions[r.session], r)
		}
	}

	executor, loop := compare(3, func() float64 {
		server := s.startExecutor()
		s.run(s.dial(server), threads)
		used := server.Stop(t, os.Interrupt)
		return (used.UserTime() + used.SystemTime()).Seconds()
	}, func() float64 {
		before := ownCPU(t)
		s.replay(sessions)
		return ownCPU(t) - before
	})
	return []figure{{"The executor's CPU for a plain step", milliseconds, 1000 * executor / steps, 1000 * loop / steps, ratioAtMost(2)}}
}

// replay sends recorded sessions again, as many at a time as a run does.
func (s *builtProject) replay(sessions map[string][]request) {
	queue, failures := make(chan []request, len(sessions)), make([]error, threads)
	for _, session := range sessions {
		queue <- session
	}
	close(queue)
	login := s.sandbox.Login(s)
	var loops sync.WaitGroup
	for i := range threads {
		loops.Go(func() {
			for requests := range queue {
				session, err := snowflake.Open(s.Context(), login, snowflake.Options{})
				if err == nil {
					err = s.send(session, requests)
					session.Close()
				}
				failures[i] = errors.Join(failures[i], err)
			}
		})
	}
	loops.Wait()
	check(s, errors.Join(failures...))
}

func (s *builtProject) send(session *snowflake.Session, requests []request) error {
	for _, r := range requests {
		send := session.Query
		if r.DescribeOnly {
			send = session.Describe
		}
		if _, err := send(s.Context(), r.SQLText); err != nil {
			return err
		}
	}
	return nil
}
