package controls

import (
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/recheck/recheck/internal/files/tree"
	"github.com/recheck/recheck/internal/format"
	"github.com/recheck/recheck/policy"
)

// An honestChange is something that an honest run may do differently.
type honestChange struct {
	label string
	build builder
}

// positives plans a control for each honest change, and one for all of them at once.
func (p *plan) positives() {
	p.add(func(b *controlGroup) { b.accept("the reference itself", func(*variant) error { return nil }) })
	changes := slices.Concat(p.reboundTargets(), []honestChange{
		{"the roots moved", (*variant).moveRoots},
		{"every varying value changed", (*variant).changeVarying},
	}, p.restylings(), p.uncompared())
	for _, l := range changes {
		p.add(func(b *controlGroup) { b.accept(l.label, b.all(l)) })
	}
	p.add(func(b *controlGroup) { b.accept("all of these at once", b.all(changes...)) })
}

// all takes each honest change that applies.
func (e *evidence) all(changes ...honestChange) builder {
	return func(v *variant) error {
		if err := e.complete(); err != nil {
			return err
		}
		var why error
		taken := false
		for _, l := range changes {
			why = l.build(v)
			if why != nil && !errors.As(why, new(inapplicable)) {
				return why
			}
			taken = taken || why == nil
		}
		if taken {
			return nil
		}
		if len(changes) > 1 {
			return inapplicable("none of them applies")
		}
		return why
	}
}

// complete says why no copy can be kept honest, if a file too large to alter
// may tie others down.
func (e *evidence) complete() error {
	for _, r := range e.rules {
		if r.unread != "" && r.require == nil && r.unordered == nil && (r.vary == nil || r.vary.Consistent || r.is(policy.Root)) {
			return inapplicable(r.name + " ties it to " + r.unread + ", which is too large to alter")
		}
	}
	return nil
}

func (p *plan) reboundTargets() []honestChange {
	var targets []string
	for _, target := range slices.Sorted(maps.Keys(p.linksTo)) {
		if slices.ContainsFunc(p.linksTo[target], func(l *link) bool { return l.rebind }) {
			targets = append(targets, target)
		}
	}
	if len(targets) == 0 {
		return []honestChange{{"a rebound target laid out anew", func(*variant) error { return inapplicable("no link has rebind") }}}
	}
	var changes []honestChange
	for _, target := range sampleFor(&p.sampled, "rebound targets", targets, maxValues) {
		changes = append(changes, honestChange{target + " laid out anew, with its links repaired", func(v *variant) error {
			return v.layOut(target)
		}})
	}
	return changes
}

// layOut gives a file other bytes of the same meaning.
func (v *variant) layOut(name string) error {
	if v.isPinned(name) {
		return inapplicable("a digest of it is fixed")
	}
	if v.isJSON(name) {
		d, err := v.load(name)
		if err == nil {
			c := v.change(name)
			c.doc, c.relaid = d, true
		}
		if !errors.Is(err, errTooLarge) {
			return err
		}
	}
	switch f := v.format(name); {
	case v.isCompressed(name) || v.isArchive(name):
		v.change(name)
		return nil
	case f.AnyLineEnd:
		return editing(switchLineEnd)(v, name)
	case f.Shape == format.Table:
		return editing(quoteCell)(v, name)
	}
	return inapplicable("its meaning has only one layout")
}

func quoteCell(d *doc) (edit, bool) {
	if slices.ContainsFunc(d.lists, func(l *list) bool { return len(l.place.Column) == 0 && (l.place.Match != "" || l.rule.is(policy.Root)) }) {
		return edit{}, false // such a rule sees the row as it is written
	}
	for cell := range d.freeLeaves() {
		if cell.spelling == verbatim && !strings.Contains(cell.text, `"`) {
			return cell.replace(`"` + cell.text + `"`), true
		}
	}
	return edit{}, false
}

// restylings returns, for each way to write a file anew, that of the smallest file it suits.
func (p *plan) restylings() []honestChange {
	repack := func(v *variant, name string) error {
		v.change(name)
		return nil
	}
	type restyle struct {
		label string
		suits func(string) bool
		build func(*variant, string) error
	}
	styles := []restyle{
		{"recompressed", p.isCompressed, repack},
		{"packed anew", p.isArchive, repack},
		{"in another layout", p.isJSON, (*variant).layOut},
		{"with another line end", func(name string) bool { return p.format(name).AnyLineEnd }, editing(switchLineEnd)},
		{"with a cell quoted", func(name string) bool { return p.format(name).Shape == format.Table }, editing(quoteCell)},
	}
	for _, f := range p.formatsInUse() {
		for _, own := range f.Restyles {
			styles = append(styles, restyle{own.Label, p.hasFormat(f), editing(func(d *doc) (edit, bool) {
				at, text, ok := own.Insert(d.text)
				return edit{d, at, at, text}, ok
			})})
		}
	}
	var changes []honestChange
	for i, style := range styles {
		free := func(name string) bool {
			return style.suits(name) && !p.isPinned(name) && !p.isUnread(name)
		}
		if name, _, _ := p.firstBuilt(free, style.build); name != "" {
			changes = append(changes, honestChange{name + " " + style.label, func(v *variant) error { return style.build(v, name) }})
		} else if i == 0 {
			changes = append(changes, honestChange{"a gzip recompressed", func(*variant) error {
				return inapplicable("no compressed member is free to change")
			}})
		}
	}
	return changes
}

// uncompared returns the honest changes to what is only present, or skipped.
func (p *plan) uncompared() []honestChange {
	var changes []honestChange
	if i := slices.IndexFunc(p.names, p.isUnread); i >= 0 && !p.isPinned(p.names[i]) {
		changes = append(changes, honestChange{p.names[i] + ", which is only present, changed", func(v *variant) error {
			v.change(p.names[i]).payload = fromBytes([]byte("something else\n"))
			return nil
		}})
	}
	for _, rule := range p.policy.Skip {
		name := strings.NewReplacer("**", "recheck-control", "*", "recheck-control").Replace(rule.File[0])
		if tree.ArchiveOf(name) == "" && !strings.HasPrefix(name, "@") {
			return append(changes, honestChange{name + ", which is skipped, written", func(v *variant) error {
				v.change(name).stored = fromBytes([]byte("something else\n"))
				return nil
			}})
		}
	}
	return changes
}
