package normal

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	"github.com/recheck/recheck/internal/format/strictjson"
	"github.com/recheck/recheck/internal/rule/decimal"
	"github.com/recheck/recheck/internal/rule/selector"
	"github.com/recheck/recheck/internal/text/excerpt"
	"github.com/recheck/recheck/internal/text/plural"
)

// deepestExplained bounds the descent, each step of which reads the value again.
const deepestExplained = 200

func (d *differ) explainJSON() error {
	var active [2][]cursor
	err := d.both(func(side int, r *valueReader) (err error) {
		active[side], err = r.startJSON()
		return err
	})
	if err != nil {
		return err
	}
	return d.values(active)
}

// values explains the next two values, which differ. It may leave the scanners anywhere.
func (d *differ) values(active [2][]cursor) error {
	var kinds [2]strictjson.Kind
	var shapes [2]shape
	err := d.both(func(side int, r *valueReader) (err error) {
		kinds[side], err = r.scanner.Peek()
		if kinds[side] == strictjson.Array || kinds[side] == strictjson.Object {
			shapes[side], _, err = r.shapeOf(kinds[side], active[side])
		}
		return err
	})
	switch s := shapes[reference]; {
	case err != nil:
		return err
	case kinds[reference] != kinds[candidate]:
		return d.leaves(describeKinds(kinds))
	case len(d.sides[reference].path) >= deepestExplained:
		return d.leaves("the values differ")
	case kinds[reference] == strictjson.Object:
		return d.objects(active, shapes)
	case kinds[reference] != strictjson.Array:
		return d.leaves("the values differ")
	case s.length != none:
		return d.leaves("the arrays may have any length, but their elements differ in shape")
	case s.unordered != none:
		return d.bags(active, d.sides[reference].Rules[s.unordered])
	}
	return d.arrays(active)
}

const oneInteger = "one is an integer and the other is not"

func describeKinds(kinds [2]strictjson.Kind) string {
	return fmt.Sprintf("the reference has %s, the candidate %s", kinds[reference], kinds[candidate])
}

// DescribeScalars says how two numbers or missing values differ, in the words of Explain.
func DescribeScalars(written [2]string) string {
	a, b := []byte(written[reference]), []byte(written[candidate])
	switch kinds := [2]strictjson.Kind{strictjson.KindOf(a), strictjson.KindOf(b)}; {
	case kinds[reference] != kinds[candidate]:
		return describeKinds(kinds)
	case decimal.Equal(a, b):
		return oneInteger
	}
	return "the values differ"
}

// excerpt reads the next value, and returns it or its start.
func (r *reader) excerpt() (string, error) {
	kind, err := r.scanner.Peek()
	if err != nil {
		return "", err
	}
	if kind != strictjson.Array && kind != strictjson.Object {
		written, err := r.scanner.Scalar()
		return string(written), err
	}
	from := r.scanner.Mark()
	if err := r.scanner.Skip(); err != nil {
		return "", err
	}
	to := r.scanner.Mark()
	const length = 4 * shownLength
	text, err := r.scanner.Excerpt(from, to, 10*length) // with the rest of any address that the cut runs through
	return oneLine([]byte(excerpt.Around(string(text), 0, length))), err
}

func (d *differ) leaves(message string) error {
	found := Difference{Position: d.sides[reference].position(), Message: message}
	err := d.both(func(side int, r *valueReader) (err error) {
		found.Values[side], err = r.excerpt()
		return err
	})
	if err != nil {
		return err
	}
	if a, b := []byte(found.Values[reference]), []byte(found.Values[candidate]); decimal.Equal(a, b) {
		found.Message = oneInteger
	}
	if a, b := found.Values[reference], found.Values[candidate]; strings.HasSuffix(a, `"`) && strings.HasSuffix(b, `"`) {
		found.Message += unseenCause(a, b)
	}
	found.Diff = diffStrings(found.Values)
	return d.add(found)
}

// alone reports the next value of one side, which the other side lacks.
func (d *differ) alone(side int, step selector.Step, message string) (err error) {
	r := d.sides[side]
	found := Difference{Position: Position{At: append(slices.Clone(r.path), step).String()}, Message: message}
	found.Values[side], err = r.excerpt()
	if err != nil {
		return err
	}
	return d.add(found)
}

// inside explains two children that differ and start at the marks.
func (d *differ) inside(steps [2]selector.Step, marks [2]strictjson.Mark, children [2][]cursor) error {
	depth := len(d.sides[reference].path)
	err := d.both(func(side int, r *valueReader) error {
		r.path = append(r.path, steps[side])
		return r.scanner.Seek(marks[side])
	})
	if err == nil {
		err = d.values(children)
	}
	for _, r := range d.sides {
		r.path = r.path[:min(depth, len(r.path))]
	}
	return err
}

// An arrayWalk is one side's way through an array, beside the other side's.
type arrayWalk struct {
	elements   strictjson.Elements
	length     int
	more       bool
	start, end strictjson.Mark
	children   []cursor
}

func (d *differ) arrays(active [2][]cursor) error {
	var walks [2]arrayWalk
	err := d.both(func(side int, r *valueReader) (err error) {
		walks[side].length, err = r.lengthIfNeeded(active[side])
		if err == nil {
			walks[side].elements, err = r.scanner.Elements()
		}
		return err
	})
	a, b := &walks[reference], &walks[candidate]
	for index := 0; err == nil; index++ {
		step := selector.Item(index)
		err = d.both(func(side int, r *valueReader) error { return walks[side].advance(r, active[side], step) })
		switch {
		case err != nil || !a.more && !b.more:
			return err
		case a.more != b.more:
			return d.tail(&walks, index)
		case bytes.Equal(d.sides[reference].form.Since(0), d.sides[candidate].form.Since(0)):
			continue
		}
		err = d.inside([2]selector.Step{step, step}, [2]strictjson.Mark{a.start, b.start}, [2][]cursor{a.children, b.children})
		if err == nil {
			err = d.both(func(side int, r *valueReader) error { return r.scanner.Seek(walks[side].end) })
		}
	}
	return err
}

// advance leaves the form of the next element, if there is one, alone in r.form.
func (w *arrayWalk) advance(r *valueReader, active []cursor, step selector.Step) (err error) {
	w.more, err = w.elements.Next()
	if !w.more {
		return err
	}
	w.start, w.children = r.scanner.Mark(), r.descend(w.children[:0], active, step, w.length)
	r.form.Reset()
	err = r.value(w.children)
	w.end = r.scanner.Mark()
	return err
}

// tail reports the elements from index on, which only one side has.
func (d *differ) tail(walks *[2]arrayWalk, index int) error {
	side := reference
	if walks[candidate].more {
		side = candidate
	}
	w, scanner, lengths := &walks[side], &d.sides[side].scanner, [2]int{index, index}
	for more := true; more; lengths[side]++ {
		var err error
		more, err = w.elements.Next()
		if more {
			err = scanner.Skip()
		}
		if err != nil {
			return err
		}
	}
	if err := scanner.Seek(w.start); err != nil {
		return err
	}
	return d.alone(side, selector.Item(index),
		fmt.Sprintf("the array has %s in the reference, and %d in the candidate", plural.Count(lengths[reference], "element"), lengths[candidate]))
}
