package cli

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

	"github.com/trouve-sql/trouve/client/internal/scaffold"
	"github.com/trouve-sql/trouve/internal/config/envfile"
)

func newInit(a *app) *cobra.Command {
	var output string
	cmd := &cobra.Command{
		Use:   "init [FOLDER]",
		Short: "Start a project",
		Long: `Write a small project whose own environments.yml points at a local sandbox, so
that it runs at once and needs no account. No file is overwritten, and a folder
that has an environments file is left as it is.`,
		Example: `  trouve init && trouve run
  trouve init analytics`,
		Args: arguments(0, 1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) > 0 && cmd.Flags().Changed("project") {
				return errors.New("give the folder as an argument or with --project, not both")
			}
			if len(args) > 0 {
				a.workspace.dir = args[0]
			}
			return initProject(a, output)
		},
	}
	addOutput(cmd, &output)
	return cmd
}

func initProject(a *app, output string) error {
	if err := checkRunsOnSandbox(a); err != nil {
		return err
	}
	before, _ := envfile.Find("", a.workspace.dir) // It only serves a remark, so an error does not matter.
	result, err := scaffold.Write(a.workspace.dir)
	if err != nil {
		return err
	}
	if after, _ := envfile.Find("", a.workspace.dir); before != "" && after != before {
		a.log.Infof("This project now takes its environments from %s, and not from %s.", after, before)
	}
	if slices.Contains(result.Kept, ".gitignore") {
		a.log.Infof("Add _clairtifacts/ to your .gitignore, if it is not there.")
	}
	if output == "json" {
		return a.out.JSON(result)
	}
	for _, name := range result.Created {
		a.out.Linef("created  %s", filepath.Join(a.workspace.dir, name))
	}
	for _, name := range result.Kept {
		a.out.Linef("kept     %s", filepath.Join(a.workspace.dir, name))
	}
	err = a.out.Flush()
	if len(result.Created) == 0 {
		a.log.Infof("This is a project already, so nothing was written.")
	} else {
		a.log.Infof("Next: %s", firstRunCommand(a))
	}
	return err
}

// checkRunsOnSandbox fails if a variable would send the new project's first
// `trouve run` anywhere but to a sandbox.
func checkRunsOnSandbox(a *app) error {
	if a.services.remote.executor != "" {
		return fmt.Errorf("--executor or $TROUVE_EXECUTOR would run the new project on %s, "+
			"not on its sandbox: unset it first",
			a.services.remote.executor)
	}
	if os.Getenv("TROUVE_ENVIRONMENTS") == "" {
		return nil
	}
	path, err := envfile.Find("", a.workspace.dir)
	if err != nil {
		return err
	}
	file, err := envfile.Load(path, a.workspace.stateDir())
	if err != nil {
		return err
	}
	if env, err := file.Environment(""); err == nil && env.Sandbox == "" {
		return fmt.Errorf("$TROUVE_ENVIRONMENTS would run the new project in the environment %s of %s, "+
			"not on its sandbox: unset it first",
			env.Name, path)
	}
	return nil
}

// firstRunCommand returns the command that builds a new project on its own sandbox,
// whatever the variables say.
func firstRunCommand(a *app) string {
	a.workspace.environments, a.workspace.env = "", ""
	if os.Getenv("TROUVE_ENVIRONMENTS") != "" {
		a.log.Warnf("$TROUVE_ENVIRONMENTS takes the place of the project's own %s", scaffold.Environments)
		a.workspace.environments = filepath.Join(a.workspace.dir, scaffold.Environments)
	}
	if name := a.workspace.envName(); name != "" && name != scaffold.Environment {
		a.log.Warnf("$TROUVE_ENV or $CLAIR_ENV names %s, but the project's sandbox is %s", name, scaffold.Environment)
		return a.commandLine("run", "--env", scaffold.Environment)
	}
	return a.commandLine("run")
}
