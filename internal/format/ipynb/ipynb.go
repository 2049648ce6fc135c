// Package ipynb reads a Jupyter notebook as JSON, with the adjacent outputs of
// one stream joined, since only timing decides where they are split.
// A multiline text is the same as one string and as a list of lines.
package ipynb

import (
	"bytes"
	"context"
	"errors"
	"fmt"

	"github.com/recheck/recheck/internal/format"
	"github.com/recheck/recheck/internal/format/strictjson"
)

// maxNotebook bounds a notebook, which is held in memory.
const maxNotebook = 1 << 30

func init() {
	format.Register(&format.Format{
		Name: "ipynb", Shape: format.Values, Suffixes: []string{".ipynb"}, Default: true, Open: open, Native: true,
		Restyles: []format.Restyle{{Label: "with a stream split", Insert: splitStream}},
	})
}

func open(_ context.Context, file format.Source) (format.View, error) {
	text, err := format.ReadAll(file.Text(), min(maxNotebook, file.MaxBytes), "the notebook")
	if err != nil {
		return nil, err
	}
	options := strictjson.Options{MaxDepth: file.MaxDepth}
	joined, err := Join(text, options)
	if err == nil {
		joined, err = asLines(joined, file.Places, options)
	}
	if _, malformed := errors.AsType[*strictjson.SyntaxError](err); malformed {
		return bytes.NewReader(text), nil // Its reader meets the same fault, at the offset that it has in the file.
	}
	return bytes.NewReader(joined), err
}

// splitStream puts an empty piece before the first stream's output.
func splitStream(view []byte) (at int, text string, ok bool) {
	j := joiner{text: view}
	j.s.ResetBytes(view, strictjson.Options{})
	err := j.eachOutputs(func() error {
		return j.elements(func() error {
			o, err := j.output()
			if o != nil && !ok {
				at, text, ok = int(o.start), fmt.Sprintf(`{"name":%s,"output_type":"stream","text":""},`, strictjson.AppendQuoted(nil, o.name)), true
			}
			return err
		})
	})
	return at, text, ok && err == nil
}
