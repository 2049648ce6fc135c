package author

import (
	"cmp"
	"fmt"
	"math"
	"path"
	"strings"
	"time"

	"github.com/recheck/recheck/claim"
	"github.com/recheck/recheck/internal/manifest"
	"github.com/recheck/recheck/internal/runner"
)

// folderName holds the policy and the reference.
func (p *project) folderName() string { return path.Join(runner.ClaimsFolder, p.ID) }

func (a *author) firstManifest() manifest.Manifest {
	m := manifest.Manifest{
		Schema: claim.SchemaV1, ID: a.ID, Level: a.Level, Repository: ".", Commit: a.head,
		Env:    manifest.FixedSettings(),
		Claim:  claim.Statement{Text: a.Claim, Where: cmp.Or(a.Where, strings.Join(a.Papers, ", "), "This manifest; no publication was named.")},
		Expect: manifest.Expect{ExitCode: a.ExitCode, StdoutContains: a.Expect},
		Needs:  manifest.Needs{Hardware: "cpu", Network: a.Network},
		Covers: "Not yet known.",
		DoesNotCover: cmp.Or(a.DoesNotCover,
			"How the evidence was made, whether the method is sound, and whether the output supports the words of the claim."),
	}
	for name, value := range a.Env {
		m.Env[name] = new(a.inCheckout(value))
	}
	m.Command, m.Needs.Tools = a.portableCommand()
	return m
}

// unfinished returns the claim so far. Its control only lets it be read, and is never run.
func (p *project) unfinished() (*runner.Claim, error) {
	m := p.manifest
	m.Control = &manifest.Control{Description: "Not yet known."}
	c, err := p.read(m)
	if err == nil {
		c.Timeout = p.Timeout
	}
	return c, err
}

// slowest is the longest that the unchanged command took.
func (a *author) slowest() time.Duration {
	seconds := 0.0
	for _, r := range a.runs {
		seconds = max(seconds, r.Seconds)
	}
	return time.Duration(seconds * float64(time.Second))
}

// describe says what the finished claim reaches, and no more.
func (a *author) describe() {
	const mostNamed = 3
	m := &a.manifest
	m.Needs.Seconds = max(1, math.Ceil(a.slowest().Seconds()))

	covers := "That the command, run on the committed files,"
	if evidence := a.result.Evidence; len(evidence) > mostNamed {
		covers = fmt.Sprintf("That the command, run on the %d pinned files,", len(evidence))
	} else if len(evidence) > 0 {
		covers = fmt.Sprintf("That the command, run on %s,", strings.Join(evidence, ", "))
	}
	covers += fmt.Sprintf(" exits with code %d", m.Expect.ExitCode)
	if len(m.Results) > 0 {
		covers += ", gives the published results"
	}
	if len(m.Expect.StdoutLines)+len(m.Expect.StdoutContains) > 0 {
		covers += " and prints the expected text"
	}
	if m.Replay != nil {
		covers += fmt.Sprintf(", and that what it writes to %s matches the reference under its policy", a.outputs)
	}
	m.Covers = cmp.Or(a.Covers, covers+".")
}

// read returns a manifest as a claim in the project's clone.
func (p *project) read(m manifest.Manifest) (*runner.Claim, error) {
	parsed, err := m.Read(p.manifestName())
	if err != nil {
		return nil, fmt.Errorf("nothing was written, since the manifest would be invalid:\n%w", err)
	}
	return &runner.Claim{Manifest: parsed, Path: p.manifestName(), Clone: p.clone, Pending: p.pending}, nil
}

func (p *project) manifestName() string { return p.folderName() + ".json" }
