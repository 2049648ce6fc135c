package ipynb

import (
	"encoding/json"
	"maps"
	"net/url"
	"path"
	"slices"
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
		start := j.s.Mark().Offset
		err := j.elements(func() error {
			hadOutputs = true
			return j.s.Skip()
		})
		j.joined, j.copied = append(append(j.joined, text[j.copied:start]...), " []"...), j.s.Mark().Offset
		return err
	})
	if err != nil {
		return nil, false, err
	}
	return append(j.joined, text[j.copied:]...), hadOutputs, j.s.End()
}

// Code returns the source of a notebook's cells of code. It is empty for a file that is no notebook.
func Code(saved []byte) string { return sourceOf(saved, "code") }

// Markdown returns that of its cells of text. Pictures that were pasted there become data addresses.
func Markdown(saved []byte) string { return sourceOf(saved, "markdown") }

func sourceOf(saved []byte, kind string) string {
	var book struct {
		Cells []struct {
			Type   string          `json:"cell_type"`
			Source json.RawMessage `json:"source"`
			// Attachments has the pictures that were pasted in, by their names and media types.
			Attachments map[string]map[string]json.RawMessage `json:"attachments"`
		} `json:"cells"`
	}
	cleared, _, _ := WithoutOutputs(saved) // An output may hold NaN, which package json refuses.
	_ = json.Unmarshal(cleared, &book)
	var code strings.Builder
	for _, cell := range book.Cells {
		if cell.Type != kind {
			continue
		}
		source := joined(cell.Source)
		for name, forms := range cell.Attachments {
			for _, media := range slices.Sorted(maps.Keys(forms)) {
				address := "data:" + media + ";base64," + strings.Join(strings.Fields(joined(forms[media])), "")
				source = strings.NewReplacer("attachment:"+name, address, "attachment:"+url.PathEscape(name), address).Replace(source)
			}
		}
		code.WriteString(source)
	}
	return code.String()
}

// Printed returns the plain text of a notebook's outputs. It is empty if one holds NaN.
func Printed(saved []byte) string {
	var book struct {
		Cells []struct {
			Outputs []struct {
				Text json.RawMessage            `json:"text"`
				Data map[string]json.RawMessage `json:"data"`
			} `json:"outputs"`
		} `json:"cells"`
	}
	_ = json.Unmarshal(saved, &book)
	var printed strings.Builder
	for _, cell := range book.Cells {
		for _, output := range cell.Outputs {
			printed.WriteString(joined(output.Text) + joined(output.Data["text/plain"]))
		}
	}
	return printed.String()
}

// joined reads a text that is stored whole or in lines, and ends it with a newline. It returns "" for anything else.
func joined(stored json.RawMessage) string {
	lines := make([]string, 1)
	if json.Unmarshal(stored, &lines[0]) != nil && json.Unmarshal(stored, &lines) != nil {
		return ""
	}
	return strings.Join(lines, "") + "\n"
}
