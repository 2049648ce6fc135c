package controls

import (
	"bytes"
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/recheck/recheck/internal/files/tree"
	"github.com/recheck/recheck/internal/rule/selector"
	"github.com/recheck/recheck/policy"
)

// A liberty is something that an honest run may do differently.
type liberty struct {
	label string
	build builder
}

// positives plans a control for each liberty, and one for all of them at once.
func (p *plan) positives() {
	p.add(func(b *bench) { b.accept("the reference itself", func(*variant) error { return nil }) })
	liberties := slices.Concat(p.reboundTargets(), []liberty{
		{"the roots moved", (*variant).moveRoots},
		{"every varying value changed", (*variant).changeVarying},
	}, p.restylings(), p.uncompared())
	for _, l := range liberties {
		p.add(func(b *bench) { b.accept(l.label, b.all(l)) })
	}
	p.add(func(b *bench) { b.accept("all of these at once", b.all(liberties...)) })
}

// all takes each liberty that applies.
func (e *evidence) all(liberties ...liberty) builder {
	return func(v *variant) error {
		if err := e.complete(); err != nil {
			return err
		}
		var why error
		taken := false
		for _, l := range liberties {
			why = l.build(v)
			if why != nil && !errors.As(why, new(inapplicable)) {
				return why
			}
			taken = taken || why == nil
		}
		if taken {
			return nil
		}
		if len(liberties) > 1 {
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

func (p *plan) reboundTargets() []liberty {
	var targets []string
	for _, target := range slices.Sorted(maps.Keys(p.linksTo)) {
		if slices.ContainsFunc(p.linksTo[target], func(l *link) bool { return l.rebind }) {
			targets = append(targets, target)
		}
	}
	if len(targets) == 0 {
		return []liberty{{"a rebound target laid out anew", func(*variant) error { return inapplicable("no link has rebind") }}}
	}
	var liberties []liberty
	for _, target := range sampleFor(&p.sampled, "rebound targets", targets, maxValues) {
		liberties = append(liberties, liberty{target + " laid out anew, with its links repaired", func(v *variant) error {
			return v.layOut(target)
		}})
	}
	return liberties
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
	switch format := v.format(name); {
	case v.isCompressed(name) || v.isArchive(name):
		v.change(name)
		return nil
	case format == policy.BytesEOL:
		return editing(switchLineEnd)(v, name)
	case format == policy.CSV:
		return editing(quoteCell)(v, name)
	}
	return inapplicable("its meaning has only one layout")
}

func quoteCell(d *doc) (edit, bool) {
	if slices.ContainsFunc(d.lists, func(l *list) bool { return len(l.place.Column) == 0 && l.rule.unordered == nil }) {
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
func (p *plan) restylings() []liberty {
	repack := func(v *variant, name string) error {
		v.change(name)
		return nil
	}
	var liberties []liberty
	for i, style := range []struct {
		label string
		suits func(string) bool
		build func(*variant, string) error
	}{
		{"recompressed", p.isCompressed, repack},
		{"packed anew", p.isArchive, repack},
		{"in another layout", p.isJSON, (*variant).layOut},
		{"with another line end", p.hasFormat(policy.BytesEOL), editing(switchLineEnd)},
		{"with a cell quoted", p.hasFormat(policy.CSV), editing(quoteCell)},
		{"with a stream split", p.hasFormat(policy.Notebook), editing(splitStream)},
	} {
		free := func(name string) bool {
			return style.suits(name) && !p.isPinned(name) && p.format(name) != policy.Present
		}
		if name, _, _ := p.firstBuilt(free, style.build); name != "" {
			liberties = append(liberties, liberty{name + " " + style.label, func(v *variant) error { return style.build(v, name) }})
		} else if i == 0 {
			liberties = append(liberties, liberty{"a gzip recompressed", func(*variant) error {
				return inapplicable("no compressed member is free to change")
			}})
		}
	}
	return liberties
}

// splitStream puts an empty piece before a stream's output.
func splitStream(d *doc) (edit, bool) {
	anyItem := selector.Step{Kind: selector.Wildcard}
	for output := range d.root.find(selector.Path{selector.Key("cells"), anyItem, selector.Key("outputs"), anyItem}) {
		// This is how a joined stream starts, and no other output.
		if start, _, joined := bytes.Cut(output.raw(), []byte(`,"output_type":"stream","text":`)); joined && len(output.lastChildren()) == 3 {
			return edit{d, output.start, output.start, string(start) + `,"output_type":"stream","text":""},`}, true
		}
	}
	return edit{}, false
}

// uncompared returns the liberties with what is only present, or skipped.
func (p *plan) uncompared() []liberty {
	var liberties []liberty
	if i := slices.IndexFunc(p.names, p.hasFormat(policy.Present)); i >= 0 && !p.isPinned(p.names[i]) {
		liberties = append(liberties, liberty{p.names[i] + ", which is only present, changed", func(v *variant) error {
			v.change(p.names[i]).payload = fromBytes([]byte("something else\n"))
			return nil
		}})
	}
	for _, rule := range p.policy.Skip {
		name := strings.NewReplacer("**", "recheck-control", "*", "recheck-control").Replace(rule.File[0])
		if tree.ArchiveOf(name) == "" && !strings.HasPrefix(name, "@") {
			return append(liberties, liberty{name + ", which is skipped, written", func(v *variant) error {
				v.change(name).stored = fromBytes([]byte("something else\n"))
				return nil
			}})
		}
	}
	return liberties
}
