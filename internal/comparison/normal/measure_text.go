package normal

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"hash/maphash"
	"io"
	"math"
	"slices"
	"strconv"

	"github.com/recheck/recheck/internal/comparison/measure"
	"github.com/recheck/recheck/internal/files/spool"
	"github.com/recheck/recheck/internal/rule/numeral"
)

// addUnit returns the new unit, which is valid until the next is added.
func (rec *record) addUnit(text []byte, masks []mask) *unit {
	rec.units = slices.Grow(rec.units, 1)[:len(rec.units)+1]
	u := &rec.units[len(rec.units)-1]
	*u = unit{text: text, masks: append(u.masks[:0], masks...)}
	return u
}

// keepUnits copies units, and returns a hash of them in which only the first digits of numbers count.
func keepUnits(units []unit) (kept []unit, rough uint64) {
	const droppedBits = 36
	var h maphash.Hash
	h.SetSeed(seed)
	for _, u := range units {
		u.text, u.masks = bytes.Clone(u.text), slices.Clone(u.masks)
		kept = append(kept, u)
		from := 0
		for _, m := range u.masks {
			h.Write(u.text[from:m.start])
			from = m.end
			if m.label == numberLabel {
				number, _ := strconv.ParseFloat(string(numeral.Plain(u.text[m.start:m.end])), 64)
				maphash.WriteComparable(&h, (math.Float64bits(number)+1<<(droppedBits-1))>>droppedBits)
			}
		}
		h.Write(u.text[from:])
	}
	return kept, h.Sum64()
}

var errLengths = errors.New("the members have different numbers of lines")

// measureText pairs lines by their positions. If one side has more, it starts again, and aligns them first.
func (m *measurer) measureText() error {
	err := m.withRecords(m.byPosition)
	if !errors.Is(err, errLengths) || m.equal {
		return err
	}
	m.tally = m.tally.Fork()
	m.restart()
	return m.withRecords(m.byAlignment)
}

// withRecords gives pair the records that keep their places, and counts the others.
func (m *measurer) withRecords(pair func(next [2]func() (*record, error)) error) error {
	var next [2]func() (*record, error)
	var bags [2]bag
	var counts [2]int
	defer bags[reference].sorter.Close()
	defer bags[candidate].sorter.Close()
	err := m.both(func(side int, r *valueReader) error {
		records, err := r.records()
		if err == nil && r.binary && (len(r.Rules) == 0 || r.onlyEvery()) {
			return errBinary
		}
		unordered := r.unorderedRule() != nil
		next[side] = func() (*record, error) {
			rec, err := records()
			for ; err == nil && unordered && !rec.fixed; counts[side]++ {
				if !m.equal {
					err = bags[side].add(spool.Entry{Sum: sha256.Sum256(rec.form)}, nil, nil)
				}
				if err == nil {
					rec, err = records()
				}
			}
			return rec, err
		}
		return err
	})
	if err == nil {
		err = pair(next)
	}
	if err != nil {
		return err
	}
	return m.countBags(&bags, counts)
}

func (m *measurer) byPosition(next [2]func() (*record, error)) error {
	for {
		a, err := next[reference]()
		b, other := next[candidate]()
		switch ended, otherEnded := errors.Is(err, io.EOF), errors.Is(other, io.EOF); {
		case err != nil && !ended:
			return err
		case other != nil && !otherEnded:
			return other
		case ended != otherEnded:
			return errLengths
		case ended:
			return nil
		}
		m.pairRecords(a.line, a.units, b.units)
	}
}

func (m *measurer) pairRecords(line int, a, b []unit) {
	var at *unit
	where := func() measure.Place { return measure.Place{At: at.column, Line: line, Cell: at.cell} }
	shared := min(len(a), len(b))
	for i := range shared {
		at = &a[i]
		m.pairUnits(at, &b[i], where)
	}
	m.unpaired(countValues(a[shared:]) + countValues(b[shared:]))
}

func countValues(units []unit) (n int) {
	for i := range units {
		n += units[i].values()
	}
	return n
}

func (m *measurer) byAlignment(next [2]func() (*record, error)) error {
	a, b := &lineQueue{next: next[reference]}, &lineQueue{next: next[candidate]}
	for {
		if err := errors.Join(a.fill(1), b.fill(1)); err != nil || len(a.lines)+len(b.lines) == 0 {
			return err
		}
		i, j := 1, 1
		if len(a.lines) == 0 || len(b.lines) == 0 || a.lines[0].sum != b.lines[0].sum {
			if err := errors.Join(a.fill(lookAhead), b.fill(lookAhead)); err != nil {
				return err
			}
			i, j = backInStep(a.lines, b.lines)
		}
		m.pairHunks(a.lines[:i], b.lines[:j])
		a.lines, b.lines = a.lines[i:], b.lines[j:]
	}
}

// pairHunks pairs lines only if it is plain which belong together.
func (m *measurer) pairHunks(a, b []line) {
	if len(a) == len(b) {
		for i := range a {
			m.pairRecords(a[i].number, a[i].units, b[i].units)
		}
		return
	}
	if len(b) > len(a) {
		a = b
	}
	for _, l := range a {
		m.unpaired(max(1, countValues(l.units)))
	}
}
