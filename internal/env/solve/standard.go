package solve

import (
	"slices"
	"strings"
)

// IsStandardModule reports whether some version of Python comes with a top-level module.
func IsStandardModule(name string) bool { return slices.Contains(strings.Fields(stdlib), name) }
