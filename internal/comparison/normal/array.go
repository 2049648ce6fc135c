package normal

import (
	"bytes"
	"maps"
	"slices"
	"strconv"

	"github.com/recheck/recheck/internal/files/spool"
	"github.com/recheck/recheck/internal/format/strictjson"
	"github.com/recheck/recheck/internal/rule/selector"
)

// lengthIfNeeded counts the next array's elements if a cursor counts from its end.
func (r *valueReader) lengthIfNeeded(active []cursor) (length int, err error) {
	fromEnd := func(c cursor) bool { step, _ := r.nextStep(c); return step.Index < 0 }
	if !slices.ContainsFunc(active, fromEnd) {
		return 0, nil
	}
	mark := r.scanner.Mark()
	if err := r.scanner.Array(func(int) error { length++; return r.scanner.Skip() }); err != nil {
		return 0, err
	}
	return length, r.scanner.Seek(mark)
}

// descend appends the cursors that go on into the child at a step.
func (r *valueReader) descend(dst, active []cursor, to selector.Step, length int) []cursor {
	for _, c := range active {
		step, goesOn := r.nextStep(c)
		if step.Index < 0 {
			step.Index += length
			if step.Index < 0 {
				continue
			}
		}
		if goesOn && (step.Kind == selector.Wildcard || step == to) {
			dst = append(dst, cursor{rule: c.rule, step: c.step + 1})
		}
	}
	return dst
}

// elements calls read for each element, with its path and cursors in place.
func (r *valueReader) elements(active []cursor, read func(children []cursor, index int) error) error {
	length, err := r.lengthIfNeeded(active)
	if err != nil {
		return err
	}
	base, depth, count := len(r.cursors), len(r.path), 0
	err = r.scanner.Array(func(index int) error {
		count++
		r.path = append(r.path[:depth], selector.Item(index))
		r.cursors = r.descend(r.cursors[:base], active, r.path[depth], length)
		return read(r.cursors[base:], index)
	})
	r.cursors, r.path = r.cursors[:base], r.path[:depth]
	for _, c := range active {
		step, goesOn := r.nextStep(c)
		if goesOn && (step.Kind == selector.Name || step.Kind == selector.Index && (step.Index >= count || step.Index < -count)) {
			r.lacks(c)
		}
	}
	if count == 0 {
		r.refuseExposed()
	}
	return err
}

// sumOf returns the digest of the next value's normal form, and writes nothing.
func (r *valueReader) sumOf(active []cursor) ([32]byte, error) {
	start := r.form.Len()
	defer r.form.Truncate(start)
	err := r.value(active)
	return r.form.Sum(start), err
}

// arrayOfAnyLength writes the set of the elements' forms. Each is all masks and
// fixed values, so the set is small, and still tells one shape from another.
func (r *valueReader) arrayOfAnyLength(active []cursor, i int) error {
	forms, count := map[[32]byte]bool{}, 0
	r.sized++
	err := r.elements(active, func(children []cursor, _ int) error {
		before, outer := len(r.result.Faults)+r.result.Omitted, r.exposed
		r.exposed = r.Rules[i]
		sum, err := r.sumOf(children)
		r.exposed, count = outer, count+1
		if len(r.result.Faults)+r.result.Omitted == before {
			forms[sum] = true
		}
		return err
	})
	r.sized--
	if count == 0 {
		r.fault(i, Vary, "is empty, but an array of any length must have an element")
	}
	r.result.Tallies[i].Masked++
	r.trace(&r.result.Traces.Varied, strconv.AppendInt(nil, int64(count), 10))
	content := []byte{maskedLength}
	for _, sum := range slices.SortedFunc(maps.Keys(forms), func(a, b [32]byte) int { return bytes.Compare(a[:], b[:]) }) {
		content = append(content, sum[:]...)
	}
	r.form.Mask(content)
	return err
}

func (r *valueReader) unorderedArray(active []cursor, i int) error {
	var b bag
	defer b.sorter.Close()
	count, err := r.fillBag(&b, active, r.Rules[i].Unordered.By)
	if err != nil {
		return err
	}
	for _, c := range active {
		if rule := r.Rules[c.rule]; rule.Unordered != nil && c.step == len(rule.path) {
			r.result.Tallies[c.rule].Masked += count
			if !rule.hasPath() {
				r.result.Tallies[c.rule].Selected += count
			}
		}
	}
	sum, err := b.sum()
	r.keepRows(&b, r.path.String())
	r.form.Mask(append([]byte{maskedOrder}, sum...))
	return err
}

func (r *valueReader) fillBag(b *bag, active []cursor, by []string) (count int, err error) {
	r.loose++
	defer func() { r.loose-- }()
	err = r.elements(active, func(children []cursor, index int) error {
		key, err := r.groupKey(by)
		if err != nil {
			return err
		}
		first := len(r.tokens)
		sum, err := r.sumOf(children)
		if err != nil {
			return err
		}
		r.trace(&r.result.Traces.Varied, bytes.Clone(sum[:8]))
		err = b.add(spool.Entry{Sum: sum, Index: int64(index)}, key, r.tokens[first:])
		r.tokens, count = r.tokens[:first], count+1
		return err
	})
	return count, err
}

// groupKey looks ahead at the next element's fields, before any masking. To lack
// a field is one more value that it can have.
func (r *valueReader) groupKey(by []string) ([]byte, error) {
	if len(by) == 0 {
		return nil, nil
	}
	fields := make([][]byte, len(by))
	if kind, err := r.scanner.Peek(); err == nil && kind == strictjson.Object {
		mark, start := r.scanner.Mark(), r.form.Len()
		err := r.scanner.Object(func(key []byte) error {
			at := slices.Index(by, string(key))
			if at < 0 {
				return r.scanner.Skip()
			}
			defer r.form.Truncate(start)
			err := r.scanner.Encode(&r.form)
			fields[at] = bytes.Clone(r.form.Since(start))
			return err
		})
		if err == nil {
			err = r.scanner.Seek(mark)
		}
		if err != nil {
			return nil, err
		}
	} else if err != nil {
		return nil, err
	}
	var key []byte
	for _, field := range fields {
		key = appendSized(key, field)
	}
	return key, nil
}
