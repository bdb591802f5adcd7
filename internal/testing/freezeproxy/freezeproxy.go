// Package freezeproxy is a TCP proxy for tests that can make a server hang: while
// it is frozen no bytes pass and nothing closes, as when a network drops packets.
package freezeproxy

import (
	"context"
	"net"
	"sync"
	"testing"
)

// Proxy forwards connections to one server until its test ends.
type Proxy struct {
	listener net.Listener
	target   string

	mu          sync.Mutex
	connections int             // how many have been accepted
	frozenBelow int             // those whose number is lower are frozen
	freezeNew   bool            // later ones are frozen too
	thawed      chan struct{}   // Thaw closes and replaces it
	ctx         context.Context // ends with the test
}

// Start returns a proxy for the server at a loopback address.
func Start(t testing.TB, target string) *Proxy {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	// The test's own context would end before the cleanups that still need the proxy.
	ctx, cancel := context.WithCancel(context.WithoutCancel(t.Context()))
	t.Cleanup(func() {
		cancel()
		_ = listener.Close()
	})
	p := &Proxy{listener: listener, target: target, thawed: make(chan struct{}), ctx: ctx}
	go p.accept()
	return p
}

// Addr returns the host:port to use in place of the server's.
func (p *Proxy) Addr() string { return p.listener.Addr().String() }

// Freeze holds back the bytes of every connection, including later ones.
func (p *Proxy) Freeze() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.freezeNew = true
}

// FreezeExisting holds back the bytes of the connections that are open now.
// Later ones work, as after a failover.
func (p *Proxy) FreezeExisting() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.frozenBelow = p.connections
}

// Thaw delivers what was held back, and lets bytes pass again.
func (p *Proxy) Thaw() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.frozenBelow, p.freezeNew = 0, false
	close(p.thawed)
	p.thawed = make(chan struct{})
}

func (p *Proxy) accept() {
	for {
		client, err := p.listener.Accept()
		if err != nil {
			return
		}
		p.mu.Lock()
		number := p.connections
		p.connections++
		p.mu.Unlock()
		go p.serve(client, number)
	}
}

func (p *Proxy) serve(client net.Conn, number int) {
	server, err := new(net.Dialer).DialContext(p.ctx, "tcp", p.target)
	if err != nil {
		_ = client.Close()
		return
	}
	ctx, hangUp := context.WithCancel(p.ctx)
	context.AfterFunc(ctx, func() {
		_ = client.Close()
		_ = server.Close()
	})
	go func() {
		defer hangUp()
		p.forward(client, server, number)
	}()
	defer hangUp()
	p.forward(server, client, number)
}

// forward copies bytes until either side closes. The end of the stream waits for
// a thaw as bytes do, so that the other side does not learn of it early.
func (p *Proxy) forward(to, from net.Conn, number int) {
	buffer := make([]byte, 32<<10)
	for {
		n, readErr := from.Read(buffer)
		p.waitWhileFrozen(number)
		_, writeErr := to.Write(buffer[:n])
		if readErr != nil || writeErr != nil {
			return
		}
	}
}

func (p *Proxy) waitWhileFrozen(number int) {
	p.mu.Lock()
	frozen := p.freezeNew || number < p.frozenBelow
	thawed := p.thawed
	p.mu.Unlock()
	if !frozen {
		return
	}
	select {
	case <-thawed:
	case <-p.ctx.Done():
	}
}
