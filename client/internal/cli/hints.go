package cli

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	trouvev1 "github.com/trouve-sql/trouve/proto/trouve/v1"
	"github.com/trouve-sql/trouve/reason"
)

// A remedy is what can get a failed step to succeed.
type remedy int

const (
	remedyRetry      remedy = iota // The cause may go away with no change to the plan.
	remedyEdit                     // The cause is most likely in the Trouve's file.
	remedyFailedTest               // A test failed on rows that are written.
	remedyOvertaken                // A later run has written the target.
	remedyNewRun                   // The step cannot go on with the amended plan.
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
		return remedyFailedTest
	case reason.Superseded:
		return remedyOvertaken
	case reason.CannotAmend:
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

// guessCommand returns as much of a plan's command as the plan itself shows.
func guessCommand(plan *trouvev1.Plan) planCommand {
	command := planCommand{name: "test", flags: []string{"--env", plan.GetEnvironment()}}
	if slices.ContainsFunc(plan.GetSteps(), writes) {
		command.name = "run"
	}
	if slices.ContainsFunc(plan.GetSteps(), isFullRefresh) {
		command.flags = append(command.flags, "--run-mode", "full_refresh")
	}
	return command
}

func writes(step *trouvev1.Step) bool { return len(step.GetStatements()) > 0 }

func isFullRefresh(step *trouvev1.Step) bool { return step.GetIncremental().GetFullRefresh() }

// A hinter says how to go on after an attempt that did not succeed. A command always
// ends its line, so that it can be copied, and no such command adds a row twice.
type hinter struct {
	app     *app
	plan    *trouvev1.Plan
	command planCommand
	outcome attemptOutcome

	lines        []string
	showsCommand bool // One of the lines has the plan's command.
}

func printHints(a *app, plan *trouvev1.Plan, command planCommand, outcome attemptOutcome) {
	h := &hinter{app: a, plan: plan, command: command, outcome: outcome}
	isGuess := command.name == ""
	if isGuess {
		h.command = guessCommand(plan)
	}
	h.writeLines()
	if isGuess && h.showsCommand {
		a.log.Infof("Add the run's own --select, --var and similar flags to each `trouve %s` below.", h.command.name)
	}
	for _, line := range h.lines {
		a.log.Infof("%s", line)
	}
}

func (h *hinter) writeLines() {
	remedies, notAmended := h.outcome.remedies, slices.Sorted(maps.Keys(h.outcome.notAmended))
	switch {
	case remedies[remedyEdit] && h.command.name == "test":
		h.offerNewRun("Fix the test, or build what it reads, and test again")
	case remedies[remedyEdit] && len(notAmended) > 0:
		h.offerAmend("If the cause is in the failed step's own file, fix that and amend again")
	case remedies[remedyEdit]:
		h.offerAmend("Fix the file, and finish this run with the corrected plan")
		h.offerRetry("If the cause was outside the project, finish this same plan")
	case remedies[remedyRetry], len(remedies) == 0:
		h.offerRetry("To finish this same plan")
	}
	if remedies[remedyFailedTest] {
		h.writeFailedTestLines()
	}
	if remedies[remedyNewColumns] {
		h.offerAmend("To keep the table, restore its query's columns and finish this run")
		h.say("To rebuild it, start a new run that selects it, with --run-mode full_refresh.")
	}
	if remedies[remedyOvertaken] {
		h.offerNewRun("A later run has overtaken this one. If the table needs it, start a new run")
	}
	if remedies[remedyNewRun] {
		h.offerNewRun("This run cannot finish with the amended plan. Look at the table, and start a new run")
	}
	if len(notAmended) > 0 {
		h.offerNewRun("The corrected SQL of " + listNames(notAmended) + " did not run, and needs a new run")
	}
}

func (h *hinter) writeFailedTestLines() {
	h.say("Rows that fail a test stay in their table. " +
		"To replace an incremental table's rows, run it alone with --run-mode full_refresh.")
	appended := h.appended()
	if len(appended) == 0 {
		h.offerNewRun("Correct the data, the query or the test, and start a new run")
		return
	}
	h.say("A new run would append to %s again.", listNames(appended))
	h.offerAmend("Fix the test, or a query that is not incremental, and finish this run")
	h.offerRetry("Or correct the data, and finish this same plan")
}

// appended returns the Trouves to which this run may have added rows that a new run
// would add again. That includes steps of earlier attempts, and those that were cut short.
func (h *hinter) appended() []string {
	var names []string
	for _, step := range h.plan.GetSteps() {
		isAppend := step.GetIncremental().GetMode() == trouvev1.IncrementalMode_INCREMENTAL_MODE_APPEND
		if isAppend && writes(step) && !isFullRefresh(step) && !h.outcome.unwritten[step.GetTrouve()] {
			names = append(names, step.GetTrouve())
		}
	}
	return names
}

func (h *hinter) say(format string, args ...any) {
	h.lines = append(h.lines, fmt.Sprintf(format, args...))
}

func (h *hinter) offerRetry(advice string) {
	h.say("%s: %s", advice, h.app.commandLine("retry", h.plan.GetRunId()))
}

func (h *hinter) offerAmend(advice string) {
	h.offerCommand(advice, "--run-id", h.plan.GetRunId(), "--amend")
}

// offerNewRun leaves the command out if repeating it would double rows.
func (h *hinter) offerNewRun(advice string) {
	appended := h.appended()
	if len(appended) == 0 {
		h.offerCommand(advice)
		return
	}
	h.say("%s. A new run would append to %s again, unless it has --exclude for those or --run-mode full_refresh.",
		advice, listNames(appended))
}

func (h *hinter) offerCommand(advice string, further ...string) {
	h.showsCommand = true
	h.say("%s: %s", advice, h.app.commandLine(slices.Concat([]string{h.command.name}, further, h.command.flags)...))
}

// listNames returns the first few names, and counts the rest.
func listNames(names []string) string {
	const shown = 5
	if len(names) <= shown {
		return strings.Join(names, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(names[:shown], ", "), len(names)-shown)
}
