// Package version says which version of Trouve a program was built from.
package version

import "runtime/debug"

// String returns the version that the Go toolchain stamped into the program: a
// tag, a pseudo-version that names the commit, or "(devel)".
func String() string {
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		return info.Main.Version
	}
	return "(devel)"
}
