package experiment

import (
	"cmp"
	"context"
	"maps"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/recheck/recheck/internal/sandbox/trace"
	"github.com/recheck/recheck/internal/text/excerpt"
	"github.com/recheck/recheck/internal/text/lazyregexp"
	"github.com/recheck/recheck/internal/text/obstacle"
)

// This file is where a stored file is found to be the command's own work, and so perhaps stale. It takes the file
// away, and sees whether it comes back. To take such a file for data would check a stored result against itself.

// A ProductSearch looks for the products and leftovers among the files that one run used.
type ProductSearch struct {
	Runner Runner
	Commit *Commit
	// Kept reports whether a file must stay: the user has said that it is evidence, or it is already taken away. It may be nil.
	Kept func(name string) bool
	// Hints are files that something else suggests trying.
	Hints []string
	// Budget bounds the time of the trials. Zero suits it to the command.
	Budget time.Duration
}

// Products is what a search found.
type Products struct {
	// Remade lists the files, and Folders the folders, that the command makes anew if they are not there.
	Remade, Folders []string
	// Leftovers lists the files that it takes in by accident, or in place of a computation.
	Leftovers []string
	// Unproven holds the files that it tries to make anew and here cannot, each with the cause.
	Unproven map[string]*obstacle.Error
	// Untried lists the files that the limits left no trial for.
	Untried []string
	// Afresh is the run that began without all that was found. If nothing was, it is the run that the search started from.
	Afresh *Run
	// Runs lists every run of the search.
	Runs []*Run
}

// Removed lists all that a run must begin without.
func (p *Products) Removed() []string { return slices.Concat(p.Remade, p.Folders, p.Leftovers) }

// StaleIn lists the files that a run of the search made anew with other bytes. It is not whole if the run did without
// one that it may have needed, since it may then have made the others from nothing.
func (p *Products) StaleIn(commit *Commit, run *Run) (stale []string, whole bool) {
	for _, name := range slices.Sorted(maps.Keys(run.Replaced)) {
		if made := run.Outputs[name]; made.Size > 0 && made.SHA256 != run.Replaced[name] {
			stale = append(stale, name)
		}
	}
	return stale, !slices.ContainsFunc(run.Trial.Remove, func(name string) bool {
		return commit.Has(name) && !run.Made(name) && !slices.Contains(p.Leftovers, name)
	})
}

// mostRemovals bounds the trials that find nothing.
const mostRemovals = 24

// search is a ProductSearch in progress.
type search struct {
	ProductSearch
	Products
	// base is the trial that each removal adds to.
	base Trial
	// unread is the part of tried that the command did not read at the time.
	tried, unread set
	deadline      time.Time
	left          int
}

// Find starts from a run that went well.
func (ps ProductSearch) Find(ctx context.Context, from *Run) (*Products, error) {
	const leastTime, runs = 2 * time.Minute, 4
	s := &search{ProductSearch: ps, base: from.Trial, tried: set{}, unread: set{}, left: mostRemovals}
	s.Afresh, s.Unproven, s.base.Survived = from, map[string]*obstacle.Error{}, nil
	s.deadline = time.Now().Add(cmp.Or(ps.Budget, max(leastTime, runs*from.duration())))
	for {
		// To make a product anew, the command reads files that it did not before.
		found, err := s.round(ctx)
		if err != nil || !found {
			return &s.Products, err
		}
	}
}

// round tries the suspects of the latest good run, and reports whether it found anything.
func (s *search) round(ctx context.Context) (found bool, err error) {
	before := s.Afresh
	// A build tool leaves an intermediate file missing for as long as nothing needs it.
	for name := range s.unread {
		if before.Files.HasRead(name) {
			delete(s.unread, name)
			delete(s.tried, name)
		}
	}
	if leftovers := s.untried(Leftovers(s.Commit, before)); len(leftovers) > 0 {
		s.tried.add(leftovers...)
		run, err := s.try(ctx, leftovers)
		if err != nil {
			return false, err
		}
		// If the command cannot do without them, they are data that only look like its own files.
		if s.wentWell(run) {
			s.Leftovers = append(s.Leftovers, leftovers...)
			s.accept(run)
		}
	}
	for _, group := range s.groups(before) {
		if err := s.examine(ctx, s.untried(group), before); err != nil {
			return false, err
		}
	}
	return s.Afresh != before, nil
}

func (s *search) untried(names []string) []string {
	return where(names, func(name string) bool { return !s.tried[name] && (s.Kept == nil || !s.Kept(name)) })
}

// examine takes a group of files away, and then their folder.
func (s *search) examine(ctx context.Context, group []string, first *Run) error {
	if len(group) == 0 {
		return nil
	}
	if s.left <= 0 || time.Now().After(s.deadline) {
		s.tried.add(group...)
		s.Untried = append(s.Untried, where(group, first.mayHaveRead)...)
		return nil
	}
	run, err := s.tryBriefly(ctx, group)
	if err != nil {
		return err
	}
	back := s.cameBack(group, run)
	switch {
	case len(back) == len(group) && s.wentWell(run):
		s.tried.add(group...)
		s.found(run, back)
		return nil
	case len(back) > 0 && len(back) < len(group) && (s.wentWell(run) || isSeries(group)):
		s.tried.add(without(group, back)...)
		return s.examine(ctx, back, first)
	case len(back) == 0 && s.wentWell(run) && s.stoodInForWork(group, run):
		s.tried.add(group...)
		s.Leftovers = append(s.Leftovers, group...)
		s.accept(run)
		return nil
	case len(group) > 1 && !s.wentWell(run) && !isSeries(group):
		// One that the command needs may have kept it from making the others.
		for _, part := range splitBySeries(group) {
			if err := s.examine(ctx, s.untried(part), first); err != nil {
				return err
			}
		}
		return nil
	}
	s.tried.add(group...)
	s.noteUnproven(group, run, first)
	return s.examineFolder(ctx, group, first)
}

var (
	// savedByProgram is a file in which a program keeps objects of its own, and settingsName one that people fill in.
	savedByProgram = lazyregexp.New(`(?i)\.(?:pkl|pickle|joblib|rds|rda|rdata|npz|npy|mat|json|zip|tar|tgz|pt|h5|parquet|feather|arrow|fst|qs)(?:\.\w+)?$`)
	settingsName   = lazyregexp.New(`(?i)conf|param|setting|option|exclu|label|mapping`)
)

// stoodInForWork reports whether some saved files took the place of a computation: without them the command read other data,
// and still made all that it made with them, but otherwise. Which of the two the authors meant cannot be seen.
func (s *search) stoodInForWork(group []string, without *Run) bool {
	with := s.Afresh
	isSaved := func(name string) bool {
		isOriginal := func(other string) bool {
			return other != name && stemOf(other) == stemOf(name) && !with.Files.HasRead(other)
		}
		// Among the data, a person may have written JSON, and a listing may give one of many parts.
		mayBeData := InDataFolder(name) && (path.Ext(name) == ".json" || wasListed(with, path.Dir(name))) && !slices.ContainsFunc(without.Files.Read, isOriginal)
		return with.Files.HasRead(name) && !settingsName().MatchString(baseOf(name)) && (cacheWord().MatchString(name) || savedByProgram().MatchString(name) && !mayBeData)
	}
	if !without.Files.Whole() || len(where(group, isSaved)) < len(group) || !slices.ContainsFunc(without.Files.Read, s.Commit.MayBeData) {
		return false
	}
	published := where(slices.Sorted(maps.Keys(with.Outputs)), s.Commit.Has)
	// A second stored copy may give the same again.
	readMore := slices.ContainsFunc(without.Files.Read, func(name string) bool { return s.Commit.MayBeData(name) && !with.Files.HasRead(name) })
	return len(published) > 0 && len(where(published, without.Made)) == len(published) &&
		(readMore || slices.ContainsFunc(published, func(name string) bool { return without.Outputs[name].SHA256 != with.Outputs[name].SHA256 }))
}

// examineFolder serves a script that asks only whether its folder of results is there.
func (s *search) examineFolder(ctx context.Context, group []string, first *Run) error {
	folder := path.Dir(group[0])
	inside := s.Commit.Below(folder)
	mustStay := func(name string) bool {
		return s.Commit.IsScript(name) || first.Files.HasWritten(name) || s.Kept != nil && s.Kept(name)
	}
	if folder == "." || s.tried[folder] || s.left <= 0 || first.Processes.Whole() && !first.Lineage().asked[folder] || slices.ContainsFunc(inside, mustStay) {
		return nil
	}
	s.tried[folder] = true
	run, err := s.try(ctx, []string{folder})
	if err != nil {
		return err
	}
	if back := s.cameBack(inside, run); s.wentWell(run) && len(back) > 0 && !slices.ContainsFunc(without(inside, back), func(name string) bool {
		return first.Files.HasRead(name) && s.Commit.MayBeData(name)
	}) {
		s.tried.add(inside...)
		s.Folders = append(s.Folders, folder)
		s.found(run, back)
	}
	return nil
}

func (s *search) trialWithout(names []string) Trial {
	return s.base.Without(names...).For("without " + excerpt.List(names, 3) + ", to see whether the command makes that itself")
}

func (s *search) try(ctx context.Context, names []string) (*Run, error) {
	return s.run(ctx, s.trialWithout(names))
}

// tryBriefly first runs only the steps that use some files. Most are data, and then the first of those steps soon fails for want of one.
func (s *search) tryBriefly(ctx context.Context, names []string) (*Run, error) {
	whole := s.trialWithout(names)
	part := s.Afresh.partOf(whole, touchesAny(names))
	run, err := s.run(ctx, part)
	if err != nil || len(part.Steps) == len(whole.Steps) {
		return run, err
	}
	wanted := func(step *Run) bool {
		return step.Failure != nil && slices.ContainsFunc(MissedPaths(step), setOf(names...).has)
	}
	if !slices.ContainsFunc(names, run.Made) && slices.ContainsFunc(run.EachStep(), wanted) {
		return run, nil
	}
	s.left++
	return s.run(ctx, whole)
}

func (s *search) run(ctx context.Context, trial Trial) (*Run, error) {
	s.left--
	run, err := s.Runner.Run(ctx, trial)
	if err == nil {
		s.Runs = append(s.Runs, run)
	}
	return run, err
}

// cameBack leaves out an empty file in place of a full one, as opening a missing database makes, and a file whose maker failed.
func (s *search) cameBack(names []string, run *Run) []string {
	obstacles := ObstaclesOf(s.Commit, run)
	return where(names, func(name string) bool {
		made, ok := run.Outputs[name]
		return ok && (made.Size > 0 || made.SHA256 == run.Replaced[name]) && obstacles.Failure(name) == nil && !s.isOnlyQueried(name, run)
	})
}

// wentWell reports whether a run failed no more than the latest good one.
func (s *search) wentWell(run *Run) bool {
	return (run.Failure == nil || s.Afresh.Failure != nil) && len(s.newFailures(run)) == 0 && len(run.Refused) <= len(s.Afresh.Refused)
}

func (s *search) newFailures(run *Run) []FailedScript {
	before := ObstaclesOf(s.Commit, s.Afresh).FailedScripts()
	return slices.DeleteFunc(ObstaclesOf(s.Commit, run).FailedScripts(), func(failed FailedScript) bool {
		return slices.ContainsFunc(before, func(old FailedScript) bool {
			return old.Script == failed.Script && old.Cause.Reason == failed.Cause.Reason
		})
	})
}

// found takes the files that came back, and any other stored file that the run wrote now that they were gone.
func (s *search) found(run *Run, back []string) {
	s.left++
	rewritten := s.untried(where(slices.Sorted(maps.Keys(run.Outputs)), func(name string) bool {
		return s.Commit.Has(name) && !s.Afresh.Files.HasWritten(name) && !run.Files.HasRead(name) && !slices.Contains(back, name)
	}))
	s.tried.add(rewritten...)
	s.Remade = slices.Concat(s.Remade, back, rewritten)
	s.accept(run)
	s.base = s.base.Without(rewritten...)
}

// isOnlyQueried knows a database that the command only reads, and sets up empty if it is not there.
func (s *search) isOnlyQueried(name string, run *Run) bool {
	op, opened := s.Afresh.Lineage().first[name]
	ancestry, _ := run.Lineage().Of(name)
	return opened && op == trace.Update && !s.Afresh.Files.HasWritten(name) && !slices.ContainsFunc(ancestry.Stored, s.Commit.MayBeData)
}

func (s *search) accept(run *Run) { s.Afresh, s.base = run, run.Trial }

// noteUnproven remembers files that the command set about making, and failed to for want of something on this machine.
func (s *search) noteUnproven(group []string, run, first *Run) {
	for _, failed := range s.newFailures(run) {
		if kind := failed.Cause.Kind; len(run.Refused) == 0 && (kind == obstacle.Package || kind == obstacle.Program) && !ranBefore(s.Commit, first, failed) {
			for _, name := range group {
				s.Unproven[name] = failed.Cause
			}
		}
	}
}

// ranBefore reports whether a script lacked the same thing in a run that it survived.
func ranBefore(commit *Commit, run *Run, failed FailedScript) bool {
	obstacles := ObstaclesOf(commit, run)
	for index := range obstacles.lineage.processes {
		if lack := obstacles.lackOf(index); lack != nil && lack.Subject == failed.Cause.Subject {
			return true
		}
	}
	return false
}

// groups lists the suspects of a run in the order of trying. Those in a group are taken away together.
func (s *search) groups(run *Run) (groups [][]string) {
	var unread, rewritten, read []string
	for _, name := range s.untried(setOf(slices.Concat(Suspects(s.Commit, run), s.Hints)...).sorted()) {
		switch {
		case run.Files.HasWritten(name):
			rewritten = append(rewritten, name)
		case run.mayHaveRead(name):
			read = append(read, name)
		default:
			unread = append(unread, name)
		}
	}
	s.unread.add(unread...)
	mentions := MentionsIn(s.Commit.CodeOf(run))
	likely := func(group []string) int {
		if slices.ContainsFunc(group, func(name string) bool { return mentions.Writes(name) || isToolsOwn(name) }) {
			return 0
		}
		return 1
	}
	groups = splitBySeries(read)
	slices.SortStableFunc(groups, func(a, b []string) int { return cmp.Compare(likely(a), likely(b)) })
	// What the command does not read, or writes anyway, is seldom its data. So those files first go all at once.
	return append([][]string{rewritten, unread}, groups...)
}

// seriesOf names the series that a file is one of: all in a tool's cache, or those of one shape.
func seriesOf(name string) string {
	if at := cacheFolder().FindStringIndex(name); at != nil {
		return name[:at[1]]
	}
	if top, _, nested := strings.Cut(name, "/"); nested && IsHidden(top) {
		return top
	}
	if cacheEntry().MatchString(name) {
		return ShapeOf(path.Dir(name)) + "/"
	}
	return ShapeOf(name)
}

func isSeries(names []string) bool { return len(splitBySeries(names)) == 1 }

// splitBySeries groups files. Where there are too many series to try, those of one folder and suffix go together.
func splitBySeries(names []string) (groups [][]string) {
	byFolder := func(name string) string { return path.Dir(name) + "/*" + path.Ext(name) }
	for _, key := range []func(string) string{seriesOf, byFolder} {
		place := map[string]int{}
		groups = nil
		for _, name := range names {
			if _, known := place[key(name)]; !known {
				place[key(name)], groups = len(groups), append(groups, nil)
			}
			groups[place[key(name)]] = append(groups[place[key(name)]], name)
		}
		if len(groups) <= mostRemovals {
			break
		}
	}
	return groups
}

func without(names, others []string) []string {
	taken := setOf(others...)
	return where(names, func(name string) bool { return !taken[name] })
}
