package runner

import (
	"context"
	"encoding/json"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"github.com/trouve-sql/trouve/executor/internal/plan"
	"github.com/trouve-sql/trouve/executor/internal/store"
	"github.com/trouve-sql/trouve/internal/config/envfile"
	"github.com/trouve-sql/trouve/internal/snowflake"
)

const (
	// jobIdle is how long a job is kept after its last step here. In a cluster,
	// only one of the executors that worked on a run sees it end.
	jobIdle = time.Minute
	// maxTagLength is the most that Snowflake's query tag holds.
	maxTagLength = 2000
)

// job is what the steps of one attempt share within this process.
type job struct {
	*Runner
	attempt store.Attempt
	plan    *plan.Plan
	threads int
	labels  map[string]string
	trace   string

	dialer    *snowflake.Dialer
	lastLogin atomic.Pointer[envfile.Login]
	schemas   sync.Map // sqlname.Key → *schemaCheck
	// outage says that a step has given up on reaching the warehouse, and none has
	// reached it since. Later steps then try only once.
	outage     atomic.Bool
	toldShared sync.Once
}

type cachedJob struct {
	load  sync.Mutex
	job   *job
	users int // guarded by Runner.mu, as is idle
	idle  *time.Timer
}

// job returns the job of an attempt, and a function to call when done with it.
func (r *Runner) job(ctx context.Context, a store.Attempt) (j *job, done func(), err error) {
	r.mu.Lock()
	cached := r.jobs[a]
	if cached == nil {
		cached = &cachedJob{idle: time.AfterFunc(jobIdle, func() { r.forget(a) })}
		r.jobs[a] = cached
	}
	cached.users++
	r.mu.Unlock()
	done = func() {
		r.mu.Lock()
		defer r.mu.Unlock()
		cached.users--
		cached.idle.Reset(jobIdle)
	}

	cached.load.Lock()
	defer cached.load.Unlock()
	if cached.job == nil {
		if cached.job, err = r.loadJob(ctx, a); err != nil {
			done()
			return nil, nil, err
		}
	}
	return cached.job, done, nil
}

// forget drops the job of an attempt, unless it is in use.
func (r *Runner) forget(a store.Attempt) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if cached := r.jobs[a]; cached != nil && cached.users == 0 {
		r.evict(a, cached)
	}
}

func (r *Runner) evict(a store.Attempt, cached *cachedJob) {
	cached.idle.Stop()
	delete(r.jobs, a)
	if cached.job != nil {
		r.logouts.Go(cached.job.dialer.Close)
	}
}

func (r *Runner) loadJob(ctx context.Context, a store.Attempt) (*job, error) {
	head, err := r.Store.Head(ctx, a.RunID)
	if err != nil {
		return nil, err
	}
	if head.Attempt != a || !head.Running() {
		return nil, store.ErrAttemptOver
	}
	summary, err := r.Store.Summary(ctx, head)
	if err != nil {
		return nil, err
	}
	stored, err := r.Store.Plan(ctx, a.RunID)
	if err != nil {
		return nil, err
	}
	checked, err := plan.Check(stored)
	if err != nil {
		return nil, fmt.Errorf("this executor cannot run the stored plan: %w", err)
	}

	j := &job{Runner: r, attempt: a, plan: checked, threads: head.Threads, labels: summary.GetLabels(), trace: head.Trace}
	// If this executor's file lacks the environment, each step says so as it logs in.
	environment, missing := r.Environments.Environment(head.Environment)
	j.dialer = snowflake.NewDialer(func(ctx context.Context) (envfile.Login, error) {
		if missing != nil {
			return envfile.Login{}, missing
		}
		login, err := environment.Login(ctx, r.Sandbox)
		j.lastLogin.Store(&login)
		return login, err
	})
	return j, nil
}

// tag returns the query tag for the statements of a Trouve.
func (j *job) tag(trouve string) string {
	tag := struct {
		App    string            `json:"app"`
		RunID  string            `json:"run_id"`
		Trouve string            `json:"trouve,omitempty"`
		Labels map[string]string `json:"labels,omitempty"`
	}{"trouve", j.attempt.RunID, trouve, j.labels}
	text, _ := json.Marshal(tag) // strings always marshal
	if len(text) > maxTagLength {
		tag.Labels = nil
		text, _ = json.Marshal(tag)
	}
	return string(text[:min(len(text), maxTagLength)])
}
