package npy

import (
	"bufio"
	"bytes"
	"cmp"
	"fmt"
	"io"
	"strings"

	"github.com/recheck/recheck/internal/format"
)

// Decode returns the JSON of a whole array file.
func Decode(file []byte) ([]byte, error) {
	return io.ReadAll(open(format.Source{Reader: bytes.NewReader(file), Exact: true}))
}

func open(file format.Source) format.View {
	return format.Stream(file, func(w *format.Writer) error {
		size, known := file.Size()
		if !known {
			return Write(w, file)
		}
		stored := io.NewSectionReader(file.Stored, 0, size)
		return (&decoder{w: w, source: stored, stored: stored}).writeFile()
	})
}

// Write writes an array file as one value of a view.
func Write(w *format.Writer, file io.Reader) error {
	return (&decoder{w: w, source: file}).writeFile()
}

type decoder struct {
	w      *format.Writer
	source io.Reader
	// stored is the source, if that can be read at any offset.
	stored *io.SectionReader
	room   format.Room
}

// writeFile also writes the arrays that follow the first, as when numpy.save is given one open file many times.
func (d *decoder) writeFile() error {
	if err := d.writeArray(d.source); err != nil {
		return err
	}
	for before, after := `,"more":[`, "}"; ; before, after = "},", "}]}" {
		next, err := io.ReadAll(io.LimitReader(d.source, int64(len(magic))))
		switch {
		case err != nil:
			return err
		case len(next) == 0:
			d.w.Text(after)
			return nil
		case string(next) != magic:
			return format.Syntaxf("trailing bytes follow the npy data")
		}
		d.w.Text(before)
		if err := d.writeArray(io.MultiReader(bytes.NewReader(next), d.source)); err != nil {
			return err
		}
	}
}

// writeArray leaves the array's object open.
func (d *decoder) writeArray(start io.Reader) error {
	h, err := readHeader(start)
	if err != nil {
		return err
	}
	d.w.Text(fmt.Sprintf(`{"dtype":%q,"shape":%s,"data":`, h.descr, strings.ReplaceAll(fmt.Sprint(h.shape), " ", ",")))
	data := io.LimitReader(d.source, h.bytes())
	var stored io.ReaderAt
	if d.stored != nil {
		stored, err = d.passData(h)
		if err != nil {
			return err
		}
		data = io.NewSectionReader(stored, 0, h.bytes())
	}
	switch {
	case h.isColumnMajor():
		data, err = rowMajor(h, data, stored)
		if err != nil {
			return err
		}
	case stored != nil && h.isNumber():
		return d.w.Array(format.Array{Len: h.count, Read: func(from int64, n int, room *format.Room) (format.Block, error) {
			return h.readBlock(io.NewSectionReader(stored, from*int64(h.size), int64(n*h.size)), n, room)
		}})
	}
	if h.isNumber() {
		return d.writeNumbers(h, data)
	}
	return d.writeItems(h, bufio.NewReader(data))
}

func (h header) bytes() int64 { return h.count * int64(h.size) }

// passData moves past an array's data, once it is known to be all there, and returns it.
func (d *decoder) passData(h header) (io.ReaderAt, error) {
	end, err := d.stored.Seek(h.bytes(), io.SeekCurrent)
	if err != nil {
		return nil, err
	}
	if end > d.stored.Size() {
		return nil, format.Syntaxf("the file ends inside the npy data")
	}
	return io.NewSectionReader(d.stored, end-h.bytes(), h.bytes()), nil
}

func (d *decoder) writeNumbers(h header, data io.Reader) error {
	d.w.BeginNumbers()
	for left := h.count; left > 0; left -= format.BlockLen {
		block, err := h.readBlock(data, int(min(left, format.BlockLen)), &d.room)
		if err == nil {
			err = d.w.Numbers(block)
		}
		if err != nil {
			return err
		}
	}
	d.w.EndNumbers()
	return nil
}

func (d *decoder) writeItems(h header, data io.Reader) error {
	item := make([]byte, h.size)
	var text []byte
	d.w.Text("[")
	for i := range h.count {
		if err := cmp.Or(d.w.Err(), readFull(data, item, "data")); err != nil {
			return err
		}
		if i > 0 {
			d.w.Text(",")
		}
		var ok bool
		text, ok = h.appendItem(text[:0], item, d.w.Exact())
		if !ok {
			return format.Syntaxf("element %d of the npy data is not Unicode text", i)
		}
		if _, err := d.w.Write(text); err != nil {
			return err
		}
	}
	d.w.Text("]")
	return nil
}
