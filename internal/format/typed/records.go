package typed

import (
	"io"

	"github.com/recheck/recheck/internal/format"
	"github.com/recheck/recheck/internal/rule/selector"
)

// bandBytes is how much of a table is turned into columns in one pass over it.
const bandBytes = 64 << 20

// ColumnPath is the Column of a format whose view has each column's rows under "columns".
func ColumnPath(name string) selector.Path {
	return selector.Path{selector.Key("columns"), selector.Key(name), {Kind: selector.Wildcard}}
}

// Records are the rows of a table, which lie one after another from an offset of a file. Each column has a fixed width.
type Records struct {
	At, Count int64
	Widths    []int
}

// Size returns the bytes of one record.
func (r Records) Size() (size int) {
	for _, width := range r.Widths {
		size += width
	}
	return size
}

// EachColumn hands use each column's cells, one after another. They are valid until it returns.
func (r Records) EachColumn(f *File, what string, use func(column int, cells []byte) error) error {
	size := r.Size()
	if r.Count < 0 || r.At > f.Size() || size > 0 && r.Count > (f.Size()-r.At)/int64(size) {
		return format.Syntaxf("the file ends inside %s", what)
	}
	for first, offset := 0, 0; first < len(r.Widths); {
		band, err := r.band(f, first, offset, what)
		for i := 0; i < len(band) && err == nil; i++ {
			err = use(first, band[i])
			first, offset = first+1, offset+r.Widths[first]
		}
		if err != nil {
			return err
		}
	}
	return f.Err()
}

// band reads as many columns as fit, from the one that lies at an offset of each record.
func (r Records) band(f *File, first, offset int, what string) (band [][]byte, err error) {
	var held int64
	for _, width := range r.Widths[first:] {
		if err := CheckPart(r.Count, int64(width), "a column of "+what); err != nil {
			return nil, err
		}
		if held += r.Count * int64(width); held > bandBytes && len(band) > 0 {
			break
		}
		band = append(band, make([]byte, 0, r.Count*int64(width)))
	}
	size := r.Size()
	return band, Chunks(io.NewSectionReader(f, r.At, r.Count*int64(size)), r.Count, size, what, func(data []byte) error {
		for ; len(data) > 0; data = data[size:] {
			cells := data[offset:]
			for i, width := range r.Widths[first:][:len(band)] {
				band[i], cells = append(band[i], cells[:width]...), cells[width:]
			}
		}
		return nil
	})
}
