package controls

import (
	"cmp"
	"slices"

	"github.com/recheck/recheck/internal/rule/selector"
)

// roomToGrow returns an object or array that can take another child: if possible
// one whose new child no wildcard would select.
func (d *doc) roomToGrow() (room *value) {
	for n := range d.root.walk() {
		if !n.isContainer() || n.value().isClaimedWhole() {
			continue
		}
		if !d.selectsAnyChild(n) {
			return n.value()
		}
		room = cmp.Or(room, n.value())
	}
	return room
}

func (d *doc) selectsAnyChild(n *node) bool {
	children := append(n.path(), selector.Step{Kind: selector.Wildcard})
	return slices.ContainsFunc(d.lists, func(l *list) bool {
		return len(l.path) >= len(children) && l.path.Meets(children) && l.path[len(children)-1].Kind != selector.Name
	})
}

// keyToRename serves an object that a new child would make invalid. It returns
// the last key in the order that a wildcard visits, which a suffix leaves last,
// unless a rule names it.
func (d *doc) keyToRename(n *node) (last *node) {
	if n.kind() != '{' || !d.selectsAnyChild(n) {
		return nil
	}
	for child := range n.each() {
		if last == nil || child.step.Name > last.step.Name {
			last = child
		}
	}
	if last == nil || slices.ContainsFunc(d.lists, func(l *list) bool { return slices.Contains(l.path, last.step) }) {
		return nil
	}
	return last
}
