package reason

// The codes of diagnostics about an environments file.
const (
	// InvalidEnvironment says that the environments file cannot be read, has an
	// unknown key or a bad value, or lacks a setting that is needed to connect.
	InvalidEnvironment = "INVALID_ENVIRONMENT"
	// UnknownEnvironment says that the environments file defines no environment of
	// the chosen name.
	UnknownEnvironment = "UNKNOWN_ENVIRONMENT"
)
