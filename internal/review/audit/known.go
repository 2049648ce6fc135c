package audit

import (
	"bytes"
	"context"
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

// This file gathers the numbers and words that a run gave, and those that it was given.

// labelled holds numbers, and for each word those that stand with it.
type labelled struct {
	all    numeral.Values
	byWord map[string]*numeral.Values
}

func (l *labelled) add(words []string, values ...float64) {
	const mostValues, mostWords = 1_000_000, 40
	if l.all.Len() > mostValues {
		return
	}
	if l.all.Add(values...); l.byWord == nil {
		l.byWord = map[string]*numeral.Values{}
	}
	for _, word := range words[:min(len(words), mostWords)] {
		if l.byWord[word] == nil {
			l.byWord[word] = &numeral.Values{}
		}
		l.byWord[word].Add(values...)
	}
}

// addText labels each number by the words of its line, and by those of the last line that had no number.
func (l *labelled) addText(text string) {
	var heading []string
	for line := range strings.Lines(text) {
		var values []float64
		for _, n := range numeral.In(line) {
			values = append(values, n.Readings()...)
		}
		if words := wordsOf(line); values != nil {
			l.add(append(words, heading...), values...)
		} else if words != nil {
			heading = words
		}
	}
}

// gives reports whether a number stands with one of some words.
func (l *labelled) gives(n numeral.Numeral, words []string) bool {
	return slices.ContainsFunc(words, func(word string) bool { return l.byWord[word].Give(n) })
}

func (l *labelled) knows(word string) bool { return l.byWord[word].Len() > 0 }

// known is what may bear a number or a list out.
type known struct {
	// made has what the run wrote and printed, typed what its code and settings hold, and facts what plainly follows from its data.
	made, typed, facts labelled
	// outputs has the texts that it wrote and printed, and code is all that it ran. LiveCode is that in lower case, without its comments.
	outputs        []string
	code, liveCode string
	// chunks is the code without the text of the documents that hold some.
	chunks string
	outputLines
	sizes
	// hasGaps says that a table which it read lacks a value.
	hasGaps bool
	// read lists the data and the files of --given.
	read []string
	// tables lists the committed tables that it read, and unread those that it left alone.
	tables, unread []*table
	// labels gives, for each word in the cells of those that it read, the column that it stands in. Columns has the words of their headers.
	labels  map[string]string
	columns map[string]bool
}

var word = lazyregexp.New(`\pL[\pL\d]*`)

// wordsOf gives words in lower case. A single letter keeps its case, since group A is no article.
func wordsOf(text string) []string {
	words := word().FindAllString(text, -1)
	for i, one := range words {
		if len(one) > 1 {
			words[i] = strings.ToLower(one)
		}
	}
	return words
}

func (a *Audit) readOutputs(ctx context.Context) {
	a.made, a.outputs = a.madeIn(ctx, a.run)
	a.outputLines = indexLines(a.outputs)
}

func (a *Audit) readResults() (tables []*table) {
	const most = 50
	for _, e := range a.account.Expected {
		if len(tables) == most || experiment.KindOf(e.Name) == experiment.Figure {
			continue
		}
		if grid := experiment.GridOf(a.textOf(e)); len(grid.Rows) > 0 && (experiment.KindOf(e.Name) == experiment.Table || len(grid.Rows[0]) > 1) {
			tables = append(tables, &table{name: e.Name, Grid: grid})
		}
	}
	return tables
}

// madeIn returns the numbers and the texts of a run, but for the rows that it only took over from a document.
func (a *Audit) madeIn(ctx context.Context, run *experiment.Run) (made labelled, texts []string) {
	typed := map[string]bool{}
	for _, name := range a.account.With(experiment.Code) {
		if hasSuffix(name, documents) {
			lines, _ := a.linesOf(ctx, name)
			for _, l := range lines {
				typed[strings.Join(tokensOf(l.text), " ")] = true
			}
		}
	}
	for _, source := range manuscript.SourcesOf(run) {
		if source.Name == a.passedOver {
			continue
		}
		text := experiment.TableText(source.Version)
		if hasSuffix(source.Name, ".html .htm .md .tex .docx") && len(typed) > 0 {
			text = withoutLines(ctx, source.Name, experiment.StartOf(source.Version.Path(), mostRead), typed) + "\n"
		}
		if text != "" {
			made.addText(a.withLevels(text))
			texts = append(texts, text)
			continue
		}
		if ipynb.IsNotebook(source.Name) {
			texts = append(texts, ipynb.Printed(experiment.StartOf(source.Version.Path(), mostRead)))
		}
		// What cannot be read bears nothing out.
		_ = source.Values(ctx, func(labels, number string) { made.addText(labels + " " + number) })
	}
	made.addText(a.withLevels(run.Stdout))
	return made, append(texts, run.Stdout)
}

// withLevels adds its level to each term in which R has joined that to a column's name, as in "arearural".
func (a *Audit) withLevels(text string) string {
	return word().ReplaceAllStringFunc(text, func(term string) string {
		lower := strings.ToLower(term)
		for at := 2; at+1 < len(lower) && !a.isLabel(lower); at++ {
			if a.columns[lower[:at]] && a.isLabel(lower[at:]) {
				return term + " " + lower[at:]
			}
		}
		return term
	})
}

// withoutLines returns the lines of a document whose tokens are not among some.
func withoutLines(ctx context.Context, name string, stored []byte, typed map[string]bool) string {
	blocks, _ := prose.Read(ctx, name, format.Source{Reader: bytes.NewReader(stored), MaxBytes: mostRead}) // What cannot be read bears nothing out.
	var kept strings.Builder
	for _, l := range blockLines(blocks) {
		if !typed[strings.Join(tokensOf(l.text), " ")] {
			kept.WriteString(l.text + "\n")
		}
	}
	return kept.String()
}

func (a *Audit) readInputs() {
	a.code, a.labels, a.columns = a.commit.CodeOf(a.run), map[string]string{}, map[string]bool{}
	a.liveCode = strings.ToLower(experiment.WithoutComments(a.code))
	a.read = slices.Concat(a.account.With(experiment.Data), a.account.With(experiment.Given))
	a.typed.addText(strings.Join(a.run.Command, " "))
	for _, name := range a.account.With(experiment.Code) {
		// A document's own text is what is in question.
		text := a.commit.Text(name)
		if hasSuffix(name, documents) {
			text = strings.Join(chunk().FindAllString(text, -1), "\n")
		}
		a.typed.addText(experiment.WithoutComments(text))
		a.chunks += text + "\n"
	}
	for _, name := range a.commit.Names {
		switch role := a.account.Roles[name]; {
		case role != experiment.Data && role != experiment.Given && role != experiment.Product && role != experiment.Other:
		case role != experiment.Other && a.commit.HoldsSettings(name):
			a.typed.addText(a.commit.Text(name))
		case role != experiment.Other:
			a.keepTable(&a.tables, name)
		case experiment.KindOf(name) == experiment.Table && !experiment.IsAside(name) && !experiment.DescribesData(name):
			a.keepTable(&a.unread, name)
		}
	}
	a.readSizes()
	for _, t := range a.tables {
		t.addFacts(&a.known)
	}
}

func (a *Audit) keepTable(among *[]*table, name string) {
	const most = 50
	if len(*among) < most {
		if t := a.tableOf(name); t != nil {
			*among = append(*among, t)
		}
		// A workbook may keep old results on any sheet, so it bears nothing out.
		if !isWorkbook(name) {
			*among = append(*among, a.tablesIn(name)...)
		}
	}
}
