package controls

import (
	"bytes"
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/recheck/recheck/internal/comparison/engine"
	"github.com/recheck/recheck/internal/rule/roots"
	"github.com/recheck/recheck/internal/rule/template"
	"github.com/recheck/recheck/policy"
)

// occurrences returns where a rule's root is in the values that its place selects.
func (s *surveyor) occurrences(l *list) []*value {
	root := roots.Root{Name: l.rule.vary.Root}
	root.Path, _ = s.roots.Path(root.Name)
	var found []*value
	for _, selected := range l.values {
		// What stands around a span decides whether a root at its edge is one.
		host := cmp.Or(selected.host, selected)
		part := host.parts()
		for _, o := range root.AppendOccurrences(nil, []byte(host.text)) {
			if at := part(o.Start, o.End); selected.site().holds(at.site()) {
				found = append(found, at)
			}
		}
	}
	return found
}

func fillRoots(key template.Template, paths map[string]string) string {
	// The comparison has refused a key whose root was not given.
	filled, _ := key.Fill(func(name string) (string, bool) { return strings.TrimRight(paths[name], `/\`), true })
	return filled
}

// rootMissing continues every occurrence in a list into a longer name.
func (l *list) rootMissing(b *controlGroup) {
	label := fmt.Sprintf("vary: the root %s in %s continued by a longer name", l.rule.vary.Root, l.doc.name)
	if l.path != nil {
		label += " at " + l.path.String()
	}
	b.reject(label, aimAt(l.doc.name, engine.KindVary, engine.KindPlace).under(l.rule), func(v *variant) error {
		if len(l.values) == 0 {
			return inapplicable("it does not occur")
		}
		return v.edit(setAll(l.values, l.values[0].text+"control")...)
	})
}

// A folder is a root that lies in no other, with the names of all roots in it. They move as one.
type folder struct {
	path  string
	names []string
}

func foldersOf(set roots.Set) []*folder {
	var folders []*folder
	for _, root := range slices.Backward(set) { // the shortest first
		i := slices.IndexFunc(folders, func(f *folder) bool { return roots.Root{Path: f.path}.IsAt([]byte(root.Path), 0) })
		if i < 0 {
			i, folders = len(folders), append(folders, &folder{path: root.Path})
		}
		folders[i].names = append(folders[i].names, root.Name)
	}
	return folders
}

func (f *folder) holds(name string) bool { return slices.Contains(f.names, name) }

// moveRoots moves each folder whose every masked occurrence may change.
func (v *variant) moveRoots() error {
	before := v.session.Roots()
	paths := maps.Clone(before)
	for _, f := range foldersOf(v.roots) {
		occurrences, movable := v.occurrencesOf(f)
		for _, suffix := range []string{"-moved", "moved", "0"} {
			if edits := setAll(occurrences, f.path+suffix); movable && !v.mentions(f.path+suffix) && v.fits(edits) {
				v.editAll(edits)
				for _, name := range f.names {
					paths[name], v.moved = f.path+suffix+before[name][len(f.path):], paths
				}
				break
			}
		}
	}
	for _, r := range v.rules {
		for _, l := range v.links[r] {
			if key := fillRoots(l.key, paths); key != fillRoots(l.key, before) {
				v.editAll([]edit{l.value.node.renameKey(key)})
			}
		}
	}
	return inapplicableUnless(v.moved != nil, "no root is free to move")
}

// mentions reports whether a path is taken: by a root, or by the text of a file with a root rule.
func (e *evidence) mentions(path string) bool {
	for _, r := range e.rules {
		if r.is(policy.Root) && slices.ContainsFunc(r.lists, func(l *list) bool { return bytes.Contains(l.doc.text, []byte(path)) }) {
			return true
		}
	}
	return slices.ContainsFunc(e.roots, func(root roots.Root) bool { return strings.HasPrefix(root.Path, path) })
}

// occurrencesOf returns the folder's path in each masked occurrence outside role
// keys. movable is false if no rule uses the folder, or if something holds it still.
func (e *evidence) occurrencesOf(f *folder) (occurrences []*value, movable bool) {
	masked := map[site]bool{}
	for _, r := range e.rules {
		for _, l := range e.links[r] {
			if !slices.ContainsFunc(l.key.Names(), f.holds) {
				continue
			}
			object := l.value.node.parent.value()
			if e.isPinned(object.doc.name) || object.site().touches(func(r *rule) bool { return r.same != nil || r.require != nil }) {
				return nil, false
			}
			movable = true
		}
		if r.is(policy.Root) && f.holds(r.vary.Root) {
			for _, p := range r.picks() {
				at := p.value().parts()(0, len(f.path))
				occurrences, masked[at.site()], movable = append(occurrences, at), true, true
			}
		}
	}
	return occurrences, movable && !slices.ContainsFunc(occurrences, func(at *value) bool {
		group, exact := tiedValues(at)
		return !exact || slices.ContainsFunc(group, func(tied *value) bool { return e.isFrozen(tied) || !masked[tied.site()] })
	})
}
