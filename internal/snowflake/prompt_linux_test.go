package snowflake

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/trouve-sql/trouve/internal/config/envfile"
	"github.com/trouve-sql/trouve/internal/testing/faultproxy"
)

// browserAccount plays an account that logs in through a browser, and its user.
// It returns a count of the times that the user was asked.
func browserAccount(t *testing.T, cacheable bool) (envfile.Login, *atomic.Int32) {
	bin := t.TempDir()
	must(t, os.WriteFile(filepath.Join(bin, "xdg-open"), []byte("#!/bin/sh\n"), 0o700))
	t.Setenv("PATH", bin)
	t.Setenv("DISPLAY", ":0")

	proxy, login := account(t)
	login.Authenticator, login.User = browserAuthenticator, fmt.Sprint("cacheable-", cacheable)
	var prompts atomic.Int32
	proxy.Intercept(func(c *faultproxy.Call) {
		switch {
		case c.Request.URL.Path == "/session/authenticator-request":
			prompts.Add(1)
			var request struct {
				Data struct {
					Port string `json:"BROWSER_MODE_REDIRECT_PORT"`
				}
			}
			if err := json.Unmarshal(c.Body, &request); err != nil {
				t.Error(err)
			}
			c.Reply = []byte(`{"success":true,"data":{"ssoUrl":"https://127.0.0.1/sso","proofKey":"k"}}`)
			go func() {
				if response, err := http.Get("http://127.0.0.1:" + request.Data.Port + "/?token=saml"); err == nil {
					_ = response.Body.Close()
				}
			}()
		case c.IsLogin():
			c.Body = []byte(strings.NewReplacer("EXTERNALBROWSER", "OAUTH", "ID_TOKEN", "OAUTH").Replace(string(c.Body)))
			if c.Forward(); cacheable {
				c.Reply = []byte(strings.Replace(string(c.Reply), `"data":{`, `"data":{"idToken":"cached",`, 1))
			}
		}
	})
	return login, &prompts
}

func TestEightThreadsPromptOnce(t *testing.T) {
	// The driver picks its token cache as the process starts, so only another
	// process can keep this test out of the user's.
	if os.Getenv("TROUVE_TEST_OWN_CACHE") == "" {
		cache := t.TempDir()
		must(t, os.Chmod(cache, 0o700))
		again := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^"+t.Name()+"$")
		again.Env = append(os.Environ(), "TROUVE_TEST_OWN_CACHE=1", "SF_TEMPORARY_CREDENTIAL_CACHE_DIR="+cache)
		if output, err := again.CombinedOutput(); err != nil {
			t.Fatalf("%v\n%s", err, output)
		}
		return
	}

	for name, cacheable := range map[string]bool{"with a token cache": true, "on one session": false} {
		t.Run(name, func(t *testing.T) {
			login, prompts := browserAccount(t, cacheable)
			dialer := NewDialer(func(context.Context) (envfile.Login, error) { return login, nil })
			defer dialer.Close()

			var threads sync.WaitGroup
			var sessions sync.Map
			for i := range 8 {
				threads.Go(func() {
					role := []string{"", "LOADER"}[i%2]
					session, err := dialer.Open(t.Context(), Options{Role: role, Database: "absent", Schema: "s", Interactive: true})
					if err != nil {
						t.Error(err)
						return
					}
					defer session.Close()
					sessions.Store(session.ID(), true)
					result, err := session.Query(t.Context(), "select current_role() as r")
					if err != nil || (result.Text(0, "r") == "LOADER") != (role != "") {
						t.Errorf("asked for role %q and got %v, %v", role, result, err)
					}
				})
			}
			threads.Wait()

			count := 0
			for range sessions.Range {
				count++
			}
			if prompts.Load() != 1 || dialer.Shared() == cacheable || (count == 8) != cacheable {
				t.Errorf("%d prompts for %d sessions; shared: %v", prompts.Load(), count, dialer.Shared())
			}
		})
	}
}

func TestNoBrowserFailsAtOnce(t *testing.T) {
	login, prompts := browserAccount(t, true)
	_, server := Open(t.Context(), login, Options{})
	for _, name := range []string{"DISPLAY", "WAYLAND_DISPLAY", "BROWSER", "WSL_DISTRO_NAME"} {
		t.Setenv(name, "")
	}
	_, headless := Open(t.Context(), login, Options{Interactive: true})
	for _, err := range []error{server, headless} {
		if !strings.Contains(fmt.Sprint(err), "key pair") || prompts.Load() != 0 {
			t.Errorf("got %v after %d prompts", err, prompts.Load())
		}
	}
}
