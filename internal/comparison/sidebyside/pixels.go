package sidebyside

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"image"
	"image/color"
	"image/draw"
	"image/jpeg"
	"image/png"

	"github.com/recheck/recheck/internal/format"
	"github.com/recheck/recheck/internal/format/raster"
)

const (
	// longestSide bounds an image's width and height, and maxPNG its bytes. One that passes those is a JPEG.
	longestSide = 1200
	maxPNG      = 300 << 10
)

var (
	red   = color.RGBA{224, 0, 26, 255}
	amber = color.RGBA{255, 191, 0, 255}

	errDrawn = errors.New("a frame was drawn")
)

// drawFrames draws the first frame that differs, and returns nil if none does.
func drawFrames(ctx context.Context, a, b format.Picture, level int) (view *View, err error) {
	if a.Drawn {
		level = 0
	}
	number := 0
	err = raster.InStep(a.Frames, b.Frames, func(reference, candidate *raster.Frame) error {
		number++
		if view = drawFrame(reference, candidate, level); view != nil {
			return errDrawn
		}
		return ctx.Err()
	})
	if view != nil && number > 1 {
		view.Note = fmt.Sprintf("Frame %d. %s", number, view.Note)
	}
	if errors.Is(err, errDrawn) || errors.Is(err, raster.ErrShape) {
		return view, nil
	}
	return view, err
}

func drawFrame(a, b *raster.Frame, level int) *View {
	whole := image.Rect(0, 0, max(a.Width, b.Width), max(a.Height, b.Height))
	shrink := (max(whole.Dx(), whole.Dy()) + longestSide - 1) / longestSide
	// A mark is set if any of the pixels that it stands for differs, so shrinking loses none.
	marked := image.NewAlpha(shrunk(whole, shrink))
	var box image.Rectangle
	raster.EachDiffering(a, b, func(x, y, apart int) {
		if raster.Exceeds(apart, level) {
			marked.SetAlpha(x/shrink, y/shrink, color.Alpha{255})
			box = box.Union(image.Rect(x, y, x+1, y+1))
		}
	})
	view := &View{}
	if a.Width != b.Width || a.Height != b.Height {
		view.Note = fmt.Sprintf("The reference has %d × %d pixels, and the candidate %d × %d.", a.Width, a.Height, b.Width, b.Height)
	} else if box.Empty() {
		return nil
	}
	reference := flatten(a, whole, shrink)
	view.Reference, view.Candidate = encode(reference), encode(flatten(b, whole, shrink))
	view.Difference = encode(highlight(reference, marked, true))
	if area := closeArea(box, whole); !area.Empty() {
		view.Close = drawClose(a, b, area, level)
	}
	return view
}

func shrunk(area image.Rectangle, shrink int) image.Rectangle {
	return image.Rect(0, 0, (area.Dx()+shrink-1)/shrink, (area.Dy()+shrink-1)/shrink)
}

// closeArea returns the surroundings of a change, or nothing if the change is not small.
func closeArea(box, whole image.Rectangle) image.Rectangle {
	width := max(2*box.Dx(), 3*box.Dy(), whole.Dx()/8, 24)
	if box.Empty() || width > min(whole.Dx()*2/3, longestSide) {
		return image.Rectangle{}
	}
	height := min(width*2/3, whole.Dy())
	corner := box.Min.Add(box.Max).Sub(image.Pt(width, height)).Div(2)
	corner = image.Pt(min(max(corner.X, 0), whole.Dx()-width), min(max(corner.Y, 0), whole.Dy()-height))
	return image.Rect(0, 0, width, height).Add(corner)
}

func drawClose(a, b *raster.Frame, area image.Rectangle, level int) []Image {
	marked := image.NewAlpha(shrunk(area, 1))
	raster.EachDiffering(a, b, func(x, y, apart int) {
		if raster.Exceeds(apart, level) {
			marked.SetAlpha(x-area.Min.X, y-area.Min.Y, color.Alpha{255})
		}
	})
	reference := flatten(a, area, 1)
	return []Image{encode(reference), encode(flatten(b, area, 1)), encode(highlight(reference, marked, false))}
}

// flatten lays an area of a frame on white, with each square of shrink pixels a side as their mean.
func flatten(f *raster.Frame, area image.Rectangle, shrink int) *image.RGBA {
	const full = 0xffff
	m := image.NewRGBA(shrunk(area, shrink))
	draw.Draw(m, m.Rect, image.White, image.Point{}, draw.Src)
	within := area.Intersect(image.Rect(0, 0, f.Width, f.Height))
	for top := within.Min.Y; top < within.Max.Y; top += shrink {
		for left := within.Min.X; left < within.Max.X; left += shrink {
			var sums [3]int
			square := image.Rect(left, top, left+shrink, top+shrink).Intersect(within)
			for i := range square.Dx() * square.Dy() {
				pixel := f.At(left+i%square.Dx(), top+i/square.Dx())
				for c := range sums {
					sums[c] += pixel[c]*pixel[3]/full + full - pixel[3]
				}
			}
			at := m.PixOffset((left-area.Min.X)/shrink, (top-area.Min.Y)/shrink)
			for c, sum := range sums {
				m.Pix[at+c] = byte(sum / (square.Dx() * square.Dy()) >> 8)
			}
		}
	}
	return m
}

// highlight returns the picture, faded, with its marks in red. A halo makes a single pixel easy to find.
func highlight(picture *image.RGBA, marked *image.Alpha, halo bool) *image.RGBA {
	m := image.NewRGBA(picture.Rect)
	for i := 0; i < len(m.Pix); i += 4 {
		grey := (int(picture.Pix[i]) + 2*int(picture.Pix[i+1]) + int(picture.Pix[i+2])) / 4
		faded := byte(255 - (255-grey)*3/10)
		m.Pix[i], m.Pix[i+1], m.Pix[i+2], m.Pix[i+3] = faded, faded, faded, 255
	}
	if halo {
		draw.DrawMask(m, m.Rect, image.NewUniform(amber), image.Point{}, haloOf(marked), image.Point{}, draw.Over)
	}
	draw.DrawMask(m, m.Rect, image.NewUniform(red), image.Point{}, marked, image.Point{}, draw.Over)
	return m
}

// haloOf covers each cell of a grid that has a mark, and its surroundings.
func haloOf(marked *image.Alpha) *image.Alpha {
	cell := max(2, max(marked.Rect.Dx(), marked.Rect.Dy())/200)
	halo, done := image.NewAlpha(marked.Rect), map[image.Point]bool{}
	for i, mark := range marked.Pix {
		at := image.Pt(i%marked.Stride, i/marked.Stride).Div(cell).Mul(cell)
		if mark != 0 && !done[at] {
			done[at] = true
			draw.Draw(halo, image.Rect(0, 0, cell, cell).Add(at).Inset(-3*cell), image.NewUniform(color.Alpha{115}), image.Point{}, draw.Src)
		}
	}
	return halo
}

// encode cannot fail: its image is not empty, and it writes to memory.
func encode(m *image.RGBA) Image {
	var file bytes.Buffer
	if png.Encode(&file, m) == nil && file.Len() <= maxPNG {
		return Image{"image/png", file.Bytes()}
	}
	for quality := 85; ; quality /= 2 {
		file.Reset()
		if jpeg.Encode(&file, m, &jpeg.Options{Quality: quality}) != nil || file.Len() <= maxPNG || quality < 10 {
			return Image{"image/jpeg", file.Bytes()}
		}
	}
}
