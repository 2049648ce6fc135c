// Package catalog tells package policy which formats there are, without linking their decoders.
// It reads them from the policy's schema, where "go generate ./schemas" wrote them.
package catalog

import (
	"encoding/json"
	"sync"

	"github.com/recheck/recheck/internal/format"
	"github.com/recheck/recheck/schemas"
)

// An Entry is what a policy must know of a format. Its fields are those of format.Format.
type Entry struct {
	Name  string       `json:"name"`
	Shape format.Shape `json:"shape"`
	Lines bool         `json:"lines,omitempty"`
	// Columns says that the format has a Column.
	Columns  bool `json:"columns,omitempty"`
	Pictures bool `json:"pictures,omitempty"`
	// DefaultFor holds the suffixes of a format that applies by default.
	DefaultFor []string `json:"default_for,omitempty"`
}

// EntryOf describes a format.
func EntryOf(f *format.Format) Entry {
	e := Entry{Name: f.Name, Shape: f.Shape, Lines: f.Lines, Pictures: f.Pictures, Columns: f.Column != nil}
	if f.Default {
		e.DefaultFor = f.Suffixes
	}
	return e
}

// Entries lists every format, in the order of their names.
var Entries = sync.OnceValue(func() []Entry {
	var schema struct {
		Defs struct {
			Format struct {
				Entries []Entry `json:"x-formats"`
			} `json:"format"`
		} `json:"$defs"`
	}
	if err := json.Unmarshal([]byte(schemas.Policy), &schema); err != nil {
		panic(err) // The schema is part of the binary, and a test reads it.
	}
	return schema.Defs.Format.Entries
})

// Named returns the entry of a name. That of an unknown name has no shape.
func Named[Name ~string](name Name) Entry {
	for _, e := range Entries() {
		if e.Name == string(name) {
			return e
		}
	}
	return Entry{}
}
