package draft

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/recheck/recheck/compare"
	"github.com/recheck/recheck/internal/comparison/engine"
	"github.com/recheck/recheck/internal/format"
	"github.com/recheck/recheck/internal/rule/numeral"
	"github.com/recheck/recheck/policy"
)

// A bound is how far numbers may differ. Only the user chooses one for a policy.
type bound struct{ rel, abs string }

func (b bound) flags() string {
	var flags []string
	if b.rel != "" {
		flags = append(flags, "--rel "+b.rel)
	}
	if b.abs != "" {
		flags = append(flags, "--abs "+b.abs)
	}
	return strings.Join(flags, " ")
}

func (b bound) rule(files []string) policy.Vary {
	return policy.Vary{
		Place: policy.Place{File: files, Every: policy.EveryNumber}, As: policy.Number, Rel: json.Number(b.rel), Abs: json.Number(b.abs),
	}
}

// parseBound takes numbers as people type them, such as .001 or 1E-09, and spells them for JSON.
func parseBound(options Options) (b bound, err error) {
	spell := func(flag, text string) string {
		value, parseErr := strconv.ParseFloat(text, 64)
		switch {
		case text == "":
		case parseErr != nil || !(value >= 0) || math.IsInf(value, 0) || text[0] == '-':
			err = fmt.Errorf("--%s %q is not a number of 0 or more, such as 1e-9", flag, text)
		case !json.Valid([]byte(text)):
			return strconv.FormatFloat(value, 'g', -1, 64)
		}
		return text
	}
	b.rel, b.abs = spell("rel", options.Rel), spell("abs", options.Abs)
	return b, err
}

// differences holds, by file, how far apart the runs' numbers are.
type differences map[string]compare.Member

// add takes in the files of one comparison that have a difference left, and that can hold numbers.
func (all differences) add(d *drafter, result *compare.Report) {
	found := slices.DeleteFunc(slices.Clone(result.Members), func(m compare.Member) bool { return m.Class != engine.Different })
	for _, f := range result.Findings {
		found = append(found, compare.Member{File: f.File}) // a file in an archive is no member
	}
	for _, next := range found {
		if m := d.byName[next.File]; m == nil || !m.mayHoldNumbers() {
			continue
		}
		known := all[next.File]
		furthest := next
		if known.Largest != nil && (next.Largest == nil || known.MaxRel > next.MaxRel) {
			furthest = known
		}
		furthest.MaxAbs, furthest.MaxRel = max(known.MaxAbs, next.MaxAbs), max(known.MaxRel, next.MaxRel)
		furthest.Differing = max(known.Differing, next.Differing)
		all[next.File] = furthest
	}
}

func (m *member) mayHoldNumbers() bool {
	shape := m.declaredFormat().Shape
	return !m.samePayload && (shape == format.Values || shape == format.Table || shape == format.Text && bytes.IndexByte(m.head, 0) < 0)
}

func areIntegers(largest *compare.Deviation) bool {
	return largest != nil && numeral.IsInteger([]byte(largest.Reference)) && numeral.IsInteger([]byte(largest.Candidate))
}

// tolerate gives the user's bound to the files whose numbers it brings closer, and returns the check of that policy.
func (d *drafter) tolerate(ctx context.Context, p *policy.Policy, exact *check) (*check, error) {
	rules, seen, last := slices.Clip(p.Vary), differences{}, exact
	apply := func() (err error) {
		p.Vary = rules
		if len(seen) > 0 {
			files := slices.Sorted(maps.Keys(seen))
			rule := d.bound.rule(asGlob(d, files))
			rule.Why = "given as " + d.bound.flags() + seen.widest(files)
			p.Vary = append(rules, rule) //nolint:gocritic // rules is clipped
		}
		last, err = d.check(ctx, p)
		return err
	}
	// A comparison keeps only so many findings, so mending some files may uncover others.
	for {
		before := len(seen)
		for file, member := range last.differences {
			if _, known := seen[file]; !known {
				seen[file] = member
			}
		}
		if len(seen) == before {
			break
		}
		if err := apply(); err != nil {
			return nil, err
		}
	}
	tried := len(seen)
	maps.DeleteFunc(seen, func(file string, before compare.Member) bool {
		after, differs := last.differences[file]
		noFraction := after.Largest == nil || areIntegers(after.Largest)
		return differs && noFraction && after.Differing >= before.Differing
	})
	if len(seen) < tried {
		if err := apply(); err != nil {
			return nil, err
		}
	}
	return last, nil
}

// widest shows the pair that is furthest apart in some files, if there is one.
func (all differences) widest(files []string) string {
	file := slices.MaxFunc(files, func(a, b string) int {
		return cmp.Or(cmp.Compare(all[a].MaxRel, all[b].MaxRel), cmp.Compare(all[a].MaxAbs, all[b].MaxAbs))
	})
	largest := all[file].Largest
	if largest == nil {
		return "; seen: equal numbers, written in other ways"
	}
	return fmt.Sprintf("; %s (%s, %s)", describeSeen([]string{largest.Reference, largest.Candidate}, 0), file, largest.At)
}

// roundUp returns the next power of ten above a deviation, or 0 for 0.
func roundUp(deviation float64) string {
	if deviation == 0 {
		return "0"
	}
	return "1e" + strconv.Itoa(int(math.Floor(math.Log10(deviation)+1e-9))+1)
}

// noteDeviations says of each file how far apart its numbers are, and which flag would admit that. It tries the flag first.
func (d *drafter) noteDeviations(ctx context.Context, p *policy.Policy, left differences) error {
	// Beyond this, a relative bound is mostly asked for by noise around zero.
	const widestRel = 0.01
	trial, bounds := *p, map[string]bound{}
	trial.Vary = slices.DeleteFunc(slices.Clone(p.Vary), func(v policy.Vary) bool { return v.Every != "" })
	for _, file := range slices.Sorted(maps.Keys(left)) {
		b, m := d.bound, left[file]
		if m.Largest == nil && (m.Differing == 0 || b != bound{}) {
			continue
		}
		if m.MaxRel > 0 && (m.MaxRel < widestRel || m.MaxRel < m.MaxAbs) {
			b.rel = roundUp(m.MaxRel)
		} else {
			b.abs = roundUp(m.MaxAbs)
		}
		bounds[file] = b
		trial.Vary = append(trial.Vary, b.rule([]string{file}))
	}
	if len(bounds) == 0 {
		return nil
	}
	tried, err := d.check(ctx, &trial)
	if err != nil {
		return err
	}
	for file, b := range bounds {
		m := left[file]
		rest, differs := tried.differences[file]
		switch {
		case m.Largest == nil && differs:
			continue // what differs is no number
		case m.Largest == nil:
			d.note(Deviation, file, "equal numbers are written in other ways, as 0.000 and -0.000 are; to admit that, draft with "+b.flags())
			continue
		case areIntegers(m.Largest), areIntegers(rest.Largest):
			d.note(Deviation, file, describeDeviation(m)+"; integers differ, and no bound admits that")
			continue
		case rest.Largest != nil: // a relative bound admits nothing beside a zero
			b.abs = roundUp(rest.MaxAbs)
		}
		d.note(Deviation, file, describeDeviation(m)+"; if that is noise, draft with "+b.flags())
	}
	return nil
}

func describeDeviation(m compare.Member) string {
	size := fmt.Sprintf("%.2g", m.Largest.Abs)
	if m.Largest.Rel != nil {
		size += fmt.Sprintf(" (%.2g relative)", *m.Largest.Rel)
	}
	return fmt.Sprintf("the largest deviation is %s, from %s to %s at %s", size, m.Largest.Reference, m.Largest.Candidate, m.Largest.At)
}
