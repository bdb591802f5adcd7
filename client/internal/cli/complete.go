package cli

import (
	"io"
	"strings"

	"github.com/spf13/cobra"

	trouvev1 "github.com/trouve-sql/trouve/proto/trouve/v1"
)

// Completions print no errors: a broken project just has nothing to offer.

func (a *app) completeEnvironments(*cobra.Command, []string, string) ([]string, cobra.ShellCompDirective) {
	file, err := a.workspace.environmentsFile()
	if err != nil {
		return nil, cobra.ShellCompDirectiveNoFileComp
	}
	return file.Names(), cobra.ShellCompDirectiveNoFileComp
}

// completeTrouves completes a name, also after the + or 2+ of a selector.
func (a *app) completeTrouves(cmd *cobra.Command, _ []string, typed string) ([]string, cobra.ShellCompDirective) {
	var public *trouvev1.Environment
	if file, err := a.workspace.environmentsFile(); err == nil {
		if env, err := file.Environment(a.workspace.env); err == nil {
			public = env.Proto()
		}
	}
	loaded, err := a.workspace.load(cmd.Context(), public, io.Discard)
	if err != nil {
		return nil, cobra.ShellCompDirectiveNoFileComp
	}
	operator := typed[:strings.Index(typed, "+")+1]
	var names []string
	for _, trouve := range loaded.Trouves {
		if name := operator + trouve.GetName(); strings.HasPrefix(strings.ToLower(name), strings.ToLower(typed)) {
			names = append(names, name)
		}
	}
	return names, cobra.ShellCompDirectiveNoFileComp
}
