package report

import (
	"fmt"
	"io"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/recheck/recheck/internal/author/probe"
	"github.com/recheck/recheck/internal/text/plural"
)

// Probe prints the trials of a probe as they end, and then what they come to.
type Probe struct {
	Console *Console
	// Verbose adds how each change was noticed.
	Verbose bool
}

// Trial prints one line for a change.
func (p Probe) Trial(trial probe.Trial) {
	style := p.Console.Style
	b := &block{style: style}
	paint := style.Caution
	switch trial.Outcome {
	case probe.Noticed:
		paint = style.Good
	case probe.Unnoticed:
		paint = style.Bad
	}
	fmt.Fprintf(b, "%s  %s\n", paint(fmt.Sprintf("%-12s", trial.Outcome)), Line(describeTrial(trial)))
	if p.Verbose && trial.Outcome == probe.Noticed {
		b.field("by", trial.Detail)
	}
	_, _ = b.WriteTo(p.Console.Out)
}

func describeTrial(trial probe.Trial) string {
	text := trial.File
	if trial.Change != "" {
		text += ": " + trial.Change
	}
	if trial.Detail != "" && trial.Outcome != probe.Noticed {
		text += ": " + trial.Detail
	}
	return text
}

// Summary lists all that was not noticed, and ends with the counts.
func (p Probe) Summary(result *probe.Result) {
	const mostUnreached = 10
	style := p.Console.Style
	b := &block{style: style}
	counts := []string{}
	for _, section := range []struct {
		outcome probe.Outcome
		heading string
	}{
		{probe.Unnoticed, "The check did not notice:"},
		{probe.Inconclusive, "Neither noticed nor unnoticed:"},
		{probe.NotChanged, "Only removed; --files can leave these out:"},
		{probe.NotReached, "The budget ran out before these were done; raise --budget, or narrow --files:"},
	} {
		trials := result.With(section.outcome)
		if len(trials) == 0 {
			continue
		}
		counts = append(counts, fmt.Sprintf(", %d %s", len(trials), section.outcome))
		fmt.Fprintf(b, "\n%s\n", style.Strong(section.heading))
		for i, trial := range trials {
			if i == mostUnreached && section.outcome == probe.NotReached && !p.Verbose {
				fmt.Fprintf(b, "%s%s\n", indent, style.Faint(fmt.Sprintf("and %d more; see --verbose", len(trials)-i)))
				break
			}
			fmt.Fprintf(b, "%s%s\n", indent, Line(describeTrial(trial)))
		}
	}
	b.notes(result.Notes)
	noticed := len(result.With(probe.Noticed))
	made := noticed + len(result.With(probe.Unnoticed)) + len(result.With(probe.Inconclusive))
	fmt.Fprintf(b, "\n%s\n", style.Strong(fmt.Sprintf("%d of %s noticed%s (%s, seed %d)",
		noticed, plural.Count(made, "change"), strings.Join(counts, ""), plural.Count(result.Files, "file"), result.Seed)))
	_, _ = b.WriteTo(p.Console.Out)
}

// ProbeJSON writes a probe's result for scripts.
func ProbeJSON(w io.Writer, result *probe.Result) error {
	var text strings.Builder
	if err := json.MarshalEncode(jsontext.NewEncoder(&text, jsontext.WithIndent("  "), jsontext.AllowInvalidUTF8(true)), result); err != nil {
		return err
	}
	return writeRedacted(w, text.String())
}
