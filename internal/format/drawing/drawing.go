// Package drawing is what a page of a PDF, SVG or EPS file paints: its marks and its texts, each where it lands on the page.
// Lengths are in points, from the top left corner, so that y grows downwards.
package drawing

import (
	"fmt"
	"slices"

	"github.com/recheck/recheck/internal/format"
	"github.com/recheck/recheck/internal/format/raster"
)

// MaxPoints bounds the points and letters of a file. Each takes 16 bytes or more.
const MaxPoints = 20_000_000

// ErrManyPoints is the error for a file that passes MaxPoints.
var ErrManyPoints = fmt.Errorf("the number of points and letters that it draws %w of %d", format.ErrTooLarge, MaxPoints)

// A Page is all that is painted on one.
type Page struct {
	Width, Height float64
	// Marks and Texts are each in the order of painting.
	Marks []Mark
	Texts []Text
	// Unread names each kind of thing that the page has and that is in neither list, as in "an annotation".
	Unread []string
}

// Skip notes something that was not read.
func (p *Page) Skip(what string) {
	const most = 20
	if len(p.Unread) < most && !slices.Contains(p.Unread, what) {
		p.Unread = append(p.Unread, what)
	}
}

// A Paint is a colour. The zero value paints nothing.
type Paint struct {
	R, G, B, A uint8
	// Special stands for all that a colour cannot say, such as a pattern or a way of blending. It is equal for equal ones.
	Special string
}

// Level turns a share from 0 to 1 into a channel of a Paint.
func Level(share float64) uint8 { return uint8(max(0, min(1, share))*255 + 0.5) }

// Colour returns the opaque paint of one grey level, of red, green and blue, or of cyan, magenta, yellow and black.
func Colour(c ...float64) Paint {
	switch len(c) {
	case 1:
		return Colour(c[0], c[0], c[0])
	case 3:
		return Paint{R: Level(c[0]), G: Level(c[1]), B: Level(c[2]), A: 255}
	case 4:
		return Colour((1-c[0])*(1-c[3]), (1-c[1])*(1-c[3]), (1-c[2])*(1-c[3]))
	}
	return Paint{A: 255, Special: fmt.Sprint(c)}
}

// Faded returns the paint with its opacity multiplied by a share.
func (p Paint) Faded(share float64) Paint {
	p.A = Level(float64(p.A) / 255 * share)
	return p
}

// A Mark is a path that is filled or stroked, or a picture.
type Mark struct {
	Path
	Fill, Stroke Paint
	// Width is that of the stroke, and Dashes the lengths of its dashes and gaps.
	Width  float64
	Dashes []float64
	// EvenOdd says by which rule the path is filled.
	EvenOdd bool
	// Clip is the box outside which nothing of it shows.
	Clip Box
	// Picture, if set, fills the path, whose points are then its top left, top right, bottom right and bottom left corners.
	Picture *Picture
}

// A Picture is pixels on a page.
type Picture struct {
	// Digest is equal for pictures that are stored alike.
	Digest string
	// Pixels decodes it. It returns nil if it cannot, and is not safe for concurrent use.
	Pixels func() *raster.Frame
}

// A Text is letters that were shown together, in one size and along one baseline.
type Text struct {
	Letters []Letter
	Size    float64
	// Along is the direction of the baseline, and has the length 1.
	Along Point
	Font  string
	Paint Paint
	Clip  Box
	// After counts the marks that were painted before it.
	After int
	// Unreadable says that the file does not tell which characters some of its letters are.
	Unreadable bool
}

// A Letter is one glyph, which may stand for several characters. It starts and ends on its baseline.
type Letter struct {
	Text    string
	At, End Point
}
