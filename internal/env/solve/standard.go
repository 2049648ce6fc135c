package solve

import (
	"slices"
	"strings"
	"sync"
)

// IsStandardModule reports whether some version of Python comes with a top-level module.
func IsStandardModule(name string) bool { return slices.Contains(standardModules(), name) }

var standardModules = sync.OnceValue(func() []string { return strings.Fields(stdlib) })
