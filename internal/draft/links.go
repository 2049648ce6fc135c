package draft

import (
	"fmt"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/recheck/recheck/internal/files/tree"
	"github.com/recheck/recheck/internal/format/strictjson"
	"github.com/recheck/recheck/internal/rule/roots"
	"github.com/recheck/recheck/internal/rule/selector"
	"github.com/recheck/recheck/internal/rule/template"
	"github.com/recheck/recheck/policy"
)

// markDigest explains a value that is the digest of one member in every run.
func (d *drafter) markDigest(m *mark) bool {
	digest, encoding := decodeDigest(m.value(0))
	if _, known := algorithms[len(digest)]; !known {
		return false
	}
	targets := d.digests.targets(mapped(m.values(), func(text string) string {
		digest, _ := decodeDigest(text)
		return digest
	}), m.surroundings)
	if len(targets) == 0 {
		return false
	}
	m.target = d.choose(targets, m.site.field.member, m.surroundings(), m.site.where())
	m.reason = reason{digest: algorithms[len(digest)].name, encoding: encoding, class: fmt.Sprintf("[0-9a-fA-F]{%d}", len(m.value(0)))}
	if encoding == policy.Base64 {
		m.class = fmt.Sprintf("[A-Za-z0-9+/=]{%d}", len(m.value(0)))
	}
	return true
}

// markSize explains a size that varies with the member named beside it.
func (d *drafter) markSize(m *mark) bool {
	if !m.name().has(sizeWords) {
		return false
	}
	around := strings.Join(m.surroundings(), "\n")
	for _, target := range d.members {
		if target.masked && target != m.site.field.member && strings.Contains(around, path.Base(target.name)) &&
			slices.Equal(m.values(), mapped(target.copies, func(c stored) string { return strconv.FormatInt(c.Size, 10) })) {
			m.target, m.reason = target, reason{digest: policy.Size, class: `\d+`}
			return true
		}
	}
	return false
}

// surroundings lists the texts that might name a link's target.
func (m *mark) surroundings() []string {
	texts := []string{m.site.texts[0]}
	for _, step := range m.site.path {
		texts = append(texts, step.Name)
	}
	for _, f := range enclosingFields(m.site.nodes[0]) {
		texts = append(texts, f.text)
	}
	return texts
}

type namedText struct{ key, text string }

// enclosingFields lists the strings of the objects around a value, nearest first.
func enclosingFields(n *node) []namedText {
	const widest = 64
	var fields []namedText
	for object := n.parent; object != nil; object = object.parent {
		if object.kind != strictjson.Object || len(object.children) > widest {
			continue
		}
		for i, child := range object.children {
			if child != n && child.kind == strictjson.String {
				fields = append(fields, namedText{object.keys[i], child.text})
			}
		}
	}
	return fields
}

// choose picks among members with the same bytes the one that is named nearby.
func (d *drafter) choose(targets []*member, holder *member, nearby []string, where string) *member {
	best, top := targets, -1
	around := strings.Join(nearby, "\n")
	for _, target := range targets {
		score := 0
		stem, _, _ := strings.Cut(path.Base(strings.TrimPrefix(target.name, "@")), ".")
		for _, part := range append(suffixes(target.name), stem) {
			if part != "" && strings.Contains(around, part) {
				score = max(score, 4*len(part))
			}
		}
		if tree.ArchiveOf(target.name) == tree.ArchiveOf(holder.name) {
			score += 2
		}
		if score > 2 && path.Dir(target.name) == path.Dir(holder.name) {
			score++
		}
		if score > top {
			best, top = nil, score
		}
		if score == top {
			best = append(best, target)
		}
	}
	if len(best) > 1 {
		names := mapped(best[:min(len(best), 4)], func(m *member) string { return m.name })
		d.note(Ambiguous, where, fmt.Sprintf("ambiguous link: several members have this digest, such as %s; the draft names the first",
			strings.Join(names, ", ")))
	}
	return best[0]
}

// suffixes lists a name, and then what is left of it as each folder is dropped.
func suffixes(name string) []string {
	list := []string{name}
	for i := range name {
		if name[i] == '/' && i+1 < len(name) && name[i+1] != '/' {
			list = append(list, name[i+1:])
		}
	}
	return list
}

// coverLink prefers one rule with a {name} to a rule for each target.
func (d *drafter) coverLink(m *mark) {
	for _, c := range m.linkCandidates() {
		marks := d.selectMarks(m.site.field, c)
		if slices.Contains(marks, m) && every(marks, func(other *mark) bool {
			return !other.covered && other.reason == m.reason && d.resolves(other, c)
		}) {
			d.adopt(m, c, marks)
			return
		}
	}
}

func (m *mark) linkCandidates() []candidate {
	var matches []string
	switch {
	case m.isWhole():
		matches = []string{""}
	case m.site.nodes[0].kind == strictjson.String:
		matches = []string{labelPattern(m), linePattern(m, nil)}
	}
	var list []candidate
	for _, at := range m.paths() {
		if match, target := m.namedInLine(); match != "" {
			list = append(list, candidate{at, match, target})
		}
		for _, match := range matches {
			for _, f := range enclosingFields(m.site.nodes[0]) {
				before, after, found := strings.Cut(m.target.name, f.text)
				if found && f.text != "" && f.key != "" && !strings.ContainsAny(f.key, "{}") {
					list = append(list, candidate{at, match, template.Quote(before) + "{" + f.key + "}" + template.Quote(after)})
				}
			}
			list = append(list, candidate{at, match, template.Quote(m.target.name)})
		}
	}
	return list
}

// namedInLine returns a pattern for lines like the mark's, which name their target.
func (m *mark) namedInLine() (match, target string) {
	s := m.site
	for _, name := range suffixes(m.target.name) {
		start := strings.LastIndex(s.texts[0], name)
		if start < 0 {
			continue
		}
		named, end := "(?P<name>.+)", start+len(name)
		if strings.HasSuffix(s.texts[0][:start], "./") {
			named, start = `(?:\./)?`+named, start-len("./")
		}
		match = linePattern(m, func(i int) (string, bool) {
			switch t := s.tokens[0][i]; {
			case i == m.index:
				return "(?P<value>" + m.class + ")", true
			case t.start == start:
				return named, true
			default:
				return "", t.start > start && t.start < end
			}
		})
		return match, template.Quote(strings.TrimSuffix(m.target.name, name)) + "{name}"
	}
	return "", ""
}

// resolves reports whether the candidate leads the mark to its target, or to a
// member with the same bytes, in every run.
func (d *drafter) resolves(m *mark, c candidate) bool {
	target, err := template.Parse(c.target)
	if err != nil {
		return false
	}
	return every(inOrder(len(d.runs)), func(run int) bool {
		name, err := target.Fill(func(key string) (string, bool) { return m.lookup(d.compile(c.match), run, key) })
		named := d.byName[name]
		return err == nil && (named == m.target || len(target.Names()) > 0 && named != nil && slices.Equal(named.sums, m.target.sums))
	})
}

func (m *mark) lookup(re *regexp.Regexp, run int, key string) (string, bool) {
	if group := re.SubexpIndex(key); group > 0 {
		groups := re.FindStringSubmatch(m.site.texts[run])
		return groups[group], true
	}
	for object := m.site.nodes[run].parent; object != nil; object = object.parent {
		if object.kind == strictjson.Object && object.get(key) != nil {
			return object.get(key).text, object.get(key).kind == strictjson.String
		}
	}
	return "", false
}

// proposeRole explains an object that maps paths under a root to digests.
func (d *drafter) proposeRole(m *member, objects []*node, at selector.Path) bool {
	if m.view != asJSON || len(d.roots[0]) == 0 || slices.ContainsFunc(at, func(s selector.Step) bool { return s.Kind == selector.Wildcard }) ||
		!slices.ContainsFunc(objects[0].keys, func(key string) bool { return len(d.roots[0].Find([]byte(key))) > 0 }) {
		return false
	}
	digests := map[string][]string{}
	for run, object := range objects {
		for i, key := range object.keys {
			digest, encoding := decodeDigest(object.children[i].text)
			if algorithms[len(digest)].name != policy.SHA256 || encoding != "" {
				d.hintBelow(m, at, "a root may stand in a key only where the values are SHA-256 digests; write relative paths")
				return false
			}
			key = withRootNames(key, d.roots[run])
			digests[key] = append(digests[key], digest)
		}
	}
	role := policy.Role{Place: m.place(at), Keys: map[string]string{}}
	for _, path := range objects[0].keys {
		key := withRootNames(path, d.roots[0])
		if len(digests[key]) != len(objects) || len(digests) != len(objects[0].keys) {
			return false
		}
		targets := d.digests.targets(digests[key], func() []string { return []string{path} })
		if len(targets) == 0 {
			d.hintBelow(m, at, fmt.Sprintf("no member has the digest given for %s; if that file lies outside the runs, add it with --with NAME=FILE", key))
			return false
		}
		role.Keys[key] = d.choose(targets, m, []string{path}, describe(role.Place)).name
	}
	role.Why = "each digest is its member's in every run; " + describeSeen(mapped(objects, func(n *node) string { return slices.Min(n.keys) }), len(digests)-1)
	d.roles, m.masked = append(d.roles, role), true
	return true
}

// withRootNames turns a path into a role's key.
func withRootNames(text string, set roots.Set) string {
	var key strings.Builder
	at, windows := 0, false
	for _, root := range set.Find([]byte(text)) {
		key.WriteString(template.Quote(text[at:root.Start]) + "{" + root.Name + "}")
		at, windows = root.End, windows || roots.IsWindows(text[root.Start:root.End])
	}
	key.WriteString(template.Quote(text[at:]))
	if windows {
		return strings.ReplaceAll(key.String(), `\`, "/")
	}
	return key.String()
}
