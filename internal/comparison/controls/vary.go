package controls

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/recheck/recheck/internal/comparison/engine"
	"github.com/recheck/recheck/internal/rule/numeral"
	"github.com/recheck/recheck/internal/rule/selector"
	"github.com/recheck/recheck/policy"
)

// varying plans the negatives of the vary rules.
func (p *plan) varying() {
	for _, r := range p.rules {
		if r.vary == nil {
			continue
		}
		picks := slices.DeleteFunc(r.picks(), func(p pick) bool {
			v := p.value()
			return v.rigid || r.vary.admitsMissing() && !r.vary.isKind(v, v.text)
		})
		for _, chosen := range sampleFor(&p.sampled, r.name, picks, r.valueLimit()) {
			if r.isEvery() {
				p.add(chosen.everyNegatives)
			} else {
				p.add(chosen.varyNegatives)
			}
		}
		if r.integer != nil {
			p.add(r.integerNegative)
		}
		if r.is(policy.Root) {
			lists, _ := sample(r.lists, maxValues)
			for _, l := range lists {
				p.add(l.rootMissing)
			}
		}
	}
}

func (p pick) varyNegatives(b *controlGroup) {
	r, v := p.list.rule, p.value()
	label := func(what string) string { return fmt.Sprintf("vary: %s %s", v, what) }
	missed := aimAt(v.doc.name, engine.KindPlace).under(r)
	if v.spelling != jsonValue || !p.list.needsItsField() {
		missed = aimAt(v.doc.name, engine.KindPlace, engine.KindContent, engine.KindVary)
	}
	b.reject(label("omitted"), missed, p.omit)

	wrongKind := aimAt(v.doc.name, engine.KindVary).under(r)
	for _, literal := range wrongLiterals(v, r.vary.As) {
		if literal == "NaN" && r.vary.admitsMissing() {
			continue
		}
		b.reject(label("set to "+literal), wrongKind, func(altered *variant) error { return altered.edit(setLiteral(v, literal)...) })
	}
	if v.kind() == '"' && !r.is(policy.Root) {
		b.reject(label("made no "+string(r.vary.As)), wrongKind, p.spoilText)
	}
	if r.vary.admitsMissing() {
		p.madeMissing(b)
	}
	switch {
	case r.vary.tolerance != nil:
		b.reject(label("just outside its tolerance"), aimAt(v.doc.name, engine.KindTolerance), p.exceed)
	case r.vary.Consistent:
		b.reject(label("renamed inconsistently"), aimAt("", engine.KindRenaming, engine.KindContent), p.misname)
	case r.is(policy.Padding):
		b.reject(label("padded with another character"), aimAt(v.doc.name, engine.KindContent), p.repad)
	}
}

// wrongLiterals returns JSON of other types than a value of the kind has.
func wrongLiterals(v *value, kind policy.Kind) []string {
	if v.spelling != jsonValue {
		return nil
	}
	literals := map[policy.Kind][]string{
		policy.Duration:  {"-1", "true", `"1"`},
		policy.Number:    {"true", `"1"`},
		policy.Timestamp: {"true"},
		policy.Token:     {"true"},
		policy.Padding:   {"true"},
		policy.Length:    {"[]", "true"},
	}[kind]
	if v.doc.format.NaN && (kind == policy.Duration || kind == policy.Number) {
		literals = append(literals, "NaN")
	}
	return literals
}

// setLiteral returns the edits that make a value and its copies the literal.
func setLiteral(v *value, literal string) []edit {
	text, err := strconv.Unquote(literal)
	if err != nil {
		text = literal
	}
	group, _ := tiedValues(v)
	var edits []edit
	for _, tied := range group {
		if tied.spelling != jsonValue {
			edits = append(edits, tied.set(text))
		} else if literal != "NaN" || tied.doc.format.NaN {
			edits = append(edits, tied.replace(literal))
		}
	}
	return edits
}

// needsItsField reports whether the list's path ends in a name that has to be there.
func (l *list) needsItsField() bool {
	return len(l.path) > 0 && l.path[len(l.path)-1].Kind == selector.Name && !l.place.Optional
}

func (p pick) omit(altered *variant) error {
	l, v := p.list, p.value()
	switch {
	case l.rule.is(policy.Root):
		return altered.edit(v.set("/recheck-control"))
	case v.spelling != jsonValue && l.pattern == nil:
		if l.rule.vary.isKind(v, "") && !l.place.Optional {
			return inapplicable("an empty cell is of its kind")
		}
		return altered.edit(v.set(""))
	case v.spelling != jsonValue:
		return p.omitSpan(altered)
	case v.node.parent == nil:
		return inapplicable("it is the whole file")
	case v.site().insideFreeArray() && !l.needsItsField():
		return inapplicable("its array may have any length")
	}
	return altered.edit(v.node.removal())
}

// omitSpan removes the value, or else its whole match, so that the pattern selects one less.
func (p pick) omitSpan(altered *variant) error {
	v := p.value()
	if v.site().insideFreeArray() {
		return inapplicable("its array may have any length")
	}
	for _, part := range []*value{v, v.host.parts()(v.groups[0], v.groups[1])} {
		removal := part.set("")
		if before, after, _ := p.list.rematch(v.host, []edit{removal}); len(after) < len(before) {
			return altered.edit(removal)
		}
	}
	return inapplicable("its pattern matches without it")
}

// setTwins gives the value the first of the texts that passes the test and that
// its rule still selects, and its copies too.
func (p pick) setTwins(altered *variant, texts []string, test func(text string) bool) bool {
	v := p.value()
	group, _ := tiedValues(v)
	for _, text := range texts {
		if !v.canTake(text) || !test(text) {
			continue
		}
		edits := setAll(slices.DeleteFunc(slices.Clone(group), func(tied *value) bool { return !tied.canTake(text) }), text)
		if p.list.rule.keeps(edits) && altered.edit(edits...) == nil {
			return true
		}
	}
	return false
}

func inapplicableUnless(built bool, why inapplicable) error {
	if built {
		return nil
	}
	return why
}

func (p pick) spoilText(altered *variant) error {
	m, v := p.list.rule.vary, p.value()
	isFault := func(text string) bool {
		return !m.isKind(v, text) && (!m.admitsMissing() || !numeral.IsMissing([]byte(text)))
	}
	return inapplicableUnless(p.setTwins(altered, wrongTexts(v), isFault),
		"its pattern admits only values of its kind")
}

func (p pick) exceed(altered *variant) error {
	m, v := p.list.rule.vary, p.value()
	if v.site().insideFreeArray() {
		return inapplicable("its array may have any length, so its values are not paired")
	}
	outside := func(text string) bool { return m.isKind(v, text) && !m.admits(v, text) }
	return inapplicableUnless(p.setTwins(altered, append(m.nearEdge(v), v.others()...), outside), "no such number can be written there")
}

func (p pick) repad(altered *variant) error {
	v := p.value()
	var runs []string
	for _, character := range []string{"-", "=", "_", ".", " ", "\t", "*", "#", "0"} {
		if v.text != "" && character != firstCharacter(v.text) {
			runs = append(runs, character+character+character)
		}
	}
	return inapplicableUnless(!v.site().insideFreeArray() && p.setTwins(altered, runs, func(string) bool { return true }),
		"its pattern admits no other character")
}

// misname breaks the renaming. It gives one of several equal tokens a name of its
// own, or a token that stands alone the name of another.
func (p pick) misname(altered *variant) error {
	r, v := p.list.rule, p.value()
	group, _ := tiedValues(v)
	used, split := map[string]bool{}, false
	var names []string
	for _, other := range r.picks() {
		token := other.value()
		if token.site().insideFreeArray() || token.site().touches(func(r *rule) bool { return r.unordered != nil }) {
			return inapplicable("the tokens are not paired by position")
		}
		if !used[token.text] && len(names) < maxValues {
			names = append(names, token.text)
		}
		used[token.text] = true
		split = split || token.text == v.text && !slices.ContainsFunc(group, func(tied *value) bool { return tied.site() == token.site() })
	}
	if split {
		names = v.others()
	}
	return inapplicableUnless(p.setTwins(altered, names, func(text string) bool { return r.vary.isKind(v, text) && used[text] != split }),
		"there is no second token to confuse it with")
}

// insideFreeArray reports whether the site lies inside an array of any length.
func (s site) insideFreeArray() bool {
	for p := range s.touching() {
		if array := p.value().site(); p.list.rule.is(policy.Length) && array != s && array.holds(s) {
			return true
		}
	}
	return false
}
