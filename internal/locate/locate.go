// Package locate finds the server that has a sandbox's folder open. Unlike the
// sandbox itself it needs no cgo, so any program can use one that is running.
package locate

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"time"
)

// Pattern is the route at which a server confirms that it published a key. The
// address alone proves nothing: a crash leaves it in the folder, and another
// program may then get the same port.
const Pattern = "GET /sandbox/{key}"

// ErrNotRunning is wrapped by the error for a folder that no server has open.
var ErrNotRunning = errors.New("no sandbox is running")

// client uses no proxy, because the server is on this machine. It keeps its
// connection open for a moment, because every step's login locates the server again.
var client = &http.Client{Transport: &http.Transport{IdleConnTimeout: time.Second}, Timeout: 10 * time.Second}

func addressFile(dir string) string { return filepath.Join(dir, "address") }

// Address returns the host and port of the server that has dir open. If there is
// none, its error wraps [ErrNotRunning].
func Address(ctx context.Context, dir string) (string, error) {
	data, readErr := os.ReadFile(addressFile(dir))
	address, key, _ := strings.Cut(strings.TrimSpace(string(data)), " ")
	if readErr == nil && confirms(ctx, address, key) {
		return address, nil
	}
	if err := ctx.Err(); err != nil {
		return "", err
	}
	return "", fmt.Errorf("%w in %s: start one with `trouve sandbox serve --dir %[2]s`", ErrNotRunning, dir)
}

// confirms reports whether the server at address is the one that published key.
func confirms(ctx context.Context, address, key string) bool {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, "http://"+address+"/sandbox/"+key, nil)
	if err != nil {
		return false
	}
	response, err := client.Do(request)
	if err != nil {
		return false
	}
	_ = response.Body.Close() // only the status matters
	return response.StatusCode == http.StatusNoContent
}

// NewKey returns a key for [Publish]. Its server answers [Pattern] with 204 No
// Content for that key alone.
func NewKey() string { return rand.Text() }

// Publish records the address of the server that has dir open.
func Publish(dir, address, key string) error {
	return os.WriteFile(addressFile(dir), []byte(address+" "+key+"\n"), 0o600)
}

// Withdraw undoes [Publish].
func Withdraw(dir string) error { return os.Remove(addressFile(dir)) }
