package normal

import (
	"fmt"

	"github.com/recheck/recheck/internal/format"
	"github.com/recheck/recheck/internal/format/table"
	"github.com/recheck/recheck/internal/rule/selector"
	"github.com/recheck/recheck/internal/text/plural"
	"github.com/recheck/recheck/policy"
)

// An applier puts the values of one member through its rules, and gathers the Result.
type applier struct {
	Job
	*buffers
	result *Result
	// quiet appliers only write the normal form, for Explain.
	quiet  bool
	claims map[claimKey]int
	// every is the index of the every rule, or none. findsNumbers is set if there is one, and for Measure.
	every        int
	findsNumbers bool
	// measuring appliers also give each record its units.
	measuring bool
	// wide is set for lines that look like UTF-16.
	wide bool
	// binary is set for a member of the shape Text in which no numbers are looked for.
	binary bool

	// path, or line and column, say where the value at hand stands.
	path   selector.Path
	line   int
	column string
	top    table.Top

	// loose counts the enclosing unordered arrays, and sized those of any length.
	loose, sized int
	// exposed is set inside an array of any length, until a require rule fixes the value.
	exposed *Rule
	tokens  []Token
	scopes  []map[string]*string
}

func (a *applier) position() Position {
	if a.Format.Shape == format.Values {
		return Position{At: a.path.String()}
	}
	return Position{At: a.column, Line: a.line}
}

const maxFaults = 10 // for each rule

// fault records that the value at hand breaks the rule at index i.
func (a *applier) fault(i int, check Check, format string, args ...any) {
	tally := &a.result.Tallies[i]
	tally.faults++
	if a.quiet || tally.faults > maxFaults {
		a.result.Omitted++
		return
	}
	a.result.Faults = append(a.result.Faults, Fault{check, a.Rules[i], a.position(), fmt.Sprintf(format, args...)})
}

// checkTallies checks what can be told only at the member's end.
func (a *applier) checkTallies() {
	for i, rule := range a.Rules {
		tally := a.result.Tallies[i]
		add := func(check Check, format string, args ...any) {
			a.result.Faults = append(a.result.Faults, Fault{check, rule, Position{At: rule.At}, fmt.Sprintf(format, args...)})
		}
		wholeFile := rule.Where() == ""
		switch {
		case rule.IsEvery() && tally.Selected == 0 && (a.Globbed || rule.Place.Optional):
		case rule.IsEvery() && tally.Selected == 0 && a.binary:
			add(Place, "every selects nothing: the file is not UTF-8 text; give it its format in \"formats\"")
		case rule.IsEvery() && tally.Selected == 0:
			add(Place, "every selects nothing: the file holds no number that is left to it")
		case rule.varies(policy.Root) && tally.Masked == 0 && (tally.Selected > 0 || wholeFile):
			add(Vary, "the root %q does not occur here; its path must be the folder that this side ran in", rule.Vary.Root)
		case tally.Selected == 0 && rule.hasColumn() && a.Format.Shape == format.Table:
			add(Place, "%s selects nothing%s", rule.describe(), a.top.WhyNot(rule.At))
		case tally.Selected == 0 && a.wide:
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
	case r.Place.Match != "":
		return "the pattern " + r.Place.Match
	case where == "":
		return "the rule"
	}
	return where
}
