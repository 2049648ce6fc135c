package audit

import (
	"archive/zip"
	"bytes"
	"context"
	"html"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/recheck/recheck/internal/experiment"
	"github.com/recheck/recheck/internal/format"
	"github.com/recheck/recheck/internal/format/ipynb"
	"github.com/recheck/recheck/internal/format/prose"
	"github.com/recheck/recheck/internal/manuscript"
	"github.com/recheck/recheck/internal/text/lazyregexp"
	"github.com/recheck/recheck/internal/text/numeral"
)

// This file reads a document of any kind as lines: sentences, and the rows of tables, lists and pasted output.

// A line is a sentence or a row. The cells of a table are parted by " | ".
type line struct {
	text string
	// heading is the text that it stands under: a table's caption and first row, or the last sentence.
	heading string
	// section is the last heading of the document itself.
	section                                             string
	isSentence, isCell, isHeader, isLastRow, isListItem bool
	// above holds the rows of its table that stand above it, and isWrongBest says that it stresses a value which is not the best, or its table others than its caption says.
	above       [][]string
	isWrongBest bool
	// isPrinted says that it has knitr's mark for output.
	isPrinted bool
	// picture is one that the document holds in this place.
	picture []byte
	// isExhibit says that it is a caption, a displayed formula or a drawing's label, and so no part of the running text.
	isExhibit bool
	// isPlace says that its numbers place a mark in a drawing, whose text is its heading.
	isPlace bool
}

const documents = ".md .markdown .rmd .qmd .rnw .tex .ltx .html .htm .docx .doc .odt .pptx .odp .rtf .rst .typ .org .adoc .asciidoc .wiki"

// linesOf returns false for a file that cannot be read.
func (a *Audit) linesOf(ctx context.Context, name string) ([]line, bool) {
	text := a.commit.Text(name)
	switch {
	case hasSuffix(name, ".pdf"):
		return a.pdfLines(ctx, name)
	case hasSuffix(name, ".odt .pptx .odp"):
		members := xmlMembers(a.commit.Path(name))
		return markupLines(members), members != ""
	case hasSuffix(name, ".rtf"):
		text = rtfWord().ReplaceAllString(strings.NewReplacer(`\cell `, " | ", `\cell\`, ` | \`, `\cell}`, " | ", `\row`, "\n", `\par `, "\n", `\line`, "\n", "\n", " ").Replace(text), "")
		return plainLines(text), true
	case ipynb.IsNotebook(name):
		name, text = "cells.md", ipynb.Markdown(experiment.StartOf(a.commit.Path(name), mostRead))+"\n"
	case hasSuffix(name, ".docx"):
	case text == "":
		return nil, false
	case hasSuffix(name, ".tex") && !strings.Contains(text, `\begin{`) && rowOfLaTeX().MatchString(text): // It is the body of a table in another file.
		text = `\begin{tabular}{l}` + "\n" + text + "\n" + `\end{tabular}`
	case hasSuffix(name, ".rmd .qmd .rnw"):
		text = chunk().ReplaceAllString(text, "")
	}
	stored := []byte(text)
	if text == "" {
		stored = experiment.StartOf(a.commit.Path(name), mostRead)
	}
	blocks, err := prose.Read(ctx, name, format.Source{Reader: bytes.NewReader(stored), MaxBytes: mostRead})
	return append(blockLines(blocks), hiddenLines(name, text)...), err == nil
}

var (
	rowOfLaTeX = lazyregexp.New(`[^\\]&.*\\\\`)
	rtfWord    = lazyregexp.New(`\\[a-z]+-?\d* ?|[{}]`)
	chunk      = lazyregexp.New("(?ms)^```+ *\\{.*?^```+ *$|^<<.*?^@|`r [^`]*`")
)

func blockLines(blocks []prose.Block) (lines []line) {
	heading, section := "", ""
	for i, b := range blocks {
		first := len(lines)
		if b.Kind == prose.Heading {
			section = b.Text
		}
		if b.Caption != "" {
			lines = append(lines, line{text: b.Caption, isSentence: true, isExhibit: true})
		}
		switch b.Kind {
		case prose.Table:
			lines = append(lines, stressedLines(b, heading+" "+b.Caption, blocks[min(i+1, len(blocks)-1)].Text)...)
		case prose.Picture:
			lines = append(lines, line{heading: b.Caption + " " + b.Text, picture: b.Data, isExhibit: true})
		case prose.Verbatim:
			for _, one := range plainLines(b.Text) {
				one.heading, one.isPrinted = heading+" "+one.heading, !unprinted().MatchString(strings.TrimSpace(b.Text)) || strings.HasPrefix(one.text, "#> ") || strings.HasPrefix(one.text, "## [1]")
				// What is pasted as a result is no running text, however many its words.
				one.isSentence = one.isSentence && !ofResults().MatchString(section+" "+heading)
				lines = append(lines, one)
			}
		case prose.Paragraph, prose.Heading:
			// A number that stands alone, as in a list of terms or on a card, is a cell beside the text above it.
			if len(wordsOf(b.Text)) == 0 && len(numeral.In(b.Text)) == 1 && b.Kind == prose.Paragraph {
				lines = append(lines, line{text: heading + " | " + b.Text, heading: heading, isCell: true})
				break
			}
			isSentence := b.Kind == prose.Heading || !listItem().MatchString(b.Text) || isWordy(b.Text) || strings.HasSuffix(b.Text, ".") && (len(wordsOf(b.Text)) > 5 || saysBold().MatchString(b.Text))
			if lines = append(lines, line{text: b.Text, heading: heading, isSentence: isSentence, isListItem: !isSentence, isExhibit: isExhibit().MatchString(b.Text)}); isSentence || isExhibit().MatchString(b.Text) {
				heading = b.Text
			}
		}
		for at := range lines[first:] {
			lines[first+at].section = section
		}
	}
	return lines
}

// stressedLines is tableLines for a block that may stress some cells. Note is the text below it.
func stressedLines(b prose.Block, caption, note string) []line {
	rows := tableLines(caption, b.Rows)
	for _, at := range b.Stressed {
		rows[at[0]].isWrongBest = rows[at[0]].isWrongBest || !isBest(b.Rows, at[0], at[1], caption)
	}
	if len(rows) > 0 && stressesOthers(b, caption+" "+note) {
		rows[len(rows)-1].isWrongBest = true
	}
	return rows
}

// unprinted is a line without knitr's mark for output.
var unprinted = lazyregexp.New(`(?m)^(?:[^#\n]|#[^#>])`)

var isExhibit = lazyregexp.New(`(?i)^(?:\$\$|(?:table|figure|fig\.) ?[a-z]?\d+[.:]|notes?[.:])`)

// listItem is a paragraph that stands as a row does: a label and then a number, or a word or two.
var listItem = lazyregexp.New(`^(?:\d+\. |\[[ xX]?\] |\p{So}\S? )?(?:[^:=\n]{1,40}(?:[:=]|\s[-–—]\s)\s*[-−+(]?\.?\d|[\pL\d_-]+(?: [\pL\d_-]+)?(?:$|,? \(?[-−]?\d))`)

var (
	shading   = lazyregexp.New(`\\(?:row|cell)color(?:\[\w+\])?\{[^}]*\}`)
	marksBest = lazyregexp.New(`[🥇🏆👑]|\\(?:row|cell)color`)
)

// tableLines also gives an empty row one cell, so that each has a first.
func tableLines(caption string, rows [][]string) (lines []line) {
	for i, cells := range rows {
		if len(cells) == 0 {
			cells, rows[i] = []string{""}, []string{""}
		}
		at := slices.IndexFunc(cells, marksBest().MatchString)
		for at := range cells {
			cells[at] = strings.TrimSpace(shading().ReplaceAllString(thousands().ReplaceAllString(cells[at], "$1$2"), ""))
		}
		one := line{text: strings.Join(cells, " | "), heading: caption, isCell: true, isHeader: i == 0, isLastRow: i == len(rows)-1, above: rows[:i]}
		if i > 0 {
			one.heading += " " + strings.Join(rows[0], " | ")
			said := caption
			if at >= 0 && strings.ContainsAny(cells[at], "🥇🏆👑") {
				said = "best " + caption
			}
			one.isWrongBest = at >= 0 && !slices.ContainsFunc(rows, func(row []string) bool { return len(row) == 0 }) && !isBest(rows, i, at, said)
		}
		lines = append(lines, one)
	}
	return lines
}

// pastedLines returns the output that was pasted into the comments of a script.
func pastedLines(code string) []line {
	pasted := ""
	for one := range strings.Lines(code) {
		if found := pastedOutput().FindStringSubmatch(one); found != nil {
			pasted += found[1] + found[2] + "\n"
		}
	}
	return plainLines(pasted)
}

// pastedOutput is a line that R or knitr once printed: marked as such, or a comment with numbers in columns.
var pastedOutput = lazyregexp.New(`^\s*(?:#> (.*)|##? ((?:\[\d+\] .*)|.*\S\s+-?\d[\d.e-]*\s+-?\d[\d.e-]*[ *.]*))\s*$`)

// isWordy reports whether a line has the words of a sentence.
func isWordy(text string) bool { return len(wordsOf(text)) > 5+2*len(numeral.In(text)) }

var partsCells = lazyregexp.New(`\S(?: *[|\t] *|  +| & |\], *\[)\S`)

// cellBelow is a number on a line of its own after the mark of a cell or an item, as some formats set each cell of a row.
var cellBelow = lazyregexp.New(`(?m)\r?\n *(?:\||-) *([-−]?\d[\d.,]* ?%?) *\r?$`)

func plainLines(text string) (lines []line) {
	heading, inSentence := "", false
	for one := range strings.Lines(cellBelow().ReplaceAllString(text, " | $1")) {
		one = strings.TrimSpace(one)
		isCell := partsCells().MatchString(one)
		// The last line of a paragraph may be short.
		inSentence = !isCell && (isWordy(one) || inSentence && strings.HasSuffix(one, "."))
		if one != "" {
			lines = append(lines, line{text: one, heading: heading, isSentence: inSentence, isCell: isCell})
		}
		if len(numeral.In(one)) == 0 && len(wordsOf(one)) > 1 {
			heading = one
		}
	}
	return lines
}

func (a *Audit) pdfLines(ctx context.Context, name string) (lines []line, isRead bool) {
	paper, err := manuscript.Reader{Folder: os.DirFS(a.commit.Top)}.Read(ctx, name)
	if err != nil {
		return nil, false
	}
	for _, passage := range paper.Passages {
		if passage.IsTable {
			lines = append(lines, tableLines(passage.Caption, passage.Rows)...)
		} else {
			lines = append(lines, line{text: passage.Rows[0][0], isSentence: true})
		}
	}
	return lines, true
}

// xmlMembers joins the pages of slides or of an OpenDocument.
func xmlMembers(file string) (joined string) {
	archive, err := zip.OpenReader(file)
	if err != nil {
		return ""
	}
	defer archive.Close()
	for _, member := range archive.File {
		if !isPage().MatchString(member.Name) {
			continue
		}
		if opened, err := member.Open(); err == nil {
			text, _ := io.ReadAll(io.LimitReader(opened, int64(mostRead-len(joined)))) // What is damaged shows less.
			joined += string(text)
		}
	}
	return joined
}

var (
	isPage     = lazyregexp.New(`^(?:content\.xml|ppt/(?:slides/slide|charts/chart)\d+\.xml)$`)
	endsCell   = lazyregexp.New(`(?:</(?:a|text):p>)?(?:</a:txBody>)?(?:<a:tcPr[^>]*>)?</(?:a:tc|table:table-cell|c:v)>`)
	endsLine   = lazyregexp.New(`</(?:a:tr|table:table-row|a:p|text:p|c:ser|text|tspan)>`)
	loneNumber = lazyregexp.New(`(?m)^\s*(\D*\pL)\s*\n\s*([-\d.]+ ?%?)\s*$`)
	anyTag     = lazyregexp.New(`(?s)<c:f>.*?</c:f>|<style.*?</style>|<metadata.*?</metadata>|<[^>]*>`)
)

// markupLines reads the text of slides, an OpenDocument or an SVG.
// A number that stands alone belongs to the text before it.
func markupLines(text string) []line {
	return plainLines(loneNumber().ReplaceAllString(html.UnescapeString(anyTag().ReplaceAllString(endsLine().ReplaceAllString(endsCell().ReplaceAllString(text, " | "), "\n"), "")), "$1 | $2"))
}
