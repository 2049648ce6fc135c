package review

import (
	"context"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/recheck/recheck/internal/experiment"
	"github.com/recheck/recheck/internal/review/audit"
	"github.com/recheck/recheck/internal/store/source"
)

// This file takes from a paper's history the data and the results as they once were.

// The audit looks at the last few changes to data or results among so many commits, and reads so many files of each.
const (
	lastCommits  = 50
	lastChanges  = 5
	earlierFiles = 20
)

// earlier returns none for a source that has no history. One that cannot be had leaves a note.
func (r *reviewer) earlier(ctx context.Context, names []string) []audit.Earlier {
	if r.paper.history == nil {
		return nil
	}
	r.Status("fetching the history")
	history, err := r.paper.history(ctx)
	if err != nil {
		r.notef("The history was not looked at, so a file that is older than its data went unseen: %v.", err)
		return nil
	}
	defer history.Close()
	return earlierStates(ctx, history, r.paper.folder, names)
}

// earlierStates returns a folder as it was before each commit that changed one of some files, or added to their series.
func earlierStates(ctx context.Context, history *source.History, folder string, names []string) (states []audit.Earlier) {
	before := map[string]string{}
	for _, revision := range history.Revisions {
		var changed []string
		for name, id := range revision.Before {
			if below, isBelow := strings.CutPrefix(name, folder); isBelow {
				before[below], changed = id, append(changed, below)
			}
		}
		wasThere := func(name string) bool { id, differs := before[name]; return !differs || id != "" }
		series := map[string]bool{}
		for _, name := range names {
			series[experiment.ShapeOf(name)] = series[experiment.ShapeOf(name)] || wasThere(name)
		}
		if !slices.ContainsFunc(changed, func(name string) bool { return series[experiment.ShapeOf(name)] }) {
			continue
		}
		state := audit.Earlier{Commit: revision.Commit[:7], Files: map[string]audit.EarlierFile{}}
		read := 0
		for _, name := range slices.Sorted(maps.Keys(before)) {
			file := audit.EarlierFile{WasThere: wasThere(name)}
			if file.WasThere && series[experiment.ShapeOf(name)] && read < earlierFiles && path.Ext(name) != ".ipynb" {
				file.Text, read = experiment.AsText(history.Read(ctx, before[name])), read+1
			}
			state.Files[name] = file
		}
		if states = append(states, state); len(states) == lastChanges {
			break
		}
	}
	return states
}
