package verdict

import (
	"slices"

	"github.com/recheck/recheck/claim"
	"github.com/recheck/recheck/internal/files/claimpath"
)

// This file finds a stale cache that goes by the content of the data, and so is proof against fair file times.
// The claim's own run reads the stored result, and only the control's run computes one.

// MayBeStored lists the files of the checkout that the claim's own run read, and that a control's run treated as a cache.
// A pinned file is evidence by the author's word.
func MayBeStored(o *Observations, c *Control) (names []string) {
	if c.Declared.Mutate == nil || c.AfterCommand || !o.Command.Files.Whole() || !c.Changed.Files.Whole() {
		return nil
	}
	wroteMore := slices.ContainsFunc(c.Changed.Files.Written, func(name string) bool { return !o.Command.wrote(name) })
	likeCache := func(name string) bool {
		if o.Command.wrote(name) { // Loaded and saved in every run. So is a table that grows, and only a result tells them apart.
			return len(o.Claim.Results) > 0 && o.Claim.Replay == nil
		}
		return c.Changed.wrote(name) || wroteMore && !c.Changed.Files.HasOpened(name)
	}
	for _, name := range o.Command.Files.Read {
		if likeCache(name) && !isEvidence(o, name, []claim.Control{c.Declared}) {
			names = append(names, name)
		}
	}
	return names
}

// Overwritten lists the files that the claim's own run opened for writing and changed, with no other use before.
// A trace cannot tell an output that is replaced from a database that is updated, and keeps its old rows.
func Overwritten(o *Observations) (names []string) {
	if len(o.Claim.Results) == 0 || o.Claim.Replay != nil || !o.Command.Files.Whole() {
		return nil
	}
	for _, name := range o.Command.Files.Opened {
		_, read := slices.BinarySearch(o.Command.Files.Read, name)
		if !read && o.Command.wrote(name) && !isEvidence(o, name, o.Claim.Controls) {
			names = append(names, name)
		}
	}
	return names
}

// isEvidence reports whether a file is no stored result: it is pinned, made by setup, or mutated by one of some controls.
func isEvidence(o *Observations, name string, controls []claim.Control) bool {
	file, err := claimpath.Parse(name, claimpath.Checkout)
	isFile := func(text string) bool { return claimpath.Accepted(text) == file }
	return err != nil ||
		slices.ContainsFunc(o.Setup, func(step *Step) bool { return step.wrote(name) }) ||
		slices.ContainsFunc(o.Claim.Pins, func(p claim.Pin) bool { return isFile(p.Path) }) ||
		slices.ContainsFunc(controls, func(c claim.Control) bool { return c.Mutate != nil && isFile(c.Mutate.File) })
}

func (s *Step) wrote(name string) bool {
	if s.Files == nil {
		return false
	}
	_, found := slices.BinarySearch(s.Files.Written, name)
	return found
}

// judgeStored refuses a control if the unchanged command, once it must make those files itself, no longer upholds the claim.
func judgeStored(o *Observations, c *Control, j JudgedControl) JudgedControl {
	switch {
	case len(MayBeStored(o, c)) == 0:
		return j
	case c.Afresh == nil:
		return JudgedControl{Needs: AfreshRun}
	case len(c.Remade) == 0:
		return j
	case len(o.Claim.Results) > 0 && o.Claim.Replay == nil && !slices.ContainsFunc(c.Afresh.Results, Reading.Moved):
		return j // To open a missing database makes an empty one, and gives no result.
	}
	misses := JudgeClaim(o, ControlStep, c.Afresh).Misses
	if len(misses) == 0 && o.Claim.Replay != nil {
		if c.AfreshReplay == nil {
			return JudgedControl{Needs: AfreshReplay}
		}
		drifts, found := ReplayDrifts(c.Afresh, c.AfreshReplay)
		if j.Obstacle = found; drifts {
			misses = []string{"the replay differs"}
		}
	}
	if len(misses) == 0 {
		return j
	}
	return j.missing(staleCopy, someOf(c.Remade), misses[0])
}

const staleCopy = "the claim's own run read the stored %s, which is stale; once the unchanged command makes it anew: %s"

// judgeOverwritten refuses a control if a result rests on what an overwritten file held before.
// Those files get a run of their own: one may be a database of raw data, and a run that fails for want of it would hide a stale cache.
func judgeOverwritten(o *Observations, c *Control, j JudgedControl) JudgedControl {
	switch {
	case c.Declared.Mutate == nil || c.AfterCommand || len(Overwritten(o)) == 0:
		return j
	case o.WithoutOverwritten == nil:
		return JudgedControl{Needs: WithoutOverwrittenRun}
	case len(o.OverwrittenRemade) == 0 || !slices.ContainsFunc(o.WithoutOverwritten.Results, Reading.Moved):
		return j
	}
	if misses := JudgeClaim(o, ControlStep, o.WithoutOverwritten).Misses; len(misses) > 0 {
		return j.missing(staleCopy, someOf(o.OverwrittenRemade), misses[0])
	}
	return j
}
