// Package receipt turns a result into a statement that others can sign, check and count.
//
// A receipt is an in-toto Statement v1. Its subjects are the manifest and the commit.
// Its signature is a detached SSH signature of the file's bytes, in the namespace "recheck".
//
// A receipt is made to be published, so it is built from a fixed list of fields: digests,
// counts, outcomes, the results' values and the manifest's own words.
// Reasons, notes, misses and output can quote
// anything on the machine, and never go in.
package receipt

import (
	"bytes"
	"encoding/json"
	"path/filepath"
	"strings"
	"time"
	"unicode"

	"github.com/recheck/recheck/claim"
	"github.com/recheck/recheck/compare"
	"github.com/recheck/recheck/internal/env"
	"github.com/recheck/recheck/internal/rule/published"
	"github.com/recheck/recheck/internal/runner"
	"github.com/recheck/recheck/internal/runner/verdict"
	"github.com/recheck/recheck/internal/sandbox"
	"github.com/recheck/recheck/internal/text/redact"
)

// The names of the formats.
const (
	StatementType = "https://in-toto.io/Statement/v1"
	PredicateType = "https://github.com/recheck/recheck/receipt/v1"
)

// Statement is a receipt.
type Statement struct {
	Type          string    `json:"_type"`
	Subject       []Subject `json:"subject"`
	PredicateType string    `json:"predicateType"`
	Predicate     Predicate `json:"predicate"`
}

// Subject is the manifest or the commit.
type Subject struct {
	Name   string `json:"name"`
	Digest Digest `json:"digest"`
}

// Digest has SHA256 for the manifest, and GitCommit for the commit.
type Digest struct {
	SHA256    string `json:"sha256,omitempty"`
	GitCommit string `json:"gitCommit,omitempty"`
}

// Predicate is what the recheck showed, and where and when.
type Predicate struct {
	ID           string          `json:"id"`
	Verdict      verdict.Verdict `json:"verdict"`
	Claim        claim.Statement `json:"claim"`
	Level        string          `json:"level"`
	Covers       string          `json:"covers"`
	DoesNotCover string          `json:"does_not_cover"`
	Caveats      []string        `json:"caveats,omitempty"`
	Results      []Result        `json:"results,omitempty"`

	// At is the commit that --at chose in place of the manifest's PinnedCommit.
	At           string            `json:"at,omitempty"`
	PinnedCommit string            `json:"pinned_commit,omitempty"`
	Repo         *runner.RepoState `json:"repo,omitzero"`
	// Untraced says that the run could not check the manifest's reads.
	Untraced bool `json:"untraced,omitempty"`

	Inputs   []runner.Input `json:"inputs"`
	Pins     []Pin          `json:"pins"`
	Controls []Control      `json:"controls"`
	Replay   *Replay        `json:"replay,omitzero"`

	Environment *env.Record `json:"environment,omitzero"`
	Confinement Confinement `json:"confinement"`
	Platform    string      `json:"platform"`
	Version     string      `json:"version"`
	StartedAt   time.Time   `json:"started_at"`
	FinishedAt  time.Time   `json:"finished_at"`
	WallSeconds float64     `json:"wall_seconds"`
}

// Result is a published value, and what the command produced.
type Result struct {
	Name      string `json:"name"`
	Published string `json:"published"`
	Observed  string `json:"observed"`
	OK        bool   `json:"ok"`
	// Expected adds the tolerance or the bounds to Published, and Scale multiplies Observed first.
	Expected string `json:"expected,omitempty"`
	Scale    string `json:"scale,omitempty"`
	// MovedBy lists the controls that moved it, counting from 1.
	MovedBy []int `json:"moved_by,omitempty"`
}

// publishable leaves out a value that is no number, no short word and not the published text, since that could be anything on the machine.
func publishable(v runner.ResultValue) string {
	if _, isNumber := published.Number(v.Observed); isNumber || v.OK || isPlainWord(v.Observed) {
		return redact.Text(v.Observed)
	}
	return ""
}

// isPlainWord admits values such as NaN, -Inf and false.
func isPlainWord(text string) bool {
	const longest = 16
	return len(text) <= longest && !strings.ContainsFunc(strings.TrimLeft(text, "+-"), func(r rune) bool { return !unicode.IsLetter(r) })
}

func newResults(values []runner.ResultValue) (list []Result) {
	for _, v := range values {
		list = append(list, newResult(v, nil))
	}
	return list
}

func newResult(v runner.ResultValue, movedBy []int) Result {
	return Result{
		Name: redact.Text(v.Name), Published: redact.Text(v.Published), Observed: publishable(v), OK: v.OK,
		Expected: redact.Text(v.Expected), Scale: v.Scale, MovedBy: movedBy,
	}
}

// Pin is a pinned path, and the digest that was seen there.
type Pin struct {
	Path   string `json:"path"`
	SHA256 string `json:"sha256,omitempty"`
	OK     bool   `json:"ok"`
}

// Control says whether a control did what it declares.
type Control struct {
	Description string `json:"description"`
	OK          bool   `json:"ok"`
	ExitCode    *int   `json:"exit_code"`
	Changed     string `json:"changed,omitempty"`
	// Results is what its run made of the results.
	Results []Result `json:"results,omitempty"`
}

// Replay counts what a comparison found. It names no file and quotes no value.
type Replay struct {
	Verdict    compare.Verdict `json:"verdict"`
	Files      int             `json:"files"`
	Links      int             `json:"links"`
	Varied     int             `json:"varied"`
	Findings   int             `json:"findings"`
	Uncompared int             `json:"uncompared"`
	Controls   *ReplayControls `json:"controls,omitzero"`
}

// ReplayControls counts the derived controls that were accepted and rejected as they must be.
type ReplayControls struct {
	Positives int `json:"positives"`
	Negatives int `json:"negatives"`
}

// Confinement is the sandbox. It counts how the user widened it, since the paths and names are the user's.
type Confinement struct {
	Kind       sandbox.Kind `json:"kind"`
	Gaps       []string     `json:"gaps,omitempty"`
	AllowRead  int          `json:"allow_read,omitempty"`
	AllowWrite int          `json:"allow_write,omitempty"`
	AllowHost  int          `json:"allow_host,omitempty"`
	PassEnv    int          `json:"pass_env,omitempty"`
}

func confinement(c *runner.Confinement) Confinement {
	if c == nil {
		return Confinement{Kind: sandbox.None}
	}
	return Confinement{c.Kind, c.Gaps, len(c.AllowRead), len(c.AllowWrite), len(c.AllowHost), len(c.PassEnv)}
}

// New returns the receipt of a result.
func New(r *runner.Result) *Statement {
	subjects := []Subject{{Name: r.ID + ".json", Digest: Digest{SHA256: r.ManifestSHA256}}}
	// A run at HEAD may fail before it learns which commit that is.
	if isCommit(r.Commit) {
		subjects = append(subjects, Subject{Name: repositoryName(r.Repository), Digest: Digest{GitCommit: r.Commit}})
	}
	return &Statement{Type: StatementType, Subject: subjects, PredicateType: PredicateType, Predicate: newPredicate(r)}
}

// repositoryName calls a repository on this machine ".", as a manifest does.
func repositoryName(address string) string {
	if strings.HasPrefix(strings.ToLower(address), "file:") || filepath.IsAbs(address) {
		return "."
	}
	return redact.Address(address)
}

func newPredicate(r *runner.Result) Predicate {
	p := Predicate{
		ID: r.ID, Verdict: r.Verdict, Level: r.Level,
		Claim:  claim.Statement{Text: redact.Text(r.Claim.Text), Where: redact.Text(r.Claim.Where), ReadOn: redact.Text(r.Claim.ReadOn)},
		Covers: redact.Text(r.Covers), DoesNotCover: redact.Text(r.DoesNotCover),
		At: r.At, PinnedCommit: r.PinnedCommit, Repo: r.Repo, Untraced: r.Untraced != "",
		Inputs: []runner.Input{}, Pins: []Pin{}, Controls: []Control{}, Replay: summarize(r.Replay),
		Environment: r.Environment, Confinement: confinement(r.Confinement), Platform: r.Platform, Version: r.Version,
		StartedAt: r.StartedAt.UTC().Truncate(time.Second), FinishedAt: r.FinishedAt.UTC().Truncate(time.Second),
		WallSeconds: r.WallSeconds,
	}
	for _, caveat := range r.Caveats {
		p.Caveats = append(p.Caveats, redact.Text(caveat))
	}
	for _, row := range r.Results {
		p.Results = append(p.Results, newResult(row.ResultValue, row.MovedBy))
	}
	for _, input := range r.Inputs {
		p.Inputs = append(p.Inputs, runner.Input{Source: redact.Address(input.Source), SHA256: input.SHA256})
	}
	for _, pin := range r.Pins {
		p.Pins = append(p.Pins, Pin{Path: redact.Text(pin.Path), SHA256: pin.SHA256, OK: pin.OK})
	}
	for _, c := range r.Controls {
		p.Controls = append(p.Controls, Control{
			Description: redact.Text(c.Description), OK: c.OK, ExitCode: c.ExitCode, Changed: redact.Text(c.Changed), Results: newResults(c.Results),
		})
	}
	return p
}

func summarize(report *compare.Report) *Replay {
	if report == nil {
		return nil
	}
	replay := &Replay{
		Verdict: report.Verdict, Files: report.Files, Links: report.Links, Varied: report.Varied,
		Findings: len(report.Findings) + report.Omitted, Uncompared: len(report.Uncompared),
	}
	if c := report.Controls; c != nil {
		replay.Controls = &ReplayControls{Positives: c.Positives, Negatives: c.Negatives}
	}
	return replay
}

// Marshal returns the bytes of the receipt's file.
func (s *Statement) Marshal() ([]byte, error) {
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	err := encoder.Encode(s)
	return text.Bytes(), err
}

// Manifest is the SHA-256 of the manifest's file.
func (s *Statement) Manifest() string { return s.Subject[0].Digest.SHA256 }

// Commit is the commit that was checked, or "" if the run never reached one.
func (s *Statement) Commit() string {
	if len(s.Subject) < 2 {
		return ""
	}
	return s.Subject[1].Digest.GitCommit
}

// Moved reports whether --at chose a commit that the manifest does not name.
func (s *Statement) Moved() bool {
	return s.Predicate.At != "" && s.Predicate.PinnedCommit != s.Commit()
}

const (
	commitDigits = 40
	sha256Digits = 64
)

func isDigest(text string, digits int) bool {
	return len(text) == digits && strings.Trim(text, "0123456789abcdef") == ""
}

// isCommit accepts the full SHA of a SHA-1 or a SHA-256 repository.
func isCommit(text string) bool { return isDigest(text, commitDigits) || isDigest(text, sha256Digits) }
