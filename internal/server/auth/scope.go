// Package auth decides which environments a call may use: it checks bearer
// tokens, and carries the scope of the one that matched in the call's context.
package auth

import (
	"context"
	"slices"
)

type scopeKey struct{}

// WithScope returns a context whose call may use only the given environments.
// An empty list allows none.
func WithScope(ctx context.Context, environments []string) context.Context {
	return context.WithValue(ctx, scopeKey{}, environments)
}

// Scope returns the environments that the call is limited to, if it is limited.
// The caller must not change the slice.
func Scope(ctx context.Context) (environments []string, limited bool) {
	environments, limited = ctx.Value(scopeKey{}).([]string)
	return environments, limited
}

// Allows reports whether the call may use the environment. A call with no scope
// may use any.
func Allows(ctx context.Context, environment string) bool {
	environments, limited := Scope(ctx)
	return !limited || slices.Contains(environments, environment)
}
