package project

// This file has the places where a spec's YAML is spelled differently from its proto.

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/trouve-sql/trouve/internal/config/userfile"
	"github.com/trouve-sql/trouve/internal/text/suggest"
	trouvev1 "github.com/trouve-sql/trouve/proto/trouve/v1"
)

var (
	columnKeys    = keysOf(&trouvev1.Column{})
	runConfigKeys = keysOf(&trouvev1.RunConfig{})
	// The short form works out the modes itself, and matches rows only by update_key.
	incrementalKeys = keysOf(&trouvev1.RunConfig{},
		"run_mode", "incremental_mode", "primary_key_columns", "join_sql", "upsert_config")
	incrementalModes = userfile.EnumChoices(trouvev1.IncrementalMode(0).Descriptor())
)

// column reads a column, which may be just a name.
func (d specDecoder) column(column *trouvev1.Column, item userfile.Field) {
	if item.Value.Kind == yaml.ScalarNode {
		column.Name = d.reader.Text(item)
		return
	}
	before := len(d.reader.Errors)
	d.fields(column, item, noPath, columnKeys)

	// YAML splits {type: NUMBER(10,2)} at the comma, which leaves an unknown key.
	wasSplit := strings.Count(column.GetType(), "(") > strings.Count(column.GetType(), ")")
	if wasSplit && len(d.reader.Errors) > before {
		d.reader.Errors[before].Fix = `put quotes around a type that holds a comma: type: "NUMBER(10,2)"`
	}
}

// runConfig reads run_config, or its short form under the key incremental.
func (d specDecoder) runConfig(t *trouvev1.Trouve, block userfile.Field) {
	if t.GetRunConfig() != nil {
		d.reader.Report(block.Line, 0, "the spec has both incremental and run_config", "keep one of them")
	}
	recordLine(d.origin, "run_config", block.Line)
	t.RunConfig = &trouvev1.RunConfig{}
	if block.Key == "run_config" {
		d.runConfigFields(t.GetRunConfig(), block, runConfigKeys)
	} else {
		d.incremental(t.GetRunConfig(), block)
	}
}

// incremental reads the short form: true, false, or a mapping of a few settings.
func (d specDecoder) incremental(config *trouvev1.RunConfig, block userfile.Field) {
	switch {
	case userfile.IsEmpty(block.Value):
		d.reader.Report(block.Line, 0, "incremental has no value",
			"write incremental: true, or indent update_key under it")
		return
	case slices.Contains(incrementalModes, strings.ToLower(block.Value.Value)):
		d.reader.Fail(block.Value, "incremental does not take a mode",
			"write incremental: true to append, or incremental: {update_key: id} to upsert")
		return
	case block.Value.Kind != yaml.ScalarNode:
		d.runConfigFields(config, block, incrementalKeys)
	case !d.reader.Bool(block):
		return
	}
	config.RunMode = trouvev1.RunMode_RUN_MODE_INCREMENTAL
	config.IncrementalMode = trouvev1.IncrementalMode_INCREMENTAL_MODE_APPEND
	if config.GetUpdateKey() != "" {
		config.IncrementalMode = trouvev1.IncrementalMode_INCREMENTAL_MODE_UPSERT
	}
}

func (d specDecoder) runConfigFields(config *trouvev1.RunConfig, block userfile.Field, keys []string) {
	for field := range d.reader.Fields(block, keys) {
		isUpdateKey := field.Key == "update_key"
		if isUpdateKey && field.Value.Kind != yaml.ScalarNode {
			d.reader.Fail(field.Value, "update_key takes one column",
				"for a key of several, use run_config with primary_key_columns")
			continue
		}
		d.field(config, field, "run_config."+field.Key)

		// In the short form, an empty key would quietly turn an UPSERT into an APPEND.
		if isUpdateKey && config.GetUpdateKey() == "" && block.Key == "incremental" {
			d.reader.Report(field.Line, 0, "update_key is empty", "name a column, or remove the key to append")
		}
	}
}

// A test is one flat mapping. Its key "type" picks a field of the oneof DataTest.kind,
// and its other keys are the fields of that kind or of DataTest itself.
var (
	testKinds      = (&trouvev1.DataTest{}).ProtoReflect().Descriptor().Oneofs().ByName("kind").Fields()
	testTypes      = fieldNames(testKinds)
	commonTestKeys = keysOf(&trouvev1.DataTest{}, testTypes...)
	testKeys       = allTestKeys()
)

func allTestKeys() []string {
	keys := append([]string{"type"}, commonTestKeys...)
	for i := range testKinds.Len() {
		for _, key := range fieldNames(testKinds.Get(i).Message().Fields()) {
			if !slices.Contains(keys, key) {
				keys = append(keys, key)
			}
		}
	}
	return keys
}

func (d specDecoder) test(test *trouvev1.DataTest, item userfile.Field, path string) {
	before := len(d.reader.Errors)
	var typeField userfile.Field
	var kindFields []userfile.Field
	for field := range d.reader.Fields(item, testKeys) {
		switch {
		case field.Key == "type":
			typeField = field
		case slices.Contains(commonTestKeys, field.Key):
			d.field(test, field, noPath)
		default:
			kindFields = append(kindFields, field)
		}
	}
	index := d.reader.Choice(typeField, testTypes)
	if index < 0 {
		if len(d.reader.Errors) == before {
			d.reader.Fail(item.Value, "the test has no type", suggest.Fix("", testTypes))
		}
		return
	}

	kind := test.ProtoReflect().Mutable(testKinds.Get(index)).Message()
	for _, field := range kindFields {
		if kind.Descriptor().Fields().ByName(protoreflect.Name(field.Key)) == nil {
			d.reader.Report(field.Line, 0, "a "+testTypes[index]+" test takes no "+field.Key,
				"remove it, or change the test's type")
			continue
		}
		d.field(kind.Interface(), field, noPath)
		recordSQLLine(d.origin, path+"."+testTypes[index]+"."+field.Key, field)
	}
}
