package snowflake

import (
	"context"
	"crypto/rand"
	"crypto/rsa"
	"encoding/json"
	"encoding/pem"
	"errors"
	"fmt"
	"net"
	"strconv"
	"strings"
	"testing"

	"github.com/golang-jwt/jwt/v5"
	"github.com/google/go-cmp/cmp"
	"github.com/youmark/pkcs8"

	"github.com/trouve-sql/trouve/internal/config/envfile"
	"github.com/trouve-sql/trouve/internal/testing/faultproxy"
	"github.com/trouve-sql/trouve/sandbox"
)

// account returns a proxy for a new sandbox, and a login to it without credentials.
func account(t *testing.T) (*faultproxy.Proxy, envfile.Login) {
	t.Helper()
	box, err := sandbox.Start(sandbox.Options{})
	must(t, err)
	t.Cleanup(func() { must(t, box.Close()) })
	proxy := faultproxy.Start(t, box.Addr())
	return proxy, loginAt(t, proxy.Addr())
}

func loginAt(t *testing.T, addr string) envfile.Login {
	t.Helper()
	host, port, err := net.SplitHostPort(addr)
	must(t, err)
	login := envfile.Login{Account: "acme", User: "u", Host: host, Protocol: "http"}
	login.Port, err = strconv.Atoi(port)
	must(t, err)
	return login
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

type loginRequest struct {
	Authenticator, Password, Token string
	Parameters                     map[string]any `json:"SESSION_PARAMETERS"`
}

// logIn returns what the driver sent.
func logIn(t *testing.T, proxy *faultproxy.Proxy, login envfile.Login) loginRequest {
	t.Helper()
	bodies := make(chan []byte, 1)
	proxy.Intercept(func(c *faultproxy.Call) {
		if c.IsLogin() {
			bodies <- c.Body
		}
	})
	session, err := Open(t.Context(), login, Options{})
	must(t, err)
	session.Close()
	var request struct{ Data loginRequest }
	must(t, json.Unmarshal(<-bodies, &request))
	return request.Data
}

func TestPasswordsAndTokensReachTheServer(t *testing.T) {
	proxy, base := account(t)
	for authenticator, want := range map[string]string{
		"":                          "/pw/",
		"oauth":                     "OAUTH//tok",
		"programmatic_access_token": "PROGRAMMATIC_ACCESS_TOKEN//tok",
	} {
		login := base
		if login.Authenticator, login.Token = authenticator, "tok"; authenticator == "" {
			login.Password, login.Token = "pw", ""
		}
		sent := logIn(t, proxy, login)
		if got := sent.Authenticator + "/" + sent.Password + "/" + sent.Token; got != want {
			t.Errorf("%q sent %s, want %s", authenticator, got, want)
		}
	}
}

func TestUsersCannotUnsetWhatLoadsRestOn(t *testing.T) {
	proxy, login := account(t)
	login.Password, login.SessionParameters = "pw", map[string]string{"autocommit": "false", "Lock_Timeout": "5"}
	sent := logIn(t, proxy, login).Parameters
	got := []any{sent["AUTOCOMMIT"], sent["TRANSACTION_ABORT_ON_ERROR"], sent["ABORT_DETACHED_QUERY"], sent["LOCK_TIMEOUT"]}
	if diff := cmp.Diff([]any{"true", "true", "true", "5"}, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func TestKeyPairsSignTheLogin(t *testing.T) {
	proxy, login := account(t)
	key, err := rsa.GenerateKey(rand.Reader, 2048)
	must(t, err)
	for passphrase, label := range map[string]string{"": "PRIVATE KEY", "open sesame": "ENCRYPTED PRIVATE KEY"} {
		der, err := pkcs8.MarshalPrivateKey(key, []byte(passphrase), nil)
		must(t, err)
		login.PrivateKey = envfile.Secret(pem.EncodeToMemory(&pem.Block{Type: label, Bytes: der}))
		login.PrivateKeyPassphrase = envfile.Secret(passphrase)
		_, err = jwt.Parse(logIn(t, proxy, login).Token, func(*jwt.Token) (any, error) { return &key.PublicKey, nil })
		must(t, err)

		for _, wrong := range []envfile.Secret{"", "open barley"} {
			if login.PrivateKeyPassphrase = wrong; passphrase != "" {
				_, err := Open(t.Context(), login, Options{})
				if text := fmt.Sprint(err); !strings.Contains(text, "private_key_passphrase") || strings.Contains(text, "barley") {
					t.Errorf("with a wrong passphrase: %v", err)
				}
			}
		}
	}
}

func TestARefusalIsFinalAndShowsNoSecret(t *testing.T) {
	proxy, login := account(t)
	login.Password = "hunter2"
	proxy.Intercept(func(c *faultproxy.Call) { c.Refuse(390100, "hunter2 is wrong") })
	_, err := Open(t.Context(), login, Options{})
	refusal, ok := errors.AsType[*Error](err)
	if !ok || !refusal.Login || refusal.Transient() || refusal.Number != 390100 || strings.Contains(err.Error(), "hunter2") {
		t.Errorf("got %#v", err)
	}
}

func TestResultsAreText(t *testing.T) {
	_, login := account(t)
	login.Password = "pw"
	session, err := Open(t.Context(), login, Options{})
	must(t, err)
	defer session.Close()
	result, err := session.Query(t.Context(), `select 1.50::number(5,2), 'a'::varchar(3), true, '2024-02-29'::date,
		'2024-02-29 01:02:03.5'::timestamp_ntz, null::float`)
	must(t, err)
	var got []string
	for i, cell := range result.Rows[0] {
		got = append(got, fmt.Sprintf("%s %q %v", result.Columns[i].Type, cell.String, cell.Valid))
	}
	want := []string{
		`NUMBER(5,2) "1.50" true`, `VARCHAR(3) "a" true`, `BOOLEAN "true" true`, `DATE "2024-02-29" true`,
		`TIMESTAMP_NTZ "2024-02-29 01:02:03.5" true`, `FLOAT "" false`,
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}

	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := session.Query(ctx, "select 1"); !errors.Is(err, context.Canceled) {
		t.Errorf("after a cancel: %v", err)
	}
}

func TestQueryURL(t *testing.T) {
	const page = "/#/compute/history/queries/q/detail"
	for want, login := range map[string]envfile.Login{
		"https://app.snowflake.com/org/acct" + page:      {Account: "org-acct"},
		"https://app.snowflake.com/us-east-1/xy1" + page: {Account: "xy1.us-east-1"},
		"https://app.snowflake.com/eu-west-1/ab2" + page: {Account: "org-acct", Region: "eu-west-1", AccountLocator: "ab2"},
		"": {Account: "org-acct", Host: "127.0.0.1"},
	} {
		if got := QueryURL(login, "q"); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
