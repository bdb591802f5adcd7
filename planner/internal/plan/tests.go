package plan

import (
	"sync"

	"github.com/trouve-sql/trouve/planner/internal/query"
	"github.com/trouve-sql/trouve/planner/internal/spec"
	"github.com/trouve-sql/trouve/planner/internal/sqlgen"
	"github.com/trouve-sql/trouve/planner/internal/sqltext"
	trouvev1 "github.com/trouve-sql/trouve/proto/trouve/v1"
)

// testedRows is what a data test selects from.
type testedRows struct {
	from  sqltext.Text
	reads []int // These are the nodes that the user's SQL in it reads.
}

// writeTests drafts the Trouve's data tests.
func (w *stepWriter) writeTests() []draftTest {
	if len(w.trouve.Tests) == 0 {
		return nil
	}
	// The sample is rendered only when a test needs it, because an unused one may lack its vars.
	ownRows := sync.OnceValue(w.ownRows)
	var tests []draftTest
	for _, test := range w.trouve.Tests {
		if !w.size.fits() {
			break
		}
		if w.settings.sample && test.NeedsEveryRow() {
			continue
		}
		var rows testedRows
		if test.Kind == spec.SQL {
			rows = w.rowsOf(test.Query)
		} else {
			rows = ownRows()
		}
		text := sqlgen.Test(test, rows.from)
		planned := &trouvev1.PlannedTest{Name: test.Name, Trouve: w.trouve.String(), Sql: text.SQL, Source: text.Source}
		w.size.addTest(planned)
		tests = append(tests, draftTest{planned: planned, reads: rows.reads})
	}
	return tests
}

// ownRows returns the Trouve's rows, or a sample of them.
func (w *stepWriter) ownRows() testedRows {
	switch {
	case !w.settings.sample:
		return testedRows{from: sqlgen.AllRows(w.target)}
	case w.trouve.Sample == nil:
		return testedRows{from: sqlgen.Subquery(sqlgen.Sample(w.target))}
	default:
		return w.rowsOf(w.trouve.Sample)
	}
}

func (w *stepWriter) rowsOf(q *query.Query) testedRows {
	return testedRows{from: sqlgen.Subquery(w.render(q, w.trouve.Report)), reads: w.layout.project.Reads(q)}
}
