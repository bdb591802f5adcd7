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
			plain(tally(run.GetSteps())), plain(strings.Join(labels, " ")),
		}
	}
	p.table([]column{
		{"Run", false}, {"Environment", false}, {"Started", false}, {"State", false},
		{"Attempt", true}, {"Duration", true}, {"Steps", false}, {"Labels", false},
	}, rows)
}

// TrouveHistory prints a row for each run of one Trouve.
func (p *Printer) TrouveHistory(steps []*trouvev1.StepRun) {
	p.stepRuns("Run", (*trouvev1.StepRun).GetRunId, steps)
}

// RunSteps prints a row for each step of one run.
func (p *Printer) RunSteps(steps []*trouvev1.StepRun) {
	p.stepRuns("Trouve", (*trouvev1.StepRun).GetTrouve, steps)
}

func (p *Printer) stepRuns(title string, key func(*trouvev1.StepRun) string, steps []*trouvev1.StepRun) {
	rows := make([][]text, len(steps))
	for i, step := range steps {
		reason := word(step.GetModeReason())
		if failure := step.GetError(); failure != nil {
			reason = failure.GetReason()
		}
		rows[i] = []text{
			plain(key(step)), plain(clock(step.GetStartTime())), p.state(word(step.GetState())),
			plain(word(step.GetMode())), plain(reason), plain(elapsed(step.GetStartTime(), step.GetEndTime())),
			optional(step.RowCount), optional(step.RowsInserted), optional(step.RowsUpdated),
		}
	}
	p.table([]column{
		{title, false}, {"Started", false}, {"State", false}, {"Mode", false}, {"Reason", false},
		{"Duration", true}, {"Row Count", true}, {"Inserted", true}, {"Updated", true},
	}, rows)
}
