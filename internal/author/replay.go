package author

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/recheck/recheck/compare"
	"github.com/recheck/recheck/internal/draft"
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
	if err := a.refuseUnstorable(a.runs[0].outputs); err != nil {
		return err
	}
	var runs []compare.Paths
	for _, o := range a.runs {
		runs = append(runs, compare.Paths{Tree: o.outputs, Roots: o.roots})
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
	return a.stageReplay(proposal.Policy)
}

// refuseUnstorable stops at outputs that would not come back from a commit as they are.
func (a *author) refuseUnstorable(outputs string) error {
	return filepath.WalkDir(outputs, func(_ string, entry fs.DirEntry, err error) error {
		if err == nil && strings.EqualFold(entry.Name(), ".git") {
			return &Refusal{Reason: "the outputs hold a .git, which cannot be committed", Next: "give --outputs a folder without one"}
		}
		return err
	})
}

func (a *author) stageReplay(p *policy.Policy) error {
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
		Reference: side{Tree: path.Join(a.folderName(), reference), Roots: map[string]string{}},
		Candidate: side{Tree: a.outputs, Roots: map[string]string{}},
	}
	for name, root := range first.roots {
		if placeholder := "{" + name + "}"; usesRoot(p, name) {
			r.Reference.Roots[name], r.Candidate.Roots[name] = root, placeholder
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
