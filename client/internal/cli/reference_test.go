package cli

import (
	"flag"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

var update = flag.Bool("update", false, "rewrite docs/cli.md")

const referenceOpening = `# CLI

<!-- Generated from the commands' help by "make generate". -->

Results go to standard output, and everything else to standard error. A run shows live progress on a terminal, and plain lines in a pipe. JSON has the field names of the [API](api.md), with 64-bit integers as strings.

## Exit codes

| Code | Meaning |
|---|---|
| 0 | Done |
| 1 | A step, a test, a check or a statement failed, or the warehouse refused the login |
| 2 | Bad input: a flag, a file, a run id or a token |
| 3 | A service or the warehouse cannot be reached |
| 130 | The command was interrupted, or the run that it follows was cancelled or lost its process |

## Variables

| Variable | Effect |
|---|---|
| ´TROUVE_ENV´, ´CLAIR_ENV´, ´TROUVE_ENVIRONMENTS´ | Choose the [environment](environments.md) |
| ´TROUVE_EXECUTOR´, ´TROUVE_TOKEN´, ´TROUVE_TLS_CA´, ... | Stand in for each flag for remote services |
| ´TROUVE_PYTHON´ | The Python that loads [´.py´ files](clair.md) |
| ´TROUVE_RETENTION´ | How long the project's history keeps a run that has ended; ´720h´ by default |
| ´CLAIR_LOG_FORMAT=json´ | Messages become JSON lines, and ´compile´, ´run´, ´test´, ´watch´ and ´retry´ default to ´--output json´ |
| ´NO_COLOR´ | No colour |

## The project's folder

Without ´--project´, the project is the current folder. If that has no Trouves and no environments file, a command looks for a [project above it](projects.md#finding-the-project), and says which it uses.

## Flags of every command

With ´--executor´, the environment is the executor's, and no local environments file is read.

`

// TestReference keeps docs/cli.md equal to the commands' own help.
func TestReference(t *testing.T) {
	const path = "../../../docs/cli.md"
	root := newRoot(newApp(io.Discard, io.Discard, false))
	root.InitDefaultCompletionCmd()
	var page strings.Builder
	page.WriteString(strings.ReplaceAll(referenceOpening, "´", "`"))
	flagTable(&page, root.PersistentFlags())
	for _, group := range root.Groups() {
		fmt.Fprintf(&page, "\n## %s\n", group.ID)
		for _, cmd := range root.Commands() {
			if cmd.GroupID == group.ID {
				describe(t, &page, cmd)
			}
		}
	}
	page.WriteString("\n## Shell completion\n\n`trouve completion bash|zsh|fish|powershell` prints a script that completes commands, " +
		"flags, Trouves and environments. Add `--help` to see where it goes.\n")

	if *update {
		if err := os.WriteFile(path, []byte(page.String()), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	committed, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(string(committed), page.String()); diff != "" {
		t.Errorf("docs/cli.md is stale; run `go test ./client/internal/cli -update`:\n%s", diff)
	}
}

func describe(t *testing.T, page *strings.Builder, cmd *cobra.Command) {
	for _, sub := range cmd.Commands() {
		describe(t, page, sub)
	}
	if cmd.HasSubCommands() {
		return
	}
	if cmd.Long == "" || cmd.Example == "" {
		t.Errorf("%s lacks a description or an example", cmd.CommandPath())
	}
	fmt.Fprintf(page, "\n### %s\n\n%s\n\n```sh\n", strings.TrimSuffix(cmd.UseLine(), " [flags]"), markdown.Replace(cmd.Long))
	for line := range strings.Lines(cmd.Example) {
		page.WriteString(strings.TrimSpace(line) + "\n")
	}
	page.WriteString("```\n\n")
	flagTable(page, cmd.LocalNonPersistentFlags())
	if note := notes[cmd.Name()]; note != "" {
		page.WriteString("\n" + note + "\n")
	}
}

// notes holds what the manual says of a command beyond its help.
var notes = map[string]string{
	"check": "Snowflake gives a session the privileges of the user's secondary roles too, for everything but `CREATE`. " +
		"So a check can pass on grants that the named role lacks.",
}

var markdown = strings.NewReplacer("<", `\<`, "_", `\_`, "*", `\*`, "|", `\|`, "$", `\$`, "~", `\~`)

func flagTable(page *strings.Builder, flags *pflag.FlagSet) {
	page.WriteString("| Flag | Meaning |\n|---|---|\n")
	flags.VisitAll(func(f *pflag.Flag) {
		value, meaning := pflag.UnquoteUsage(f)
		name := "--" + f.Name
		if f.Shorthand != "" {
			name = "-" + f.Shorthand + ", " + name
		}
		if f.NoOptDefVal == "" {
			name += " " + strings.ReplaceAll(value, "|", `\|`)
		}
		if !slices.Contains([]string{"", "false", "0", "0s", "[]"}, f.DefValue) {
			meaning += " (default " + f.DefValue + ")"
		}
		fmt.Fprintf(page, "| `%s` | %s |\n", name, markdown.Replace(meaning))
	})
}
