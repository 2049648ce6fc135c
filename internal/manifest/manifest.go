// Package manifest writes recheck.claim/v1, for new and for a review's dossier. Package claim reads it.
package manifest

import (
	"fmt"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/recheck/recheck/claim"
)

// A Manifest is as much of the format as recheck writes, in the order that it is written. docs/manifest.md gives each field.
type Manifest struct {
	Schema       string             `json:"schema"`
	ID           string             `json:"id"`
	Claim        claim.Statement    `json:"claim"`
	Level        string             `json:"level"`
	Repository   string             `json:"repository"`
	Commit       string             `json:"commit"`
	Inputs       []Input            `json:"inputs,omitempty"`
	Environment  Environment        `json:"environment,omitzero"`
	Pins         []Pin              `json:"pins,omitempty"`
	Reads        []string           `json:"reads,omitzero"`
	Env          map[string]*string `json:"env,omitempty"`
	Links        map[string]string  `json:"links,omitempty"`
	Setup        [][]string         `json:"setup,omitempty"`
	Command      []string           `json:"command"`
	Timeout      float64            `json:"timeout_seconds,omitzero"`
	Results      []Result           `json:"results,omitempty"`
	Expect       Expect             `json:"expect"`
	Control      *Control           `json:"control,omitzero"`
	Controls     []Control          `json:"controls,omitempty"`
	Replay       *Replay            `json:"replay,omitzero"`
	Needs        Needs              `json:"needs"`
	Covers       string             `json:"covers"`
	DoesNotCover string             `json:"does_not_cover"`
	Caveats      []string           `json:"caveats,omitempty"`
	Unresolved   *claim.Unresolved  `json:"unresolved,omitzero"`
}

// An Input is a file that lies beside the manifest.
type Input struct {
	Beside string `json:"beside"`
	SHA256 string `json:"sha256"`
	SaveAs string `json:"save_as"`
}

// An Environment names a lock or an image.
type Environment struct {
	Lock  string `json:"lock,omitempty"`
	Image string `json:"image,omitempty"`
}

// A Result is a published value, and where the command produces it.
type Result struct {
	Name      string     `json:"name"`
	From      string     `json:"from"`
	Format    string     `json:"format,omitempty"`
	At        string     `json:"at,omitempty"`
	Match     string     `json:"match,omitempty"`
	Published string     `json:"published"`
	Scale     float64    `json:"scale,omitzero"`
	Stated    *Quotation `json:"stated,omitzero"`
}

// A Quotation is the text in which a committed file states a result.
type Quotation struct {
	File string `json:"file"`
	Text string `json:"text"`
}

// A Pin is the digest that a file must have.
type Pin struct {
	Path   string `json:"path"`
	SHA256 string `json:"sha256"`
}

// Expect is the outcome that a command must have.
type Expect struct {
	ExitCode       int      `json:"exit_code"`
	StdoutContains []string `json:"stdout_contains,omitempty"`
	StdoutLines    []string `json:"stdout_lines,omitzero"`
	StdoutLacks    []string `json:"stdout_lacks,omitempty"`
	Results        string   `json:"results,omitempty"`
	Replay         string   `json:"replay,omitempty"`
}

// A Control is a run that must come out differently from the claim's.
type Control struct {
	Description string  `json:"description"`
	Mutate      *Mutate `json:"mutate,omitzero"`
	Expect      Expect  `json:"expect"`
}

// Mutate is a control's change to a file.
type Mutate struct {
	File    string `json:"file"`
	At      string `json:"at,omitempty"`
	Find    string `json:"find"`
	Replace string `json:"replace"`
}

// MutateOf returns a mutation as it is written.
func MutateOf(m claim.Mutation) *Mutate {
	return &Mutate{File: m.File, At: m.At, Find: m.Find, Replace: m.Replace}
}

// A Replay compares the command's outputs with a reference.
type Replay struct {
	Policy     string            `json:"policy"`
	Regenerate []string          `json:"regenerate,omitempty"`
	MadeAs     map[string]string `json:"made_as,omitempty"`
	Remove     []string          `json:"remove,omitempty"`
	Reference  Side              `json:"reference,omitzero"`
	Candidate  Side              `json:"candidate,omitzero"`
}

// A Side is one side of a replay.
type Side struct {
	Tree  Trees             `json:"tree,omitzero"`
	Roots map[string]string `json:"roots,omitempty"`
	With  map[string]string `json:"with,omitempty"`
}

// Trees lists the paths of a side.
type Trees []string

// MarshalJSON writes one path as a text.
func (t Trees) MarshalJSON() ([]byte, error) {
	if len(t) == 1 {
		return json.Marshal(t[0])
	}
	return json.Marshal([]string(t))
}

// Needs is what the machine must offer.
type Needs struct {
	Hardware string   `json:"hardware"`
	Seconds  float64  `json:"seconds"`
	Packages []string `json:"packages,omitempty"`
	Tools    []string `json:"tools,omitempty"`
	Network  []string `json:"network,omitempty"`
}

// FixedSettings returns the variables that keep the user's shell from changing a result. The zone and the locale change how dates and
// numbers are printed and how words are sorted, and the number of threads changes the order of sums and of random draws.
func FixedSettings() map[string]*string {
	return map[string]*string{
		"TZ": new("UTC"), "LC_ALL": new("C.UTF-8"),
		"OMP_NUM_THREADS": new("1"), "MKL_NUM_THREADS": new("1"), "OPENBLAS_NUM_THREADS": new("1"),
	}
}

// Bytes returns the manifest's file.
func (m Manifest) Bytes() ([]byte, error) {
	text, err := json.Marshal(m, json.Deterministic(true), jsontext.WithIndent("  "))
	if err != nil {
		return nil, fmt.Errorf("cannot write the manifest, whose texts and paths must be UTF-8: %w", err)
	}
	return append(text, '\n'), nil
}

// Read puts the manifest through the reader that every other one meets, as a file of this name.
func (m Manifest) Read(name string) (*claim.Manifest, error) {
	text, err := m.Bytes()
	if err != nil {
		return nil, err
	}
	return claim.Parse(name, text)
}
