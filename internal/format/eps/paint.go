package eps

import (
	"bytes"
	"context"
	"encoding/hex"
	"math"
	"slices"
	"strconv"

	"github.com/recheck/recheck/internal/format"
	"github.com/recheck/recheck/internal/format/drawing"
	"github.com/recheck/recheck/internal/format/raster"
	"github.com/recheck/recheck/internal/text/lazyregexp"
)

// Recognize reports whether a file that starts with head looks like PostScript.
func Recognize(head []byte) bool { return starts(head, "%!") || starts(head, binaryMagic) }

var boundingBox = lazyregexp.New(`%%BoundingBox: *(-?[\d.]+) +(-?[\d.]+) +(-?[\d.]+) +(-?[\d.]+)`)

// Pages returns what a program paints, if it keeps to what Matplotlib and R write. Otherwise a page's Unread says where it did not.
func Pages(ctx context.Context, program []byte) (_ []*drawing.Page, err error) {
	if starts(program, binaryMagic) {
		if program, _, err = split(program); err != nil {
			return nil, err
		}
	}
	box := []float64{0, 0, 612, 792}
	if found := boundingBox().FindSubmatch(program); found != nil {
		for i := range box {
			box[i], _ = strconv.ParseFloat(string(found[i+1]), 64)
		}
	}
	size := drawing.Point{X: box[2] - box[0], Y: box[3] - box[1]}
	m := &machine{ctx: ctx, scanner: scanner{program}, dictionaries: []dictionary{{}}, fonts: dictionary{}, page: &drawing.Page{Width: size.X, Height: size.Y}}
	m.paper = graphics{matrix: drawing.Matrix{1, 0, 0, -1, -box[0], box[3]}, clip: drawing.Box{Max: size}, colour: drawing.Colour(0), width: 1}
	m.graphics = m.paper
	err = m.run()
	return m.pages, err
}

// graphics is the state that gsave saves.
type graphics struct {
	matrix drawing.Matrix
	clip   drawing.Box
	path   drawing.Path
	colour drawing.Paint
	width  float64
	dashes []float64
	font   dictionary
}

func (m *machine) point() drawing.Point {
	n := m.numbers(2)
	return m.matrix.Point(n[0], n[1])
}

func (m *machine) relative() drawing.Point {
	n := m.numbers(2)
	return m.path.Last().Plus(m.matrix.Vector(n[0], n[1]))
}

func (m *machine) paint(shown drawing.Mark) {
	m.spend(4 * len(m.path.Points))
	shown.Path, shown.Clip = m.path, m.clip
	m.page.Marks, m.path = append(m.page.Marks, shown), drawing.Path{}
}

func pathOperators() operatorTable {
	return operatorTable{
		"newpath": func(m *machine) { m.path = drawing.Path{} }, "closepath": func(m *machine) { m.path.Add('Z') },
		"moveto": func(m *machine) { m.path.Add('M', m.point()) }, "rmoveto": func(m *machine) { m.path.Add('M', m.relative()) },
		"lineto": func(m *machine) { m.path.Add('L', m.point()) }, "rlineto": func(m *machine) { m.path.Add('L', m.relative()) },
		"curveto": func(m *machine) {
			end, second, first := m.point(), m.point(), m.point()
			m.path.Add('C', first, second, end)
		},
		"arc": func(m *machine) {
			n := m.numbers(5)
			if m.path.Circle(drawing.Matrix{n[2], 0, 0, n[2], n[0], n[1]}.Then(m.matrix)); n[4]-n[3] != 360 {
				m.fail(unread("a part of a circle"))
			}
		},
		"fill":   func(m *machine) { m.paint(drawing.Mark{Fill: m.colour}) },
		"eofill": func(m *machine) { m.paint(drawing.Mark{Fill: m.colour, EvenOdd: true}) },
		"stroke": func(m *machine) {
			m.paint(drawing.Mark{Stroke: m.colour, Width: m.width * m.matrix.Scale(), Dashes: m.matrix.Lengths(m.dashes)})
		},
		"clip": func(m *machine) {
			m.spend(4 * len(m.path.Points))
			m.clip = m.page.ClipTo(m.clip, m.path)
		},
		"rectclip": func(m *machine) {
			n, box := m.numbers(4), drawing.Path{}
			box.Rectangle(m.matrix, n[0], n[1], n[2], n[3])
			m.clip, m.path = m.page.ClipTo(m.clip, box), drawing.Path{}
		},
		"colorimage": (*machine).colourImage,
	}
}

func (m *machine) matrixOf(v value) drawing.Matrix {
	numbers := m.floats(as[array](m, v))
	if len(numbers) != 6 {
		m.fail(errOperands)
		return drawing.Matrix{}
	}
	return drawing.Matrix(numbers)
}

func stateOperators() operatorTable {
	colour := func(channels int) func(*machine) {
		return func(m *machine) { m.colour = drawing.Colour(m.numbers(channels)...) }
	}
	return operatorTable{
		"gsave": func(m *machine) {
			// A saved path shares its memory, so it must not grow in place.
			m.path = drawing.Path{Steps: slices.Clip(m.path.Steps), Points: slices.Clip(m.path.Points)}
			m.spend(len(m.path.Points))
			m.saved = append(m.saved, m.graphics)
		},
		"grestore": func(m *machine) {
			if last := len(m.saved) - 1; last >= 0 {
				m.graphics, m.saved = m.saved[last], m.saved[:last]
			}
		},
		"showpage": func(m *machine) {
			m.spend(1000)
			m.pages, m.page, m.graphics = append(m.pages, m.page), &drawing.Page{Width: m.page.Width, Height: m.page.Height}, m.paper
		},
		"translate": func(m *machine) { n := m.numbers(2); m.matrix = drawing.Shift(n[0], n[1]).Then(m.matrix) },
		"scale":     func(m *machine) { n := m.numbers(2); m.matrix = drawing.Scaling(n[0], n[1]).Then(m.matrix) },
		"rotate":    func(m *machine) { m.matrix = drawing.Turn(pop[float64](m)).Then(m.matrix) },
		"concat":    func(m *machine) { m.matrix = m.matrixOf(m.top(1)[0]).Then(m.matrix) },
		"setgray":   colour(1), "setrgbcolor": colour(3), "setcolor": colour(3), "setcmykcolor": colour(4),
		"setlinewidth": func(m *machine) { m.width = pop[float64](m) },
		"setdash":      func(m *machine) { m.dashes = m.floats(as[array](m, m.top(2)[0])) },
		"setlinecap":   drops(1), "setlinejoin": drops(1), "setmiterlimit": drops(1), "setcolorspace": drops(1),
	}
}

// colourImage reads a picture as Matplotlib writes it: rows of RGB from the top, in hexadecimal digits that follow at once.
func (m *machine) colourImage() {
	v := m.top(7)
	size, matrix := m.floats(v[:3]), m.matrixOf(v[3])
	readsHex := slices.ContainsFunc(as[procedure](m, v[4]), func(token value) bool { return equal([]value{token, word("readhexstring")}) })
	if !readsHex || size[2] != 8 || min(size[0], size[1]) < 1 || 6*size[0]*size[1] > float64(len(m.rest)) || matrix != (drawing.Matrix{size[0], 0, 0, -size[1], 0, size[1]}) {
		m.fail(unread("a picture of a rare kind"))
		return
	}
	frame, digits := &raster.Frame{Width: int(size[0]), Height: int(size[1])}, []byte{}
	for needed := 6 * frame.Width * frame.Height; len(digits) < needed && len(m.rest) > 0; {
		digits = append(digits, bytes.Join(bytes.Fields(m.take(needed-len(digits))), nil)...)
	}
	rgb, err := hex.AppendDecode(nil, digits)
	if err != nil || len(rgb) != 3*frame.Width*frame.Height {
		m.fail(unread("a picture of a rare kind"))
		return
	}
	for pixel := range slices.Chunk(rgb, 3) {
		frame.Pix = append(append(frame.Pix, pixel...), math.MaxUint8)
	}
	m.path = drawing.Path{}
	m.path.Rectangle(m.matrix, 0, 1, 1, -1)
	m.paint(drawing.Mark{Fill: drawing.Colour(0), Picture: &drawing.Picture{Digest: format.Digest(rgb), Pixels: func() *raster.Frame { return frame }}})
}
