package sidebyside

import (
	"cmp"
	"fmt"
	"image"

	"github.com/recheck/recheck/internal/format"
	"github.com/recheck/recheck/internal/format/raster"
)

// This file has the single steps of Draw, for a caller that decodes and lines up the pictures itself.

// Pairs returns the pictures of two files that may differ: their pages if they have any, and otherwise the others.
func Pairs(sides [2][]format.Picture) [][2]format.Picture {
	pairs := partners(sides, true)
	if len(pairs) == 0 {
		pairs = partners(sides, false)
	}
	return pairs[:min(len(pairs), maxTried)]
}

// OfPixels encodes an opaque picture that is not empty, at its own size.
func OfPixels(m image.Image) Image {
	if ready, ok := m.(*image.RGBA); ok {
		return encode(ready)
	}
	return encode(flatten(raster.FromImage(m), m.Bounds().Sub(m.Bounds().Min), 1))
}

// OfSVG returns one drawing. As in drawSVG, the file is only the source of an <image>.
func OfSVG(p format.Picture) (Image, error) {
	if len(p.SVG) > maxSVG {
		return Image{}, fmt.Errorf("the drawing passes %d MiB", maxSVG>>20)
	}
	height := svgWidth / min(max(cmp.Or(p.Aspect, 4.0/3), 0.25), 10)
	return Image{svgType, fmt.Appendf(nil, `<svg xmlns="http://www.w3.org/2000/svg" width="%d" height="%.0f" viewBox="0 0 %[1]d %.0[2]f">`+
		`<rect width="100%%" height="100%%" fill="#fff"/><image width="100%%" height="100%%" href="%[3]s"/></svg>`, svgWidth, height, Image{svgType, p.SVG}.URL())}, nil
}

// SVGDifference marks all that differs between two drawings. It is no image if they are too large.
func SVGDifference(a, b format.Picture) Image { return drawSVG(a, b).Difference }

// PixelDifference marks every pixel that differs. It is no image if none does.
func PixelDifference(a, b image.Image) Image {
	if view := drawFrame(raster.FromImage(a), raster.FromImage(b), 0); view != nil {
		return view.Difference
	}
	return Image{}
}
