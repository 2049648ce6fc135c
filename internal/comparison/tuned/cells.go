package tuned

import (
	"bytes"

	"github.com/recheck/recheck/internal/comparison/measure"
	"github.com/recheck/recheck/internal/format/table"
	"github.com/recheck/recheck/internal/rule/decimal"
	"github.com/recheck/recheck/internal/rule/numeral"
)

// A lineWorker compares lines with their partners, in the order of their numbers.
type lineWorker struct {
	*layout
	tally *measure.Tally
	// bounds holds the inner bounds of each rule, and missing counts the missing values that it selected.
	bounds  []struct{ abs, rel float64 }
	missing []int

	// line and cell count from 1. In a text, cell is 0.
	line, cell int
	where      func() measure.Place
	spans      [2][]numeral.Span
}

func (l *layout) newWorker() *lineWorker {
	w := &lineWorker{layout: l, tally: l.NewTally(), missing: make([]int, len(l.Rules))}
	w.bounds = make([]struct{ abs, rel float64 }, len(l.Rules))
	for i, r := range l.Rules {
		w.bounds[i].abs, w.bounds[i].rel = r.Tolerance.Inner()
	}
	w.where = func() measure.Place {
		p := measure.Place{Line: w.line, Cell: w.cell, Order: int64(w.line)}
		if w.line > 1 && w.cell > 0 && w.cell <= len(w.names) {
			p.At = w.names[w.cell-1]
		}
		return p
	}
	return w
}

// number takes two numbers that ScanShort has read. A comparison of tables spends its time in these two.
func (w *lineWorker) number(rule int, x, y decimal.Short, a, b []byte) bool {
	w.tally.Values++
	if rule == measure.NoRule {
		if string(a) == string(b) {
			return true
		}
		if !w.tally.CountModest(x.Distance(y)) {
			w.tally.Numbers(rule, a, b, w.where)
		}
		return len(w.Rules) == 0
	}
	held, bound := &w.tally.Rules[rule], &w.bounds[rule]
	distance, size := x.Distance(y)
	if distance == 0 || distance <= held.Widest.Distance && distance < bound.abs+bound.rel*size && (x.Spelling != decimal.Integer || y.Spelling != decimal.Integer) {
		held.Pairs++
	} else {
		w.tally.Numbers(rule, a, b, w.where)
	}
	return true
}

// isPlain reports whether ScanShort has read something that package numeral takes for a number too, and not for a digest.
func isPlain(s decimal.Short, size int) bool { return size > 0 && s.Spelling != decimal.OnlyExponent }

// compareText takes the numbers that start a line by a short cut, as long as only spaces, tabs or commas part them.
func (w *lineWorker) compareText(a, b []byte) bool {
	if len(a)+len(b) == 0 {
		return true
	}
	if len(a) == 0 || len(b) == 0 {
		return false
	}
	values := w.tally.Values
	for len(a)+len(b) > 0 {
		first, second := skipSpaces(a), skipSpaces(b)
		x, n := decimal.ScanShort(first)
		y, m := decimal.ScanShort(second)
		if !isPlain(x, n) || !isPlain(y, m) {
			break
		}
		restA, gap := skipGap(first[n:])
		restB, otherGap := skipGap(second[m:])
		if gap == 0 || gap != otherGap {
			break
		}
		w.number(w.every, x, y, first[:n], second[:m])
		a, b = restA, restB
	}
	if w.tally.Values == values {
		return w.compareWords(a, b, false, 1)
	}
	if len(a)+len(b) == 0 {
		return true
	}
	if !w.alike(a, b, false) {
		return false
	}
	w.tally.Values += len(w.spans[reference])
	return w.compareNumbers(a, b)
}

func skipSpaces(text []byte) []byte {
	for len(text) > 0 && text[0] == ' ' {
		text = text[1:]
	}
	return text
}

// skipGap passes what follows a number. The gap is a tab or comma, a space for any spaces or the line's end, or else 0.
func skipGap(text []byte) (rest []byte, gap byte) {
	rest = skipSpaces(text)
	switch {
	case len(rest) > 0 && (rest[0] == '\t' || rest[0] == ','):
		return rest[1:], rest[0]
	case len(rest) == 0 || len(rest) < len(text):
		return rest, ' '
	}
	return rest, 0
}

// alike finds the numbers of two texts, and reports whether all else is equal but for the spaces beside them.
func (w *lineWorker) alike(a, b []byte, comma bool) bool {
	w.spans[reference] = numeral.AppendInCell(w.spans[reference][:0], a, comma)
	if bytes.Equal(a, b) {
		w.spans[candidate] = append(w.spans[candidate][:0], w.spans[reference]...)
		return true
	}
	w.spans[candidate] = numeral.AppendInCell(w.spans[candidate][:0], b, comma)
	if len(w.spans[reference]) != len(w.spans[candidate]) || len(w.spans[reference]) == 0 {
		return false
	}
	for i := range w.spans[reference] {
		if !bytes.Equal(before(a, w.spans[reference], i), before(b, w.spans[candidate], i)) {
			return false
		}
	}
	last := len(w.spans[reference]) - 1
	return bytes.Equal(skipSpaces(a[w.spans[reference][last].End:]), skipSpaces(b[w.spans[candidate][last].End:]))
}

// compareWords takes any two cells or lines.
func (w *lineWorker) compareWords(a, b []byte, comma bool, fewestValues int) bool {
	if !w.alike(a, b, comma) {
		w.tally.Values += max(1, len(w.spans[reference]))
		w.tally.Differing++
		return len(w.Rules) == 0
	}
	w.tally.Values += max(fewestValues, len(w.spans[reference]))
	return w.compareNumbers(a, b)
}

// compareNumbers takes the numbers of two texts that alike has found to be so.
func (w *lineWorker) compareNumbers(a, b []byte) bool {
	if w.every == measure.NoRule && len(w.Rules) > 0 {
		return bytes.Equal(a, b)
	}
	for i, s := range w.spans[reference] {
		other := w.spans[candidate][i]
		if x, y := a[s.Start:s.End], b[other.Start:other.End]; w.every != measure.NoRule || !bytes.Equal(x, y) {
			w.tally.Numbers(w.every, x, y, w.where)
		}
	}
	return true
}

// before returns the text between the number at an index and the one before it, without the spaces beside them.
func before(text []byte, spans []numeral.Span, i int) []byte {
	if i == 0 {
		return bytes.TrimRight(text[:spans[0].Start], " ")
	}
	return bytes.Trim(text[spans[i-1].End:spans[i].Start], " ")
}

func (w *lineWorker) compareRow(a, b []byte) bool {
	if w.width > 1 && (len(a) == 0 || len(b) == 0) {
		return len(a)+len(b) == 0 // A blank line is no row.
	}
	if w.delimiter == ';' && (table.GroupsThousands(a) || table.GroupsThousands(b)) {
		return false
	}
	rules := w.rules
	if w.line == 1 {
		rules = nil
	}
	for w.cell = 1; ; w.cell++ {
		rule := w.every
		if w.cell <= len(rules) {
			rule = rules[w.cell-1]
		}
		x, n := decimal.ScanShort(a)
		y, m := decimal.ScanShort(b)
		var ok bool
		if isPlain(x, n) && isPlain(y, m) && (n == len(a) || a[n] == w.delimiter) && (m == len(b) || b[m] == w.delimiter) {
			ok = w.number(rule, x, y, a[:n], b[:m])
		} else {
			n, m, ok = w.compareCells(rule, a, b)
		}
		if !ok || n == len(a) || m == len(b) {
			return ok && n == len(a) && m == len(b) && w.cell >= len(rules)
		}
		a, b = a[n+1:], b[m+1:]
	}
}

// compareCells takes the first cell of each of two rows, and returns their sizes.
func (w *lineWorker) compareCells(rule int, rowA, rowB []byte) (n, m int, ok bool) {
	a, n, ok := table.FirstCell(rowA, w.delimiter)
	b, m, otherOK := table.FirstCell(rowB, w.delimiter)
	comma := w.delimiter == ';'
	switch {
	case !ok || !otherOK:
		return n, m, false
	case w.line == 1: // The words of a header are no values.
		return n, m, w.compareWords(a, b, comma, 0)
	case rule == w.every:
		return n, m, w.compareWords(a, b, comma, 1)
	}
	w.tally.Values++
	if isNumber(a, comma) && isNumber(b, comma) {
		w.tally.Numbers(rule, a, b, w.where)
		return n, m, true
	}
	if len(a) > 0 {
		w.missing[rule]++
	}
	return n, m, w.Rules[rule].Place.Optional && bytes.Equal(a, b) && numeral.IsMissing(a)
}

func isNumber(cell []byte, comma bool) bool {
	if comma {
		cell = bytes.Replace(cell, []byte(","), []byte("."), 1)
	}
	return decimal.Valid(cell)
}
