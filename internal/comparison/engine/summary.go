package engine

import (
	"cmp"
	"maps"
	"slices"

	"github.com/recheck/recheck/internal/comparison/normal"
	"github.com/recheck/recheck/internal/rule/glob"
	"github.com/recheck/recheck/policy"
)

const (
	// maxPerRule is how many findings one rule raises in one file.
	maxPerRule = 10
	// maxFindings is where a report is cut, but for the first finding of each kind and side.
	maxFindings = 500
)

func (c *comparison) report() *Report {
	r := &Report{
		Schema: Schema, Verdict: Match, Files: len(c.boundary), Omitted: c.omitted,
		Findings: append([]Finding{}, c.findings...), Members: []Member{}, Allowed: []Allowance{}, Uncompared: []Uncompared{},
	}
	for _, side := range sideNames {
		if slices.ContainsFunc(r.Findings, func(f Finding) bool { return f.Side == side }) {
			r.InvalidSides = append(r.InvalidSides, side)
		}
	}
	if len(r.InvalidSides) > 0 {
		r.Verdict = Invalid
	} else if len(r.Findings) > 0 {
		r.Verdict = Drift
	}
	slices.SortStableFunc(r.Findings, compareFindings)
	if c.thorough {
		r.Links = int(c.links[candidate].Load())
		r.shorten()
		for _, p := range c.pairs {
			r.addMember(p)
			r.addPixels(p)
		}
		c.addFigures(r)
		c.addSkipped(r)
	}
	return r
}

// rank puts causes before what follows from them.
func (f Finding) rank() int {
	if f.Follows != "" {
		return len(ranks)
	}
	return slices.Index(ranks, f.Kind)
}

var ranks = []Kind{
	KindMember, KindCompression, KindMissing, KindExtra, KindSyntax, KindRequire, KindVary, KindPlace,
	KindRole, KindLink, KindSame, KindContent, KindTolerance, KindRenaming,
}

// compareFindings leaves in their order only findings that one goroutine raised in
// turn, so the order does not depend on timing.
func compareFindings(a, b Finding) int {
	order := cmp.Or(cmp.Compare(a.rank(), b.rank()), cmp.Compare(a.File, b.File), cmp.Compare(b.Side, a.Side), cmp.Compare(a.Rule, b.Rule))
	if order != 0 || a.Kind != KindLink && a.Kind != KindRole {
		return order
	}
	return cmp.Or(cmp.Compare(a.Line, b.Line), cmp.Compare(len(a.At), len(b.At)), cmp.Compare(a.At, b.At), cmp.Compare(a.Message, b.Message))
}

func (r *Report) shorten() {
	all, kept, seen := len(r.Findings), 0, map[[2]string]bool{}
	r.Findings = slices.DeleteFunc(r.Findings, func(f Finding) bool {
		sort := [2]string{string(f.Kind), f.Side}
		drop := kept >= maxFindings && seen[sort]
		kept, seen[sort] = kept+1, true
		return drop
	})
	r.Omitted += all - len(r.Findings)
}

func (r *Report) addMember(p *pair) {
	r.Members = append(r.Members, p.summary())
	if p.isUnread() {
		r.Uncompared = append(r.Uncompared, Uncompared{File: p.name, Reason: "present"})
	}
	result := p.results[candidate]
	if result == nil || result.Unreadable {
		return
	}
	for i, rule := range p.plan.Rules {
		allowance := Allowance{Rule: rule.Name, File: p.name, At: rule.Where(), Values: result.Tallies[i].Masked, Deviation: p.deviation(i)}
		allowance.As, allowance.Why = allows(rule)
		if rule.Role != nil {
			allowance.Values = result.Tallies[i].Selected * len(rule.Role.Keys)
		}
		if rule.Vary != nil {
			r.Varied += allowance.Values
		}
		if allowance.As != "" {
			r.Allowed = append(r.Allowed, allowance)
		}
	}
}

// allows says what a rule lets differ, if anything.
func allows(rule *normal.Rule) (as, why string) {
	switch {
	case rule.Vary != nil:
		return string(rule.Vary.As), rule.Vary.Why
	case rule.Link != nil && rule.Link.Rebind:
		return "rebind", rule.Link.Why
	case rule.Role != nil:
		return "roles", rule.Role.Why
	case rule.Unordered != nil:
		return "unordered", rule.Unordered.Why
	}
	return "", ""
}

func (c *comparison) addSkipped(r *Report) {
	skipped := map[string]bool{}
	for _, name := range slices.Concat(c.sides[reference].skipped, c.sides[candidate].skipped) {
		skipped[name] = true
	}
	for _, name := range slices.Sorted(maps.Keys(skipped)) {
		rule := slices.IndexFunc(c.policy.Skip, func(s policy.Skip) bool { return glob.MatchAny(s.File, name) })
		r.Uncompared = append(r.Uncompared, Uncompared{name, "skip", c.policy.Skip[rule].Why})
	}
}

var classes = []Class{NotCompared, Identical, Container, Layout, Rebound, Relocated, Varied, Different}

func (p *pair) class() Class {
	switch {
	case p.files[reference] == nil || p.files[candidate] == nil || p.differs || p.damaged:
		return Different
	case p.isUnread():
		return NotCompared
	case p.identical:
		return Identical
	case p.isArchive():
		furthest := slices.Index(classes, Container)
		for _, inner := range p.inner {
			furthest = max(furthest, slices.Index(classes, inner.class()))
		}
		return classes[furthest]
	case !p.comparable():
		return Different
	}
	switch a, b := p.results[reference], p.results[candidate]; {
	case a.Traces.Varied != b.Traces.Varied || p.pixels.varied() || p.numbersVary():
		return Varied
	case a.Traces.Relocated != b.Traces.Relocated:
		return Relocated
	case a.Traces.Rebound != b.Traces.Rebound:
		return Rebound
	case a.Traces.Payload == b.Traces.Payload && a.Traces.Payload != 0:
		return Container
	}
	return Layout
}
