package typed

import (
	"bytes"
	"fmt"
	"io"
	"slices"

	"github.com/recheck/recheck/internal/format"
	"github.com/recheck/recheck/internal/rule/selector"
)

// Cells is the Editor of an array whose numbers can be changed where they lie.
type Cells struct {
	// Path leads to the array in the view, First is the index there of the first cell, and Field names the array.
	Path  selector.Path
	First int
	Field string

	// Content holds Count numbers of a Type, each at its Offset.
	Content []byte
	Count   int
	Type    Number
	Offset  func(i int) int
	// IsMissing, if set, reports whether a cell with these bytes holds no value.
	IsMissing func(i int, cell []byte) bool
	// Index, if set, gives the place in the array of cells that do not follow each other there.
	Index func(i int) int
	// Store writes the whole file around the changed content. If it is nil, the content is the file.
	Store func(changed io.Writer, content io.Reader) error
}

// Every returns the Offset of cells that start at a place, and lie so many bytes apart.
func Every(start, step int) func(int) int { return func(i int) int { return start + i*step } }

// Len implements format.Editor.
func (c *Cells) Len() int { return c.Count }

// Number implements format.Editor.
func (c *Cells) Number(i int) (format.Number, bool) {
	cell := c.Content[c.Offset(i):][:c.Type.Size]
	text, isFinite := c.Type.Spell(cell)
	index := c.First + i
	if c.Index != nil {
		index = c.Index(i)
	}
	at := append(slices.Clip(c.Path), selector.Item(index))
	return format.Number{At: at.String(), Field: c.Field, Text: text}, isFinite && (c.IsMissing == nil || !c.IsMissing(i, cell))
}

// Write implements format.Editor.
func (c *Cells) Write(changed io.Writer, i int, text string) error {
	at := c.Offset(i)
	cell := bytes.Clone(c.Content[at:][:c.Type.Size])
	if err := c.Type.Set(cell, text); err != nil {
		return err
	}
	if c.IsMissing != nil && c.IsMissing(i, cell) {
		return fmt.Errorf("the type %s takes %.40s for a missing value", c.Type, text)
	}
	content := Spliced(c.Content, at, len(cell), bytes.NewReader(cell))
	if c.Store != nil {
		return c.Store(changed, content)
	}
	_, err := io.Copy(changed, content)
	return err
}

// Spliced reads content with a replacement for so many bytes at an offset.
func Spliced(content []byte, at, size int, replacement io.Reader) io.Reader {
	return io.MultiReader(bytes.NewReader(content[:at]), replacement, bytes.NewReader(content[at+size:]))
}
