package sidebyside

import (
	"cmp"
	"fmt"

	"github.com/recheck/recheck/internal/format"
)

const (
	// maxSVG bounds the two files together. The page holds each of them twice.
	maxSVG   = 2 << 20
	svgWidth = 1000
	svgType  = "image/svg+xml"
)

// marks turns the difference of two drawings into red, with a halo that makes a small one easy to find.
const marks = `<filter id="marks" x="0" y="0" width="1" height="1" color-interpolation-filters="sRGB">` +
	`<feColorMatrix values="0 0 0 0 .88  0 0 0 0 0  0 0 0 0 .1  40 40 40 0 -.2" result="red"/>` +
	`<feMorphology operator="dilate" radius="14"/>` +
	`<feColorMatrix values="0 0 0 0 1  0 0 0 0 .75  0 0 0 0 0  0 0 0 .45 0"/>` +
	`<feMerge><feMergeNode/><feMergeNode in="red"/></feMerge></filter>`

// drawSVG leaves the drawing to the browser. Each file is the source of an <image> inside an SVG of ours, where
// it can run no script and load nothing, even if the reader opens ours in a tab of its own.
func drawSVG(a, b format.Picture) *View {
	if len(a.SVG)+len(b.SVG) > maxSVG {
		return &View{Note: fmt.Sprintf("The drawings are not shown, since together they pass %d MiB.", maxSVG>>20)}
	}
	height := svgWidth / min(max(cmp.Or(a.Aspect, 4.0/3), 0.25), 10)
	onWhite := func(p format.Picture) string {
		return fmt.Sprintf(`<rect width="%d" height="%.0f" fill="#fff"/><image width="%[1]d" height="%.0[2]f" href="%s"/>`,
			svgWidth, height, Image{svgType, p.SVG}.URL())
	}
	drawing := func(content string) Image {
		return Image{svgType, fmt.Appendf(nil, `<svg xmlns="http://www.w3.org/2000/svg" width="%d" height="%.0f" viewBox="0 0 %[1]d %.0[2]f">%s</svg>`,
			svgWidth, height, content)}
	}
	// Both sides get a layer of their own, over black. A browser smooths edges a little differently in a layer, which would be marked too.
	subtracted := func(content string) string { return `<g style="mix-blend-mode:difference">` + content + `</g>` }
	reference, candidate := onWhite(a), onWhite(b)
	return &View{Reference: drawing(reference), Candidate: drawing(candidate), Difference: drawing(
		marks + `<rect width="100%" height="100%" fill="#fff"/><g opacity=".3"><g id="reference">` + reference + `</g></g>` +
			`<g filter="url(#marks)"><rect width="100%" height="100%"/>` + subtracted(`<use href="#reference"/>`) + subtracted(candidate) + `</g>`)}
}
