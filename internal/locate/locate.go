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

// Pattern is the route at which a server confirms that it is the one which
// published a key. A crash leaves the address behind, and its port may be reused.
const Pattern = "GET /sandbox/{key}"

// ErrNotRunning is wrapped by the error for a folder that no server has open.
var ErrNotRunning = errors.New("no sandbox is running")

// client asks without a proxy. Each step's login asks, so it keeps its connection a while.
var client = &http.Client{Transport: &http.Transport{IdleConnTimeout: time.Second}, Timeout: 10 * time.Second}

func file(dir string) string { return filepath.Join(dir, "address") }

// Address returns the host and port of the live server of dir.
func Address(ctx context.Context, dir string) (string, error) {
	data, err := os.ReadFile(file(dir))
	if address, key, _ := strings.Cut(strings.TrimSpace(string(data)), " "); err == nil && confirms(ctx, address, key) {
		return address, nil
	}
	if err := ctx.Err(); err != nil {
		return "", err
	}
	return "", fmt.Errorf("%w in %s: start one with `trouve sandbox serve --dir %[2]s`", ErrNotRunning, dir)
}

func confirms(ctx context.Context, address, key string) bool {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, "http://"+address+"/sandbox/"+key, nil)
	if err != nil {
		return false
	}
	response, err := client.Do(request)
	return err == nil && response.Body.Close() == nil && response.StatusCode == http.StatusNoContent
}

// NewKey returns a key for [Publish]. Its server answers [Pattern] with 204 No
// Content for that key alone.
func NewKey() string { return rand.Text() }

// Publish records the address of the server that has dir open.
func Publish(dir, address, key string) error {
	return os.WriteFile(file(dir), []byte(address+" "+key+"\n"), 0o600)
}

// Withdraw undoes [Publish].
func Withdraw(dir string) error { return os.Remove(file(dir)) }
