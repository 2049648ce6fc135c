package mutation

import (
	"bytes"
	"strings"
)

// A stretch must fit in a manifest, so it lies in the first bytes of a file.
const stretchBytes = 32 << 10

// stretches lists changes to many values of one column or field at once. No single
// value moves a share of many rows, such as an accuracy, or their median.
func (f *File) stretches() (changes []Change) {
	const fewest, factor, mostGroups = 4, 8, 50
	if f.editor != nil {
		return nil
	}
	values := f.values
	if len(f.head) > stretchBytes {
		// The draw has gaps, so the start is read again. Its last line may be cut.
		head := f.head[:1+bytes.LastIndexAny(f.head[:stretchBytes], "\r\n,")]
		values, _ = findValues(f.name, head, strings.NewReader("")) // the cut is no damage
	}
	groups := groupsOf(values)
	for _, group := range groups[:min(len(groups), mostGroups)] {
		if group[0].kind == record || len(group) < 2 {
			continue
		}
		for count := fewest; count < factor*len(group) || count == fewest; count *= factor {
			changes = append(changes, f.stretch(group, min(count, len(group)))...)
		}
	}
	return changes
}

// stretch makes the smallest change to each of a group's first values, if that changes more than one.
func (f *File) stretch(group []value, count int) []Change {
	change := Change{file: f, value: group[0]}
	var text strings.Builder
	at := group[0].start
	for _, v := range group[:count] {
		if smallest := f.changes(v, group[:min(len(group), 100)]); len(smallest) > 0 && v.start >= at {
			text.Write(f.head[at:v.start])
			text.WriteString(smallest[0].to)
			at, change.count = v.end, change.count+1
		}
	}
	if change.count < 2 {
		return nil
	}
	change.value.end, change.to = at, text.String()
	return []Change{change}
}
