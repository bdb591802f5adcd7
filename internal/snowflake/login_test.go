package snowflake

import (
	"context"
	"errors"
	"fmt"
	"net"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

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

func TestPasswordsAndTokensReachTheServer(t *testing.T) {
	tests := []struct {
		login envfile.Login
		want  loginRequest
	}{
		{login: envfile.Login{Password: "pw"}, want: loginRequest{Password: "pw"}},
		{login: envfile.Login{Authenticator: "oauth", Token: "tok"}, want: loginRequest{Authenticator: "OAUTH", Token: "tok"}},
		{
			login: envfile.Login{Authenticator: "programmatic_access_token", Token: "tok"},
			want:  loginRequest{Authenticator: "PROGRAMMATIC_ACCESS_TOKEN", Token: "tok"},
		},
	}
	for _, test := range tests {
		account := newFakeAccount(t)
		test.login.Account, test.login.User = "a", "u"
		session, err := Open(bounded(t), test.login, Options{})
		must(t, err)
		session.Close()
		got := account.received()[0]
		if got.Authenticator != test.want.Authenticator || got.Password != test.want.Password || got.Token != test.want.Token {
			t.Errorf("the driver sent %+v, want %+v", got, test.want)
		}
	}
}

func TestSessionParameters(t *testing.T) {
	users := map[string]string{
		"autocommit": "false", "Lock_Timeout": "5", "ERROR_ON_NONDETERMINISTIC_MERGE": "false", "Rows_Per_Resultset": "10",
	}
	tests := []struct {
		name      string
		given     map[string]string
		viaDialer bool
		want      map[string]string
	}{
		{
			name: "the account's own settings are overridden", viaDialer: true,
			want: map[string]string{
				"AUTOCOMMIT": "true", "TRANSACTION_ABORT_ON_ERROR": "true", "ABORT_DETACHED_QUERY": "true",
				"ROWS_PER_RESULTSET": "0", "LOCK_TIMEOUT": "600", "ERROR_ON_NONDETERMINISTIC_MERGE": "true",
			},
		},
		{
			name: "a user cannot unset what a run rests on", given: users, viaDialer: true,
			want: map[string]string{
				"AUTOCOMMIT": "true", "ROWS_PER_RESULTSET": "0", "LOCK_TIMEOUT": "5", "ERROR_ON_NONDETERMINISTIC_MERGE": "false",
			},
		},
		{
			name: "a user's own statements keep their row limit", given: users,
			want: map[string]string{"AUTOCOMMIT": "true", "ROWS_PER_RESULTSET": "10"},
		},
	}
	for _, test := range tests {
		account := newFakeAccount(t)
		login := envfile.Login{Account: "a", User: "u", Password: "pw", SessionParameters: test.given}
		open := func(ctx context.Context, o Options) (*Session, error) { return Open(ctx, login, o) }
		if test.viaDialer {
			open = dialerFor(t, login).Open
		}
		session, err := open(bounded(t), Options{})
		must(t, err)
		session.Close()
		for name, want := range test.want {
			if got := account.received()[0].Parameters[name]; got != want {
				t.Errorf("%s: %s is %v, want %s", test.name, name, got, want)
			}
		}
	}
}

func TestOnlyAMissingSandboxIsAnOutage(t *testing.T) {
	file, err := envfile.Load("", t.TempDir())
	must(t, err)
	local, err := file.Environment(envfile.Local)
	must(t, err)
	_, noSandbox := local.Login(t.Context(), func(context.Context, string) (string, error) { return "", errors.New("it is down") })
	_, noEnvironment := file.Environment("absent")

	tests := []struct {
		cause           error
		wantPrefix      string
		wantUnreachable bool
	}{
		{cause: noSandbox, wantPrefix: "it is down", wantUnreachable: true},
		{cause: noEnvironment, wantPrefix: "there is no environment"},
		{cause: errors.New("something else"), wantPrefix: "something else"},
	}
	for _, test := range tests {
		dialer := NewDialer(func(context.Context) (envfile.Login, error) { return envfile.Login{}, test.cause })
		_, err := dialer.Open(bounded(t), Options{})
		failure, ok := errors.AsType[*Error](err)
		if !ok || failure.Unreachable() != test.wantUnreachable || !strings.HasPrefix(failure.Message, test.wantPrefix) {
			t.Errorf("%v gave %#v", test.cause, err)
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
