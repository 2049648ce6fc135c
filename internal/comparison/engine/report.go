package engine

// Schema names the JSON form of a Report.
const Schema = "recheck.comparison/v1"

// A Verdict is the answer of a comparison that could be carried out.
type Verdict string

// The verdicts.
const (
	Match    Verdict = "MATCH"    // both sides are valid, and equal under the policy
	Drift    Verdict = "DRIFT"    // both sides are valid, but they differ
	Invalid  Verdict = "INVALID"  // a side breaks the policy by itself
	Unproven Verdict = "UNPROVEN" // the sides match, but a control misbehaved
)

// The names of the sides, as findings give them.
const (
	Reference = "reference"
	Candidate = "candidate"
)

// A Report is the result of a comparison. It holds no times and no local paths
// of its own, so the same inputs give the same report.
type Report struct {
	Schema  string  `json:"schema"`
	Verdict Verdict `json:"verdict"`
	// InvalidSides lists Reference, Candidate or both if the verdict is Invalid.
	InvalidSides []string `json:"invalid_sides,omitempty"`
	// Files is the size of the boundary.
	Files int `json:"files"`
	// Links counts the digests authenticated on the candidate, roles included.
	Links int `json:"links"`
	// Varied counts the values that vary rules masked on the candidate.
	Varied int `json:"varied"`
	// Findings leads with what makes a side invalid, then differences, and ends
	// with the differences that merely follow from others.
	Findings []Finding `json:"findings"`
	// Omitted counts findings that were left out to keep the report short. It is
	// a lower bound: a file is not searched to its end for more of the same.
	Omitted int `json:"omitted,omitempty"`
	// Members gives the class of each member, and of each file inside one.
	Members []Member `json:"members"`
	// Allowed says what each rule that masks something did mask.
	Allowed []Allowance `json:"allowed"`
	// Uncompared lists what is present or skipped.
	Uncompared []Uncompared `json:"uncompared"`
	// Controls is nil unless the derived controls were run.
	Controls *Controls `json:"controls,omitempty"`

	figures Figures
}

// A Kind names the check that raised a Finding.
type Kind string

// The kinds of finding that make a side invalid.
const (
	KindMissing     Kind = "missing"     // a member of the boundary is absent
	KindExtra       Kind = "extra"       // a file is outside the boundary
	KindMember      Kind = "member"      // a symlink, a special file, or a bad or repeated name in an archive
	KindCompression Kind = "compression" // a damaged gzip or zstd stream, or a damaged archive
	KindSyntax      Kind = "syntax"      // a member is not of its format
	KindPlace       Kind = "place"       // a place selects nothing, or not what it must
	KindRequire     Kind = "require"
	KindSame        Kind = "same"
	KindLink        Kind = "link"
	KindRole        Kind = "role"
	KindVary        Kind = "vary" // a varying value is not of its kind
)

// The kinds of finding that make two valid sides differ.
const (
	KindContent   Kind = "content"
	KindTolerance Kind = "tolerance" // two numbers are further apart than allowed
	KindRenaming  Kind = "renaming"  // consistent tokens are not renamed one to one
)

// A Finding is one reason why the verdict is not Match. It has either a Side,
// which it makes invalid, or the values of both sides.
type Finding struct {
	Kind Kind   `json:"kind"`
	File string `json:"file"`
	// At is a selector that can be pasted into a policy: a path in a JSON file, or
	// the name of a CSV column. It is empty for lines of text and whole files.
	At string `json:"at"`
	// Line and Column count from 1, and are zero where they are not known.
	Line    int    `json:"line,omitempty"`
	Column  int    `json:"column,omitempty"`
	Message string `json:"message"`
	Side    string `json:"side,omitempty"`
	// Rule names the rule that was broken, such as "links[1]".
	Rule string `json:"rule,omitempty"`
	// Reference and Candidate are the two values as written, shortened if long.
	// A value that one side lacks is Absent.
	Reference string `json:"reference,omitempty"`
	Candidate string `json:"candidate,omitempty"`
	// Diff shows differing text: each line starts with ' ', '-' (the reference)
	// or '+' (the candidate), and has no line ending.
	Diff []string `json:"diff,omitempty"`
	// Follows names the member whose change explains this one, which is its digest.
	Follows string `json:"follows,omitempty"`
}

// Absent stands in a Finding for a value that one side does not have.
const Absent = "(absent)"

// A Class explains how the two sides of a member relate. It never decides.
type Class string

// The classes, from the closest to the furthest. A member has the last that applies.
const (
	Identical   Class = "identical"  // the same stored bytes
	Container   Class = "container"  // the same payload, packed differently
	Layout      Class = "layout"     // the same values, written differently
	Rebound     Class = "rebound"    // digests differ where rebind allows it
	Relocated   Class = "relocated"  // roots differ
	Varied      Class = "varied"     // values or their order differ as allowed
	Different   Class = "different"  // they differ, or one is missing or unreadable
	NotCompared Class = "uncompared" // its format is present
)

// A Member is one file of the boundary, or one inside such a file.
type Member struct {
	File  string `json:"file"`
	Class Class  `json:"class"`

	// The other fields say how far apart the sides of a differing member are, if their values could be paired.

	// Values counts the numbers, and the other scalars, cells or lines that hold none.
	Values int `json:"values,omitempty"`
	// Differing counts those that differ by more than the policy allows.
	Differing int `json:"differing,omitempty"`
	// Largest is nil if no two numbers differ.
	Largest *Deviation `json:"largest,omitempty"`
	// MaxAbs and MaxRel are the largest Abs and Rel of any differing pair.
	MaxAbs float64 `json:"max_abs,omitempty"`
	MaxRel float64 `json:"max_rel,omitempty"`
}

// A Deviation is a pair of numbers, and how far apart they are.
type Deviation struct {
	// At is a path, or for a text or table says the line and column in words.
	At        string  `json:"at"`
	Line      int     `json:"line,omitempty"`
	Reference string  `json:"reference"`
	Candidate string  `json:"candidate"`
	Abs       float64 `json:"abs"`
	// Rel is Abs over the size of the reference, or nil if that is 0.
	Rel *float64 `json:"rel,omitempty"`
}

// An Allowance is what one rule masked in one file of the candidate.
type Allowance struct {
	Rule string `json:"rule"`
	File string `json:"file"`
	// At is the rule's path, column or pattern.
	At string `json:"at"`
	// As is the kind of a vary rule, or "rebind", "roles" or "unordered".
	As     string `json:"as"`
	Values int    `json:"values"`
	// Deviation is the largest |candidate − reference| under a tolerance.
	Deviation string `json:"deviation,omitempty"`
	Why       string `json:"why,omitempty"`
}

// Uncompared is a file whose content had no part in the verdict.
type Uncompared struct {
	File string `json:"file"`
	// Reason is "present" or "skip".
	Reason string `json:"reason"`
	Why    string `json:"why,omitempty"`
}

// Controls is the outcome of the derived controls.
type Controls struct {
	// Positives counts the altered copies that had to be accepted, and were.
	Positives int `json:"positives"`
	// Negatives counts those that had to be rejected, and were, for the right reason.
	Negatives int `json:"negatives"`
	// Sampled names the rules of whose values only a sample was altered.
	Sampled []string  `json:"sampled,omitempty"`
	List    []Control `json:"list"`
}

// A Control is one altered copy of the reference, and what became of it.
type Control struct {
	Label string `json:"label"`
	// Want is "accept" or "reject".
	Want string `json:"want"`
	// Outcome is "accepted", "rejected", "misbehaved" or "not applicable".
	Outcome string `json:"outcome"`
	Detail  string `json:"detail,omitempty"`
}
