package parquet

import (
	"encoding/base64"
	"encoding/json"
	"errors"
	"io"
	"slices"
	"strings"

	spec "github.com/parquet-go/parquet-go/format"

	"github.com/recheck/recheck/internal/format"
	"github.com/recheck/recheck/internal/format/strictjson"
	"github.com/recheck/recheck/internal/format/typed"
)

const arrowKey, pandasKey = "ARROW:schema", "pandas"

// writerKeys hold only the name or the version of the program that wrote the file.
var writerKeys = []string{"org.apache.spark.version", "writer.model.name", "parquet.avro.version"}

// writeMetadata writes the file's keys and values, and under "fields" what is known of a field beyond its Parquet type.
func (t *table) writeMetadata(w *typed.Writer) error {
	pairs := slices.Clone(t.footer.KeyValueMetadata)
	var notes []fieldNote
	if i := slices.IndexFunc(pairs, func(p spec.KeyValue) bool { return p.Key == arrowKey }); i >= 0 {
		// A schema that cannot be read stays among the pairs, and is compared as text.
		message, err := base64.StdEncoding.DecodeString(pairs[i].Value)
		if schema, ok := readArrowSchema(message); ok && err == nil {
			pairs, notes = append(slices.Delete(pairs, i, i+1), schema.metadata...), schema.notes
		}
	}
	w.Key("metadata")
	writePairs(w, pairs)
	for i, leaf := range t.root.leaves {
		note := fieldNote{name: leaf.name}
		for _, group := range t.footer.RowGroups {
			note.metadata = append(note.metadata, group.Columns[i].MetaData.KeyValueMetadata...)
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

func writePairs(w *typed.Writer, pairs []spec.KeyValue) {
	// Of two values for one key, the first stays first.
	slices.SortStableFunc(pairs, func(a, b spec.KeyValue) int { return strings.Compare(a.Key, b.Key) })
	names := typed.Names{}
	w.Begin('{')
	for _, pair := range slices.Compact(pairs) {
		if slices.Contains(writerKeys, pair.Key) {
			continue
		}
		w.Key(names.Distinct(pair.Key))
		if layout, ok := pandasLayout(pair); ok {
			w.JSON(layout)
		} else {
			w.String(pair.Value)
		}
	}
	w.End('}')
}

// pandasLayout returns pandas' description of its frame without the versions in it. The rest matters, such as a RangeIndex.
func pandasLayout(pair spec.KeyValue) (string, bool) {
	if pair.Key != pandasKey {
		return "", false
	}
	var members map[string]json.RawMessage
	_, err := strictjson.Canonical([]byte(pair.Value), strictjson.Options{MaxDepth: maxNesting})
	if err != nil || json.Unmarshal([]byte(pair.Value), &members) != nil {
		return "", false
	}
	delete(members, "creator")
	delete(members, "pandas_version")
	layout, err := json.Marshal(members)
	return string(layout), err == nil
}

func (t *table) writeNote(w *typed.Writer, note fieldNote) error {
	w.Begin('{')
	defer w.End('}')
	if note.arrowType != "" {
		w.Key("type").String(note.arrowType)
	}
	if len(note.metadata) > 0 {
		writePairs(w.Key("metadata"), note.metadata)
	}
	if !note.ordered {
		return nil
	}
	if note.leaf >= len(t.root.leaves) {
		return format.Syntaxf("the Parquet file's Arrow schema has more fields than the file")
	}
	return t.writeCategories(w.Key("ordered_categories"), t.root.leaves[note.leaf])
}

// writeCategories writes the order of an ordered factor's levels, which only its dictionaries hold.
func (t *table) writeCategories(w *typed.Writer, leaf *field) error {
	room, seen := &pageRoom{}, map[string]bool{}
	defer room.close()
	w.Begin('[')
	defer w.End(']')
	for group := range t.footer.RowGroups {
		c := t.chunk(group, leaf, room)
		if _, err := c.next(); err != nil && !errors.Is(err, io.EOF) {
			return err
		}
		for i := 0; c.dictionary != nil && i < c.dictionary.count; i++ {
			if value := c.dictionary.at(i); !seen[string(value)] {
				seen[string(value)] = true
				leaf.write(w, value)
			}
		}
	}
	return nil
}
