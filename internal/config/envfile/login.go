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
)

// Secret is text that prints, logs and marshals as [redacted]. string(s) is the
// value.
type Secret string

const redacted = "[redacted]"

// Format implements [fmt.Formatter], for every verb.
func (Secret) Format(f fmt.State, _ rune) { _, _ = io.WriteString(f, redacted) }

// MarshalText implements [encoding.TextMarshaler], which JSON, YAML and slog use.
func (Secret) MarshalText() ([]byte, error) { return []byte(redacted), nil }

// The ways of logging in, as Snowflake's own connectors name them.
const (
	AuthPassword          = "snowflake"
	AuthKeyPair           = "snowflake_jwt"
	AuthBrowser           = "externalbrowser"
	AuthOAuth             = "oauth"
	AuthAccessToken       = "programmatic_access_token"
	AuthSecondFactor      = "username_password_mfa"
	AuthClientCredentials = "oauth_client_credentials"
	AuthWorkloadIdentity  = "workload_identity"
)

var authenticators = []string{
	AuthPassword, AuthKeyPair, AuthBrowser, AuthOAuth, AuthAccessToken, AuthSecondFactor,
	AuthClientCredentials, AuthWorkloadIdentity,
}

// IsOkta reports whether an authenticator is the URL of an Okta site.
func IsOkta(authenticator string) bool { return strings.HasPrefix(authenticator, "https://") }

// Login is all that it takes to open a session. Of the credentials, it holds
// only those of the way of logging in that the environment chose.
type Login struct {
	// Account is an account identifier, such as myorg-myaccount or xy123.us-east-1.
	Account string

	User, Region, AccountLocator, Warehouse, Role, Database, Schema string

	// Authenticator is one of the Auth constants, or the URL of an Okta site. If it
	// is "", the login is by PrivateKey if there is one, and else by Password.
	Authenticator string

	Password             Secret
	Passcode             Secret // from an authenticator app, and good for one login
	PrivateKey           Secret // PEM, or base64 of PEM or DER
	PrivateKeyPassphrase Secret
	Token                Secret
	OAuthClient          OAuthClient
	WorkloadIdentity     WorkloadIdentity

	Host, Protocol    string
	Port              int
	SessionParameters map[string]string
}

// OAuthClient is a client that gets its own tokens from an identity provider.
type OAuthClient struct {
	ID       string
	Secret   Secret
	TokenURL string
	Scope    string // if it is "", the scope is session:role: and the session's role
}

// WorkloadIdentity says how a process proves its identity in a cloud.
type WorkloadIdentity struct {
	Provider            string // aws, azure, gcp or oidc; oidc uses the login's Token
	EntraResource       string
	ImpersonationPath   []string
	AWSUseOutboundToken bool
}

// Secrets returns the login's secrets, some of which are "".
func (l Login) Secrets() []Secret {
	return []Secret{l.Password, l.Passcode, l.PrivateKey, l.PrivateKeyPassphrase, l.Token, l.OAuthClient.Secret}
}

// SandboxFunc returns the host:port of the sandbox that serves a folder.
type SandboxFunc = func(ctx context.Context, dir string) (addr string, err error)

// Login returns what it takes to connect. It reads key and token files afresh,
// so that they can be rotated. It calls sandbox only for a sandbox environment.
func (e *Environment) Login(ctx context.Context, sandbox SandboxFunc) (Login, error) {
	d := e.file.newDecoder(stageLogin)
	s := d.settings(e.entry)
	login := s.login
	login.Database = s.public.GetDatabase()
	login.Schema = s.public.GetSchema()
	if s.sandbox == "" {
		credentialReader{decoder: d, entry: e.entry, given: s.given}.complete(&login)
	}
	if err := d.err(); err != nil {
		return Login{}, err
	}
	if s.sandbox == "" {
		return login, nil
	}

	login, err := sandboxLogin(ctx, login, s.sandbox, sandbox)
	if err != nil {
		return Login{}, sandboxError{err}
	}
	return login, nil
}

// sandboxLogin points a login at the sandbox in dir, which accepts any password.
func sandboxLogin(ctx context.Context, login Login, dir string, sandbox SandboxFunc) (Login, error) {
	if sandbox == nil {
		return Login{}, errors.New("this program cannot reach a sandbox")
	}
	addr, err := sandbox(ctx, dir)
	if err != nil {
		return Login{}, err
	}
	host, port, err := net.SplitHostPort(addr)
	if err == nil {
		login.Port, err = strconv.Atoi(port)
	}
	if err != nil {
		return Login{}, fmt.Errorf("read the address of the sandbox in %s: %w", dir, err)
	}
	login.Host = host
	login.Protocol = "http"
	login.Account = "sandbox"
	login.User = cmp.Or(login.User, "sandbox")
	login.Authenticator = ""
	login.Password = "sandbox"
	return login, nil
}
