package runner

import (
	"fmt"
	"runtime"
	"time"

	"github.com/recheck/recheck/claim"
	"github.com/recheck/recheck/compare"
	"github.com/recheck/recheck/internal/env"
	"github.com/recheck/recheck/internal/runner/pin"
	"github.com/recheck/recheck/internal/runner/verdict"
	"github.com/recheck/recheck/internal/sandbox/proxy"
	"github.com/recheck/recheck/internal/sandbox/trace"
	"github.com/recheck/recheck/internal/text/version"
)

// Result is all that is known after rechecking one claim. Its JSON keys are a promise.
type Result struct {
	ID      string          `json:"id"`
	OK      bool            `json:"ok"`
	Verdict verdict.Verdict `json:"verdict"`
	// Commit is the SHA that was checked, or the manifest's own words if none was reached.
	Commit      string  `json:"commit"`
	WallSeconds float64 `json:"wall_seconds"`
	Main        *Step   `json:"main"`
	// Control is the first control that misbehaved, or else the first.
	Control *Control `json:"control"`

	// Results has a row for each of the manifest's results.
	Results []ResultRow `json:"results,omitempty"`

	// Reason says why the claim did not pass, and Next what to do about it.
	Reason string   `json:"reason,omitempty"`
	Next   string   `json:"next,omitempty"`
	Notes  []string `json:"notes,omitempty"`

	Manifest       string          `json:"manifest"`
	ManifestSHA256 string          `json:"manifest_sha256"`
	Claim          claim.Statement `json:"claim"`
	Level          string          `json:"level"`
	Repository     string          `json:"repository"`
	Covers         string          `json:"covers"`
	DoesNotCover   string          `json:"does_not_cover"`
	KnownResult    string          `json:"known_result,omitempty"`
	Caveats        []string        `json:"caveats,omitempty"`

	// At is the commit that --at chose in place of the manifest's PinnedCommit.
	At           string `json:"at,omitempty"`
	PinnedCommit string `json:"pinned_commit,omitempty"`

	// Environment is nil if the run ended before it came to its tools.
	Environment *env.Record `json:"environment,omitzero"`
	// Confinement is nil if the claim never came to a machine that could run it.
	Confinement *Confinement `json:"confinement,omitzero"`

	Repo     *RepoState      `json:"repo,omitzero"`
	Inputs   []Input         `json:"inputs,omitempty"`
	Pins     []pin.Result    `json:"pins,omitempty"`
	Setup    []*Step         `json:"setup,omitempty"`
	Controls []*Control      `json:"controls,omitempty"`
	Replay   *compare.Report `json:"replay,omitzero"`
	Kept     string          `json:"kept,omitempty"`
	// Untraced says why it is not wholly known which files the steps opened.
	Untraced string `json:"untraced,omitempty"`

	// Platform and Version are those of the recheck that ran the claim.
	Platform   string    `json:"platform"`
	Version    string    `json:"version"`
	StartedAt  time.Time `json:"started_at"`
	FinishedAt time.Time `json:"finished_at"`
}

// Step is one run of a command.
type Step struct {
	// Command is as the manifest has it, with its placeholders.
	Command []string `json:"command"`
	// ExitCode is nil if the command did not exit by itself.
	ExitCode *int `json:"exit_code"`
	// Stdout and Stderr keep the head and tail of very long output.
	Stdout  string  `json:"stdout"`
	Stderr  string  `json:"stderr"`
	Seconds float64 `json:"seconds"`
	// Misses says how the step fell short, each as what was expected and what was seen.
	Misses []string `json:"misses"`
	// Results is what the step made of the claim's results, if they were read.
	Results []ResultValue `json:"results,omitempty"`
	// Refused lists the connections that a confined step did not get.
	Refused []proxy.Refusal `json:"refused,omitempty"`
	// Files is what the step opened and wrote. It can be very long, and no report holds it.
	Files *trace.Files `json:"-"`
}

// Control is the outcome of one control. Its Step is the changed run.
type Control struct {
	Step
	Description string `json:"description"`
	// OK says that the control did what it declares.
	OK bool `json:"ok"`
	// Changed is the file that the control mutates, if any.
	Changed string `json:"changed,omitempty"`
	// Unchanged is the run without the mutation, where the main run cannot stand for it.
	Unchanged *Step `json:"unchanged,omitzero"`
}

// RepoState describes the clone, for a claim that runs its unpinned code.
type RepoState struct {
	Head  string `json:"head"`
	Dirty bool   `json:"dirty"`
}

// Input is a verified input: its URL or path, and its digest.
type Input struct {
	Source string `json:"source"`
	SHA256 string `json:"sha256"`
}

// NewResult starts the result of a claim. It is UNVERIFIABLE until it is concluded.
func NewResult(c *Claim) *Result {
	return &Result{
		ID: c.ID, Verdict: verdict.Unverifiable, Commit: c.Commit,
		Manifest: c.Path, ManifestSHA256: c.SHA256, Claim: c.Claim, Level: c.Level, Repository: c.shownRepository(),
		Covers: c.Covers, DoesNotCover: c.DoesNotCover, KnownResult: c.KnownResult,
		Caveats: c.Caveats, Results: unreadResults(c.Manifest),
		At: c.At, PinnedCommit: c.pinnedCommit,
		Platform: runtime.GOOS + "/" + runtime.GOARCH, Version: version.Number(),
		StartedAt: time.Now().UTC(),
	}
}

// Abandon makes the result UNVERIFIABLE, for trouble that came before the run or around it.
func (r *Result) Abandon(trouble error) {
	r.conclude(verdict.Decide(&verdict.Observations{Trouble: trouble}))
}

func (r *Result) conclude(d verdict.Decision) {
	r.FinishedAt = time.Now().UTC()
	r.Verdict, r.OK, r.Reason, r.Next = d.Verdict, d.Verdict == verdict.Match, d.Reason, d.Next
	r.noteResults()
}

func (r *Result) notef(format string, args ...any) {
	r.Notes = append(r.Notes, fmt.Sprintf(format, args...))
}

func roundedSeconds(d time.Duration) float64 { return d.Round(time.Millisecond).Seconds() }
