// Package npz presents NumPy's zip of arrays as the JSON {name: array}, with each array as package npy has it.
// An array that npy cannot decode, such as a pickled one, and a part that is no array are compared by their bytes.
package npz

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"strings"

	"github.com/recheck/recheck/internal/format"
	"github.com/recheck/recheck/internal/format/npy"
	"github.com/recheck/recheck/internal/format/typed"
	"github.com/recheck/recheck/internal/format/zipped"
	"github.com/recheck/recheck/internal/rule/selector"
)

const (
	suffix = ".npy"
	// longestHeader is as long as the header of an array of version 1 can be.
	longestHeader = 10 + 1<<16
)

func init() {
	format.Register(&format.Format{
		Name: "npz", Shape: format.Values, NaN: true, Suffixes: []string{".npz"},
		Magic: func(head []byte) bool { return strings.HasSuffix(zipped.FirstName(head), suffix) },
		Open:  typed.Open(write), Edit: typed.Edit(edit),
		Damages: []format.Damage{{Label: "a truncated set of arrays", Keep: format.AllButLastByte}},
	})
}

// keyOf returns a part's key in the view. A part that is no array has a slash added, since no part's name ends in one.
func keyOf(part string) string {
	if name, ok := strings.CutSuffix(part, suffix); ok && !strings.HasSuffix(name, "/") {
		return name
	}
	return part + "/"
}

func write(w *typed.Writer) error {
	z, err := zipped.Open(w.File)
	if err != nil {
		return err
	}
	buffered := bufio.NewReaderSize(nil, longestHeader)
	w.Begin('{')
	for _, part := range z.Names() {
		w.Key(keyOf(part))
		err := z.Read(part, func(r io.Reader) error {
			buffered.Reset(r)
			head, err := buffered.Peek(longestHeader)
			switch {
			case err != nil && !errors.Is(err, io.EOF):
				return err
			case !strings.HasSuffix(part, suffix) || npy.Unsupported(head):
				return w.Digest(buffered)
			}
			return inPart(part, w.Embed(func(out *format.Writer) error { return npy.Write(out, buffered) }))
		})
		if err != nil {
			return err
		}
	}
	w.End('}')
	return nil
}

// inPart says which array is damaged.
func inPart(part string, err error) error {
	if damage, ok := errors.AsType[*format.SyntaxError](err); ok && !strings.HasPrefix(damage.Reason, part) {
		return format.Syntaxf("%s: %s", part, damage.Reason)
	}
	return err
}

func edit(file *typed.File) (format.Editor, error) {
	z, err := zipped.Open(file)
	if err != nil {
		return nil, err
	}
	editors, held := &typed.Editors{}, int64(0)
	for _, part := range z.Names() {
		content, err := z.Load(part)
		if err != nil {
			return nil, err
		}
		if !strings.HasSuffix(part, suffix) || npy.Unsupported(content) {
			continue
		}
		held += int64(len(content))
		if err := typed.CheckPart(held, 1, "the size of the arrays whose values are to be changed"); err != nil {
			return nil, err
		}
		array, err := npy.NewEditor(content)
		if err != nil {
			return nil, inPart(part, err)
		}
		editors.Add(editor{array, z, part})
	}
	return editors, nil
}

// An editor changes one array of the zip.
type editor struct {
	format.Editor
	zip  *zipped.Zip
	part string
}

func (e editor) Number(i int) (format.Number, bool) {
	n, ok := e.Editor.Number(i)
	n.Field = keyOf(e.part)
	n.At = selector.Path{selector.Key(n.Field)}.String() + strings.TrimPrefix(n.At, "$")
	return n, ok
}

func (e editor) Write(changed io.Writer, i int, text string) error {
	var array bytes.Buffer
	if err := e.Editor.Write(&array, i, text); err != nil {
		return err
	}
	return e.zip.Rewrite(changed, e.part, array.Bytes())
}
