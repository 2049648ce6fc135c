package normal

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"fmt"
	"slices"

	"github.com/recheck/recheck/internal/rule/roots"
	"github.com/recheck/recheck/internal/rule/span"
	"github.com/recheck/recheck/policy"
)

// A mask hides text[start:end] of a string, line or cell.
type mask struct {
	start, end int
	label      string
	rule       int
	// whole masks hide a value whatever its type, and not a part of its text.
	whole bool
}

// apply puts a string, line, cell or other single value through the rule at
// index i, and adds to r.masks what the rule hides of it.
func (a *applier) apply(i int, v Value) error {
	rule := a.Rules[i]
	if rule.pattern == nil && !rule.varies(policy.Root) {
		label, err := taker{a}.take(i, v, nil)
		if label != "" {
			a.masks = append(a.masks, mask{0, len(v.Text), label, i, true})
		} else {
			a.fix(0, len(v.Text))
		}
		return err
	}
	if !v.isString() {
		a.refuseText(i, v)
		return nil
	}
	if rule.pattern == nil {
		a.maskRoot(i, v.Text, []span.Span{{End: len(v.Text)}})
		return nil
	}
	if !bytes.Contains(v.Text, rule.needle) {
		return nil
	}
	for rest, offset := v.Text, 0; ; offset = len(v.Text) - len(rest) {
		line, after, ended := bytes.Cut(rest, []byte("\n"))
		if ended {
			line = bytes.TrimSuffix(line, []byte("\r"))
		}
		first, firstFixed := len(a.masks), len(a.fixed)
		if err := a.applyPattern(i, line, v.Comma); err != nil {
			return err
		}
		for at := first; offset > 0 && at < len(a.masks); at++ {
			a.masks[at].start += offset
			a.masks[at].end += offset
		}
		shiftSpans(a.fixed[firstFixed:], offset)
		rest = after
		if len(rest) == 0 {
			return nil
		}
	}
}

// applyPattern takes one line, without its ending, of a file, a string or a cell.
func (a *applier) applyPattern(i int, line []byte, comma bool) error {
	rule := a.Rules[i]
	spans := rule.pattern.Find(line)
	if rule.varies(policy.Root) {
		a.maskRoot(i, line, spans)
		return nil
	}
	if rule.Vary != nil {
		a.masks = slices.Grow(a.masks, len(spans))
	}
	for _, s := range spans {
		label, err := taker{a}.take(i, Value{Text: line[s.Start:s.End], Comma: comma}, &match{line, s})
		if err != nil {
			return err
		}
		if label != "" {
			a.masks = append(a.masks, mask{s.Start, s.End, label, i, false})
		} else {
			a.fix(s.Start, s.End)
		}
	}
	return nil
}

func (a *applier) refuseText(i int, v Value) {
	check, needs := Place, "match"
	if a.Rules[i].pattern == nil {
		check, needs = Vary, "a root"
	}
	a.fault(i, check, "is %s, but %s applies to strings; select them one by one, as with [*]", v, needs)
}

// maskRoot masks the rule's root wherever it lies inside one of the spans, which are in order.
func (a *applier) maskRoot(i int, text []byte, within []span.Span) {
	rule := a.Rules[i]
	if rule.Where() != "" {
		a.result.Tallies[i].Selected += len(within)
	}
	path, _ := a.Roots.Path(rule.Vary.Root)
	found := roots.Root{Name: rule.Vary.Root, Path: path}.AppendOccurrences(nil, text)
	for _, o := range found {
		for len(within) > 0 && within[0].End < o.End {
			within = within[1:]
		}
		if len(within) == 0 || o.Start < within[0].Start {
			continue
		}
		// A longer root wins even if no rule masks it here: then its name is
		// in the label, and the rest of it stays as text.
		longest := slices.IndexFunc(a.Roots, func(root roots.Root) bool { return root.IsAt(text, o.Start) })
		label := "root " + o.Name
		if len(a.Roots[longest].Path) > len(path) {
			label += " of " + a.Roots[longest].Name
		}
		a.masks = append(a.masks, mask{o.Start, o.End, label, i, false})
	}
}

// settleMasks puts the masks of one text in order. Of two roots that overlap,
// the longer stays; any other overlap is an error of the policy.
func (a *applier) settleMasks(text []byte) error {
	slices.SortStableFunc(a.masks, func(a, b mask) int { return cmp.Or(cmp.Compare(a.start, b.start), cmp.Compare(b.end, a.end)) })
	kept := a.masks[:0]
	for _, m := range a.masks {
		rule := a.Rules[m.rule]
		if n := len(kept); n > 0 {
			last := kept[n-1]
			if isEmpty := m.start == m.end; isEmpty && m.start == last.start && !m.whole && !last.whole {
				// An empty span before another mask overlaps nothing.
				kept = append(kept[:n-1], m, last)
				continue
			}
			if m.start < last.end || m.whole || last.whole {
				if !rule.varies(policy.Root) || !a.Rules[last.rule].varies(policy.Root) {
					return a.overlap(last.rule, m.rule)
				}
				if m.start == last.start && m.end == last.end {
					a.countRoot(m, text)
				}
				continue
			}
		}
		kept = append(kept, m)
		if rule.varies(policy.Root) {
			a.countRoot(m, text)
		}
	}
	a.masks = kept
	return nil
}

func (a *applier) countRoot(m mask, text []byte) {
	tally := &a.result.Tallies[m.rule]
	tally.Masked++
	if a.Rules[m.rule].Where() == "" {
		tally.Selected++
	}
	a.trace(&a.result.Traces.Relocated, text[m.start:m.end])
}

func (a *applier) overlap(i, j int) error {
	where := a.position().At
	if a.line > 0 {
		where = fmt.Sprintf("line %d", a.line)
	}
	return fmt.Errorf("the masks of %s and %s overlap at %s; mask each value once", a.Rules[i].Name, a.Rules[j].Name, where)
}

// appendMasked encodes text with its masks as alternating runs of text and
// labels, each after its length, so that no text can be taken for a mask.
func appendMasked(dst, text []byte, masks []mask) []byte {
	dst = binary.AppendUvarint(dst, uint64(len(masks)))
	from := 0
	for _, m := range masks {
		dst = appendSized(appendSized(dst, text[from:m.start]), m.label)
		from = m.end
	}
	return appendSized(dst, text[from:])
}

func appendSized[T string | []byte](dst []byte, text T) []byte {
	return append(binary.AppendUvarint(dst, uint64(len(text))), text...)
}

// hidesAll reports whether settled masks leave nothing of a text.
func hidesAll(masks []mask, length int) bool {
	for _, m := range masks {
		length -= m.end - m.start
	}
	return len(masks) > 0 && length == 0
}
