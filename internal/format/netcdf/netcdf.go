// Package netcdf presents a NetCDF file as JSON. A NetCDF-4 file is HDF5, and has the view of package hdf5.
// The classic formats CDF-1, CDF-2 and CDF-5 are read here, and are laid out in the same way, so that one path serves both.
package netcdf

import (
	"bufio"
	"bytes"
	"io"
	"slices"

	"github.com/recheck/recheck/internal/format"
	"github.com/recheck/recheck/internal/format/hdf5"
	"github.com/recheck/recheck/internal/format/typed"
)

func init() {
	format.Register(&format.Format{
		Name: "netcdf", Shape: format.Values, NaN: true, Suffixes: []string{".nc", ".nc4", ".netcdf"},
		Magic: isClassic, Open: typed.Open(write), Edit: typed.Edit(edit),
		// The last bytes may be padding, which a reader does not miss.
		Damages: []format.Damage{{Label: "a truncated NetCDF file", Keep: func(size int64) int64 { return min(size/2, 40) }}},
	})
}

func isClassic(head []byte) bool {
	return len(head) >= 4 && string(head[:3]) == "CDF" && slices.Contains([]byte{1, 2, 5}, head[3])
}

func write(w *typed.Writer) error {
	head, err := w.Part(nil, 0, min(w.Size(), int64(len(hdf5.Magic))), "the start")
	switch {
	case err != nil:
		return err
	case string(head) == hdf5.Magic:
		return hdf5.NetCDF.Write(w)
	case !isClassic(head):
		return format.Syntaxf("not a NetCDF file: it starts with %q", head)
	}
	h, err := readHeader(w.File, head[3])
	if err != nil {
		return err
	}
	w.Begin('{')
	w.Key("dimensions").Begin('{')
	for _, d := range h.dimensions {
		w.Key(d.name).Begin('{')
		w.Key("length").Int(d.length)
		if d.unlimited {
			w.Key("unlimited").JSON("true")
		}
		w.End('}')
	}
	w.End('}')
	writeAttributes(w, h.attributes)
	w.Key("members").Begin('{')
	for _, v := range h.variables {
		if err := h.writeVariable(w.Key(v.name), v); err != nil {
			return err
		}
	}
	w.End('}')
	if err := h.writeTrailing(w); err != nil {
		return err
	}
	w.End('}')
	return nil
}

// writeAttributes writes a text as a single value, and numbers as an array.
func writeAttributes(w *typed.Writer, attributes []attribute) {
	w.Key("attributes").Begin('{')
	for _, a := range attributes {
		w.Key(a.name).Begin('{')
		w.Key("type").String(typeName(a.number))
		if a.number == char {
			w.Key("shape").Ints(nil)
			w.Key("data").Text(bytes.TrimRight(a.data, "\x00"))
		} else {
			w.Key("shape").Ints([]int64{int64(len(a.data) / a.number.Size)})
			w.Key("data").BeginNumbers()
			w.Fail(w.Numbers(a.number, a.data))
			w.EndNumbers()
		}
		w.End('}')
	}
	w.End('}')
}

func typeName(number typed.Number) string {
	if number == char {
		return "string"
	}
	return number.String()
}

func (h *header) writeVariable(w *typed.Writer, v variable) error {
	w.Begin('{')
	defer w.End('}')
	writeAttributes(w, v.attributes)
	w.Key("type").String(typeName(v.number))
	w.Key("dimensions").Begin('[')
	for _, name := range v.dimensions {
		w.String(name)
	}
	w.End(']')
	w.Key("shape").Ints(v.shape)
	w.Key("data")
	what, stored := "the NetCDF variable "+v.name, bufio.NewReader(&records{file: w.File, variable: v, stride: h.recordSize})
	switch {
	case v.number == char:
		return writeTexts(w, v, stored, what)
	case len(v.shape) == 0:
		return typed.Chunks(stored, 1, v.number.Size, what, func(data []byte) error {
			w.Number(v.number, data)
			return nil
		})
	}
	w.BeginNumbers()
	defer w.EndNumbers()
	return typed.Chunks(stored, v.count, v.number.Size, what, func(data []byte) error { return w.Numbers(v.number, data) })
}

// writeTexts writes characters as one string for each run along the last axis.
func writeTexts(w *typed.Writer, v variable, stored io.Reader, what string) error {
	length := int64(1)
	if len(v.shape) > 0 {
		length = max(1, v.shape[len(v.shape)-1])
	}
	if err := typed.CheckPart(length, 1, "a string of "+what); err != nil {
		return err
	}
	w.Begin('[')
	defer w.End(']')
	return typed.Chunks(stored, v.count/length, int(length), what, func(data []byte) error {
		for text := range slices.Chunk(data, int(length)) {
			w.Text(bytes.TrimRight(text, "\x00"))
		}
		return w.Err()
	})
}

// writeTrailing writes what follows the data, unless that is only zeros. The library leaves those when it rounds a file's size up.
func (h *header) writeTrailing(w *typed.Writer) error {
	size, isZero := max(0, w.Size()-h.end), true
	err := typed.Chunks(io.NewSectionReader(w, h.end, size), size, 1, "its last bytes", func(data []byte) error {
		isZero = isZero && len(bytes.TrimLeft(data, "\x00")) == 0
		return nil
	})
	if err != nil || isZero {
		return err
	}
	return w.Key("trailing").Digest(io.NewSectionReader(w, h.end, size))
}

// records reads a variable's bytes, which are spread over the file's records if it has the unlimited dimension.
type records struct {
	file *typed.File
	variable
	stride, done int64
}

func (r *records) Read(p []byte) (int, error) {
	if r.done == r.count*int64(r.number.Size) {
		return 0, io.EOF
	}
	record, within := r.done/r.size, r.done%r.size
	n, err := r.file.ReadAt(p[:min(int64(len(p)), r.size-within)], r.begin+record*r.stride+within)
	r.done += int64(n)
	return n, err
}
