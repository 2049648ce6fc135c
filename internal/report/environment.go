package report

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/recheck/recheck/internal/env"
)

// Environment describes in one line where a claim's tools came from.
func Environment(e *env.Record) string {
	if e == nil {
		return ""
	}
	var parts []string
	switch {
	case e.Kind == env.KindMachine:
		parts = append(parts, "this machine")
	case e.Kind == env.KindLock && e.Digest != "":
		parts = append(parts, fmt.Sprintf("lock %s (%.19s)", strings.TrimSpace(e.Source+" "+e.Name), e.Digest))
	default:
		parts = append(parts, e.Kind+" "+e.Source)
	}
	if e.Python != "" {
		parts = append(parts, "Python "+e.Python)
	}
	for _, name := range slices.Sorted(maps.Keys(e.Packages)) {
		parts = append(parts, name+" "+e.Packages[name])
	}
	return strings.Join(parts, ", ")
}

// environment leaves out a machine of which there is nothing to say.
func (b *block) environment(e *env.Record) {
	if e != nil && (e.Kind != env.KindMachine || e.Python != "") {
		b.field("environment", Environment(e))
	}
}
