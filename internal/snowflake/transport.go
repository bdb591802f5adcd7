package snowflake

import (
	"bytes"
	"encoding/json"
	"io"
	"net"
	"net/http"
	"sync/atomic"
	"time"
)

// All sessions share two pools of connections, which spares each login a TLS
// handshake. The driver sends aborts and logouts with no deadline, so their pool
// has one.
var (
	statementPool = newPool(0)
	farewellPool  = newPool(5 * time.Second)
)

func newPool(patience time.Duration) *http.Transport {
	return &http.Transport{
		Proxy:                 http.ProxyFromEnvironment,
		DialContext:           (&net.Dialer{Timeout: 15 * time.Second}).DialContext,
		TLSHandshakeTimeout:   15 * time.Second,
		ResponseHeaderTimeout: patience,
		MaxIdleConnsPerHost:   64,
		IdleConnTimeout:       30 * time.Second,
	}
}

// transport carries the requests of one session.
type transport struct {
	// willPrompt says that the login went through a browser and Snowflake gave
	// no token to cache, so that the next login would open a browser again. The
	// driver does not tell.
	willPrompt atomic.Bool
}

func (t *transport) RoundTrip(request *http.Request) (*http.Response, error) {
	switch request.URL.Path {
	case "/queries/v1/abort-request", "/session":
		return farewellPool.RoundTrip(request)
	case "/session/authenticator-request":
		t.willPrompt.Store(true)
	case "/session/v1/login-request":
		if t.willPrompt.Load() {
			return t.browserLogin(request)
		}
	}
	return statementPool.RoundTrip(request)
}

func (t *transport) browserLogin(request *http.Request) (*http.Response, error) {
	response, err := statementPool.RoundTrip(request)
	if err != nil {
		return nil, err
	}
	body, err := io.ReadAll(response.Body)
	_ = response.Body.Close()
	if err != nil {
		return nil, err
	}
	response.Body = io.NopCloser(bytes.NewReader(body))

	var reply struct{ Data struct{ IDToken string } }
	t.willPrompt.Store(json.Unmarshal(body, &reply) != nil || reply.Data.IDToken == "")
	return response, nil
}
