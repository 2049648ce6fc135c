package tuned

import (
	"bytes"
	"cmp"
	"math"
	"slices"

	"github.com/recheck/recheck/internal/comparison/measure"
	"github.com/recheck/recheck/internal/comparison/normal"
	"github.com/recheck/recheck/internal/format"
	"github.com/recheck/recheck/internal/format/strictjson"
)

// An arrayWorker compares blocks of one array with their partners, in the order of their indices.
type arrayWorker struct {
	tally *measure.Tally
	rule  int
	// strict says that a missing value breaks the rule, which sets unsure.
	strict, unsure bool
	// at is the array's path, and order counts the elements of the arrays before it.
	at    string
	order int64

	missing [2]int64
	unequal unequals
	texts   [2][]byte
}

func (w *arrayWorker) place(index int64) measure.Place {
	return measure.Place{At: w.at, Element: index + 1, Order: w.order + index + 1}
}

func (w *arrayWorker) join(other *arrayWorker) {
	w.tally.Join(other.tally)
	w.unequal.join(&other.unequal)
	w.unsure = w.unsure || other.unsure
	for side, n := range other.missing {
		w.missing[side] += n
	}
}

// compare takes two blocks of one length, whose first elements have the index from.
func (w *arrayWorker) compare(a, b format.Block, from int64) {
	for start, n := 0, a.Len(); start < n; {
		end := firstNull(a, b, start)
		w.compareRun(a.Slice(start, end), b.Slice(start, end), from+int64(start))
		if end < n {
			w.compareElements(a, b, end, from)
		}
		start = end + 1
	}
}

func firstNull(a, b format.Block, from int) int {
	if len(a.Nulls)+len(b.Nulls) == 0 {
		return a.Len()
	}
	for n := a.Len(); from < n && !a.IsNull(from) && !b.IsNull(from); {
		from++
	}
	return from
}

// compareRun takes blocks without nulls.
func (w *arrayWorker) compareRun(a, b format.Block, from int64) {
	if len(a.Floats) > 0 && len(b.Floats) > 0 {
		w.compareFloats(a, b, from)
		return
	}
	if len(a.Floats)+len(b.Floats) == 0 && slices.Equal(a.Ints, b.Ints) && slices.Equal(a.Uints, b.Uints) {
		return
	}
	for i := range a.Len() {
		if len(a.Ints) == 0 || len(b.Ints) == 0 || a.Ints[i] != b.Ints[i] {
			w.compareElements(a, b, i, from)
		}
	}
}

func (w *arrayWorker) compareFloats(a, b format.Block, from int64) {
	s := floatScan{widestAt: -1}
	if w.rule != measure.NoRule {
		rule := &w.tally.Rules[w.rule]
		s.abs, s.rel = rule.Tolerance.Inner()
		s.widest = rule.Widest.Distance
	}
	var i int
	where := func() measure.Place { return w.place(from + int64(i)) }
	for i = s.pass(a.Floats, b.Floats, 0); i < len(a.Floats); i = s.pass(a.Floats, b.Floats, i+1) {
		x, y := a.Floats[i], b.Floats[i]
		switch {
		case w.rule == measure.NoRule && len(w.unequal.first) == normal.MaxDifferences && w.tally.CountModest(math.Abs(y-x), math.Abs(x)):
			w.unequal.count++
		case isFinite(x) && isFinite(y):
			w.tally.Floats(w.rule, x, y, where)
			if w.rule == measure.NoRule {
				w.addUnequal(a, b, i, from)
			}
		case !w.strict && (x == y || math.IsNaN(x) && math.IsNaN(y)):
			w.missing[reference]++
			w.missing[candidate]++
		default:
			w.compareElements(a, b, i, from)
		}
	}
	i = s.widestAt
	if i >= 0 {
		w.tally.Floats(w.rule, a.Floats[i], b.Floats[i], where)
	}
}

func isFinite(f float64) bool { return math.Abs(f) <= math.MaxFloat64 }

// A floatScan passes over pairs that are equal or well inside their tolerance, and notes the widest of them.
type floatScan struct {
	abs, rel, widest float64
	widestAt         int
}

// pass returns the index of the first pair, from an index on, that needs a closer look. A comparison of arrays
// spends its time here. With a NaN or an infinity the distance is NaN or infinite, and so is below no bound.
func (s *floatScan) pass(a, b []float64, i int) int {
	abs, rel, widest := s.abs, s.rel, s.widest
	b = b[:len(a)]
	for ; uint(i) < uint(len(a)); i++ {
		i += passNarrow(a[i:], b[i:], abs, rel, widest)
		if i == len(a) {
			break
		}
		distance := math.Abs(b[i] - a[i])
		if inside := distance < abs+rel*math.Abs(a[i]); !inside && distance != 0 {
			break
		}
		if distance > widest {
			widest, s.widestAt = distance, i
		}
	}
	s.widest = widest
	return i
}

// passNarrow counts the first pairs that are equal, or well inside their tolerance and no further apart than widest.
func passNarrow(a, b []float64, abs, rel, widest float64) int {
	b = b[:len(a)]
	for i, x := range a {
		distance := math.Abs(b[i] - x)
		if narrow := distance <= widest && distance < abs+rel*math.Abs(x); !narrow && distance != 0 {
			return i
		}
	}
	return len(a)
}

// compareElements takes any pair, by way of the text that the view has for it.
func (w *arrayWorker) compareElements(a, b format.Block, i int, from int64) {
	numbers := 0
	for side, block := range [2]format.Block{a, b} {
		w.texts[side] = block.AppendElement(w.texts[side][:0], i, true)
		if strictjson.KindOf(w.texts[side]) == strictjson.Number {
			numbers++
		} else {
			w.missing[side]++
			w.unsure = w.unsure || w.strict
		}
	}
	before, after := w.texts[reference], w.texts[candidate]
	where := func() measure.Place { return w.place(from + int64(i)) }
	switch {
	case bytes.Equal(before, after):
	case numbers < 2:
		w.tally.Differing++
		w.addUnequal(a, b, i, from)
	case w.rule != measure.NoRule:
		w.tally.Numbers(w.rule, before, after, where)
	default:
		w.tally.Numbers(w.rule, before, after, where)
		w.addUnequal(a, b, i, from)
	}
}

// alone takes elements that the other side lacks.
func (w *arrayWorker) alone(side int, block format.Block) {
	w.tally.Differing += block.Len()
	for i := range block.Len() {
		if block.IsNull(i) || len(block.Floats) > 0 && !isFinite(block.Floats[i]) {
			w.missing[side]++
			w.unsure = w.unsure || w.strict
		}
	}
}

func (w *arrayWorker) addUnequal(a, b format.Block, i int, from int64) {
	if len(w.unequal.first) == normal.MaxDifferences {
		w.unequal.count++
		return
	}
	values := [2]string{string(a.AppendElement(nil, i, false)), string(b.AppendElement(nil, i, false))}
	w.unequal.add(w.place(from+int64(i)), normal.DescribeScalars(values), values)
}

// unequals holds the first differences that are no matter of a tolerance, and counts all.
type unequals struct {
	first []unequal
	count int
}

type unequal struct {
	order int64
	normal.Difference
}

func (u *unequals) add(at measure.Place, message string, values [2]string) {
	u.count++
	if len(u.first) < normal.MaxDifferences {
		d := normal.Difference{Position: normal.Position{At: at.Selector()}, Message: message, Values: values}
		u.first = append(u.first, unequal{at.Order, d})
	}
}

func (u *unequals) join(other *unequals) {
	u.first, u.count = append(u.first, other.first...), u.count+other.count
	slices.SortFunc(u.first, func(a, b unequal) int { return cmp.Compare(a.order, b.order) })
	u.first = u.first[:min(len(u.first), normal.MaxDifferences)]
}

func (u *unequals) differences() (found []normal.Difference) {
	for _, one := range u.first {
		found = append(found, one.Difference)
	}
	return found
}
