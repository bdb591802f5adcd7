package snowflake

import (
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/trouve-sql/trouve/internal/config/envfile"
	"github.com/trouve-sql/trouve/internal/testing/fakebrowser"
	"github.com/trouve-sql/trouve/internal/testing/faultproxy"
)

// ranInChild runs the test in a child process with a fake browser and an empty
// token cache, and returns true. In the child it returns false. The driver picks
// its cache as a process starts, so only this keeps tokens out of the user's.
func ranInChild(t *testing.T, env ...string) bool {
	if os.Getenv("TROUVE_TEST_CHILD") != "" {
		return false
	}
	child := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^"+t.Name()+"$", "-test.timeout=3m")
	child.Env = append(os.Environ(), "TROUVE_TEST_CHILD=1")
	child.Env = append(child.Env, fakebrowser.Env(t)...)
	child.Env = append(child.Env, env...)
	if output, err := child.CombinedOutput(); err != nil {
		t.Errorf("%v\n%s", err, output)
	}
	return true
}

func TestEightThreadsShareOneBrowserLogin(t *testing.T) {
	a := newSharedAccount(t)
	var threads sync.WaitGroup
	for i := range 8 {
		threads.Go(func() {
			role := []string{"", "LOADER"}[i%2]
			session, err := a.dialer.Open(bounded(t), Options{Role: role, Database: "absent", Schema: "s", Interactive: true})
			if err != nil {
				t.Error(err)
				return
			}
			defer session.Close()
			result, err := session.Query(bounded(t), "select current_role() as r")
			if err != nil || (result.Text(0, "r") == "LOADER") != (role != "") {
				t.Errorf("asked for role %q and got %v, %v", role, result, err)
			}
		})
	}
	threads.Wait()
	if a.browser.Prompts() != 1 || !a.dialer.Shared() {
		t.Errorf("%d prompts; shared: %v", a.browser.Prompts(), a.dialer.Shared())
	}
}

func TestAnExpiredBrowserTokenCostsOnePrompt(t *testing.T) {
	if ranInChild(t) {
		return
	}
	proxy, _ := account(t)
	browser := fakebrowser.Start(t, proxy.Addr())
	login := loginAt(t, browser.Addr())
	login.Authenticator = "externalbrowser"

	// A token is good only while it is the one that the account would give out now.
	issueTokens := func(token string) {
		proxy.Intercept(func(call *faultproxy.Call) {
			body := string(call.Body)
			switch {
			case !call.IsLogin():
			case !strings.Contains(body, `"ID_TOKEN"`):
				call.Forward()
				call.Reply = []byte(strings.Replace(string(call.Reply), `"data":{`, `"data":{"idToken":"`+token+`",`, 1))
			case !strings.Contains(body, token):
				call.Refuse(390195, "The provided ID Token is invalid.")
			}
		})
	}
	run := func(dialer *Dialer, wantPrompts int) {
		t.Helper()
		ids, errs := openEight(t, dialer)
		if len(ids) != 8 || browser.Prompts() != wantPrompts {
			t.Fatalf("%d prompts, want %d; sessions %v, errors %v", browser.Prompts(), wantPrompts, ids, errs)
		}
	}

	issueTokens("token-1")
	run(dialerFor(t, login), 1)
	run(dialerFor(t, login), 1)

	issueTokens("token-2")
	dialer := dialerFor(t, login)
	run(dialer, 2)

	issueTokens("token-3") // in the middle of a run
	run(dialer, 3)

	issueTokens("token-4")
	session, err := Open(bounded(t), login, Options{Interactive: true})
	must(t, err)
	session.Close()
	run(dialer, 4)
}

func TestNoBrowserFailsAtOnce(t *testing.T) {
	a := newSharedAccount(t)
	_, inService := a.dialer.Open(bounded(t), Options{})
	for _, name := range []string{"DISPLAY", "WAYLAND_DISPLAY", "BROWSER", "WSL_DISTRO_NAME"} {
		t.Setenv(name, "")
	}
	login := loginAt(t, a.browser.Addr())
	login.Authenticator = "externalbrowser"
	_, withNoDisplay := Open(bounded(t), login, Options{Interactive: true})
	for _, err := range []error{inService, withNoDisplay} {
		if !strings.Contains(fmt.Sprint(err), "key pair") || a.browser.Prompts() != 0 {
			t.Errorf("got %v after %d prompts", err, a.browser.Prompts())
		}
	}
}

// secondFactor is the side of an account that asks for a second factor.
type secondFactor struct {
	account   *fakeAccount
	token     string // the one token that is good, or "" if the account gives out none
	duo       bool   // a login with no passcode sends a push, which the user accepts
	prompts   int    // the logins that had no token
	passcodes map[string]bool
}

func newSecondFactor(t *testing.T, token string) *secondFactor {
	f := &secondFactor{account: newFakeAccount(t), token: token, passcodes: map[string]bool{}}
	f.account.onLogin = f.logIn
	return f
}

func (f *secondFactor) logIn(login loginRequest) string {
	if login.Token == "" {
		f.prompts++
	}
	reused := f.passcodes[login.Passcode]
	f.passcodes[login.Passcode] = true
	switch {
	case login.Password != "right":
		return refuse(390100, "Incorrect username or password was specified.")
	case login.Token != "" && login.Token != f.token:
		return refuse(390127, "The MFA token is invalid.")
	case login.Token != "":
		return f.account.accept("")
	case login.Passcode == "" && !f.duo:
		return refuse(394508, "MFA with TOTP is required.")
	case login.Passcode == "000000", login.Passcode != "" && reused:
		return refuse(394507, "TOTP "+login.Passcode+" is invalid.")
	default:
		return f.account.accept(`"mfaToken":"` + f.token + `",`)
	}
}

func secondFactorLogin(t *testing.T, passcode envfile.Secret) envfile.Login {
	return envfile.Login{Account: "a", User: t.Name(), Authenticator: "username_password_mfa", Password: "right", Passcode: passcode}
}

func TestASecondFactorIsAskedForOnce(t *testing.T) {
	if ranInChild(t) {
		return
	}
	tests := []struct {
		name         string
		passcode     envfile.Secret
		token        string
		wantSessions int
	}{
		{name: "a passcode", passcode: "123456", wantSessions: 1},
		{name: "a passcode and a cache", passcode: "123456", token: "cached", wantSessions: 8},
		{name: "a push", wantSessions: 1},
		{name: "a push and a cache", token: "cached", wantSessions: 8},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			factor := newSecondFactor(t, test.token)
			factor.duo = test.passcode == ""
			ids, errs := openEight(t, dialerFor(t, secondFactorLogin(t, test.passcode)))
			if len(ids) != test.wantSessions || errs != nil || factor.prompts != 1 {
				t.Errorf("%d prompts, sessions %v, errors %v", factor.prompts, ids, errs)
			}
		})
	}

	t.Run("an expired token", func(t *testing.T) {
		factor := newSecondFactor(t, "old")
		openEight(t, dialerFor(t, secondFactorLogin(t, "111111")))
		factor.token = "new"
		ids, errs := openEight(t, dialerFor(t, secondFactorLogin(t, "222222")))
		if len(ids) != 8 || factor.prompts != 2 {
			t.Errorf("%d prompts, sessions %v, errors %v", factor.prompts, ids, errs)
		}
	})

	t.Run("a wrong password beside a good token", func(t *testing.T) {
		factor := newSecondFactor(t, "cached")
		login := secondFactorLogin(t, "111111")
		openEight(t, dialerFor(t, login))
		before := len(factor.account.received())
		login.Password, login.Passcode = "wrong", "222222"
		_, errs := openEight(t, dialerFor(t, login))
		if sent := len(factor.account.received()) - before; len(errs) != 8 || !Is(errs[0], 390100) || sent != 1 {
			t.Errorf("%d logins gave %v", sent, errs)
		}
	})

	failures := []struct {
		name     string
		passcode envfile.Secret
		want     string
	}{
		{name: "a wrong passcode", passcode: "000000", want: "TOTP [redacted] is invalid"},
		{name: "no passcode", want: "set passcode"},
	}
	for _, test := range failures {
		t.Run(test.name, func(t *testing.T) {
			factor := newSecondFactor(t, "")
			_, errs := openEight(t, dialerFor(t, secondFactorLogin(t, test.passcode)))
			if len(errs) != 8 || !Refused(errs[7]) || !strings.Contains(errs[7].Error(), test.want) || factor.prompts != 1 {
				t.Errorf("%d prompts gave %v", factor.prompts, errs)
			}
		})
	}

	t.Run("a passcode that has been used", func(t *testing.T) {
		factor := newSecondFactor(t, "")
		login := secondFactorLogin(t, "123456")
		dialer := dialerFor(t, login)
		session, err := dialer.Open(bounded(t), Options{})
		must(t, err)
		session.Discard()
		for _, dialer := range []*Dialer{dialer, dialerFor(t, login)} {
			_, err := dialer.Open(bounded(t), Options{})
			if !Refused(err) || !strings.Contains(err.Error(), "new passcode") || factor.prompts != 1 {
				t.Errorf("%d prompts gave %v", factor.prompts, err)
			}
		}
	})
}

func TestATokenThatCannotBeCachedGivesOneSession(t *testing.T) {
	if ranInChild(t, "SF_TEMPORARY_CREDENTIAL_CACHE_DIR=", "XDG_CACHE_DIR=", "HOME=") {
		return
	}
	factor := newSecondFactor(t, "cached")
	ids, errs := openEight(t, dialerFor(t, secondFactorLogin(t, "123456")))
	if len(ids) != 1 || errs != nil || factor.prompts != 1 {
		t.Errorf("%d prompts, sessions %v, errors %v", factor.prompts, ids, errs)
	}
}

func TestABrowserThatDoesNotOpenIsTriedOnce(t *testing.T) {
	fakebrowser.Install(t)
	t.Setenv("PATH", t.TempDir())
	account := newFakeAccount(t)
	var prompts atomic.Int64
	account.mux.HandleFunc(signOnPath, func(w http.ResponseWriter, _ *http.Request) {
		prompts.Add(1)
		_, _ = io.WriteString(w, `{"success":true,"data":{"ssoUrl":"https://127.0.0.1/sso","proofKey":"k"}}`)
	})
	_, errs := openEight(t, dialerFor(t, envfile.Login{Account: "a", User: t.Name(), Authenticator: "externalbrowser"}))
	if len(errs) != 8 || !Refused(errs[0]) || prompts.Load() != 1 {
		t.Errorf("%d prompts gave %v", prompts.Load(), errs[:1])
	}
}
