package npy

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/recheck/recheck/internal/format"
	"github.com/recheck/recheck/internal/format/typed"
)

// Unsupported reports whether a file that starts with head is an array that this package cannot decode, such as one of objects.
func Unsupported(head []byte) bool {
	_, err := readHeader(bytes.NewReader(head))
	_, damaged := errors.AsType[*format.SyntaxError](err)
	return err != nil && !damaged
}

func edit(_ context.Context, source format.Source) (format.Editor, error) {
	file, err := format.ReadAll(source, typed.MaxPart, "an array whose values are to be changed")
	if err != nil {
		return nil, err
	}
	return NewEditor(file)
}

// NewEditor returns the Editor of a whole array file. It changes integers and floats, and the parts of complex numbers.
func NewEditor(file []byte) (format.Editor, error) {
	r := bytes.NewReader(file)
	h, err := readHeader(r)
	if err != nil {
		return nil, err
	}
	if int64(r.Len()) != h.count*int64(h.size) {
		return nil, format.Syntaxf("the npy data has %d bytes, and its shape needs %d", r.Len(), h.count*int64(h.size))
	}
	e := &editor{header: h, file: file, start: len(file) - r.Len(), parts: 1}
	e.number = typed.Number{Kind: h.kind, Size: h.size, BigEndian: h.big}
	switch {
	case h.kind == 'c':
		e.parts, e.number.Kind, e.number.Size = 2, 'f', h.size/2
	case !strings.ContainsRune("fiu", rune(h.kind)):
		e.parts = 0
	}
	return e, nil
}

type editor struct {
	header
	file   []byte
	number typed.Number
	// start is where the data starts, and parts counts the numbers in an element.
	start, parts int
}

func (e *editor) Len() int { return int(e.count) * e.parts }

// offset returns where a number is stored. Numbers are counted in the view's order, which is row-major.
func (e *editor) offset(i int) int {
	stored := int64(i / e.parts)
	if e.fortran {
		index := stored
		stored = 0
		for _, n := range slices.Backward(e.shape) {
			stored, index = stored*n+index%n, index/n
		}
	}
	return e.start + int(stored)*e.size + i%e.parts*e.number.Size
}

func (e *editor) Number(i int) (format.Number, bool) {
	at := fmt.Sprintf("$.data[%d]", i/e.parts)
	if e.parts > 1 {
		at += fmt.Sprintf("[%d]", i%e.parts)
	}
	text, ok := e.number.Spell(e.file[e.offset(i):])
	return format.Number{At: at, Field: "data", Text: text}, ok
}

func (e *editor) Write(changed io.Writer, i int, text string) error {
	file := bytes.Clone(e.file)
	if err := e.number.Set(file[e.offset(i):], text); err != nil {
		return err
	}
	_, err := changed.Write(file)
	return err
}
