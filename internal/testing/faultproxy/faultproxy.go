// Package faultproxy stands between the Snowflake driver and a sandbox in tests,
// and lets a test see, delay, change or lose any request or reply.
package faultproxy

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"
)

// Proxy forwards to one server until its test ends.
type Proxy struct {
	server   *httptest.Server
	upstream *http.Transport
	target   string
	hook     atomic.Pointer[func(*Call)]
}

// Start returns a proxy for the server at a loopback address.
func Start(t testing.TB, target string) *Proxy {
	p := &Proxy{target: target, upstream: &http.Transport{MaxIdleConnsPerHost: 16}}
	p.Intercept(func(*Call) {})
	p.server = httptest.NewServer(p)
	t.Cleanup(func() {
		p.server.CloseClientConnections()
		p.server.Close()
		p.upstream.CloseIdleConnections()
	})
	return p
}

// Addr returns the host:port to give the driver.
func (p *Proxy) Addr() string { return p.server.Listener.Addr().String() }

// Intercept has hook called, concurrently, for every request from now on. Unless
// the hook says otherwise, the request is then forwarded and its reply delivered.
func (p *Proxy) Intercept(hook func(*Call)) { p.hook.Store(&hook) }

// Call is one request of the driver.
type Call struct {
	Request *http.Request
	Body    []byte
	SQL     string // of a query request, or ""
	Reply   []byte // nil until there is one

	proxy   *Proxy
	dropped bool
}

// IsLogin reports whether the call logs in.
func (c *Call) IsLogin() bool { return c.Request.URL.Path == "/session/v1/login-request" }

// Forward sends the request on and waits for the reply, which it does not yet
// deliver. If the driver hangs up meanwhile, so does the proxy.
func (c *Call) Forward() {
	request := c.Request.Clone(c.Request.Context())
	request.URL.Scheme, request.URL.Host, request.RequestURI = "http", c.proxy.target, ""
	request.Header.Del("Accept-Encoding")
	request.Body, request.ContentLength = io.NopCloser(bytes.NewReader(c.Body)), int64(len(c.Body))
	response, err := c.proxy.upstream.RoundTrip(request)
	if err == nil {
		c.Reply, err = io.ReadAll(response.Body)
		_ = response.Body.Close()
	}
	c.dropped = err != nil
}

// Drop closes the connection with no reply. The driver sends the request again,
// under the same request id.
func (c *Call) Drop() { c.dropped = true }

// Garble replies with nonsense. The driver gives up at once, and its caller
// cannot know what became of the request.
func (c *Call) Garble() { c.Reply = []byte("<html>") }

// Refuse replies with a Snowflake error.
func (c *Call) Refuse(number int, message string) {
	c.Reply = fmt.Appendf(nil, `{"success":false,"code":"%06d","message":%q,"data":{"sqlState":"57014"}}`, number, message)
}

// Rewrite replaces the SQL of a query request.
func (c *Call) Rewrite(sql string) {
	var fields map[string]any
	if json.Unmarshal(c.Body, &fields) == nil {
		fields["sqlText"] = sql
		c.Body, _ = json.Marshal(fields) // what was JSON still is
	}
}

func (p *Proxy) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, err := io.ReadAll(r.Body)
	if err != nil {
		panic(http.ErrAbortHandler)
	}
	var query struct{ SQLText string }
	_ = json.Unmarshal(body, &query) // other requests have no SQL
	call := &Call{Request: r, Body: body, SQL: query.SQLText, proxy: p}

	(*p.hook.Load())(call)
	if call.Reply == nil && !call.dropped {
		call.Forward()
	}
	if call.dropped {
		panic(http.ErrAbortHandler)
	}
	_, _ = w.Write(call.Reply)
}
