package author

import (
	"cmp"
	"fmt"
	"math"
	"path"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/recheck/recheck/claim"
	"github.com/recheck/recheck/internal/runner"
)

// manifest is as much of recheck.claim/v1 as a new claim uses, in the order that it is written.
type manifest struct {
	Schema       string            `json:"schema"`
	ID           string            `json:"id"`
	Claim        claim.Statement   `json:"claim"`
	Level        string            `json:"level"`
	Repository   string            `json:"repository"`
	Commit       string            `json:"commit"`
	Environment  environment       `json:"environment,omitzero"`
	Pins         []pinned          `json:"pins,omitempty"`
	Reads        []string          `json:"reads,omitzero"`
	Env          map[string]string `json:"env,omitempty"`
	Setup        [][]string        `json:"setup,omitempty"`
	Command      []string          `json:"command"`
	Results      []result          `json:"results,omitempty"`
	Expect       expectation       `json:"expect"`
	Control      *control          `json:"control,omitzero"`
	Controls     []control         `json:"controls,omitempty"`
	Replay       *replay           `json:"replay,omitzero"`
	Needs        needs             `json:"needs"`
	Covers       string            `json:"covers"`
	DoesNotCover string            `json:"does_not_cover"`
	Caveats      []string          `json:"caveats,omitempty"`
}

type environment struct {
	Lock  string `json:"lock,omitempty"`
	Image string `json:"image,omitempty"`
}

type result struct {
	Name      string     `json:"name"`
	From      string     `json:"from"`
	Format    string     `json:"format,omitempty"`
	Match     string     `json:"match"`
	Published string     `json:"published"`
	Scale     float64    `json:"scale,omitzero"`
	Stated    *quotation `json:"stated,omitzero"`
}

type quotation struct {
	File string `json:"file"`
	Text string `json:"text"`
}

type pinned struct {
	Path   string `json:"path"`
	SHA256 string `json:"sha256"`
}

type expectation struct {
	ExitCode       int      `json:"exit_code"`
	StdoutContains []string `json:"stdout_contains,omitempty"`
	StdoutLines    []string `json:"stdout_lines,omitzero"`
	StdoutLacks    []string `json:"stdout_lacks,omitempty"`
	Results        string   `json:"results,omitempty"`
	Replay         string   `json:"replay,omitempty"`
}

type control struct {
	Description string      `json:"description"`
	Mutate      *mutate     `json:"mutate,omitzero"`
	Expect      expectation `json:"expect"`
}

type mutate struct {
	File    string `json:"file"`
	At      string `json:"at,omitempty"`
	Find    string `json:"find"`
	Replace string `json:"replace"`
}

type replay struct {
	Policy    string `json:"policy"`
	Reference side   `json:"reference"`
	Candidate side   `json:"candidate"`
}

type side struct {
	Tree  trees             `json:"tree"`
	Roots map[string]string `json:"roots,omitempty"`
	With  map[string]string `json:"with,omitempty"`
}

// trees is written as a text if it is one path.
type trees []string

func (t trees) MarshalJSON() ([]byte, error) {
	if len(t) == 1 {
		return json.Marshal(t[0])
	}
	return json.Marshal([]string(t))
}

type needs struct {
	Hardware string   `json:"hardware"`
	Seconds  float64  `json:"seconds"`
	Packages []string `json:"packages,omitempty"`
	Tools    []string `json:"tools,omitempty"`
	Network  []string `json:"network,omitempty"`
}

func (m manifest) bytes() ([]byte, error) {
	text, err := json.Marshal(m, json.Deterministic(true), jsontext.WithIndent("  "))
	if err != nil {
		return nil, fmt.Errorf("cannot write the manifest, whose texts and paths must be UTF-8: %w", err)
	}
	return append(text, '\n'), nil
}

// folderName holds the policy and the reference.
func (p *project) folderName() string { return path.Join(runner.ClaimsFolder, p.ID) }

func (a *author) firstManifest() manifest {
	m := manifest{
		Schema: claim.SchemaV1, ID: a.ID, Level: a.Level, Repository: ".", Commit: a.head,
		// The zone and the locale change how dates and numbers are printed, and how words are sorted.
		Env:    map[string]string{"TZ": "UTC", "LC_ALL": "C.UTF-8"},
		Claim:  claim.Statement{Text: a.Claim, Where: cmp.Or(a.Where, "This manifest; no publication was named.")},
		Expect: expectation{ExitCode: a.ExitCode, StdoutContains: a.Expect},
		Needs:  needs{Hardware: "cpu", Network: a.Network},
		Covers: "Not yet known.",
		DoesNotCover: cmp.Or(a.DoesNotCover,
			"How the evidence was made, whether the method is sound, and whether the output supports the words of the claim."),
	}
	for name, value := range a.Env {
		m.Env[name] = a.inCheckout(value)
	}
	m.Command, m.Needs.Tools = a.portableCommand()
	return m
}

// unfinished returns the claim so far. Its control only lets it be read, and is never run.
func (p *project) unfinished() (*runner.Claim, error) {
	m := p.manifest
	m.Control = &control{Description: "Not yet known."}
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

// read puts a manifest through the reader that every other one meets.
func (p *project) read(m manifest) (*runner.Claim, error) {
	text, err := m.bytes()
	if err != nil {
		return nil, err
	}
	parsed, err := claim.Parse(p.manifestName(), text)
	if err != nil {
		return nil, fmt.Errorf("nothing was written, since the manifest would be invalid:\n%w", err)
	}
	return &runner.Claim{Manifest: parsed, Path: p.manifestName(), Clone: p.clone, Pending: p.pending}, nil
}

func (p *project) manifestName() string { return p.folderName() + ".json" }
