// Package plan answers the planner's requests: it selects and routes the
// Trouves of a project, and puts their steps in order.
package plan

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"runtime"
	"strings"
	"sync/atomic"
	"unicode"
	"unicode/utf8"

	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/trouve-sql/trouve/internal/limits"
	"github.com/trouve-sql/trouve/internal/parallel"
	"github.com/trouve-sql/trouve/planner/internal/diag"
	trouvev1 "github.com/trouve-sql/trouve/proto/trouve/v1"
	"github.com/trouve-sql/trouve/reason"
)

const formatVersion = 1

// InvalidError lists the errors of a request that is refused. It is never empty.
type InvalidError []*trouvev1.Diagnostic

func (e InvalidError) Error() string { return e[0].GetMessage() }

type builder struct {
	*layout
	req         *trouvev1.PlanRequest
	runID       string
	vars        map[string]string
	readsRouted bool // unselected upstreams are read at their targets

	drafts []draft      // for each node
	size   atomic.Int64 // the bytes of the plan so far, roughly
}

// Build answers a Plan request under the given run id. Its error is [InvalidError]
// or that of ctx.
func Build(ctx context.Context, req *trouvev1.PlanRequest, runID string) (*trouvev1.Plan, error) {
	l, err := newLayout(ctx, req)
	if err != nil {
		return nil, err
	}
	env := req.GetEnvironment()
	b := &builder{
		layout: l, req: req, runID: runID, vars: map[string]string{}, drafts: make([]draft, len(l.Trouves)),
		readsRouted: cmp.Or(req.GetUpstreams(), env.GetUpstreams()) == trouvev1.Upstreams_UPSTREAMS_ROUTED,
	}
	maps.Copy(b.vars, env.GetVars())
	maps.Copy(b.vars, req.GetVars())
	b.checkRequest()
	defer b.dropOversized()

	if err := parallel.For(ctx, len(b.drafts), b.draft); err != nil {
		return nil, err
	}
	plan := &trouvev1.Plan{
		FormatVersion: formatVersion, RunId: runID, LogicalReads: b.logicalReads(),
		Environment: env.GetName(), Routing: env.GetRouting(), LedgerSchema: env.GetLedgerSchema(),
	}
	if err := b.invalid(); err != nil {
		return nil, err
	}
	if plan.Steps, plan.Collisions, err = b.arrange(ctx); err != nil {
		return nil, err
	}
	return b.finish(plan)
}

// finish applies the checks that need the whole plan.
func (b *builder) finish(plan *trouvev1.Plan) (*trouvev1.Plan, error) {
	if !b.spend(0) {
		b.report.Error(diag.Field("select"), reason.LimitExceeded,
			fmt.Sprintf("the plan would be larger than the limit of %d bytes on a message", limits.MessageBytes), "select fewer Trouves")
		return nil, b.invalid()
	}
	if len(plan.Steps) == 0 {
		b.report.Warn(diag.Field("select"), reason.EmptyPlan, "the plan has no steps: nothing selected has a build or a test to run",
			"select a table or view, or a Trouve that has tests")
	}
	plan.Warnings = b.warnings()
	if b.req.GetStrict() && len(plan.Warnings) > 0 {
		return nil, InvalidError(plan.Warnings)
	}
	return plan, nil
}

// spend counts bytes of the plan, and reports whether it still fits a message.
func (b *builder) spend(bytes int) bool { return b.size.Add(int64(bytes)) <= limits.MessageBytes }

// dropOversized frees the drafts of a plan that was too large to send. The
// collector has paced itself by them, and would let the heap double first.
func (b *builder) dropOversized() {
	if !b.spend(0) {
		b.drafts = nil
		runtime.GC()
	}
}

func (b *builder) testsOnly() bool {
	return b.req.GetTestPolicy() == trouvev1.TestPolicy_TEST_POLICY_ONLY
}

func (b *builder) checkRequest() {
	fail := func(field, message, fix string) { b.report.Error(diag.Field(field), reason.InvalidField, message, fix) }
	if strings.TrimSpace(b.req.GetEnvironment().GetName()) == "" {
		fail("environment.name", "the environment has no name", "name the environment that the executor will use")
	}
	if len(b.Trouves) == 0 {
		fail("trouves", "there are no Trouves", "send the whole project")
	}
	if n := utf8.RuneCountInString(b.runID); n > limits.RunIDLength {
		fail("run_id", fmt.Sprintf("the run id has %d characters, and the limit is %d", n, limits.RunIDLength), "shorten it")
	} else if !utf8.ValidString(b.runID) || strings.ContainsFunc(b.runID, func(r rune) bool { return !unicode.IsPrint(r) }) {
		fail("run_id", fmt.Sprintf("the run id %q holds a character that cannot be printed", b.runID), "remove it")
	}
	for _, enum := range []struct {
		field string
		value protoreflect.Enum
	}{
		{"environment.upstreams", b.req.GetEnvironment().GetUpstreams()},
		{"run_mode", b.req.GetRunMode()},
		{"upstreams", b.req.GetUpstreams()},
		{"test_policy", b.req.GetTestPolicy()},
	} {
		if kind := enum.value.Descriptor(); kind.Values().ByNumber(enum.value.Number()) == nil {
			fail(enum.field, fmt.Sprintf("%d is not a value of %s", enum.value.Number(), kind.Name()), "use one that this planner knows")
		}
	}
}

// logicalReads returns the unselected upstreams that the plan reads in spite of
// routing. If it reads their targets instead, it checks those.
func (b *builder) logicalReads() []string {
	read := make([]bool, len(b.drafts))
	for _, d := range b.drafts {
		for _, node := range d.unselectedReads {
			read[node] = b.moved(node)
		}
	}
	nodes := keep(b.Order, read)
	if !b.readsRouted {
		return b.Names(nodes)
	}
	for _, node := range nodes {
		b.checkTarget(node)
	}
	return nil
}
