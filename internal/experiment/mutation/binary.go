package mutation

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"math/rand/v2"
	"slices"

	"github.com/recheck/recheck/internal/files/tree"
	"github.com/recheck/recheck/internal/format"
	"github.com/recheck/recheck/internal/format/all"
)

// loadBinary reads a file that is no text, if its format can write it back. The start of a value is then its index.
func loadBinary(name string, open func() (io.ReadCloser, error)) (*File, error) {
	stored, err := open()
	if err != nil {
		return nil, err
	}
	defer stored.Close()
	f := &File{reopen: open}
	f.compression, f.name = tree.CompressionOf(name)
	f.editor, err = all.Edit(context.Background(), name, stored)
	if errors.Is(err, all.ErrNoEditor) {
		return nil, ErrBinary
	} else if err != nil {
		return nil, fmt.Errorf("it cannot be read: %w", err)
	}
	for _, i := range drawIndices(f.editor) {
		if number, ok := f.editor.Number(i); ok {
			f.values = append(f.values, value{
				kind: kindOf(number.Text, number.Field), start: i, text: number.Text, group: number.Field, name: number.Field, place: number.At,
			})
		}
	}
	if len(f.values) == 0 {
		return nil, ErrNoValues
	}
	return f, nil
}

// drawIndices takes one number from each of many equal parts of a file, and its first and last.
// Where the field changes between two of them it looks closer, so as to find a short array between long ones.
func drawIndices(editor format.Editor) []int {
	const parts = 10_000
	count := editor.Len()
	if count == 0 {
		return nil
	}
	fields := map[int]string{}
	fieldOf := func(i int) string {
		if _, known := fields[i]; !known {
			number, _ := editor.Number(i)
			fields[i] = number.Field
		}
		return fields[i]
	}
	var between func(from, to int)
	between = func(from, to int) {
		if fieldOf(from) != fieldOf(to) && to-from > 1 && len(fields) < 2*parts {
			between(from, (from+to)/2)
			between((from+to)/2, to)
		}
	}
	random, previous := rand.New(rand.NewPCG(0, 0)), 0
	for start, size := 0, 1+count/parts; start < count; start += size {
		next := start + random.IntN(min(size, count-start))
		between(previous, next)
		previous = next
	}
	between(previous, count-1)
	return slices.Sorted(maps.Keys(fields))
}

// errWriting ends a trial of a change as soon as the editor has accepted it.
var errWriting = errors.New("the editor began to write")

type refusingWriter struct{ reached bool }

func (w *refusingWriter) Write([]byte) (int, error) {
	w.reached = true
	return 0, errWriting
}

// unfit says why a binary number's type cannot hold the change. Text holds any.
func (c Change) unfit() error {
	if c.file.editor == nil {
		return nil
	}
	var trial refusingWriter
	if err := c.file.editor.Write(&trial, c.value.start, c.to); !trial.reached {
		return err
	}
	return nil
}
