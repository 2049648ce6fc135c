package figure

import (
	"image"
	"image/color"
	"image/draw"
	"math"
	"slices"
)

// Published returns the published picture, in the size of LinedUp and Difference.
func (r *Result) Published() image.Image { return r.published.RGBA }

// LinedUp returns the regenerated picture, with each panel laid where the published one has it.
func (r *Result) LinedUp() image.Image {
	lined := image.NewRGBA(r.published.Rect)
	panels := slices.DeleteFunc(slices.Clone(r.regions), func(g region) bool { return g.kind != panelRegion })
	if len(panels) == 0 {
		panels = r.regions
	}
	for y := range lined.Rect.Dy() {
		for x := 0; x < lined.Rect.Dx() && len(panels) > 0; x++ {
			g := nearest(panels, image.Rect(x, y, x+1, y+1))
			c := r.made.at(g.x.of(x), g.y.of(y))
			lined.SetRGBA(x, y, color.RGBA{R: uint8(c.r), G: uint8(c.g), B: uint8(c.b), A: 255})
		}
	}
	return lined
}

// Difference returns the published picture faded, with a red frame around each of Marks. Inside it, what differs is red.
func (r *Result) Difference() image.Image {
	shown, red := image.NewRGBA(r.published.Rect), color.RGBA{R: 213, G: 24, B: 24, A: 255}
	for i := range r.published.width * r.published.height {
		faded := uint8(255 - (255-r.published.index(i).light())/4)
		copy(shown.Pix[4*i:], []byte{faded, faded, faded, 255})
	}
	for _, mark := range r.Marks {
		g := nearest(r.regions, mark)
		for y := mark.Min.Y; y < mark.Max.Y; y++ {
			for x := mark.Min.X; x < mark.Max.X; x++ {
				if r.published.at(x, y).apart(r.made.at(g.x.of(x), g.y.of(y))) > faintly {
					shown.SetRGBA(x, y, red)
				}
			}
		}
		outer := mark.Inset(-4 * r.published.play)
		inner := outer.Inset(r.published.play)
		for _, side := range []image.Rectangle{
			{outer.Min, image.Pt(outer.Max.X, inner.Min.Y)}, {outer.Min, image.Pt(inner.Min.X, outer.Max.Y)},
			{image.Pt(outer.Min.X, inner.Max.Y), outer.Max}, {image.Pt(inner.Max.X, outer.Min.Y), outer.Max},
		} {
			draw.Draw(shown, side, image.NewUniform(red), image.Point{}, draw.Src)
		}
	}
	return shown
}

// sketchSide is the number of cells along each side of a Sketch.
const sketchSide = 24

// A Sketch is a picture cut down to what Resemblance needs: how much ink of each colour lies in each cell of a coarse grid.
type Sketch [3 * sketchSide * sketchSide]float32

// SketchOf reads a picture once, so that it can be held against many.
func SketchOf(m image.Image) *Sketch {
	reduced, sketch := Reduce(m), new(Sketch)
	s := &sheet{RGBA: reduced, width: reduced.Rect.Dx(), height: reduced.Rect.Dy()}
	if reduced.Rect.Empty() {
		return sketch
	}
	s.paper = s.paperColour()
	for y := range s.height {
		for x := range s.width {
			ink, cell := s.paper.minus(s.index(y*s.width+x)), sketch[3*(y*sketchSide/s.height*sketchSide+x*sketchSide/s.width):]
			cell[0], cell[1], cell[2] = cell[0]+float32(abs(ink.r)), cell[1]+float32(abs(ink.g)), cell[2]+float32(abs(ink.b))
		}
	}
	var mean, length float64
	for i, ink := range sketch {
		sketch[i] = float32(math.Sqrt(float64(ink)))
		mean += float64(sketch[i]) / float64(len(sketch))
	}
	for _, ink := range sketch {
		length = math.Hypot(length, float64(ink)-mean)
	}
	for i := range sketch {
		sketch[i] = float32((float64(sketch[i]) - mean) / max(length, 1e-3))
	}
	return sketch
}

// Resemblance goes from 0, for pictures with nothing in common, to 1. It is for finding a picture's partner, and says nothing of findings.
func (s *Sketch) Resemblance(other *Sketch) float64 {
	sum := 0.0
	for i := range s {
		sum += float64(s[i] * other[i])
	}
	return max(0, min(1, sum))
}

// Resemblance is that of the sketches of two pictures of any sizes.
func Resemblance(a, b image.Image) float64 { return SketchOf(a).Resemblance(SketchOf(b)) }
