package project

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/trouve-sql/trouve/internal/config/userfile"
	"github.com/trouve-sql/trouve/internal/text/suggest"
	trouvev1 "github.com/trouve-sql/trouve/proto/trouve/v1"
)

var (
	frontMatterKeys = []string{
		"type", "docs", "columns", "tests", "run_config", "incremental", "depends_on", "warehouse", "role",
		"incremental_sql", "sample_sql",
	}
	yamlKeys      = append([]string{"sql"}, frontMatterKeys...)
	columnKeys    = []string{"name", "type", "docs", "nullable"}
	shortFormKeys = []string{"update_key", "auto_rebuild", "null_safe_keys"}
	runConfigKeys = append([]string{"run_mode", "incremental_mode", "primary_key_columns", "join_sql", "upsert_config"}, shortFormKeys...)
	upsertKeys    = []string{"update_columns", "insert_columns"}
	testKeys      = []string{"type", "name", "column", "columns", "min_rows", "max_rows", "sql"}
	testTypes     = []string{"unique", "not_null", "unique_columns", "row_count", "sql"}

	// These follow their enums' order, from 1.
	trouveTypes      = []string{"table", "view", "source"}
	runModes         = []string{"full_refresh", "incremental"}
	incrementalModes = []string{"append", "upsert"}
)

// loadYAML reads a spec that stands alone, which is a source unless it says
// otherwise or has a query.
func (f *file) loadYAML(text string) {
	root := f.Parse(text, 1)
	if root != nil && isForeign(root) {
		f.warn(codeIgnored, foreignYAML)
		return
	}
	t := f.newTrouve()
	f.trouve = t
	f.decodeSpec(root, yamlKeys)
	if t.GetType() == trouvev1.TrouveType_TROUVE_TYPE_UNSPECIFIED && t.GetSql() == "" {
		t.Type = trouvev1.TrouveType_TROUVE_TYPE_SOURCE
	}
}

// isForeign reports whether a document is another tool's: it is a list, or none
// of its keys is even close to one of a Trouve's.
func isForeign(root *yaml.Node) bool {
	foreign := root.Kind == yaml.SequenceNode
	for field := range new(userfile.Reader).Fields(userfile.Field{Value: root}, nil) {
		if suggest.Nearest(field.Key, yamlKeys) != "" {
			return false
		}
		foreign = true
	}
	return foreign
}

// mark records the line of a field of the file's Trouve.
func (f *file) mark(path string, line int) {
	origin := f.trouve.GetOrigin()
	if origin.FieldLines == nil {
		origin.FieldLines = map[string]int32{}
	}
	origin.FieldLines[path] = int32(line)
}

// markItem records the line of an item of a list, unless it is the list's.
func (f *file) markItem(list, item userfile.Field, index int) {
	if item.Line != list.Line {
		f.mark(list.Key+"["+strconv.Itoa(index)+"]", item.Line)
	}
}

// decodeSpec fills in the file's Trouve.
func (f *file) decodeSpec(root *yaml.Node, keys []string) {
	t := f.trouve
	for field := range f.Fields(userfile.Field{Key: "the spec", Value: root}, keys) {
		switch field.Key {
		case "docs":
			t.Docs = f.Text(field)
			continue
		case "run_config", "incremental":
			f.decodeRunConfig(field)
			continue
		case "type":
			t.Type = trouvev1.TrouveType(1 + f.Choice(field, trouveTypes))
		case "sql":
			t.Sql = f.Text(field)
			if field.Value.Style&yaml.LiteralStyle != 0 {
				t.Origin.SqlLine = int32(field.Value.Line + 1)
			}
		case "columns":
			for item := range f.Items(field) {
				f.markItem(field, item, len(t.GetColumns()))
				t.Columns = append(t.Columns, f.decodeColumn(item))
			}
		case "tests":
			for item := range f.Items(field) {
				f.markItem(field, item, len(t.GetTests()))
				t.Tests = append(t.Tests, f.decodeTest(item))
			}
		case "depends_on":
			t.DependsOn = f.Texts(field)
		case "warehouse":
			t.Warehouse = f.Text(field)
		case "role":
			t.Role = f.Text(field)
		case "incremental_sql":
			t.IncrementalSql = f.Text(field)
		case "sample_sql":
			t.SampleSql = f.Text(field)
		}
		f.mark(field.Key, field.Line)
	}
}

func (f *file) decodeColumn(item userfile.Field) *trouvev1.Column {
	column := &trouvev1.Column{}
	if item.Value.Kind == yaml.ScalarNode {
		column.Name = f.Text(item)
		return column
	}
	before := len(f.Mistakes)
	for field := range f.Fields(item, columnKeys) {
		switch field.Key {
		case "name":
			column.Name = f.Text(field)
		case "type":
			column.Type = f.Text(field)
		case "docs":
			column.Docs = f.Text(field)
		case "nullable":
			column.Nullable = new(userfile.IsEmpty(field.Value) || f.Bool(field))
		}
	}
	if len(f.Mistakes) > before && strings.Count(column.GetType(), "(") > strings.Count(column.GetType(), ")") {
		f.Mistakes[before].Fix = `put quotes around a type that holds a comma: type: "NUMBER(10,2)"`
	}
	return column
}

// decodeRunConfig reads run_config, or the short form under incremental.
func (f *file) decodeRunConfig(block userfile.Field) {
	if f.trouve.GetRunConfig() != nil {
		f.Report(block.Line, 0, "the spec has both incremental and run_config", "keep one of them")
	}
	f.mark("run_config", block.Line)
	c := &trouvev1.RunConfig{}
	f.trouve.RunConfig = c
	switch {
	case block.Key == "run_config":
		f.decodeRunSettings(c, block, runConfigKeys)
	case userfile.IsEmpty(block.Value):
		f.Report(block.Line, 0, "incremental has no value", "write incremental: true, or indent update_key under it")
	case slices.Contains(incrementalModes, strings.ToLower(block.Value.Value)):
		f.Fail(block.Value, "incremental does not take a mode", "write incremental: true to append, or incremental: {update_key: id} to upsert")
	case block.Value.Kind != yaml.ScalarNode || f.Bool(block):
		c.RunMode, c.IncrementalMode = trouvev1.RunMode_RUN_MODE_INCREMENTAL, trouvev1.IncrementalMode_INCREMENTAL_MODE_APPEND
		if block.Value.Kind != yaml.ScalarNode {
			f.decodeRunSettings(c, block, shortFormKeys)
		}
		if c.GetUpdateKey() != "" {
			c.IncrementalMode = trouvev1.IncrementalMode_INCREMENTAL_MODE_UPSERT
		}
	}
}

func (f *file) decodeRunSettings(c *trouvev1.RunConfig, block userfile.Field, keys []string) {
	for field := range f.Fields(block, keys) {
		f.mark("run_config."+field.Key, field.Line)
		switch field.Key {
		case "run_mode":
			c.RunMode = trouvev1.RunMode(1 + f.Choice(field, runModes))
		case "incremental_mode":
			c.IncrementalMode = trouvev1.IncrementalMode(1 + f.Choice(field, incrementalModes))
		case "primary_key_columns":
			c.PrimaryKeyColumns = f.Texts(field)
		case "join_sql":
			c.JoinSql = f.Text(field)
		case "upsert_config":
			c.UpsertConfig = f.decodeUpsertConfig(field)
		case "update_key":
			c.UpdateKey = f.decodeUpdateKey(block, field)
		case "auto_rebuild":
			c.AutoRebuild = f.Bool(field)
		case "null_safe_keys":
			c.NullSafeKeys = f.Bool(field)
		}
	}
}

func (f *file) decodeUpdateKey(block, field userfile.Field) string {
	if field.Value.Kind != yaml.ScalarNode {
		f.Fail(field.Value, "update_key takes one column", "for a key of several, use run_config with primary_key_columns")
		return ""
	}
	key := f.Text(field)
	if key == "" && block.Key == "incremental" { // where it would quietly mean an APPEND
		f.Report(field.Line, 0, "update_key is empty", "name a column, or remove the key to append")
	}
	return key
}

func (f *file) decodeUpsertConfig(block userfile.Field) *trouvev1.UpsertConfig {
	if userfile.IsEmpty(block.Value) {
		return nil
	}
	c := &trouvev1.UpsertConfig{}
	for field := range f.Fields(block, upsertKeys) {
		f.mark("run_config.upsert_config."+field.Key, field.Line)
		switch {
		case userfile.IsEmpty(field.Value):
		case field.Key == "update_columns":
			c.UpdateColumns = &trouvev1.ColumnNames{Names: f.Texts(field)}
		default:
			c.InsertColumns = &trouvev1.ColumnNames{Names: f.Texts(field)}
		}
	}
	return c
}

func (f *file) decodeTest(item userfile.Field) *trouvev1.DataTest {
	before, fields := len(f.Mistakes), map[string]userfile.Field{}
	for field := range f.Fields(item, testKeys) {
		fields[field.Key] = field
	}
	take := func(key string) userfile.Field {
		defer delete(fields, key)
		return fields[key]
	}
	test := &trouvev1.DataTest{Name: f.Text(take("name"))}
	kind := f.Choice(take("type"), testTypes)
	if kind < 0 {
		if len(f.Mistakes) == before {
			f.Fail(item.Value, "the test has no type", suggest.Fix("", testTypes))
		}
		return test
	}
	switch testTypes[kind] {
	case "unique":
		test.Kind = &trouvev1.DataTest_Unique{Unique: &trouvev1.ColumnTest{Column: f.Text(take("column"))}}
	case "not_null":
		test.Kind = &trouvev1.DataTest_NotNull{NotNull: &trouvev1.ColumnTest{Column: f.Text(take("column"))}}
	case "unique_columns":
		test.Kind = &trouvev1.DataTest_UniqueColumns{UniqueColumns: &trouvev1.ColumnsTest{Columns: f.Texts(take("columns"))}}
	case "row_count":
		test.Kind = &trouvev1.DataTest_RowCount{RowCount: &trouvev1.RowCountTest{MinRows: f.bound(take("min_rows")), MaxRows: f.bound(take("max_rows"))}}
	case "sql":
		test.Kind = &trouvev1.DataTest_Sql{Sql: &trouvev1.SqlTest{Sql: f.Text(take("sql"))}}
	}
	for _, key := range testKeys {
		if left, ok := fields[key]; ok {
			f.Report(left.Line, 0, "a "+testTypes[kind]+" test takes no "+key, "remove it, or change the test's type")
		}
	}
	return test
}

func (f *file) bound(field userfile.Field) *int64 {
	if userfile.IsEmpty(field.Value) {
		return nil
	}
	return new(f.Int(field, math.MinInt64, math.MaxInt64))
}
