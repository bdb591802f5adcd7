package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/trouve-sql/trouve/client"
	"github.com/trouve-sql/trouve/client/internal/render"
	"github.com/trouve-sql/trouve/client/project"
	"github.com/trouve-sql/trouve/internal/config/envfile"
	"github.com/trouve-sql/trouve/internal/config/userfile"
	"github.com/trouve-sql/trouve/internal/rpcerr"
	trouvev1 "github.com/trouve-sql/trouve/proto/trouve/v1"
	"github.com/trouve-sql/trouve/sandbox"
)

// app is one invocation: the flags that all commands share, the streams, and
// the services, each of which starts when a command first asks for it.
type app struct {
	project, env, environments string
	remote                     remote

	out     *render.Printer
	log     *render.Log
	jsonLog bool
	parsed  bool // the command line was understood

	plannerClient  *client.Planner
	executorClient *client.Executor
	sandboxes      sandbox.Host
	closers        []func() error
}

func (a *app) addFlags(root *cobra.Command) {
	flags := root.PersistentFlags()
	flags.StringVar(&a.project, "project", ".", "the project's `folder`")
	flags.StringVar(&a.env, "env", "", "the environment's `name` (default $TROUVE_ENV, $CLAIR_ENV, then dev)")
	flags.StringVar(&a.environments, "environments", "",
		"the environments `file` (default $TROUVE_ENVIRONMENTS, the project's, then ~/.clair's)")
	flags.AddFlagSet(a.remote.flags())
	must(root.MarkPersistentFlagDirname("project"))
	must(root.RegisterFlagCompletionFunc("env", a.completeEnvironments))
}

// close stops whatever was started, the sandboxes last.
func (a *app) close() error {
	var errs []error
	for _, closer := range slices.Backward(a.closers) {
		errs = append(errs, closer())
	}
	return errors.Join(append(errs, a.sandboxes.Close())...)
}

func (a *app) stateDir() string { return filepath.Join(a.project, ".trouve") }

// envName is the environment that the user asked for, if any.
func (a *app) envName() string {
	return cmp.Or(a.env, os.Getenv("TROUVE_ENV"), os.Getenv("CLAIR_ENV"))
}

// checkProject keeps a mistyped --project from passing for an empty project.
func (a *app) checkProject() error {
	info, err := os.Stat(a.project)
	switch {
	case err != nil:
		return fmt.Errorf("--project %s: %s", a.project, userfile.Cause(err))
	case !info.IsDir():
		return fmt.Errorf("--project %s: not a folder", a.project)
	}
	return nil
}

func (a *app) environmentsFile() (*envfile.File, error) {
	if err := a.checkProject(); err != nil {
		return nil, err
	}
	path, err := envfile.Find(a.environments, a.project)
	if err != nil {
		return nil, err
	}
	return envfile.Load(path, a.stateDir())
}

// localEnvironment reads an environment from the file, and says which it is.
func (a *app) localEnvironment(name string) (*envfile.Environment, error) {
	file, err := a.environmentsFile()
	if err != nil {
		return nil, err
	}
	env, err := file.Environment(name)
	if err != nil {
		return nil, err
	}
	source := "from " + file.Path()
	if env.BuiltIn {
		source = "built in"
	}
	a.announce(env.Proto(), source, env.Sandbox != "")
	return env, nil
}

// environment returns an environment as the executor in use has it, and says
// which it is.
func (a *app) environment(ctx context.Context, name string) (*trouvev1.Environment, error) {
	if a.remote.executor == "" {
		env, err := a.localEnvironment(name)
		if err != nil {
			return nil, err
		}
		return env.Proto(), nil
	}
	executor, err := a.executor(ctx)
	if err != nil {
		return nil, err
	}
	env, err := executor.GetEnvironment(ctx, name)
	if err != nil {
		return nil, err
	}
	a.announce(env, "from the executor at "+a.remote.executor, false)
	return env, nil
}

func (a *app) announce(env *trouvev1.Environment, source string, isSandbox bool) {
	facts := []string{cmp.Or(render.Policy(env.GetRouting()), "no routing")}
	if account := env.GetConnection().GetAccount(); isSandbox {
		facts = slices.Insert(facts, 0, "sandbox")
	} else if account != "" {
		facts = slices.Insert(facts, 0, "account "+account)
	}
	a.log.Infof("Environment %s, %s (%s)", env.GetName(), source, strings.Join(facts, ", "))
}

// load reads the project. What its Python files print goes to printed.
func (a *app) load(ctx context.Context, env *trouvev1.Environment, printed io.Writer) (*project.Project, error) {
	return project.Load(ctx, a.project, project.Options{Environment: env, Stderr: printed, CacheDir: filepath.Join(a.stateDir(), "cache")})
}

// trouves loads the project and prints its warnings or, if strict, fails on
// them. env may be nil.
func (a *app) trouves(ctx context.Context, env *trouvev1.Environment, strict bool) ([]*trouvev1.Trouve, error) {
	loaded, err := a.load(ctx, env, os.Stderr)
	if err != nil {
		return nil, err
	}
	if strict && len(loaded.Warnings) > 0 {
		return nil, rpcerr.Invalid(loaded.Warnings...)
	}
	a.log.Warnings(loaded.Warnings)
	return loaded.Trouves, nil
}

// command returns a command line that finds the same project and executor as
// this one did, for the user to copy.
func (a *app) command(args ...string) string {
	if a.project != "." && a.remote.executor == "" {
		args = append(args, "--project", a.project)
	}
	if a.environments != "" {
		args = append(args, "--environments", a.environments)
	}
	if a.remote.executor != "" {
		args = append(args, "--executor", a.remote.executor)
	}
	words := []string{"trouve"}
	for _, arg := range args {
		words = append(words, shellWord(arg))
	}
	return strings.Join(words, " ")
}

func shellWord(s string) string {
	const bare = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+./:,=@"
	if s != "" && strings.Trim(s, bare) == "" {
		return s
	}
	return "'" + strings.ReplaceAll(s, "'", `'\''`) + "'"
}
