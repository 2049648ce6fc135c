package normal

import (
	"bytes"
	"slices"

	"github.com/recheck/recheck/internal/comparison/measure"
	"github.com/recheck/recheck/internal/format/strictjson"
	"github.com/recheck/recheck/internal/rule/selector"
)

// A valueMeasurer walks two views of the shape Values side by side.
type valueMeasurer struct {
	*measurer
	a, b  *valueReader
	where func() measure.Place
}

func (m *measurer) measureJSON() error {
	var active [2][]cursor
	err := m.both(func(side int, r *valueReader) (err error) {
		active[side], err = r.startJSON()
		return err
	})
	if err != nil {
		return err
	}
	v := &valueMeasurer{measurer: m, a: m.sides[reference], b: m.sides[candidate]}
	v.where = func() measure.Place { return measure.Place{At: v.a.path.String()} }
	return v.pair(active)
}

func isContainer(kind strictjson.Kind) bool {
	return kind == strictjson.Array || kind == strictjson.Object
}

// pair reads the next value of each side.
func (m *valueMeasurer) pair(active [2][]cursor) error {
	kind, err := m.a.scanner.Peek()
	if err != nil {
		return err
	}
	other, err := m.b.scanner.Peek()
	switch {
	case err != nil:
		return err
	case !isContainer(kind) && !isContainer(other):
		return m.scalars(active)
	case kind != other:
		if err := m.pass(m.a); err != nil {
			return err
		}
		return m.b.scanner.Skip()
	}
	var shapes [2]shape
	for side, r := range m.sides {
		shapes[side], _, err = r.shapeOf(kind, active[side])
		if err != nil {
			return err
		}
	}
	switch s := shapes[reference]; {
	case kind == strictjson.Object:
		return m.pairObjects(active, shapes)
	case s.length != none:
		m.tally.Values++
		return m.both(func(_ int, r *valueReader) error { return r.scanner.Skip() })
	case s.unordered != none:
		return m.pairBags(active)
	}
	return m.pairArrays(active)
}

// pass counts the scalars of a value that has no partner.
func (m *valueMeasurer) pass(r *valueReader) error {
	before := m.tally.Values
	kind, err := r.scanner.Peek()
	switch {
	case err != nil:
	case kind == strictjson.Array:
		err = r.scanner.Array(func(int) error { return m.pass(r) })
	case kind == strictjson.Object:
		err = r.scanner.Object(func([]byte) error { return m.pass(r) })
	default:
		_, err = r.scanner.Scalar()
	}
	if m.tally.Values == before {
		m.unpaired(1)
	}
	return err
}

func (m *valueMeasurer) scalars(active [2][]cursor) error {
	before, err := m.a.scanner.Scalar()
	if err != nil {
		return err
	}
	after, err := m.b.scanner.Scalar()
	if err != nil {
		return err
	}
	a, b := scalarValue(before, &m.a.text), scalarValue(after, &m.b.text)
	numbers := a.Kind == strictjson.Number && b.Kind == strictjson.Number
	if numbers && len(active[reference])+len(active[candidate]) == 0 {
		m.pairNumbers(a, b, m.a.every)
		return nil
	}
	if err := m.a.maskScalar(active[reference], a); err != nil {
		return err
	}
	if err := m.b.maskScalar(active[candidate], b); err != nil {
		return err
	}
	switch masks := m.a.masks; {
	case numbers && len(m.b.masks) == len(masks) && (len(masks) == 0 || masks[0].rule == none):
		m.pairNumbers(a, b, none)
	case a.Kind != b.Kind:
		m.unpaired(1)
	default:
		m.pairUnits(&unit{text: a.Text, masks: masks}, &unit{text: b.Text, masks: m.b.masks}, m.where)
	}
	return nil
}

// pairNumbers takes two JSON numbers. Without a rule, their spelling may still differ.
func (m *valueMeasurer) pairNumbers(a, b Value, rule int) {
	m.tally.Values++
	if rule == none && !bytes.Equal(a.Text, b.Text) {
		m.a.encoded = strictjson.AppendScalar(m.a.encoded[:0], a.Text)
		m.b.encoded = strictjson.AppendScalar(m.b.encoded[:0], b.Text)
		if !bytes.Equal(m.a.encoded, m.b.encoded) {
			m.tally.Numbers(measure.NoRule, a.Text, b.Text, m.where)
		}
	} else if rule != none {
		m.tally.Numbers(rule, a.Text, b.Text, m.where)
	}
}

func (m *valueMeasurer) pairArrays(active [2][]cursor) error {
	var walks [2]arrayWalk
	for side, r := range m.sides {
		var err error
		walks[side].length, err = r.lengthIfNeeded(active[side])
		if err == nil {
			walks[side].elements, err = r.scanner.Elements()
		}
		if err != nil {
			return err
		}
		walks[side].more = true
	}
	a, b := &walks[reference], &walks[candidate]
	depth := len(m.a.path)
	defer func() { m.a.path = m.a.path[:depth] }()
	for index := 0; ; index++ {
		var err error
		step := selector.Item(index)
		for side, r := range m.sides {
			if w := &walks[side]; w.more && err == nil {
				w.more, err = w.elements.Next()
				w.children = r.descend(w.children[:0], active[side], step, w.length)
			}
		}
		switch {
		case err != nil:
		case a.more && b.more:
			m.a.path = append(m.a.path[:depth], step)
			err = m.pair([2][]cursor{a.children, b.children})
		case a.more:
			err = m.pass(m.a)
		case b.more:
			err = m.pass(m.b)
		default:
			return nil
		}
		if err != nil {
			return err
		}
	}
}

func (m *valueMeasurer) pairBags(active [2][]cursor) error {
	var bags [2]bag
	var counts [2]int
	defer bags[reference].sorter.Close()
	defer bags[candidate].sorter.Close()
	err := m.both(func(side int, r *valueReader) (err error) {
		if m.equal {
			return r.scanner.Array(func(int) error { counts[side]++; return r.scanner.Skip() })
		}
		counts[side], err = r.fillBag(&bags[side], active[side], nil)
		return err
	})
	if err != nil {
		return err
	}
	return m.countBags(&bags, counts)
}

// An objectWalk is one side's way through an object. Its field is the one whose value is next.
type objectWalk struct {
	*valueReader
	members strictjson.Members
	active  []cursor
	roles   *roleKeys
	field
	more bool
}

func (w *objectWalk) advance() (err error) {
	w.key, w.more, err = w.members.Next()
	if w.more {
		w.children, w.normalKey = w.roles.descend(w.descend(nil, w.active, selector.Key(w.key), 0), w.key)
	}
	return err
}

// pairObjects streams the members for as long as their keys come in one order.
func (m *valueMeasurer) pairObjects(active [2][]cursor, shapes [2]shape) error {
	var walks [2]objectWalk
	for side, r := range m.sides {
		members, err := r.scanner.Members()
		if err != nil {
			return err
		}
		walks[side] = objectWalk{valueReader: r, members: members, active: active[side], roles: r.roleKeys(shapes[side].role)}
	}
	a, b := &walks[reference], &walks[candidate]
	for {
		if err := a.advance(); err != nil {
			return err
		}
		if err := b.advance(); err != nil || !a.more && !b.more {
			return err
		}
		if a.more != b.more || a.normalKey != b.normalKey {
			return m.pairByKey(a, b)
		}
		if err := m.pairFields(a.field, b.field); err != nil {
			return err
		}
	}
}

func (m *valueMeasurer) pairFields(a, b field) error {
	values, differing := m.tally.Values, m.tally.Differing
	m.a.path = append(m.a.path, selector.Key(a.key))
	err := m.pair([2][]cursor{a.children, b.children})
	m.a.path = m.a.path[:len(m.a.path)-1]
	if m.tally.Differing == differing && slices.Contains(m.a.Format.Labels, a.key) {
		m.tally.Values = values
	}
	return err
}

// pairByKey notes where the candidate's remaining members start, and goes to each as the reference has it.
func (m *valueMeasurer) pairByKey(a, b *objectWalk) (err error) {
	partners := map[string]field{}
	for b.more && err == nil {
		b.mark = b.scanner.Mark()
		partners[b.normalKey] = b.field
		err = b.scanner.Skip()
		if err == nil {
			err = b.advance()
		}
	}
	end := b.scanner.Mark()
	for a.more && err == nil {
		if partner, found := partners[a.normalKey]; found {
			delete(partners, a.normalKey)
			err = m.pairAt(a.field, partner)
		} else {
			err = m.pass(m.a)
		}
		if err == nil {
			err = a.advance()
		}
	}
	for _, alone := range partners {
		if err == nil {
			err = b.scanner.Seek(alone.mark)
		}
		if err == nil {
			err = m.pass(m.b)
		}
	}
	if err != nil {
		return err
	}
	return b.scanner.Seek(end)
}

func (m *valueMeasurer) pairAt(own, partner field) error {
	if err := m.b.scanner.Seek(partner.mark); err != nil {
		return err
	}
	return m.pairFields(own, partner)
}
