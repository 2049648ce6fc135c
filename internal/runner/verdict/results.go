package verdict

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/recheck/recheck/claim"
	"github.com/recheck/recheck/internal/rule/published"
)

// This file has the rules for a claim's results.

// A Reading is what one run made of one result.
type Reading struct {
	// Observed is the value as the command wrote it.
	Observed string
	Agrees   bool
	// Problem says why the result was not produced. If it is empty, it was.
	Problem string
}

// Moved reports whether the result was produced, and does not agree.
func (r Reading) Moved() bool { return r.Problem == "" && !r.Agrees }

// ReadingOf returns what a step made of the claim's result at an index.
func (s *Step) ReadingOf(index int) Reading {
	if s == nil || index >= len(s.Results) {
		return Reading{Problem: "it was not read"}
	}
	return s.Results[index]
}

// ValueOf returns what a result must agree with.
func ValueOf(r claim.Result) published.Value {
	return published.Value{Published: r.Published, Scale: r.Scale, Abs: r.Abs, Rel: r.Rel, AtLeast: r.AtLeast, AtMost: r.AtMost}
}

// A Quotation is the search for a result's "stated" in its file.
type Quotation struct {
	Result claim.Result
	// Found says that the text stands in the file. NoFile says that the commit has no such file.
	Found, NoFile bool
}

// Problem says why the quotation does not state the result, or returns "".
func (q Quotation) Problem() string {
	switch stated := q.Result.Stated; {
	case q.NoFile:
		return fmt.Sprintf("%s, which is to state it, is not a committed file", stated.File)
	case !q.Found:
		return fmt.Sprintf("%s does not say %q", stated.File, stated.Text)
	case q.Result.Published != "" && !published.Stands(q.Result.Published, stated.Text):
		return fmt.Sprintf("%s says %q, and not %s", stated.File, stated.Text, q.Result.Published)
	}
	return ""
}

func judgeQuotations(o *Observations) *Decision {
	var failures []string
	for _, q := range o.Quotations {
		if problem := q.Problem(); problem != "" {
			failures = append(failures, "result "+q.Result.Name+": "+problem)
		}
	}
	if len(failures) == 0 {
		return nil
	}
	return drift(strings.Join(failures, "\n"), `the paper says something else; if it was reworded, quote it anew in "stated"`)
}

func allQuotationsSought(o *Observations) bool {
	stated := slices.DeleteFunc(slices.Clone(o.Claim.Results), func(r claim.Result) bool { return r.Stated == nil })
	return len(o.Quotations) == len(stated)
}

// resultMisses words each result that a step did not produce, or that does not agree.
func resultMisses(m *claim.Manifest, step *Step) (misses []string) {
	for i, result := range m.Results {
		switch reading := step.ReadingOf(i); {
		case reading.Problem != "":
			misses = append(misses, fmt.Sprintf("result %s was not produced: %s", result.Name, reading.Problem))
		case !reading.Agrees:
			misses = append(misses, fmt.Sprintf("expected result %s to be %s, saw %s", result.Name, ValueOf(result), Scaled(result, reading.Observed)))
		}
	}
	return misses
}

// Scaled words an observed value with the scale that it is compared at.
func Scaled(r claim.Result, observed string) string {
	if r.Scale == "" || observed == "" {
		return observed
	}
	return observed + " × " + r.Scale
}

// namesOf returns the names of the results whose readings pass a test.
func namesOf(m *claim.Manifest, step *Step, test func(Reading) bool) (names []string) {
	for i, result := range m.Results {
		if test(step.ReadingOf(i)) {
			names = append(names, result.Name)
		}
	}
	return names
}

// judgeResults decides a miss of a claim with results. DRIFT takes a value or a text that is wrong, from a
// command that ended in a way that the manifest foresees.
func judgeResults(o *Observations, judged JudgedStep) *Decision {
	m, step := o.Claim, o.Command
	foreseen := step.ExitCode == m.Expect.ExitCode ||
		slices.ContainsFunc(m.Controls, func(c claim.Control) bool { return c.Expect.ExitCode == step.ExitCode })
	moved := namesOf(m, step, Reading.Moved)
	absent := namesOf(m, step, func(r Reading) bool { return r.Problem != "" })
	// A pipe whose first program could not run still ends well, and prints a mean of nothing.
	wentOn := judged.Failure != nil && step.ExitCode == m.Expect.ExitCode && judged.Known.Fatal
	switch {
	case foreseen && len(moved) > 0 && !wentOn:
		return withHint(o, drift("the command's result differs from the published one: "+someOf(moved), missedAdvice))
	case judged.Failure != nil:
		return unverifiable("the command "+judged.Failure.Reason, judged.Failure.Next)
	case len(absent) > 0:
		return unverifiable("the command did not produce the result "+someOf(absent), missedAdvice)
	case foreseen && len(textMisses(step, m.Expect)) > 0:
		return withHint(o, drift(missedExpect, missedAdvice))
	}
	return unverifiable(fmt.Sprintf("the command ended with exit code %d, so its results cannot be relied on", step.ExitCode), missedAdvice)
}

// IsSteady reports whether two runs gave a result the same value, or values so near each other, as sums
// in another order are, that their distance explains nothing.
func IsSteady(r claim.Result, first, second Reading) bool {
	const far = 10_000
	if first.Observed == second.Observed {
		return true
	}
	number := func(text string) float64 {
		value, err := strconv.ParseFloat(strings.ReplaceAll(text, ",", ""), 64)
		if err != nil {
			return math.NaN()
		}
		return value
	}
	scale := number(cmp.Or(r.Scale, "1"))
	a, b := number(first.Observed)*scale, number(second.Observed)*scale
	return math.Abs(a-number(r.Published)) > far*math.Abs(a-b)
}
