package parquet

import (
	"fmt"

	"github.com/recheck/recheck/internal/format/arrow"
	"github.com/recheck/recheck/internal/format/typed"
)

// An arrowSchema is what Arrow's copy of the schema adds to Parquet's. The copy cannot be
// compared by its bytes, since it holds the writer's version and its layout varies.
type arrowSchema struct {
	metadata []arrow.Pair
	notes    []fieldNote
	// leaves counts those that have been met, and names the bytes of their paths.
	leaves, names int
	isUnknown     bool
}

// A fieldNote is what Parquet's types do not say of a field.
type fieldNote struct {
	name string
	// arrowType is a time zone, a unit or a size.
	arrowType string
	metadata  []arrow.Pair
	// factor is set if the field is one, whose values are in this leaf.
	factor *arrow.Dictionary
	leaf   int
}

func readArrowSchema(message []byte) (arrowSchema, bool) {
	b, header := arrow.Message(message, arrow.SchemaMessage)
	read := b.Schema(header)
	s := arrowSchema{metadata: read.Metadata, isUnknown: b.Bad}
	s.note(read.Fields, "")
	return s, !s.isUnknown
}

func (s *arrowSchema) note(fields []*arrow.Field, prefix string) {
	for _, f := range fields {
		if s.isUnknown {
			return
		}
		note := fieldNote{name: prefix + f.Name, metadata: f.Metadata, factor: f.Dictionary, leaf: s.leaves}
		s.names += len(note.name)
		switch {
		case f.Kind == arrow.Interval, f.Kind == arrow.Union, f.Kind > arrow.LargeListView, s.names > typed.MaxPart:
			s.isUnknown = true
		case f.Kind == arrow.Timestamp && f.Zone != "" && f.Zone != "UTC":
			note.arrowType = "timestamp in " + f.Zone
		case f.Kind == arrow.Duration:
			note.arrowType = "duration[" + f.Unit + "]"
		case f.Kind == arrow.FixedList:
			note.arrowType = fmt.Sprintf("list of %d", f.Size)
		}
		if note.arrowType != "" || note.factor != nil || len(note.metadata) > 0 {
			s.notes = append(s.notes, note)
		}
		if len(f.Children) == 0 {
			s.leaves++
		}
		s.note(f.Children, note.name+".")
	}
}
