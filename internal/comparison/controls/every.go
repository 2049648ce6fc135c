package controls

import (
	"bytes"
	"fmt"
	"iter"
	"slices"
	"strings"

	"github.com/recheck/recheck/internal/comparison/engine"
	"github.com/recheck/recheck/internal/format"
	"github.com/recheck/recheck/internal/format/table"
	"github.com/recheck/recheck/internal/rule/numeral"
	"github.com/recheck/recheck/policy"
)

// fewValues is how many values get controls of their own, under an every rule or in a large file.
const fewValues = 8

func (r *rule) isEvery() bool { return r.vary != nil && r.vary.Every != "" }

// valueLimit is how many of a vary rule's values get controls of their own.
func (r *rule) valueLimit() int {
	isLarge := func(l *list) bool { return l.doc.excerpt || len(l.doc.text) > largeView }
	if r.isEvery() || r.vary.tolerance != nil && slices.ContainsFunc(r.lists, isLarge) {
		return fewValues
	}
	return maxValues
}

// numbers yields each number of a doc that the rules applied so far have left. An integer
// is given to the other function instead, since it must stay as it is, like any unmasked value.
func (d *doc) numbers(integer func(*value)) iter.Seq[*value] {
	return func(yield func(*value) bool) {
		for host := range d.numberHosts() {
			for _, v := range host.numbers() {
				switch {
				case v.isSelected():
				case numeral.IsInteger(numeral.Plain([]byte(v.text))):
					integer(v)
				case !yield(v):
					return
				}
			}
		}
	}
}

// numberHosts yields the scalars, cells or lines.
func (d *doc) numberHosts() iter.Seq[*value] {
	const binaryHead = 8 << 10
	return func(yield func(*value) bool) {
		switch {
		case d.root != nil:
			d.root.visit(func(n *node) bool { return n.isContainer() || yield(n.value()) })
		case d.format.Shape == format.Table:
			for _, r := range d.rows {
				if slices.ContainsFunc(r.cells, func(cell *value) bool { return !yield(cell) }) {
					return
				}
			}
		case bytes.IndexByte(d.text[:min(len(d.text), binaryHead)], 0) < 0:
			d.lines()(func(line *value) bool { return strings.Contains(line.text, "\x00") || yield(line) })
		}
	}
}

func (v *value) numbers() (numbers []*value) {
	if v.kind() == '0' {
		return []*value{v}
	}
	if v.kind() != '"' {
		return nil
	}
	if v.doc.semicolon && v.row != nil && table.HasThousands([]byte(v.text)) && table.GroupsThousands(v.doc.text[v.row.whole.start:v.row.whole.end]) {
		return nil
	}
	part := v.parts()
	for _, s := range numeral.AppendInCell(nil, []byte(v.text), v.doc.semicolon) {
		number := part(s.Start, s.End)
		// Another number in its place might join the text before it, as without the sign in 1.5-0.0.
		number.rigid = s.Start > 0 && strings.IndexByte("0123456789.+-", v.text[s.Start-1]) >= 0 || strings.ContainsAny(number.text, "dD")
		numbers = append(numbers, number)
	}
	return numbers
}

// isSelected reports whether another rule selects a number, or frees its order.
func (v *value) isSelected() bool {
	for p := range v.site().touching() {
		switch r := p.list.rule; {
		case r.unordered != nil:
			if v.node != nil || r.frees(v.line()) {
				return true
			}
		case r.is(policy.Length) || !p.value().isContainer():
			return true
		}
	}
	return false
}

// line returns the row or line that a value of a table or text lies in.
func (v *value) line() *value {
	if v.row != nil {
		return v.row.whole
	}
	line, _ := v.doc.lineAt(v.start)
	return line
}

// everyNegatives shows that a number is held to its tolerance, and must stay a number.
func (p pick) everyNegatives(b *controlGroup) {
	v := p.value()
	b.reject(fmt.Sprintf("vary: %s just outside its tolerance", v), aimAt(v.doc.name, engine.KindTolerance).under(p.list.rule), p.exceed)
	p.madeMissing(b)
}

func (p pick) madeMissing(b *controlGroup) {
	v := p.value()
	b.reject(fmt.Sprintf("vary: %s made a missing value", v), aimAt(v.doc.name, engine.KindContent), func(altered *variant) error {
		if v.spelling == jsonValue {
			return altered.edit(v.replace("null"))
		}
		return altered.edit(v.set("NA"))
	})
}

// integerNegative changes the longest integer, which a tolerance would be likeliest to admit.
func (r *rule) integerNegative(b *controlGroup) {
	v := r.integer
	b.reject(fmt.Sprintf("vary: the integer %s changed", v), aimAt(v.doc.name, engine.KindContent), func(altered *variant) error {
		group, _ := tiedValues(v)
		return altered.changeOne(group, nil)
	})
}

// admitsMissing reports whether a missing value is compared as it is, and is no fault.
func (m *mask) admitsMissing() bool { return m.tolerance != nil && m.Optional }
