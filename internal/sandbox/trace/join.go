package trace

import (
	"cmp"
	"maps"
	"slices"
)

// This file gives the trace of several steps that ran in turn, as if they had been one.

// JoinFiles joins what some steps did to files.
func JoinFiles(steps []*Files) *Files {
	joined, written := &Files{}, map[string]bool{}
	wasThere := func(names []string) []string {
		return slices.DeleteFunc(slices.Clone(names), func(name string) bool { return written[name] })
	}
	for _, step := range steps {
		if step == nil {
			return nil
		}
		joined.Opened, joined.Read = append(joined.Opened, wasThere(step.Opened)...), append(joined.Read, wasThere(step.Read)...)
		joined.Listed, joined.Git = append(joined.Listed, step.Listed...), append(joined.Git, step.Git...)
		joined.Removed, joined.Incomplete = append(joined.Removed, step.Removed...), cmp.Or(joined.Incomplete, step.Incomplete)
		for _, name := range step.Removed {
			delete(written, name)
		}
		for _, name := range step.Written {
			written[name] = true
		}
	}
	joined.Written, joined.Removed = slices.Collect(maps.Keys(written)), wasThere(joined.Removed)
	for _, list := range []*[]string{&joined.Opened, &joined.Read, &joined.Listed, &joined.Written, &joined.Removed, &joined.Git} {
		slices.Sort(*list)
		*list = slices.Compact(*list)
	}
	return joined
}

// JoinProcesses joins the processes of some steps. Each step's command has no parent. A step that did not start has none.
func JoinProcesses(steps []*Processes) (joined *Processes) {
	now := 0
	for _, step := range steps {
		if step == nil {
			continue
		}
		joined = cmp.Or(joined, &Processes{})
		joined.Incomplete, joined.Disturbed = cmp.Or(joined.Incomplete, step.Incomplete), joined.Disturbed || step.Disturbed
		before, start := len(joined.All), now
		for _, p := range step.All {
			if p.Parent != NoParent {
				p.Parent += before
			}
			p.Began, p.Events = start+p.Began, slices.Clone(p.Events)
			if p.Ended > 0 {
				p.Ended += start
			}
			now = max(now, p.Began, p.Ended)
			for i := range p.Events {
				p.Events[i].At += start
				now = max(now, p.Events[i].At)
			}
			joined.All = append(joined.All, p)
		}
	}
	return joined
}
