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
	"github.com/recheck/recheck/internal/author/draft"
	"github.com/recheck/recheck/internal/files/claimpath"
	"github.com/recheck/recheck/policy"
)

const attributes = `# The reference is compared byte for byte, so Git must store it as it is.
* -text -filter -ident -working-tree-encoding
`

// draftReplay drafts the policy under which the honest runs match, and chooses the reference.
func (a *author) draftReplay(ctx context.Context) error {
	if len(a.outputs) == 0 {
		return nil
	}
	if err := refuseUnstorable(a.runs[0].outputs); err != nil {
		return err
	}
	var runs []compare.Paths
	for _, o := range a.runs {
		runs = append(runs, compare.Paths{Tree: o.outputs, Roots: o.roots, With: o.with})
	}
	proposal, err := draft.Propose(ctx, runs, a.draftOptions())
	switch {
	case err != nil:
		return &Refusal{Reason: "the outputs cannot be compared: " + err.Error()}
	case len(proposal.Unexplained) > 0:
		return &Refusal{Reason: "the outputs differ between runs in ways that no rule explains", Draft: proposal,
			Next: "make the command repeatable; give --rel or --abs if only last digits differ; or keep some runs, use 'recheck draft', and add to its policy"}
	}
	a.result.Draft = proposal
	chosen, err := a.chooseReference(ctx, runs[0], proposal.Policy)
	if err != nil {
		return err
	}
	a.noteUnusedTolerance(proposal.Policy)
	return stageReplay(a, proposal.Policy, chosen)
}

func (a *author) draftOptions() draft.Options {
	return draft.Options{Rel: a.Rel, Abs: a.Abs, Limits: a.runner.Limits, Progress: a.stage("drafting the policy")}
}

// noteUnusedTolerance says so if --rel and --abs came to nothing.
func (a *author) noteUnusedTolerance(p *policy.Policy) {
	if a.Rel+a.Abs != "" && !slices.ContainsFunc(p.Vary, func(rule policy.Vary) bool { return rule.Every != "" }) {
		a.notef("no number differed here, so the policy has no tolerance; for other machines, add a rule with \"every\": \"number\" to it")
	}
}

func stageReplay(a *author, p *policy.Policy, chosen reference) error {
	text, err := p.MarshalJSON()
	if err != nil {
		return err
	}
	first, folder := a.runs[0], filepath.Join(a.scratch.Dir, "replay")
	if err := errors.Join(
		os.MkdirAll(folder, 0o777),
		os.WriteFile(filepath.Join(folder, "policy.json"), text, 0o666),
		os.WriteFile(filepath.Join(folder, ".gitattributes"), []byte(attributes), 0o666),
	); err != nil {
		return err
	}
	a.pending[a.folderName()] = folder

	r := &replay{
		Policy:    path.Join(a.folderName(), "policy.json"),
		Reference: side{Tree: trees(a.outputs), Roots: map[string]string{}, With: map[string]string{}},
		Candidate: side{Tree: trees(a.outputs), Roots: map[string]string{}, With: a.with},
	}
	if !chosen.inPlace {
		name := "reference"
		// A single file keeps its name, which decides its format.
		if info, err := os.Stat(chosen.Tree); err == nil && !info.IsDir() {
			name = path.Join(name, path.Base(a.outputs[0]))
		}
		stored := filepath.Join(folder, filepath.FromSlash(name))
		if err := errors.Join(os.MkdirAll(filepath.Dir(stored), 0o777), os.Rename(chosen.Tree, stored)); err != nil {
			return err
		}
		r.Reference.Tree = trees{path.Join(a.folderName(), name)}
	}
	for name, copied := range first.with {
		r.Reference.With[name] = path.Join(a.folderName(), "with", name, filepath.Base(copied))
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
		if claimpath.Within(filepath.ToSlash(root), filepath.ToSlash(a.runner.Cache.Root())) {
			a.notef("the outputs hold their own paths, so the claim's files now name your cache, %s", a.runner.Cache.Dir())
			break
		}
	}
	a.manifest.Replay = r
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
