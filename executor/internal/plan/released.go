package plan

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"google.golang.org/protobuf/proto"

	"github.com/trouve-sql/trouve/internal/sql/sqlname"
	trouvev1 "github.com/trouve-sql/trouve/proto/trouve/v1"
	"github.com/trouve-sql/trouve/reason"
)

// completeReleasedStep returns a step of the first release's planner with the fields
// that today's planner adds, so that there is one way to run a step. It returns any
// other step as it is. That planner's output is fixed, so this file need not change.
func completeReleasedStep(given *trouvev1.Step, runID string) *trouvev1.Step {
	target, err := sqlname.Parse(given.GetTarget())
	if err != nil || len(given.GetStatements()) == 0 || len(given.GetTypeChange()) > 0 {
		return given
	}
	step := proto.CloneOf(given)
	step.Staging = cmp.Or(step.GetIncremental().GetStaging(), target.Staging(runID).String())
	step.TypeChange = releasedTypeChange(step)
	if step.GetIncremental() == nil {
		return step
	}

	step.Checks = releasedKeyChecks(step.GetIncremental(), step.GetTarget(), trouvev1.When_WHEN_REBUILD)
	for _, statement := range step.GetStatements() {
		if statement.GetKind() == KindWrite {
			completeReleasedWrite(step, statement)
		}
	}
	return step
}

// completeReleasedWrite handles the two writes of that planner: an INSERT of the query,
// and a MERGE of a staging table.
func completeReleasedWrite(step *trouvev1.Step, write *trouvev1.Statement) {
	load := step.GetIncremental()
	insertInto := "INSERT INTO " + step.GetTarget()
	if strings.HasPrefix(write.GetSql(), insertInto+"\nSELECT") {
		offset := int32(len(insertInto))
		write.Slots = []*trouvev1.Slot{{Kind: trouvev1.SlotKind_SLOT_KIND_COLUMN_LIST, Start: offset, End: offset}}
		load.AnyOrder = true
		return
	}
	step.Checks = append(step.Checks, releasedKeyChecks(load, step.GetStaging(), write.GetWhen())...)
	insertsDeclaredColumns := "VALUES (source." + strings.Join(step.GetColumns(), ", source.") + ")"
	if strings.HasSuffix(write.GetSql(), insertsDeclaredColumns) {
		load.AllowedColumns = slices.Clone(step.GetColumns())
	}
}

func releasedTypeChange(step *trouvev1.Step) []*trouvev1.Statement {
	wanted, other := "TABLE", "VIEW"
	if step.GetType() == trouvev1.TrouveType_TROUVE_TYPE_VIEW {
		wanted, other = other, wanted
	}
	staging, target := step.GetStaging(), step.GetTarget()
	create := fmt.Sprintf("CREATE OR REPLACE %s %s AS (\n", wanted, staging)
	querySlot := &trouvev1.Slot{Kind: trouvev1.SlotKind_SLOT_KIND_QUERY, Start: int32(len(create)), End: int32(len(create))}
	return []*trouvev1.Statement{
		{Kind: KindStage, Sql: create + "\n)", Slots: []*trouvev1.Slot{querySlot}},
		{Kind: KindBuild, Sql: fmt.Sprintf("DROP %s IF EXISTS %s", other, target)},
		{Kind: KindBuild, Sql: fmt.Sprintf("ALTER %s %s RENAME TO %s", wanted, staging, target)},
		{Kind: KindCleanup, Sql: fmt.Sprintf("DROP %s IF EXISTS %s", wanted, staging)},
	}
}

// releasedKeyChecks returns the checks of a load's keys in a table. After a rebuild,
// they only warn.
func releasedKeyChecks(load *trouvev1.IncrementalLoad, table string, when trouvev1.When) []*trouvev1.Check {
	if len(load.GetKeyColumns()) == 0 {
		return nil
	}
	keys := strings.Join(load.GetKeyColumns(), ", ")
	warning := when == trouvev1.When_WHEN_REBUILD
	nullKeys := &trouvev1.Check{
		When: when, Warning: warning, Reason: reason.NullKey,
		Sql:     fmt.Sprintf("SELECT COUNT(*) FROM %s WHERE %s IS NULL", table, strings.Join(load.GetKeyColumns(), " IS NULL OR ")),
		Message: "the key (" + keys + ") is NULL in {rows}; filter such rows out, or set null_safe_keys",
	}
	repeatedKeys := &trouvev1.Check{
		When: when, Warning: warning, Reason: reason.DuplicateKey,
		Sql: fmt.Sprintf("SELECT COALESCE(SUM(_copies), 0) FROM (SELECT COUNT(*) AS _copies FROM %s GROUP BY %s HAVING COUNT(*) > 1)",
			table, keys),
		Message: "the key (" + keys + ") is not unique in {rows}; keep one row for each key, for example with QUALIFY",
	}
	if load.GetNullSafeKeys() {
		return []*trouvev1.Check{repeatedKeys}
	}
	return []*trouvev1.Check{nullKeys, repeatedKeys}
}
