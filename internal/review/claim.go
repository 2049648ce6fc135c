package review

import (
	"context"
	"crypto/sha256"
	"fmt"
	"maps"
	"math"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/recheck/recheck/claim"
	"github.com/recheck/recheck/internal/experiment"
	"github.com/recheck/recheck/internal/files/claimpath"
	"github.com/recheck/recheck/internal/format/ipynb"
	"github.com/recheck/recheck/internal/manifest"
	"github.com/recheck/recheck/internal/review/assess"
	"github.com/recheck/recheck/internal/review/dossier"
	"github.com/recheck/recheck/internal/review/record"
	"github.com/recheck/recheck/internal/runner/verdict"
	"github.com/recheck/recheck/internal/sandbox"
	"github.com/recheck/recheck/internal/store/source"
	"github.com/recheck/recheck/internal/text/charset"
	"github.com/recheck/recheck/internal/text/document"
	"github.com/recheck/recheck/internal/text/plural"
	"github.com/recheck/recheck/policy"
)

// This file writes the dossier's claim, which gives the review's verdict again.

// patchAdvice is for a patch that does not apply.
const patchAdvice = "make it with 'git diff' at the top of a clone of this commit"

// newManifest settles all that is known before a run: the command, the patch, the repairs and the environment.
func (r *reviewer) newManifest(ctx context.Context) (m *manifest.Manifest, err error) {
	m = &manifest.Manifest{
		Schema: claim.SchemaV1, ID: dossier.ClaimID, Level: "re-execution", Commit: r.paper.Origin.Commit(), Timeout: r.Timeout.Seconds(),
		Command: r.plan.Command(func(int) bool { return false }), Links: r.repairs.Links,
		Env: manifest.FixedSettings(),
	}
	// LC_ALL would overrule a locale that the code sets for itself.
	m.Env["LANG"] = m.Env["LC_ALL"]
	for _, name := range append(slices.Clone(sandbox.LocaleCategories), "LANGUAGE") {
		m.Env[name] = nil
	}
	m.Env["MAKEFLAGS"] = new("k") // After a failure, make goes on with the other results.
	if r.Patch != "" {
		patch, err := document.ReadFile(r.Patch)
		if err != nil {
			return nil, fmt.Errorf("--patch: %w", err)
		}
		// Windows PowerShell saves the output of git diff as UTF-16.
		patch, _, err = charset.Decode(patch)
		if err != nil {
			return nil, fmt.Errorf("--patch: %w", err)
		}
		saved, err := r.addInput(m, dossier.PatchInput, patch)
		if err != nil {
			return nil, err
		}
		r.record.Patch, m.Setup = string(patch), [][]string{slices.Concat([]string{"git"}, source.ApplyArgs, []string{saved})}
	}
	m.Setup = append(m.Setup, r.repairs.Setup...)
	for name, value := range r.repairs.Env {
		m.Env[name] = &value
	}
	for _, name := range slices.Sorted(maps.Keys(r.repairs.Inputs)) {
		if _, err := r.addInput(m, name, []byte(r.repairs.Inputs[name])); err != nil {
			return nil, err
		}
	}
	m.Environment, err = r.chooseEnvironment(ctx, m)
	return m, err
}

// addInput saves a file beside the claim, and returns the path by which the manifest names it.
func (r *reviewer) addInput(m *manifest.Manifest, name string, content []byte) (string, error) {
	input := manifest.Input{Beside: dossier.InputsFolder + "/" + name, SHA256: fmt.Sprintf("%x", sha256.Sum256(content)), SaveAs: name}
	m.Inputs = append(m.Inputs, input)
	return claimpath.Inputs + "/" + name, r.staged.Write(path.Join(dossier.ClaimFolder, input.Beside), content)
}

// settingsOf returns the variables that a manifest sets.
func settingsOf(m *manifest.Manifest) map[string]string {
	settings := map[string]string{}
	for name, value := range m.Env {
		if value != nil {
			settings[name] = *value
		}
	}
	return settings
}

// forRunner is the part of the claim that runs the command. The results are not known yet.
func forRunner(m *manifest.Manifest) *claim.Manifest {
	runnable := &claim.Manifest{
		Schema: m.Schema, ID: m.ID, Repository: ".", Commit: m.Commit, Cwd: "checkout",
		Links: m.Links, Setup: m.Setup, Command: m.Command, Env: m.Env, Timeout: time.Duration(m.Timeout * float64(time.Second)),
		Environment: claim.Environment{Lock: m.Environment.Lock, Image: m.Environment.Image},
	}
	for _, input := range m.Inputs {
		runnable.Inputs = append(runnable.Inputs, claim.Input{Beside: input.Beside, SHA256: input.SHA256, SaveAs: input.SaveAs})
	}
	return runnable
}

// writeClaim saves the claim and its policy, so that 'recheck run' repeats the check.
func (r *reviewer) writeClaim(m *manifest.Manifest, found *examination) error {
	covered, left := found.coverage()
	if !r.paper.isGit || !found.finished() {
		return nil
	}
	if left += r.claimNumbers(m, found, len(covered) > 0); len(covered)+len(m.Results) == 0 {
		return nil
	}
	steps := found.counts.EachStep()
	m.Command, m.Timeout = r.plan.Command(func(i int) bool { return steps[i].Failure != nil }), m.Timeout*float64(len(steps))
	if len(covered) > 0 {
		text, err := joinedPolicy(covered).MarshalJSON()
		if err != nil {
			return err
		}
		m.Replay = found.replayOf(r.paper.Commit, covered)
		if m.Replay.Policy, err = r.addInput(m, dossier.PolicyInput, text); err != nil {
			return err
		}
	}
	if moved := found.seen.Movement; moved != nil && moved.Control != nil {
		m.Control = &manifest.Control{Description: "With " + moved.What + ", a result differs.", Mutate: manifest.MutateOf(*moved.Control), Expect: manifest.Expect{Replay: "DRIFT"}}
	}
	if r.record.Verdict != verdict.Match {
		m.Unresolved = &claim.Unresolved{Verdict: string(r.record.Verdict), Reason: r.anonymous("the review was " + string(r.record.Verdict) + ": " + r.record.Reason)}
	}
	m.Repository = r.paper.publicAddress()
	m.Claim = claim.Statement{Text: fmt.Sprintf("The code regenerates %s that the repository publishes.", plural.Count(len(covered)+len(m.Results), "result")), Where: m.Repository}
	m.Covers = "The files under replay.regenerate, each made anew and compared with the committed one."
	if len(m.Results) > 0 {
		m.Covers = "The paper's numbers under results, and any files under replay.regenerate, each made anew and compared with what was published."
	}
	m.DoesNotCover = left + "Whether the committed data are right, and whether the paper reports these files."
	m.Needs = manifest.Needs{Hardware: "cpu", Seconds: math.Ceil(max(1, found.counts.Seconds))}
	name := dossier.ClaimID + ".json"
	if _, err := m.Read(name); err != nil {
		r.notef("The dossier has no claim to repeat the check with, since it would be invalid: %v", err)
		return nil
	}
	saved, err := m.Bytes()
	if err != nil {
		return err
	}
	return r.staged.Write(path.Join(dossier.ClaimFolder, name), saved)
}

// coverage returns the results that a claim can compare, and words the others. A claim would call those DRIFT, which the review has not found them to be.
func (e *examination) coverage() (covered []*result, left string) {
	for _, r := range e.results {
		switch class := assess.Classify(&r.Evidence).Class; {
		case class == record.New:
		case !class.Reproduced() && class != record.Different:
			left += fmt.Sprintf("%s, which is %s. ", r.Name, class)
		case e.counts.Files.HasRead(r.Name) && !ipynb.IsNotebook(r.Name):
			left += r.Name + ", which the command needs before it makes it. "
		default:
			covered = append(covered, r)
		}
	}
	return covered, left
}

// replayOf has the claim's command begin without all that the run which counts began without.
func (e *examination) replayOf(commit *experiment.Commit, covered []*result) *manifest.Replay {
	replay, compared := &manifest.Replay{MadeAs: map[string]string{}}, map[string]bool{}
	for _, r := range covered {
		replay.Regenerate, compared[r.Name] = append(replay.Regenerate, r.Name), true
		if r.MadeAs != r.Name {
			replay.MadeAs[r.Name] = experiment.GlobOf(r.MadeAs)
		}
	}
	replay.Remove = slices.DeleteFunc(slices.Clone(e.survey.Removed), func(name string) bool {
		return compared[name] || !commit.Has(name) && !slices.Contains(e.survey.Products.Folders, name)
	})
	if e.authorsFolder != "" {
		replay.Reference.Roots = map[string]string{experiment.RootName: e.authorsFolder}
		replay.Candidate.Roots = map[string]string{experiment.RootName: claimpath.Checkout}
	}
	return replay
}

// joinedPolicy is the policies of some results as one.
func joinedPolicy(results []*result) *policy.Policy {
	joined := &policy.Policy{Formats: map[string]policy.Format{}}
	for _, r := range results {
		p := r.masked
		if r.MasksUnfit {
			p = r.plain
		}
		joined.Files = append(joined.Files, r.Name)
		maps.Copy(joined.Formats, p.Formats)
		joined.Same, joined.Links = append(joined.Same, p.Same...), append(joined.Links, p.Links...)
		joined.Roles, joined.Unordered = append(joined.Roles, p.Roles...), append(joined.Unordered, p.Unordered...)
		for _, rule := range p.Vary {
			// A glob that named one file of its own tree must not reach the others.
			if !strings.Contains(rule.File[0], "//") {
				rule.File = []string{r.Name}
			}
			joined.Vary = append(joined.Vary, rule)
		}
	}
	return joined
}
