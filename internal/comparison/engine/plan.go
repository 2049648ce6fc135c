package engine

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/recheck/recheck/internal/comparison/normal"
	"github.com/recheck/recheck/internal/format"
	"github.com/recheck/recheck/internal/format/all"
	"github.com/recheck/recheck/internal/rule/glob"
	"github.com/recheck/recheck/policy"
)

// A planner finds the format and the rules of a name.
type planner struct {
	policy *policy.Policy
	rules  []*normal.Rule
	// named and globbed hold indices into rules.
	named   map[string][]int
	globbed []int
}

func newPlanner(p *policy.Policy) (*planner, error) {
	rules, err := normal.Compile(p)
	pl := &planner{policy: p, rules: rules, named: map[string][]int{}}
	for i, rule := range rules {
		if slices.ContainsFunc(rule.Place.File, glob.IsPattern) {
			pl.globbed = append(pl.globbed, i)
			continue
		}
		for _, name := range rule.Place.File {
			pl.named[name] = append(pl.named[name], i)
		}
	}
	return pl, err
}

func (pl *planner) member(name string) (*member, error) {
	declared, err := pl.policy.FormatOf(name)
	if err != nil {
		return nil, err
	}
	indices := slices.Clone(pl.named[name])
	for _, i := range pl.globbed {
		if glob.MatchAny(pl.rules[i].Place.File, name) {
			indices = append(indices, i)
		}
	}
	slices.Sort(indices)
	m := &member{name, normal.Plan{Format: all.Named(declared)}}
	for _, i := range slices.Compact(indices) {
		switch rule := pl.rules[i]; {
		case rule.IsEvery() && !slices.Contains(rule.Place.File, name):
			// A glob may cover files that hold no numbers.
			m.plan.Globbed = true
			if !m.isArchive() && !m.isUnread() {
				m.plan.Rules = append(m.plan.Rules, rule)
			}
		case rule.Vary == nil || rule.Vary.As != policy.Pixels:
			m.plan.Rules = append(m.plan.Rules, rule)
		case m.plan.Pixels != nil:
			return nil, fmt.Errorf("%s: both %s and %s give its pixels a level", name, m.plan.Pixels.Name, rule.Name)
		default:
			m.plan.Pixels = rule
		}
	}
	if err := m.plan.Check(); err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	return m, nil
}

func (m *member) isArchive() bool { return m.plan.Format.Shape == format.Archive }

func (m *member) isUnread() bool { return m.plan.Format.Shape == format.Unread }

// checkInnerNames refuses a rule or format that reaches into archives and names
// none of the files that were found there.
func (pl *planner) checkInnerNames(found []string) error {
	check := func(owner string, patterns ...string) error {
		for _, pattern := range patterns {
			matches := func(name string) bool { return glob.Match(pattern, name) }
			if strings.Contains(pattern, "//") && !slices.ContainsFunc(found, matches) {
				return fmt.Errorf("%s: %q names no file inside an archive", owner, pattern)
			}
		}
		return nil
	}
	if err := check("formats", slices.Sorted(maps.Keys(pl.policy.Formats))...); err != nil {
		return err
	}
	for _, rule := range pl.rules {
		if err := check(rule.Name, rule.Place.File...); err != nil {
			return err
		}
	}
	return nil
}
