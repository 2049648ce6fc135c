package compare

import "github.com/recheck/recheck/internal/comparison/engine"

type (
	// A Side is one run: Files, an fs.FS that is safe for concurrent use; Roots,
	// the absolute path that each root had; and With, the File for each @NAME.
	Side = engine.Side
	// A File is the file Name of the file system FS.
	File = engine.File
	// Limits bound Depth of nesting, Members in a side, decompressed Bytes in a
	// side, and the length of a Line that a rule applies to. Zero is the default.
	Limits = engine.Limits
	// A LimitError says that the evidence passed one of the Limits.
	LimitError = engine.LimitError
	// Progress says that Done of Total steps of a Stage are over.
	Progress = engine.Progress

	// A Report holds the Verdict, the Findings behind it, the class of each of the
	// Members, what was Allowed to vary, what was left Uncompared, and the Controls.
	// Its JSON form is recheck.comparison/v1.
	Report = engine.Report
	// A Verdict is the answer of a comparison that could be carried out.
	Verdict = engine.Verdict
	// A Finding has a Kind, a File, a selector At and a Message, with either the
	// Side that it makes invalid, or the Reference and Candidate values.
	Finding = engine.Finding
	// A Kind names the check that raised a Finding, such as "link" or "content".
	Kind = engine.Kind
	// A Member is a File and its Class. One that differs also has how many Values
	// it holds, how many are Differing, and the Largest deviation.
	Member = engine.Member
	// A Deviation is a Reference and a Candidate number, the place they are At, and their distance as Abs and Rel.
	Deviation = engine.Deviation
	// A Class explains how the two sides of a member relate: "identical",
	// "container", "layout", "rebound", "relocated", "varied", "different" or
	// "uncompared". It never decides.
	Class = engine.Class
	// An Allowance is what one Rule masked in one File.
	Allowance = engine.Allowance
	// Uncompared is a File whose content had no part in the verdict, and the Reason.
	Uncompared = engine.Uncompared
	// Controls counts the Positives accepted and Negatives rejected, and has their List.
	Controls = engine.Controls
	// A Control is the Label and Outcome of one altered copy of the reference.
	Control = engine.Control
)

// The verdicts.
const (
	Match    = engine.Match    // both sides are valid, and equal under the policy
	Drift    = engine.Drift    // both sides are valid, but they differ
	Invalid  = engine.Invalid  // a side breaks the policy by itself
	Unproven = engine.Unproven // the sides match, but a control misbehaved
)

// The names of the sides in Finding.Side and Report.InvalidSides.
const (
	Reference = engine.Reference
	Candidate = engine.Candidate
)
