package normal

import (
	"slices"

	"github.com/recheck/recheck/internal/format/strictjson"
	"github.com/recheck/recheck/internal/rule/selector"
)

// findSurplus fills a bag for each side, first without groups so as to name the
// very elements that differ. If there are none, the order inside a group does.
func (d *differ) findSurplus(rule *Rule, fill func(bags *[2]bag, grouped bool) error) (indices [2][]int64, grouped bool, err error) {
	try := func(grouped bool) (total int, err error) {
		var bags [2]bag
		defer bags[reference].sorter.Close()
		defer bags[candidate].sorter.Close()
		if err := fill(&bags, grouped); err != nil {
			return 0, err
		}
		indices, total, err = surplus(&bags, MaxDifferences/2)
		d.more += total - len(indices[reference]) - len(indices[candidate])
		return total, err
	}
	total, err := try(false)
	grouped = err == nil && total == 0 && len(rule.Unordered.By) > 0
	if grouped {
		_, err = try(true)
	}
	return indices, grouped, err
}

func surplusMessage(side int, noun string, grouped bool) string {
	if grouped {
		return "the group that starts with this " + noun + " of " + sideNames[side] + " is in another order on the other side"
	}
	return "this " + noun + " of " + sideNames[side] + " has no partner, in any order"
}

// An element is one that has no partner in an unordered array.
type element struct {
	step     selector.Step
	mark     strictjson.Mark
	children []cursor
}

func (d *differ) bags(active [2][]cursor, rule *Rule) error {
	starts := [2]strictjson.Mark{d.sides[reference].scanner.Mark(), d.sides[candidate].scanner.Mark()}
	indices, grouped, err := d.findSurplus(rule, func(bags *[2]bag, grouped bool) error {
		var by []string
		if grouped {
			by = rule.Unordered.By
		}
		return d.both(func(side int, r *valueReader) error {
			if _, err := r.fillBag(&bags[side], active[side], by); err != nil {
				return err
			}
			return r.scanner.Seek(starts[side])
		})
	})
	if err != nil {
		return err
	}
	var alone [2][]element
	err = d.both(func(side int, r *valueReader) error {
		return r.elements(active[side], func(children []cursor, index int) error {
			if slices.Contains(indices[side], int64(index)) {
				alone[side] = append(alone[side], element{selector.Item(index), r.scanner.Mark(), slices.Clone(children)})
			}
			return r.scanner.Skip()
		})
	})
	if err != nil {
		return err
	}
	return d.unpartnered(alone, grouped)
}

func (d *differ) unpartnered(alone [2][]element, grouped bool) error {
	if !grouped && len(alone[reference]) == 1 && len(alone[candidate]) == 1 {
		// One is the other, changed.
		for _, r := range d.sides {
			r.loose++
			defer func() { r.loose-- }()
		}
		a, b := alone[reference][0], alone[candidate][0]
		return d.inside([2]selector.Step{a.step, b.step}, [2]strictjson.Mark{a.mark, b.mark}, [2][]cursor{a.children, b.children})
	}
	return d.both(func(side int, r *valueReader) error {
		for _, e := range alone[side] {
			if err := r.scanner.Seek(e.mark); err != nil {
				return err
			}
			if err := d.alone(side, e.step, surplusMessage(side, "element", grouped)); err != nil {
				return err
			}
		}
		return nil
	})
}

func (d *differ) unorderedLines(rule *Rule) error {
	indices, grouped, err := d.findSurplus(rule, func(bags *[2]bag, grouped bool) error {
		defer d.restart()
		return d.both(func(side int, r *valueReader) error {
			next, err := r.records()
			if err == nil {
				_, err = r.sortRecords(next, &bags[side], grouped, func([]byte) {})
			}
			return err
		})
	})
	if err != nil {
		return err
	}
	var alone [2][]line
	err = d.both(func(side int, r *valueReader) error {
		next, err := r.records()
		for err == nil && len(alone[side]) < len(indices[side]) {
			var rec *record
			rec, err = next()
			if err == nil && slices.Contains(indices[side], int64(rec.line)) {
				alone[side] = append(alone[side], keep(rec))
			}
		}
		return err
	})
	if err != nil {
		return err
	}
	return d.unpartneredLines(alone, grouped)
}

func (d *differ) unpartneredLines(alone [2][]line, grouped bool) error {
	a, b := alone[reference], alone[candidate]
	if len(a) > 0 && len(b) > 0 && !d.jobs[reference].Format.AnyLineEnd && a[0].ending != b[0].ending {
		if err := d.endings(a[0], b[0], map[string]bool{}); err != nil {
			return err
		}
	}
	if !grouped && len(a) == 1 && len(b) == 1 {
		return d.changedLine(a[0], b[0], nil)
	}
	for side, lines := range alone {
		for _, l := range lines {
			found := Difference{Position: Position{Line: l.number}, Message: surplusMessage(side, "line", grouped)}
			found.Values[side], found.Diff = shown(l.text), []string{"-+"[side:side+1] + Shorten(l.text, 0)}
			if err := d.add(found); err != nil {
				return err
			}
		}
	}
	return nil
}
