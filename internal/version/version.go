// Package version names the build.
package version

import "runtime/debug"

// release is set by the linker in release builds.
var release string

// String returns the release or, in any other build, the version that Go recorded.
func String() string {
	if info, ok := debug.ReadBuildInfo(); ok && release == "" {
		return info.Main.Version
	}
	return release
}
