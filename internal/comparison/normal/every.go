package normal

import (
	"bytes"
	"io"
	"slices"

	"github.com/recheck/recheck/internal/format/strictjson"
	"github.com/recheck/recheck/internal/rule/numeral"
)

// numberLabel stands for a number in the normal form. No rule has that name.
const numberLabel = "#"

func (a *applier) clearMasks() { a.masks, a.fixed = a.masks[:0], a.fixed[:0] }

// fix notes a stretch that a rule has selected and left unmasked, so that every leaves it too.
func (a *applier) fix(start, end int) {
	if a.findsNumbers {
		a.fixed = append(a.fixed, numeral.Span{Start: start, End: end})
	}
}

func shiftSpans(spans []numeral.Span, by int) {
	for i := range spans {
		spans[i].Start += by
		spans[i].End += by
	}
}

// masksNumbers reports whether numbers are masked here. Where order or length is free they have no partners, and stay exact.
func (a *applier) masksNumbers() bool { return a.findsNumbers && a.loose+a.sized == 0 }

// maskNumbers adds a mask for each number of a value that no rule has selected, with
// the spaces that align it. The masks that are there must be settled, and stay so.
func (a *applier) maskNumbers(v Value) {
	if !a.masksNumbers() {
		return
	}
	a.numbers = a.numbers[:0]
	if v.Kind == strictjson.Number {
		a.numbers = append(a.numbers, numeral.Span{End: len(v.Text)})
	} else if v.isString() {
		a.numbers = numeral.AppendInCell(a.numbers, v.Text, v.Comma)
	}
	if len(a.numbers) == 0 {
		return
	}
	merged, others, from := a.merged[:0], a.masks, 0
	for _, s := range a.numbers {
		for len(others) > 0 && others[0].end <= s.Start {
			merged, from, others = append(merged, others[0]), others[0].end, others[1:]
		}
		to := len(v.Text)
		if len(others) > 0 {
			to = others[0].start
		}
		if to < s.End || slices.ContainsFunc(a.fixed, func(f numeral.Span) bool { return f.Start < s.End && s.Start < f.End }) {
			continue
		}
		for s.Start > from && v.Text[s.Start-1] == ' ' {
			s.Start--
		}
		for s.End < to && v.Text[s.End] == ' ' {
			s.End++
		}
		merged, from = append(merged, mask{start: s.Start, end: s.End, label: numberLabel, rule: a.every}), s.End
	}
	if a.every != none {
		found := len(merged) + len(others) - len(a.masks)
		a.result.Tallies[a.every].Selected += found
		a.result.Tallies[a.every].Masked += found
	}
	merged = append(merged, others...)
	a.masks, a.merged = merged, a.masks
}

func (a *applier) onlyEvery() bool { return len(a.Rules) == 1 && a.every != none }

// binaryHead is how much of a file shows whether it is text.
const binaryHead = 8 << 10

// isBinary reports whether bytes are no text. Some of them might look like digits, but are no number.
func isBinary(content []byte) bool { return bytes.IndexByte(content, 0) >= 0 }

// startsBinary leaves any error to the reading that follows.
func (r *reader) startsBinary() bool {
	v, err := r.open(payloadLayer)
	if err != nil {
		return false
	}
	defer v.Close()
	r.block = slices.Grow(r.block[:0], binaryHead)
	n, _ := io.ReadFull(v, r.block[:binaryHead])
	return isBinary(r.block[:n])
}
