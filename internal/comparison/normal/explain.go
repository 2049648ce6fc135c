package normal

import (
	"context"
	"errors"

	"github.com/recheck/recheck/internal/format"
)

// A Difference is a place where two members differ.
type Difference struct {
	Position
	Message string
	// Values holds what the reference and the candidate have there, or "" for nothing.
	Values [2]string
	// Diff holds lines of text, each after ' ', '-' or '+'.
	Diff []string
}

// MaxDifferences is how many are located in one member.
const MaxDifferences = 25

var errEnough = errors.New("enough differences were found")

// The indices of the sides, wherever two things are held.
const (
	reference = iota
	candidate
)

var sideNames = [2]string{"the reference", "the candidate"}

type differ struct {
	ctx   context.Context
	jobs  [2]Job
	sides [2]*valueReader
	// measuring is set for Measure.
	measuring bool
	found     []Difference
	// more counts differences that were seen and not kept.
	more int
}

// Explain locates the first differences of two readable members whose digests
// differ, and says how many more there are at least. It has no part in the verdict.
func Explain(ctx context.Context, reference, candidate Job) (found []Difference, more int, err error) {
	d := &differ{ctx: ctx, jobs: [2]Job{reference, candidate}}
	defer d.close()
	d.restart()
	if reference.Format.Shape == format.Values {
		err = d.explainJSON()
	} else {
		err = d.explainText()
	}
	if errors.Is(err, errEnough) {
		err = nil
	}
	return d.found, d.more, err
}

// restart makes fresh readers, for another pass over both members.
func (d *differ) restart() {
	d.close()
	for side, job := range d.jobs {
		d.sides[side] = &valueReader{reader: newReader(d.ctx, job)}
		d.sides[side].measuring = d.measuring
		d.sides[side].findsNumbers = d.sides[side].findsNumbers || d.measuring
		d.sides[side].quiet = true
	}
}

func (d *differ) close() {
	for _, r := range d.sides {
		if r != nil {
			r.close()
		}
	}
}

func (d *differ) add(difference Difference) error {
	if len(d.found) == MaxDifferences {
		d.more++
		return errEnough
	}
	values := &difference.Values
	values[reference], values[candidate] = shortenBoth(values[reference], values[candidate])
	d.found = append(d.found, difference)
	return nil
}

// both runs a step on each side in turn.
func (d *differ) both(step func(side int, r *valueReader) error) error {
	if err := step(reference, d.sides[reference]); err != nil {
		return err
	}
	return step(candidate, d.sides[candidate])
}
