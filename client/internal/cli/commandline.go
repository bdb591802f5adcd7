package cli

import (
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

// commandLine returns a command line that finds the same project and services as
// this one did, for the user to copy. It leaves out --token, which is a secret.
func (a *app) commandLine(args ...string) string {
	words := append([]string{"trouve"}, args...)
	if a.workspace.dir != "." && !a.workspace.foundAbove {
		words = append(words, "--project", a.workspace.dir)
	}
	if a.workspace.environments != "" {
		words = append(words, "--environments", a.workspace.environments)
	}
	words = append(words, changedFlags(a.services.remote.set, "token")...)
	for i, word := range words {
		words[i] = shellWord(word)
	}
	return strings.Join(words, " ")
}

// flagsToRepeat returns the flags with which a run or test command would make the
// same plan again, without those that pick an existing run.
func flagsToRepeat(a *app, cmd *cobra.Command) []string {
	args := changedFlags(cmd.LocalNonPersistentFlags(), "run-id", "retry", "amend")
	if a.workspace.env != "" {
		args = append(args, "--env", a.workspace.env)
	}
	return args
}

// changedFlags returns the flags that the user has set, except the named ones, as arguments.
func changedFlags(flags *pflag.FlagSet, except ...string) []string {
	var args []string
	flags.VisitAll(func(flag *pflag.Flag) {
		if flag.Changed && !slices.Contains(except, flag.Name) {
			args = append(args, argumentsOf(flag)...)
		}
	})
	return args
}

func argumentsOf(flag *pflag.Flag) []string {
	name, values := "--"+flag.Name, []string{flag.Value.String()}
	if flag.Value.Type() == "bool" {
		return []string{strings.TrimSuffix(name+"="+values[0], "=true")}
	}
	if repeatable, ok := flag.Value.(interface{ GetSlice() []string }); ok {
		values = repeatable.GetSlice()
	}
	var args []string
	for _, value := range values {
		if value != "" {
			args = append(args, name, value)
		}
	}
	return args
}

func shellWord(s string) string {
	const bare = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+./:,=@"
	if s != "" && strings.Trim(s, bare) == "" {
		return s
	}
	return "'" + strings.ReplaceAll(s, "'", `'\''`) + "'"
}
