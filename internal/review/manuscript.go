package review

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/recheck/recheck/internal/experiment"
	"github.com/recheck/recheck/internal/manifest"
	"github.com/recheck/recheck/internal/manuscript"
	"github.com/recheck/recheck/internal/review/assess"
	"github.com/recheck/recheck/internal/review/record"
	"github.com/recheck/recheck/internal/sandbox/trace"
	"github.com/recheck/recheck/internal/text/obstacle"
	"github.com/recheck/recheck/internal/text/plural"
)

// This file reads the paper itself, and holds its numbers against the run that counts.

// papers holds the papers that a review reads.
type papers struct {
	// named says that the reviewer gave them.
	named bool
	read  []*manuscript.Paper
	// unread says which could not be read, or not in full, each in a clause that can stand alone.
	unread []string
}

// openPapers reads the files of --paper, before anything is run. One that cannot be read does not keep the files from being reviewed.
func (r *reviewer) openPapers(ctx context.Context) (*papers, error) {
	p, seen := &papers{named: len(r.Papers) > 0}, map[string]bool{}
	for _, typed := range r.Papers {
		folder, name, err := r.locatePaper(typed)
		if err != nil {
			return nil, err
		}
		if file := filepath.Join(folder, name); !seen[file] {
			seen[file] = true
			p.add(ctx, folder, name, manuscript.Reader{Named: true})
		}
	}
	return p, ctx.Err()
}

// locatePaper returns the folder that a paper's included files must stay in, and its name there. That is the repository
// if it lies in that, and else its own folder. A name that is no file here may be that of a committed one.
func (r *reviewer) locatePaper(typed string) (folder, name string, err error) {
	file, err := filepath.EvalSymlinks(typed)
	if committed := filepath.ToSlash(filepath.Clean(typed)); errors.Is(err, fs.ErrNotExist) && r.paper.Has(committed) {
		return r.paper.Commit.Top, committed, nil
	}
	if info, _ := os.Stat(file); err != nil || !info.Mode().IsRegular() {
		return "", "", fmt.Errorf("--paper %s is no file, here or in the repository", typed)
	}
	if file, err = filepath.Abs(file); err != nil {
		return "", "", err
	}
	if top, err := filepath.EvalSymlinks(localPath(r.Source)); err == nil && localPath(r.Source) != "" {
		top, _ = filepath.Abs(top) // It has just worked for the file.
		if inside, err := filepath.Rel(top, file); err == nil && filepath.IsLocal(inside) {
			return top, filepath.ToSlash(inside), nil
		}
	}
	return filepath.Dir(file), filepath.Base(file), nil
}

func (p *papers) add(ctx context.Context, folder, name string, reader manuscript.Reader) {
	var paper *manuscript.Paper
	root, err := os.OpenRoot(folder)
	if err == nil {
		defer root.Close()
		reader.Folder = root.FS()
		paper, err = reader.Read(ctx, name)
	}
	if err != nil {
		p.unread = append(p.unread, fmt.Sprintf("the paper %s was not read: %v", name, err))
		return
	}
	p.read = append(p.read, paper)
	for _, why := range paper.Unread {
		p.unread = append(p.unread, fmt.Sprintf("a part of the paper %s was not read: %s", name, why))
	}
}

// paperEvidence is what was seen of the paper's numbers.
type paperEvidence struct {
	papers  papers
	tracing *manuscript.Tracing
	sources []*manuscript.Source
}

// traceNumbers traces the paper's numbers to what the run that counts made and printed, and sees whether that is steady.
func (x *examiner) traceNumbers(ctx context.Context, found *examination) (err error) {
	if found.tracing != nil {
		return nil
	}
	if x.papers != nil && x.papers.named {
		found.papers = *x.papers
	} else {
		for _, name := range manuscript.Find(x.commit, found.isMade) {
			found.papers.add(ctx, x.commit.Top, name, manuscript.Reader{IsCompared: found.isMade})
		}
	}
	var stored []string
	if slices.ContainsFunc(found.papers.read, func(p *manuscript.Paper) bool { return len(p.Numbers()) > 0 }) {
		x.status("tracing the paper's numbers")
		stored = found.storedInputs(x.commit)
		found.sources = found.sourcesBeside(ctx, stored)
	}
	if found.tracing, err = manuscript.Trace(ctx, found.papers.read, found.sources, manuscript.CopiesOf(stored)); err != nil || found.survey == nil {
		return err
	}
	x.doubtNumbers(found)
	return x.steadyNumbers(ctx, found)
}

// isMade reports whether a committed file is one that the command makes, or should.
func (e *examination) isMade(name string) bool {
	role := e.account.Roles[name]
	return e.counts.Made(name) || role == experiment.Result || role == experiment.Product
}

// storedInputs lists the paths of the committed files from which the run may have copied.
func (e *examination) storedInputs(commit *experiment.Commit) (paths []string) {
	for _, name := range commit.Names {
		switch files := e.counts.Files; {
		case e.survey == nil && e.account.Roles[name] != experiment.Data:
		case e.survey != nil && files.Whole() && !files.HasOpened(name):
		case e.survey != nil && slices.Contains(e.survey.Removed, name), e.isMade(name):
		default:
			paths = append(paths, commit.Path(name))
		}
	}
	return paths
}

// sourcesBeside lists what the run made and printed, and did not copy from some stored files.
func (e *examination) sourcesBeside(ctx context.Context, stored []string) []*manuscript.Source {
	return slices.DeleteFunc(manuscript.SourcesOf(e.counts), func(s *manuscript.Source) bool { return e.isNoSource(ctx, s, stored) })
}

// tolerance returns the reviewer's. Either is 0 if it is not given.
func (x *examiner) tolerance() (abs, rel float64) {
	abs, _ = strconv.ParseFloat(x.abs, 64)
	rel, _ = strconv.ParseFloat(x.rel, 64)
	return abs, rel
}

// isNoSource knows a file that is a copy of a stored one, and one that was typeset from the paper.
func (e *examination) isNoSource(ctx context.Context, s *manuscript.Source, stored []string) bool {
	if s.Step > 0 {
		return false
	}
	if kind := experiment.KindOf(s.Name); e.survey != nil && (kind == experiment.Document || kind == experiment.Log || kind == experiment.Source || kind == experiment.Support) {
		ancestry, known := e.counts.Lineage().Of(s.Name)
		for _, p := range e.papers.read {
			if slices.Contains(ancestry.Stored, p.Name) || !known && e.counts.Files.HasRead(p.Name) {
				return true
			}
		}
	}
	return slices.ContainsFunc(stored, func(path string) bool {
		if experiment.SizeOf(path) != s.Version.Size {
			return false
		}
		v, err := experiment.Measure(ctx, s.Name, path)
		return err == nil && v.SHA256 == s.Version.SHA256
	})
}

// lineageName is the name under which the trace knows a source.
func lineageName(s *manuscript.Source) string {
	if s.Step > 0 {
		return trace.Stdout
	}
	return s.Name
}

// doubtNumbers takes back a trace that rests on a failure, and a mismatch that the reviewer's tolerance admits.
func (x *examiner) doubtNumbers(found *examination) {
	if len(found.tracing.Numbers()) == 0 {
		return
	}
	obstacles := experiment.ObstaclesOf(x.commit, found.counts)
	failures := map[*manuscript.Source]*obstacle.Error{}
	for _, n := range found.tracing.Of(manuscript.Traced) {
		s := n.Found.Source
		if _, known := failures[s]; !known {
			failures[s] = cmp.Or(found.stepFailure(s), x.failureBehind(found, obstacles, s), found.unprovenProduct(lineageName(s)), found.doubtfulData(lineageName(s)))
		}
		if failures[s] != nil {
			n.Doubt("a value agrees, but " + failures[s].Reason)
		}
	}
	abs, rel := x.tolerance()
	for _, n := range found.tracing.Of(manuscript.Mismatch) {
		s, name := n.Found.Source, lineageName(n.Found.Source)
		inTheWay := cmp.Or(found.seen.Unfinished, found.stepFailure(s), obstacles.Hindrance(name), found.survey.Doubt(x.commit, name),
			found.unprovenProduct(name), x.leftToFailedScript(found, name))
		if x.guessed != nil {
			inTheWay = cmp.Or(inTheWay, x.guessed(found.counts, name))
		}
		switch {
		case abs+rel > 0 && n.IsWithin(abs, rel):
			n.Doubt("its source has other digits, within the reviewer's tolerance")
		case inTheWay != nil:
			n.Detail = inTheWay.Reason
		}
	}
}

// failureBehind tells of a process that a source depends on, if one failed. What a step printed
// depends on its own processes and on the files that it read, and not on what other steps printed.
func (x *examiner) failureBehind(found *examination, obstacles *experiment.Obstacles, s *manuscript.Source) *obstacle.Error {
	if s.Step == 0 || len(found.counts.Steps) == 0 {
		return obstacles.Failure(lineageName(s))
	}
	step := found.counts.Steps[s.Step-1]
	failure := experiment.ObstaclesOf(x.commit, step).Failure(trace.Stdout)
	ancestry, _ := step.Lineage().Of(trace.Stdout)
	for _, name := range slices.Concat(ancestry.Stored, ancestry.Made) {
		failure = cmp.Or(failure, obstacles.Failure(name), x.leftToFailedScript(found, name))
	}
	return failure
}

// stepFailure tells of the step that printed a source, if that failed.
func (e *examination) stepFailure(s *manuscript.Source) *obstacle.Error {
	if s.Step == 0 || e.counts.EachStep()[s.Step-1].Failure == nil {
		return nil
	}
	failure := e.counts.EachStep()[s.Step-1].Failure
	return obstacle.Of(failure.Kind, failure.Subject, "the command "+failure.Reason, "")
}

// steadyNumbers needs no further run if the survey's two agree, unless an author is about to be contradicted.
func (x *examiner) steadyNumbers(ctx context.Context, found *examination) error {
	t := found.tracing
	mismatches := len(t.Of(manuscript.Mismatch))
	if mismatches+len(t.Of(manuscript.Traced)) == 0 || !found.finished() {
		return nil
	}
	if first := found.survey.First; mismatches == 0 && first != found.counts && first.Failure == nil {
		steady, err := t.IsSteadyIn(ctx, manuscript.SourcesOf(first))
		if err != nil || steady {
			return cmp.Or(err, t.Steady(ctx, manuscript.SourcesOf(first)))
		}
	}
	repeats := &experiment.Repeats{Runner: x.runner, Comparer: x.comparer, Store: x.store, Runs: []*experiment.Run{found.counts}}
	again := repeats.Again
	if mismatches > 0 {
		again = repeats.Often
	}
	if err := again(ctx); err != nil {
		return err
	}
	var others [][]*manuscript.Source
	for _, run := range repeats.Runs[1:] {
		others = append(others, manuscript.SourcesOf(run))
	}
	if repeats.Failed != nil {
		others = append(others, nil)
	}
	return t.Steady(ctx, others...)
}

func (e *examination) hasResultFiles() bool {
	return slices.ContainsFunc(e.results, func(r *result) bool { return assess.Classify(&r.Evidence).Class != record.New })
}

// readPaper counts the paper's numbers for the verdict.
func (x *examiner) readPaper(ctx context.Context, found *examination) error {
	if err := x.traceNumbers(ctx, found); err != nil {
		return err
	}
	seen := &found.seen.Paper
	if found.papers.named && len(found.papers.unread) > 0 {
		seen.Unread = found.papers.unread[0]
	}
	for _, n := range found.tracing.Numbers() {
		switch {
		case n.Class == manuscript.Traced:
			seen.Traced++
		case n.Class == manuscript.Mismatch && n.Steady && n.Detail == "":
			seen.Contradicted++
		case n.Class == manuscript.Mismatch:
			n.Detail = cmp.Or(n.Detail, "its source was not seen to be steady")
			seen.Doubtful++
		case found.papers.named:
			seen.UntracedNamed++
			fallthrough
		default:
			seen.Untraced++
		}
	}
	if i := slices.IndexFunc(found.tracing.Papers, isAstray); i >= 0 {
		seen.Astray = found.tracing.Papers[i].Name
	}
	return nil
}

// isAstray reports whether a manuscript has several findings, and the run gives none of them. Its tables are audited.
func isAstray(p *manuscript.Paper) bool {
	const several = 3
	numbers := slices.DeleteFunc(p.Numbers(), func(n *manuscript.Number) bool {
		return !n.IsListed() || n.Passage.IsTable && n.Class == manuscript.Untraced
	})
	return !experiment.IsReadme(p.Name) && len(numbers) >= several && !slices.ContainsFunc(numbers, func(n *manuscript.Number) bool { return n.Class != manuscript.Untraced })
}

// claimNumbers gives the dossier's claim the paper's numbers as its results, and words those that it leaves out.
// A claim without a replay also gets the control that it needs, if a change that it can declare moved one of them.
func (r *reviewer) claimNumbers(m *manifest.Manifest, found *examination, hasReplay bool) (left string) {
	var committed fs.FS
	if !found.papers.named {
		committed = os.DirFS(r.paper.Commit.Top)
	}
	claimed, _ := found.tracing.Results(found.sources, committed)
	for _, c := range claimed {
		// A result's file is removed before the command, which must not need it.
		if !c.Steady || c.Class == manuscript.Mismatch && c.Detail != "" || found.counts.Files.HasRead(c.Result.From) {
			continue
		}
		m.Results = append(m.Results, c.Result)
		for _, purpose := range c.PartedIn {
			if change, ok := found.seen.Movement.Declared[purpose]; ok && !hasReplay && m.Control == nil {
				m.Control = &manifest.Control{Description: "In a run " + purpose + ", a number differs.", Mutate: manifest.MutateOf(change), Expect: manifest.Expect{Results: "DRIFT"}}
			}
		}
	}
	if count := len(found.tracing.Numbers()) - len(m.Results); count > 0 {
		return plural.Count(count, "number") + " of the paper, without a source that a claim can name. "
	}
	return ""
}
