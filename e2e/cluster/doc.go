// Package cluster tests executors that share a real PostgreSQL and a real
// Temporal server, while each of those processes is lost in turn.
package cluster
