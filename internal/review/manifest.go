package review

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/recheck/recheck/claim"
	"github.com/recheck/recheck/internal/files/claimpath"
	"github.com/recheck/recheck/internal/store/source"
	"github.com/recheck/recheck/internal/text/charset"
	"github.com/recheck/recheck/internal/text/document"
	"github.com/recheck/recheck/internal/text/plural"
	"github.com/recheck/recheck/internal/text/redact"
)

// A manifest is the claim that repeats a review's check, as the dossier has it.
type manifest struct {
	Schema       string            `json:"schema"`
	ID           string            `json:"id"`
	Claim        claim.Statement   `json:"claim"`
	Level        string            `json:"level"`
	Repository   string            `json:"repository"`
	Commit       string            `json:"commit"`
	Inputs       []besideInput     `json:"inputs"`
	Environment  *environment      `json:"environment,omitempty"`
	Env          map[string]string `json:"env"`
	Setup        [][]string        `json:"setup,omitempty"`
	Command      []string          `json:"command"`
	Timeout      float64           `json:"timeout_seconds"`
	Expect       expect            `json:"expect"`
	Replay       replay            `json:"replay"`
	Control      *control          `json:"control,omitempty"`
	Needs        needs             `json:"needs"`
	Covers       string            `json:"covers"`
	DoesNotCover string            `json:"does_not_cover"`
}

type (
	besideInput struct {
		Beside string `json:"beside"`
		SHA256 string `json:"sha256"`
		SaveAs string `json:"save_as"`
	}
	environment struct {
		Lock  string `json:"lock,omitempty"`
		Image string `json:"image,omitempty"`
	}
	expect struct {
		ExitCode int    `json:"exit_code"`
		Replay   string `json:"replay,omitempty"`
	}
	replay struct {
		Policy     string   `json:"policy"`
		Regenerate []string `json:"regenerate"`
		Reference  *side    `json:"reference,omitempty"`
		Candidate  *side    `json:"candidate,omitempty"`
	}
	side struct {
		Roots map[string]string `json:"roots"`
	}
	control struct {
		Description string  `json:"description"`
		Mutate      *mutate `json:"mutate"`
		Expect      expect  `json:"expect"`
	}
	mutate struct {
		File    string `json:"file"`
		At      string `json:"at,omitempty"`
		Find    string `json:"find"`
		Replace string `json:"replace"`
	}
	needs struct {
		Hardware string  `json:"hardware"`
		Seconds  float64 `json:"seconds"`
	}
)

const (
	claimID = "review"
	// besideFolder holds the claim's inputs. They cannot lie next to it, where every JSON file counts as a manifest.
	besideFolder = "inputs"
	patchName    = "repairs.patch"
)

// newManifest settles all that is known before a run: the command, the patch and the environment.
func (r *reviewer) newManifest(ctx context.Context) (m *manifest, err error) {
	m = &manifest{
		Schema: claim.SchemaV1, ID: claimID, Level: "re-execution", Commit: r.paper.Commit(), Command: r.Command, Timeout: r.Timeout.Seconds(),
		// After a failure, make goes on with the other results.
		Env: map[string]string{"MAKEFLAGS": "k"},
	}
	if len(m.Command) == 0 {
		m.Command, err = findCommand(r.paper.names())
		if err != nil {
			return nil, err
		}
	}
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
		path, err := r.addInput(m, patchName, patch)
		if err != nil {
			return nil, err
		}
		r.record.Patch, m.Setup = string(patch), [][]string{slices.Concat([]string{"git"}, source.ApplyArgs, []string{path})}
	}
	m.Environment, err = r.chooseEnvironment(ctx, m)
	return m, err
}

// addInput saves a file beside the claim, and returns the path by which the manifest names it.
func (r *reviewer) addInput(m *manifest, name string, content []byte) (string, error) {
	input := besideInput{Beside: besideFolder + "/" + name, SHA256: fmt.Sprintf("%x", sha256.Sum256(content)), SaveAs: name}
	m.Inputs = append(m.Inputs, input)
	return claimpath.Inputs + "/" + name, writeFile(r.staged.Path(ClaimFolder, input.Beside), content)
}

func (m *manifest) variables() map[string]*string {
	variables := map[string]*string{}
	for name, value := range m.Env {
		variables[name] = &value
	}
	return variables
}

// forRunner is the part of the claim that runs the command. The results are not known yet.
func (m *manifest) forRunner() *claim.Manifest {
	runnable := &claim.Manifest{
		Schema: m.Schema, ID: m.ID, Repository: ".", Commit: m.Commit, Cwd: "checkout",
		Setup: m.Setup, Command: m.Command, Env: m.variables(), Timeout: time.Duration(m.Timeout * float64(time.Second)),
	}
	for _, input := range m.Inputs {
		runnable.Inputs = append(runnable.Inputs, claim.Input{Beside: input.Beside, SHA256: input.SHA256, SaveAs: input.SaveAs})
	}
	if m.Environment != nil {
		runnable.Environment = claim.Environment{Lock: m.Environment.Lock, Image: m.Environment.Image}
	}
	return runnable
}

func (m *manifest) setControl(change dataChange) {
	m.Control = &control{Description: "With " + change.what + ", a result differs.", Mutate: change.control, Expect: expect{Replay: "DRIFT"}}
}

// writeClaim saves the claim and its policy, so that 'recheck run' repeats the check.
func (r *reviewer) writeClaim(m *manifest, c *classifier) error {
	var names []string
	for _, f := range r.record.Results() {
		if f.Class == Missing || f.Class == Unstable || f.Class == Unchecked {
			// A claim would call such a file DRIFT, which the review has not found it to be.
			m.DoesNotCover += fmt.Sprintf("%s, which is %s. ", f.File, f.Class)
		} else {
			names = append(names, f.File)
		}
	}
	if !r.paper.isGit || len(names) == 0 || r.seen.failure != "" {
		return nil
	}
	joined := c.joinedPolicy(names)
	text, err := joined.MarshalJSON()
	if err != nil {
		return err
	}
	m.Replay.Regenerate = names
	m.Replay.Policy, err = r.addInput(m, "policy.json", text)
	if err != nil {
		return err
	}
	if c.authorsFolder != "" {
		m.Replay.Reference = &side{map[string]string{rootName: c.authorsFolder}}
		m.Replay.Candidate = &side{map[string]string{rootName: claimpath.Checkout}}
	}
	m.Repository = r.paper.Address()
	if !strings.HasPrefix(m.Repository, "ssh:") { // An ssh user is no secret, and is needed.
		m.Repository = strings.TrimSuffix(redact.Links(m.Repository), "?...")
	}
	m.Claim = claim.Statement{Text: fmt.Sprintf("The code regenerates %s that the repository publishes.", plural.Count(len(names), "result")), Where: m.Repository}
	m.Covers = "The files under replay.regenerate, each made anew and compared with the committed one."
	m.DoesNotCover += "Whether the committed data are right, and whether the paper reports these files."
	m.Needs = needs{Hardware: "cpu", Seconds: math.Ceil(max(1, r.record.Runs[0].Seconds))}
	var saved bytes.Buffer
	encoder := json.NewEncoder(&saved)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	if err := encoder.Encode(m); err != nil {
		return err
	}
	if _, err := claim.Parse(claimID+".json", saved.Bytes()); err != nil {
		r.notef("The dossier has no claim to repeat the check with, since it would be invalid: %v", err)
		return nil
	}
	return writeFile(r.staged.Path(ClaimFolder, claimID+".json"), saved.Bytes())
}
