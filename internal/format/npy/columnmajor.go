package npy

import (
	"bytes"
	"fmt"
	"io"
	"slices"

	"github.com/recheck/recheck/internal/format"
)

const (
	// bandBytes is how much of a column-major array is turned at a time.
	bandBytes = 8 << 20
	// fewestBandRows keeps the reads of a band from being tiny.
	fewestBandRows = 16
	// maxHeld bounds a column-major array that must be held in memory.
	maxHeld = 1 << 30
)

func (h header) isColumnMajor() bool { return h.fortran && len(h.shape) > 1 && h.count > 0 }

// rowMajor turns column-major data. It holds all of it only if stored is nil, or if its rows are very long.
func rowMajor(h header, data io.Reader, stored io.ReaderAt) (io.Reader, error) {
	t := &turner{header: h, stored: stored, rows: h.shape[0], width: h.count / h.shape[0]}
	t.bandRows = bandBytes / (t.width * int64(h.size))
	if stored != nil && t.bandRows >= fewestBandRows {
		return t, nil
	}
	if h.bytes() > maxHeld {
		return nil, fmt.Errorf("the column-major npy data %w of %d bytes; save it in C order", format.ErrTooLarge, maxHeld)
	}
	var held bytes.Buffer
	if stored != nil { // The file has been seen to be as long as it claims.
		held.Grow(int(h.bytes()) + bytes.MinRead)
	}
	if _, err := held.ReadFrom(data); err != nil {
		return nil, err
	}
	if int64(held.Len()) < h.bytes() {
		return nil, format.Syntaxf("the file ends inside the npy data")
	}
	t.band, t.bandEnd = held.Bytes(), t.rows
	return t, nil
}

// A turner reads a column-major array row by row, through a band of its rows. A column is one index on each axis but the first.
type turner struct {
	header
	stored                io.ReaderAt
	rows, width, bandRows int64
	// band holds the rows from bandStart up to bandEnd, column by column.
	band               []byte
	bandStart, bandEnd int64
	// row and column are those of the next byte, which is at within in its element.
	row, column int64
	within      int
}

func (t *turner) Read(p []byte) (n int, err error) {
	for n < len(p) {
		if t.row == t.rows {
			return n, io.EOF
		}
		if t.row == t.bandEnd {
			if err := t.readBand(); err != nil {
				return n, err
			}
		}
		at := t.storedColumn()*(t.bandEnd-t.bandStart) + t.row - t.bandStart
		copied := copy(p[n:], t.band[at*int64(t.size):][t.within:t.size])
		n, t.within = n+copied, t.within+copied
		if t.within == t.size {
			t.within, t.column = 0, t.column+1
		}
		if t.column == t.width {
			t.row, t.column = t.row+1, 0
		}
	}
	return n, nil
}

// storedColumn returns where the next element's column comes in the file.
func (t *turner) storedColumn() (stored int64) {
	if len(t.shape) == 2 {
		return t.column
	}
	index := t.column
	for _, n := range slices.Backward(t.shape[1:]) {
		stored, index = stored*n+index%n, index/n
	}
	return stored
}

func (t *turner) readBand() error {
	t.bandStart, t.bandEnd = t.row, min(t.rows, t.row+t.bandRows)
	size := int64(t.size)
	run := (t.bandEnd - t.bandStart) * size
	resized(&t.band, int(run*t.width))
	for column := range t.width {
		part := io.NewSectionReader(t.stored, (column*t.rows+t.bandStart)*size, run)
		if err := readFull(part, t.band[column*run:][:run], "data"); err != nil {
			return err
		}
	}
	return nil
}
