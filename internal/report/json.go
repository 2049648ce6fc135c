package report

import (
	"bufio"
	"bytes"
	"encoding/json"
	"io"
	"strings"

	"github.com/recheck/recheck/internal/format/strictjson"
	"github.com/recheck/recheck/internal/text/lazyregexp"
	"github.com/recheck/recheck/internal/text/redact"
)

// JSON prints a result for programs.
func JSON[T any](w io.Writer, result T) error {
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	if err := encoder.Encode(result); err != nil {
		return err
	}
	return writeRedacted(w, text.String())
}

var jsonString = lazyregexp.New(`"(?:[^"\\]|\\.)*"`)

// writeRedacted takes the credentials out of each string of an indented JSON text.
func writeRedacted(w io.Writer, text string) error {
	out := bufio.NewWriter(w)
	for line := range strings.Lines(text) {
		if redact.MayHoldCredentials(line) {
			line = jsonString().ReplaceAllStringFunc(line, func(quoted string) string {
				plain := string(strictjson.AppendText(nil, []byte(quoted)))
				if safe := redact.Credentials(plain); safe != plain {
					return string(strictjson.AppendQuoted(nil, []byte(safe)))
				}
				return quoted
			})
		}
		_, _ = out.WriteString(line) // Flush repeats the error.
	}
	return out.Flush()
}
