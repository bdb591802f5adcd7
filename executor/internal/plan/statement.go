package plan

import (
	"strings"

	"google.golang.org/protobuf/proto"

	trouvev1 "github.com/trouve-sql/trouve/proto/trouve/v1"
)

// These are short names for the kinds of statement.
const (
	KindStage     = trouvev1.StatementKind_STATEMENT_KIND_STAGE
	KindWrite     = trouvev1.StatementKind_STATEMENT_KIND_WRITE
	KindBuild     = trouvev1.StatementKind_STATEMENT_KIND_BUILD
	KindConfigure = trouvev1.StatementKind_STATEMENT_KIND_CONFIGURE
	KindCleanup   = trouvev1.StatementKind_STATEMENT_KIND_CLEANUP
	KindInspect   = trouvev1.StatementKind_STATEMENT_KIND_INSPECT
	KindPrepare   = trouvev1.StatementKind_STATEMENT_KIND_PREPARE
	KindLedger    = trouvev1.StatementKind_STATEMENT_KIND_LEDGER
)

// Statement is SQL to send, from the plan or from the executor itself.
type Statement struct {
	SQL  string
	Kind trouvev1.StatementKind
	// Index is the statement's place in Step.statements. It is nil if the plan does not
	// have this very text there, and an event then reports the text.
	Index  *int32
	Source *trouvev1.SourceMap
	// Uncounted leaves the rows that a write changes out of the step's counts.
	Uncounted bool

	slots []*trouvev1.Slot
}

// Added returns a statement that the executor adds to the plan's.
func Added(kind trouvev1.StatementKind, sql string) Statement { return Statement{SQL: sql, Kind: kind} }

// Inspect returns a statement of the executor's that only reads.
func Inspect(sql string) Statement { return Added(KindInspect, sql) }

// SlotValues are what the executor fills into a statement's slots.
type SlotValues struct {
	// ColumnList is empty if the query has the table's columns in the table's order.
	ColumnList string
	Query      Query
}

// Fill returns the statement with its slots filled in.
func (s Statement) Fill(values SlotValues) Statement {
	var sql strings.Builder
	copied := 0
	for _, slot := range s.slots {
		text := values.Query.SQL
		if slot.GetKind() == trouvev1.SlotKind_SLOT_KIND_COLUMN_LIST {
			if values.ColumnList == "" {
				continue
			}
			text = " (" + values.ColumnList + ")"
		}
		sql.WriteString(s.SQL[copied:slot.GetStart()])
		if slot.GetKind() == trouvev1.SlotKind_SLOT_KIND_QUERY {
			s.Source = movedDown(values.Query.Source, strings.Count(sql.String(), "\n"))
		}
		sql.WriteString(text)
		copied = int(slot.GetEnd())
	}
	if sql.Len() > 0 {
		s.SQL = sql.String() + s.SQL[copied:]
		s.Index = nil
	}
	s.slots = nil
	return s
}

// movedDown returns the map for the same SQL with some lines in front of it.
func movedDown(source *trouvev1.SourceMap, lines int) *trouvev1.SourceMap {
	moved := proto.CloneOf(source)
	for _, r := range moved.GetRanges() {
		r.SqlLine += int32(lines)
	}
	return moved
}

// SlotValues returns the values for the step's slots that need no live state.
func (s *Step) SlotValues() SlotValues { return SlotValues{Query: s.Rebuild.Query} }
