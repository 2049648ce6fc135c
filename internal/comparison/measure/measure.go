// Package measure holds pairs of numbers to their tolerances, and keeps count: how many values
// differ, and which pair is furthest apart. The exact path and the tuned paths both report to it.
package measure

import (
	"bytes"
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/recheck/recheck/internal/format"
	"github.com/recheck/recheck/internal/rule/decimal"
	"github.com/recheck/recheck/internal/rule/numeral"
)

// MaxFailures is how many failures of one rule are kept.
const MaxFailures = 10

// A Place is where a value stands: at a path, or on a line and perhaps in a cell.
type Place struct {
	// At is a path, or the name of a column.
	At string
	// Line and Cell count from 1. So does Element, in the array at the path. Each may be 0.
	Line, Cell int
	Element    int64
	// Order sorts the places that different goroutines have met.
	Order int64
}

// Selector returns the place's whole path, or its column's name.
func (p Place) Selector() string {
	if p.Element == 0 {
		return p.At
	}
	return fmt.Sprintf("%s[%d]", p.At, p.Element-1)
}

func (p Place) String() string {
	switch {
	case p.Line == 0:
		return p.Selector()
	case p.At != "":
		return fmt.Sprintf("line %d, column %s", p.Line, p.At)
	case p.Cell > 0:
		return fmt.Sprintf("line %d, column %d", p.Line, p.Cell)
	}
	return fmt.Sprintf("line %d", p.Line)
}

// A Pair is a number of the reference and its partner.
type Pair struct {
	Place
	// Distance is |candidate − reference|, and Size is |reference|.
	Distance, Size float64
	// Integers says that the pair failed because two integers get no tolerance.
	Integers bool

	// texts is empty for binary floats, which are spelled only if they are reported.
	texts  [2][]byte
	floats [2]float64
}

// Written returns the number of a side, 0 for the reference, as a person would look for it.
func (p *Pair) Written(side int) string {
	if len(p.texts[side]) > 0 {
		return string(p.texts[side])
	}
	return fmt.Sprint(p.floats[side])
}

func (p *Pair) exact(side int) []byte {
	if len(p.texts[side]) > 0 {
		return numeral.Plain(p.texts[side])
	}
	return format.AppendFloat(nil, p.floats[side], true)
}

// Deviation returns the distance, exact to 17 digits.
func (p *Pair) Deviation() string {
	var d decimal.Deviation
	d.Add(p.exact(0), p.exact(1))
	return d.String()
}

// set copies a pair, whose texts may be borrowed.
func (p *Pair) set(other *Pair) {
	texts := [2][]byte{append(p.texts[0][:0], other.texts[0]...), append(p.texts[1][:0], other.texts[1]...)}
	*p = *other
	p.texts = texts
}

// A deviation above both of these is plainly no rounding noise.
const plainAbs, plainRel = 1e-12, 1e-6

// rank orders deviations by their size beside the reference. Rounding noise around zero is large
// by that measure, so a deviation that is plainly no such noise goes before any that may be.
func rank(distance, size float64) (plain bool, relative float64) {
	relative = 1
	if size > 0 {
		relative = distance / size
	}
	return distance >= plainAbs && relative > plainRel, relative
}

func (p *Pair) compareRank(distance, size float64) int {
	plain, relative := rank(p.Distance, p.Size)
	otherPlain, otherRelative := rank(distance, size)
	switch {
	case p.Distance == 0 || otherPlain && !plain:
		return -1
	case plain && !otherPlain:
		return 1
	}
	return cmp.Compare(relative, otherRelative)
}

// A Rule is a tolerance, and what was held to it.
type Rule struct {
	// Tolerance is nil for a rule of another kind.
	Tolerance *decimal.Tolerance
	// Every says that two integers must be equal.
	Every bool

	// Pairs counts the pairs, and Failed those that were not admitted. Failures holds the first of these.
	Pairs, Failed int
	Failures      []Pair
	// Widest is the pair with the largest Distance, which is 0 if there is none.
	Widest Pair
}

// A Tally is what was found in one member. It is not safe for concurrent use: see Fork.
type Tally struct {
	// Values is counted by the caller, and so is the part of Differing that is not numbers.
	Values, Differing int
	// Largest is the differing pair of the highest rank. Its Distance is 0 if there is none.
	Largest        Pair
	MaxAbs, MaxRel float64
	// Rules has an entry for each rule of the member's plan.
	Rules []Rule
	// modest is a relative deviation below which no pair outranks Largest or passes MaxRel.
	modest float64
}

// CountModest counts a pair that differs under NoRule, if that is all there is to do for it. Most pairs end here.
func (t *Tally) CountModest(distance, size float64) bool {
	modest := distance <= t.MaxAbs && distance < size*t.modest
	if modest {
		t.Differing++
	}
	return modest
}

// NoRule stands for the rule of numbers that have no tolerance.
const NoRule = -1

// Fork returns an empty Tally with the same rules.
func (t *Tally) Fork() *Tally {
	fork := &Tally{Rules: make([]Rule, len(t.Rules))}
	for i, r := range t.Rules {
		fork.Rules[i] = Rule{Tolerance: r.Tolerance, Every: r.Every}
	}
	return fork
}

// Join adds a fork. The result does not depend on the order in which forks are joined.
func (t *Tally) Join(fork *Tally) {
	t.Values, t.Differing = t.Values+fork.Values, t.Differing+fork.Differing
	t.MaxAbs, t.MaxRel = max(t.MaxAbs, fork.MaxAbs), max(t.MaxRel, fork.MaxRel)
	if p := &fork.Largest; p.Distance > 0 && cmp.Or(t.Largest.compareRank(p.Distance, p.Size), cmp.Compare(p.Order, t.Largest.Order)) < 0 {
		t.Largest.set(p)
	}
	for i := range t.Rules {
		r, other := &t.Rules[i], &fork.Rules[i]
		r.Pairs, r.Failed = r.Pairs+other.Pairs, r.Failed+other.Failed
		r.Failures = append(r.Failures, other.Failures...)
		slices.SortStableFunc(r.Failures, func(a, b Pair) int { return cmp.Compare(a.Order, b.Order) })
		r.Failures = r.Failures[:min(len(r.Failures), MaxFailures)]
		if p := &other.Widest; cmp.Or(cmp.Compare(r.Widest.Distance, p.Distance), cmp.Compare(p.Order, r.Widest.Order)) < 0 {
			r.Widest.set(p)
		}
	}
}

// Numbers takes two numbers as they are written. Under NoRule, the caller has found that they differ.
func (t *Tally) Numbers(rule int, reference, candidate []byte, where func() Place) {
	if rule != NoRule {
		t.Rules[rule].Pairs++
		if bytes.Equal(reference, candidate) {
			return
		}
	}
	a, b := reference, candidate
	p := Pair{texts: [2][]byte{reference, candidate}}
	first, n := decimal.ScanShort(a)
	second, m := decimal.ScanShort(b)
	integers := first.Spelling == decimal.Integer && second.Spelling == decimal.Integer
	if n > 0 && m > 0 && n == len(a) && m == len(b) {
		p.Distance, p.Size = first.Distance(second)
	} else {
		a, b = numeral.Plain(a), numeral.Plain(b)
		integers = numeral.IsInteger(a) && numeral.IsInteger(b)
		p.Distance, p.Size = decimal.Distance(a, b)
	}
	admitted := false
	if rule != NoRule {
		r := &t.Rules[rule]
		p.Integers = r.Every && integers
		switch admits, sure := r.Tolerance.Decide(p.Distance, p.Size); {
		case p.Integers:
			admitted = decimal.Equal(a, b)
		case sure:
			admitted = admits
		default:
			admitted = r.Tolerance.Admits(a, b)
		}
	}
	if math.IsNaN(p.Distance + p.Size) {
		p.Distance, p.Size = decimal.RoughDistance(a, b)
	}
	t.note(rule, &p, admitted, where)
}

// Floats takes two finite binary floats that are not equal. The caller counts the rule's Pairs.
func (t *Tally) Floats(rule int, reference, candidate float64, where func() Place) {
	p := Pair{Distance: math.Abs(candidate - reference), Size: math.Abs(reference), floats: [2]float64{reference, candidate}}
	admitted := false
	if rule != NoRule {
		tolerance := t.Rules[rule].Tolerance
		var sure bool
		admitted, sure = tolerance.Decide(p.Distance, p.Size)
		if !sure {
			admitted = tolerance.Admits(p.exact(0), p.exact(1))
		}
	}
	p.Distance = min(p.Distance, math.MaxFloat64)
	t.note(rule, &p, admitted, where)
}

// note asks where the pair stands only if it keeps the pair.
func (t *Tally) note(rule int, p *Pair, admitted bool, where func() Place) {
	keep := func(in *Pair) {
		p.Place = where()
		in.set(p)
	}
	if rule != NoRule && p.Distance > t.Rules[rule].Widest.Distance {
		keep(&t.Rules[rule].Widest)
	}
	if admitted {
		return
	}
	t.Differing++
	if p.Distance > 0 && t.Largest.compareRank(p.Distance, p.Size) < 0 {
		keep(&t.Largest)
	}
	if p.Distance > t.MaxAbs {
		t.MaxAbs = p.Distance
	}
	if relative := p.Distance / p.Size; p.Size > 0 && relative > t.MaxRel {
		t.MaxRel = min(relative, math.MaxFloat64)
	}
	if rule == NoRule {
		plain, relative := rank(t.Largest.Distance, t.Largest.Size)
		t.modest = min(relative, t.MaxRel)
		if !plain {
			t.modest = min(t.modest, plainRel)
		}
		return
	}
	r := &t.Rules[rule]
	r.Failed++
	if len(r.Failures) < MaxFailures {
		r.Failures = append(r.Failures, Pair{})
		keep(&r.Failures[len(r.Failures)-1])
	}
}
