package assess

import (
	"cmp"
	"fmt"
	"strings"
	"unicode"

	"github.com/recheck/recheck/compare"
	"github.com/recheck/recheck/internal/format"
	"github.com/recheck/recheck/internal/format/all"
	"github.com/recheck/recheck/internal/review/record"
	"github.com/recheck/recheck/internal/text/plural"
	"github.com/recheck/recheck/internal/text/redact"
)

// describe says how much of a file differs, and where first.
func describe(f *record.File, report *compare.Report) {
	const mostFindings = 8
	for _, member := range report.Members {
		f.Values, f.Differing, f.Largest = f.Values+member.Values, f.Differing+member.Differing, cmp.Or(f.Largest, member.Largest)
	}
	read := all.Named(f.Format)
	pictures, others := splitPictures(report.Findings, read)
	if read.Pictures {
		others = numbersFirst(others)
	}
	f.Findings = others[:min(len(others), mostFindings)]
	switch {
	case len(pictures) > 0 && len(others) > 0:
		f.Detail = fmt.Sprintf("it differs in %s, and in %s", plural.Count(len(pictures), "picture"), firstPlace(others[0], read))
	case len(pictures) == 1 && report.Omitted == 0 && f.Differing > 1 && f.Largest == nil:
		f.Detail = pictures[0].Message // It counts the pixels.
	case len(pictures) > 0:
		f.Detail = "it differs in " + plural.Count(len(pictures), "picture")
	case len(others) == 0:
		f.Detail = "the contents differ"
	// The numbers of a figure are its coordinates, which tell a reader less than its first finding does.
	case f.Largest != nil && !read.Pictures:
		f.Detail = fmt.Sprintf("%d of %s differ; furthest apart are %s and %s",
			f.Differing, plural.Count(f.Values, "value"), f.Largest.Reference, f.Largest.Candidate)
	case read.Shape == format.Table && others[0].At != "" && f.Differing > 0:
		first := others[0]
		f.Detail = fmt.Sprintf("%d of %s differ; first in line %d, column %s: %s",
			f.Differing, plural.Count(f.Values, "value"), first.Line, first.At, became(first, 40))
	case others[0].Line > 0 && others[0].Reference != "" && others[0].Candidate != "":
		f.Detail = firstPlace(others[0], read) + ": " + became(others[0], 60)
	default:
		f.Detail = firstPlace(others[0], read)
	}
}

// became quotes up to width characters of each side of a finding, from where their first difference shows.
// It redacts before it cuts, since a password in a part of an address can no longer be told for one.
func became(finding compare.Finding, width int) string {
	before, after := []rune(redact.Text(finding.Reference)), []rune(redact.Text(finding.Candidate))
	shared := 0
	for shared < min(len(before), len(after)) && before[shared] == after[shared] {
		shared++
	}
	start, cut := 0, ""
	if max(len(before), len(after)) > width && shared > width/2 {
		start, cut = shared-width/2, "…"
	}
	return fmt.Sprintf("%.*q became %.*q", width, cut+string(before[start:]), width, cut+string(after[start:]))
}

// splitPictures sets apart the findings on pictures' pixels, which the report draws, and drops those on the same pictures' sizes.
func splitPictures(findings []compare.Finding, read *format.Format) (pictures, others []compare.Finding) {
	drawn := map[string]bool{}
	for _, finding := range findings {
		if picture, ok := strings.CutSuffix(finding.At, ".pixels"); ok && read.Pictures {
			pictures, drawn[picture] = append(pictures, finding), true
		}
	}
	for _, finding := range findings {
		if at := strings.LastIndexByte(finding.At, '.'); at < 0 || !drawn[finding.At[:at]] {
			others = append(others, finding)
		}
	}
	return pictures, others
}

// numbersFirst leads with the findings in which a digit changed. In a document, most others are about how it was made.
func numbersFirst(findings []compare.Finding) []compare.Finding {
	var numbers, rest []compare.Finding
	for _, finding := range findings {
		if before, after := digitsOf(finding.Reference), digitsOf(finding.Candidate); before != after && before != "" && after != "" {
			numbers = append(numbers, finding)
		} else {
			rest = append(rest, finding)
		}
	}
	return append(numbers, rest...)
}

func digitsOf(text string) string {
	return strings.Join(strings.FieldsFunc(text, func(r rune) bool { return !unicode.IsDigit(r) }), "")
}

func firstPlace(finding compare.Finding, read *format.Format) string {
	switch {
	case finding.Line > 0:
		return fmt.Sprintf("line %d: %s", finding.Line, finding.Message)
	case finding.At == "" || read.Where != nil: // The message starts with the place, in the reader's words.
		return finding.Message
	}
	return finding.At + ": " + finding.Message
}
