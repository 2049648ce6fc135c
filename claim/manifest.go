// Package claim reads and validates claim manifests.
//
// A manifest says what is claimed, the pinned code and inputs, the command that
// rechecks it, the outcome to expect, and the controls that must fail. Two formats
// are read into one [Manifest]: recheck.claim/v1, and flywheel.recheck/v1, which is
// a subset of it. docs/manifest.md gives every field.
//
// Commands and paths keep their placeholders, such as {checkout}, as written.
package claim

import "time"

// The values of [Manifest.Schema].
const (
	SchemaV1       = "recheck.claim/v1"
	SchemaFlywheel = "flywheel.recheck/v1"
)

// Manifest is a valid manifest, with its defaults filled in and its digests in lower case.
type Manifest struct {
	Schema string
	ID     string
	Claim  Statement
	Level  string

	// Repository is a Git URL, or "." for the clone that holds the manifest.
	Repository string
	// Commit is a full SHA, or "HEAD".
	Commit string
	// Cwd is "checkout" or "repo".
	Cwd    string
	Inputs []Input
	Pins   []Pin
	// LFS asks for the content of the commit's Git LFS files.
	LFS         bool
	Environment Environment

	Setup   [][]string
	Command []string
	// Env holds variables to set. A nil value removes one.
	Env map[string]*string
	// Timeout applies to each step.
	Timeout  time.Duration
	Expect   Expect
	Results  []Result
	Controls []Control
	Replay   *Replay
	Needs    Needs
	// Reads lists, as paths or globs, all that the claim may open in the checkout. It is nil if the manifest does not say.
	Reads []string
	// Caveats say what is left unchecked. Every report and receipt repeats them.
	Caveats []string
	// Links gives, for each path that the code names and that is not there, the place in the checkout that it leads to.
	Links map[string]string
	// Unresolved, if not nil, keeps the claim from passing.
	Unresolved *Unresolved

	Access       string
	Expertise    string
	Anchor       string
	Covers       string
	DoesNotCover string
	CI           bool
	CISkipReason string
	KnownResult  string

	// Warnings name what is allowed but is unlikely to do what its author meant.
	Warnings []string
}

// Statement is what is claimed, and where it was published.
type Statement struct {
	Text   string `json:"text"`
	Where  string `json:"where"`
	ReadOn string `json:"read_on,omitempty"`
}

// Unresolved is something that the claim's writer found wanting, and that a run of the claim does not look at again.
type Unresolved struct {
	// Verdict is the one that the claim gets if all else holds: UNPROVEN, UNVERIFIABLE or DRIFT.
	Verdict string `json:"verdict"`
	Reason  string `json:"reason"`
}

// Input is a download (URL and SaveAs), a file beside the manifest (Beside and SaveAs), or an archive in the checkout (Path).
type Input struct {
	URL    string
	SaveAs string
	Path   string
	// Beside is relative to the folder that holds the manifest.
	Beside string
	// SHA256 is that of the download, or of the whole archive. It is optional with Path.
	SHA256 string
	// UnpackTo is the manifest's unpack_to or unzip_to, relative to {inputs}.
	UnpackTo string
}

// Pin binds Path by exactly one of SHA256, SameAs and ListedIn.
type Pin struct {
	Path     string
	SHA256   string
	GitBlob  string
	SameAs   string
	ListedIn *Listing
}

// Listing is the place of a digest, or of a map of names to digests, in a JSON receipt.
type Listing struct {
	File   string
	At     string
	Prefix string
}

// Expect is the outcome that a command must have.
type Expect struct {
	ExitCode       int
	StdoutContains []string
	StdoutLacks    []string
	// StdoutAnchored is like StdoutContains, but the output's start and end count as line breaks.
	StdoutAnchored []string
	// StdoutLines is all of standard output, line by line, with holes such as {duration}.
	// It is nil if the manifest does not say, and empty if nothing may be printed.
	StdoutLines []string
	// Results is "DRIFT" in a control that must move a result, else empty.
	Results string
	// Replay is "DRIFT" in a control that must make the replay fail, else empty.
	Replay string
}

// Result is a published value, and the place where the command produces it.
type Result struct {
	Name string
	// From is {stdout}, {stderr}, or a file, which is removed before the command.
	From string
	// At, Column and Match are a place, as in a policy. Row picks a table's row by its other cells.
	At, Column, Match string
	Row               map[string]string
	// Format is empty if the file's name and the place are to tell it.
	Format string

	// Published is the value as it was printed. It is optional with a bound.
	Published string
	// Scale, Abs, Rel, AtLeast and AtMost are numbers as the manifest writes them, or empty.
	Scale, Abs, Rel, AtLeast, AtMost string
	Stated                           *Quotation
}

// Quotation is the text in which a committed file states a result.
type Quotation struct {
	File string
	Text string
}

// Control is a run that must come out differently from the claim's.
type Control struct {
	Description string
	Mutate      *Mutation
	// Command is nil if the control reruns the claim's command.
	Command []string
	Expect  Expect
}

// Mutation replaces the first match of Find in File.
type Mutation struct {
	File    string
	Find    string
	Replace string
	// At is set to change a number in a binary format. It is that number's place, and Find its value.
	At string
}

// Replay compares the command's outputs with a reviewed run under a policy.
type Replay struct {
	Policy    string
	Reference Side
	Candidate Side
	// Regenerate lists committed files that the command must make anew. If there are any,
	// they are both the reference and the candidate, and the sides have only roots.
	Regenerate []string
	// MadeAs gives, for a file of Regenerate that the command makes under another name, a glob for that name.
	MadeAs map[string]string
	// Remove lists more committed files and folders that the command must begin without. They are not compared.
	Remove []string
}

// Side is a tree of outputs, the folders where it was made, and its @ members.
type Side struct {
	Tree string
	// Trees is set in place of Tree if the manifest lists several paths. Each keeps its name in the comparison.
	Trees []string
	Roots map[string]string
	With  map[string]string
}

// Needs is what the machine must offer.
type Needs struct {
	Hardware string
	Seconds  float64
	OS       []string
	Python   string
	Packages []string
	Tools    []string
	Network  []string
}

// HardwareClasses returns the values of [Needs.Hardware].
func HardwareClasses() []string {
	return []string{"cpu", "cpu-16gb", "gpu-8gb", "gpu-24gb", "cluster"}
}
