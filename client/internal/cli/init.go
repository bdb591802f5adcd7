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
				a.project = args[0]
			}
			return a.initProject(output)
		},
	}
	addOutput(cmd, &output)
	return cmd
}

func (a *app) initProject(output string) error {
	if err := a.refuseDiversion(); err != nil {
		return err
	}
	before, _ := envfile.Find("", a.project) // an unreadable one is no reason to stop
	result, err := scaffold.Write(a.project)
	if err != nil {
		return err
	}
	if after, _ := envfile.Find("", a.project); before != "" && after != before {
		a.log.Infof("This project now takes its environments from %s, and not from %s.", after, before)
	}
	if slices.Contains(result.Kept, ".gitignore") {
		a.log.Infof("Add _clairtifacts/ to your .gitignore, if it is not there.")
	}
	if output == "json" {
		return a.out.JSON(result)
	}
	for _, name := range result.Created {
		a.out.Linef("created  %s", filepath.Join(a.project, name))
	}
	for _, name := range result.Kept {
		a.out.Linef("kept     %s", filepath.Join(a.project, name))
	}
	err = a.out.Flush()
	if len(result.Created) == 0 {
		a.log.Infof("This is a project already, so nothing was written.")
	} else {
		a.log.Infof("Next: %s", a.firstRun())
	}
	return err
}

// refuseDiversion fails if a variable would send the new project's first
// `trouve run` anywhere but to a sandbox.
func (a *app) refuseDiversion() error {
	if a.remote.executor != "" {
		return fmt.Errorf("--executor or $TROUVE_EXECUTOR would run the new project on %s, not on its sandbox: unset it first", a.remote.executor)
	}
	if os.Getenv("TROUVE_ENVIRONMENTS") == "" {
		return nil
	}
	path, err := envfile.Find("", a.project)
	if err != nil {
		return err
	}
	file, err := envfile.Load(path, a.stateDir())
	if err != nil {
		return err
	}
	if env, err := file.Environment(""); err == nil && env.Sandbox == "" {
		return fmt.Errorf("$TROUVE_ENVIRONMENTS would run the new project in the environment %s of %s, not on its sandbox: unset it first", env.Name, path)
	}
	return nil
}

// firstRun returns the command that builds a new project on its own sandbox,
// whatever the variables say.
func (a *app) firstRun() string {
	a.environments, a.env = "", ""
	if os.Getenv("TROUVE_ENVIRONMENTS") != "" {
		a.log.Warnf("$TROUVE_ENVIRONMENTS takes the place of the project's own %s", scaffold.Environments)
		a.environments = filepath.Join(a.project, scaffold.Environments)
	}
	if name := a.envName(); name != "" && name != scaffold.Environment {
		a.log.Warnf("$TROUVE_ENV or $CLAIR_ENV names %s, but the project's sandbox is %s", name, scaffold.Environment)
		return a.command("run", "--env", scaffold.Environment)
	}
	return a.command("run")
}
