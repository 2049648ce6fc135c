package controls

import (
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"github.com/recheck/recheck/internal/comparison/engine"
)

// An inapplicable error says why a control cannot be built for this policy.
type inapplicable string

func (why inapplicable) Error() string { return string(why) }

// A builder alters a copy of the reference.
type builder func(*variant) error

// An aim is the finding that a negative must raise.
type aim struct {
	kinds []engine.Kind
	file  string // any, if empty
	rule  string // any, if empty
	// both says that the two sides are altered alike, and each must be blamed.
	both bool
}

func aimAt(file string, kinds ...engine.Kind) aim { return aim{kinds: kinds, file: file} }

func (a aim) under(r *rule) aim {
	a.rule = r.name
	return a
}

func (a aim) onBothSides() aim {
	a.both = true
	return a
}

func (a aim) hit(report *engine.Report) bool {
	raised := func(side string) bool {
		return slices.ContainsFunc(report.Findings, func(f engine.Finding) bool {
			return slices.Contains(a.kinds, f.Kind) && a.covers(f.File) && strings.HasPrefix(f.Rule, a.rule) &&
				(f.Side == side || f.Side == "")
		})
	}
	return raised(engine.Candidate) && (!a.both || raised(engine.Reference))
}

// hiddenBy returns a rule that made the altered file invalid, if the aim is a
// difference: an invalid file is not compared, so the control shows nothing.
func (a aim) hiddenBy(report *engine.Report) string {
	differences := []engine.Kind{engine.KindContent, engine.KindTolerance, engine.KindRenaming}
	if !slices.ContainsFunc(a.kinds, func(kind engine.Kind) bool { return slices.Contains(differences, kind) }) {
		return ""
	}
	for _, f := range report.Findings {
		if f.Side == engine.Candidate && f.Rule != "" && a.covers(f.File) {
			return f.Rule
		}
	}
	return ""
}

func (a aim) covers(file string) bool {
	return a.file == "" || file == a.file || strings.HasPrefix(file, a.file+"//")
}

// A controlGroup runs one group of controls, and keeps what became of them.
type controlGroup struct {
	*evidence
	results      []engine.Control
	sampled      []string
	meaningTried bool
	err          error // why the controls could not be run at all
}

// reject runs a negative.
func (b *controlGroup) reject(label string, a aim, build builder) {
	control := engine.Control{Label: label, Want: "reject", Outcome: rejected}
	report, err := b.try(build, a.both)
	switch {
	case err != nil:
	case report.Verdict == engine.Match:
		control.Outcome, control.Detail = misbehaved, "it was accepted"
	case a.hit(report):
	case a.hiddenBy(report) != "":
		err = inapplicable("it cannot be made without breaking " + a.hiddenBy(report))
	default:
		control.Outcome = misbehaved
		control.Detail = fmt.Sprintf("it raised no finding of kind %s, but %s", a.kinds[0], firstFinding(report))
	}
	if err == nil && slices.Contains([]engine.Kind{engine.KindContent, engine.KindTolerance, engine.KindRequire}, a.kinds[0]) {
		b.meaningTried = true
	}
	b.record(control, err)
}

// accept runs a positive.
func (b *controlGroup) accept(label string, build builder) {
	control := engine.Control{Label: label, Want: "accept", Outcome: accepted}
	report, err := b.try(func(v *variant) error {
		v.honest = true
		return build(v)
	}, false)
	if err == nil && report.Verdict != engine.Match {
		control.Outcome, control.Detail = misbehaved, "it raised "+firstFinding(report)
	}
	b.record(control, err)
}

func (b *controlGroup) try(build builder, both bool) (*engine.Report, error) {
	if b.err != nil {
		return nil, b.err
	}
	v := newVariant(b.evidence)
	if err := build(v); err != nil {
		return nil, err
	}
	candidate, err := v.seal()
	if err != nil {
		return nil, err
	}
	reference := v.reference()
	if both {
		reference = candidate
	}
	report, err := b.session.Try(b.ctx, reference, candidate)
	if why, ok := errors.AsType[inapplicable](err); ok {
		return nil, why
	}
	_, unreadable := errors.AsType[*fs.PathError](err)
	_, overLimit := errors.AsType[*engine.LimitError](err)
	// An alteration may pass a limit, or make two masks overlap. That is no verdict.
	if overLimit || err != nil && !v.honest && !unreadable && b.ctx.Err() == nil {
		return nil, inapplicable("the altered copy cannot be compared: " + err.Error())
	}
	return report, err
}

func (b *controlGroup) record(control engine.Control, err error) {
	if why, ok := errors.AsType[inapplicable](err); ok {
		control.Outcome, control.Detail = notApplicable, string(why)
	} else if err != nil && b.err == nil {
		b.err = fmt.Errorf("cannot run the control %q: %w", control.Label, err)
	}
	b.results = append(b.results, control)
}

func firstFinding(report *engine.Report) string {
	if len(report.Findings) == 0 {
		return "the verdict " + string(report.Verdict)
	}
	f := report.Findings[0]
	return fmt.Sprintf("%s in %s: %s", f.Kind, strings.TrimSpace(f.File+" "+f.At), f.Message)
}
