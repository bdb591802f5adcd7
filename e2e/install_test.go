package e2e

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/trouve-sql/trouve/e2e/harness"
	"github.com/trouve-sql/trouve/internal/testing/testserver"
)

const module = "github.com/trouve-sql/trouve"

// tryOut does what a newcomer does with a trouve that they have just installed.
func tryOut(t *testing.T, trouve string) {
	t.Helper()
	dir := t.TempDir()
	harness.Run(t, harness.Command(t, dir, trouve, "init"))
	if events := harness.Run(t, harness.Command(t, dir, trouve, "run", "--output", "json")); !strings.Contains(events, "STEP_STATE_SUCCEEDED") {
		t.Errorf("trouve run built nothing:\n%s", events)
	}
}

func TestInstallFromArchive(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	harness.Make(t, "dist", "DIST_DIR="+dir, "ARCHIVE=trouve")
	harness.Run(t, harness.Command(t, dir, "tar", "-xzf", "trouve.tar.gz"))
	tryOut(t, filepath.Join(dir, "trouve", "trouve"))
	for _, service := range []string{"trouve-planner", "trouve-executor"} {
		if got := harness.Run(t, harness.Command(t, dir, filepath.Join(dir, "trouve", service), "--version")); !strings.HasPrefix(got, service+" ") {
			t.Errorf("%s --version: %q", service, got)
		}
	}
}

func TestInstallFromGit(t *testing.T) {
	t.Parallel()
	goCommand := publish(t)

	t.Run("go install", func(t *testing.T) {
		const target = module + "/client/cmd/trouve@latest"
		if !strings.Contains(readFile(t, "README.md"), "go install "+target) {
			t.Errorf("README.md does not give `go install %s`", target)
		}
		dir := t.TempDir()
		cmd := goCommand(dir, "install", "-ldflags=-s", target)
		cmd.Env = append(cmd.Env, "GOBIN="+dir)
		harness.Run(t, cmd)
		tryOut(t, filepath.Join(dir, "trouve"))
	})

	t.Run("the manual's Go program, in a new module", func(t *testing.T) {
		dir := t.TempDir()
		harness.WriteFile(t, dir, "main.go", codeBlocks(t, "docs/orchestrators.md", "go"))
		harness.Run(t, goCommand(dir, "mod", "init", "example.com/task"))
		harness.Run(t, goCommand(dir, "get", module+"/client@latest"))
		if deps := harness.Run(t, goCommand(dir, "list", "-deps")); strings.Contains(deps, "duckdb") || strings.Contains(deps, "gosnowflake") {
			t.Errorf("the client library pulls in a database:\n%s", deps)
		}
		harness.Run(t, goCommand(dir, "build", "-ldflags=-s", "-o", "task"))

		server := harness.StartServer(t, t.TempDir(), "trouve", "serve")
		got := harness.Run(t, harness.Command(t, dir, filepath.Join(dir, "task"), server.Addr, "nightly"))
		if !strings.Contains(got, "shop.core.answer STEP_STATE_SUCCEEDED") {
			t.Errorf("the program printed:\n%s", got)
		}
	})
}

// publish commits the working tree to a new repository, and returns a way to run
// go that takes it for the module's home. Other modules come from the module
// cache where they can, so they are not fetched or compiled a second time.
func publish(t *testing.T) func(dir string, args ...string) *exec.Cmd {
	t.Helper()
	harness.Bin(t) // fills the caches
	root, repository := testserver.Root(t), t.TempDir()
	for _, args := range [][]string{{"init", "--quiet"}, {"add", "--all"}, {"commit", "--quiet", "--message", "Snapshot"}} {
		git := harness.Command(t, root, "git", "-c", "user.name=test", "-c", "user.email=test@example.com")
		git.Args, git.Env = append(git.Args, args...), append(git.Env, "GIT_DIR="+repository, "GIT_WORK_TREE="+root)
		harness.Run(t, git)
	}
	goEnv := func(name string) string { return strings.TrimSpace(harness.Run(t, exec.Command("go", "env", name))) }
	proxies := "file://" + filepath.Join(goEnv("GOMODCACHE"), "cache", "download") + "," + goEnv("GOPROXY")
	return func(dir string, args ...string) *exec.Cmd {
		cmd := exec.Command("go", args...)
		cmd.Dir = dir
		cmd.Env = append(os.Environ(), "GOWORK=off", "GOSUMDB=off", "GOPRIVATE="+module, "GONOPROXY="+module,
			"GOPROXY="+proxies, "GIT_ALLOW_PROTOCOL=file",
			"GIT_CONFIG_COUNT=1", "GIT_CONFIG_KEY_0=url.file://"+repository+".insteadOf", "GIT_CONFIG_VALUE_0=https://"+module)
		return cmd
	}
}
