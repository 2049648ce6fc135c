package parquet

import (
	"encoding/base64"
	"slices"

	spec "github.com/parquet-go/parquet-go/format"

	"github.com/recheck/recheck/internal/format"
	"github.com/recheck/recheck/internal/format/arrow"
	"github.com/recheck/recheck/internal/format/typed"
)

const arrowKey = "ARROW:schema"

func pairsOf(stored []spec.KeyValue) (pairs []arrow.Pair) {
	for _, pair := range stored {
		pairs = append(pairs, arrow.Pair{Key: pair.Key, Value: pair.Value})
	}
	return pairs
}

// writeMetadata writes the file's keys and values, and under "fields" what is known of a field beyond its Parquet type.
func (t *table) writeMetadata(w *typed.Writer) error {
	pairs := pairsOf(t.footer.KeyValueMetadata)
	var notes []fieldNote
	if i := slices.IndexFunc(pairs, func(p arrow.Pair) bool { return p.Key == arrowKey }); i >= 0 {
		// A schema that cannot be read stays among the pairs, and is compared as text.
		message, err := base64.StdEncoding.DecodeString(pairs[i].Value)
		if schema, ok := readArrowSchema(message); ok && err == nil {
			pairs, notes = append(slices.Delete(pairs, i, i+1), schema.metadata...), schema.notes
		}
	}
	w.Key("metadata")
	arrow.WritePairs(w, pairs)
	for i, leaf := range t.root.leaves {
		note := fieldNote{name: leaf.name}
		for _, group := range t.footer.RowGroups {
			note.metadata = append(note.metadata, pairsOf(group.Columns[i].MetaData.KeyValueMetadata)...)
		}
		if len(note.metadata) > 0 {
			notes = append(notes, note)
		}
	}
	names := typed.Names{}
	w.Key("fields").Begin('{')
	for _, note := range notes {
		w.Key(names.Distinct(note.name))
		if err := t.writeNote(w, note); err != nil {
			return err
		}
	}
	w.End('}')
	return nil
}

func (t *table) writeNote(w *typed.Writer, note fieldNote) error {
	w.Begin('{')
	defer w.End('}')
	if note.arrowType != "" {
		w.Key("type").String(note.arrowType)
	}
	if len(note.metadata) > 0 {
		arrow.WritePairs(w.Key("metadata"), note.metadata)
	}
	if note.factor == nil {
		return nil
	}
	if note.leaf >= len(t.root.leaves) {
		return format.Syntaxf("the Parquet file's Arrow schema has more fields than the file")
	}
	key := "categories"
	if note.factor.Ordered {
		key = "ordered_categories"
	}
	return t.writeCategories(w.Key(key), t.root.leaves[note.leaf])
}

// writeCategories writes a factor's levels in the order that Arrow gives them, which makes the first a model's baseline.
// That is the order of the dictionaries, and of the values where there are none.
func (t *table) writeCategories(w *typed.Writer, leaf *field) error {
	room, seen, size := &pageRoom{}, map[string]bool{}, int64(0)
	defer room.close()
	w.Begin('[')
	defer w.End(']')
	add := func(list *values) {
		for i := range list.count {
			if value := list.at(i); !seen[string(value)] {
				seen[string(value)], size = true, size+int64(32+len(value))
				leaf.write(w, value)
			}
		}
	}
	for group := range t.footer.RowGroups {
		c, isFirst := t.chunk(group, leaf, room), true
		err := c.eachPage(func(p *page) error {
			if isFirst && c.dictionary != nil {
				add(c.dictionary)
			}
			isFirst = false
			add(&p.values)
			return typed.CheckPart(size, 1, "the list of a factor's levels")
		})
		if err != nil {
			return err
		}
	}
	return nil
}
