// Package normal reads one member of one side. It checks what can be checked in
// that member alone, and reduces it to the digest of its normal form: its meaning,
// with what the policy names masked.
//
// Each format's normal form is an injective encoding, and masks are out of band, so
// equal digests mean equal members. What needs other members (links, same) or the
// other side (tolerances, renamings) is handed on in the [Result].
// [Explain] locates the differences between two members whose digests differ.
package normal

import (
	"context"
	"errors"
	"fmt"
	"sync"

	"github.com/recheck/recheck/internal/files/spool"
	"github.com/recheck/recheck/internal/files/tree"
	"github.com/recheck/recheck/internal/format/npy"
	"github.com/recheck/recheck/internal/format/strictjson"
	"github.com/recheck/recheck/internal/format/table"
	"github.com/recheck/recheck/internal/rule/roots"
	"github.com/recheck/recheck/internal/rule/selector"
	"github.com/recheck/recheck/internal/text/plural"
	"github.com/recheck/recheck/policy"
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
}

// A reader is the state of one pass over a member.
type reader struct {
	Job
	*buffers
	ctx    context.Context
	view   *view
	result *Result
	// quiet readers only write the normal form, for Explain.
	quiet  bool
	claims map[claimKey]int
	// wide is set for lines that look like UTF-16.
	wide bool

	path   selector.Path
	line   int
	column string
	top    tableTop
	// loose counts the enclosing unordered arrays, and sized those of any length.
	loose, sized int
	// exposed is set inside an array of any length, until a require rule fixes the value.
	exposed *Rule
	tokens  []Token
	scopes  []map[string]*string
}

// buffers are worth keeping from one member to the next.
type buffers struct {
	scanner strictjson.Scanner
	form    strictjson.Form
	cursors []cursor
	masks   []mask
	text    []byte
	encoded []byte
	block   []byte
}

var bufferPool = sync.Pool{New: func() any { return new(buffers) }}

func newReader(ctx context.Context, job Job) *reader {
	r := &reader{Job: job, buffers: bufferPool.Get().(*buffers), ctx: ctx}
	r.result = &Result{Tallies: make([]Tally, len(job.Rules))}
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
	case job.Format.HasPaths():
		err = r.readJSON()
	case job.Format.Base() == policy.Bytes && len(job.Rules) == 0:
		err = r.readBytes()
	default:
		err = r.readText()
	}
	if err != nil {
		fault, err := r.blame(err)
		return &Result{Unreadable: true, Faults: []Fault{fault}}, err
	}
	if r.view != nil && r.view.meter != nil {
		r.result.Inflated, r.result.Traces.Payload = r.view.meter.size, r.view.meter.hash.Sum64()
	}
	r.checkTallies()
	return r.result, nil
}

// blame turns an error that is the evidence's fault into a Fault, and returns any other.
func (r *reader) blame(err error) (Fault, error) {
	if defect, ok := errors.AsType[*tree.Defect](err); ok {
		return Fault{Check: Compression, Message: defect.Message}, nil
	}
	fault := Fault{Check: Syntax}
	inJSON, isJSON := errors.AsType[*strictjson.SyntaxError](err)
	inTable, isTable := errors.AsType[*table.SyntaxError](err)
	_, isArray := errors.AsType[*npy.SyntaxError](err)
	_, isEncoding := errors.AsType[*encodingError](err)
	switch {
	case isJSON:
		fault.Line, fault.Column, err = r.locate(inJSON.Offset)
		if err != nil {
			return fault, err
		}
		fault.Message = fmt.Sprintf("line %d, column %d: %s", fault.Line, fault.Column, inJSON.Reason)
	case isTable:
		fault.Line, fault.Message = inTable.Line, inTable.Error()
	case isArray, isEncoding:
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

func (r *reader) position() Position {
	if r.Format.HasPaths() {
		return Position{At: r.path.String()}
	}
	return Position{At: r.column, Line: r.line}
}

const maxFaults = 10 // for each rule

// fault records that the value at hand breaks the rule at index i.
func (r *reader) fault(i int, check Check, format string, args ...any) {
	tally := &r.result.Tallies[i]
	tally.faults++
	if r.quiet || tally.faults > maxFaults {
		r.result.Omitted++
		return
	}
	r.result.Faults = append(r.result.Faults, Fault{check, r.Rules[i], r.position(), fmt.Sprintf(format, args...)})
}

// checkTallies checks what can be told only at the member's end.
func (r *reader) checkTallies() {
	for i, rule := range r.Rules {
		tally := r.result.Tallies[i]
		add := func(check Check, format string, args ...any) {
			r.result.Faults = append(r.result.Faults, Fault{check, rule, Position{At: rule.At}, fmt.Sprintf(format, args...)})
		}
		wholeFile := rule.Where() == ""
		switch {
		case rule.varies(policy.Root) && tally.Masked == 0 && (tally.Selected > 0 || wholeFile):
			add(Vary, "the root %q does not occur here; its path must be the folder that this side ran in", rule.Vary.Root)
		case tally.Selected == 0 && rule.hasColumn():
			add(Place, "%s selects nothing%s", rule.describe(), r.top.whyNot(rule.At))
		case tally.Selected == 0 && r.wide:
			add(Place, "%s selects nothing: the file is UTF-16, and patterns apply to UTF-8", rule.describe())
		case tally.Selected == 0:
			add(Place, "%s selects nothing", rule.describe())
		case rule.Place.Count != 0 && tally.Selected != rule.Place.Count:
			add(Place, "%s selects %s, but count is %d", rule.describe(), plural.Count(tally.Selected, "value"), rule.Place.Count)
		}
		if rule.Require != nil && rule.ordered() && tally.Selected > 0 && tally.Selected != len(rule.literals) {
			add(Require, "%s selects %s, but must select %d", rule.describe(), plural.Count(tally.Selected, "value"), len(rule.literals))
		}
	}
}

func (r *Rule) describe() string {
	where := r.At
	if r.hasColumn() {
		where = fmt.Sprintf("the column %q", r.At)
	}
	switch {
	case r.pattern != nil && where != "":
		return fmt.Sprintf("the pattern %s in %s", r.Place.Match, where)
	case r.pattern != nil:
		return "the pattern " + r.Place.Match
	case where == "":
		return "the rule"
	}
	return where
}
