package figure

import (
	"image"
	"slices"
)

// lettering is where a picture has letters. Outside the panels nearly all that is small is taken for one.
// Inside them a shape must be part of a word, since black points must be compared.
type lettering struct {
	// lettered is set for the pixels that are left out, and letters are their boxes.
	lettered []bool
	letters  []image.Rectangle
	// words are those in the panels.
	words []image.Rectangle
	// doubts are the places where a difference may come from a font: around what may be letters, and where a legend would have its keys.
	doubts       []image.Rectangle
	letterHeight int
}

func (s *sheet) findLettering(small []shape) {
	var inside, outside []shape
	var heights []int
	for _, h := range small {
		if slices.ContainsFunc(s.panels, centre(h.Rectangle).In) {
			inside = append(inside, h)
		} else if outside = append(outside, h); h.isGlyph() {
			heights = append(heights, h.Dy())
		}
	}
	if s.letterHeight = max(5, s.side()/55); len(heights) >= 4 {
		slices.Sort(heights)
		s.letterHeight = max(5, heights[len(heights)*2/3])
	}
	for _, h := range outside {
		isPoint := h.solid && min(h.Dx(), h.Dy()) > s.letterHeight/2 && h.round
		if isLine := h.solid && max(h.Dx(), h.Dy()) > 2*s.letterHeight; !isPoint && !isLine && (!h.coloured || h.isGlyph()) {
			s.letters = append(s.letters, h.Rectangle)
		}
	}
	rings := 0
	for _, row := range rowsOf(inside) {
		if len(row) == 1 && row[0].round && !row[0].solid {
			rings++
		}
	}
	for _, row := range rowsOf(inside) {
		s.takeRow(row, rings > 3)
	}
	s.lettered = make([]bool, s.width*s.height)
	for _, letter := range s.letters {
		s.fill(s.lettered, letter.Inset(-s.play), true)
	}
}

// takeRow decides whether shapes that stand side by side in a panel are a word. Open circles that overlap look much like letters.
func (s *sheet) takeRow(row []shape, amongRings bool) {
	var box image.Rectangle
	var bottoms []int
	upright := 0
	for _, h := range row {
		if !h.isGlyph() {
			continue
		}
		box, bottoms = box.Union(h.Rectangle), append(bottoms, h.Max.Y)
		if !h.coloured && h.Dx() < h.Dy() && h.Dy() <= 2*s.letterHeight {
			upright++
		}
	}
	if len(bottoms) == 0 {
		return
	}
	slices.Sort(bottoms)
	baseline, onBaseline := bottoms[(len(bottoms)-1)/2], 0
	for _, bottom := range bottoms {
		if abs(bottom-baseline) <= 1 {
			onBaseline++
		}
	}
	if upright == 0 || 2*onBaseline <= len(bottoms) || amongRings && min(upright, onBaseline) < 3 {
		s.doubts = append(s.doubts, box.Inset(-min(box.Dy(), s.letterHeight)/2))
		return
	}
	word := box
	for _, h := range row {
		isPoint := h.round && (h.solid && h.Dy() > box.Dy()/2 || !h.solid && amongRings && abs(h.Max.Y-baseline) > 1)
		if !isPoint && !h.coloured && 2*h.Dy() <= 3*box.Dy() && gap(h.Rectangle, box) <= 4*box.Dy() {
			s.letters, word = append(s.letters, h.Rectangle), word.Union(h.Rectangle)
		}
	}
	s.words = append(s.words, word)
	s.doubts = append(s.doubts, s.legendAround(word))
}

// legendAround returns where the key and the frame would be, if a word were a legend's.
func (s *sheet) legendAround(word image.Rectangle) image.Rectangle {
	h := max(s.letterHeight, min(word.Dy(), 2*s.letterHeight))
	return image.Rect(word.Min.X-6*h, word.Min.Y-3*h/2, word.Max.X+4*h, word.Max.Y+3*h/2)
}

// rowsOf groups shapes that follow each other as letters do.
func rowsOf(shapes []shape) [][]shape {
	slices.SortStableFunc(shapes, func(a, b shape) int { return a.Min.X - b.Min.X })
	var rows [][]shape
	var boxes []image.Rectangle
	var open []int // the rows that may yet go on
	for _, h := range shapes {
		open = slices.DeleteFunc(open, func(i int) bool { return h.Min.X-boxes[i].Max.X > 12+2*boxes[i].Dy() })
		at := slices.IndexFunc(open, func(i int) bool {
			box := boxes[i]
			tallest, shared := max(box.Dy(), h.Dy()), min(box.Max.Y, h.Max.Y)-max(box.Min.Y, h.Min.Y)
			isAccent := shared > -tallest/3 && min(box.Dy(), h.Dy()) < tallest/3 && h.Min.X < box.Max.X
			return h.Min.X-box.Max.X <= tallest && (3*shared >= 2*min(box.Dy(), h.Dy()) || isAccent)
		})
		if at < 0 {
			open, rows, boxes = append(open, len(rows)), append(rows, []shape{h}), append(boxes, h.Rectangle)
			continue
		}
		i := open[at]
		rows[i], boxes[i] = append(rows[i], h), boxes[i].Union(h.Rectangle)
	}
	return rows
}

// lightLettering returns the places of what may be light letters on a dark ground, as in the cells of a heat map.
func (s *sheet) lightLettering() (places []image.Rectangle) {
	for _, h := range s.smallShapes(true) {
		around := h.Inset(-2)
		ground := s.at(around.Min.X, around.Min.Y)
		isOnOneGround := ground.apart(s.at(around.Max.X, around.Min.Y)) < clearly && ground.apart(s.at(centre(around).X, around.Max.Y)) < clearly
		if !h.solid && h.Dy() >= s.letterHeight/2 && h.Dy() <= 3*s.letterHeight && isOnOneGround && ground.light() < 255-inkContrast {
			places = append(places, h.Inset(-h.Dy()))
		}
	}
	return places
}
