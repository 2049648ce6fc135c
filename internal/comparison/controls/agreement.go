package controls

import (
	"fmt"
	"slices"

	"github.com/recheck/recheck/internal/comparison/engine"
)

// agreement plans the negatives of the require and same rules.
func (p *plan) agreement() {
	for _, r := range p.rules {
		if r.require == nil && r.same == nil {
			continue
		}
		for _, chosen := range sampleFor(&p.sampled, r.name, r.picks(), maxValues) {
			if r.require != nil {
				p.add(chosen.breakRequire)
			} else {
				p.add(chosen.breakSame)
			}
		}
	}
}

func (p pick) breakRequire(b *controlGroup) {
	r, v := p.list.rule, p.value()
	b.reject(fmt.Sprintf("require: %s changed, against %s", v, r.name), aimAt(v.doc.name, engine.KindRequire).under(r),
		func(altered *variant) error {
			group, _ := tiedValues(v)
			return altered.changeOne(group, r)
		})
}

func (p pick) breakSame(b *controlGroup) {
	r, v := p.list.rule, p.value()
	b.reject(fmt.Sprintf("same: %s changed alone, against %s", v, r.name), aimAt("", engine.KindSame).under(r),
		func(altered *variant) error {
			elsewhere := func(l *list) bool { return p.index >= len(l.values) || l.values[p.index].site() != v.site() }
			if r.unread == "" && !slices.ContainsFunc(r.lists, elsewhere) {
				return inapplicable("it is compared only with itself")
			}
			return altered.changeOne([]*value{v}, r)
		})
}
