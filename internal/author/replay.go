package author

import (
	"context"
	"errors"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/recheck/recheck/compare"
	"github.com/recheck/recheck/internal/draft"
	"github.com/recheck/recheck/internal/experiment"
	"github.com/recheck/recheck/internal/files/claimpath"
	"github.com/recheck/recheck/internal/manifest"
	"github.com/recheck/recheck/policy"
)

const attributes = `# The reference is compared byte for byte, so Git must store it as it is.
* -text -filter -ident -working-tree-encoding
`

// A replayDrafter makes the replay of a claim with outputs, from the author's runs.
type replayDrafter struct{ *author }

// draftReplay drafts the policy under which the honest runs match, and chooses the reference.
func (d replayDrafter) draftReplay(ctx context.Context) error {
	if len(d.outputs) == 0 {
		return nil
	}
	if err := refuseUnstorable(d.runs[0].outputs); err != nil {
		return err
	}
	var runs []compare.Paths
	for _, o := range d.runs {
		runs = append(runs, compare.Paths{Tree: o.outputs, Roots: o.roots, With: o.with})
	}
	proposal, err := draft.Propose(ctx, runs, d.draftOptions())
	switch {
	case err != nil:
		return &Refusal{Reason: "the outputs cannot be compared: " + err.Error()}
	case len(proposal.Unexplained) > 0:
		return &Refusal{Reason: "the outputs differ between runs in ways that no rule explains", Draft: proposal,
			Next: "make the command repeatable; give --rel or --abs if only last digits differ; or keep some runs, use 'recheck draft', and add to its policy"}
	}
	d.result.Draft = proposal
	chosen, err := d.chooseReference(ctx, runs[0], proposal.Policy)
	if err != nil {
		return err
	}
	if err := d.refuseMaskedFindings(ctx, runs, chosen, proposal.Policy); err != nil {
		return err
	}
	d.noteUnusedTolerance(proposal.Policy)
	return d.stageReplay(proposal.Policy, chosen)
}

// refuseMaskedFindings stops at a published number that the policy would mask as a time, and that does not behave as one.
// Without a published number, the draft's notes ask the author to look at each mask.
func (d replayDrafter) refuseMaskedFindings(ctx context.Context, runs []compare.Paths, chosen reference, p *policy.Policy) error {
	if !experiment.HasClocks(p) || chosen.Tree == runs[0].Tree {
		return nil
	}
	sides := []compare.Paths{runs[1], chosen.Paths}
	vet := experiment.MaskTrial{Policy: p, Honest: []int{0}, Published: 1, Lasted: d.slowest()}
	for _, trial := range experiment.SlowedTrials(d.runs[0].Run) {
		slowed, err := d.runAs(ctx, d.runner, trial, true, d.stage("seeing which numbers are times"))
		if err != nil || !slowed.Run.Processes.Whole() { // Where no run can be held up, the author must look.
			return err
		}
		if slowed.outputs != "" {
			vet.Slowed, sides = append(vet.Slowed, len(sides)), append(sides, compare.Paths{Tree: slowed.outputs, Roots: slowed.roots, With: slowed.with})
		}
	}
	vet.Compare = func(ctx context.Context, other int, under *policy.Policy) (*compare.Report, error) {
		return compare.RunPaths(ctx, runs[0], sides[other], under, compare.Options{Limits: d.runner.Limits})
	}
	_, doubt, err := vet.VetClocks(ctx)
	if err != nil || doubt == nil {
		return err
	}
	return &Refusal{
		Reason: "the outputs agree with the committed ones only if a number is left out: " + doubt.Reason,
		Next:   "fix the command's seeds; or keep some runs, use 'recheck draft', and write the claim around its policy",
	}
}

func (d replayDrafter) draftOptions() draft.Options {
	return draft.Options{Rel: d.Rel, Abs: d.Abs, Limits: d.runner.Limits, Progress: d.stage("drafting the policy")}
}

// noteUnusedTolerance says so if --rel and --abs came to nothing.
func (d replayDrafter) noteUnusedTolerance(p *policy.Policy) {
	if d.Rel+d.Abs != "" && !slices.ContainsFunc(p.Vary, func(rule policy.Vary) bool { return rule.Every != "" }) {
		d.notef("no number differed here, so the policy has no tolerance; for other machines, add a rule with \"every\": \"number\" to it")
	}
}

func (d replayDrafter) stageReplay(p *policy.Policy, chosen reference) error {
	text, err := p.MarshalJSON()
	if err != nil {
		return err
	}
	first, folder := d.runs[0], filepath.Join(d.scratch.Dir, "replay")
	if err := errors.Join(
		os.MkdirAll(folder, 0o777),
		os.WriteFile(filepath.Join(folder, "policy.json"), text, 0o666),
		os.WriteFile(filepath.Join(folder, ".gitattributes"), []byte(attributes), 0o666),
	); err != nil {
		return err
	}
	d.pending[d.folderName()] = folder

	r := &manifest.Replay{
		Policy:    path.Join(d.folderName(), "policy.json"),
		Reference: manifest.Side{Tree: manifest.Trees(d.outputs), Roots: map[string]string{}, With: map[string]string{}},
		Candidate: manifest.Side{Tree: manifest.Trees(d.outputs), Roots: map[string]string{}, With: d.with},
	}
	if !chosen.inPlace {
		name := "reference"
		// A single file keeps its name, which decides its format.
		if info, err := os.Stat(chosen.Tree); err == nil && !info.IsDir() {
			name = path.Join(name, path.Base(d.outputs[0]))
		}
		stored := filepath.Join(folder, filepath.FromSlash(name))
		if err := errors.Join(os.MkdirAll(filepath.Dir(stored), 0o777), os.Rename(chosen.Tree, stored)); err != nil {
			return err
		}
		r.Reference.Tree = manifest.Trees{path.Join(d.folderName(), name)}
	}
	for name, copied := range first.with {
		r.Reference.With[name] = path.Join(d.folderName(), "with", name, filepath.Base(copied))
		if err := errors.Join(os.MkdirAll(filepath.Join(folder, "with"), 0o777), os.Rename(filepath.Dir(copied), filepath.Join(folder, "with", name))); err != nil {
			return err
		}
	}
	for name, root := range chosen.Roots {
		if placeholder := "{" + name + "}"; usesRoot(p, name) {
			r.Reference.Roots[name], r.Candidate.Roots[name] = root, placeholder
		}
	}
	for _, root := range r.Reference.Roots {
		if claimpath.Within(filepath.ToSlash(root), filepath.ToSlash(d.runner.Cache.Root())) {
			d.notef("the outputs hold their own paths, so the claim's files now name your cache, %s", d.runner.Cache.Dir())
			break
		}
	}
	d.manifest.Replay = r
	return nil
}

func usesRoot(p *policy.Policy, name string) bool {
	for _, role := range p.Roles {
		for key := range role.Keys {
			if strings.Contains(key, "{"+name+"}") {
				return true
			}
		}
	}
	return slices.ContainsFunc(p.Vary, func(v policy.Vary) bool { return v.Root == name })
}
