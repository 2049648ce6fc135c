package review

import (
	"fmt"
	"slices"
	"time"

	"github.com/recheck/recheck/compare"
	"github.com/recheck/recheck/internal/env"
	"github.com/recheck/recheck/internal/runner"
	"github.com/recheck/recheck/internal/runner/verdict"
	"github.com/recheck/recheck/internal/text/plural"
)

// Schema names the JSON form of a Review.
const Schema = "recheck.review/v1"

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
	// Command is empty if the files were made elsewhere.
	Command     []string            `json:"command"`
	Environment *env.Record         `json:"environment"`
	Confinement *runner.Confinement `json:"confinement,omitempty"`
	// Patch is the reviewer's repairs, in full.
	Patch string `json:"patch,omitempty"`
	// Rel and Abs are the reviewer's tolerance.
	Rel string `json:"rel,omitempty"`
	Abs string `json:"abs,omitempty"`

	Files []*File `json:"files"`
	// Given lists the committed data that the command read, and that nothing regenerated.
	Given []string     `json:"given"`
	Runs  []CommandRun `json:"runs"`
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
	Unchecked Class = "unchecked" // its bytes differ, and its content could not be compared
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
	// The digests are those of the committed and of the regenerated file, or empty if there is none.
	PublishedSHA256 string `json:"published_sha256"`
	SHA256          string `json:"sha256"`
	// Format is the one that it was compared in.
	Format string `json:"format,omitempty"`

	Values    int                `json:"values,omitempty"`
	Differing int                `json:"differing,omitempty"`
	Largest   *compare.Deviation `json:"largest,omitempty"`
	// Findings are the first differences, and Masked what was allowed to differ.
	Findings []compare.Finding   `json:"findings,omitempty"`
	Masked   []compare.Allowance `json:"masked,omitempty"`
	// Admit is the flag under which the file would be close, if there is one.
	Admit string `json:"admit,omitempty"`

	// Moved says whether a change to the data moved it. It is nil if no changed run finished.
	Moved     *bool      `json:"moved,omitempty"`
	Judgement *Judgement `json:"judgement,omitempty"`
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

// Summary counts the results, as in "9 of 11 results reproduced".
func (r *Review) Summary() string {
	if len(r.Results()) == 0 {
		return "No result could be checked"
	}
	reproduced := r.Count(func(f *File) bool { return f.Class.Reproduced() })
	return fmt.Sprintf("%d of %s reproduced", reproduced, plural.Count(len(r.Results()), "result"))
}
