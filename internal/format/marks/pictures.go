package marks

import (
	"bytes"
	"fmt"
	"slices"

	"github.com/recheck/recheck/internal/format"
	"github.com/recheck/recheck/internal/format/drawing"
	"github.com/recheck/recheck/internal/format/raster"
)

// mostCells bounds the cells of a picture that the view lists. A finer one is compared by its digest.
const mostCells = 1 << 16

// placePicture gives a picture as its cells, since a heat map is stored with as many pixels as its panel has room for.
func placePicture(placed *Mark, m drawing.Mark, panel drawing.Box) {
	placed.Shape, placed.At = "picture "+m.Picture.Digest, Numbers{0}
	box, size := placed.Box, panel.Size()
	for _, way := range []drawing.Point{box.Min.Minus(panel.Min), box.Max.Minus(panel.Max)} {
		placed.Edges = append(placed.Edges, way.X/max(size.X, Span/2), way.Y/max(size.Y, Span/2))
	}
	right, down := m.Points[1].Minus(m.Points[0]).Unit(), m.Points[3].Minus(m.Points[0]).Unit()
	frame := m.Picture.Pixels()
	if frame == nil || frame.Deep || right.X < 0.9999 || max(down.Y, -down.Y) < 0.9999 {
		placed.Edges = append(placed.Edges, right.X, right.Y, down.X, down.Y)
		return
	}
	rows := slices.Collect(slices.Chunk(frame.Pix, 4*frame.Width))
	if down.Y < 0 {
		slices.Reverse(rows)
	}
	columnEnds, rowEnds := cellEnds(frame, rows)
	if len(columnEnds)*len(rowEnds) > mostCells {
		placed.Shape = fmt.Sprintf("picture %d × %d %s", frame.Width, frame.Height, format.Digest(bytes.Join(rows, nil)))
		return
	}
	placed.Shape = fmt.Sprintf("picture of %d × %d cells", len(columnEnds), len(rowEnds))
	for _, x := range columnEnds {
		placed.Edges = append(placed.Edges, float64(x)/float64(frame.Width))
	}
	for _, y := range rowEnds {
		placed.Edges = append(placed.Edges, float64(y)/float64(frame.Height))
		for _, x := range columnEnds {
			for _, channel := range rows[y-1][4*x-4 : 4*x] {
				placed.Colours = append(placed.Colours, float64(channel))
			}
		}
	}
}

// cellEnds returns where each run of equal columns ends, and each run of equal rows.
func cellEnds(frame *raster.Frame, rows [][]byte) (columnEnds, rowEnds []int) {
	for y, row := range rows {
		if y+1 == len(rows) || !bytes.Equal(row, rows[y+1]) {
			rowEnds = append(rowEnds, y+1)
		}
	}
	for x := 1; x <= frame.Width; x++ {
		if x == frame.Width || slices.ContainsFunc(rowEnds, func(y int) bool { return !bytes.Equal(rows[y-1][4*x-4:4*x], rows[y-1][4*x:4*x+4]) }) {
			columnEnds = append(columnEnds, x)
		}
	}
	return columnEnds, rowEnds
}
