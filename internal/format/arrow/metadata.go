package arrow

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/recheck/recheck/internal/format/strictjson"
	"github.com/recheck/recheck/internal/format/typed"
)

// writerKeys hold only the name or the version of the program that wrote the file.
var writerKeys = []string{"org.apache.spark.version", "writer.model.name", "parquet.avro.version"}

// A Pair is an entry of a table's or a field's metadata.
type Pair struct{ Key, Value string }

// WritePairs writes metadata as an object, without the writer's version.
func WritePairs(w *typed.Writer, pairs []Pair) {
	// Of two values for one key, the first stays first.
	slices.SortStableFunc(pairs, func(a, b Pair) int { return strings.Compare(a.Key, b.Key) })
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
func pandasLayout(pair Pair) (string, bool) {
	if pair.Key != "pandas" {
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
