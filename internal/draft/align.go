package draft

import (
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/recheck/recheck/internal/format/strictjson"
	"github.com/recheck/recheck/internal/rule/selector"
	"github.com/recheck/recheck/policy"
)

// A field is all the scalars of a file whose paths differ only in their indices.
type field struct {
	member *member
	path   selector.Path
	// name is the last key of the path, and group the one before it.
	name, group   name
	sites         []*site
	byPath        map[string][]*site
	tries         int
	numbersMarked bool
}

// A site is one scalar, or one line of a string, as every run has it.
type site struct {
	field *field
	path  selector.Path // with a wildcard where an index differs between runs
	nodes []*node       // by run
	texts []string      // by run
	whole bool          // texts is all of the scalar
	// tokens, by run, is nil if the runs' texts do not line up.
	tokens [][]token
	marks  []*mark
}

// An aligner pairs the values of one member across the runs.
type aligner struct {
	*drafter
	member *member
	fields map[string]*field
	// Worked out when first needed.
	stable, timeKeys map[string]bool
}

func (d *drafter) align(m *member) {
	a := aligner{drafter: d, member: m, fields: map[string]*field{}, timeKeys: map[string]bool{}}
	a.pair(m.values, nil)
}

func (a *aligner) pair(nodes []*node, path selector.Path) {
	first := nodes[0]
	switch {
	case every(nodes, (*node).isScalar):
		a.addSites(nodes, path)
	case !every(nodes, func(n *node) bool { return n.kind == first.kind }):
	case first.kind == strictjson.Array:
		a.pairElements(nodes, path)
	case !a.proposeRole(a.member, nodes, path):
		a.pairMembers(nodes, path)
	}
}

func (a *aligner) pairMembers(objects []*node, path selector.Path) {
	isMap := a.member.view == asJSON && keysAreData(objects[0], path)
	for i, key := range objects[0].keys {
		step := selector.Key(key)
		if isMap {
			step.Index = anyKey
		}
		if !utf8.ValidString(key) {
			continue // a policy could not spell it
		}
		if children := mapped(objects, func(n *node) *node { return n.get(key) }); !slices.Contains(children, nil) {
			a.pair(children, append(slices.Clip(path), step))
		} else if every(objects, func(n *node) bool { return i < len(n.keys) }) {
			a.noteStrayRoots(mapped(objects, func(n *node) string { return n.keys[i] }), func() string { return a.member.name + " " + path.String() })
		}
	}
}

// anyKey, as the Index of a step to a key, lets a wildcard stand for that step.
const anyKey = -1

// keysAreData reports whether an object is a map of like values, not a record.
func keysAreData(object *node, path selector.Path) bool {
	if len(object.children) < manyKeys {
		return false
	}
	if last, _ := namesOf(path); last.endsIn(timeGroupWords) {
		return every(object.keys, func(key string) bool { return !nameOf(key).deniesTime() })
	}
	return every(object.children, func(n *node) bool { return !n.isScalar() && slices.Equal(n.keys, object.children[0].keys) })
}

func (a *aligner) pairElements(arrays []*node, path selector.Path) {
	partners, shuffled := a.partners(arrays)
	expected := len(path) == 0 && isGoTest(a.member) && goTestsInterleave(arrays[0])
	freed := (expected || shuffled && a.mayShuffle(arrays[0], partners, path)) && a.proposeOrder(arrays, partners, path, shuffled)
	if shuffled && !freed {
		partners = nil
		for range arrays {
			partners = append(partners, inOrder(len(arrays[0].children)))
		}
		a.hintBelow(a.member, path, "the same values come in another order, which may be the result; if it is not, add an unordered rule")
	}
	loose := expected || arrays[0].sampled || !every(partners, func(p []int) bool { return slices.Equal(p, partners[0]) })
	for i := range arrays[0].children {
		var children []*node
		for run, array := range arrays {
			if j := partners[run][i]; j >= 0 {
				children = append(children, array.children[j])
			}
		}
		step := selector.Item(i)
		if loose || a.member.view != asJSON {
			step = selector.Step{Kind: selector.Wildcard}
		}
		if len(children) == len(arrays) {
			a.pair(children, append(slices.Clip(path), step))
		}
	}
}

func (a *aligner) addSites(nodes []*node, path selector.Path) {
	f := a.fieldOf(path)
	lines := mapped(nodes, func(n *node) []string { return strings.Split(n.text, "\n") })
	count := slices.Min(mapped(lines, func(l []string) int { return len(l) }))
	for i := range count {
		texts := mapped(lines, func(l []string) string { return l[i] })
		whole := every(lines, func(l []string) bool { return len(l) == 1 })
		if !whole {
			texts = mapped(texts, func(text string) string { return strings.TrimSuffix(text, "\r") })
		}
		f.sites = append(f.sites, &site{field: f, path: path, nodes: nodes, texts: texts, whole: whole})
	}
}

func (a *aligner) fieldOf(path selector.Path) *field {
	general := generalise(path)
	key := general.String()
	f := a.fields[key]
	if f == nil {
		f = &field{member: a.member, path: general}
		f.name, f.group = namesOf(general)
		a.fields[key] = f
		a.drafter.fields = append(a.drafter.fields, f)
	}
	return f
}

func generalise(path selector.Path) selector.Path {
	return mapped(path, func(step selector.Step) selector.Step {
		if step.Kind == selector.Index || step.Index == anyKey {
			return selector.Step{Kind: selector.Wildcard}
		}
		return step
	})
}

func namesOf(path selector.Path) (last, before name) {
	for _, step := range path {
		if step.Kind == selector.Name {
			last, before = nameOf(step.Name), last
		}
	}
	return last, before
}

// place returns the policy's words for a path of this member.
func (m *member) place(path selector.Path) policy.Place {
	place := policy.Place{File: []string{m.name}}
	switch m.view {
	case asTable:
		place.Column = []string{path[len(path)-1].Name}
		m.values[0].reach(path, func(n *node) { place.Optional = place.Optional || n.text == "" })
	case asJSON:
		place.At = []string{path.String()}
		for _, top := range m.values {
			top.reach(path, func(n *node) { place.Optional = place.Optional || n == nil })
		}
	case asLines:
	}
	return place
}

// reach visits what path selects, and nil for each element that lacks it.
func (n *node) reach(path selector.Path, visit func(*node)) {
	switch {
	case n == nil || len(path) == 0:
		visit(n)
	case path[0].Kind == selector.Name:
		if n.kind != strictjson.Object {
			visit(nil)
			return
		}
		n.get(path[0].Name).reach(path[1:], visit)
	case path[0].Kind == selector.Wildcard && !n.isScalar():
		for _, child := range n.children {
			child.reach(path[1:], visit)
		}
	case path[0].Kind == selector.Index && path[0].Index < len(n.children):
		n.children[path[0].Index].reach(path[1:], visit)
	default:
		visit(nil)
	}
}
