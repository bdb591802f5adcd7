package webui

import (
	"cmp"
	"net/http"
	"time"

	"github.com/trouve-sql/trouve/internal/text/words"
	trouvev1 "github.com/trouve-sql/trouve/proto/trouve/v1"
)

// A catalog is all that the page knows about the project. What clair's
// catalog.json also has, it has under the same keys.
type catalog struct {
	ProjectName string            `json:"project_name"`
	GeneratedAt time.Time         `json:"generated_at"`
	Trouves     map[string]*entry `json:"trouves"`
	Edges       []edge            `json:"edges"`

	Environment string    `json:"environment"`
	Problems    []message `json:"problems"`
	Warnings    []message `json:"warnings"`
	Collisions  []message `json:"collisions"`
}

type edge struct {
	Source string `json:"source"`
	Target string `json:"target"`
}

type entry struct {
	Type      string    `json:"type"`
	Docs      string    `json:"docs"`
	SQL       string    `json:"sql"`
	Columns   []column  `json:"columns"`
	Tests     []test    `json:"tests"`
	RunConfig runConfig `json:"run_config"`

	File       string    `json:"file"`
	Target     string    `json:"target"`
	Pandas     bool      `json:"pandas,omitempty"`
	Statements []message `json:"statements,omitempty"`
}

type column struct {
	Name     string `json:"name"`
	Type     string `json:"type"`
	Docs     string `json:"docs"`
	Nullable bool   `json:"nullable"`
}

type test struct {
	Type    string   `json:"type"`
	Name    string   `json:"name,omitempty"`
	Column  string   `json:"column,omitempty"`
	Columns []string `json:"columns,omitempty"`
	MinRows *int64   `json:"min_rows,omitempty"`
	MaxRows *int64   `json:"max_rows,omitempty"`
	SQL     string   `json:"sql,omitempty"`
}

type runConfig struct {
	RunMode           string   `json:"run_mode"`
	IncrementalMode   string   `json:"incremental_mode,omitempty"`
	PrimaryKeyColumns []string `json:"primary_key_columns,omitempty"`
	JoinSQL           string   `json:"join_sql,omitempty"`
	UpdateKey         string   `json:"update_key,omitempty"`
	AutoRebuild       bool     `json:"auto_rebuild,omitempty"`
}

func (s *server) serveCatalog(w http.ResponseWriter, r *http.Request) {
	reply(w, s.analyze(r.Context()).catalog(s.Name))
}

func (a *analysis) catalog(name string) *catalog {
	c := &catalog{
		ProjectName: name, GeneratedAt: time.Now().UTC(), Environment: a.env.GetName(),
		Trouves: map[string]*entry{}, Edges: []edge{},
		Problems:   messages(distinct(a.errs)),
		Warnings:   messages(distinct(a.warnings, a.graph.GetWarnings(), a.plan.GetWarnings())),
		Collisions: messages(a.graph.GetCollisions()),
	}
	statements := map[string][]*trouvev1.Statement{}
	for _, step := range a.plan.GetSteps() {
		statements[step.GetTrouve()] = step.GetStatements()
	}
	targets := map[string]string{}
	for _, node := range a.graph.GetNodes() {
		targets[node.GetTrouve()] = node.GetTarget()
		for _, upstream := range node.GetDependsOn() {
			c.Edges = append(c.Edges, edge{Source: upstream, Target: node.GetTrouve()})
		}
	}
	for i, spec := range a.specs {
		trouve, e := spelling(spec.GetName()), newEntry(spec)
		e.Target = targets[trouve]
		if a.sent[i] == spec { // Otherwise the statements are those of a stub.
			e.Statements = messages(statements[trouve])
		}
		c.Trouves[trouve] = e
	}
	return c
}

func newEntry(spec *trouvev1.Trouve) *entry {
	config := spec.GetRunConfig()
	return &entry{
		Type: cmp.Or(words.Enum(spec.GetType()), "table"),
		Docs: spec.GetDocs(), SQL: spec.GetSql(), File: spec.GetOrigin().GetFile(), Pandas: spec.GetPandas(),
		Columns: mapped(spec.GetColumns(), newColumn),
		Tests:   mapped(spec.GetTests(), newTest),
		RunConfig: runConfig{
			RunMode:           cmp.Or(words.Enum(config.GetRunMode()), "full_refresh"),
			IncrementalMode:   words.Enum(config.GetIncrementalMode()),
			PrimaryKeyColumns: config.GetPrimaryKeyColumns(),
			JoinSQL:           config.GetJoinSql(),
			UpdateKey:         config.GetUpdateKey(),
			AutoRebuild:       config.GetAutoRebuild(),
		},
	}
}

func newColumn(c *trouvev1.Column) column {
	return column{Name: c.GetName(), Type: c.GetType(), Docs: c.GetDocs(), Nullable: c.Nullable == nil || c.GetNullable()}
}

func newTest(spec *trouvev1.DataTest) test {
	t := test{Name: spec.GetName()}
	switch kind := spec.GetKind().(type) {
	case *trouvev1.DataTest_Unique:
		t.Type, t.Column = "unique", kind.Unique.GetColumn()
	case *trouvev1.DataTest_NotNull:
		t.Type, t.Column = "not_null", kind.NotNull.GetColumn()
	case *trouvev1.DataTest_UniqueColumns:
		t.Type, t.Columns = "unique_columns", kind.UniqueColumns.GetColumns()
	case *trouvev1.DataTest_RowCount:
		t.Type, t.MinRows, t.MaxRows = "row_count", kind.RowCount.MinRows, kind.RowCount.MaxRows
	case *trouvev1.DataTest_Sql:
		t.Type, t.SQL = "sql", kind.Sql.GetSql()
	}
	return t
}
