package drawing

import "math"

// A Point is a place or a direction.
type Point struct{ X, Y float64 }

// Plus adds two points.
func (p Point) Plus(q Point) Point { return Point{p.X + q.X, p.Y + q.Y} }

// Minus returns the way from q to p.
func (p Point) Minus(q Point) Point { return Point{p.X - q.X, p.Y - q.Y} }

// Times scales a point.
func (p Point) Times(factor float64) Point { return Point{p.X * factor, p.Y * factor} }

// Length is the distance from the origin.
func (p Point) Length() float64 { return math.Hypot(p.X, p.Y) }

// Unit returns the direction of p, or that to the right if it has none.
func (p Point) Unit() Point {
	if length := p.Length(); length > 0 {
		return p.Times(1 / length)
	}
	return Point{X: 1}
}

// Along returns how far p goes in a direction, and as Y how far below that line it lies.
func (p Point) Along(direction Point) Point {
	return Point{p.X*direction.X + p.Y*direction.Y, p.Y*direction.X - p.X*direction.Y}
}

// A Box is an upright rectangle.
type Box struct{ Min, Max Point }

// BoxOf returns the least box around some points.
func BoxOf(points ...Point) Box {
	if len(points) == 0 {
		return Box{}
	}
	b := Box{points[0], points[0]}
	for _, p := range points[1:] {
		b = Box{Point{min(b.Min.X, p.X), min(b.Min.Y, p.Y)}, Point{max(b.Max.X, p.X), max(b.Max.Y, p.Y)}}
	}
	return b
}

// Size returns the width and the height.
func (b Box) Size() Point { return b.Max.Minus(b.Min) }

// Centre returns the middle.
func (b Box) Centre() Point { return b.Min.Plus(b.Max).Times(0.5) }

// Within returns the part of b that lies in another box. Its size is negative if there is none.
func (b Box) Within(other Box) Box {
	return Box{Point{max(b.Min.X, other.Min.X), max(b.Min.Y, other.Min.Y)}, Point{min(b.Max.X, other.Max.X), min(b.Max.Y, other.Max.Y)}}
}

// Distance returns how far a point lies outside the box.
func (b Box) Distance(p Point) float64 {
	return math.Hypot(max(0, b.Min.X-p.X, p.X-b.Max.X), max(0, b.Min.Y-p.Y, p.Y-b.Max.Y))
}

// A Matrix is an affine map, with its six numbers in the order that PDF, SVG and PostScript share.
type Matrix [6]float64

// Scaling returns the map that stretches each axis.
func Scaling(x, y float64) Matrix { return Matrix{x, 0, 0, y, 0, 0} }

// Shift returns the map that moves all points alike.
func Shift(x, y float64) Matrix { return Matrix{1, 0, 0, 1, x, y} }

// Turn returns the map that turns the x axis towards the y axis.
func Turn(degrees float64) Matrix {
	sin, cos := math.Sincos(degrees * math.Pi / 180)
	return Matrix{cos, sin, -sin, cos, 0, 0}
}

// Then returns the map that applies m first, and then next.
func (m Matrix) Then(next Matrix) Matrix {
	x, y, origin := next.Vector(m[0], m[1]), next.Vector(m[2], m[3]), next.Point(m[4], m[5])
	return Matrix{x.X, x.Y, y.X, y.Y, origin.X, origin.Y}
}

// Vector maps a direction.
func (m Matrix) Vector(x, y float64) Point { return Point{m[0]*x + m[2]*y, m[1]*x + m[3]*y} }

// Point maps a place.
func (m Matrix) Point(x, y float64) Point { return m.Vector(x, y).Plus(Point{m[4], m[5]}) }

// Scale returns by how much lengths grow, on average.
func (m Matrix) Scale() float64 { return math.Sqrt(math.Abs(m[0]*m[3] - m[1]*m[2])) }

// Lengths returns some lengths as the map makes them.
func (m Matrix) Lengths(lengths []float64) (scaled []float64) {
	for _, length := range lengths {
		scaled = append(scaled, length*m.Scale())
	}
	return scaled
}

// A Path is lines and curves.
type Path struct {
	// Steps has M for a move and L for a line, which take one point, C for a curve, which takes three, and Z, which closes.
	Steps  []byte
	Points []Point
}

// Add appends a step.
func (p *Path) Add(step byte, points ...Point) {
	p.Steps, p.Points = append(p.Steps, step), append(p.Points, points...)
}

// Last returns the point that the path has come to.
func (p *Path) Last() Point {
	if len(p.Points) == 0 {
		return Point{}
	}
	return p.Points[len(p.Points)-1]
}

// Rectangle appends one.
func (p *Path) Rectangle(m Matrix, x, y, width, height float64) {
	p.Steps = append(p.Steps, "MLLLZ"...)
	p.Points = append(p.Points, m.Point(x, y), m.Point(x+width, y), m.Point(x+width, y+height), m.Point(x, y+height))
}

// Circle appends the circle of radius 1 about the origin, as a map makes it.
func (p *Path) Circle(m Matrix) {
	const handle = 0.5523
	p.Add('M', m.Point(-1, 0))
	for quarter := range 4 {
		turned := Turn(-90 * float64(quarter)).Then(m)
		p.Add('C', turned.Point(-1, handle), turned.Point(-handle, 1), turned.Point(0, 1))
	}
	p.Add('Z')
}

// IsBox reports whether the path is one upright rectangle.
func (p *Path) IsBox() bool {
	const play = 0.02
	if len(p.Points) < 4 || len(p.Points) > 6 {
		return false
	}
	box, corners := BoxOf(p.Points...), 0
	for i, at := range p.Points {
		left, top, way := at.X-box.Min.X < play, at.Y-box.Min.Y < play, at.Minus(p.Points[max(0, i-1)])
		if !left && box.Max.X-at.X > play || !top && box.Max.Y-at.Y > play || min(math.Abs(way.X), math.Abs(way.Y)) > play {
			return false
		}
		corner := 1
		if left {
			corner <<= 1
		}
		if top {
			corner <<= 2
		}
		corners |= corner
	}
	return corners == 0b1111
}

// ClipTo narrows a clip to a path. A box cannot stand for any other shape, so that is kept as a mark.
func (p *Page) ClipTo(clip Box, path Path) Box {
	if !path.IsBox() {
		p.Marks = append(p.Marks, Mark{Path: path, Fill: Paint{A: 255, Special: "the edge of what shows"}, Clip: clip})
	}
	return clip.Within(BoxOf(path.Points...))
}
