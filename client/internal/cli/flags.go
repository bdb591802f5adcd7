package cli

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/spf13/cobra"
)

// choice is a flag whose value is one of a few words, in any case.
type choice struct {
	value   *string
	allowed []string
}

func (c choice) String() string { return *c.value }

func (c choice) Type() string { return strings.Join(c.allowed, "|") }

func (c choice) Set(text string) error {
	word := strings.ReplaceAll(strings.ToLower(text), "-", "_")
	if !slices.Contains(c.allowed, word) {
		return fmt.Errorf("use one of %s", strings.Join(c.allowed, ", "))
	}
	*c.value = word
	return nil
}

func addChoice(cmd *cobra.Command, value *string, name, shorthand, usage string, allowed ...string) {
	cmd.Flags().VarP(choice{value, allowed}, name, shorthand, usage)
	must(cmd.RegisterFlagCompletionFunc(name, cobra.FixedCompletions(allowed, cobra.ShellCompDirectiveNoFileComp)))
}

// addOutput adds --output, with text, json and any further formats.
func addOutput(cmd *cobra.Command, value *string, further ...string) {
	*value = "text"
	addChoice(cmd, value, "output", "o", "the format of the result", append([]string{"text", "json"}, further...)...)
}

// addProgressOutput adds --output to a command whose result is a kind of log,
// and so follows $CLAIR_LOG_FORMAT.
func (a *app) addProgressOutput(cmd *cobra.Command, value *string) {
	addOutput(cmd, value)
	if a.jsonLog {
		*value = "json"
	}
}

// pairs is a repeatable flag of the form name=value. A value may hold anything,
// commas included.
type pairs map[string]string

func (p *pairs) String() string { return "" }

func (p *pairs) Type() string { return "name=value" }

// GetSlice returns the pairs as they were given, in order of name.
func (p *pairs) GetSlice() []string {
	var texts []string
	for _, name := range slices.Sorted(maps.Keys(*p)) {
		texts = append(texts, name+"="+(*p)[name])
	}
	return texts
}

func (p *pairs) Set(text string) error {
	name, value, ok := strings.Cut(text, "=")
	if !ok || name == "" {
		return errors.New("write it as name=value")
	}
	if *p == nil {
		*p = pairs{}
	}
	(*p)[name] = value
	return nil
}

// arguments accepts from least to most arguments, and otherwise shows the form
// of the command.
func arguments(least, most int) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		switch {
		case len(args) < least:
			return fmt.Errorf("an argument is missing: %s", cmd.UseLine())
		case len(args) > most && cmd.Flags().Lookup("select") != nil:
			return fmt.Errorf("unexpected argument %q: give each selector its own --select, in quotes if it has a *",
				args[most])
		case len(args) > most:
			return fmt.Errorf("unexpected argument %q: %s", args[most], cmd.UseLine())
		}
		return nil
	}
}

// refuseEmpty keeps a script's unset variable from selecting a flag's default:
// another environment, or a new run id that applies a load again.
func refuseEmpty(cmd *cobra.Command, names ...string) error {
	for _, name := range names {
		if flag := cmd.Flags().Lookup(name); flag != nil && flag.Changed && flag.Value.String() == "" {
			return fmt.Errorf("--%s is empty: give it a value, or leave it out", name)
		}
	}
	return nil
}

// must panics on an error that only a bug in this package can cause.
func must(err error) {
	if err != nil {
		panic(err)
	}
}
