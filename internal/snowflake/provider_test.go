package snowflake

import (
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/golang-jwt/jwt/v5"
	sf "github.com/snowflakedb/gosnowflake/v2"

	"github.com/trouve-sql/trouve/internal/config/envfile"
)

func TestAnExpiredOAuthTokenNamesTheRemedy(t *testing.T) {
	account := newFakeAccount(t)
	account.onLogin = func(loginRequest) string { return refuse(390318, "OAuth access token expired.") }
	_, err := Open(bounded(t), envfile.Login{Account: "a", User: "u", Authenticator: "oauth", Token: "old"}, Options{})
	if !Is(err, 390318) || !strings.Contains(err.Error(), "oauth_client_credentials") {
		t.Errorf("got %v", err)
	}
}

func clientLogin(secret envfile.Secret) envfile.Login {
	return envfile.Login{
		Account: "a", Role: "LOADER", Authenticator: "oauth_client_credentials",
		OAuthClient: envfile.OAuthClient{ID: "client", Secret: secret, TokenURL: "https://idp.test/token"},
	}
}

func TestClientCredentialsOutlastTheirTokens(t *testing.T) {
	account := newFakeAccount(t)
	var issued atomic.Int64
	account.mux.HandleFunc("idp.test/token", func(w http.ResponseWriter, r *http.Request) {
		id, secret, _ := r.BasicAuth()
		if id != "client" || secret != "hunter2" || r.FormValue("scope") != "session:role:LOADER" {
			t.Errorf("the provider got client %q and scope %q", id, r.FormValue("scope"))
		}
		w.Header().Set("Content-Type", "application/json")
		_, _ = fmt.Fprintf(w, `{"access_token":"token-%d","token_type":"Bearer","expires_in":600}`, issued.Add(1))
	})
	// Each token has expired by the time of the next login.
	expired := map[string]bool{"": true}
	account.onLogin = func(login loginRequest) string {
		if expired[login.Token] {
			return refuse(390318, "OAuth access token expired.")
		}
		expired[login.Token] = true
		return account.accept("")
	}
	if ids, errs := openEight(t, dialerFor(t, clientLogin("hunter2"))); len(ids) != 8 {
		t.Errorf("sessions %v, errors %v", ids, errs)
	}
}

func TestAWrongClientSecretIsFinalAndNotShown(t *testing.T) {
	account := newFakeAccount(t)
	var requests atomic.Int64
	account.mux.HandleFunc("idp.test/token", func(w http.ResponseWriter, r *http.Request) {
		requests.Add(1)
		w.Header().Set("Content-Type", "application/json")
		w.WriteHeader(http.StatusUnauthorized)
		_, _ = fmt.Fprintf(w, `{"error":"invalid_client","error_description":"hunter2 is wrong in %s"}`, r.Header.Get("Authorization"))
	})
	_, errs := openEight(t, dialerFor(t, clientLogin("hunter2")))
	// The OAuth library tries the secret in a header, and then in the body.
	if len(errs) != 8 || requests.Load() > 2 {
		t.Fatalf("%d requests gave %v", requests.Load(), errs)
	}
	text := errs[0].Error()
	if !Refused(errs[0]) || !strings.Contains(text, "idp.test") || !strings.Contains(text, "invalid_client") ||
		strings.Contains(text, "hunter2") {
		t.Errorf("got %v", text)
	}
}

func TestWorkloadIdentityWithAnOIDCToken(t *testing.T) {
	account := newFakeAccount(t)
	token, err := jwt.NewWithClaims(jwt.SigningMethodHS256, jwt.MapClaims{"iss": "cluster", "sub": "pod"}).SignedString([]byte("k"))
	must(t, err)
	login := envfile.Login{
		Account: "myorg-myacct", Authenticator: "workload_identity", Token: envfile.Secret(token),
		WorkloadIdentity: envfile.WorkloadIdentity{Provider: "oidc"},
	}
	session, err := Open(bounded(t), login, Options{})
	must(t, err)
	session.Close()
	if got := account.received()[0]; got.Authenticator != "WORKLOAD_IDENTITY" || got.Provider != "OIDC" || got.Token != token {
		t.Errorf("the driver sent %+v", got)
	}

	login.Token = "hunter2"
	if _, err := Open(bounded(t), login, Options{}); !Refused(err) || strings.Contains(err.Error(), "hunter2") {
		t.Errorf("a token that is no JWT gave %#v", err)
	}
}

// The other providers ask a cloud's metadata service, so no test may connect with them.
func TestTheSettingsOfCloudProviders(t *testing.T) {
	for _, identity := range []envfile.WorkloadIdentity{
		{Provider: "aws", ImpersonationPath: []string{"arn:1", "arn:2"}, AWSUseOutboundToken: true},
		{Provider: "azure", EntraResource: "api://x"},
		{Provider: "gcp"},
	} {
		login := envfile.Login{Account: "myorg-myacct", Authenticator: "workload_identity", WorkloadIdentity: identity}
		config, err := driverConfig(login, Options{})
		must(t, err)
		if config.Authenticator != sf.AuthTypeWorkloadIdentityFederation ||
			config.WorkloadIdentityProvider != strings.ToUpper(identity.Provider) ||
			config.WorkloadIdentityEntraResource != identity.EntraResource ||
			!slices.Equal(config.WorkloadIdentityImpersonationPath, identity.ImpersonationPath) ||
			(config.WorkloadIdentityAwsUseOutboundToken == sf.ConfigBoolTrue) != identity.AWSUseOutboundToken {
			t.Errorf("the driver's settings do not match %+v", identity)
		}
	}
}

// addOkta gives an account an Okta site that allows 20 requests in 5 seconds. It
// returns a login, and a function that counts the site's requests.
func addOkta(account *fakeAccount) (login envfile.Login, count func() int) {
	account.mux.HandleFunc(signOnPath, func(w http.ResponseWriter, _ *http.Request) {
		_, _ = io.WriteString(w, `{"success":true,"data":{"tokenUrl":"https://okta.test/authn","ssoUrl":"https://okta.test/sso"}}`)
	})
	var mu sync.Mutex
	var times []time.Time
	account.mux.HandleFunc("okta.test/", func(w http.ResponseWriter, r *http.Request) {
		mu.Lock()
		defer mu.Unlock()
		times = append(times, time.Now())
		body, _ := io.ReadAll(r.Body)
		switch {
		case len(times) > 20 && time.Since(times[len(times)-21]) < 5*time.Second:
			w.WriteHeader(http.StatusTooManyRequests)
		case r.URL.Path == "/sso":
			_, _ = io.WriteString(w, `<form action="https://a.snowflakecomputing.com:443/fed/login">`)
		case strings.Contains(string(body), `"right"`):
			_, _ = io.WriteString(w, `{"sessionToken":"s"}`)
		default:
			w.WriteHeader(http.StatusUnauthorized)
		}
	})
	count = func() int {
		mu.Lock()
		defer mu.Unlock()
		return len(times)
	}
	return envfile.Login{Account: "a", User: "u", Authenticator: "https://okta.test", Password: "right"}, count
}

func TestOktaLoginsKeepToItsRateLimit(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		login, _ := addOkta(newFakeAccount(t))
		dialer := dialerFor(t, login)
		for range 4 {
			if _, errs := openEight(t, dialer); errs != nil {
				t.Fatal(errs[0])
			}
		}
	})
}

func TestAWrongOktaPasswordIsSentOnce(t *testing.T) {
	login, requests := addOkta(newFakeAccount(t))
	login.Password = "wrong"
	_, errs := openEight(t, dialerFor(t, login))
	if len(errs) != 8 || !Refused(errs[0]) || requests() != 1 {
		t.Errorf("%d requests gave %v", requests(), errs)
	}
}
