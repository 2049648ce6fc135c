package normal

import (
	"bytes"
	"fmt"
	"hash/maphash"
	"strings"
	"unicode/utf8"

	"github.com/recheck/recheck/internal/format/strictjson"
	"github.com/recheck/recheck/internal/rule/decimal"
	"github.com/recheck/recheck/internal/rule/span"
	"github.com/recheck/recheck/policy"
)

// A match is the context of a span, from which a link takes its named groups.
type match struct {
	text []byte
	span span.Span
}

// A taker checks one selected value against its rule, and logs what the other side must be held to.
type taker struct{ *applier }

// take puts one selected value through the rule at index i. If the rule masks
// it, take returns the label that stands for it in the normal form.
func (a taker) take(i int, v Value, in *match) (label string, err error) {
	rule, tally := a.Rules[i], &a.result.Tallies[i]
	tally.Selected++
	switch {
	case rule.Vary != nil:
		return a.takeVarying(i, v)
	case rule.Link != nil:
		if !a.quiet {
			a.takeLink(i, v, in)
		}
		return a.rebind(i, rule.Link.Rebind, v), nil
	case rule.Require != nil:
		a.takeRequired(i, v)
	case rule.Same != nil:
		err = a.log(i, v)
	}
	return "", err
}

func (a taker) log(i int, v Value) error {
	if a.quiet {
		return nil
	}
	tally := &a.result.Tallies[i]
	if tally.Log == nil {
		tally.Log = &Log{buffer: a.Store.NewBuffer()}
	}
	return tally.Log.add(v, a.position())
}

func (a taker) takeRequired(i int, v Value) {
	rule, index := a.Rules[i], 0
	written := rule.Require.Equals
	if written == nil {
		index = a.result.Tallies[i].Selected - 1
		if index >= len(rule.literals) {
			return // the count is judged at the end
		}
		written = rule.Require.Values[index]
	}
	if want := rule.literals[index]; !v.equals(want) {
		hint := ""
		if v.IsText() && !want.isString() {
			hint = "; spans and cells are strings, so put the literal in quotes"
		}
		a.fault(i, Require, "is %s, but must be %s%s", v, Shorten(oneLine(written), 0), hint)
	}
}

type claimKey struct {
	rule         int
	target, text string
}

func (a taker) takeLink(i int, v Value, in *match) {
	rule := a.Rules[i]
	if !v.isString() && (rule.Link.Digest != policy.Size || v.Kind != strictjson.Number) {
		a.fault(i, Link, "is %s, which is not a digest", v)
		return
	}
	target, err := rule.target.Fill(func(name string) (string, bool) {
		if in != nil {
			if text, ok := rule.pattern.Named(in.text, in.span, name); ok {
				return text, true
			}
		}
		return a.field(name)
	})
	if err != nil {
		a.fault(i, Link, "has no target: %v in %s", err, rule.Link.Target)
		return
	}
	for strings.HasPrefix(target, "./") {
		target = target[len("./"):]
	}
	a.claim(i, target, v)
}

// field returns a field of the nearest enclosing object that has it, or a cell of the row.
func (a taker) field(name string) (string, bool) {
	for i := len(a.scopes) - 1; i >= 0; i-- {
		if text, has := a.scopes[i][name]; has {
			if text == nil {
				break
			}
			return *text, true
		}
	}
	return "", false
}

// claim records each distinct claim once, so a valid side has no more of them than targets.
func (a *applier) claim(i int, target string, v Value) {
	key := claimKey{i, target, string(v.Text)}
	if at, seen := a.claims[key]; seen {
		a.result.Claims[at].Count++
		return
	}
	if a.claims == nil {
		a.claims = map[claimKey]int{}
	}
	a.claims[key] = len(a.result.Claims)
	a.result.Claims = append(a.result.Claims, Claim{a.Rules[i], target, key.text, a.position(), 1})
}

func (a *applier) rebind(i int, rebind bool, v Value) (label string) {
	if !rebind {
		return ""
	}
	a.result.Tallies[i].Masked++
	a.trace(&a.result.Traces.Rebound, v.Text)
	return a.Rules[i].Name
}

func (a taker) takeVarying(i int, v Value) (label string, err error) {
	rule := a.Rules[i]
	if rule.Tolerance != nil && rule.Place.Optional && v.isMissing() {
		return "", nil
	}
	a.result.Tallies[i].Masked++
	a.trace(&a.result.Traces.Varied, v.Text)
	if want := rule.refuse(v); want != "" {
		if rule.Tolerance != nil && v.isMissing() {
			want += `; with "optional": true it would equal only itself`
		}
		a.fault(i, Vary, "is %s, which is not %s", v, want)
		return rule.Name, nil
	}
	switch {
	case rule.Tolerance != nil && a.loose+a.sized > 0:
		err = rule.cannotPair()
	case !rule.Paired():
	case a.loose+a.sized == 0:
		err = a.log(i, v)
	case rule.varies(policy.Padding):
		// It has no partner to be held against, so its character becomes part of the form.
		return rule.Name + string(PaddingOf(v.Text)), nil
	case a.sized > 0:
		err = rule.cannotPair()
	case !a.quiet:
		a.tokens = append(a.tokens, Token{rule, string(v.Text), a.position(), i})
	}
	return rule.Name, err
}

func (r *Rule) cannotPair() error {
	return fmt.Errorf("%s cannot pair its values with the other side's inside an array that is unordered or of any length", r.Name)
}

// PaddingOf returns the character that a padding repeats, or nothing if it is empty.
func PaddingOf(text []byte) []byte {
	_, size := utf8.DecodeRune(text)
	return text[:size]
}

// refuse names the kind that the value should have been of, unless it is.
func (r *Rule) refuse(v Value) string {
	switch r.Vary.As {
	case policy.Duration:
		if number, ok := v.Number(); !ok || decimal.Negative(number) {
			return "a duration: a finite number of at least 0"
		}
	case policy.Number:
		if _, ok := v.Number(); !ok {
			return "a finite number"
		}
	case policy.Timestamp:
		// Seconds since the epoch are written as a number.
		suits := v.isString() || v.Kind == strictjson.Number && r.Vary.Layout == "%s"
		if suits && r.layout.Valid(string(v.Text)) {
			return ""
		}
		if r.Vary.Layout != "" {
			return "a real date and time in the layout " + r.Vary.Layout
		}
		return "a real ISO 8601 date and time"
	case policy.Token:
		if !v.isString() || !r.token.Match(v.Text) {
			return "a string that wholly matches " + r.Vary.Pattern
		}
	case policy.Padding:
		unit := PaddingOf(v.Text)
		if !v.isString() || len(unit) > 0 && bytes.Count(v.Text, unit)*len(unit) != len(v.Text) {
			return "a run of one repeated character"
		}
	default:
		return "an array"
	}
	return ""
}

// trace adds a masked value, with its position, to a sum that no order of keys changes.
func (a *applier) trace(sum *uint64, text []byte) {
	if a.quiet {
		return
	}
	const odd = 0x9E3779B97F4A7C15
	h := maphash.Bytes(seed, text) + uint64(a.line)
	for _, step := range a.path {
		h = (h ^ h>>32 ^ maphash.String(seed, step.Name) + uint64(step.Index)) * odd
	}
	*sum += (h ^ h>>32) * odd
}

func oneLine(text []byte) string {
	var joined []byte
	for line := range bytes.Lines(text) {
		if n := len(joined); n > 0 && joined[n-1] == ',' {
			joined = append(joined, ' ')
		}
		joined = append(joined, bytes.TrimSpace(line)...)
	}
	return string(joined)
}
