package review

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"path"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/recheck/recheck/internal/experiment"
	"github.com/recheck/recheck/internal/review/audit"
	"github.com/recheck/recheck/internal/store/source"
	"github.com/recheck/recheck/internal/text/lazyregexp"
)

// This file takes from a paper's history the day of its results, and those and the data as they once were.

// The audit looks at the last few changes to data or results among so many commits, and reads so many files of each.
const (
	lastCommits  = 50
	lastChanges  = 5
	earlierFiles = 20
)

// A past is the commits behind a paper, which are fetched when they are first asked for.
type past struct {
	committed time.Time
	// folder is the paper's place in them, with a slash, or "" for the top.
	folder string
	// fetch is nil if there are none.
	fetch   func() (*source.History, error)
	once    sync.Once
	fetched *source.History
	failure error
}

// history is empty for a source that has none. One that cannot be had leaves a note.
func (r *reviewer) history() *source.History {
	p := r.paper
	p.once.Do(func() {
		if p.fetch == nil {
			return
		}
		r.Status("fetching the history")
		if p.fetched, p.failure = p.fetch(); p.failure != nil {
			r.notef("The history was not looked at, so nothing shows which files are older than others: %v.", p.failure)
		}
	})
	return cmp.Or(p.fetched, &source.History{})
}

var mayBeResult = lazyregexp.New(`(?i)\.(?:csv|tsv|xlsx|parquet|rds|npy|npz|png|pdf|svg|eps|html|ipynb|py|r|rmd|qmd|jl|m)$`)

// resultsDay goes by the files that may be results, since the last commit is often only a later edit of the README. It is zero if there is no commit.
func (r *reviewer) resultsDay() time.Time {
	day := r.paper.committed
	for _, revision := range r.history().Revisions {
		day = revision.Time
		for name := range revision.Before {
			if below, isBelow := strings.CutPrefix(name, r.paper.folder); isBelow && mayBeResult().MatchString(name) && !experiment.IsLitter(below) {
				return day
			}
		}
	}
	return day
}

// earlier reports false if there is a history that was wanted and could not be had.
func (r *reviewer) earlier(ctx context.Context, names []string) (_ []audit.Earlier, isKnown bool) {
	states := earlierStates(ctx, r.history(), r.paper.folder, names)
	return states, r.paper.failure == nil || errors.Is(r.paper.failure, source.ErrNoHistoryOffline)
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
