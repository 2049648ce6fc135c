package experiment

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/recheck/recheck/claim"
	"github.com/recheck/recheck/compare"
	"github.com/recheck/recheck/internal/experiment/mutation"
	"github.com/recheck/recheck/internal/files/tree"
	"github.com/recheck/recheck/internal/text/lazyregexp"
	"github.com/recheck/recheck/internal/text/plural"
	"github.com/recheck/recheck/policy"
)

// This file changes the data, and sees which results move. That shows that a check could have failed.

// A Change is one change to one file of data.
type Change struct {
	File string
	mutation.Change
}

// Edit returns what makes the change in a trial.
func (c Change) Edit() Edit { return Edit{File: c.File, Rewrite: c.Apply} }

// Trial returns the one that makes the change alone.
func (c Change) Trial() Trial { return Trial{Edits: []Edit{c.Edit()}} }

// ChangesTo lists up to limit changes to each file, the most telling first. Clues is text in which the columns that
// matter may be named. Unchangeable says why a file offers none.
func ChangesTo(ctx context.Context, names []string, locate func(string) (string, error), clues string, limit int) (byFile [][]Change, unchangeable map[string]error, err error) {
	unchangeable = map[string]error{}
	for _, name := range names {
		path, err := locate(name)
		if err := cmp.Or(ctx.Err(), err); err != nil {
			return nil, nil, err
		}
		file, err := mutation.Open(path)
		if err != nil {
			unchangeable[name] = err
			continue
		}
		var changes []Change
		for _, change := range file.Candidates(clues, limit) {
			changes = append(changes, Change{name, change})
		}
		if len(changes) > 0 {
			byFile = append(byFile, changes)
		}
	}
	return byFile, unchangeable, nil
}

// InTurn takes a change from each file in turn, so that one which plays no part does not use up a search.
func InTurn(byFile [][]Change) (changes []Change) {
	for rank, more := 0, true; more; rank++ {
		more = false
		for _, own := range byFile {
			if rank < len(own) {
				changes, more = append(changes, own[rank]), true
			}
		}
	}
	return changes
}

// A Watched is a steady result, which may move.
type Watched struct {
	Expected
	// Policy is the one under which honest runs agree.
	Policy *policy.Policy
	// Vouches says that its moving shows a finding to depend on the data. That of a cleaned copy of the data does not.
	Vouches bool
}

// Values are single results, such as the numbers of a paper, which their owner looks for in each changed run.
type Values interface {
	// See reports whether one that vouches has moved. Failed knows the outputs that are no evidence in that run.
	See(ctx context.Context, run *Run, failed func(name string) bool) (moved bool, err error)
	MayStillMove() bool
}

// A Sensitivity is the question of which results move with which data.
type Sensitivity struct {
	Runner   Runner
	Comparer *Comparer
	Store    Store
	Commit   *Commit
	// Honest is the run that counts, and Data lists the given files that it read.
	Honest  *Run
	Data    []string
	Watched []Watched
	// Values may be nil.
	Values Values
	// Brief says that one changed run will do, since the verdict does not hang on the answer.
	Brief bool
}

// Movement is the answer.
type Movement struct {
	// Moved is true for a result that moved. It is false for one that was made again from changed data that reach
	// it, and stayed. It has no entry for any other.
	Moved map[string]bool
	// Shown says that a result which vouches has moved.
	Shown bool
	// Idle is a result with numbers that was the same from the first half of its data and from their end, or "".
	Idle string
	// Changeable says that some value could be changed, and Finished counts the changed runs that ended well.
	Changeable bool
	Finished   int
	// Thorough says that every change to all the data at once was tried.
	Thorough bool
	// Control is the first change that showed it, if a manifest can declare that. What continues "with".
	Control *claim.Mutation
	What    string
	// Declared holds each change that a manifest can declare, by the purpose of its run.
	Declared map[string]claim.Mutation

	// Runs holds the changed runs that ended well.
	Runs []*Run

	// tried counts the changed runs.
	tried int
}

// A dataChange is one way to alter the data, for one run.
type dataChange struct {
	// what continues "with".
	what  string
	edits []Edit
	// single is set for the change of one value.
	single *Change
	// halves says that it drops half of each file.
	halves bool
}

// slowRun is the time past which one result that moved is enough.
const slowRun = time.Minute

// Measure first changes all the files at once, which takes few runs: one value in each, then another, then half of each.
// If the command bears none of that, as when it checks its main data, it changes the largest files one at a time,
// and then the columns of the largest, first those that the code names.
func (s Sensitivity) Measure(ctx context.Context) (*Movement, error) {
	together, alone, err := s.plan(ctx)
	if err != nil {
		return nil, err
	}
	m := &Movement{Moved: map[string]bool{}, Declared: map[string]claim.Mutation{}, Changeable: len(together) > 0}
	stayed := map[stay]bool{}
	for i, change := range slices.Concat(together, alone) {
		if s.isSettled(m, i >= len(together)) {
			break
		}
		if err := s.try(ctx, change, m, stayed); err != nil {
			return nil, err
		}
	}
	m.Thorough = m.tried >= len(together)
	for one := range stayed {
		if !m.Moved[one.name] && m.Thorough {
			m.Moved[one.name] = false
		}
	}
	if m.Shown && !s.Brief {
		err = s.findIdle(ctx, together, m, stayed)
	}
	return m, err
}

// isSettled reports whether another changed run is worth its time.
func (s Sensitivity) isSettled(m *Movement, alone bool) bool {
	mayStillMove := func(w Watched) bool { return !m.Moved[w.Name] && len(s.reaching(w)) > 0 }
	switch {
	case s.Brief:
		return m.Finished > 0 || alone
	case !m.Shown:
		return false
	}
	return alone || s.Honest.duration() > slowRun || !slices.ContainsFunc(s.Watched, mayStillMove) && (s.Values == nil || !s.Values.MayStillMove())
}

// reaching lists the data that went into a result. Without a lineage, all may have.
func (s Sensitivity) reaching(w Watched) []string {
	if ancestry, known := s.Honest.Lineage().Of(w.MadeAs); known {
		return where(ancestry.Stored, func(name string) bool {
			_, isData := slices.BinarySearch(s.Data, name)
			return isData
		})
	}
	return s.Data
}

// trialWith returns the honest trial with some edits. What continues "with".
func (s Sensitivity) trialWith(what string, edits ...Edit) Trial {
	const leastWait, factor = time.Minute, 10
	trial := s.Honest.Trial.For("with " + what)
	trial.Edits, trial.Timeout = slices.Concat(trial.Edits, edits), leastWait+factor*s.Honest.duration()
	return trial
}

// onlyReached returns a trial without the steps that no data reach, and the results that it still makes.
func (s Sensitivity) onlyReached(trial Trial, open []Watched) (Trial, []Watched) {
	reached := slices.DeleteFunc(slices.Clone(open), func(w Watched) bool { return len(s.reaching(w)) == 0 })
	var names []string
	for _, w := range reached {
		names = append(names, w.MadeAs)
	}
	if part := s.Honest.partOf(trial, writesAny(names)); len(part.Steps) < len(trial.Steps) {
		return part, reached
	}
	return trial, open
}

// try learns nothing from a run that failed, nor from a file whose maker did, since that may have left anything.
func (s Sensitivity) try(ctx context.Context, change dataChange, m *Movement, stayed map[stay]bool) error {
	change, err := s.withChecksums(change)
	if err != nil {
		return err
	}
	trial := s.trialWith(change.what, change.edits...)
	open := slices.DeleteFunc(slices.Clone(s.Watched), func(w Watched) bool { return m.Moved[w.Name] })
	// A lineage may miss how data reach a result. So if the first change has shown nothing, all steps run.
	if m.tried++; (m.Shown || m.tried == 1) && (s.Values == nil || !s.Values.MayStillMove()) {
		trial, open = s.onlyReached(trial, open)
	}
	run, err := s.Runner.Run(ctx, trial)
	if err != nil || run.Failure != nil {
		return err
	}
	m.Runs = append(m.Runs, run)
	changed := set{}
	for _, edit := range change.edits {
		changed[edit.File] = true
	}
	obstacles, shown, whole := ObstaclesOf(s.Commit, run), false, true
	for _, w := range open {
		moved, made, err := s.hasMoved(ctx, w, run)
		switch reaching := s.reaching(w); {
		case err != nil:
			return err
		case !made || obstacles.Failure(w.MadeAs) != nil:
			whole = false
		case moved:
			m.Moved[w.Name], shown = true, shown || w.Vouches
		case len(reaching) > 0 && len(where(reaching, func(name string) bool { return changed[name] })) == len(reaching):
			stayed[stay{w.Name, change.halves}] = true
		}
	}
	m.note(change, trial.Purpose, shown)
	if s.Values != nil && len(trial.Steps) == len(s.Honest.Trial.Steps) {
		moved, err := s.Values.See(ctx, run, func(name string) bool { return obstacles.Failure(name) != nil })
		if err != nil {
			return err
		}
		m.Shown = m.Shown || moved
	}
	if whole || m.Shown {
		m.Finished++
	}
	return nil
}

// note keeps a change that was tried. Shown says that it moved a file which vouches.
func (m *Movement) note(change dataChange, purpose string, shown bool) {
	if m.Shown = m.Shown || shown; change.single == nil {
		return
	}
	declared, err := change.single.Mutation(change.single.File)
	if err != nil {
		return
	}
	if m.Declared[purpose] = declared; shown && m.Control == nil {
		m.Control, m.What = &declared, change.what
	}
}

func (s Sensitivity) hasMoved(ctx context.Context, w Watched, run *Run) (moved, made bool, err error) {
	before, _, err := s.Store.VersionIn(ctx, s.Honest, w.Expected)
	if err != nil {
		return false, false, err
	}
	after, made, err := s.Store.VersionIn(ctx, run, w.Expected)
	// A result that comes out empty was not worked out.
	if made = made && (after.Size > 0 || before.Size == 0); err != nil || !made || after == before {
		return false, made, err
	}
	report, err := s.Comparer.Runs(ctx, before, after, w.Policy)
	return err == nil && MovesFinding(report), true, ctx.Err()
}

var digest = lazyregexp.New(`(?i)[0-9a-f…]{16,}|\b[0-9a-f]*[a-f][0-9a-f]*\d[0-9a-f]*\b`)

// digestName is the place of a digest, which may be written in decimal digits.
var digestName = lazyregexp.New(`(?i)cksum|checksum|\bcrc|adler32`)

// MovesFinding reports whether two runs differ in more than digests, which move with any byte of the data.
func MovesFinding(report *compare.Report) bool {
	withoutDigests := func(text string) string {
		return digest().ReplaceAllStringFunc(text, func(word string) string {
			// A number has no letter but the e of its exponent.
			if len(word) < 8 || !bytes.ContainsAny([]byte(word), "abcdfABCDF") {
				return word
			}
			return "#"
		})
	}
	return report.Verdict == compare.Drift && (report.Omitted > 0 || slices.ContainsFunc(report.Findings, func(f compare.Finding) bool {
		// A document's picture is compared by its digest.
		return f.Follows == "" && !digestName().MatchString(f.At) && (f.Reference == f.Candidate || strings.HasSuffix(f.At, ".picture") || withoutDigests(f.Reference) != withoutDigests(f.Candidate))
	}))
}

// plan lists the changes to all files at once, from the smallest to the largest, and those to one file at a time.
func (s Sensitivity) plan(ctx context.Context) (together, alone []dataChange, err error) {
	const mostAlone, choices = 4, 2
	locate := func(name string) (string, error) { return s.Commit.Path(name), nil }
	clues := s.Commit.CodeOf(s.Honest) + s.Honest.Stdout
	byFile, _, err := ChangesTo(ctx, s.Data, locate, clues, choices)
	if err != nil {
		return nil, nil, err
	}
	sizes := map[string]int64{}
	for _, changes := range byFile {
		sizes[changes[0].File] = SizeOf(s.Commit.Path(changes[0].File))
	}
	slices.SortStableFunc(byFile, func(a, b []Change) int { return cmp.Compare(sizes[b[0].File], sizes[a[0].File]) })
	var small, other, halved []dataChange
	for _, changes := range byFile {
		name := changes[0].File
		small, other = append(small, valueChange(changes[0])), append(other, valueChange(changes[len(changes)-1]))
		if compression, _ := tree.CompressionOf(name); compression == tree.Uncompressed && canBeHalved(s.Commit.Path(name)) {
			halved = append(halved, dataChange{what: "the second half of " + name + " dropped", edits: []Edit{{name, dropSecondHalf(sizes[name])}}, halves: true})
		}
	}
	together = slices.Concat(
		atOnce(small, "a value changed in each of %s"), atOnce(other, "another value changed in each of %s"), atOnce(halved, "the second half dropped from each of %s"))
	if len(small) > 1 {
		alone = small[:min(len(small), mostAlone)]
	}
	if len(byFile) > 0 && s.Honest.duration() <= slowRun {
		for _, change := range byFile[0][0].OthersIn(clues, mostAlone) {
			alone = append(alone, valueChange(Change{byFile[0][0].File, change}))
		}
	}
	return together, alone, nil
}

// atOnce returns one change that makes all of some, or none if there are none.
func atOnce(changes []dataChange, what string) []dataChange {
	if len(changes) <= 1 {
		return changes
	}
	all := dataChange{what: fmt.Sprintf(what, plural.Count(len(changes), "file")), halves: changes[0].halves}
	for _, change := range changes {
		all.edits = append(all.edits, change.edits...)
	}
	return []dataChange{all}
}

func valueChange(change Change) dataChange {
	return dataChange{what: fmt.Sprintf("%s changed (%s)", change.File, change.Change), edits: []Edit{change.Edit()}, single: &change}
}
