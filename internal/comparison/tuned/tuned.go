// Package tuned compares the two sides of a member in one pass, on every core, where most of it is numbers.
//
// It is a short cut to what package normal finds, and a property test in package engine holds it to that.
// It takes only the cases that it is sure of. For any other it returns no Outcome, and the exact path decides.
package tuned

import (
	"errors"

	"github.com/recheck/recheck/internal/comparison/measure"
	"github.com/recheck/recheck/internal/comparison/normal"
)

// The indices of the sides, wherever two things are held.
const (
	reference = iota
	candidate
)

// An Outcome takes the place of reading each side and measuring them.
type Outcome struct {
	// Results have digests that can be compared only with each other.
	Results [2]*normal.Result
	// Tally is nil if a side is invalid.
	Tally *measure.Tally
	// Unequal holds the first differences that the digests do not show, and Omitted counts the others.
	Unequal []normal.Difference
	Omitted int
	// Rest, unless nil, is the members without their arrays of numbers. The digests are of that.
	Rest *[2]normal.Job
}

// errUnsure ends a pass that has met something for the exact path.
var errUnsure = errors.New("the exact path must decide")
