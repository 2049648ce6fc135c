package report

import (
	"io"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// JSON writes a result, indented, with its keys in a fixed order.
// Bytes that are not UTF-8, as a command may print, become U+FFFD.
func JSON[T any](w io.Writer, result T) error {
	text, err := json.Marshal(result, json.Deterministic(true), jsontext.WithIndent("  "), jsontext.AllowInvalidUTF8(true))
	if err != nil {
		return err
	}
	_, err = w.Write(append(text, '\n'))
	return err
}
