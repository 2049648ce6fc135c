// Command genschema writes the list of formats into the policy's schema.
//
// Usage:
//
//	go generate ./schemas
package main

import (
	"encoding/json"
	"fmt"
	"os"
	"regexp"
	"strconv"
	"strings"

	"github.com/recheck/recheck/internal/format/all"
	"github.com/recheck/recheck/internal/format/catalog"
)

func main() {
	if len(os.Args) != 2 {
		fmt.Fprintln(os.Stderr, "usage: genschema FILE")
		os.Exit(2)
	}
	if err := rewrite(os.Args[1]); err != nil {
		fmt.Fprintln(os.Stderr, "genschema:", err)
		os.Exit(1)
	}
}

var definition = regexp.MustCompile(`(?s)\n    "format": \{\n.*?\n    \}`)

// rewrite gives each format a line in each list, so that adding one changes no other line.
func rewrite(path string) error {
	schema, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	var names, entries []string
	for _, f := range all.List() {
		entry, err := json.Marshal(catalog.EntryOf(f))
		if err != nil {
			return err
		}
		names, entries = append(names, strconv.Quote(f.Name)), append(entries, string(entry))
	}
	const between = ",\n        "
	text := fmt.Sprintf(`
    "format": {
      "$comment": "Written by go generate ./schemas",
      "enum": [
        %s
      ],
      "x-formats": [
        %s
      ]
    }`, strings.Join(names, between), strings.Join(entries, between))
	return os.WriteFile(path, definition.ReplaceAllLiteral(schema, []byte(text)), 0o644)
}
