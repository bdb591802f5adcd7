package cli

import (
	"slices"

	trouvev1 "github.com/trouve-sql/trouve/proto/trouve/v1"
	"github.com/trouve-sql/trouve/reason"
)

// A remedy is what can get a failed step to succeed.
type remedy int

const (
	remedyRetry      remedy = iota // The cause may go away with no change to the plan.
	remedyEdit                     // The cause is most likely in the Trouve's file.
	remedyNewRows                  // A test failed on rows that are written, so a retry would see them again.
	remedyNewRun                   // A later run has written the target.
	remedyNewColumns               // The table no longer fits its query.
)

func remedyFor(step *trouvev1.StepRun) remedy {
	for _, test := range step.GetTests() {
		if test.GetError().GetReason() == reason.SQLError {
			return remedyEdit
		}
	}
	switch step.GetError().GetReason() {
	case reason.SQLError, reason.UndeclaredColumns, reason.UnknownColumn, reason.DuplicateKey, reason.NullKey:
		return remedyEdit
	case reason.TestFailed:
		return remedyNewRows
	case reason.Superseded:
		return remedyNewRun
	case reason.ColumnsChanged:
		return remedyNewColumns
	default:
		return remedyRetry
	}
}

// A planCommand is the command that made a plan. The zero value stands for one that
// is not known, as in `trouve watch`.
type planCommand struct {
	name  string // run or test
	flags []string
}

// line returns the command with further flags, for the user to copy.
func (c planCommand) line(a *app, plan *trouvev1.Plan, further ...string) string {
	if c.name == "" {
		args := slices.Concat([]string{"run"}, further, []string{"--env", plan.GetEnvironment()})
		return a.commandLine(args...) + ", with the run's --select, --var and similar flags"
	}
	return a.commandLine(slices.Concat([]string{c.name}, further, c.flags)...)
}

// printHints says how to go on after a run that did not succeed. remedies holds
// those of its failed steps, and is empty if it was stopped before any failed.
func printHints(a *app, plan *trouvev1.Plan, command planCommand, remedies map[remedy]bool) {
	retry := a.commandLine("retry", plan.GetRunId())
	newRun := command.line(a, plan)
	amend := command.line(a, plan, "--run-id", plan.GetRunId(), "--amend")

	switch {
	case remedies[remedyEdit] && command.name == "test":
		a.log.Infof("Fix the test, or build what it reads, and test again: %s", newRun)
	case remedies[remedyEdit]:
		a.log.Infof("Fix the file, and finish this run with the corrected plan: %s", amend)
		a.log.Infof("If the cause was outside the project, finish this same plan: %s", retry)
	case remedies[remedyRetry], len(remedies) == 0:
		a.log.Infof("To finish this same plan: %s", retry)
	}
	if remedies[remedyNewRows] {
		a.log.Infof("Rows that fail a test stay in their table; --run-mode full_refresh replaces an incremental one's.")
		a.log.Infof("Correct the data, the query or the test, and start a new run: %s", newRun)
	}
	if remedies[remedyNewColumns] {
		a.log.Infof("To keep the table, restore its query's columns and finish this run: %s", amend)
		a.log.Infof("To rebuild it, start a new run that selects it, with --run-mode full_refresh.")
	}
	if remedies[remedyNewRun] {
		a.log.Infof("A later run has overtaken this one. If the table needs it, start a new run: %s", newRun)
	}
}
