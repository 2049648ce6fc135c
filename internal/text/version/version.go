// Package version says which build of recheck this is.
package version

import (
	"cmp"
	"runtime/debug"
	"strings"
)

// release is set by the linker in packaged builds.
var release string

// Number is the release, such as 1.2.0; else the module version that Go recorded; else "devel".
func Number() string {
	recorded := ""
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "(devel)" {
		recorded = info.Main.Version
	}
	return strings.TrimPrefix(cmp.Or(release, recorded, "devel"), "v")
}

// Commit is the commit that was built and whether it had changes, if Go recorded one.
func Commit() (sha string, modified bool) {
	info, ok := debug.ReadBuildInfo()
	if !ok {
		return "", false
	}
	for _, setting := range info.Settings {
		switch setting.Key {
		case "vcs.revision":
			sha = setting.Value
		case "vcs.modified":
			modified = setting.Value == "true"
		}
	}
	return sha, modified
}
