package draft

import (
	"context"
	"slices"
	"strconv"
	"strings"

	"github.com/recheck/recheck/policy"
)

// explain turns the members' differences into rules.
func (d *drafter) explain(ctx context.Context) error {
	forNotes, budget := map[*member]bool{}, int64(smallFiles)
	for _, m := range d.members {
		if size := m.copies[0].Size; size <= smallFile && budget > 0 {
			forNotes[m], budget = true, budget-size-1024
		}
	}
	if err := inParallel(ctx, d.members, func(m *member) error { return d.examine(m, forNotes[m]) }); err != nil {
		return err
	}
	for _, m := range d.members {
		if m.values != nil && ctx.Err() == nil {
			d.align(m)
		}
	}
	for _, f := range d.fields {
		for _, s := range f.sites {
			if err := ctx.Err(); err != nil {
				return err
			}
			d.markSite(s)
		}
		f.dropComputedTimes()
		f.unifyUnits()
	}
	spreadIDs(d)
	if err := dropRecurringIDs(ctx, d); err != nil {
		return err
	}
	dropLonePadding(d)

	// A time in text waits for its copies to be found, which give a surer pattern.
	inText := func(m *mark) bool { return m.as == policy.Duration && !m.isWhole() }
	d.eachMark(func(m *mark) {
		if !inText(m) {
			d.cover(m)
		}
	})
	coverCopies(d)
	d.eachMark(d.cover)
	coverCopies(d)
	d.eachMark(noter{d}.noteLeftover)
	return ctx.Err()
}

// eachMark visits the marks that no rule selects yet.
func (d *drafter) eachMark(visit func(*mark)) {
	for _, f := range d.fields {
		for m := range f.marks {
			if !m.covered {
				visit(m)
			}
		}
	}
}

func (f *field) marks(yield func(*mark) bool) {
	for _, s := range f.sites {
		for _, m := range s.marks {
			if !yield(m) {
				return
			}
		}
	}
}

// dropComputedTimes keeps exact the times of a label that differ only in their last digits. No clock
// repeats itself so well, so they are results, such as a simulation's time or a half-life.
func (f *field) dropComputedTimes() {
	const closest = 1e-7
	isTime := func(m *mark) bool { return m.as == policy.Duration && m.varies && !m.isGoTestTime() }
	measured := map[string]bool{}
	for m := range f.marks {
		if !isTime(m) {
			continue
		}
		values := mapped(m.values(), func(text string) float64 { value, _ := strconv.ParseFloat(text, 64); return value })
		if low, high := slices.Min(values), slices.Max(values); high-low > closest*high || high == low || isEpoch(m.value(0)) {
			measured[leadOf(m).label] = true
		}
	}
	for m := range f.marks {
		if isTime(m) && !measured[leadOf(m).label] {
			m.reason = reason{}
		}
	}
}

// unifyUnits lets all times of one label change their unit, if one of them did.
func (f *field) unifyUnits() {
	scaled := map[string]bool{}
	for m := range f.marks {
		if m.reason == scaledTime {
			scaled[leadOf(m).label] = true
		}
	}
	for m := range f.marks {
		if len(scaled) > 0 && m.as == policy.Duration && m.unit(0) != "" && scaled[leadOf(m).label] {
			if whole := (mark{site: m.site, index: m.index}); every(whole.values(), isScaledTime) {
				m.reason = scaledTime
			}
		}
	}
}

// spreadIDs knows an id wherever it recurs, with or without its label, and
// also cut short.
func spreadIDs(d *drafter) {
	ids := map[string]reason{}
	key := func(m *mark, size int) string {
		return strings.Join(mapped(m.values(), func(id string) string { return id[:min(size, len(id))] }), "\x00")
	}
	starts := map[string]bool{}
	d.eachMark(func(m *mark) {
		if m.renamed {
			ids[key(m, maxLine)], starts[key(m, minID)] = m.reason, true
		}
	})
	d.eachMark(func(m *mark) {
		if m.explained() {
			return
		}
		m.reason = ids[key(m, maxLine)]
		if !m.explained() && starts[key(m, minID)] {
			m.reason = idReason(m.values(), false)
		}
	})
}

// dropLonePadding keeps padding only where it makes up for an explained value.
func dropLonePadding(d *drafter) {
	d.eachMark(func(m *mark) {
		if m.as == policy.Padding && !slices.ContainsFunc(m.site.marks, func(other *mark) bool {
			return other.explained() && other.as != policy.Padding && !allEqual(mapped(other.values(), func(v string) int { return len(v) }))
		}) {
			m.reason = reason{}
		}
	})
}
