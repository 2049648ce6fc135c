package report

import (
	"fmt"
	"io"
	"strings"

	"github.com/recheck/recheck/compare"
	"github.com/recheck/recheck/internal/draft"
	"github.com/recheck/recheck/internal/text/plural"
)

// DraftText prints what the reviewer of a drafted policy should know.
type DraftText struct {
	Style Style
	// Runs names the runs, in order.
	Runs []string
	// Output is the file that the policy was written to, if any.
	Output  string
	Verbose bool
	// ForNew leaves out advice about flags that only the draft command has.
	ForNew bool
}

func (t DraftText) more(n int) string {
	if t.ForNew {
		return t.Style.Faint(fmt.Sprintf("and %d more", n))
	}
	return t.Style.Faint(fmt.Sprintf("and %d more; see --verbose", n))
}

// Write prints whether the runs match, what is left unexplained, and the notes.
func (t DraftText) Write(w io.Writer, proposal *draft.Proposal) error {
	p := &comparisonPage{ComparisonText: ComparisonText{Style: t.Style, Verbose: t.Verbose}}
	if n := len(proposal.Unexplained); n > 0 {
		p.line("%s  the runs do not match under the draft: %s left", t.Style.Bad("UNEXPLAINED"), plural.Count(n, "difference"))
	} else {
		p.line("%s  all %d runs match under the draft; review it before you rely on it", t.Style.Good("DRAFTED"), len(t.Runs))
	}
	p.line("  %s", Line(t.contents(proposal)))
	t.notes(p, "Numbers that differ:", draft.Deviation, proposal.Notes)
	t.unexplained(p, proposal)
	for _, section := range []struct {
		kind    draft.NoteKind
		heading string
	}{
		{draft.Review, "To review:"}, {draft.Ambiguous, "Ambiguous links:"},
		{draft.Equal, "Equal, perhaps by chance:"}, {draft.Fix, "Fixes at the source:"},
	} {
		t.notes(p, section.heading, section.kind, proposal.Notes)
	}
	_, err := io.WriteString(w, p.text.String())
	return err
}

func (t DraftText) contents(proposal *draft.Proposal) string {
	policy := proposal.Policy
	parts := []string{plural.Count(len(policy.Files), "member")}
	for _, list := range []struct {
		name  string
		rules int
	}{
		{"same", len(policy.Same)}, {"links", len(policy.Links)}, {"roles", len(policy.Roles)},
		{"vary", len(policy.Vary)}, {"unordered", len(policy.Unordered)},
	} {
		if list.rules > 0 {
			parts = append(parts, plural.Count(list.rules, list.name+" rule"))
		}
	}
	if t.Output == "" {
		return strings.Join(parts, ", ")
	}
	return "wrote " + t.Output + ": " + strings.Join(parts, ", ")
}

func (t DraftText) unexplained(p *comparisonPage, proposal *draft.Proposal) {
	inFile, shown, run, hint := map[string]int{}, 0, 0, ""
	const shownInFile = 5
	for _, d := range proposal.Unexplained {
		inFile[d.File]++
		if !t.Verbose && (inFile[d.File] > shownInFile || shown == shownFindings) {
			continue
		}
		shown++
		if d.Run != run {
			run = d.Run
			p.gap()
			p.line("%s", t.Style.Faint(Line(fmt.Sprintf("%s %s, %s %s:", compare.Reference, t.Runs[0], compare.Candidate, t.Runs[run-1]))))
		}
		p.gap()
		p.finding(d.Finding)
		if d.Hint != "" && d.Hint != hint {
			p.line("  %s", t.Style.Caution(Line(d.Hint)))
		}
		hint = d.Hint
	}
	if hidden := len(proposal.Unexplained) - shown; hidden > 0 {
		p.line("  %s", t.more(hidden))
	}
	if proposal.Omitted > 0 {
		p.line("  %s", t.Style.Faint(fmt.Sprintf("at least %d more of the same were not kept", proposal.Omitted)))
	}
}

func (t DraftText) notes(p *comparisonPage, heading string, kind draft.NoteKind, notes []draft.Note) {
	for _, note := range notes {
		if note.Kind != kind {
			continue
		}
		if heading != "" {
			p.gap()
			p.line("%s", t.Style.Strong(heading))
			heading = ""
		}
		if cause, _, _ := strings.Cut(note.Text, "; "); t.ForNew && strings.Contains(note.Text, " --root ") {
			note.Text = cause + "; only the checkout's and {work}'s may, so have the command leave it out"
		}
		p.line("  %s", Line(note.Text))
		for i, where := range note.Where {
			if i == shownItems && len(note.Where) > shownItems+1 && !t.Verbose {
				p.line("    %s", t.more(len(note.Where)-i))
				break
			}
			p.line("    %s", Line(where))
		}
	}
}
