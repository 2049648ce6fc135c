package experiment

import (
	"bytes"
	"context"
	"maps"
	"path"
	"slices"

	"github.com/recheck/recheck/internal/format/ipynb"
	"github.com/recheck/recheck/internal/sandbox/trace"
	"github.com/recheck/recheck/internal/text/obstacle"
)

// A Survey finds out what a command does with a commit about which nothing is declared.
type Survey struct {
	Runner Runner
	Commit *Commit
	Steps  []Step
	// Named lists the files that are results by someone's word, and Given those that are none.
	Named, Given []string
}

// Surveyed is what a survey found.
type Surveyed struct {
	*Account
	// First is the run that found the results. Counts is the run that began without any result, product or leftover.
	First, Counts *Run
	Products      *Products
	// Removed lists the files and folders that Counts began without.
	Removed []string
	// Unforced says that a build tool could not be told to make everything, since it then tried to download.
	Unforced bool
	// Failed lists the scripts that failed in either run, whatever the command's exit code.
	Failed []FailedScript

	// predicted lists the results that First began without, beside the named ones.
	predicted []string
}

// Begin makes the run that finds the results. It starts without the predicted ones, and then counts only if it Stands.
func (s Survey) Begin(ctx context.Context, predicted []string) (*Surveyed, error) {
	found := &Surveyed{predicted: predicted}
	return found, s.findWritten(ctx, found, s.base().Without(predicted...))
}

func (s Survey) base() Trial { return Trial{Steps: s.Steps, WithoutHistory: true}.Without(s.Named...) }

// Finish makes the run without the results, unless the first was one, and one more for each group of files that may be products.
func (s Survey) Finish(ctx context.Context, found *Surveyed) (*Surveyed, error) {
	written, err := s.runWithoutResults(ctx, found, s.base())
	if err != nil {
		return nil, err
	}
	found.Products = &Products{Afresh: found.Counts}
	if found.Counts.Failure == nil {
		kept := setOf(slices.Concat(s.Named, s.Given, written)...)
		search := ProductSearch{Runner: s.Runner, Commit: s.Commit, Kept: func(name string) bool { return kept[name] }}
		found.Products, err = search.Find(ctx, found.Counts)
		if err != nil {
			return nil, err
		}
		found.Counts = found.Products.Afresh
	}
	found.Removed = setOf(slices.Concat(s.Named, written, found.Products.Removed())...).sorted()
	found.Account = Assign(s.Commit, s.usage(found, written))
	found.Failed = s.failedScripts(found)
	return found, nil
}

// findWritten keeps a build tool from taking a committed result as up to date: the code is newer than every other file,
// and make and Snakemake are told to make everything. If that fails, as when a rule downloads what is committed, it leaves the last out.
func (s Survey) findWritten(ctx context.Context, found *Surveyed, base Trial) (err error) {
	base.Purpose, base.Newest = "to find the results", s.Commit.Scripts()
	forced := base
	forced.Env = map[string]string{"MAKEFLAGS": "kB"}
	forced.Steps = slices.Clone(s.Steps)
	for i, step := range s.Steps {
		if path.Base(step.Command[0]) == "snakemake" {
			forced.Steps[i].Command = slices.Insert(slices.Clone(step.Command), 1, "--forceall", "--keep-going")
		}
	}
	found.First, err = s.Runner.Run(ctx, forced)
	if err != nil || len(found.First.Refused) == 0 || !s.wasForced(found.First) ||
		found.First.Failure == nil && len(ObstaclesOf(s.Commit, found.First).FailedScripts()) == 0 {
		return err
	}
	found.Unforced = true
	found.First, err = s.Runner.Run(ctx, base.For("to find the results, with the code made newest"))
	return err
}

// wasForced reports whether a build tool had a part in a run, or may have.
func (s Survey) wasForced(run *Run) bool {
	return !run.Processes.Whole() || slices.ContainsFunc(run.Processes.All, func(p trace.Process) bool { return runsOneOf(&p, buildTools) })
}

// runWithoutResults runs the command until it has started without every committed file that it replaces, and returns those.
func (s Survey) runWithoutResults(ctx context.Context, found *Surveyed, base Trial) ([]string, error) {
	const mostRuns = 4
	written := setOf(s.replacedBy(found.First)...)
	found.Counts = found.First
	for n, again := 0, len(written) > len(found.predicted) || s.wasForced(found.First); again; n++ {
		run, err := s.Runner.Run(ctx, base.Without(written.sorted()...).For("without the published results"))
		if err != nil {
			return nil, err
		}
		more := where(s.replacedBy(run), func(name string) bool { return !written[name] })
		found.Counts, again = run, len(more) > 0 && n+1 < mostRuns
		written.add(more...)
	}
	return written.sorted(), nil
}

// replacedBy lists the committed files that a run wrote or removed, but for those whose old content it may have needed. A flag has none.
func (s Survey) replacedBy(run *Run) []string {
	names := slices.Collect(maps.Keys(run.Outputs))
	if run.Files != nil {
		names = append(names, run.Files.Removed...)
	}
	named := setOf(slices.Concat(s.Named, s.Given)...)
	return where(names, func(name string) bool {
		// Without the trace by process, every output that was there looks like a database. To try them all together would show no more.
		updated := run.Files.HasRead(name) || run.Processes.Whole() && run.MayUpdate(name) && SizeOf(s.Commit.Path(name)) > 0
		return s.Commit.Has(name) && !named[name] && (ipynb.IsNotebook(name) || !updated)
	})
}

func (s Survey) usage(found *Surveyed, written []string) Usage {
	run, gone := found.Counts, setOf(found.Removed...)
	lineage := run.Lineage()
	u := Usage{
		Named: s.Named, Given: s.Given, Written: written, Products: found.Products.Remade, Leftovers: found.Products.Leftovers,
		Made: slices.Sorted(maps.Keys(run.Outputs)), Consumed: lineage.consumed.sorted(), Ran: s.Commit.CodeOf(run), Run: run,
	}
	for _, step := range run.EachStep() {
		for _, stream := range step.Printed {
			u.Printed += string(StartOf(stream.Path(), 1<<20))
		}
	}
	for _, name := range s.Commit.Names {
		switch ancestry, _ := lineage.Of(name); {
		case gone[name]:
			// What was read before the run that counts is a product even if nothing reads its new version.
			if found.First.Files.HasRead(name) && !found.First.Made(name) {
				u.Consumed = append(u.Consumed, name)
			}
		case run.Made(name) && run.Processes.Whole() && !slices.Contains(ancestry.Stored, name):
			// The command needs it before the step that makes it, so it had to stay. It is compared all the same.
			u.Written, u.Consumed = append(u.Written, name), append(u.Consumed, name)
		case run.Made(name) && isManuscript(name) && !s.Commit.IsScript(name):
			// The command fills in a part of it, as of a README, so it had to stay too.
			u.Written = append(u.Written, name)
		case run.mayHaveRead(name), run.Made(name):
			u.Read = append(u.Read, name)
		case lineage.asked[name]:
			u.Asked = append(u.Asked, name)
		}
	}
	return u
}

// failedScripts does not forget a script that failed when a build tool was made to run it, and that the tool then took as done.
func (s Survey) failedScripts(found *Surveyed) []FailedScript {
	counts := ObstaclesOf(s.Commit, found.Counts)
	failed := counts.FailedScripts()
	if found.First == found.Counts {
		return failed
	}
	for _, earlier := range ObstaclesOf(s.Commit, found.First).FailedScripts() {
		if !found.Counts.Files.HasRead(earlier.Script) {
			failed = append(failed, earlier)
		}
	}
	return failed
}

// Doubt says why a result that differs may do so only because the survey took a file away, or returns nil.
// The file may have been raw data, and nothing shows whether it was.
func (s *Surveyed) Doubt(commit *Commit, madeAs string) *obstacle.Error {
	before, traced := s.First.Lineage().Of(madeAs)
	after, _ := s.Counts.Lineage().Of(madeAs)
	reaches := func(name string) bool {
		return !traced || name == madeAs || slices.Contains(before.Stored, name) || slices.Contains(after.Made, name)
	}
	if slices.Contains(after.Stored, madeAs) && bytes.HasPrefix(StartOf(s.Counts.Outputs[madeAs].Path(), 1<<20), StartOf(commit.Path(madeAs), 1<<20)) {
		return obstacle.Of(obstacle.Withheld, madeAs, "the code adds to the published file, and cannot start without it", "")
	}
	for _, name := range commit.Beside(madeAs) {
		if name != madeAs && stemOf(name) == stemOf(madeAs) && KindOf(madeAs) == Unknown && s.Counts.Made(name) && !slices.Contains(s.Removed, name) {
			return obstacle.Of(obstacle.Withheld, name, "it is one store with "+name+", which the code changes in place", "if both are a cache, remove them with --patch FILE")
		}
	}
	for _, name := range where(s.Products.Leftovers, reaches) {
		return obstacle.Of(obstacle.Withheld, name, "it rests on "+name+", which the code takes in by accident or in place of its own work, and which recheck took away", "ask the authors where that file comes from")
	}
	for _, name := range where(s.Products.Remade, reaches) {
		remade, isRemadeTraced := s.Counts.Lineage().Of(name)
		const advice = "if that file holds raw data, keep it with --given"
		switch {
		case s.Counts.Outputs[name].SHA256 == s.Counts.Replaced[name]:
		case commit.isFromOutside(name):
			return obstacle.Of(obstacle.Withheld, name, "it rests on "+name+", which its authors call raw, and which recheck took away since the code can write it", advice)
		case commit.MayBeData(name) && (s.First.Lineage().first[name] == trace.Update || !traced && s.First.Made(name)):
			return obstacle.Of(obstacle.Withheld, name, "it rests on "+name+", which the code changes in place. That may hold raw data or stale rows, and recheck took it away", advice)
		case isBlankForm(GridOf(TableText(s.Counts.Outputs[name])), commit.Grid(name)):
			return obstacle.Of(obstacle.Withheld, name, "it rests on "+name+", which the code writes as an empty form if it is not there, and recheck took the filled one away", advice)
		case (traced || isRemadeTraced && InDataFolder(name)) && s.First.Files.HasRead(name) && !slices.ContainsFunc(remade.Stored, commit.MayBeData) && !isToolsOwn(name):
			return obstacle.Of(obstacle.Withheld, name, "it rests on "+name+", which the code makes up from no data if it is not there. That may be a stand-in, and recheck took the real one away", advice)
		}
	}
	return nil
}
