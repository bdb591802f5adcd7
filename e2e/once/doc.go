// Package once tests that each load is applied exactly once, whatever happens to
// the executor's process or to its requests.
package once
