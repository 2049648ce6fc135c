package author

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/recheck/recheck/claim"
	"github.com/recheck/recheck/internal/runner"
)

// mostProductTrials is how many of the files that the command read are removed, one at a time, to see whether it makes them.
const mostProductTrials = 8

// findProducts returns the committed files that the command reads if they are there, and makes if they are not:
// a target of make, or a script's cache. To take one for evidence would check a stored result against itself.
func (s *searcher) findProducts(ctx context.Context) (products []string, err error) {
	suspects := s.evidenceIn(s.runs[0].trial)
	var removed []runner.Edit
	s.begin(mostProductTrials)
	for i := 0; i < len(suspects) && s.mayRun(); i++ {
		name := suspects[i]
		if slices.Contains(s.survey.given, name) || s.isWith(name) {
			continue
		}
		stored, err := s.committedDigest(ctx, name)
		if err != nil {
			return nil, err
		}
		s.Status("looking for what the command makes itself: without " + s.typed(name))
		// To make the file anew may take far longer than it took to read it.
		s.prepared.Expect(claim.Expect{ExitCode: s.ExitCode}, s.Timeout)
		run, err := s.run(ctx, s.prepared, append(slices.Clone(removed), runner.Edit{File: name})...)
		if err != nil {
			return nil, err
		}
		fresh, err := digestOf(ctx, s.prepared, name)
		if err != nil || run.Broken != nil || len(run.Misses) > 0 {
			continue
		}
		if err := s.refuseStale(name, run); err != nil {
			return nil, err
		}
		if fresh != stored {
			s.caveatf("The command makes %s anew, with other bytes than the committed file has. The committed one is not checked.", name)
		}
		products, removed = append(products, name), append(removed, runner.Edit{File: name})
		suspects = slices.Insert(suspects, i+1, slices.DeleteFunc(s.evidenceIn(run), func(name string) bool { return slices.Contains(suspects, name) })...)
		s.runsLeft++
	}
	return products, ctx.Err()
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
