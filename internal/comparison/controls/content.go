package controls

import (
	"bytes"
	"errors"
	"fmt"
	"iter"
	"maps"
	"slices"

	"github.com/recheck/recheck/internal/comparison/engine"
	"github.com/recheck/recheck/internal/format"
	"github.com/recheck/recheck/internal/rule/selector"
)

// inventory plans a negative for each member omitted, and one for a file too many.
func (p *plan) inventory() {
	for _, name := range sampleFor(&p.sampled, "files", p.members, p.memberLimit()) {
		p.add(func(b *controlGroup) {
			b.reject("inventory: "+name+" omitted", aimAt(name, engine.KindMissing), func(v *variant) error {
				v.change(name).omitted = true
				return nil
			})
		})
	}
	p.add(func(b *controlGroup) {
		extra, err := b.unusedName("")
		b.reject("inventory: an extra file", aimAt(extra, engine.KindExtra), func(v *variant) error {
			v.change(extra).stored = fromBytes([]byte("extra\n"))
			return err
		})
	})
}

// unusedName returns a name, after the prefix, that is not taken and not skipped.
func (e *evidence) unusedName(prefix string) (string, error) {
	for _, name := range []string{"recheck-control", "recheck-control.d/extra.control"} {
		name = prefix + name
		if !e.policy.Skips(name) && !slices.Contains(e.names, name) {
			return name, nil
		}
	}
	return prefix + "recheck-control", inapplicable("any such file would be skipped")
}

// content plans a change of meaning in each compared file, and of its look-alike fields.
func (p *plan) content() {
	varying := p.varyingNames()
	var plan func(names []string)
	plan = func(names []string) {
		for _, name := range names {
			switch {
			case p.isArchive(name):
				p.add(func(b *controlGroup) { b.archiveContent(name) })
				plan(sampleFor(&p.sampled, name, p.inside[name], maxValues))
			case !p.isUnread(name):
				p.add(func(b *controlGroup) { b.fileContent(name, varying) })
			}
		}
	}
	members, _ := sample(p.members, p.memberLimit())
	plan(members)
}

func (b *controlGroup) archiveContent(archive string) {
	a := aimAt(archive, engine.KindContent)
	b.reject("content: "+archive+" gains a file", a, func(v *variant) error {
		extra, err := b.unusedName(archive + "//")
		if b.format(extra).Shape != format.Text {
			return inapplicable("any new file would have a declared format")
		}
		v.change(extra).stored = fromBytes([]byte("extra\n"))
		return err
	})
	if files := b.inside[archive]; len(files) > 0 {
		b.reject("content: "+archive+" loses a file", a, func(v *variant) error {
			i := slices.IndexFunc(files, func(name string) bool {
				_, ruled := b.docs[name]
				return !ruled && len(b.linksTo[name]) == 0 && !b.isArchive(name)
			})
			if i < 0 {
				return inapplicable("rules need each of its files")
			}
			v.change(files[i]).omitted = true
			return nil
		})
	}
}

func (b *controlGroup) fileContent(name string, varying []string) {
	label, a := "content: "+name, aimAt(name, engine.KindContent)
	_, ruled := b.docs[name]
	if b.format(name).Shape == format.Text && !ruled {
		b.reject(label+" gains a byte", a, func(v *variant) error { return v.changeStream(name) })
		return
	}
	buffer := b.buffers.Get().(*bytes.Buffer)
	defer b.buffers.Put(buffer)
	d, err := b.loadInto(buffer, name)
	if errors.Is(err, errTooLarge) {
		if ruled {
			// Without its values in hand, the change may break a rule instead.
			a.kinds = append(a.kinds, engine.KindPlace, engine.KindVary)
		}
		b.reject(label+" changed", a, func(v *variant) error { return v.changeStream(name) })
		return
	}
	b.reject(label+" changed", a, func(v *variant) error {
		if err != nil {
			return err
		}
		return v.changeMeaning(d)
	})
	if err != nil || d.root == nil {
		return
	}
	for _, field := range sampleFor(&b.sampled, "look-alikes in "+name, d.lookAlikes(varying), maxValues) {
		b.reject(fmt.Sprintf("look-alike: %s changed", field), a, func(v *variant) error {
			group, _ := tiedValues(field)
			return v.changeOne(group, nil)
		})
	}
}

// varyingNames returns the names of the fields that vary rules select.
func (p *plan) varyingNames() []string {
	names := map[string]bool{}
	for _, r := range p.rules {
		if r.vary == nil {
			continue
		}
		for _, l := range r.lists {
			for _, step := range slices.Backward(l.path) {
				if step.Kind == selector.Name {
					names[step.Name] = true
					break
				}
			}
			for _, column := range l.place.Column {
				names[column] = true
			}
		}
	}
	return slices.Sorted(maps.Keys(names))
}

// lookAlikes returns a value in each field that has one of the names, but no rule.
func (d *doc) lookAlikes(names []string) []*value {
	// A key may be written with escapes, which only a full walk would see through.
	mayHold := bytes.Contains(d.text, []byte(`\u`)) || slices.ContainsFunc(names, func(name string) bool {
		return bytes.Contains(d.text, []byte(quote(name)[1:]))
	})
	if len(names) == 0 || !mayHold {
		return nil
	}
	var fields []*value
	for n := range d.root.walk() {
		if _, named := slices.BinarySearch(names, n.step.Name); !named || n.parent == nil || n.step.Kind != selector.Name {
			continue
		}
		if field := n.value(); field.isFree() && len(fields) < maxSelected {
			fields = append(fields, field)
		}
	}
	return fields
}

// isFree reports whether no rule masks or fixes any part of the value.
func (v *value) isFree() bool { return !v.site().touches((*rule).claims) && !v.namesTarget() }

// changeMeaning changes something that no rule masks, as late in the file as it
// can, since that shows that all of it was read.
func (v *variant) changeMeaning(d *doc) error {
	if d.format.Shape == format.Text {
		return v.edit(d.gainByte())
	}
	if len(d.lists) == 0 && d.root != nil {
		return v.edit(d.changeLast())
	}
	for leaf := range d.freeLeaves() {
		if group, _ := tiedValues(leaf); v.changeOne(group, nil) == nil {
			return nil
		}
	}
	if d.format.Shape == format.Table {
		return v.edit(d.gainRow())
	}
	container := d.roomToGrow()
	if container == nil {
		return inapplicable("rules mask or fix all of it")
	}
	group, _ := tiedValues(container)
	if key := d.keyToRename(container.node); key != nil && len(group) == 1 {
		return v.edit(key.renameKey(key.step.Name + "+"))
	}
	return v.changeOne(group, nil)
}

// isClaimedWhole reports whether one value of a rule holds all of v.
func (v *value) isClaimedWhole() bool {
	for p := range v.site().touching() {
		if p.list.rule.claims() && p.value().site().holds(v.site()) {
			return true
		}
	}
	return false
}

// freeLeaves yields the scalars or cells that no rule claims, the last first.
func (d *doc) freeLeaves() iter.Seq[*value] {
	return func(yield func(*value) bool) {
		if d.root != nil {
			d.root.freeLeaves(yield)
		}
		for _, r := range slices.Backward(d.rows) {
			for _, cell := range slices.Backward(r.cells) {
				if cell.text != "" && cell.isFree() && !yield(cell) {
					return
				}
			}
		}
	}
}

func (n *node) freeLeaves(yield func(*value) bool) bool {
	switch v := n.value(); {
	case !v.isContainer():
		return !v.isFree() || yield(v)
	case v.isClaimedWhole():
		return true
	}
	for _, child := range n.lastChildren() {
		if !child.freeLeaves(yield) {
			return false
		}
	}
	return true
}

// changeLast changes the last value of a JSON text, without reading what precedes it.
func (d *doc) changeLast() edit {
	end := len(bytes.TrimRight(d.text, jsonSpace+"]}"))
	switch {
	case end == 0:
		return edit{d, 0, 0, "0\n"}
	case d.text[end-1] == '"':
		return edit{d, end - 1, end - 1, "x"}
	case d.text[end-1] == '[':
		return edit{d, end, end, "0"}
	case d.text[end-1] == '{':
		return edit{d, end, end, `"recheck-control":0`}
	}
	start := 1 + bytes.LastIndexAny(d.text[:end], jsonSpace+"[,:")
	last := (&node{doc: d, parent: d.root, start: start, end: end}).value()
	others := last.others()
	return last.set(others[slices.IndexFunc(others, last.canTake)])
}

// gainByte adds to a text without continuing its last line, which may end in a mask.
func (d *doc) gainByte() edit {
	gain := d.unmatched("x", "#", " ", "")
	if gain == "" {
		gain = "\n"
	}
	if len(d.text) > 0 && !bytes.HasSuffix(d.text, []byte("\n")) {
		if !slices.ContainsFunc(d.lists, func(l *list) bool { return l.rule.unordered != nil }) {
			gain = ""
		}
		gain = "\n" + gain
	}
	return edit{d, len(d.text), len(d.text), gain}
}

// unmatched returns the first line in which no pattern selects anything, or else the first.
func (d *doc) unmatched(lines ...string) string {
	return lines[max(0, slices.IndexFunc(lines, func(line string) bool {
		return !slices.ContainsFunc(d.lists, func(l *list) bool { return l.pattern != nil && len(l.pattern.Find([]byte(line))) > 0 })
	}))]
}

func (d *doc) gainRow() edit {
	if len(d.rows) == 0 {
		return edit{d, 0, 0, "x\n"}
	}
	last := d.rows[len(d.rows)-1].whole
	return edit{d, last.start, last.start, string(d.text[last.start:last.end]) + "\n"}
}
