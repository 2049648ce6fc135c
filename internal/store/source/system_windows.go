package source

import (
	"path/filepath"
	"strings"
)

// isOurs is false, which leaves Windows's rules of ownership to git.
func isOurs(string) bool { return false }

// isPlainName reports whether the system takes name for just that name, and
// not for a path, a device, a stream or the same name without its last dot.
func isPlainName(name string) bool {
	return filepath.IsLocal(name) && !strings.ContainsAny(name, `\:*?"<>|`) && strings.TrimRight(name, ". ") == name
}

const symlinkHint = "turn on Developer Mode, which lets Windows make symlinks"
