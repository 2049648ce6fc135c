package report

import (
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/recheck/recheck/compare"
)

// findings prints the root causes in full, and gives a line to each digest that follows from one.
func (p *comparisonPage) findings() {
	var causes []compare.Finding
	var consequences []string
	for _, finding := range p.result.Findings {
		if finding.Follows == "" {
			causes = append(causes, finding)
			continue
		}
		consequences = append(consequences, fmt.Sprintf("%s  (the digest of %s)", findingPlace(finding), finding.Follows))
	}
	causes = joinSides(causes)
	shown := causes
	if !p.Verbose {
		shown = spreadOverFiles(causes, shownFindings)
	}
	for _, finding := range shown {
		p.gap()
		p.finding(finding)
	}
	if hidden := len(causes) - len(shown); hidden > 0 {
		p.gap()
		p.more(hidden)
	}
	if p.result.Omitted > 0 {
		p.line("  %s", p.Style.Faint(fmt.Sprintf("at least %d more of the same were not kept", p.result.Omitted)))
	}
	p.list("Digests that differ as a result:", consequences)
}

// joinSides makes one finding of a fault that both sides have.
func joinSides(findings []compare.Finding) []compare.Finding {
	var joined []compare.Finding
	onReference := map[string]int{}
	for _, finding := range findings {
		fault := findingPlace(finding) + finding.Rule + finding.Message
		if i, seen := onReference[fault]; seen && finding.Side == compare.Candidate {
			joined[i].Side = "both sides"
			continue
		}
		if finding.Side == compare.Reference {
			onReference[fault] = len(joined)
		}
		joined = append(joined, finding)
	}
	return joined
}

// spreadOverFiles keeps at most limit findings, in their order, so that one
// noisy file does not push out the others.
func spreadOverFiles(findings []compare.Finding, limit int) []compare.Finding {
	files := map[string]int{}
	for _, finding := range findings {
		files[finding.File] = 0
	}
	if len(findings) <= limit {
		return findings
	}
	var kept []compare.Finding
	for _, finding := range findings {
		files[finding.File]++
		if files[finding.File] <= max(1, limit/len(files)) && len(kept) < limit {
			kept = append(kept, finding)
		}
	}
	return kept
}

func findingPlace(f compare.Finding) string {
	place := f.File
	if f.Line > 0 {
		place += fmt.Sprintf(":%d", f.Line)
	}
	if f.Line > 0 && f.Column > 0 {
		place += fmt.Sprintf(":%d", f.Column)
	}
	return strings.TrimSpace(place + "  " + f.At)
}

func (p *comparisonPage) finding(f compare.Finding) {
	heading := p.Style.Strong(Line(findingPlace(f)))
	if f.Side != "" {
		heading = f.Side + ": " + heading
	}
	if f.Rule != "" {
		heading += "  " + p.Style.Faint("("+Line(f.Rule)+")")
	}
	p.line("%s", heading)
	p.line("  %s", Line(f.Message))
	if len(f.Diff) == 0 && f.Reference+f.Candidate != "" {
		p.line("  reference  %s", p.Style.Bad(Line(f.Reference)))
		p.line("  candidate  %s", p.Style.Good(Line(f.Candidate)))
	}
	for _, line := range f.Diff {
		safe := diffLine(line)
		switch {
		case strings.HasPrefix(line, "-"):
			safe = p.Style.Bad("- " + safe[1:])
		case strings.HasPrefix(line, "+"):
			safe = p.Style.Good("+ " + safe[1:])
		default:
			safe = " " + safe
		}
		p.line("  %s", safe)
	}
}

// diffLine is Line, but spares the reader a screen of escapes from a binary file.
func diffLine(line string) string {
	const fewEscapes = 8
	odd := 0
	for _, r := range line {
		if r == utf8.RuneError || r == 0 {
			odd++
		}
	}
	if odd > fewEscapes {
		return line[:1] + "(binary data)"
	}
	return Line(line)
}
