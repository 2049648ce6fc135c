package normal

import (
	"slices"

	"github.com/recheck/recheck/internal/files/tree"
	"github.com/recheck/recheck/internal/format/strictjson"
	"github.com/recheck/recheck/internal/rule/selector"
	"github.com/recheck/recheck/internal/text/charset"
	"github.com/recheck/recheck/policy"
)

// A valueReader walks a view that has the shape of values, down the paths of its rules.
type valueReader struct {
	*reader
	// paths holds the path of each rule.
	paths []selector.Path
}

// A cursor is a rule on its way down its path. A value that no cursor reaches is
// left to the scanner's fast pass.
type cursor struct {
	rule int
	step int
	// target is set at the value of a role's key.
	target string
}

func (r *reader) jsonOptions() strictjson.Options {
	options := r.JSON
	options.Lines = r.Format.Lines
	options.NaN = options.NaN || r.Format.NaN
	return options
}

// startJSON returns the cursors at the top of the document.
func (r *valueReader) startJSON() (active []cursor, err error) {
	for i, rule := range r.Rules {
		r.paths = append(r.paths, rule.PathIn(r.Format))
		if !rule.IsEvery() {
			active = append(active, cursor{rule: i})
		}
	}
	asWritten := r.Format.Verbatim && r.Compression == tree.Uncompressed
	if asWritten && r.Loaded != nil && charset.IsPlain(r.Loaded) {
		r.scanner.ResetBytes(r.Loaded, r.jsonOptions())
		return active, nil
	}
	r.view, err = r.open(formatLayer)
	if err == nil {
		r.scanner.Reset(r.view, r.jsonOptions())
	}
	return active, err
}

func (r *valueReader) readJSON() error {
	active, err := r.startJSON()
	switch {
	case err != nil:
	case r.CheckOnly:
		err = r.scanner.Skip()
	default:
		err = r.value(active)
		r.result.Sum, r.result.Summed = r.form.Sum(0), true
	}
	if err != nil {
		return err
	}
	return r.scanner.End()
}

// nextStep returns the step that a cursor takes next, unless it has arrived.
func (r *valueReader) nextStep(c cursor) (selector.Step, bool) {
	if path := r.paths[c.rule]; c.step < len(path) {
		return path[c.step], true
	}
	return selector.Step{}, false
}

// value writes the normal form of the next value.
func (r *valueReader) value(active []cursor) error {
	if len(active) == 0 && r.exposed == nil && !r.masksNumbers() {
		return r.scanner.Encode(&r.form)
	}
	kind, err := r.scanner.Peek()
	if err != nil {
		return err
	}
	exposed := r.exposed
	if exposed != nil && slices.ContainsFunc(active, r.fixes) {
		r.exposed = nil
	}
	if kind == strictjson.Array || kind == strictjson.Object {
		err = r.container(kind, active)
	} else {
		err = r.scalar(active)
	}
	r.exposed = exposed
	return err
}

func (r *valueReader) fixes(c cursor) bool {
	rule := r.Rules[c.rule]
	return rule.Require != nil && rule.pattern == nil && c.step == len(r.paths[c.rule])
}

func (r *valueReader) scalar(active []cursor) error {
	written, err := r.scanner.Scalar()
	if err != nil {
		return err
	}
	v := scalarValue(written, &r.text)
	if err := r.maskScalar(active, v); err != nil {
		return err
	}
	if !hidesAll(r.masks, len(v.Text)) {
		r.refuseExposed()
	}
	if len(r.masks) == 0 {
		r.form.Scalar(written)
		return nil
	}
	// A size or a count of seconds may be a number or a string, and no mask hides which.
	r.encoded = appendMasked(append(r.encoded[:0], maskedText, byte(v.Kind)), v.Text, r.masks)
	r.form.Mask(r.encoded)
	return nil
}

// maskScalar applies the rules to a value, and leaves their masks in r.masks.
func (r *valueReader) maskScalar(active []cursor, v Value) error {
	r.clearMasks()
	for _, c := range active {
		rule := r.Rules[c.rule]
		switch _, goesOn := r.nextStep(c); {
		case goesOn:
			r.lacks(c)
		case v.Kind == strictjson.Null && rule.hasColumn() && rule.Place.Optional: // an empty cell
		case !r.refusesType(c, v):
			if err := r.applyCursor(c, v); err != nil {
				return err
			}
		}
	}
	if len(r.masks) > 0 {
		if err := r.settleMasks(v.Text); err != nil {
			return err
		}
	}
	r.maskNumbers(v)
	return nil
}

// What a mask in a strictjson.Form stands for.
const (
	maskedText = iota
	maskedOrder
	maskedLength
)

func (r *valueReader) applyCursor(c cursor, v Value) error {
	if c.target == "" {
		return r.apply(c.rule, v)
	}
	r.claim(c.rule, c.target, v)
	if label := r.rebind(c.rule, r.Rules[c.rule].Role.Rebind, v); label != "" {
		r.masks = append(r.masks, mask{0, len(v.Text), label, c.rule, true})
	} else {
		r.fix(0, len(v.Text))
	}
	return nil
}

// refusesType checks the values that are selected by a rule for arrays or objects.
func (r *valueReader) refusesType(c cursor, v Value) bool {
	rule := r.Rules[c.rule]
	switch {
	case c.target != "" && v.Kind != strictjson.String:
		r.fault(c.rule, Role, "is %s, which is not a digest", v)
		return true
	case c.target != "":
		return false
	case rule.Role != nil && v.Kind != strictjson.Object:
		r.fault(c.rule, Role, "is %s, but roles applies to an object", v)
	case rule.Unordered != nil && v.Kind != strictjson.Array:
		r.fault(c.rule, Place, "is %s, but unordered applies to an array", v)
	default:
		return false
	}
	r.result.Tallies[c.rule].Selected++
	return true
}

// lacks judges a cursor that cannot take its next step. Before any wildcard that
// only means that the place selects nothing, which is found at the end.
func (r *valueReader) lacks(c cursor) {
	rule := r.Rules[c.rule]
	isWildcard := func(s selector.Step) bool { return s.Kind == selector.Wildcard }
	if !rule.Place.Optional && !rule.hasColumn() && slices.ContainsFunc(rule.path[:c.step], isWildcard) {
		depth := len(r.path)
		r.path = append(r.path, rule.path[c.step:]...)
		r.fault(c.rule, Place, "is missing; %s must select it in every element, unless the place is optional", rule.At)
		r.path = r.path[:depth]
	}
}

// refuseExposed is called for a value that nothing masks.
func (r *valueReader) refuseExposed() {
	if r.exposed != nil {
		r.fault(slices.Index(r.Rules, r.exposed), Vary,
			"lies in an array of any length, so another rule must mask it or fix it with require")
	}
}

// A shape holds the rules that change how a container is written, as indices
// into the plan, or none.
type shape struct{ unordered, length, role int }

const none = -1

// shapeOf also returns the cursors that take the container as one value.
func (r *valueReader) shapeOf(kind strictjson.Kind, active []cursor) (s shape, takers []cursor, err error) {
	s = shape{none, none, none}
	for _, c := range active {
		if _, goesOn := r.nextStep(c); goesOn || r.refusesType(c, Value{Kind: kind}) {
			continue
		}
		var slot *int
		switch rule := r.Rules[c.rule]; {
		case rule.Unordered != nil:
			slot = &s.unordered
		case rule.Role != nil:
			slot = &s.role
		case rule.varies(policy.Length) && kind == strictjson.Array:
			slot = &s.length
		default:
			takers = append(takers, c)
			continue
		}
		if *slot == none {
			*slot = c.rule
		} else if slot != &s.unordered || !sameGroups(r.Rules[*slot], r.Rules[c.rule]) {
			return s, nil, r.overlap(*slot, c.rule)
		}
		if r.Rules[c.rule].hasPath() {
			r.result.Tallies[c.rule].Selected++
		}
	}
	return s, takers, nil
}

func sameGroups(a, b *Rule) bool { return slices.Equal(a.Unordered.By, b.Unordered.By) }

func (r *valueReader) container(kind strictjson.Kind, active []cursor) error {
	s, takers, err := r.shapeOf(kind, active)
	if err == nil && len(takers) > 0 {
		err = r.takeWhole(kind, takers)
	}
	switch {
	case err != nil:
		return err
	case kind == strictjson.Object:
		return r.object(active, s.role)
	case s.length != none:
		return r.arrayOfAnyLength(active, s.length)
	case s.unordered != none:
		return r.unorderedArray(active, s.unordered)
	}
	array := r.form.BeginArray()
	defer r.form.EndArray()
	return r.elements(active, func(children []cursor, _ int) error {
		r.form.Element(array)
		return r.value(children)
	})
}

// takeWhole gives an array or object, before any masking, to the rules that
// select it. Then it goes back to its start.
func (r *valueReader) takeWhole(kind strictjson.Kind, takers []cursor) error {
	mark, start := r.scanner.Mark(), r.form.Len()
	if err := r.scanner.Encode(&r.form); err != nil {
		return err
	}
	sum := r.form.Sum(start)
	r.form.Truncate(start)
	for _, c := range takers {
		// A rule that masks has raised a fault here, so its mask is of no use.
		if err := r.apply(c.rule, Value{Kind: kind, Text: sum[:]}); err != nil {
			return err
		}
	}
	return r.scanner.Seek(mark)
}
