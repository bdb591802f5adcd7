package harness

import trouvev1 "github.com/trouve-sql/trouve/proto/trouve/v1"

// Append returns the spec of an incremental table that appends its query's rows,
// and is rebuilt if its columns change.
func Append(name, sql string) *trouvev1.Trouve {
	trouve := Table(name, sql)
	trouve.RunConfig = &trouvev1.RunConfig{
		RunMode:         trouvev1.RunMode_RUN_MODE_INCREMENTAL,
		IncrementalMode: trouvev1.IncrementalMode_INCREMENTAL_MODE_APPEND,
		AutoRebuild:     true,
	}
	return trouve
}

// Upsert is like [Append] for a table that merges rows by their column id.
func Upsert(name, sql string) *trouvev1.Trouve {
	trouve := Append(name, sql)
	trouve.RunConfig.IncrementalMode, trouve.RunConfig.UpdateKey = trouvev1.IncrementalMode_INCREMENTAL_MODE_UPSERT, "id"
	return trouve
}
