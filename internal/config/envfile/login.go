package envfile

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"strconv"
	"strings"

	"github.com/trouve-sql/trouve/internal/config/userfile"
)

// Secret is text that prints, logs and marshals as [redacted]. string(s) is the
// value.
type Secret string

const redacted = "[redacted]"

// Format implements [fmt.Formatter], for every verb.
func (Secret) Format(f fmt.State, _ rune) { _, _ = io.WriteString(f, redacted) }

// MarshalText implements [encoding.TextMarshaler], which JSON, YAML and slog use.
func (Secret) MarshalText() ([]byte, error) { return []byte(redacted), nil }

// Login is all that it takes to open a session. Of the credentials, it holds
// only those of the way of logging in that the environment chose.
type Login struct {
	Account, User, Region, AccountLocator, Warehouse, Role, Database, Schema string

	// Authenticator is in lower case. If it is "", the login is by PrivateKey if
	// there is one, and else by Password.
	Authenticator string

	Password             Secret
	PrivateKey           Secret // PEM
	PrivateKeyPassphrase Secret
	Token                Secret

	Host, Protocol    string
	Port              int
	SessionParameters map[string]string
}

// SandboxFunc returns the host:port of the sandbox that serves a folder.
type SandboxFunc = func(ctx context.Context, dir string) (addr string, err error)

var authenticators = []string{
	"snowflake", "snowflake_jwt", "externalbrowser", "oauth", "programmatic_access_token", "username_password_mfa",
}

// Login returns what it takes to connect. It reads key and token files afresh,
// so that they can be rotated. It calls sandbox only for a sandbox environment.
func (e *Environment) Login(ctx context.Context, sandbox SandboxFunc) (Login, error) {
	d := e.file.decoder(stageLogin)
	s := d.settings(e.entry)
	s.login.Database, s.login.Schema = s.public.GetDatabase(), s.public.GetSchema()
	if s.sandbox == "" {
		a := account{d, s, e.entry}
		a.need("account")
		a.need("user")
		a.need("warehouse")
		a.credentials()
	}
	if err := d.err(); err != nil {
		return Login{}, err
	}
	if s.sandbox != "" {
		return sandboxLogin(ctx, s.login, s.sandbox, sandbox)
	}
	return s.login, nil
}

func sandboxLogin(ctx context.Context, l Login, dir string, sandbox SandboxFunc) (Login, error) {
	if sandbox == nil {
		return Login{}, errors.New("this program cannot reach a sandbox")
	}
	addr, err := sandbox(ctx, dir)
	if err != nil {
		return Login{}, err
	}
	host, port, err := net.SplitHostPort(addr)
	if err == nil {
		l.Port, err = strconv.Atoi(port)
	}
	if err != nil {
		return Login{}, fmt.Errorf("read the address of the sandbox in %s: %w", dir, err)
	}
	l.Host, l.Protocol = host, "http"
	l.Account, l.User, l.Authenticator, l.Password = "sandbox", cmp.Or(l.User, "sandbox"), "", "sandbox"
	return l, nil
}

// authenticator reads the name of a way of logging in, or the URL of an Okta site.
func (d *decoder) authenticator(f userfile.Field) string {
	if url := strings.ToLower(f.Value.Value); strings.HasPrefix(url, "https://") {
		return url
	}
	if i := d.Choice(f, authenticators); i >= 0 {
		return authenticators[i]
	}
	return ""
}

// account completes the login to a Snowflake account.
type account struct {
	*decoder
	s     *settings
	entry userfile.Field
}

func (a account) has(key string) bool {
	f, ok := a.s.given[key]
	return ok && (f.Value.Value != "" || f.Value.Content != nil)
}

// need returns the first of the keys that has a value, and reports if none does.
func (a account) need(keys ...string) userfile.Field {
	for _, key := range keys {
		if a.has(key) {
			return a.s.given[key]
		}
	}
	a.Report(a.entry.Line, 0, fmt.Sprintf("environment %s has no %s", a.entry.Key, strings.Join(keys, " or ")), "add it to connect")
	return userfile.Field{}
}

// credentials picks one way of logging in: the authenticator's, else a key, else
// a password.
func (a account) credentials() {
	l := &a.s.login
	hasKey := a.has("private_key_path") || a.has("private_key")
	switch method := l.Authenticator; {
	case method == "externalbrowser":
	case method == "oauth", method == "programmatic_access_token":
		l.Token = Secret(strings.TrimSpace(string(a.secret(a.need("token", "token_file_path")))))
	case method == "snowflake_jwt", method == "" && hasKey:
		l.PrivateKey = a.secret(a.need("private_key_path", "private_key"))
		l.PrivateKeyPassphrase = a.secret(a.s.given["private_key_passphrase"])
	case method != "", a.has("password"):
		l.Password = a.secret(a.need("password"))
	case a.has("token"), a.has("token_file_path"):
		a.Report(a.entry.Line, 0, "environment "+a.entry.Key+" does not say what kind of token it has",
			"add authenticator: oauth or authenticator: programmatic_access_token")
	default:
		a.need("authenticator", "private_key_path", "password")
	}
}

// secret returns the value of f or, if f is a path, the text of that file.
func (a account) secret(f userfile.Field) Secret {
	f = a.expand(f, stageLogin)
	if userfile.IsEmpty(f.Value) || !strings.HasSuffix(f.Key, "_path") {
		return Secret(a.Text(f))
	}
	// The message leaves the path out: it may be the secret itself, pasted
	// under the wrong key.
	var file userfile.Reader
	text, ok := file.Read(a.path(f))
	if !ok {
		a.Fail(f.Value, f.Key+": "+file.Mistakes[0].GetMessage(), "give the path of a text file; a relative one starts at "+a.file.dir)
	} else if strings.TrimSpace(text) == "" {
		a.Fail(f.Value, f.Key+" names an empty file", "")
	}
	return Secret(text)
}
