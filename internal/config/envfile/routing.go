package envfile

import (
	"github.com/trouve-sql/trouve/internal/config/userfile"
	trouvev1 "github.com/trouve-sql/trouve/proto/trouve/v1"
	"github.com/trouve-sql/trouve/reason"
)

const (
	databaseOverride = "database_override"
	schemaIsolation  = "schema_isolation"
)

var routingKeys = []string{"policy", "database_name", "schema_name"}

// routing reads a routing block. An environment with no block writes to
// production, so a block that says nothing is an error.
func (d *decoder) routing(block userfile.Field) *trouvev1.Routing {
	d.reader.Code = reason.InvalidRoutingConfig
	defer func() { d.reader.Code = reason.InvalidEnvironment }()

	errorsBefore := len(d.diagnostics())
	fields := map[string]userfile.Field{}
	for f := range d.reader.Fields(block, routingKeys) {
		fields[f.Key] = f
	}
	if len(d.diagnostics()) > errorsBefore {
		return nil
	}
	require := func(key, fix string) userfile.Field {
		if !hasValue(fields[key]) {
			d.reader.Report(block.Line, 0, "routing has no "+key, fix)
			return userfile.Field{}
		}
		return d.expand(fields[key], stagePlan)
	}

	const policyFix = "add policy: database_override or schema_isolation, " +
		"or remove the block to write to the logical names"
	policy := d.choice(require("policy", policyFix), databaseOverride, schemaIsolation)
	if policy == "" {
		return nil
	}
	database := d.reader.Text(require("database_name", "add the database to write to"))
	if policy == schemaIsolation {
		schema := d.reader.Text(require("schema_name", "add the schema to write to"))
		return &trouvev1.Routing{Policy: &trouvev1.Routing_SchemaIsolation{
			SchemaIsolation: &trouvev1.SchemaIsolation{DatabaseName: database, SchemaName: schema},
		}}
	}
	if f := fields["schema_name"]; !userfile.IsEmpty(f.Value) {
		d.reader.Report(f.Line, 0, "database_override takes no schema_name",
			"remove it, or use policy: schema_isolation")
	}
	return &trouvev1.Routing{Policy: &trouvev1.Routing_DatabaseOverride{
		DatabaseOverride: &trouvev1.DatabaseOverride{DatabaseName: database},
	}}
}
