package cli

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/trouve-sql/trouve/client/internal/check"
	"github.com/trouve-sql/trouve/client/internal/render"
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
written. Each failure comes with the line or the grants to look at.

A Trouve's rebuild query is compiled if it reads no selected Trouve. To check
another, select it alone once its upstreams are built. Incremental queries, tests
and privileges to write are not checked.`,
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
	graph, err := getGraph(ctx, a, &trouvev1.GetGraphRequest{Environment: env.Proto(), Trouves: request.GetTrouves()})
	if err != nil {
		return err
	}

	dialer := snowflake.NewDialer(func(ctx context.Context) (envfile.Login, error) {
		return env.Login(ctx, a.services.sandboxes.Address)
	})
	defer dialer.Close()
	counts := map[check.State]int{}
	err = check.Run(ctx, plan, graph.GetNodes(), dialer, func(result check.Result) error {
		counts[result.State]++
		return printCheck(a.out, result, output)
	})
	if err != nil {
		return err
	}

	if counts[check.Failed] == 0 {
		a.log.Infof("Found no failures in what was checked.")
	} else {
		a.log.Infof("Found %s.", words.Count(counts[check.Failed], "failure"))
	}
	a.log.Infof("Not checked: %s.", notChecked(plan, counts[check.Unchecked]))
	if counts[check.Failed] > 0 {
		return reportedError{exitFailed}
	}
	return nil
}

func printCheck(out *render.Printer, r check.Result, output string) error {
	if output == "json" {
		return cmp.Or(out.JSON(r), out.Flush())
	}
	out.Check(render.Check{
		State: string(r.State), Kind: r.Kind, Subject: r.Subject, Role: r.Role,
		Message: r.Message, Fix: r.Fix, File: r.File, Line: r.Line,
	})
	return out.Flush()
}

// notChecked lists the parts of a plan that can still fail after a clean check.
func notChecked(plan *trouvev1.Plan, uncheckedQueries int) string {
	incrementalQueries, tests := 0, 0
	for _, step := range plan.GetSteps() {
		tests += len(step.GetTests())
		if query := step.GetIncremental().GetQuery(); query != "" && query != step.GetQuery() {
			incrementalQueries++
		}
	}
	var list strings.Builder
	add := func(n int, one, several string) {
		if n == 1 {
			fmt.Fprintf(&list, "1 %s, ", one)
		} else if n > 1 {
			fmt.Fprintf(&list, "%d %s, ", n, several)
		}
	}
	add(uncheckedQueries, "query that reads a selected Trouve", "queries that read a selected Trouve")
	add(incrementalQueries, "incremental query", "incremental queries")
	add(tests, "test", "tests")
	if list.Len() > 0 {
		list.WriteString("and ")
	}
	return list.String() + "privileges to write"
}
