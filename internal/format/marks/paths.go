package marks

import (
	"bytes"
	"math"
	"slices"

	"github.com/recheck/recheck/internal/format/drawing"
)

// shown returns the marks that paint something, each spelled in one way. The paper's own white is left out.
func shown(page *drawing.Page) (marks []drawing.Mark) {
	for _, m := range page.Marks {
		if m.Picture == nil {
			m.Path = plain(m.Path, m.Stroke.A == 0)
		}
		if m.Fill.A == 0 || len(m.Points) < 3 {
			m.Fill = drawing.Paint{}
		}
		if m.Stroke.A == 0 || m.Width < 0.05 && m.Stroke == m.Fill {
			m.Stroke, m.Width, m.Dashes = drawing.Paint{}, 0, nil
		}
		isPaper := len(marks) == 0 && isWhite(m.Fill) && isWhite(m.Stroke) && m.Picture == nil
		if len(m.Points) < 2 || m.Fill.A == 0 && m.Stroke.A == 0 || isPaper && covers(drawing.BoxOf(m.Points...), page) {
			continue
		}
		marks = joined(marks, m)
	}
	return marks
}

// joined appends a mark, unless it only strokes the last one. Some writers fill and stroke in two steps.
func joined(marks []drawing.Mark, m drawing.Mark) []drawing.Mark {
	last := len(marks) - 1
	if last < 0 || m.Fill.A > 0 || marks[last].Stroke.A > 0 || !slices.Equal(marks[last].Points, m.Points) {
		return append(marks, m)
	}
	if m.Width >= 0.05 || m.Stroke != marks[last].Fill {
		marks[last].Stroke, marks[last].Width, marks[last].Dashes = m.Stroke, m.Width, m.Dashes
	}
	return marks
}

func isWhite(p drawing.Paint) bool { return p.A == 0 || min(p.R, p.G, p.B) == 255 && p.Special == "" }

// isPale reports whether a paint is none, or a grey so light that it is only a ground.
func isPale(p drawing.Paint) bool {
	return p.A == 0 || min(p.R, p.G, p.B) >= 230 && p.R == p.G && p.G == p.B && p.Special == ""
}

func covers(box drawing.Box, page *drawing.Page) bool {
	return holds(box, drawing.Box{Max: drawing.Point{X: page.Width, Y: page.Height}}, 2)
}

// holds reports whether one box lies in another, with some play.
func holds(outer, inner drawing.Box, play float64) bool {
	return outer.Distance(inner.Min) <= play && outer.Distance(inner.Max) <= play
}

// plain leaves out the steps of a path that draw nothing, and spells a rectangle from its top left corner.
func plain(path drawing.Path, onlyFilled bool) (out drawing.Path) {
	var start drawing.Point
	points := path.Points
	for _, step := range path.Steps {
		switch step {
		case 'M':
			out = withoutLastMove(out)
			start, points = points[0], points[1:]
			out.Add('M', start)
		case 'L':
			out, points = lineTo(out, points[0]), points[1:]
		case 'C':
			out.Add('C', points[:3]...)
			points = points[3:]
		default:
			out = closed(out, start)
		}
	}
	if out = withoutLastMove(out); onlyFilled || len(out.Points) > 3 && meets(out.Last(), start) {
		out = closed(out, start)
	}
	if string(out.Steps) == "MLLLZ" && out.IsBox() {
		box := drawing.BoxOf(out.Points...)
		out.Points = []drawing.Point{box.Min, {X: box.Max.X, Y: box.Min.Y}, box.Max, {X: box.Min.X, Y: box.Max.Y}}
	}
	return out
}

func meets(p, q drawing.Point) bool { return math.Abs(p.X-q.X) < 1e-4 && math.Abs(p.Y-q.Y) < 1e-4 }

func withoutLastMove(p drawing.Path) drawing.Path {
	if bytes.HasSuffix(p.Steps, []byte("M")) {
		return drawing.Path{Steps: p.Steps[:len(p.Steps)-1], Points: p.Points[:len(p.Points)-1]}
	}
	return p
}

// lineTo lengthens the last line, if the new one goes straight on along an axis.
func lineTo(p drawing.Path, to drawing.Point) drawing.Path {
	if bytes.HasSuffix(p.Steps, []byte("L")) && len(p.Points) >= 2 {
		whole := drawing.BoxOf(p.Points[len(p.Points)-2], to)
		if meets(p.Last(), to) || min(whole.Size().X, whole.Size().Y) < 1e-4 && whole.Distance(p.Last()) < 1e-4 {
			p.Points[len(p.Points)-1] = to
			return p
		}
	}
	p.Add('L', to)
	return p
}

func closed(p drawing.Path, start drawing.Point) drawing.Path {
	if len(p.Steps) == 0 || bytes.HasSuffix(p.Steps, []byte("Z")) {
		return p
	}
	if p = lineTo(p, start); !bytes.HasSuffix(p.Steps, []byte("ML")) {
		p.Steps, p.Points = p.Steps[:len(p.Steps)-1], p.Points[:len(p.Points)-1]
	}
	p.Add('Z')
	return p
}
