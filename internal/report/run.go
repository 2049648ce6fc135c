package report

import (
	"bytes"
	"fmt"
	"io"
	"strings"

	"github.com/recheck/recheck/internal/runner"
	"github.com/recheck/recheck/internal/runner/verdict"
	"github.com/recheck/recheck/internal/text/excerpt"
)

const (
	indent        = "      "
	tailLines     = 15
	longestOutput = 400
)

// Run prints the results of rechecks as they come. It is a runner.Observer.
type Run struct {
	Console *Console
	// Verbose adds each step's output, whether or not the claim passed.
	Verbose bool
}

// Started shows a live line for the claim.
func (r Run) Started(c *runner.Claim) (status func(string), done func()) {
	task := r.Console.Start(c.ID)
	return task.Status, task.Done
}

// Skipped says that a claim was not run.
func (r Run) Skipped(id, reason string) {
	fmt.Fprintf(r.Console.Out, "%s  %s: %s\n", r.Console.Style.Caution("SKIP"), Line(id), Line(reason))
}

// Finished prints a claim's line, and under it what a reader must know.
func (r Run) Finished(result *runner.Result) {
	style := r.Console.Style
	b := &block{style: style}
	word := style.Good("PASS")
	if !result.OK {
		word = style.Bad("FAIL")
	}
	fmt.Fprintf(b, "%s  %s  %s\n", word, Line(result.ID), style.Faint(fmt.Sprintf("%.2f s", result.WallSeconds)))
	if !result.OK {
		b.labelled(style.Strong(string(result.Verdict)+":"), result.Reason)
	}
	b.results(result)
	r.steps(b, result)
	if result.Replay != nil {
		// A block is in memory, so writing to it cannot fail.
		_ = ComparisonText{Style: style, Indent: indent, Verbose: r.Verbose}.Write(b, result.Replay)
	}
	b.context(result)
	// One write keeps the block whole among live lines.
	_, _ = b.WriteTo(r.Console.Out)
}

// Summary prints the last line.
func (r Run) Summary(results []*runner.Result) {
	passed := 0
	for _, result := range results {
		if result.OK {
			passed++
		}
	}
	fmt.Fprintln(r.Console.Out, r.Console.Style.Strong(fmt.Sprintf("%d of %d rechecks passed", passed, len(results))))
}

func (r Run) steps(b *block, result *runner.Result) {
	for _, step := range result.Setup {
		r.step(b, "setup", step)
	}
	if result.Main != nil {
		r.step(b, "command", result.Main)
	}
	for _, control := range result.Controls {
		if control.OK {
			b.field("control failed as declared", control.Description)
		} else {
			b.field("control", control.Description)
		}
		r.step(b, "control's command", &control.Step)
	}
}

// step shows a step that fell short, or with Verbose any step.
func (r Run) step(b *block, name string, step *runner.Step) {
	if len(step.Misses) == 0 && !r.Verbose {
		return
	}
	for _, miss := range step.Misses {
		b.labelled(b.style.Bad("-"), miss)
	}
	if r.Verbose {
		b.field(name, fmt.Sprintf("%s  (%.2f s)", strings.Join(step.Command, " "), step.Seconds))
	}
	b.output("stdout", step.Stdout, r.Verbose)
	b.output("stderr", step.Stderr, r.Verbose)
}

// block is the text of one claim. No untrusted line in it starts at the margin,
// so none can pass for a verdict.
type block struct {
	bytes.Buffer
	style Style
}

func (b *block) labelled(label, text string) {
	for i, line := range Lines(text) {
		if i == 0 {
			fmt.Fprintf(b, "%s%s %s\n", indent, label, line)
		} else {
			fmt.Fprintf(b, "%s  %s %s\n", indent, b.style.Faint("|"), line)
		}
	}
}

// field prints nothing for empty text.
func (b *block) field(name, text string) { b.labelled(b.style.Faint(name+":"), text) }

func (b *block) output(name, text string, whole bool) {
	lines := Lines(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(text))
	if len(lines) == 0 {
		return
	}
	if !whole && len(lines) > tailLines {
		name, lines = fmt.Sprintf("%s, last %d lines", name, tailLines), lines[len(lines)-tailLines:]
	}
	fmt.Fprintf(b, "%s%s\n", indent, b.style.Faint(name+":"))
	for _, line := range lines {
		if !whole {
			line = excerpt.Start(line, longestOutput)
		}
		fmt.Fprintf(b, "%s  %s %s\n", indent, b.style.Faint("|"), line)
	}
}

// context says what was checked, and how far the verdict reaches.
func (b *block) context(result *runner.Result) {
	if result.Verdict == verdict.Drift {
		b.field("known result", result.KnownResult)
	}
	b.field("claim", result.Claim.Text)
	b.field("covers", result.Covers)
	b.field("does not cover", result.DoesNotCover)
	b.caveats(result.Caveats)
	b.field("commit", result.Commit)
	if result.At != "" {
		b.labelled(b.style.Caution("note:"), movedText(result.At, result.PinnedCommit))
	}
	if result.Repo != nil {
		b.field("unpinned", unpinnedText(result.Repo))
	}
	b.environment(result.Environment)
	b.confinement(result)
	for _, note := range result.Notes {
		b.labelled(b.style.Caution("note:"), note)
	}
	b.field("kept", result.Kept)
	b.labelled(b.style.Strong("next:"), result.Next)
}

// List prints what each claim says, reaches and needs.
func List(w io.Writer, style Style, claims []*runner.Claim) {
	b := &block{style: style}
	for _, c := range claims {
		fmt.Fprintf(b, "%s  %s, %s, about %g s, %s %s, anchor %s\n",
			style.Strong(Line(c.ID)), c.Level, c.Needs.Hardware, c.Needs.Seconds, c.Access, c.Expertise, c.Anchor)
		b.field("claim", c.Claim.Text)
		for _, result := range c.Results {
			b.field("result", result.Name+": "+verdict.ValueOf(result).String())
		}
		b.field("covers", c.Covers)
		b.field("does not cover", c.DoesNotCover)
		b.caveats(c.Caveats)
		b.field("known result", c.KnownResult)
		if !c.CI {
			b.field("not in CI", c.CISkipReason)
		}
	}
	_, _ = b.WriteTo(w)
}
