package report

import (
	"fmt"
	"io"
	"strings"

	"github.com/recheck/recheck/compare"
	"github.com/recheck/recheck/internal/comparison/engine"
	"github.com/recheck/recheck/internal/text/excerpt"
	"github.com/recheck/recheck/internal/text/plural"
)

// ComparisonText prints a comparison for a person who has to find out why a run differs.
type ComparisonText struct {
	Style Style
	// Indent starts every line, so that the report can stand under a claim.
	Indent string
	// Verbose shortens no list, and adds each member's class and each control.
	Verbose bool
}

// Write prints the verdict, and then its reasons, root causes first.
func (t ComparisonText) Write(w io.Writer, result *compare.Report) error {
	p := &comparisonPage{ComparisonText: t, result: result}
	p.verdict()
	p.counts()
	p.findings()
	p.classes()
	p.controls()
	if result.Verdict == compare.Match || t.Verbose {
		p.allowed()
		p.uncompared()
	}
	_, err := io.WriteString(w, p.text.String())
	return err
}

// ComparisonProgress returns a function that shows a comparison's progress on
// the task's line, or nil if there is no such line.
func ComparisonProgress(task *Task) func(compare.Progress) {
	if task == nil {
		return nil
	}
	return func(p compare.Progress) {
		unit := "members"
		if p.Stage == "controls" {
			unit = "groups of controls"
		}
		task.Status(fmt.Sprintf("%d of %d %s", p.Done, p.Total, unit))
	}
}

// How much is shown without Verbose.
const (
	shownFindings = 20
	shownItems    = 12
)

type comparisonPage struct {
	ComparisonText
	result *compare.Report
	text   strings.Builder
}

// line takes text that is safe already.
func (p *comparisonPage) line(format string, args ...any) {
	fmt.Fprintf(&p.text, "%s%s\n", p.Indent, strings.TrimRight(fmt.Sprintf(format, args...), " "))
}

// gap parts two sections, unless the report is itself a section of another.
func (p *comparisonPage) gap() {
	if p.Indent == "" {
		p.text.WriteByte('\n')
	}
}

// list prints a heading and its items, which may be untrusted.
func (p *comparisonPage) list(heading string, items []string) {
	if len(items) == 0 {
		return
	}
	p.gap()
	p.line("%s", p.Style.Strong(heading))
	for i, item := range items {
		if i == shownItems && len(items) > shownItems+1 && !p.Verbose {
			p.more(len(items) - i)
			return
		}
		p.line("  %s", Line(item))
	}
}

func (p *comparisonPage) more(n int) {
	p.line("  %s", p.Style.Faint(fmt.Sprintf("and %d more; see --verbose or --json", n)))
}

func (p *comparisonPage) verdict() {
	r := p.result
	word := string(r.Verdict)
	switch r.Verdict {
	case compare.Match:
		p.line("%s  %s, %s, %s", p.Style.Good(word),
			plural.Count(r.Files, "member"), plural.Count(r.Links, "link"), plural.Count(r.Varied, "varied value"))
	case compare.Unproven:
		p.line("%s  the sides match, but the controls did not show that the comparison works", p.Style.Caution(word))
	case compare.Invalid:
		culprit := "both sides break"
		if len(r.InvalidSides) == 1 {
			culprit = "the " + r.InvalidSides[0] + " breaks"
		}
		p.line("%s  %s the policy", p.Style.Bad(word), culprit)
	default:
		files := map[string]bool{}
		for _, finding := range r.Findings {
			outer, _, _ := strings.Cut(finding.File, "//")
			files[outer] = true
		}
		for _, member := range r.Members {
			if member.Class == engine.Different && !strings.Contains(member.File, "//") {
				files[member.File] = true
			}
		}
		p.line("%s  differences in %d of %s", p.Style.Bad(word), len(files), plural.Count(r.Files, "member"))
	}
}

func (p *comparisonPage) classes() {
	counts := map[compare.Class]int{}
	var members []string
	for _, member := range p.result.Members {
		counts[member.Class]++
		members = append(members, fmt.Sprintf("%-10s  %s", member.Class, member.File))
	}
	if p.Verbose {
		p.list("Members:", members)
		return
	}
	var parts []string
	for _, class := range []compare.Class{
		engine.Identical, engine.Container, engine.Layout, engine.Rebound, engine.Relocated, engine.Varied, engine.NotCompared,
	} {
		if counts[class] > 0 {
			parts = append(parts, fmt.Sprintf("%d %s", counts[class], class))
		}
	}
	if len(parts) > 0 && p.result.Verdict == compare.Match {
		p.line("  %s", p.Style.Faint("files: "+strings.Join(parts, ", ")))
	}
}

func (p *comparisonPage) controls() {
	controls := p.result.Controls
	if controls == nil {
		return
	}
	byOutcome := map[string][]string{}
	for _, control := range controls.List {
		item := control.Label
		if control.Detail != "" {
			item += ": " + control.Detail
		}
		byOutcome[control.Outcome] = append(byOutcome[control.Outcome], item)
	}
	p.list("Controls that misbehaved:", byOutcome["misbehaved"])
	p.gap()
	summary := fmt.Sprintf("%s rejected, %s accepted", plural.Count(controls.Negatives, "negative"), plural.Count(controls.Positives, "positive"))
	if n := len(byOutcome["not applicable"]); n > 0 {
		summary += fmt.Sprintf(", %d not applicable", n)
	}
	p.line("%s %s", p.Style.Strong("Controls:"), summary)
	if len(controls.Sampled) > 0 {
		p.line("  sampled by a fixed seed: %s", Line(strings.Join(controls.Sampled, ", ")))
	}
	if p.Verbose {
		p.list("Rejected:", byOutcome["rejected"])
		p.list("Accepted:", byOutcome["accepted"])
		p.list("Not applicable:", byOutcome["not applicable"])
	}
}

// allowed has a line for each selector of each rule, however many files it reaches.
func (p *comparisonPage) allowed() {
	type key struct{ rule, at, deviation string }
	var order []key
	groups := map[key][]compare.Allowance{}
	for _, a := range p.result.Allowed {
		k := key{a.Rule, a.At, a.Deviation}
		if groups[k] == nil {
			order = append(order, k)
		}
		groups[k] = append(groups[k], a)
	}
	var items []string
	for _, k := range order {
		items = append(items, describeAllowances(groups[k]))
	}
	if len(items) == 0 {
		p.gap()
		p.line("%s nothing but layout and compression", p.Style.Strong("Allowed to vary:"))
	}
	p.list("Allowed to vary:", items)
}

func describeAllowances(group []compare.Allowance) string {
	first, values := group[0], 0
	for _, a := range group {
		values += a.Values
	}
	place := first.File
	if len(group) > 1 {
		place += " and " + plural.Count(len(group)-1, "other file")
	}
	if first.At != "" {
		place += "  " + first.At
	}
	text := fmt.Sprintf("%-9s  %s  (%s", first.As, place, plural.Count(values, "value"))
	if first.Deviation != "" {
		text += ", largest deviation " + first.Deviation
	}
	if first.Why != "" {
		text += "; " + excerpt.Start(first.Why, 100)
	}
	return text + ")"
}

func (p *comparisonPage) uncompared() {
	var items []string
	for _, u := range p.result.Uncompared {
		reason := map[string]string{"present": "only present", "skip": "skipped"}[u.Reason]
		if u.Why != "" {
			reason += "; " + excerpt.Start(u.Why, 100)
		}
		items = append(items, fmt.Sprintf("%s  (%s)", u.File, reason))
	}
	if len(items) == 0 {
		p.line("%s nothing", p.Style.Strong("Not compared:"))
	}
	p.list("Not compared:", items)
}
