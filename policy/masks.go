package policy

import (
	"fmt"
	"maps"
	"slices"

	"github.com/recheck/recheck/internal/rule/selector"
)

// A reach is one item of a place's lists: what a rule touches in one file.
type reach struct {
	use
	path   selector.Path // nil without At
	column string
}

func reachesOf(u use) []reach {
	var reaches []reach
	for _, at := range u.At {
		if path, err := selector.Parse(at); err == nil {
			reaches = append(reaches, reach{use: u, path: path})
		}
	}
	for _, column := range u.Column {
		reaches = append(reaches, reach{use: u, column: column})
	}
	if len(u.At)+len(u.Column) == 0 {
		reaches = append(reaches, reach{use: u})
	}
	return reaches
}

// checkMasks refuses the clashes that need no evidence. Whether the spans of
// two patterns overlap is seen only when they are matched.
func (b *binder) checkMasks(usesOf map[string][]use) {
	checked := map[string]bool{} // files under the same rules have the same clashes
	for _, name := range slices.Sorted(maps.Keys(usesOf)) {
		var rules []byte
		for _, u := range usesOf[name] {
			rules = fmt.Append(rules, u.list, u.index)
		}
		if !checked[string(rules)] {
			checked[string(rules)] = true
			b.checkMasksOf(name, usesOf[name])
		}
	}
}

func (b *binder) checkMasksOf(name string, uses []use) {
	var masks, orders []reach
	for _, u := range uses {
		if u.list == "unordered" {
			orders = append(orders, reachesOf(u)...)
		}
		masks = append(masks, masksOf(u)...)
	}
	for i, mask := range masks {
		if j := slices.IndexFunc(masks[:i], mask.overlaps); j >= 0 {
			b.problemf(mask.field(), "its mask overlaps that of %s in %q; mask each value once", masks[j].field(), name)
		}
		if vary, ok := mask.rule.(*Vary); !ok || vary.Abs == "" && vary.Rel == "" || vary.Every != "" {
			continue
		}
		if j := slices.IndexFunc(orders, mask.inside); j >= 0 {
			b.problemf(mask.field(), "has a tolerance inside %s in %q, where values cannot be paired; sort them at the source",
				orders[j].field(), name)
		}
	}
}

func masksOf(u use) []reach {
	switch rule := u.rule.(type) {
	case *Vary:
		return reachesOf(u)
	case *Link:
		if rule.Rebind {
			return reachesOf(u)
		}
	case *Role:
		if rule.Rebind {
			masks := reachesOf(u)
			for i := range masks {
				masks[i].path = append(masks[i].path, selector.Step{Kind: selector.Wildcard})
			}
			return masks
		}
	}
	return nil
}

func (r reach) kind() Kind {
	if vary, ok := r.rule.(*Vary); ok {
		return vary.As
	}
	return ""
}

// whole reports whether the mask hides all of each value that it selects.
func (r reach) whole() bool {
	return r.Match == "" && r.kind() != Root && r.kind() != Length
}

func (r reach) overlaps(other reach) bool {
	if r.kind() == Pixels || other.kind() == Pixels {
		return r.kind() == other.kind()
	}
	if r.Every != "" || other.Every != "" {
		return r.Every == other.Every // It takes only what other rules leave.
	}
	if r.column != other.column || len(r.Column) > 0 != (len(other.Column) > 0) || len(r.path) != len(other.path) {
		return false
	}
	sureToMeet := r.path.Meets(other.path) && !r.Optional && !other.Optional
	if !sureToMeet && !r.path.Covers(other.path) && !other.path.Covers(r.path) {
		return false
	}
	switch {
	case r.whole() || other.whole():
		return true
	case r.Match != other.Match:
		return false
	case r.kind() == Root && other.kind() == Root:
		return r.rule.(*Vary).Root == other.rule.(*Vary).Root
	}
	return true
}

func (r reach) inside(order reach) bool {
	if order.Match != "" {
		return false // Only the evidence says which lines may move.
	}
	return order.path == nil || len(r.path) > len(order.path) && r.path.Meets(order.path)
}
