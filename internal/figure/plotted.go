package figure

import (
	"image"
	"slices"
)

// IsPlot reports whether a picture has a panel with a scale beside it: labels at even steps, along its left or its lower edge.
// A photograph or a diagram has none.
func IsPlot(m *image.RGBA) bool {
	s := newSheet(m)
	return s.framed && slices.ContainsFunc(s.panels, func(panel image.Rectangle) bool {
		near := 5 * s.letterHeight / 2
		left := s.labelsIn(image.Rect(panel.Min.X-near, panel.Min.Y-near, panel.Min.X, panel.Max.Y+near), func(at image.Point) int { return at.Y })
		below := s.labelsIn(image.Rect(panel.Min.X-near, panel.Max.Y, panel.Max.X+near, panel.Max.Y+near), func(at image.Point) int { return at.X })
		return len(left) > 1 && len(below) > 0 && (s.areEven(left) || s.areEven(below))
	})
}

// labelsIn joins the letters that reach into a strip to words, and returns where each lies along it, in order.
func (s *sheet) labelsIn(strip image.Rectangle, along func(image.Point) int) (places []int) {
	letters := slices.DeleteFunc(slices.Clone(s.letters), func(letter image.Rectangle) bool { return !letter.Overlaps(strip) })
	for _, label := range merged(letters, func(a, b image.Rectangle) bool { return gap(a, b) <= s.letterHeight }) {
		places = append(places, along(centre(label)))
	}
	slices.Sort(places)
	return places
}

// areEven reports whether three places in a row lie at the same step, which is several letters high.
func (s *sheet) areEven(places []int) bool {
	for i := 2; i < len(places); i++ {
		if step := places[i] - places[i-1]; step > 2*s.letterHeight && abs(places[i-1]-places[i-2]-step) <= s.letterHeight/2 {
			return true
		}
	}
	return false
}

// IsDrawing reports whether a picture has a plain ground, as a chart or a diagram has and a photograph has not.
func IsDrawing(m *image.RGBA) bool { return groundShare(m) > 0.2 }

// IsBlank reports whether a picture is of one colour, or as small as an icon.
func IsBlank(m *image.RGBA) bool {
	const icon = 64
	return max(m.Rect.Dx(), m.Rect.Dy()) <= icon || groundShare(m) == 1
}

// groundShare returns the share of the pixels that have about the commonest colour.
func groundShare(m *image.RGBA) float64 {
	const step = 8
	counts, commonest := map[[3]byte]int{}, 0
	for i := 0; i+3 < len(m.Pix); i += 4 {
		shade := [3]byte{m.Pix[i] / step, m.Pix[i+1] / step, m.Pix[i+2] / step}
		counts[shade]++
		commonest = max(commonest, counts[shade])
	}
	return float64(commonest) / float64(len(m.Pix)/4)
}
