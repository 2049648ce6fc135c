package controls

import (
	"bytes"
	"crypto/md5"
	"crypto/sha1"
	"crypto/sha256"
	"crypto/sha512"
	"encoding/base64"
	"encoding/hex"
	"fmt"
	"hash"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/recheck/recheck/internal/comparison/engine"
	"github.com/recheck/recheck/internal/files/tree"
	"github.com/recheck/recheck/internal/rule/template"
	"github.com/recheck/recheck/policy"
)

// A link is one digest in the reference, under a links or a roles rule.
type link struct {
	rule   *rule
	value  *value
	target string
	digest digest
	rebind bool
	// key is the template of a role's key.
	key template.Template
}

type digest struct {
	algorithm policy.Digest
	encoding  policy.Encoding
}

func (s *surveyor) findLinks(r *rule) error {
	for _, p := range r.picks() {
		find := s.findLink
		if r.role != nil {
			find = s.findRoles
		}
		if err := find(p); err != nil {
			return fmt.Errorf("%s: %s: %w", r.name, p.value(), err)
		}
	}
	return nil
}

func (s *surveyor) addLink(l *link) {
	s.links[l.rule] = append(s.links[l.rule], l)
	s.linksTo[l.target] = append(s.linksTo[l.target], l)
	s.linkAt[l.value.site()] = l
}

func (s *surveyor) findLink(p pick) error {
	r, v := p.list.rule, p.value()
	pattern, err := template.Parse(r.link.Target)
	if err != nil {
		return err
	}
	target, err := pattern.Fill(func(name string) (string, bool) {
		field := v.field(name)
		if p.list.pattern != nil {
			if group := p.list.pattern.Regexp.SubexpIndex(name); group >= 0 && v.groups[2*group] >= 0 {
				field = v.host.parts()(v.groups[2*group], v.groups[2*group+1])
			}
		}
		if field == nil {
			return "", false
		}
		field.doc.targetFields = append(field.doc.targetFields, field.site())
		return field.text, true
	})
	for strings.HasPrefix(target, "./") {
		target = target[2:]
	}
	s.addLink(&link{rule: r, value: v, target: target, digest: digest{r.link.Digest, r.link.Encoding}, rebind: r.link.Rebind})
	return err
}

func (s *surveyor) findRoles(p pick) error {
	r := p.list.rule
	members := map[string]*node{}
	for child := range p.value().node.each() {
		members[forwardSlashes(child.step.Name)] = child
	}
	for child := range p.value().node.each() {
		members[child.step.Name] = child
	}
	for _, text := range slices.Sorted(maps.Keys(r.role.Keys)) {
		key, err := template.Parse(text)
		if err != nil {
			return err
		}
		filled := fillRoots(key, s.session.Roots())
		member := members[filled]
		if member == nil {
			member = members[forwardSlashes(filled)]
		}
		if member == nil {
			return fmt.Errorf("there is no key %q", filled)
		}
		s.addLink(&link{rule: r, value: member.value(), target: r.role.Keys[text], rebind: r.role.Rebind, key: key})
	}
	return nil
}

func forwardSlashes(path string) string { return strings.ReplaceAll(path, `\`, "/") }

// renameKey returns the edit that gives an object's member another key.
func (n *node) renameKey(key string) edit {
	return edit{n.doc, n.keyStart, bytes.LastIndexByte(n.doc.text[:n.start], '"') + 1, quote(key)}
}

// pinTargets finds the files whose bytes an honest run cannot change, because
// some digest of them is fixed.
func (s *surveyor) pinTargets() {
	for target, links := range s.linksTo {
		s.pinned[target] = slices.ContainsFunc(links, s.isFixed)
	}
	for again := true; again; {
		again = false
		for target, links := range s.linksTo {
			if !s.pinned[target] && slices.ContainsFunc(links, func(l *link) bool { return s.isPinned(l.value.doc.name) }) {
				s.pinned[target], again = true, true
			}
		}
	}
}

// isFixed reports whether a digest, or a copy of it, must stay as it is.
func (s *surveyor) isFixed(l *link) bool {
	if !l.rebind {
		return true
	}
	group, exact := tiedValues(l.value)
	return !exact || slices.ContainsFunc(group, func(tied *value) bool {
		other := s.linkAt[tied.site()]
		return other == nil || other.target != l.target || tied.namesTarget() ||
			tied.site().touches(func(r *rule) bool { return r.require != nil })
	})
}

func (e *evidence) isPinned(name string) bool {
	return name != "" && (e.pinned[name] || e.isPinned(tree.ArchiveOf(name)))
}

// namesTarget reports whether a link's target is made from any part of the value.
func (v *value) namesTarget() bool {
	at := v.site()
	fields := v.doc.targetFields
	i, _ := slices.BinarySearchFunc(fields, at.end, func(field site, end int) int { return field.start - end })
	return i > 0 && fields[i-1].end > at.start
}

// repairLinks brings every digest of a changed file up to date, and then every
// digest of the files that this changes.
func (v *variant) repairLinks() error {
	stale := slices.Sorted(maps.Keys(v.changes))
	// Only sizes can form a circle, so the rounds are bounded for their sake.
	for round := 0; len(stale) > 0 && round <= len(v.linksTo)+1; round++ {
		var next []string
		for _, target := range stale {
			holders, err := v.repairLinksTo(target)
			if err != nil {
				return err
			}
			next = append(next, holders...)
		}
		slices.Sort(next)
		stale = slices.Compact(next)
	}
	return nil
}

// repairLinksTo returns the files that it changed.
func (v *variant) repairLinksTo(target string) (holders []string, err error) {
	if len(v.linksTo[target]) == 0 {
		return nil, nil
	}
	stored, err := v.stored(target)
	if stored == nil || err != nil {
		return nil, err
	}
	sums := map[digest]string{}
	for _, l := range v.linksTo[target] {
		if sums[l.digest] == "" {
			sums[l.digest], err = l.digest.of(stored)
			if err != nil {
				return nil, err
			}
		}
		repair := l.value.set(l.digest.spelledLike(l.value.text, sums[l.digest]))
		c := v.change(repair.doc.name)
		if _, free := place(c.edits, repair); !free || c.repairs[repair.site()] == repair {
			continue
		}
		if v.honest && !v.fits([]edit{repair}) {
			return nil, inapplicable(fmt.Sprintf("a pattern would not match the new digest at %s", l.value))
		}
		if c.repairs == nil {
			c.repairs = map[site]edit{}
		}
		c.doc, c.repairs[repair.site()] = repair.doc, repair
		for name := repair.doc.name; name != ""; name = tree.ArchiveOf(name) {
			holders = append(holders, name)
		}
	}
	return holders, nil
}

func (d digest) of(stored source) (string, error) {
	var sum hash.Hash
	switch d.algorithm {
	case policy.SHA1:
		sum = sha1.New()
	case policy.SHA512:
		sum = sha512.New()
	case policy.MD5:
		sum = md5.New()
	default:
		sum = sha256.New()
	}
	size, err := copyFrom(sum, stored)
	switch {
	case d.algorithm == policy.Size:
		return strconv.FormatInt(size, 10), err
	case d.encoding == policy.Base64:
		return base64.StdEncoding.EncodeToString(sum.Sum(nil)), err
	}
	return hex.EncodeToString(sum.Sum(nil)), err
}

// spelledLike writes a new digest as the tool wrote the old one.
func (d digest) spelledLike(old, sum string) string {
	if d.encoding != policy.Base64 {
		if old != strings.ToLower(old) {
			return strings.ToUpper(sum)
		}
		return sum
	}
	if strings.ContainsAny(old, "-_") {
		sum = strings.NewReplacer("+", "-", "/", "_").Replace(sum)
	}
	if !strings.HasSuffix(old, "=") {
		sum = strings.TrimRight(sum, "=")
	}
	return sum
}

// bindings plans the negatives of links and roles.
func (p *plan) bindings() {
	for _, r := range p.rules {
		for _, l := range sampleFor(&p.sampled, r.name, p.links[r], maxValues) {
			p.add(l.negatives)
		}
	}
}

func (l *link) negatives(b *controlGroup) {
	kind, noun := engine.KindLink, "link"
	if l.rule.role != nil {
		kind, noun = engine.KindRole, "role"
	}
	a := aimAt(l.value.doc.name, kind).under(l.rule)
	stale := func(v *variant) error {
		group, _ := tiedValues(l.value)
		return v.changeOne(group, l.rule)
	}
	b.reject(fmt.Sprintf("%s: %s stale", noun, l.value), a, stale)
	b.reject(fmt.Sprintf("%s: %s stale on both sides", noun, l.value), a.onBothSides(), stale)
	if n := l.value.node; l.rule.role != nil {
		b.reject(fmt.Sprintf("role: %s renamed", l.value), a, func(v *variant) error {
			return v.edit(n.renameKey(n.step.Name + "." + n.parent.unusedKey()))
		})
	}
}
