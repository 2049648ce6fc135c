package draft

import (
	"fmt"
	"path"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/recheck/recheck/internal/format"
	"github.com/recheck/recheck/internal/format/all"
	"github.com/recheck/recheck/internal/rule/glob"
	"github.com/recheck/recheck/internal/text/excerpt"
	"github.com/recheck/recheck/policy"
)

// assemble writes the rules down as a policy.
func (d *drafter) assemble() *policy.Policy {
	p := &policy.Policy{Formats: map[string]policy.Format{}, Same: findSame(d), Roles: d.roles, Unordered: d.orders}
	if every(d.boundary, func(name string) bool { return !glob.IsPattern(name) && utf8.ValidString(name) }) {
		p.Files = d.boundary
	}
	d.spreadMasks()
	hasRules := map[string]bool{}
	for _, r := range d.rules {
		hasRules[r.File[0]] = true
	}
	for _, m := range d.members {
		if m.view == asTable && hasRules[m.name] {
			m.format = all.Named(policy.CSV)
		}
		// A file that its name gives no format needs none unless it varies or has rules.
		needsFormat := m.chosen != nil || m.masked || hasRules[m.name] || m.defaultFormat().Shape != format.Text
		if m.declaredFormat() != m.defaultFormat() && needsFormat {
			p.Formats[m.name] = policy.Format(m.declaredFormat().Name)
		}
	}
	for _, r := range mergeFiles(mergePlaces(d.rules)) {
		r.File = asGlob(d, r.File)
		if r.digest != "" {
			p.Links = append(p.Links, r.link())
		} else {
			p.Vary = append(p.Vary, r.vary())
		}
	}
	return p
}

// spreadMasks follows the links: a member that holds the digest of one whose
// bytes may differ may differ itself.
func (d *drafter) spreadMasks() {
	for _, order := range d.orders {
		d.byName[order.File[0]].masked = true
	}
	for changed := true; changed; {
		changed = false
		mask := func(name string) {
			m := d.byName[name]
			m.masked, changed = true, changed || !m.masked
		}
		for _, r := range d.rules {
			if r.digest == "" || r.rebinds() {
				mask(r.File[0])
			}
		}
	}
	for i, role := range d.roles {
		for _, target := range role.Keys {
			d.roles[i].Rebind = d.roles[i].Rebind || d.byName[target].masked
		}
	}
}

func (r *rule) rebinds() bool {
	return r.digest != "" && slices.ContainsFunc(r.marks, func(m *mark) bool { return m.target.masked })
}

func (r *rule) link() policy.Link {
	link := policy.Link{Place: r.Place, Target: r.target, Encoding: r.encoding, Rebind: r.rebinds()}
	if r.digest != policy.SHA256 {
		link.Digest = r.digest
	}
	link.Why = fmt.Sprintf("the %s of its target in every run; %s", r.digest, seenIn(r.marks))
	return link
}

func (r *rule) vary() policy.Vary {
	vary := policy.Vary{Place: r.Place, As: r.as, Layout: r.layout, Why: seenIn(r.marks)}
	switch {
	case r.as == policy.Root:
		vary.Root = r.class
	case r.as == policy.Token:
		vary.Pattern, vary.Consistent = r.class, r.renamed && oneToOne(r.marks)
	case r.copied:
		vary.Why = "a copy of a time, held to it by a same rule; " + vary.Why
	case r.marks[0].isGoTestTime():
		vary.Why = "measured by go test; " + vary.Why
	}
	return vary
}

// oneToOne reports whether each run's values are a renaming of the first run's.
func oneToOne(marks []*mark) bool {
	return every(inOrder(len(marks[0].site.texts)), func(run int) bool {
		forward, back := map[string]string{}, map[string]string{}
		return every(marks, func(m *mark) bool {
			from, to := m.value(0), m.value(run)
			if forward[from] == "" && back[to] == "" {
				forward[from], back[to] = to, from
			}
			return forward[from] == to && back[to] == from
		})
	})
}

// A likeness is all that two rules must share to be written as one.
type likeness struct {
	reason
	match, target, place     string
	optional, rebind, copied bool
}

func merge(rules []*rule, place func(*rule) string, join func(into, r *rule)) []*rule {
	const mostRenamed = 1000 // beyond that, checking each join would take quadratic time
	var merged []*rule
	alike := map[likeness]*rule{}
	for _, r := range rules {
		key := likeness{r.reason, r.Match, r.target, place(r), r.Optional, r.rebinds(), r.copied}
		into := alike[key]
		if into == nil || r.renamed && (len(into.marks) > mostRenamed || !oneToOne(slices.Concat(into.marks, r.marks))) {
			own := *r
			own.marks = slices.Clip(own.marks)
			alike[key], merged = &own, append(merged, &own)
			continue
		}
		join(into, r)
		into.marks = append(into.marks, r.marks...)
	}
	return merged
}

func mergePlaces(rules []*rule) []*rule {
	return merge(rules, func(r *rule) string { return r.File[0] }, func(into, r *rule) {
		into.At, into.Column = append(into.At, r.At...), append(into.Column, r.Column...)
	})
}

func mergeFiles(rules []*rule) []*rule {
	return merge(rules, func(r *rule) string { return fmt.Sprintf("%q %q", r.At, r.Column) }, func(into, r *rule) {
		into.File = append(into.File, r.File...)
	})
}

// asGlob shortens a long list of files to a glob that names exactly those.
func asGlob(d *drafter, files []string) []string {
	const long = 4
	if len(files) < long || strings.Contains(files[0], "//") {
		return files
	}
	listed := make(map[string]bool, len(files))
	for _, name := range files {
		listed[name] = true
	}
	folder, base := path.Split(files[0])
	for _, pattern := range []string{folder + "*" + path.Ext(base), "**/" + base, "**/*" + path.Ext(base)} {
		if every(files, func(name string) bool { return glob.Match(pattern, name) }) &&
			every(d.boundary, func(name string) bool { return listed[name] || !glob.Match(pattern, name) }) {
			return []string{pattern}
		}
	}
	return files
}

// seenIn shows a value that varied, as each run has it.
func seenIn(marks []*mark) string {
	shown := max(slices.IndexFunc(marks, func(m *mark) bool { return !allEqual(m.values()) }), 0)
	return describeSeen(marks[shown].values(), len(marks)-1)
}

func describeSeen(values []string, more int) string {
	const mostRuns, longest = 5, 120
	if allEqual(values) {
		values = values[:1]
	}
	text := "seen: " + strings.Join(mapped(values[:min(len(values), mostRuns)], func(value string) string {
		if digest, _ := decodeDigest(value); len(digest) >= 20 {
			return value[:12] + "…"
		}
		return excerpt.Start(value, longest)
	}), " | ")
	if more > 0 {
		text += fmt.Sprintf(" (1 of %d values)", more+1)
	}
	return text
}
