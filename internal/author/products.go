package author

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/recheck/recheck/claim"
	"github.com/recheck/recheck/internal/files/claimpath"
	"github.com/recheck/recheck/internal/runner"
)

// mostProductTrials is how many of the files that the command read are removed, one at a time, to see whether it makes them.
const mostProductTrials = 20

// findProducts returns the committed files and folders that the command reads if they are there, and makes if they are not:
// a target of make, or a script's cache. To take one for evidence would check a stored result against itself.
func (s *searcher) findProducts(ctx context.Context) (products []string, err error) {
	suspects := s.suspectsIn(s.runs[0].trial)
	triedFolders := map[string]bool{}
	s.begin(mostProductTrials)
	for i := 0; i < len(suspects); i++ {
		name := suspects[i]
		if withinAny(name, products) {
			continue
		}
		if !s.mayRun() {
			s.caveatf("The command was not tried without %d of the files that it reads, so one of those may be a stored result of its own.", len(suspects)-i)
			break
		}
		product := name
		run, err := s.remake(ctx, name, append(slices.Clone(products), product))
		// A script may ask only whether its folder of results is there.
		if folder := path.Dir(name); err == nil && run == nil && !triedFolders[folder] && s.mayRemove(folder) {
			product, triedFolders[folder] = folder, true
			run, err = s.remake(ctx, name, append(slices.Clone(products), product))
		}
		if err != nil {
			return nil, err
		}
		if run != nil {
			products = append(products, product)
			suspects = slices.Insert(suspects, i+1, without(s.suspectsIn(run), suspects)...)
			s.runsLeft++
		}
	}
	return products, ctx.Err()
}

// remake runs the command without some files and folders. It returns the run only if that ended well, and made the named file anew.
func (s *searcher) remake(ctx context.Context, name string, removed []string) (*trial, error) {
	stored, err := s.committedDigest(ctx, name)
	if err != nil {
		return nil, err
	}
	edits := make([]runner.Edit, len(removed))
	for i, file := range removed {
		edits[i].File = file
	}
	s.Status("looking for what the command makes itself: without " + s.typed(removed[len(removed)-1]))
	// To make the file anew may take far longer than it took to read it.
	s.prepared.Expect(claim.Expect{ExitCode: s.ExitCode}, s.Timeout)
	run, err := s.run(ctx, s.prepared, edits...)
	if err != nil {
		return nil, err
	}
	fresh, absent := digestOf(ctx, s.prepared, name)
	if remade := absent == nil && run.Broken == nil && len(run.Misses) == 0; !remade {
		return nil, ctx.Err()
	}
	if fresh != stored {
		s.caveatf("The command makes %s anew, with other bytes than the committed file has. The committed one is not checked.", name)
	}
	return run, s.refuseStale(name, run)
}

// mayRemove reports whether a folder holds neither the working folder, nor a file that the user named.
func (s *searcher) mayRemove(folder string) bool {
	kept := slices.Concat([]string{s.here}, s.survey.given, slices.Collect(maps.Values(s.with)))
	return folder != "." && !slices.ContainsFunc(kept, func(name string) bool { return claimpath.Within(name, folder) })
}

func withinAny(name string, folders []string) bool {
	return slices.ContainsFunc(folders, func(folder string) bool { return claimpath.Within(name, folder) })
}

// suspectsIn lists the files that a run read and may have made, data first. Code is among them, as a header may be generated,
// and so are hidden files. Each folder and suffix takes its turn, so that a thousand inputs do not crowd out one cache.
func (s *searcher) suspectsIn(run *trial) []string {
	data := s.evidenceIn(run)
	names := slices.DeleteFunc(slices.Concat(data, without(s.readBy(run), data)), func(name string) bool {
		return slices.Contains(s.survey.given, name) || s.isWith(name) || s.isProgram(s.typed(name)) || claimpath.Within(name, runner.ClaimsFolder)
	})
	seen, turn := map[string]int{}, map[string]int{}
	for _, name := range names {
		kind := path.Join(path.Dir(name), "*"+path.Ext(name))
		turn[name] = seen[kind]
		seen[kind]++
	}
	slices.SortStableFunc(names, func(a, b string) int { return cmp.Compare(turn[a], turn[b]) })
	return names
}

// without returns the names that are not among others.
func without(names, others []string) []string {
	sorted := slices.Sorted(slices.Values(others))
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool {
		_, found := slices.BinarySearch(sorted, name)
		return found
	})
}

func (s *searcher) committedDigest(ctx context.Context, name string) (string, error) {
	if err := s.prepared.Restore(); err != nil {
		return "", err
	}
	return digestOf(ctx, s.prepared, name)
}

// refuseStale stops at a figure of the claim that the committed product holds, and a fresh one does not.
func (s *searcher) refuseStale(product string, fresh *trial) error {
	var lost []string
	words := wordsIn(s.statedText())
	for _, f := range s.figures() {
		if len(placesOf(f, words, s.runs[0].texts, s.runs[0].setting)) > 0 && len(placesOf(f, words, fresh.texts, fresh.setting)) == 0 {
			lost = append(lost, f.text)
		}
	}
	if len(lost) == 0 {
		return nil
	}
	fresh.Misses = nil
	return &Refusal{
		Reason: fmt.Sprintf("the committed %s is stale: once the command makes it anew, the output no longer holds %s", s.typed(product), strings.Join(lost, " and ")),
		Next:   "make it anew and commit it, and claim what it then says",
		Step:   &fresh.Step,
	}
}

// removeFromCheckout has setup remove committed files, so that they can only be the command's own work.
func (p *project) removeFromCheckout(names []string) {
	command := []string{"git", "--literal-pathspecs", "rm", "-r", "--quiet", "--force", "--"}
	if p.manifest.Environment.Image != "" {
		command = []string{"rm", "-r", "-f", "--"} // few images hold Git
	}
	p.manifest.Setup = append(p.manifest.Setup, append(command, names...))
}
