package format

import (
	"slices"
	"strings"
)

var registered []*Format

// Register adds formats. A format's package calls it from init.
func Register(formats ...*Format) {
	registered = append(registered, formats...)
	slices.SortFunc(registered, func(a, b *Format) int { return strings.Compare(a.Name, b.Name) })
}

// Registered lists the formats that are linked in, by name. Package all makes sure that is all of them.
func Registered() []*Format { return registered }
