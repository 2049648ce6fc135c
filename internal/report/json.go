package report

import (
	"encoding/json"
	"io"
)

// JSON writes a result, indented. Bytes that are not UTF-8, as a command may print, become U+FFFD.
func JSON[T any](w io.Writer, result T) error {
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	return encoder.Encode(result)
}
