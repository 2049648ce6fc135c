package report

import (
	"io"
	"strings"
	"text/template"
	"unicode"

	"github.com/recheck/recheck/internal/review/dossier"
	"github.com/recheck/recheck/internal/review/record"
	"github.com/recheck/recheck/internal/text/excerpt"
	"github.com/recheck/recheck/internal/text/redact"
)

// ReviewMarkdown writes what the editor's page says, as text that can be pasted into a letter or a review's thread.
func ReviewMarkdown(w io.Writer, r *record.Review) error {
	page, err := template.New("review.md").Funcs(template.FuncMap{
		"text": inertMarkdown, "indented": indentedBlock, "address": redact.Address, "judged": judgementWords, "clip": excerpt.Start, "sentence": sentence,
		"next": func(i int) int { return i + 1 }, "numbers": NumbersMarkdown,
	}).ParseFS(reviewPageFiles, "reviewpage/*.md")
	if err != nil {
		return err
	}
	if err := page.Execute(w, newReviewView(r)); err != nil {
		return err
	}
	_, err = io.WriteString(w, "\n"+dossier.TextReportMark+"\n")
	return err
}

// inertMarkdown keeps untrusted text on one line, where it can start no markup. It escapes no more than it must,
// since the file is also read as it is.
func inertMarkdown(text string) string {
	runes := []rune(Line(strings.Join(strings.Fields(text), " ")))
	isLetter := func(i int) bool {
		return i >= 0 && i < len(runes) && (unicode.IsLetter(runes[i]) || unicode.IsDigit(runes[i]))
	}
	var safe strings.Builder
	for i, r := range runes {
		if strings.ContainsRune("\\`*[]<>|&~$@", r) || r == '_' && (!isLetter(i-1) || !isLetter(i+1)) || i == 0 && strings.ContainsRune("#-+=", r) {
			safe.WriteByte('\\')
		}
		safe.WriteRune(r)
	}
	return safe.String()
}

// indentedBlock makes a block of code that no line of untrusted text can end.
func indentedBlock(text string) string { return "    " + strings.Join(Lines(text), "\n    ") }
