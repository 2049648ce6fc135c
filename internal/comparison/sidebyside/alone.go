package sidebyside

import (
	"cmp"
	"fmt"
	"image"

	"github.com/recheck/recheck/internal/format"
	"github.com/recheck/recheck/internal/format/raster"
)

// Alone draws the first frame of one picture, for a file that has no partner of its kind.
func Alone(p format.Picture) (Image, error) {
	if p.SVG != nil {
		// As in drawSVG, the file is only the source of an <image>.
		if len(p.SVG) > maxSVG {
			return Image{}, fmt.Errorf("the drawing passes %d MiB", maxSVG>>20)
		}
		height := svgWidth / min(max(cmp.Or(p.Aspect, 4.0/3), 0.25), 10)
		return Image{svgType, fmt.Appendf(nil, `<svg xmlns="http://www.w3.org/2000/svg" width="%d" height="%.0f" viewBox="0 0 %[1]d %.0[2]f">`+
			`<rect width="100%%" height="100%%" fill="#fff"/><image width="100%%" height="100%%" href="%s"/></svg>`, svgWidth, height, Image{svgType, p.SVG}.URL())}, nil
	}
	if p.Frames != nil {
		for frame, err := range p.Frames {
			if err != nil {
				return Image{}, err
			}
			return OfFrame(frame), nil //nolint:staticcheck // only the first frame is drawn
		}
	}
	return Image{}, nil
}

// OfFrame lays a frame on white, and shrinks it to a size that a page can hold.
func OfFrame(f *raster.Frame) Image {
	if f.Width == 0 || f.Height == 0 {
		return Image{}
	}
	return encode(flatten(f, image.Rect(0, 0, f.Width, f.Height), (max(f.Width, f.Height)+longestSide-1)/longestSide))
}
