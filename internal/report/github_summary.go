package report

import (
	"fmt"
	"strconv"
	"strings"
	"unicode"

	"github.com/recheck/recheck/internal/text/excerpt"
)

// SummaryLimit is the most that GitHub takes as a step's summary. It drops a larger one whole.
const SummaryLimit = 1 << 20

const (
	longestCell       = 2000
	longestTranscript = 20000
	cutNotice         = "\n\nThe rest is left out, to fit the limit of a step summary. The log has it.\n"
)

// Summary returns a step summary in Markdown, of at most room bytes.
func (p *Publication) Summary(room int) string {
	var text strings.Builder
	for _, part := range p.summaryParts() {
		if text.Len()+len(part)+len(cutNotice) > room {
			if text.Len() > 0 {
				text.WriteString(cutNotice)
			}
			break
		}
		text.WriteString(part)
	}
	return text.String()
}

// summaryParts are in order of importance, and the summary may end after any.
func (p *Publication) summaryParts() []string {
	parts := []string{"\n## " + p.headline() + "\n\n"}
	checks := p.failuresFirst()
	if p.command == "run" && len(checks)+len(p.skipped) > 0 {
		parts = append(parts, "| Verdict | Claim | Covers | Does not cover |\n|---|---|---|---|\n")
	}
	for _, c := range checks {
		if c.Result != nil {
			parts = append(parts, c.summaryRow())
		}
	}
	for _, s := range p.skipped {
		parts = append(parts, fmt.Sprintf("| SKIP | <b>%s</b><br>%s | | |\n", markdown(s.ID), markdown(s.Reason)))
	}
	for _, c := range checks {
		if !c.passed() || c.Result == nil {
			parts = append(parts, fmt.Sprintf("\n### %s: %s\n\n<pre>%s</pre>\n", c.Verdict, markdown(c.Name),
				entities(excerpt.Start(c.transcript(), longestTranscript))))
		}
	}
	return parts
}

func (c check) summaryRow() string {
	r := c.Result
	mark := map[tone]string{toneGood: "✅", toneCaution: "⚠️", toneBad: "❌"}[c.tone()]
	about := fmt.Sprintf("%s, %.2f s", r.Level, r.WallSeconds)
	if r.At != "" {
		about += "; " + movedText(r.At, r.PinnedCommit)
	}
	claimed := markdown(r.Claim.Text)
	for _, line := range resultLines(r) {
		claimed += "<br>" + markdown(line)
	}
	return fmt.Sprintf("| %s&nbsp;%s | <b>%s</b><br>%s<br><sub>%s</sub> | %s | %s |\n",
		mark, c.Verdict, markdown(r.ID), claimed, markdown(about), markdown(r.Covers), markdown(r.DoesNotCover))
}

// markdown makes untrusted text inert within a line.
func markdown(text string) string {
	return entities(strings.Join(Lines(excerpt.Start(text, longestCell)), " "))
}

// entities writes as a character reference all that could start markup, a link or a new block.
// Unlike a backslash, a reference means the same in a table, a heading and HTML.
func entities(text string) string {
	var safe strings.Builder
	runes := []rune(text)
	isWord := func(i int) bool {
		return i >= 0 && i < len(runes) && (unicode.IsLetter(runes[i]) || unicode.IsDigit(runes[i]))
	}
	for i, r := range runes {
		switch {
		case strings.ContainsRune("\n\\`*[]<>&|~$#@", r),
			r == '_' && (!isWord(i-1) || !isWord(i+1)),
			r == ':' && i+1 < len(runes) && runes[i+1] != ' ',
			r == '.' && i >= 3 && strings.EqualFold(string(runes[i-3:i]), "www"):
			safe.WriteString("&#" + strconv.Itoa(int(r)) + ";")
		default:
			safe.WriteRune(r)
		}
	}
	return safe.String()
}
