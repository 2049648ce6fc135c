package author

import (
	"context"
	"errors"
	"io/fs"
	"maps"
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

// draftReplay makes the first run's outputs the reference, under a policy that the others match.
func (a *author) draftReplay(ctx context.Context) error {
	if a.outputs == "" {
		return nil
	}
	if err := refuseUnstorable(a.runs[0].outputs); err != nil {
		return err
	}
	var runs []compare.Paths
	for _, o := range a.runs {
		runs = append(runs, compare.Paths{Tree: o.outputs, Roots: o.roots, With: o.with})
	}
	proposal, err := draft.Propose(ctx, runs, draft.Options{Progress: a.stage("drafting the policy")})
	switch {
	case err != nil:
		return &Refusal{Reason: "the outputs cannot be compared: " + err.Error()}
	case len(proposal.Unexplained) > 0:
		return &Refusal{Reason: "the outputs differ between runs in ways that no rule explains", Draft: proposal,
			Next: "make the command repeatable; or keep some runs, use 'recheck draft', and add to its policy"}
	}
	a.result.Draft = proposal
	noteCommittedOutputs(ctx, a, runs[0], proposal.Policy)
	return stageReplay(a, proposal.Policy)
}

// noteCommittedOutputs keeps the author from taking the claim for a check of the outputs in the commit.
func noteCommittedOutputs(ctx context.Context, a *author, fresh compare.Paths, p *policy.Policy) {
	if a.survey.committedOutputs == "" {
		return
	}
	committed := compare.Paths{Tree: a.survey.committedOutputs, Roots: maps.Clone(fresh.Roots), With: fresh.With}
	committed.Roots["checkout"] = a.clone.Top // where they were most likely made
	likeness := "which the committed files match"
	if report, err := compare.RunPaths(ctx, fresh, committed, p, compare.Options{}); err != nil {
		likeness = "and the committed files could not be compared with it"
	} else if len(report.Findings) > 0 {
		likeness = "and the committed files DIFFER from it, first in " + report.Findings[0].File
	}
	a.notef("%s is committed, so setup removes it from the checkout; the reference is a fresh run's, %s", a.outputs, likeness)
}

// refuseUnstorable stops at outputs that would not come back from a commit as they are.
func refuseUnstorable(outputs string) error {
	return filepath.WalkDir(outputs, func(_ string, entry fs.DirEntry, err error) error {
		if err == nil && strings.EqualFold(entry.Name(), ".git") {
			return &Refusal{Reason: "the outputs hold a .git, which cannot be committed", Next: "give --outputs a folder without one"}
		}
		return err
	})
}

func stageReplay(a *author, p *policy.Policy) error {
	text, err := p.MarshalJSON()
	if err != nil {
		return err
	}
	first, folder := a.runs[0], filepath.Join(a.scratch.Dir, "replay")
	reference := "reference"
	// A single file keeps its name, which decides its format.
	if info, err := os.Stat(first.outputs); err == nil && !info.IsDir() {
		reference = path.Join(reference, path.Base(a.outputs))
	}
	stored := filepath.Join(folder, filepath.FromSlash(reference))
	if err := errors.Join(
		os.MkdirAll(filepath.Dir(stored), 0o777),
		os.Rename(first.outputs, stored),
		os.WriteFile(filepath.Join(folder, "policy.json"), text, 0o666),
		os.WriteFile(filepath.Join(folder, ".gitattributes"), []byte(attributes), 0o666),
	); err != nil {
		return err
	}
	a.pending[a.folderName()] = folder

	r := &replay{
		Policy:    path.Join(a.folderName(), "policy.json"),
		Reference: side{Tree: path.Join(a.folderName(), reference), Roots: map[string]string{}, With: map[string]string{}},
		Candidate: side{Tree: a.outputs, Roots: map[string]string{}, With: a.with},
	}
	for name, copied := range first.with {
		r.Reference.With[name] = path.Join(a.folderName(), "with", name, filepath.Base(copied))
		if err := errors.Join(os.MkdirAll(filepath.Join(folder, "with"), 0o777), os.Rename(filepath.Dir(copied), filepath.Join(folder, "with", name))); err != nil {
			return err
		}
	}
	for name, root := range first.roots {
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
