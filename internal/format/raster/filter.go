package raster

import (
	"bytes"
	"encoding/binary"
)

// Unfilter undoes one of PNG's five filters on a row, in place. PDF uses the same ones. above is the
// row before, or zeros, and step is the size of a pixel. It reports whether there is such a filter.
func Unfilter(filter byte, row, above []byte, step int) bool {
	const none, sub, up, average, paeth = 0, 1, 2, 3, 4
	above, step = above[:len(row)], min(step, len(row))
	switch filter {
	case none:
	case sub:
		for i := step; i < len(row); i++ {
			row[i] += row[i-step]
		}
	case up:
		addRows(row, above)
	case average:
		for i := range step {
			row[i] += above[i] / 2
		}
		for i := step; i < len(row); i++ {
			row[i] += byte((int(row[i-step]) + int(above[i])) / 2)
		}
	case paeth:
		unfilterPaeth(row, above, step)
	default:
		return false
	}
	return true
}

// addRows adds byte to byte, eight at a time.
func addRows(row, above []byte) {
	const high = 0x8080808080808080
	i := 0
	for ; i+8 <= len(row); i += 8 {
		a, b := binary.LittleEndian.Uint64(row[i:]), binary.LittleEndian.Uint64(above[i:])
		binary.LittleEndian.PutUint64(row[i:], (a&^high+b&^high)^(a^b)&high)
	}
	for ; i < len(row); i++ {
		row[i] += above[i]
	}
}

func unfilterPaeth(row, above []byte, step int) {
	const stretch = 32
	var zeros [stretch]byte
	addRows(row[:step], above)
	for from := step; from < len(row); from += stretch {
		to := min(from+stretch, len(row))
		// After a pixel that repeats the one above it, zeros mean that the next ones do too.
		if bytes.Equal(row[from:to], zeros[:to-from]) && bytes.Equal(row[from-step:from], above[from-step:from]) {
			copy(row[from:to], above[from:to])
			continue
		}
		for i := from; i < to; i++ {
			row[i] += nearest(int(row[i-step]), int(above[i]), int(above[i-step]))
		}
	}
}

// nearest is Paeth's predictor.
func nearest(left, above, corner int) byte {
	toLeft, toAbove := above-corner, left-corner
	toCorner := toLeft + toAbove
	toLeft, toAbove, toCorner = max(toLeft, -toLeft), max(toAbove, -toAbove), max(toCorner, -toCorner)
	switch {
	case toLeft <= toAbove && toLeft <= toCorner:
		return byte(left)
	case toAbove <= toCorner:
		return byte(above)
	}
	return byte(corner)
}
