package envfile_test

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"google.golang.org/protobuf/encoding/prototext"
	"google.golang.org/protobuf/testing/protocmp"

	"github.com/trouve-sql/trouve/internal/config/envfile"
	"github.com/trouve-sql/trouve/internal/rpcerr"
	trouvev1 "github.com/trouve-sql/trouve/proto/trouve/v1"
)

// home gives a test a home folder of its own, as its working directory too, and
// clears the variables that choose an environment.
func home(t *testing.T) string {
	dir := t.TempDir()
	t.Chdir(dir)
	t.Setenv("HOME", dir)
	for _, name := range []string{"TROUVE_ENVIRONMENTS", "TROUVE_ENV", "CLAIR_ENV", "UNSET"} {
		t.Setenv(name, "")
	}
	return dir
}

func write(t *testing.T, path, content string) {
	t.Helper()
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(content), 0o600)); err != nil {
		t.Fatal(err)
	}
}

func environment(t *testing.T, content, name string) (*envfile.Environment, error) {
	t.Helper()
	write(t, "p/e.yml", content)
	f, err := envfile.Load("p/e.yml", "state")
	if err != nil {
		return nil, err
	}
	return f.Environment(name)
}

func login(t *testing.T, content string) (envfile.Login, error) {
	t.Helper()
	e, err := environment(t, content, "dev")
	if err != nil {
		return envfile.Login{}, err
	}
	return e.Login(t.Context(), func(_ context.Context, dir string) (string, error) { return filepath.Base(dir) + ":1234", nil })
}

func TestFind(t *testing.T) {
	dir := home(t)
	check := func(flag, want string) {
		t.Helper()
		if got, err := envfile.Find(flag, "p"); got != want || err != nil {
			t.Errorf("Find = %q, %v; want %q", got, err, want)
		}
	}
	check("", "")
	for _, path := range []string{filepath.Join(dir, ".clair/environments.yml"), "p/environments.yaml", "p/environments.yml"} {
		write(t, path, "")
		check("", path)
	}
	write(t, "variable.yml", "")
	t.Setenv("TROUVE_ENVIRONMENTS", "~/variable.yml")
	check("", filepath.Join(dir, "variable.yml"))
	check("p/environments.yaml", "p/environments.yaml")
	if path, err := envfile.Find("absent.yml", "p"); err == nil {
		t.Errorf("Find fell back to %q for a missing file", path)
	}
}

func TestChoosingAnEnvironment(t *testing.T) {
	dir := home(t)
	check := func(content, name, want string) {
		t.Helper()
		if e, err := environment(t, content, name); err != nil || e.Name != want {
			t.Errorf("Environment(%q) = %v, %v; want %s", name, e, err, want)
		}
	}
	const file = "dev: {}\nclair: {}\ntrouve: {}\n"
	for content, name := range map[string]string{file: "deev", "prod: {}": "", "": ""} {
		if _, err := environment(t, content, name); !errors.Is(err, envfile.ErrNotFound) || rpcerr.Diagnostics(err) == nil {
			t.Errorf("Environment(%q) in %q returned %v", name, content, err)
		} else if name == "deev" && !strings.Contains(err.Error(), `e.yml:1: there is no environment "deev"; did you mean dev?`) {
			t.Error(err)
		}
	}
	none, err := envfile.Load("", "state")
	if err != nil {
		t.Fatal(err)
	}
	if e, err := none.Environment(""); err != nil || !e.BuiltIn || e.Sandbox != filepath.Join(dir, "state", "sandbox") {
		t.Errorf("with no file, the default is %+v, %v", e, err)
	}
	check(file, "", "dev")
	t.Setenv("CLAIR_ENV", "clair")
	check(file, "", "clair")
	t.Setenv("TROUVE_ENV", "trouve")
	check(file, "", "trouve")
	check(file, "local", "local")
}

func TestPlanningNeedsNoCredentials(t *testing.T) {
	home(t)
	t.Setenv("WHO", "alice")
	e, err := environment(t, `
x-shared: &shared {account: 0042, user: "${UNSET}", private_key_path: ~/absent.p8, threads: 2}
dev:
  <<: *shared
  threads: "4"
  routing: {policy: Schema_Isolation, database_name: "dev_${WHO}", schema_name: no}
  database: d
  schema: s
  upstreams: routed
  copy_grants: yes
  ledger_schema: ledgers
  vars: {day: 2025-01-01, n: 1.10}
other:
  routing: {policy: database_override, database_name: "${UNSET}"}
`, "")
	if err != nil {
		t.Fatal(err)
	}
	want := &trouvev1.Environment{}
	if err := prototext.Unmarshal([]byte(`name: "dev" routing {schema_isolation {database_name: "dev_alice" schema_name: "no"}}
		database: "d" schema: "s" upstreams: UPSTREAMS_ROUTED copy_grants: true ledger_schema: "ledgers"
		vars: [{key: "day" value: "2025-01-01"}, {key: "n" value: "1.10"}] connection {account: "0042"}`), want); err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(want, e.Proto(), protocmp.Transform()); diff != "" || e.Threads != 4 {
		t.Errorf("threads %d, and (-want +got):\n%s", e.Threads, diff)
	}
}

const account = "dev:\n  account: a\n  user: u\n  warehouse: w\n"

func TestLogins(t *testing.T) {
	home(t)
	t.Setenv("SECRET", "from ${env}")
	write(t, "key.p8", "PEM\r\n")
	write(t, "p/token", "from file\n")
	for settings, want := range map[string]envfile.Login{
		"password: 1e5":         {Password: "1e5"},
		"password: ${SECRET}":   {Password: "from ${env}"},
		"password: a${SECRET}b": {Password: "a${SECRET}b"},
		"private_key_path: ~/key.p8;private_key_passphrase: 007;password: ${UNSET}": {PrivateKey: "PEM\n", PrivateKeyPassphrase: "007"},
		"private_key: ${SECRET}":                                  {PrivateKey: "from ${env}"},
		"authenticator: ExternalBrowser;private_key_path: absent": {Authenticator: "externalbrowser"},
		"authenticator: oauth;token_file_path: token":             {Authenticator: "oauth", Token: "from file"},
		"authenticator: programmatic_access_token;token: t":       {Authenticator: "programmatic_access_token", Token: "t"},
		"authenticator: https://x.okta.com;password: p":           {Authenticator: "https://x.okta.com", Password: "p"},
		"password: p;host: h;port: '443';protocol: HTTPS;role: r;database: d;session_parameters: {WEEK_START: 01}": {
			Password: "p", Host: "h", Port: 443, Protocol: "https", Role: "r", Database: "d", SessionParameters: map[string]string{"WEEK_START": "01"},
		},
	} {
		want.Account, want.User, want.Warehouse = "a", "u", "w"
		got, err := login(t, account+"  "+strings.ReplaceAll(settings, ";", "\n  "))
		if diff := cmp.Diff(want, got, cmpopts.EquateEmpty()); diff != "" || err != nil {
			t.Errorf("%s: %v (-want +got):\n%s", settings, err, diff)
		}
	}

	got, err := login(t, "dev: {sandbox: data/box, role: r}")
	want := envfile.Login{Account: "sandbox", User: "sandbox", Password: "sandbox", Role: "r", Host: "box", Port: 1234, Protocol: "http"}
	if diff := cmp.Diff(want, got); diff != "" || err != nil {
		t.Errorf("sandbox: %v (-want +got):\n%s", err, diff)
	}
}

func TestMistakesNameTheirCauseAndNoSecret(t *testing.T) {
	home(t)
	for _, c := range []struct{ content, want string }{
		{account + "  routng: {policy: database_override}", `:5:3: unknown key "routng" in environment dev; did you mean routing?`},
		{account + "  routing:", ":5: routing has no policy"},
		{account + "  routing: {}", ":5: routing has no policy"},
		{account + "  routing: database_override", ":5:12: routing must hold keys"},
		{account + "routing:\n  policy: database_override", ":5: routing is outside every environment"},
		{account + "  routing: {policy: database_overide}", "did you mean database_override?"},
		{account + "  routing: {policy: database_override, database_name: ''}", "routing has no database_name"},
		{account + "  routing: {policy: schema_isolation, database_name: d}", "routing has no schema_name"},
		{account + "  routing: {policy: database_override, database_name: d, schema_name: s}", "takes no schema_name"},
		{account + "  routing: {policy: '${UNSET}', database_name: d}", "the variable UNSET"},
		{account + "  sandbox: x", "both sandbox and account"},
		{account + "  sandbox:", "sandbox needs a folder"},
		{account + "  threads: 0", "threads must be from 1 to 256"},
		{account + "dev: {}", "repeats the one on line 1"},
		{"dev:\nprod: {}", ":1: this environment is empty"},
		{"dev: {password: hunter2}", "environment dev has no account"},
		{account, "has no authenticator or private_key_path or password"},
		{account + "  password: ${UNSET}", ":5:13: password comes from the variable UNSET"},
		{account + "  token: hunter2", "what kind of token"},
		{account + "  authenticator: oauth", "has no token or token_file_path"},
		{account + "  authenticator: hunter2", "unknown authenticator"},
		{account + "  private_key_path: hunter2", "private_key_path: cannot be read"},
		{account + "  pasword: hunter2", "did you mean password?"},
		{account + "  password: *hunter2", ":5: invalid YAML"},
		{account + "  password: !hunter2", "put the value in quotes"},
		{account + "  password: @hunter2", ":5: invalid YAML"},
		{account + "  password: \"hunter2", "invalid YAML"},
		{account + "  password: {hunter2}", "password must be text"},
		{account + "  password:hunter2\n  role: r", "invalid YAML"},
		{"dev: {password:hunter2}", "unknown key in"},
		{"dev: {password: a,hunter2,hunter2}", "unknown key in"},
	} {
		_, err := login(t, c.content)
		details := fmt.Sprint(err, rpcerr.Diagnostics(err))
		if rpcerr.Diagnostics(err) == nil || !strings.Contains(details, c.want) || strings.Contains(details, "hunter2") {
			t.Errorf("%q: got %v, want %q and no secret", c.content, err, c.want)
		}
	}
}

func TestSecretsDoNotPrint(t *testing.T) {
	home(t)
	e, err := environment(t, account+"  password: hunter2", "dev")
	if err != nil {
		t.Fatal(err)
	}
	l, err := e.Login(t.Context(), nil)
	if err != nil || string(l.Password) != "hunter2" {
		t.Fatalf("Login = %v, %v", l, err)
	}
	var out bytes.Buffer
	for _, value := range []any{l, l.Password, e, e.Proto()} {
		fmt.Fprintf(&out, "%v %+[1]v %#[1]v %[1]q", value)
		slog.New(slog.NewTextHandler(&out, nil)).Info("", "value", value)
		slog.New(slog.NewJSONHandler(&out, nil)).Info("", "value", value)
		if err := json.NewEncoder(&out).Encode(value); err != nil {
			t.Fatal(err)
		}
	}
	if strings.Contains(out.String(), "hunter2") {
		t.Errorf("the password shows in:\n%s", &out)
	}
}
