// Package normal reads one member of one side. It checks what can be checked in
// that member alone, and reduces it to the digest of its normal form: its meaning,
// with what the policy names masked.
//
// Each format's normal form is an injective encoding, and masks are out of band, so
// equal digests mean equal members. What needs other members (links, same) or the
// other side (renamings) is handed on in the [Result]. [Measure] pairs the values of two
// members, for tolerances and counts.
// [Explain] locates the differences between two members whose digests differ.
package normal

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"sync"

	"github.com/recheck/recheck/internal/files/spool"
	"github.com/recheck/recheck/internal/files/tree"
	"github.com/recheck/recheck/internal/format"
	"github.com/recheck/recheck/internal/format/strictjson"
	"github.com/recheck/recheck/internal/rule/numeral"
	"github.com/recheck/recheck/internal/rule/roots"
	"github.com/recheck/recheck/internal/text/charset"
)

// Settings hold for every member of a comparison.
type Settings struct {
	// JSON gives the bounds of the scanner. The format decides on Lines and NaN.
	JSON strictjson.Options
	// Line bounds a line that a rule applies to, and a CSV row.
	Line int
	// Bytes bounds what one member decompresses to.
	Bytes int64
}

// ErrLine says that a line or row passes Settings.Line.
var ErrLine = errors.New("a line is too long")

// A Job is one member of one side.
type Job struct {
	Plan
	Source
	*Settings
	Roots roots.Set
	// Store keeps the values that the Result logs.
	Store *spool.Store
	// CheckOnly leaves out the digest, which is not needed if the other side has
	// the same bytes. It is for a plan without rules.
	CheckOnly bool
	// Altered says that a control made the member, which may then be a view in place of a file. See ViewMarker.
	Altered bool
	// Review, if a control has set it, alters the view.
	Review format.Review
}

// A reader is one pass over a member: it opens the member's view, and feeds what it finds to its applier.
type reader struct {
	applier
	ctx  context.Context
	view *view
}

// buffers are worth keeping from one member to the next.
type buffers struct {
	scanner strictjson.Scanner
	form    strictjson.Form
	cursors []cursor
	masks   []mask
	// fixed holds what rules have selected in the text at hand and left unmasked.
	fixed   []numeral.Span
	numbers []numeral.Span
	merged  []mask
	text    []byte
	encoded []byte
	block   []byte
}

var bufferPool = sync.Pool{New: func() any { return new(buffers) }}

func newReader(ctx context.Context, job Job) *reader {
	r := &reader{applier: applier{Job: job, buffers: bufferPool.Get().(*buffers)}, ctx: ctx}
	r.result = &Result{Tallies: make([]Tally, len(job.Rules))}
	r.every = job.Every()
	r.findsNumbers = r.every != none
	r.form.Reset()
	r.cursors = r.cursors[:0]
	return r
}

func (r *reader) close() {
	if r.view != nil {
		r.view.Close()
	}
	r.scanner.ResetBytes(nil, strictjson.Options{})
	bufferPool.Put(r.buffers)
}

// Read reads a member to its end. A fault of the evidence is in the Result; an
// error means that nothing is known.
func Read(ctx context.Context, job Job) (*Result, error) {
	r := newReader(ctx, job)
	defer r.close()
	var err error
	switch {
	case job.Format.Shape == format.Values:
		err = (&valueReader{reader: r}).readJSON()
	case job.Format.Shape == format.Text && len(job.Rules) == 0:
		err = r.readBytes()
	case job.Format.Shape == format.Text && r.onlyEvery() && r.startsBinary():
		r.binary = true
		err = r.readBytes()
		// Its bytes might be the normal form of a text on the other side.
		r.result.Sum = sha256.Sum256(append([]byte("binary"), r.result.Sum[:]...))
	default:
		err = r.readText()
	}
	if err != nil {
		fault, err := r.blame(err)
		return &Result{Unreadable: true, Faults: []Fault{fault}}, err
	}
	r.stamp(r.result)
	r.checkTallies()
	return r.result, nil
}

func (r *reader) stamp(result *Result) {
	if r.view != nil && r.view.meter != nil {
		result.Inflated, result.Traces.Payload = r.view.meter.size, r.view.meter.hash.Sum64()
	}
}

// blame turns an error that is the evidence's fault into a Fault, and returns any other.
func (r *reader) blame(err error) (Fault, error) {
	if defect, ok := errors.AsType[*tree.Defect](err); ok {
		return Fault{Check: Compression, Message: defect.Message}, nil
	}
	fault := Fault{Check: Syntax}
	inJSON, isJSON := errors.AsType[*strictjson.SyntaxError](err)
	inFile, isMalformed := errors.AsType[*format.SyntaxError](err)
	switch {
	case isJSON && !r.Format.Native: // The offset is one in the view, which nobody has seen.
		fault.Message = inJSON.Reason
	case isJSON:
		fault.Line, fault.Column, err = r.locate(inJSON.Offset)
		if err != nil {
			return fault, err
		}
		fault.Message = fmt.Sprintf("line %d, column %d: %s", fault.Line, fault.Column, inJSON.Reason)
	case isMalformed:
		fault.Line, fault.Message = inFile.Line, inFile.Error()
	case errors.Is(err, charset.ErrInvalid):
		fault.Message = err.Error()
	default:
		return fault, err
	}
	// A damaged stream yields nonsense before its checksum fails, and is the cause of it.
	if defect := r.findDefect(); defect != nil {
		return r.blame(defect)
	}
	return fault, nil
}
