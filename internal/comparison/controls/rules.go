package controls

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"iter"
	"regexp"
	"slices"
	"sort"
	"strings"

	"github.com/recheck/recheck/internal/rule/glob"
	"github.com/recheck/recheck/internal/rule/selector"
	"github.com/recheck/recheck/internal/rule/span"
	"github.com/recheck/recheck/policy"
)

// A rule is one rule of the policy, with what it selects in the reference.
type rule struct {
	name   string
	places []policy.Place
	lists  []*list
	// unread names a file of the rule that is too large to alter.
	unread string
	// integer is the longest that an every rule meets.
	integer *value
	// moving is the pattern of an unordered rule that frees only some lines.
	moving *regexp.Regexp

	// One of these is set.
	require   *policy.Require
	same      *policy.Same
	link      *policy.Link
	role      *policy.Role
	vary      *mask
	unordered *policy.Unordered
}

func (r *rule) is(kind policy.Kind) bool { return r.vary != nil && r.vary.As == kind }

// frees reports whether an unordered rule lets a line or row move.
func (r *rule) frees(line *value) bool {
	return r.moving == nil || r.moving.MatchString(strings.TrimSuffix(strings.TrimSuffix(line.written(), "\n"), "\r"))
}

func rulesOf(p *policy.Policy) ([]*rule, error) {
	var rules []*rule
	add := func(list string, index int, r rule, places ...policy.Place) {
		r.name, r.places = fmt.Sprintf("%s[%d]", list, index), places
		rules = append(rules, &r)
	}
	for i, r := range p.Require {
		add("require", i, rule{require: &r}, r.Place)
	}
	for i, r := range p.Same {
		add("same", i, rule{same: &r}, r.Places...)
	}
	for i, r := range p.Links {
		add("links", i, rule{link: &r}, r.Place)
	}
	for i, r := range p.Roles {
		add("roles", i, rule{role: &r}, r.Place)
	}
	for i, r := range p.Vary {
		if r.As == policy.Pixels {
			continue // It selects no values. See pixels.go.
		}
		m, err := newMask(r)
		if err != nil {
			return nil, err
		}
		add("vary", i, rule{vary: m}, r.Place)
	}
	for i, r := range p.Unordered {
		order := rule{unordered: &r}
		if r.Match != "" {
			order.moving = regexp.MustCompile(r.Match) // The policy has compiled it.
		}
		add("unordered", i, order, r.Place)
	}
	return rules, nil
}

// A list is what one path or column of a place selects in one file.
type list struct {
	rule    *rule
	place   *policy.Place
	doc     *doc
	path    selector.Path
	pattern *span.Pattern

	hosts   []*value // the strings or cells that pattern applies to, by offset
	spans   []*value // what pattern selects, by offset
	values  []*value // in the rule's order; for a root rule, the root's occurrences
	sorted  []int    // indices of values, by offset
	integer *value   // for an every rule, the longest
}

// A pick is one value of a list.
type pick struct {
	list  *list
	index int
}

func (p pick) value() *value { return p.list.values[p.index] }

func (r *rule) picks() []pick {
	var picks []pick
	for _, l := range r.lists {
		for i := range l.values {
			picks = append(picks, pick{l, i})
		}
	}
	return picks
}

// filesOf returns the names that a place applies to.
func (s *surveyor) filesOf(place *policy.Place) []string {
	var names []string
	for _, pattern := range place.File {
		if !glob.IsPattern(pattern) {
			names = append(names, pattern)
			continue
		}
		for _, name := range s.names {
			if glob.Match(pattern, name) && (place.Every == "" || !s.isArchive(name) && !s.isUnread(name)) {
				names = append(names, name)
			}
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// apply adds a place's lists to a doc.
func (s *surveyor) apply(r *rule, place *policy.Place, d *doc) error {
	var pattern *span.Pattern
	if place.Match != "" && r.unordered == nil {
		var err error
		pattern, err = s.compile(place.Match)
		if err != nil {
			return err
		}
	}
	var errs []error
	add := func(path selector.Path, selected iter.Seq[*value]) {
		l := &list{rule: r, place: place, doc: d, path: path, pattern: pattern}
		d.lists, errs = append(d.lists, l), append(errs, s.fill(l, selected))
	}
	for _, at := range place.At {
		path, err := selector.Parse(at)
		if err != nil {
			return err
		}
		add(path, func(yield func(*value) bool) { d.root.descend(path, func(n *node) bool { return yield(n.value()) }) })
	}
	for _, column := range place.Column {
		if d.root != nil {
			path := d.format.Column(column)
			add(path, func(yield func(*value) bool) {
				d.root.descend(path, func(n *node) bool { return place.Optional && n.kind() == 'n' || yield(n.value()) })
			})
			continue
		}
		add(nil, slices.Values(slices.DeleteFunc(d.column(column), func(cell *value) bool { return place.Optional && cell.text == "" })))
	}
	switch {
	case r.isEvery():
		l := &list{rule: r, place: place, doc: d}
		errs = append(errs, s.fill(l, d.numbers(func(v *value) {
			if !v.rigid && (l.integer == nil || len(v.text) > len(l.integer.text)) {
				l.integer = v
			}
		})))
		d.lists = append(d.lists, l)
	case len(place.At)+len(place.Column) > 0:
	case pattern != nil:
		add(nil, d.lines())
	case d.root != nil:
		add(nil, slices.Values([]*value{d.root.value()}))
	default:
		add(nil, slices.Values([]*value{d.stretch(0, len(d.text))}))
	}
	return errors.Join(errs...)
}

func (l *list) takesLines() bool { return len(l.place.At)+len(l.place.Column) == 0 }

// fill gives a list what its pattern selects in the values, and then the roots in that.
func (s *surveyor) fill(l *list, selected iter.Seq[*value]) error {
	for v := range selected {
		if l.pattern == nil {
			l.values = append(l.values, v)
		} else {
			l.values = append(l.values, v.spans(l.pattern)...)
			if !l.takesLines() {
				l.hosts = append(l.hosts, v)
			}
		}
		if s.selected+len(l.values)+len(l.hosts) > maxSelected {
			return errTooLarge
		}
	}
	byOffset := func(a, b *value) int { return cmp.Compare(a.start, b.start) }
	slices.SortFunc(l.hosts, byOffset)
	if l.pattern != nil {
		l.spans = slices.SortedStableFunc(slices.Values(l.values), byOffset)
	}
	if l.rule.is(policy.Root) {
		l.values = s.occurrences(l)
	}
	s.selected += len(l.values) + len(l.hosts)
	l.sorted = make([]int, len(l.values))
	for i := range l.sorted {
		l.sorted[i] = i
	}
	slices.SortStableFunc(l.sorted, func(a, b int) int { return byOffset(l.values[a], l.values[b]) })
	return nil
}

// lines yields each line without its end.
func (d *doc) lines() iter.Seq[*value] {
	return func(yield func(*value) bool) {
		for at := 0; at < len(d.text); {
			line, next := d.lineAt(at)
			at = next
			if !yield(line) {
				return
			}
		}
	}
}

// lineAt returns the line around an offset, and where the next one starts.
func (d *doc) lineAt(offset int) (line *value, next int) {
	start := bytes.LastIndexByte(d.text[:offset], '\n') + 1
	text, _, ended := bytes.Cut(d.text[start:], []byte("\n"))
	next = start + len(text)
	if ended {
		text, next = bytes.TrimSuffix(text, []byte("\r")), next+1
	}
	return d.stretch(start, start+len(text)), next
}

// touching yields the values of every list that share a byte with a site, or
// that hold it or lie in it if one of the two is empty.
func (s site) touching() iter.Seq[pick] {
	return func(yield func(pick) bool) {
		for _, l := range s.doc.lists {
			first := sort.Search(len(l.sorted), func(i int) bool { return l.values[l.sorted[i]].end >= s.start })
			for _, index := range l.sorted[first:] {
				other := l.values[index].site()
				if other.start > s.end {
					break
				}
				shares := other.start < s.end && s.start < other.end
				if (shares || s.holds(other) || other.holds(s)) && !yield(pick{l, index}) {
					return
				}
			}
		}
	}
}

// touches reports whether a rule that passes the test selects any part of the site.
func (s site) touches(test func(*rule) bool) bool {
	for p := range s.touching() {
		if test(p.list.rule) {
			return true
		}
	}
	return false
}

// claims reports whether the rule masks or fixes its values, and does not only relate them.
func (r *rule) claims() bool { return r.same == nil && r.unordered == nil }

// masks reports whether the rule hides any part of its values.
func (r *rule) masks() bool { return r.vary != nil || r.role != nil || r.link != nil && r.link.Rebind }
