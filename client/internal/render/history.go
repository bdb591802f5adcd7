package render

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	trouvev1 "github.com/trouve-sql/trouve/proto/trouve/v1"
)

// Runs prints a row for each run.
func (p *Printer) Runs(runs []*trouvev1.Run) {
	rows := make([][]text, len(runs))
	for i, run := range runs {
		var labels []string
		for _, key := range slices.Sorted(maps.Keys(run.GetLabels())) {
			labels = append(labels, key+"="+run.GetLabels()[key])
		}
		rows[i] = []text{
			plain(run.GetRunId()), plain(run.GetEnvironment()), plain(clock(run.GetStartTime())), p.state(State(run)),
			text(strconv.Itoa(int(run.GetAttempt()))), plain(elapsed(run.GetStartTime(), run.GetEndTime())),
			plain(tally(run)), plain(strings.Join(labels, " ")),
		}
	}
	p.table([]column{
		{"Run", false}, {"Environment", false}, {"Started", false}, {"State", false},
		{"Attempt", true}, {"Duration", true}, {"Steps", false}, {"Labels", false},
	}, rows)
}

// TrouveHistory prints a row for each run of one Trouve. interrupted holds the
// ids of the runs whose process is gone.
func (p *Printer) TrouveHistory(steps []*trouvev1.StepRun, interrupted map[string]bool) {
	targetsDiffer := slices.ContainsFunc(steps, func(step *trouvev1.StepRun) bool {
		return step.GetTarget() != steps[0].GetTarget()
	})
	columns := slices.Concat([]column{{"Run", false}}, stepColumns)
	if targetsDiffer {
		columns = append(columns, column{"Target", false})
	}
	rows := make([][]text, len(steps))
	for i, step := range steps {
		rows[i] = p.stepRow(step.GetRunId(), step, interrupted)
		if targetsDiffer {
			rows[i] = append(rows[i], plain(step.GetTarget()))
		}
	}
	p.table(columns, rows)
}

// RunSteps prints a row for each step of one run. interrupted is as for
// [Printer.TrouveHistory].
func (p *Printer) RunSteps(steps []*trouvev1.StepRun, interrupted map[string]bool) {
	rows := make([][]text, len(steps))
	for i, step := range steps {
		rows[i] = p.stepRow(step.GetTrouve(), step, interrupted)
	}
	p.table(slices.Concat([]column{{"Trouve", false}}, stepColumns), rows)
}

// stepColumns are those of a stepRow, after its key.
var stepColumns = []column{
	{"Started", false}, {"State", false}, {"Mode", false}, {"Reason", false},
	{"Duration", true}, {"Row Count", true}, {"Inserted", true}, {"Updated", true},
}

func (p *Printer) stepRow(key string, step *trouvev1.StepRun, interrupted map[string]bool) []text {
	state, reason := word(step.GetState()), word(step.GetModeReason())
	if step.GetState() == trouvev1.StepState_STEP_STATE_RUNNING && interrupted[step.GetRunId()] {
		state = "interrupted"
	}
	if failure := step.GetError(); failure != nil {
		reason = failure.GetReason()
	}
	return []text{
		plain(key), plain(clock(step.GetStartTime())), p.state(state),
		plain(word(step.GetMode())), plain(reason), plain(elapsed(step.GetStartTime(), step.GetEndTime())),
		optional(step.RowCount), optional(step.RowsInserted), optional(step.RowsUpdated),
	}
}
