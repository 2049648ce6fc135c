package controls

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"

	"github.com/recheck/recheck/internal/comparison/engine"
	"github.com/recheck/recheck/internal/format"
	"github.com/recheck/recheck/internal/format/strictjson"
	"github.com/recheck/recheck/internal/rule/selector"
	"github.com/recheck/recheck/policy"
)

// order plans the controls of the unordered rules, and the positives of length.
func (p *plan) order() {
	for _, r := range p.rules {
		switch {
		case r.unordered != nil:
			for _, chosen := range sampleFor(&p.sampled, r.name, r.picks(), maxValues) {
				p.add(chosen.orderControls)
			}
		case r.is(policy.Length):
			picks, _ := sample(r.picks(), maxValues)
			for _, chosen := range picks {
				p.add(func(b *controlGroup) {
					b.accept(fmt.Sprintf("length: %s gains an element", chosen.value()), chosen.lengthen)
				})
			}
		}
	}
}

func (p pick) orderControls(b *controlGroup) {
	whole, by := p.value(), p.list.rule.unordered.By
	label := "unordered: " + whole.doc.name
	if whole.node != nil {
		label = "unordered: " + whole.String()
	}
	elements, differs := whole.elements(), aimAt(whole.doc.name, engine.KindContent)
	if r := p.list.rule; r.moving != nil {
		fixed := slices.DeleteFunc(slices.Clone(elements), func(line *value) bool {
			return slices.ContainsFunc(whole.doc.lists, func(l *list) bool { return l.rule.unordered != nil && l.rule.frees(line) })
		})
		b.reject(label+" has two other lines reordered", aimAt(whole.doc.name, engine.KindContent, engine.KindTolerance), func(v *variant) error {
			return v.swapWithinGroup(fixed, nil)
		})
		elements = slices.DeleteFunc(elements, func(line *value) bool { return !r.frees(line) })
	}
	b.reject(label+" repeats an element", differs, func(v *variant) error {
		if len(elements) == 0 || whole.site().touches(func(r *rule) bool { return r.is(policy.Length) }) {
			return inapplicable("it is empty, or may have any length")
		}
		return v.edit(elements[0].repeat())
	})
	if len(by) > 0 {
		b.reject(label+" is reordered within a group", differs, func(v *variant) error { return v.swapWithinGroup(elements, by) })
	}
	b.accept(label+" is reordered", func(v *variant) error {
		if err := p.mayRearrange(v.evidence); err != nil {
			return err
		}
		return v.swapAcrossGroups(elements, by)
	})
}

// elements returns the first of an array's elements, a table's rows, or a text's lines with their ends.
func (v *value) elements() []*value {
	const enough = 4096
	var elements []*value
	add := func(element *value) bool {
		elements = append(elements, element)
		return len(elements) < enough
	}
	switch d, at := v.doc, 0; {
	case v.node != nil:
		v.node.each()(func(child *node) bool { return add(child.value()) })
	case d.format.Shape == format.Table:
		slices.Values(d.rows)(func(r *row) bool { return add(r.whole) })
	default:
		for line := range bytes.Lines(d.text) {
			if line[len(line)-1] != '\n' || !add(&value{doc: d, start: at, end: at + len(line)}) {
				break
			}
			at += len(line)
		}
	}
	return elements
}

func (v *value) written() string { return string(v.doc.text[v.start:v.end]) }

// repeat returns the edit that writes an element twice.
func (v *value) repeat() edit {
	separator := ""
	switch {
	case v.node != nil:
		separator = v.node.parent.separator()
	case v.row != nil:
		separator = "\n"
	}
	return v.replace(v.written() + separator + v.written())
}

func (v *variant) swap(a, b *value) error {
	return v.edit(a.replace(b.written()), b.replace(a.written()))
}

func (v *variant) swapAcrossGroups(elements []*value, by []string) error {
	for i := 1; i < len(elements); i++ {
		a, b := elements[i-1], elements[i]
		first, firstKnown := a.group(by)
		second, secondKnown := b.group(by)
		if firstKnown && secondKnown && (len(by) == 0 || first != second) && a.written() != b.written() {
			return v.swap(a, b)
		}
	}
	return inapplicable("no two elements may change places")
}

func (v *variant) swapWithinGroup(elements []*value, by []string) error {
	latest := map[string]*value{}
	for _, element := range elements {
		group, known := element.group(by)
		if !known {
			continue
		}
		if earlier := latest[group]; earlier != nil && differOnceMasked(earlier, element) {
			return v.swap(earlier, element)
		}
		latest[group] = element
	}
	return inapplicable("no group has two elements that differ")
}

// group returns what the fields hold. It is not known if a rule masks any of that.
func (v *value) group(by []string) (key string, known bool) {
	for _, name := range by {
		var field *value
		if v.row != nil {
			field = v.row.cell(name)
		} else if v.node.kind() != '{' {
			return "", false
		} else if child := v.node.child(selector.Key(name)); child != nil {
			field = child.value()
		}
		if field == nil {
			key += "absent,"
			continue
		}
		form, plain := field.maskedForm()
		if !plain || field.site().touches((*rule).masks) {
			return "", false
		}
		key += quote(form) + ","
	}
	return key, true
}

func differOnceMasked(a, b *value) bool {
	first, firstPlain := a.maskedForm()
	second, secondPlain := b.maskedForm()
	return firstPlain && secondPlain && first != second && !a.site().insideFreeArray()
}

// maskedForm returns what is left of an element without its masks and its layout.
// plain is false if order inside it is free, so that forms may differ in vain.
func (v *value) maskedForm() (form string, plain bool) {
	var blanks []edit
	for p := range v.site().touching() {
		switch inner := p.value(); {
		case !v.site().holds(inner.site()):
		case p.list.rule.unordered != nil && v.node != nil && inner.node != v.node.parent:
			return "", false
		case p.list.rule.masks() && inner.spelling == jsonValue:
			blanks = append(blanks, inner.replace("0"))
		case p.list.rule.masks():
			blanks = append(blanks, inner.set(""))
		}
	}
	slices.SortFunc(blanks, func(a, b edit) int { return cmp.Or(cmp.Compare(a.start, b.start), cmp.Compare(b.end, a.end)) })
	text := slices.Concat(splice(site{v.doc, v.start, v.end}, blanks)...)
	if v.node == nil {
		return string(bytes.ReplaceAll(text, []byte(`"`), nil)), true
	}
	canonical, err := strictjson.Canonical(text, anyJSON())
	return string(canonical), err == nil
}

// mayRearrange says why an honest run cannot move or add elements, if it cannot.
func (p pick) mayRearrange(e *evidence) error {
	whole := p.value()
	if err := e.complete(); err != nil {
		return err
	}
	if e.isPinned(whole.doc.name) {
		return inapplicable("a digest of its file is fixed")
	}
	for other := range whole.site().touching() {
		r := other.list.rule
		byPosition := slices.ContainsFunc(other.list.path[min(len(other.list.path), len(p.list.path)):],
			func(step selector.Step) bool { return step.Kind == selector.Index })
		fixed := r.require != nil && (r.require.Values != nil || other.value().site().holds(whole.site()))
		counted := p.list.rule.vary != nil && other.list != p.list && other.list.place.Count > 0
		if byPosition || fixed || counted || r.same != nil || r.vary != nil && r.vary.Consistent && p.list.rule.vary != nil {
			return inapplicable(r.name + " depends on its elements' positions")
		}
	}
	return nil
}

func (p pick) lengthen(v *variant) error {
	if err := p.mayRearrange(v.evidence); err != nil {
		return err
	}
	elements := p.value().elements()
	return v.edit(elements[len(elements)-1].repeat())
}
