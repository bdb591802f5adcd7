package cli

import (
	"context"
	"errors"
	"fmt"

	"github.com/trouve-sql/trouve/client"
	"github.com/trouve-sql/trouve/internal/config/envfile"
	trouvev1 "github.com/trouve-sql/trouve/proto/trouve/v1"
	"github.com/trouve-sql/trouve/reason"
)

// environment returns an environment as the executor in use has it, and says
// which it is.
func (a *app) environment(ctx context.Context, name string) (*trouvev1.Environment, error) {
	if a.services.remote.executor == "" {
		env, err := a.workspace.localEnvironment(name)
		if err != nil {
			return nil, err
		}
		return env.Proto(), nil
	}
	executor, err := a.services.executor(ctx)
	if err != nil {
		return nil, err
	}
	env, err := executor.GetEnvironment(ctx, name)
	if err != nil {
		return nil, err
	}
	a.workspace.announceEnvironment(env, "from the executor at "+a.services.remote.executor, false)
	return env, nil
}

// optionalEnvironment is for commands that can do without one: it returns nil if
// the user named none and there is no default.
func (a *app) optionalEnvironment(ctx context.Context) (*trouvev1.Environment, error) {
	env, err := a.environment(ctx, a.workspace.envName())
	missing := errors.Is(err, envfile.ErrNotFound) || client.Reason(err) == reason.EnvironmentNotFound
	if missing && a.workspace.envName() == "" {
		a.log.Infof("No environment, as none is named dev")
		return nil, nil
	}
	return env, err
}

// directEnvironment returns the environment of a command that logs in itself.
func (a *app) directEnvironment() (*envfile.Environment, error) {
	if a.services.remote.executor == "" {
		return a.workspace.localEnvironment(a.workspace.env)
	}
	a.log.Warnf("this command logs in by itself, so it does not use the executor at %s", a.services.remote.executor)
	env, err := a.workspace.localEnvironment(a.workspace.env)
	if err == nil && env.BuiltIn && a.workspace.envName() == "" {
		return nil, errors.New("there is no environments file: name one with --environments, " +
			"or ask for the built-in sandbox with --env local")
	}
	return env, err
}

// usePlanEnvironment announces the environment of an existing plan, which --env may only confirm.
func (a *app) usePlanEnvironment(ctx context.Context, plan *trouvev1.Plan) error {
	if a.workspace.env != "" && a.workspace.env != plan.GetEnvironment() {
		return fmt.Errorf("run %s is planned for the environment %s, not %s",
			plan.GetRunId(), plan.GetEnvironment(), a.workspace.env)
	}
	_, err := a.environment(ctx, plan.GetEnvironment())
	return err
}
