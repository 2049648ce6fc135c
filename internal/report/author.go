package report

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/recheck/recheck/claim"
	"github.com/recheck/recheck/internal/author"
	"github.com/recheck/recheck/internal/author/repin"
	"github.com/recheck/recheck/internal/text/lazyregexp"
)

var draftedRuns = []string{"run 1", "run 2", "run 3"}

// NewClaim prints what a new claim holds, and what its author does next.
func NewClaim(w io.Writer, style Style, result *author.Result) {
	m := result.Manifest
	b := &block{style: style}
	fmt.Fprintf(b, "%s  %s\n", style.Good("WROTE"), Line(strings.Join(result.Written, " and ")))
	b.field("command", shellWords(m.Command...))
	b.field("commit", m.Commit)
	b.field("tools from", m.Environment.Lock+m.Environment.Image)
	if result.Found {
		b.field("evidence found and pinned", strings.Join(result.Evidence, ", "))
	} else {
		b.field("evidence pinned", strings.Join(result.Evidence, ", "))
	}
	for _, r := range m.Results {
		b.field("result", fmt.Sprintf("%s = %s, from %s", r.Name, r.Published, r.From))
	}
	b.field("expects", strings.Join(expectedOf(m.Expect), "\n"))
	b.field("needs packages", strings.Join(m.Needs.Packages, ", "))
	for _, control := range m.Controls {
		b.field("control", control.Description)
	}
	b.field("covers", m.Covers)
	b.field("does not cover", m.DoesNotCover)
	for _, caveat := range m.Caveats {
		b.labelled(style.Caution("caveat:"), caveat)
	}
	b.notes(result.Notes)

	commit := "git add --force " + shellWords(result.Written...) + "\n  git commit -m " + shellWords("Add the claim "+m.ID)
	if result.Draft == nil {
		fmt.Fprintf(b, "\nIt passed a recheck. Read it, and commit it:\n  %s\nAnyone can then recheck it:\n", strings.Replace(commit, " --force", "", 1))
	} else {
		b.WriteString("\n")
		// A block is in memory, so writing to it cannot fail.
		_ = DraftText{Style: style, ForNew: true, Runs: draftedRuns, Output: m.Replay.Policy}.Write(b, result.Draft)
		fmt.Fprintf(b, "\nIt passed a recheck with these files added to the commit. They count only once\n"+
			"they are committed, so read them, and then:\n  %s\n", commit)
	}
	fmt.Fprintf(b, "  recheck run %s\n", shellWords(m.ID))
	_, _ = b.WriteTo(w)
}

// expectedOf lists an expectation, with only the ends of a long output.
func expectedOf(expect claim.Expect) []string {
	const eachEnd = 8
	printed := expect.StdoutLines
	if left := len(printed) - 2*eachEnd; left > 1 {
		printed = slices.Concat(printed[:eachEnd], []string{fmt.Sprintf("[... %d more lines ...]", left)}, printed[eachEnd+left:])
	}
	return slices.Concat([]string{fmt.Sprintf("exit code %d", expect.ExitCode)}, printed, expect.StdoutContains)
}

// RefusedClaim prints why no claim was written.
func RefusedClaim(w io.Writer, style Style, refusal *author.Refusal) {
	b := &block{style: style}
	fmt.Fprintf(b, "%s  %s\n", style.Bad("NOT WRITTEN"), Line(refusal.Reason))
	for _, detail := range refusal.Details {
		b.labelled(style.Bad("-"), detail)
	}
	if refusal.Step != nil {
		Run{}.step(b, "command", refusal.Step)
	}
	if refusal.Draft != nil {
		_ = DraftText{Style: style, ForNew: true, Runs: draftedRuns}.Write(b, refusal.Draft)
	}
	if refusal.Comparison != nil {
		_ = ComparisonText{Style: style}.Write(b, refusal.Comparison)
	}
	b.labelled(style.Strong("next:"), refusal.Next)
	_, _ = b.WriteTo(w)
}

// Pinned prints each value that changed in a manifest.
func Pinned(w io.Writer, style Style, path string, result *repin.Result, dryRun bool) {
	b := &block{style: style}
	word := style.Good("UPDATED")
	switch {
	case len(result.Changes) == 0:
		word = "UNCHANGED"
	case dryRun:
		word = style.Caution("WOULD UPDATE")
	}
	fmt.Fprintf(b, "%s  %s  %s\n", word, Line(path), style.Faint(fmt.Sprintf("at commit %.12s", result.Commit)))
	heading := ""
	for _, change := range result.Changes {
		if next := strings.TrimSpace(change.Path + " " + change.Key); next != heading {
			heading = next
			fmt.Fprintf(b, "%s%s\n", indent, Line(heading))
		}
		if change.Old != "" {
			fmt.Fprintf(b, "%s  %s\n", indent, style.Bad("- "+Line(change.Old)))
		}
		if change.New != "" {
			fmt.Fprintf(b, "%s  %s\n", indent, style.Good("+ "+Line(change.New)))
		}
	}
	b.notes(result.Notes)
	if len(result.Changes) > 0 && !dryRun && !result.Ran {
		b.labelled(style.Strong("next:"), "nothing was run; 'recheck run "+result.ID+"' shows whether the claim still holds")
	}
	_, _ = b.WriteTo(w)
}

func (b *block) notes(notes []string) {
	for _, note := range notes {
		b.labelled(b.style.Caution("note:"), note)
	}
}

var plainShellWord = lazyregexp.New(`^[\pL\pN_@%+=:,./{}-]+$`)

// shellWords joins words so that they can be pasted into a shell.
func shellWords(words ...string) string {
	quoted := make([]string, len(words))
	for i, word := range words {
		quoted[i] = word
		if !plainShellWord().MatchString(word) {
			quoted[i] = "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
		}
	}
	return Line(strings.Join(quoted, " "))
}
