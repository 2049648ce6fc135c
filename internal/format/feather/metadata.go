package feather

import (
	"encoding/json"
	"slices"

	"github.com/recheck/recheck/internal/format/arrow"
	"github.com/recheck/recheck/internal/text/lazyregexp"
)

// rVersion is the start of the attributes that R serializes, up to the release of R that did so.
var rVersion = lazyregexp.New(`^(A\n[23]\n)\d+\n`)

// withoutReleases takes from a table's metadata what changes with the release of R or pandas, though the table does not.
func withoutReleases(metadata []arrow.Pair) []arrow.Pair {
	metadata = slices.Clone(metadata)
	for i, pair := range metadata {
		switch pair.Key {
		case "r":
			metadata[i].Value = rVersion().ReplaceAllString(pair.Value, "$1")
		case "pandas":
			metadata[i].Value = withoutMemoryTypes(pair.Value)
		}
	}
	return metadata
}

// withoutMemoryTypes keeps of pandas' description the frame's index, its attributes and the names of its columns' levels.
// The rest repeats the schema, and says which of its types pandas held each column in.
func withoutMemoryTypes(description string) string {
	var kept struct {
		Index  []json.RawMessage `json:"index_columns"`
		Levels []struct {
			Name json.RawMessage `json:"name"`
		} `json:"column_indexes"`
		Attributes map[string]json.RawMessage `json:"attributes,omitempty"`
	}
	if json.Unmarshal([]byte(description), &kept) != nil || kept.Index == nil {
		return description
	}
	text, _ := json.Marshal(kept) // All of it was JSON.
	return string(text)
}
