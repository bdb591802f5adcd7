package snowflake

import (
	"maps"
	"strings"
)

const rowLimitParameter = "ROWS_PER_RESULTSET"

// defaultParameters override the account's and the Snowflake user's settings. An
// environment's session_parameters override them in turn.
var defaultParameters = map[string]string{
	"LOCK_TIMEOUT":             "600",
	"CLIENT_TELEMETRY_ENABLED": "false",
	// Without this, a MERGE takes any one of several source rows that match.
	"ERROR_ON_NONDETERMINISTIC_MERGE": "true",
	rowLimitParameter:                 "0",
}

// fixedParameters cannot be overridden, because exactly-once loads rest on them.
var fixedParameters = map[string]string{
	"AUTOCOMMIT":                 "true",
	"TRANSACTION_ABORT_ON_ERROR": "true",
	"ABORT_DETACHED_QUERY":       "true",
}

// sessionParameters returns the parameters of a login, in the driver's form.
func sessionParameters(given map[string]string) map[string]*string {
	parameters := map[string]*string{}
	for _, layer := range []map[string]string{defaultParameters, given, fixedParameters} {
		for name, value := range layer {
			parameters[strings.ToLower(name)] = &value
		}
	}
	return parameters
}

// withoutRowLimit returns the parameters without a limit on the rows of a result.
// A limit silently cuts a result short, and a run would then miss a ledger entry,
// a column or an open transaction.
func withoutRowLimit(given map[string]string) map[string]string {
	parameters := maps.Clone(given)
	maps.DeleteFunc(parameters, func(name, _ string) bool { return strings.EqualFold(name, rowLimitParameter) })
	return parameters
}
