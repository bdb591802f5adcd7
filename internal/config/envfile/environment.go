package envfile

import (
	"fmt"
	"slices"

	"google.golang.org/protobuf/proto"

	"github.com/trouve-sql/trouve/internal/config/userfile"
	"github.com/trouve-sql/trouve/internal/limits"
	trouvev1 "github.com/trouve-sql/trouve/proto/trouve/v1"
)

// Environment is one entry of a [File]. It is safe for concurrent use.
type Environment struct {
	Name    string
	Threads int    // 0 if the file does not say
	Sandbox string // the sandbox's folder, or "" for an account
	BuiltIn bool   // it is [Local], and no file defines it

	file   *File
	entry  userfile.Field
	public *trouvev1.Environment
}

// Proto returns a copy of the settings that are not secret.
func (e *Environment) Proto() *trouvev1.Environment { return proto.CloneOf(e.public) }

var (
	secretKeys = []string{"password", "private_key", "private_key_passphrase", "token"}
	keys       = append([]string{
		"account", "user", "warehouse", "role", "region", "account_locator", "authenticator",
		"private_key_path", "token_file_path", "host", "port", "protocol", "session_parameters", "sandbox",
		"routing", "database", "schema", "threads", "upstreams", "copy_grants", "ledger_schema", "require_sources", "vars",
	}, secretKeys...)
	routingKeys = []string{"policy", "database_name", "schema_name"}
	policies    = []string{"database_override", "schema_isolation"}
	upstreams   = []string{"logical", "routed"}
	protocols   = []string{"https", "http"}
)

// settings is an environment as far as one stage reads it.
type settings struct {
	public  *trouvev1.Environment
	threads int
	sandbox string
	login   Login                     // without credentials
	given   map[string]userfile.Field // the keys that have a value, unexpanded
}

// check reports what is wrong with the form of an entry.
func (d *decoder) check(entry userfile.Field) {
	switch {
	case slices.Contains(keys, entry.Key) && entry.Key != "sandbox":
		d.Report(entry.Line, 0, entry.Key+" is outside every environment", "indent it under an environment's name, such as dev:")
	case userfile.IsEmpty(entry.Value):
		d.Report(entry.Line, 0, "this environment is empty", "indent its settings under it")
	default:
		d.settings(entry)
	}
}

func (d *decoder) settings(entry userfile.Field) *settings {
	s := &settings{public: &trouvev1.Environment{Name: entry.Key}, given: map[string]userfile.Field{}}
	if entry.Value == nil {
		s.sandbox = d.file.localDir
	}
	entry.Key = "environment " + entry.Key
	for f := range d.Fields(entry, keys) {
		if !userfile.IsEmpty(f.Value) {
			s.given[f.Key] = f
		}
		d.planSetting(s, f)
		d.loginSetting(s, f)
	}
	if sandbox, ok := s.given["sandbox"]; ok {
		for _, key := range []string{"account", "host"} {
			if _, both := s.given[key]; both {
				d.Report(sandbox.Line, 0, fmt.Sprintf("%s has both sandbox and %s", entry.Key, key), "remove one of them")
			}
		}
	}
	s.public.Connection = &trouvev1.Connection{
		Account: s.login.Account, User: s.login.User, Warehouse: s.login.Warehouse, Role: s.login.Role,
		Region: s.login.Region, AccountLocator: s.login.AccountLocator, Authenticator: s.login.Authenticator,
	}
	return s
}

// planSetting reads f if it is a setting that planning needs.
func (d *decoder) planSetting(s *settings, f userfile.Field) {
	switch f.Key {
	case "routing":
		s.public.Routing = d.routing(f)
	case "database":
		s.public.Database = d.Text(d.expand(f, stagePlan))
	case "schema":
		s.public.Schema = d.Text(d.expand(f, stagePlan))
	case "ledger_schema":
		s.public.LedgerSchema = d.Text(d.expand(f, stagePlan))
	case "upstreams":
		s.public.Upstreams = trouvev1.Upstreams(1 + d.Choice(d.expand(f, stagePlan), upstreams))
	case "copy_grants":
		s.public.CopyGrants = d.Bool(d.expand(f, stagePlan))
	case "require_sources":
		s.public.RequireSources = d.Bool(d.expand(f, stagePlan))
	case "vars":
		s.public.Vars = d.texts(f, stagePlan)
	case "threads":
		s.threads = int(d.Int(d.expand(f, stagePlan), 1, limits.Threads))
	case "sandbox":
		if userfile.IsEmpty(f.Value) || f.Value.Value == "" {
			d.Report(f.Line, 0, "sandbox needs a folder", "write sandbox: .trouve/sandbox")
		}
		s.sandbox = d.path(d.expand(f, stagePlan))
	}
}

// loginSetting reads f if it is a setting that only connecting needs.
func (d *decoder) loginSetting(s *settings, f userfile.Field) {
	l := &s.login
	texts := map[string]*string{
		"account": &l.Account, "user": &l.User, "warehouse": &l.Warehouse, "role": &l.Role,
		"region": &l.Region, "account_locator": &l.AccountLocator, "host": &l.Host,
	}
	if text, ok := texts[f.Key]; ok {
		*text = d.Text(d.expand(f, stageLogin))
	}
	switch f.Key {
	case "authenticator":
		l.Authenticator = d.authenticator(d.expand(f, stageLogin))
	case "port":
		l.Port = int(d.Int(d.expand(f, stageLogin), 1, 65535))
	case "protocol":
		if i := d.Choice(d.expand(f, stageLogin), protocols); i >= 0 {
			l.Protocol = protocols[i]
		}
	case "session_parameters":
		l.SessionParameters = d.texts(f, stageLogin)
	}
}

// routing reads a routing block. No block means production, so a block that
// says nothing is a mistake.
func (d *decoder) routing(block userfile.Field) *trouvev1.Routing {
	d.Code = codeRouting
	defer func() { d.Code = codeFile }()

	before, fields := len(d.Mistakes), map[string]userfile.Field{}
	for f := range d.Fields(block, routingKeys) {
		fields[f.Key] = f
	}
	if len(d.Mistakes) > before {
		return nil
	}
	need := func(key, fix string) userfile.Field {
		f := fields[key]
		if userfile.IsEmpty(f.Value) || f.Value.Value == "" && f.Value.Content == nil {
			d.Report(block.Line, 0, "routing has no "+key, fix)
			return userfile.Field{}
		}
		return d.expand(f, stagePlan)
	}
	policy := d.Choice(need("policy", "add policy: database_override or schema_isolation, or remove the block to write to the logical names"), policies)
	if policy < 0 {
		return nil
	}
	database := d.Text(need("database_name", "add the database to write to"))
	if policies[policy] == "schema_isolation" {
		return &trouvev1.Routing{Policy: &trouvev1.Routing_SchemaIsolation{SchemaIsolation: &trouvev1.SchemaIsolation{
			DatabaseName: database, SchemaName: d.Text(need("schema_name", "add the schema to write to")),
		}}}
	}
	if f := fields["schema_name"]; !userfile.IsEmpty(f.Value) {
		d.Report(f.Line, 0, "database_override takes no schema_name", "remove it, or use policy: schema_isolation")
	}
	return &trouvev1.Routing{Policy: &trouvev1.Routing_DatabaseOverride{DatabaseOverride: &trouvev1.DatabaseOverride{DatabaseName: database}}}
}
