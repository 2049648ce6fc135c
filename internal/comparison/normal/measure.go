package normal

import (
	"bytes"
	"context"
	"fmt"

	"github.com/recheck/recheck/internal/comparison/measure"
	"github.com/recheck/recheck/internal/format"
	"github.com/recheck/recheck/internal/rule/decimal"
	"github.com/recheck/recheck/internal/rule/numeral"
)

// Measure reads two valid members side by side. It holds each number to its tolerance, and counts the values that differ.
//
// Equal says that their normal forms are. Then the verdict rests on Measure, so it makes sure that each number which
// the results have masked met its partner. Otherwise the members differ anyway, and it returns nil if it cannot count.
func Measure(ctx context.Context, jobs [2]Job, results [2]*Result, equal bool) (*measure.Tally, error) {
	m := &measurer{differ: differ{ctx: ctx, jobs: jobs, measuring: true}, equal: equal, tally: jobs[reference].NewTally()}
	defer m.close()
	m.restart()
	var err error
	if jobs[reference].Format.Shape == format.Values {
		err = m.measureJSON()
	} else {
		err = m.measureText()
	}
	switch {
	case err != nil && equal:
		return nil, err
	case err != nil:
		return nil, ctx.Err()
	}
	for i, rule := range jobs[reference].Rules {
		if paired, masked := m.tally.Rules[i].Pairs, results[reference].Tallies[i].Masked; equal && rule.Tolerance != nil && paired != masked {
			return nil, fmt.Errorf("%d of the %d numbers of %s were paired; did the file change while it was being read?", paired, masked, rule.Name)
		}
	}
	return m.tally, nil
}

type measurer struct {
	differ
	equal bool
	tally *measure.Tally
}

// A unit is a scalar, a cell or a line, with its masks.
type unit struct {
	text  []byte
	masks []mask
	// cell counts from 1, and column is its name, in a table.
	cell   int
	column string
	// label is set in a header, whose words are no values.
	label bool
}

// values counts the masks of a unit, among which are all its numbers, or else the unit itself.
func (u *unit) values() int { return max(1, len(u.masks)) }

// alike reports whether two units are equal but for what is masked.
func (u *unit) alike(other *unit) bool {
	if len(u.masks) != len(other.masks) {
		return false
	}
	from, otherFrom := 0, 0
	for i, m := range u.masks {
		o := other.masks[i]
		if m.label != o.label || !bytes.Equal(u.text[from:m.start], other.text[otherFrom:o.start]) {
			return false
		}
		from, otherFrom = m.end, o.end
	}
	return bytes.Equal(u.text[from:], other.text[otherFrom:])
}

func (m *measurer) pairUnits(a, b *unit, where func() measure.Place) {
	t := m.tally
	if !a.alike(b) {
		t.Values, t.Differing = t.Values+a.values(), t.Differing+1
		return
	}
	if !a.label || len(a.masks) > 0 {
		t.Values += a.values()
	}
	for i, own := range a.masks {
		before, after := trimSpaces(a.text[own.start:own.end]), trimSpaces(b.text[b.masks[i].start:b.masks[i].end])
		switch {
		case own.rule == none:
			if !bytes.Equal(before, after) {
				t.Numbers(measure.NoRule, before, after, where)
			}
		case t.Rules[own.rule].Tolerance == nil:
		case own.label == numberLabel || decimal.Valid(numeral.Plain(before)) && decimal.Valid(numeral.Plain(after)):
			t.Numbers(own.rule, before, after, where)
		default: // It is no number, which has made its side invalid.
			t.Rules[own.rule].Pairs++
		}
	}
}

func trimSpaces(text []byte) []byte {
	if len(text) > 0 && text[0] != ' ' && text[len(text)-1] != ' ' {
		return text
	}
	return bytes.Trim(text, " ")
}

// unpaired counts values that have no partner.
func (m *measurer) unpaired(n int) {
	m.tally.Values += n
	m.tally.Differing += n
}

// countBags counts the elements of two bags, of which those without an equal differ.
func (m *measurer) countBags(bags *[2]bag, counts [2]int) error {
	most := max(counts[reference], counts[candidate])
	m.tally.Values += most
	if m.equal {
		return nil
	}
	_, total, err := surplus(bags, 0)
	m.tally.Differing += (total + most - min(counts[reference], counts[candidate])) / 2
	return err
}
