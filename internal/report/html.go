package report

import (
	"embed"
	"fmt"
	"html/template"
	"io"
	"net/url"
	"strings"

	"github.com/recheck/recheck/compare"
	"github.com/recheck/recheck/internal/runner"
	"github.com/recheck/recheck/internal/text/excerpt"
	"github.com/recheck/recheck/internal/text/plural"
	"github.com/recheck/recheck/internal/text/redact"
	"github.com/recheck/recheck/internal/text/version"
)

//go:embed page
var pageFiles embed.FS

// How much of a step's output the page keeps.
const (
	pageOutputLines = 60
	pageLineLength  = 1000
)

type pageView struct {
	Headline, Version string
	Tone              tone
	// Date is when the last claim finished. A comparison has none.
	Date    string
	Cards   []card
	Skipped []Skipped
}

// card is one check on the page.
type card struct {
	check
	Anchor  string
	Tone    tone
	Meaning string
	Replay  *comparisonView
}

// stepView is a step under its name.
type stepView struct {
	*runner.Step
	Name string
}

// HTML writes one page that needs no other file, and runs no script.
func (p *Publication) HTML(w io.Writer) error {
	page, err := template.New("page.html").Funcs(template.FuncMap{
		"text": pageText, "tail": pageTail, "link": pageLink, "address": redact.Address, "count": plural.Count,
		"join": strings.Join, "moved": movedText, "unpinned": unpinnedText, "place": findingPlace, "sandbox": Confinement, "results": viewResults,
		"environment": Environment,
		"step":        func(name string, step *runner.Step) stepView { return stepView{step, name} },
		"figures":     newGallery().figures, "image": imageSource,
	}).ParseFS(pageFiles, "page/*")
	if err != nil {
		return err
	}
	view := pageView{Headline: p.headline(), Version: version.Number(), Tone: p.tone(), Skipped: p.skipped}
	for i, c := range p.failuresFirst() {
		view.Cards = append(view.Cards, card{
			check: c, Anchor: fmt.Sprintf("check-%d", i+1), Tone: c.tone(), Meaning: c.meaning(), Replay: viewComparison(c.Comparison),
		})
		if c.Result != nil {
			view.Date = max(view.Date, c.Result.FinishedAt.UTC().Format("2006-01-02 15:04 UTC"))
		}
	}
	return page.Execute(w, view)
}

// meaning explains the verdict to a reader who has never used recheck.
func (c check) meaning() string {
	switch {
	case c.unverifiable():
		return "It could not be checked here, which says nothing for or against it."
	case c.Result == nil && c.passed():
		return "Both sides are valid, and equal but for what the policy allows."
	case c.Verdict == string(compare.Invalid):
		return "A side breaks the policy by itself, whatever the other holds."
	case c.Result == nil && c.refuted():
		return "Both sides are valid, but they differ in ways that the policy does not allow."
	case c.passed():
		return "The check came out as claimed, and its controls showed that it could have failed."
	case c.refuted():
		return "The check did not come out as claimed."
	}
	return "The check came out as claimed, but nothing showed that it could have failed."
}

// pageText shows what would be invisible, or would reorder its neighbours. The template escapes the rest.
func pageText(text string) string { return strings.Join(Lines(text), "\n") }

func pageTail(output string) string {
	lines := Lines(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(output))
	if cut := len(lines) - pageOutputLines; cut > 0 {
		lines = append([]string{fmt.Sprintf("… %s; --json has more", plural.Count(cut, "earlier line"))}, lines[cut:]...)
	}
	for i, line := range lines {
		lines[i] = excerpt.Start(line, pageLineLength)
	}
	return strings.Join(lines, "\n")
}

// pageLink returns text if it is a web address and nothing else, and otherwise "".
func pageLink(text string) string {
	text = redact.Credentials(text)
	u, err := url.Parse(text)
	if err != nil || (u.Scheme != "https" && u.Scheme != "http") || u.Host == "" || strings.ContainsAny(text, " \"<>\\") || Line(text) != text {
		return ""
	}
	return text
}
