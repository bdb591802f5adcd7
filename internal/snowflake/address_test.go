package snowflake

import (
	"crypto/x509"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/trouve-sql/trouve/internal/config/envfile"
)

func TestTheHostAndNameOfAnAccount(t *testing.T) {
	const com = ".snowflakecomputing.com"
	tests := []struct{ account, region, host, wantHost, wantName string }{
		{account: "myorg-myacct", wantHost: "myorg-myacct" + com, wantName: "myorg-myacct"},
		{account: "myorg-myacct", region: "us-east-1", wantHost: "myorg-myacct" + com, wantName: "myorg-myacct"},
		{account: "myorg-myacct", region: "AWS_US_EAST_1", wantHost: "myorg-myacct" + com, wantName: "myorg-myacct"},
		{account: "myorg-myacct", region: "US East", wantHost: "myorg-myacct" + com, wantName: "myorg-myacct"},
		{account: "myorg-myacct.privatelink", wantHost: "myorg-myacct.privatelink" + com, wantName: "myorg-myacct"},
		{account: "xy123.us-east-1", wantHost: "xy123.us-east-1" + com, wantName: "xy123"},
		{account: "xy123.us-east-1", region: "us-east-1", wantHost: "xy123.us-east-1" + com, wantName: "xy123"},
		{account: "xy123.us-east-2.aws", wantHost: "xy123.us-east-2.aws" + com, wantName: "xy123"},
		{account: "xy123.us-west-2", wantHost: "xy123" + com, wantName: "xy123"},
		{account: "xy123.cn-north-1.aws", wantHost: "xy123.cn-north-1.aws.snowflakecomputing.cn", wantName: "xy123"},
		{account: "xy123", wantHost: "xy123" + com, wantName: "xy123"},
		{account: "xy123", region: "eu-west-1", wantHost: "xy123.eu-west-1" + com, wantName: "xy123"},
		{account: "xy123", region: "us-west-2", wantHost: "xy123" + com, wantName: "xy123"},
		{account: "xy123", region: "AWS_US_WEST_2", wantHost: "xy123" + com, wantName: "xy123"},
		{account: "xy123.us-east-1", region: "us-east-1", host: "gateway.test", wantHost: "gateway.test", wantName: "xy123"},
	}
	for _, test := range tests {
		account := newFakeAccount(t)
		login := envfile.Login{Account: test.account, Region: test.region, Host: test.host, User: "u", Password: "pw"}
		session, err := Open(bounded(t), login, Options{})
		if err != nil {
			t.Errorf("%+v: %v", test, err)
			continue
		}
		session.Close()
		if got := account.received()[0]; got.Host != test.wantHost || got.Account != test.wantName {
			t.Errorf("%+v: logged in to %s at %s", test, got.Account, got.Host)
		}
	}
}

type transportFunc func(*http.Request) (*http.Response, error)

func (f transportFunc) RoundTrip(r *http.Request) (*http.Response, error) { return f(r) }

func TestAWrongAccountIsNoOutage(t *testing.T) {
	const host = "myorg-typo.snowflakecomputing.com"
	tests := []struct {
		status        int
		err           error
		want          string
		wantTransient bool
	}{
		{status: 404, want: "no such account: " + host},
		{err: x509.HostnameError{Certificate: &x509.Certificate{}, Host: host}, want: "no such account: " + host},
		{status: 403, want: host + " refused the login with HTTP 403"},
		{status: 429, want: "HTTP 429 Too Many Requests", wantTransient: true},
		{status: 503, want: "HTTP 503 Service Unavailable", wantTransient: true},
		{err: errors.New("connection reset"), want: "connection reset", wantTransient: true},
	}
	for _, test := range tests {
		useTransport(t, transportFunc(func(*http.Request) (*http.Response, error) {
			if test.err != nil {
				return nil, test.err
			}
			return &http.Response{StatusCode: test.status, Body: http.NoBody}, nil
		}))
		_, err := Open(bounded(t), envfile.Login{Account: "myorg-typo", User: "u", Password: "pw"}, Options{})
		failure, ok := errors.AsType[*Error](err)
		if !ok || !failure.Login || failure.Transient() != test.wantTransient ||
			!strings.Contains(failure.Message, test.want) || strings.Contains(fmt.Sprint(err), "Hanging") {
			t.Errorf("%+v: got %#v", test, err)
		}
	}
}

func TestQueryURL(t *testing.T) {
	tests := []struct {
		login envfile.Login
		want  string // the account's part of the path, or "" for no link
	}{
		{login: envfile.Login{Account: "org-acct"}, want: "org/acct"},
		{login: envfile.Login{Account: "org-acct.privatelink"}, want: "org/acct"},
		{login: envfile.Login{Account: "xy1.us-east-1"}, want: "us-east-1/xy1"},
		{login: envfile.Login{Account: "xy1.us-east-1.privatelink"}, want: "us-east-1/xy1"},
		{login: envfile.Login{Account: "xy1", Region: "eu-west-1"}, want: "eu-west-1/xy1"},
		{login: envfile.Login{Account: "org-acct", Region: "eu-west-1", AccountLocator: "ab2"}, want: "eu-west-1/ab2"},
		{login: envfile.Login{Account: "org-acct", Region: "AWS_EU_WEST_1", AccountLocator: "ab2"}, want: "org/acct"},
		{login: envfile.Login{Account: "xy1"}},
		{login: envfile.Login{Account: "org-acct", Host: "127.0.0.1"}},
	}
	for _, test := range tests {
		want := ""
		if test.want != "" {
			want = "https://app.snowflake.com/" + test.want + "/#/compute/history/queries/q/detail"
		}
		if got := QueryURL(test.login, "q"); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
