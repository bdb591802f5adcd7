// Package fakebrowser lets tests log in to a sandbox with
// `authenticator: externalbrowser`. It plays the account's single sign-on and the
// user at the browser. It gives out no token to cache, so all steps of a run
// share one session.
//
// It works on Linux only, and skips the test elsewhere.
package fakebrowser

import (
	"encoding/json"
	"fmt"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/trouve-sql/trouve/internal/testing/faultproxy"
)

// Account is a proxy that adds single sign-on to a sandbox. A fault proxy may
// stand before it or behind it.
type Account struct {
	t         testing.TB
	proxy     *faultproxy.Proxy
	prompts   atomic.Int64
	redirects sync.WaitGroup
}

// Start returns an account that forwards to a loopback address until the test ends.
func Start(t testing.TB, target string) *Account {
	a := &Account{t: t}
	t.Cleanup(a.redirects.Wait)
	a.proxy = faultproxy.Start(t, target)
	a.proxy.Intercept(a.signOn)
	return a
}

// Addr returns the host:port to give the driver.
func (a *Account) Addr() string { return a.proxy.Addr() }

// Prompts returns how often the user has been asked to log in.
func (a *Account) Prompts() int { return int(a.prompts.Load()) }

// Settings returns the keys of an environment that logs in through a browser at
// addr, as a YAML mapping on one line.
func Settings(addr string) string {
	host, port, _ := strings.Cut(addr, ":")
	return fmt.Sprintf("{account: test, user: test, warehouse: test, authenticator: externalbrowser, "+
		"protocol: http, host: %s, port: %s}", host, port)
}

// signOn answers the driver's request for a page to open, and then calls the
// driver back as that page would.
func (a *Account) signOn(call *faultproxy.Call) {
	if call.Request.URL.Path != "/session/authenticator-request" {
		return
	}
	var request struct {
		Data struct {
			Port string `json:"BROWSER_MODE_REDIRECT_PORT"`
		}
	}
	if err := json.Unmarshal(call.Body, &request); err != nil {
		a.t.Errorf("read the request for a sign-on page: %v", err)
		return
	}
	a.prompts.Add(1)
	call.Reply = []byte(`{"success":true,"data":{"ssoUrl":"https://127.0.0.1/sso","proofKey":"k"}}`)
	a.redirects.Go(func() {
		browser := http.Client{Timeout: 30 * time.Second}
		response, err := browser.Get("http://" + net.JoinHostPort("127.0.0.1", request.Data.Port) + "/?token=saml")
		// An error is no failure of the test, which may have killed the driver's process.
		if err == nil {
			_ = response.Body.Close()
		}
	})
}

// Env returns the variables, as NAME=value, with which a child process has a
// display, a browser that opens nothing, and an empty token cache.
func Env(t testing.TB) []string {
	t.Helper()
	if runtime.GOOS != "linux" {
		t.Skip("only on Linux can a test replace the browser and the token cache")
	}
	dir := t.TempDir()
	// The driver refuses a cache that others can read.
	if err := os.Chmod(dir, 0o700); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(filepath.Join(dir, "xdg-open"), []byte("#!/bin/sh\n"), 0o700); err != nil {
		t.Fatal(err)
	}
	return []string{
		"PATH=" + dir + string(os.PathListSeparator) + os.Getenv("PATH"),
		"DISPLAY=:0",
		"SF_TEMPORARY_CREDENTIAL_CACHE_DIR=" + dir,
	}
}

// Install gives this process the variables of [Env] until the test ends. The test
// cannot be parallel, but its subtests can. The driver chose its token cache as
// the process started, so it still looks in the user's, and finds nothing there.
func Install(t testing.TB) {
	t.Helper()
	for _, variable := range Env(t) {
		name, value, _ := strings.Cut(variable, "=")
		t.Setenv(name, value)
	}
}
