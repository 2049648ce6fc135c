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
func (r *reader) apply(i int, v Value) error {
	rule := r.Rules[i]
	if rule.pattern == nil && !rule.varies(policy.Root) {
		label, err := r.take(i, v, nil)
		if label != "" {
			r.masks = append(r.masks, mask{0, len(v.Text), label, i, true})
		}
		return err
	}
	if !v.isString() {
		r.refuseText(i, v)
		return nil
	}
	if rule.pattern == nil {
		r.maskRoot(i, v.Text, []span.Span{{End: len(v.Text)}})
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
		first := len(r.masks)
		if err := r.applyPattern(i, line, v.Comma); err != nil {
			return err
		}
		for at := first; offset > 0 && at < len(r.masks); at++ {
			r.masks[at].start += offset
			r.masks[at].end += offset
		}
		rest = after
		if len(rest) == 0 {
			return nil
		}
	}
}

// applyPattern takes one line, without its ending, of a file, a string or a cell.
func (r *reader) applyPattern(i int, line []byte, comma bool) error {
	rule := r.Rules[i]
	spans := rule.pattern.Find(line)
	if rule.varies(policy.Root) {
		r.maskRoot(i, line, spans)
		return nil
	}
	if rule.Vary != nil {
		r.masks = slices.Grow(r.masks, len(spans))
	}
	for _, s := range spans {
		label, err := r.take(i, Value{Text: line[s.Start:s.End], Comma: comma}, &match{line, s})
		if err != nil {
			return err
		}
		if label != "" {
			r.masks = append(r.masks, mask{s.Start, s.End, label, i, false})
		}
	}
	return nil
}

func (r *reader) refuseText(i int, v Value) {
	check, needs := Place, "match"
	if r.Rules[i].pattern == nil {
		check, needs = Vary, "a root"
	}
	r.fault(i, check, "is %s, but %s applies to strings; select them one by one, as with [*]", v, needs)
}

// maskRoot masks the rule's root wherever it lies inside one of the spans, which are in order.
func (r *reader) maskRoot(i int, text []byte, within []span.Span) {
	rule := r.Rules[i]
	if rule.Where() != "" {
		r.result.Tallies[i].Selected += len(within)
	}
	path, _ := r.Roots.Path(rule.Vary.Root)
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
		longest := slices.IndexFunc(r.Roots, func(root roots.Root) bool { return root.IsAt(text, o.Start) })
		label := "root " + o.Name
		if len(r.Roots[longest].Path) > len(path) {
			label += " of " + r.Roots[longest].Name
		}
		r.masks = append(r.masks, mask{o.Start, o.End, label, i, false})
	}
}

// settleMasks puts the masks of one text in order. Of two roots that overlap,
// the longer stays; any other overlap is an error of the policy.
func (r *reader) settleMasks(text []byte) error {
	slices.SortStableFunc(r.masks, func(a, b mask) int { return cmp.Or(cmp.Compare(a.start, b.start), cmp.Compare(b.end, a.end)) })
	kept := r.masks[:0]
	for _, m := range r.masks {
		rule := r.Rules[m.rule]
		if n := len(kept); n > 0 {
			last := kept[n-1]
			if isEmpty := m.start == m.end; isEmpty && m.start == last.start && !m.whole && !last.whole {
				// An empty span before another mask overlaps nothing.
				kept = append(kept[:n-1], m, last)
				continue
			}
			if m.start < last.end || m.whole || last.whole {
				if !rule.varies(policy.Root) || !r.Rules[last.rule].varies(policy.Root) {
					return r.overlap(last.rule, m.rule)
				}
				if m.start == last.start && m.end == last.end {
					r.countRoot(m, text)
				}
				continue
			}
		}
		kept = append(kept, m)
		if rule.varies(policy.Root) {
			r.countRoot(m, text)
		}
	}
	r.masks = kept
	return nil
}

func (r *reader) countRoot(m mask, text []byte) {
	tally := &r.result.Tallies[m.rule]
	tally.Masked++
	if r.Rules[m.rule].Where() == "" {
		tally.Selected++
	}
	r.trace(&r.result.Traces.Relocated, text[m.start:m.end])
}

func (r *reader) overlap(a, b int) error {
	where := r.position().At
	if r.line > 0 {
		where = fmt.Sprintf("line %d", r.line)
	}
	return fmt.Errorf("the masks of %s and %s overlap at %s; mask each value once", r.Rules[a].Name, r.Rules[b].Name, where)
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
