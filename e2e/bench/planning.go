package main

import (
	"bytes"
	_ "embed"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"testing"

	"go.yaml.in/yaml/v3"
	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"

	"github.com/trouve-sql/trouve/client"
	"github.com/trouve-sql/trouve/e2e/bench/workload"
	"github.com/trouve-sql/trouve/e2e/harness"
	"github.com/trouve-sql/trouve/internal/testing/testserver"
	trouvev1 "github.com/trouve-sql/trouve/proto/trouve/v1"
)

const (
	largeProject = 10_000
	routing      = "routing: {policy: database_override, database_name: dev}"
)

// write writes a project with a routed environment, and returns its folder.
func write(t testing.TB, p workload.Project, format workload.Format) string {
	dir := p.Write(t, format)
	harness.WriteFile(t, dir, "environments.yml", "dev: {sandbox: .trouve/sandbox, "+routing+"}\n")
	return dir
}

func planCommand(t testing.TB, dir, output string) *exec.Cmd {
	return harness.Command(t, dir, "trouve", "plan", "--output", output)
}

// planOutput decodes what `trouve plan` prints.
func planOutput[M proto.Message](t testing.TB, dir, output string, message M) M {
	check(t, protojson.Unmarshal([]byte(harness.Run(t, planCommand(t, dir, output))), message))
	return message
}

func planUsage(t testing.TB, dir string) func() usage {
	return func() usage { return measureCommand(t, planCommand(t, dir, "json")) }
}

func planSQL(t testing.TB) []figure {
	dir := write(t, workload.Layered(largeProject), workload.SQL)
	plans, parses := alternate(7, planUsage(t, dir), func() usage { return usage{seconds: parseYAML(t, dir)} })
	return []figure{
		{"trouve plan, 10,000 SQL files", seconds, medianOf(plans, usage.time), medianOf(parses, usage.time), ratioAtMost(2)},
		{"  peak memory", mebibytes, medianOf(plans, usage.memory), 0, atMost(200)},
	}
}

// parseYAML returns how long one core takes to read a project's files and to
// parse their YAML into the library's syntax tree, which is the least it can do.
func parseYAML(t testing.TB, dir string) float64 {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	runtime.GC()
	return elapsed(func() {
		check(t, filepath.WalkDir(filepath.Join(dir, workload.Database), func(path string, entry fs.DirEntry, err error) error {
			if err != nil || entry.IsDir() {
				return err
			}
			text, err := os.ReadFile(path)
			if err != nil {
				return err
			}
			spec, _, _ := bytes.Cut(bytes.TrimPrefix(text, []byte("/*---")), []byte("---*/"))
			return yaml.Unmarshal(spec, new(yaml.Node))
		}))
	})
}

func planRPC(t testing.TB) []figure {
	request := planOutput(t, write(t, workload.Layered(largeProject), workload.SQL), "request", &trouvev1.PlanRequest{})
	planner := client.NewPlanner(harness.Dial(t, client.Options{}, harness.StartPlanner(t)))
	reply := &trouvev1.PlanResponse{}
	call := func() {
		var err error
		reply.Plan, err = planner.Plan(t.Context(), request)
		check(t, err)
	}
	recode := func() {
		for _, message := range []proto.Message{request, reply} {
			wire, err := proto.Marshal(message)
			check(t, err)
			check(t, proto.Unmarshal(wire, message.ProtoReflect().New().Interface()))
		}
	}
	if call(); len(reply.GetPlan().GetSteps()) != largeProject {
		t.Fatalf("the plan has %d steps", len(reply.GetPlan().GetSteps()))
	}
	timed := func(do func()) func() float64 {
		return func() float64 {
			runtime.GC()
			return 1000 * elapsed(do)
		}
	}
	value, baseline := compare(11, timed(call), timed(recode))
	return []figure{{"Plan RPC, 10,000 Trouves", "%.0f ms", value, baseline, ratioAtMost(3)}}
}

//go:embed import_all.py
var importAll string

// planPython compares like with like: both sides compile every file, and then
// both have their bytecode from an earlier run.
func planPython(t testing.TB) []figure {
	dir, python := write(t, workload.Layered(largeProject), workload.Python), testserver.Tool(t, "python3")
	plan := func() float64 {
		cmd := planCommand(t, dir, "json")
		cmd.Env = append(cmd.Env, "TROUVE_PYTHON="+python)
		return measureCommand(t, cmd).seconds
	}
	planAfresh := func() float64 {
		check(t, os.RemoveAll(filepath.Join(dir, ".trouve")))
		return plan()
	}
	imports := func(variables ...string) func() float64 {
		return func() float64 {
			cmd := harness.Command(t, dir, python, "-c", importAll, workload.Database)
			cmd.Env = append(cmd.Env, variables...)
			return measureCommand(t, cmd).seconds
		}
	}

	cold, coldBaseline := compare(3, planAfresh, imports("PYTHONDONTWRITEBYTECODE=1"))
	importCached := imports("PYTHONDONTWRITEBYTECODE=", "PYTHONPYCACHEPREFIX="+t.TempDir())
	importCached()
	warm, warmBaseline := compare(3, plan, importCached)
	return []figure{
		{"trouve plan, 10,000 Python files, no bytecode cached", seconds, cold, coldBaseline, ratioAtMost(1.3)},
		{"  with bytecode cached on both sides", seconds, warm, warmBaseline, ratioAtMost(1.3)},
	}
}

func planAtScale(t testing.TB) (figures []figure) {
	chain := func(n int) workload.Project {
		return workload.Chain(slices.Repeat([]workload.Kind{workload.Table}, n)...)
	}
	for _, shape := range []struct {
		name    string
		project func(int) workload.Project
		size    int
	}{
		// At this size the start of the process no longer flatters the ratio.
		{"50,000 Trouves", workload.Layered, 50_000},
		{"A chain 10,000 deep", chain, largeProject},
		{"One Trouve with 10,000 parents", workload.Funnel, largeProject},
	} {
		whole, tenth := write(t, shape.project(shape.size), workload.SQL), write(t, shape.project(shape.size/10), workload.SQL)
		large, small := alternate(3, planUsage(t, whole), planUsage(t, tenth))
		figures = append(figures,
			figure{shape.name + ", against a tenth", seconds, medianOf(large, usage.time), medianOf(small, usage.time), ratioAtMost(12)},
			figure{"  peak memory", mebibytes, medianOf(large, usage.memory), medianOf(small, usage.memory), ratioAtMost(12)})
	}
	return figures
}
