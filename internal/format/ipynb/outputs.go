package ipynb

import (
	"path"
	"strings"

	"github.com/recheck/recheck/internal/format/strictjson"
	"github.com/recheck/recheck/internal/text/charset"
)

// IsNotebook reports whether a file's name is that of a notebook.
func IsNotebook(name string) bool { return strings.EqualFold(path.Ext(name), ".ipynb") }

// WithoutOutputs returns a notebook with each cell's list of outputs emptied, and whether there were any.
// Everything else is kept as it is written.
func WithoutOutputs(saved []byte) (cleared []byte, hadOutputs bool, err error) {
	text, _, err := charset.Decode(saved)
	if err != nil {
		return nil, false, err
	}
	j := joiner{text: text}
	j.s.ResetBytes(text, strictjson.Options{NaN: true})
	err = j.eachOutputs(func() error {
		j.joined = append(append(j.joined, text[j.copied:j.s.Mark().Offset]...), " []"...)
		err := j.elements(func() error {
			hadOutputs = true
			return j.s.Skip()
		})
		j.copied = j.s.Mark().Offset
		return err
	})
	if err != nil {
		return nil, false, err
	}
	return append(j.joined, text[j.copied:]...), hadOutputs, j.s.End()
}
