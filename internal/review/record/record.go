// Package record is a review as it is stored and shown: review.json. It is output, and never working memory.
package record

import (
	"encoding/json"
	"slices"
	"time"

	"github.com/recheck/recheck/compare"
	"github.com/recheck/recheck/internal/env"
	"github.com/recheck/recheck/internal/experiment"
	"github.com/recheck/recheck/internal/runner"
	"github.com/recheck/recheck/internal/runner/verdict"
	"github.com/recheck/recheck/internal/text/obstacle"
)

// Schema names the JSON form of a Review.
const Schema = "recheck.review/v1"

// DefaultRel is a review's tolerance where the reviewer gives none: numbers are close if they agree to nine significant digits.
const DefaultRel = "1e-9"

// A Review says which of a repository's published results follow from its code. Its JSON keys are a promise.
type Review struct {
	Schema  string          `json:"schema"`
	Verdict verdict.Verdict `json:"verdict"`
	// Reason says why the verdict is not MATCH, and Next what the reviewer can try.
	Reason string   `json:"reason,omitempty"`
	Next   []string `json:"next,omitempty"`

	Source string `json:"source"`
	// Commit is empty for a folder or an archive.
	Commit string `json:"commit"`
	// SourceID tells this source from another of the same name. It is a digest of its place, or for an archive of its bytes.
	SourceID string `json:"source_id,omitempty"`
	// Command is empty if the files were made elsewhere.
	Command     []string            `json:"command"`
	Environment *env.Record         `json:"environment"`
	Confinement *runner.Confinement `json:"confinement,omitempty"`
	// Settings are the variables that every run was given, whatever the reviewer's shell had.
	Settings map[string]string `json:"settings,omitempty"`
	// Patch is the reviewer's repairs, in full.
	Patch string `json:"patch,omitempty"`
	// Rel and Abs are the reviewer's tolerance.
	Rel string `json:"rel,omitempty"`
	Abs string `json:"abs,omitempty"`

	// Steps is the plan that was run, and Repairs what recheck changed so that it could be.
	Steps   []Step   `json:"steps,omitempty"`
	Repairs []Repair `json:"repairs,omitempty"`

	Files []*File `json:"files"`
	Reading
	// Given lists the committed data that the command read, and that nothing regenerated.
	Given []string `json:"given"`
	// Roles has the committed files that Files and Given leave out.
	Roles *Roles `json:"roles,omitempty"`
	// Unexplained lists those that keep the review from MATCH, though every result agrees.
	Unexplained []Unexplained `json:"unexplained,omitempty"`
	Runs        []CommandRun  `json:"runs"`
	// Failures lists the scripts that failed, whatever the command's exit code.
	Failures []Failure `json:"failures,omitempty"`
	// Judgements holds every one that was ever made in this dossier. A file has the latest that applies to it.
	Judgements []Judgement `json:"judgements,omitempty"`
	// Notes say what was not checked, or had to be guessed.
	Notes []string `json:"notes,omitempty"`

	Version    string    `json:"version"`
	Platform   string    `json:"platform"`
	FinishedAt time.Time `json:"finished_at"`
}

// A Class says how a regenerated file stands to the published one.
type Class string

// The classes. The first three count as reproduced.
const (
	Identical Class = "identical" // the same bytes
	Same      Class = "same"      // the same content, written another way
	Close     Class = "close"     // its numbers are within the reviewer's tolerance
	Different Class = "different" // its content differs
	Unstable  Class = "unstable"  // it differs between recheck's own two runs
	Missing   Class = "missing"   // it was not regenerated
	Unchecked Class = "unchecked" // it differs, and that says nothing for or against the authors
	New       Class = "new"       // it was written, and nothing committed stands for it
)

// Reproduced reports whether a file of this class agrees with the published one.
func (c Class) Reproduced() bool { return c == Identical || c == Same || c == Close }

// A File is one result, or one new file.
type File struct {
	File  string `json:"file"`
	Class Class  `json:"class"`
	// Detail explains the class in a line.
	Detail string `json:"detail,omitempty"`
	Dress
	// The digests are those of the committed and of the regenerated file, or empty if there is none.
	PublishedSHA256 string `json:"published_sha256"`
	SHA256          string `json:"sha256"`
	// Format is the one that it was compared in.
	Format string `json:"format,omitempty"`
	// Product says that the command also reads it. MadeAs is the name under which it was made, if that is another.
	Product bool   `json:"product,omitempty"`
	MadeAs  string `json:"made_as,omitempty"`
	// MadeBy is the script that wrote it, and From the given data that reach it. FromOmitted counts those that the list has no room for.
	MadeBy      string   `json:"made_by,omitempty"`
	From        []string `json:"from,omitempty"`
	FromOmitted int      `json:"from_omitted,omitempty"`
	// Obstacle is what kept it from being checked, if anything did.
	Obstacle *Obstacle `json:"obstacle,omitempty"`

	Values    int                `json:"values,omitempty"`
	Differing int                `json:"differing,omitempty"`
	Largest   *compare.Deviation `json:"largest,omitempty"`
	// Findings are the first differences, and Masked what was allowed to differ.
	Findings []compare.Finding   `json:"findings,omitempty"`
	Masked   []compare.Allowance `json:"masked,omitempty"`
	// Timings gives both values of the durations that were masked.
	Timings []experiment.Timing `json:"timings,omitempty"`
	// Admit is the flag under which the file would be close, if there is one.
	Admit string `json:"admit,omitempty"`

	// Moved says whether a change to the data moved it. It is nil unless it moved, or was made again from changed data that reach it.
	Moved     *bool      `json:"moved,omitempty"`
	Judgement *Judgement `json:"judgement,omitempty"`
}

// An Obstacle is something that was in the way.
type Obstacle struct {
	Kind obstacle.Kind `json:"kind"`
	// Subject is the package, program, path or host.
	Subject string `json:"subject,omitempty"`
}

// A Failure is a script that ended badly.
type Failure struct {
	Script string `json:"script"`
	Reason string `json:"reason"`
	Obstacle
}

// An Unexplained is a committed file that may hold a finding which the run did not check.
type Unexplained struct {
	File string `json:"file"`
	Why  string `json:"why"`
}

// Roles lists committed files by what they are to the command.
type Roles struct {
	Code []string `json:"code"`
	// Product has all of them. Those that were compared are in Files too.
	Product  []string `json:"product"`
	Leftover []string `json:"leftover"`
	Record   []string `json:"record"`
	// NotMade has the manuscript's figures that no code names, and Declared the files of --given.
	NotMade  []string `json:"not_made"`
	Declared []string `json:"declared"`
	Other    []string `json:"other"`
}

// A Judgement is a person's word on whether a file shows the published finding. It changes no class and no verdict.
type Judgement struct {
	// File is the name that it was made for.
	File       string `json:"file,omitempty"`
	Reproduced bool   `json:"reproduced"`
	Why        string `json:"why"`
	// It holds for these two contents only, and for them always.
	PublishedSHA256 string    `json:"published_sha256"`
	SHA256          string    `json:"sha256"`
	At              time.Time `json:"at"`
}

// A CommandRun is one run of the command.
type CommandRun struct {
	// Purpose says why it was run, and how its start differed from the commit.
	Purpose string `json:"purpose"`
	// Failure is empty if the command finished.
	Failure string  `json:"failure,omitempty"`
	Seconds float64 `json:"seconds"`
	// Log names its output in the dossier, and Tail is the end of that if it failed.
	Log  string `json:"log"`
	Tail string `json:"tail,omitempty"`
	// Decisive says that the verdict rests on what went wrong in this run.
	Decisive bool `json:"decisive,omitempty"`
}

// Results returns the files that something published stands for.
func (r *Review) Results() []*File {
	return slices.DeleteFunc(slices.Clone(r.Files), func(f *File) bool { return f.Class == New })
}

// Count returns how many files pass a test.
func (r *Review) Count(test func(*File) bool) (n int) {
	for _, f := range r.Files {
		if test(f) {
			n++
		}
	}
	return n
}

// DecisiveRun returns the run whose failure the verdict rests on, or nil.
func (r *Review) DecisiveRun() *CommandRun {
	if i := slices.IndexFunc(r.Runs, func(run CommandRun) bool { return run.Decisive }); i >= 0 {
		return &r.Runs[i]
	}
	return nil
}

// Rewritten returns a copy of the review with a change made to all its texts. The change is given the review as JSON.
func (r *Review) Rewritten(change func(string) string) (*Review, error) {
	text, err := json.Marshal(r)
	if err != nil {
		return nil, err
	}
	changed := &Review{}
	return changed, json.Unmarshal([]byte(change(string(text))), changed)
}
