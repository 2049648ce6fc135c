package author

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/recheck/recheck/internal/experiment"
	"github.com/recheck/recheck/internal/files/claimpath"
	"github.com/recheck/recheck/internal/text/plural"
)

// This file keeps a stored result of the command from being taken for its evidence. Package experiment finds them.

// findProducts looks among the files that the first run used. It refuses a run that went on after one of its steps had failed.
func (a *author) findProducts(ctx context.Context) (*experiment.Products, error) {
	first := a.runs[0].Run
	if err := a.prepared.Restore(); err != nil {
		return nil, err
	}
	commit := a.prepared.Committed()
	if failed := experiment.ObstaclesOf(commit, first).StaleAfterFailure(); failed != nil {
		return nil, &Refusal{Reason: failed.Reason, Next: failed.Next, Step: &a.runs[0].Step}
	}
	named := slices.Concat(a.survey.given, slices.Collect(maps.Values(a.with)))
	search := experiment.ProductSearch{Runner: announcing{a}, Commit: commit, Budget: a.Budget, Kept: func(name string) bool {
		return slices.Contains(named, name) || a.isOutput(name) || a.isProgram(a.typed(name)) || claimpath.Within(a.here, name)
	}}
	products, err := search.Find(ctx, first)
	if err != nil {
		return nil, err
	}
	if len(products.Untried) > 0 {
		a.caveatf("The command was not tried without %s that it reads, so one of those may be a stored result of its own.", plural.Count(len(products.Untried), "file"))
	}
	for _, name := range slices.Sorted(maps.Keys(products.Unproven)) {
		a.caveatf("The command makes %s if it is not there, and could not here: %s. The committed one is taken as given.", name, products.Unproven[name].Reason)
	}
	return products, nil
}

// announcing is an experiment.Runner that tells the author what is being tried.
type announcing struct{ *author }

func (a announcing) Run(ctx context.Context, trial experiment.Trial) (*experiment.Run, error) {
	a.Status("running " + trial.Purpose)
	return a.prepared.Run(ctx, trial)
}

// leaveOut has setup remove the products and leftovers, and says so. It returns those that are not what the command makes.
func (a *author) leaveOut(products *experiment.Products) (stale []string) {
	stale, _ = products.StaleIn(a.prepared.Committed(), products.Afresh)
	if made := slices.Concat(products.Remade, products.Folders); len(made) > 0 {
		a.notef("the command makes %s unless it is there, so setup removes the committed copy", a.list(made))
	}
	if len(products.Leftovers) > 0 {
		a.notef("the command takes in %s, which is left over from an earlier run, so setup removes it", a.list(products.Leftovers))
	}
	if len(stale) > 0 {
		a.caveatf("The command makes %s anew, with other bytes than the committed file has. The committed one is not checked.", named(stale))
	}
	removed := products.Removed()
	isInFolder := func(name string) bool {
		return withinAny(name, products.Folders) && !slices.Contains(products.Folders, name)
	}
	a.removeFromCheckout(slices.DeleteFunc(slices.Clone(removed), isInFolder))
	a.survey.files = slices.DeleteFunc(a.survey.files, func(name string) bool { return withinAny(name, removed) })
	return append(stale, products.Leftovers...)
}

func withinAny(name string, folders []string) bool {
	return slices.ContainsFunc(folders, func(folder string) bool { return claimpath.Within(name, folder) })
}

// refuseStale stops at a figure of the claim that the command gives with its stored files, and not without them.
func (a *author) refuseStale(stale []string, stored, fresh *trial) error {
	var lost []string
	words := wordsIn(a.statedText())
	for _, f := range a.figures() {
		if len(placesOf(f, words, stored.texts, stored.setting)) > 0 && len(placesOf(f, words, fresh.texts, fresh.setting)) == 0 {
			lost = append(lost, f.text)
		}
	}
	if len(lost) == 0 || len(stale) == 0 {
		return nil
	}
	fresh.Misses = nil
	return &Refusal{
		Reason: fmt.Sprintf("the committed %s is stale: once the command does without it, the output no longer holds %s", a.list(stale), strings.Join(lost, " and ")),
		Next:   "make it anew or remove it, commit that, and claim what the command then says",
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
