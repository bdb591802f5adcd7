package snowflake

import (
	"net"
	"net/http"
	"sync/atomic"
	"time"
)

// The paths of the requests that get special treatment.
const (
	signOnPath = "/session/authenticator-request"
	abortPath  = "/queries/v1/abort-request"
	logoutPath = "/session"
)

// All sessions share two pools of connections, which spares each login a TLS
// handshake. The driver sends aborts and logouts with no deadline, so their pool
// has one.
var (
	mainTransport    http.RoundTripper = newHTTPTransport(0)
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

// transport carries the requests of one session.
//
// The driver cannot be asked whether it has a cached token, or be told not to
// prompt. So the transport stops the request with which a prompt would begin.
type transport struct {
	mayPrompt     bool
	blockedPrompt atomic.Bool
}

func (t *transport) RoundTrip(request *http.Request) (*http.Response, error) {
	switch request.URL.Path {
	case abortPath, logoutPath:
		return cleanupTransport.RoundTrip(request)
	case signOnPath:
		if !t.mayPrompt {
			t.blockedPrompt.Store(true)
			return nil, errPromptNeeded
		}
	}
	return mainTransport.RoundTrip(request)
}
