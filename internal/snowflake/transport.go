package snowflake

import (
	"encoding/json"
	"fmt"
	"net"
	"net/http"
	"sync/atomic"
	"time"

	"github.com/trouve-sql/trouve/internal/config/envfile"
)

// The paths of the requests that get special treatment.
const (
	loginPath  = "/session/v1/login-request"
	signOnPath = "/session/authenticator-request"
	abortPath  = "/queries/v1/abort-request"
	logoutPath = "/session"
)

// All sessions share two pools of connections, which spares each login a TLS
// handshake. The driver sends aborts and logouts with no deadline, so their pool
// has one.
var (
	mainTransport    http.RoundTripper = limitReplies{newHTTPTransport(0)}
	cleanupTransport http.RoundTripper = newHTTPTransport(5 * time.Second)
)

func newHTTPTransport(responseTimeout time.Duration) *http.Transport {
	return &http.Transport{
		Proxy:                 http.ProxyFromEnvironment,
		DialContext:           (&net.Dialer{Timeout: 15 * time.Second}).DialContext,
		TLSHandshakeTimeout:   15 * time.Second,
		ResponseHeaderTimeout: responseTimeout,
		MaxIdleConnsPerHost:   64,
		IdleConnTimeout:       30 * time.Second,
	}
}

// transport carries the requests of one session, and learns from them what the
// driver does not tell.
type transport struct {
	// The driver cannot be asked whether it has a cached token, or be told not to
	// prompt. So if silencedAuthenticator is set, the transport stops the request
	// with which that authenticator's prompt begins, and sets blockedPrompt.
	silencedAuthenticator string
	blockedPrompt         atomic.Bool

	last atomic.Pointer[exchange]
}

// exchange is how one request went.
type exchange struct {
	host, path string
	status     int // 0 if there was no response
}

func (e *exchange) statusText() string {
	return fmt.Sprintf("HTTP %d %s", e.status, http.StatusText(e.status))
}

func (t *transport) RoundTrip(request *http.Request) (*http.Response, error) {
	if request.URL.Path == abortPath || request.URL.Path == logoutPath {
		return cleanupTransport.RoundTrip(request)
	}
	if beginsPrompt(request, t.silencedAuthenticator) {
		t.blockedPrompt.Store(true)
		return nil, errPromptNeeded
	}

	response, err := mainTransport.RoundTrip(request)
	outcome := &exchange{host: request.URL.Hostname(), path: request.URL.Path}
	if err == nil {
		outcome.status = response.StatusCode
	}
	t.last.Store(outcome)
	return response, err
}

// beginsPrompt reports whether a request would make an authenticator prompt.
func beginsPrompt(request *http.Request, authenticator string) bool {
	switch authenticator {
	case envfile.AuthBrowser:
		return request.URL.Path == signOnPath
	case envfile.AuthSecondFactor:
		return request.URL.Path == loginPath && !carriesToken(request)
	default:
		return false
	}
}

// carriesToken reports whether a login request holds a cached token.
func carriesToken(request *http.Request) bool {
	if request.GetBody == nil {
		return false
	}
	body, err := request.GetBody()
	if err != nil {
		return false
	}
	defer func() { _ = body.Close() }()
	var login struct{ Data struct{ Token string } }
	return json.NewDecoder(body).Decode(&login) == nil && login.Data.Token != ""
}
