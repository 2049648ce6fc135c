package receipt

import (
	"errors"
	"fmt"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/recheck/recheck/compare"
	"github.com/recheck/recheck/internal/runner/verdict"
)

// Parse reads a receipt. It refuses whatever two readers could understand differently,
// such as a repeated key, and ignores unknown keys, as in-toto asks.
func Parse(text []byte) (*Statement, error) {
	var types struct {
		Statement string `json:"_type"`
		Predicate string `json:"predicateType"`
	}
	err := json.Unmarshal(text, &types)
	syntax, isSyntax := errors.AsType[*jsontext.SyntacticError](err)
	switch {
	case isSyntax && errors.Is(err, jsontext.ErrDuplicateName):
		return nil, fmt.Errorf("it has a duplicate key, %q", syntax.JSONPointer.LastToken())
	case isSyntax:
		return nil, fmt.Errorf("it is not valid JSON, at byte %d", syntax.ByteOffset)
	case err != nil || types.Statement != StatementType:
		return nil, errors.New("it is not an in-toto Statement v1")
	case types.Predicate != PredicateType:
		return nil, fmt.Errorf("its predicate type is %q, not %q", types.Predicate, PredicateType)
	}
	s := new(Statement)
	if err := json.Unmarshal(text, s); err != nil {
		if semantic, ok := errors.AsType[*json.SemanticError](err); ok {
			return nil, fmt.Errorf("it has the wrong kind of value at %s", semantic.JSONPointer)
		}
		return nil, err
	}
	if err := s.validate(); err != nil {
		return nil, err
	}
	return s, nil
}

func (s *Statement) validate() error {
	p := &s.Predicate
	switch {
	case len(s.Subject) == 0 || len(s.Subject) > 2 || !isDigest(s.Manifest(), sha256Digits),
		len(s.Subject) == 2 && !isCommit(s.Commit()):
		return errors.New("its subjects are not a manifest's sha256 and then a gitCommit")
	case p.ID == "":
		return errors.New("it names no claim")
	case !slices.Contains([]verdict.Verdict{verdict.Match, verdict.Drift, verdict.Unproven, verdict.Unverifiable}, p.Verdict):
		return fmt.Errorf("its verdict %q is unknown", p.Verdict)
	case p.At != "" && p.At != s.Commit(), (p.At == "") != (p.PinnedCommit == ""):
		return errors.New("its at and pinned_commit do not agree with its subjects")
	case p.Verdict == verdict.Match && s.Commit() == "":
		return errors.New("it says MATCH, but names no commit")
	case p.Verdict == verdict.Match && p.recordsFailure():
		return errors.New("it says MATCH, but records a pin, control or replay that failed, or a result that differs")
	}
	return nil
}

func (p *Predicate) recordsFailure() bool {
	return slices.ContainsFunc(p.Results, func(result Result) bool { return !result.OK }) ||
		slices.ContainsFunc(p.Pins, func(pin Pin) bool { return !pin.OK }) ||
		slices.ContainsFunc(p.Controls, func(control Control) bool { return !control.OK }) ||
		p.Replay != nil && p.Replay.Verdict != compare.Match
}
