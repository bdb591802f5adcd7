package cli

import (
	"cmp"
	"context"

	"github.com/spf13/cobra"

	"github.com/trouve-sql/trouve/client/internal/check"
	"github.com/trouve-sql/trouve/internal/config/envfile"
	"github.com/trouve-sql/trouve/internal/snowflake"
	"github.com/trouve-sql/trouve/internal/text/words"
	trouvev1 "github.com/trouve-sql/trouve/proto/trouve/v1"
)

func newCheck(a *app) *cobra.Command {
	var flags planFlags
	var output string
	cmd := &cobra.Command{
		Use:   "check",
		Short: "Try the login, roles, warehouses, schemas and sources",
		Long: `Log in as each role and warehouse that the plan uses, look for the schemas that
it writes to, and compile a read of what it needs but does not build. Nothing is
written. Each problem comes with the grants to look at.`,
		Example: `  trouve check --env prod
  trouve check --select 'shop.marts.*'`,
		Args: arguments(0, 0),
		RunE: func(cmd *cobra.Command, _ []string) error { return checkProject(cmd.Context(), a, &flags, output) },
	}
	flags.addSelection(a, cmd)
	flags.addInputs(cmd)
	addOutput(cmd, &output)
	return cmd
}

func checkProject(ctx context.Context, a *app, flags *planFlags, output string) error {
	env, err := a.directEnvironment()
	if err != nil {
		return err
	}
	request, err := planRequestIn(ctx, a, env.Proto(), flags)
	if err != nil {
		return err
	}
	plan, err := sendPlanRequest(ctx, a, request)
	if err != nil {
		return err
	}
	graph, err := getGraph(ctx, a, &trouvev1.GetGraphRequest{Environment: request.GetEnvironment(), Trouves: request.GetTrouves()})
	if err != nil {
		return err
	}
	dialer := snowflake.NewDialer(func(ctx context.Context) (envfile.Login, error) { return env.Login(ctx, a.services.sandboxes.Address) })
	defer dialer.Close()
	problems := 0
	err = check.Run(ctx, plan, graph.GetNodes(), dialer, func(finding check.Finding) error {
		if finding.State == check.Failed {
			problems++
		}
		if output == "json" {
			return cmp.Or(a.out.JSON(finding), a.out.Flush())
		}
		a.out.Finding(finding)
		return a.out.Flush()
	})
	switch {
	case err != nil:
		return err
	case problems > 0:
		a.log.Infof("Found %s.", words.Count(problems, "problem"))
		return reportedError{exitFailed}
	}
	a.log.Infof("Found no problems. Privileges to write are not tried, as nothing is written.")
	return nil
}
