// Package limits states how much input Trouve accepts. The manual's page on
// limits lists the same figures.
package limits

const (
	// Trouves is the most Trouves in a request, and the most steps in a plan.
	Trouves = 100_000
	// MessageBytes is the size of the largest gRPC message, in either direction.
	MessageBytes = 256 << 20
	// SQLBytes is the most SQL in one query, which is Snowflake's own cap on a
	// definition.
	SQLBytes = 1 << 20
	// MacroDepth is how deep {% if %} blocks may nest.
	MacroDepth = 32
	// YAMLDepth is how deep YAML collections may nest.
	YAMLDepth = 32
	// YAMLNodes is the most values in one YAML document once its aliases are
	// expanded.
	YAMLNodes = 100_000
	// RunIDLength is the most characters in a run id.
	RunIDLength = 200
	// Threads is the most steps of one run that may be in flight.
	Threads = 256
)
