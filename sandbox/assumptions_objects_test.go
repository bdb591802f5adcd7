package sandbox_test

import "testing"

// objectAssumptions are about the names and kinds of objects.
var objectAssumptions = map[string]assumption{
	"QUOTED_IDENTIFIERS_IGNORE_CASE folds names, but not strings": func(_ *testing.T, a, _ session, _ func() session) {
		a.run("alter session set quoted_identifiers_ignore_case = true", `create table "lower" as select 1 "m"`)
		a.wantCells("show objects in schema starts with 'lower'", "name", "")
		a.wantCells("show objects in schema starts with 'LOWER'", "name", "LOWER")
		a.wantCells(`describe table "lower"`, "name", "M")
	},
	"a dynamic table is listed as a table, but is not one": func(_ *testing.T, a, _ session, _ func() session) {
		warehouse := a.run("select current_warehouse() w").Text(0, "w")
		a.run("create dynamic table dt target_lag = downstream warehouse = " + warehouse + " as select n from t")
		a.wantCells("show objects in schema", "kind", "TABLE, TABLE")
		a.wantCells("show objects in schema", "is_dynamic", "Y, N")
		a.want("create or replace table dt as select 1 n", otherKind("DT", "DYNAMIC_TABLE"))
		a.want("create or replace view dt as select 1 n", otherKind("DT", "DYNAMIC_TABLE"))
		a.want("insert into dt values (1)", "error...")
		a.want("drop view if exists dt", "error 002203...")
		a.run("drop table dt")
		a.wantCells("show objects in schema", "name", "T")
	},
	"a materialized view is listed as a view, but is not one": func(_ *testing.T, a, _ session, _ func() session) {
		a.run("create materialized view mv as select n from t", "create view v as select n from t")
		a.wantCells("show objects in schema", "kind", "VIEW, TABLE, VIEW")
		a.wantCells("show views in schema", "is_materialized", "true, false")
		a.want("create or replace table mv as select 1 n", otherKind("MV", "MATERIALIZED_VIEW"))
		a.want("create or replace view mv as select 1 n", otherKind("MV", "MATERIALIZED_VIEW"))
		a.want("insert into mv values (1)", "error...")
		a.want("drop view if exists mv", "error 002203...")
		a.want("drop table if exists mv", "error 002203...")
	},
	"SHOW needs quotes around some names of databases": func(_ *testing.T, a, _ session, _ func() session) {
		a.want("show schemas like 'S' in database gscluster", "error 001003...")
		a.want(`show schemas like 'S' in database "GSCLUSTER"`, "error 002043...")
	},
}

// otherKind returns the error for creating an object under the name of another kind.
func otherKind(name, kind string) string {
	return "error 001998: SQL compilation error: Object '" + name + "' already exists as " + kind
}
