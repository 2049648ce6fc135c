package audit

import (
	"cmp"
	"slices"
	"strings"

	"github.com/recheck/recheck/internal/text/numeral"
)

// This file finds the lines of the outputs that are about the same thing as a row.

// outputLines has the first lines of each output by their words and their numbers.
type outputLines struct {
	byFirstWord, byWord map[string][]string
	// byValue is sorted.
	byValue []valueOnLine
}

type valueOnLine struct {
	value float64
	line  string
}

func indexLines(outputs []string) outputLines {
	const mostOfEach = 64 << 10
	found := outputLines{byFirstWord: map[string][]string{}, byWord: map[string][]string{}}
	for _, text := range outputs {
		for one := range strings.Lines(text[:min(len(text), mostOfEach)]) {
			for i, word := range wordsOf(one) {
				if found.byWord[word] = append(found.byWord[word], one); i == 0 {
					found.byFirstWord[word] = append(found.byFirstWord[word], one)
				}
			}
			for _, n := range numeral.In(one) {
				found.byValue = append(found.byValue, valueOnLine{n.Value, one})
			}
		}
	}
	slices.SortStableFunc(found.byValue, func(a, b valueOnLine) int { return cmp.Compare(a.value, b.value) })
	return found
}

// mostLines bounds those that a row is held against, for each thing that it shares with them.
const mostLines = 200

// linesOn returns the lines that start with a label.
func (o *outputLines) linesOn(label []string) []string {
	if len(label) == 0 {
		return nil
	}
	lines := o.byFirstWord[label[0]]
	return lines[:min(len(lines), mostLines)]
}

// linesWith returns the lines that start as a row does, or that have its first label or one of its long numbers.
func (a *Audit) linesWith(row string) []string {
	words := wordsOf(row)
	own := slices.Clone(a.linesOn(words))
	if at := slices.IndexFunc(words, a.isLabel); at >= 0 {
		lines := a.byWord[words[at]]
		own = append(own, lines[:min(len(lines), mostLines)]...)
	}
	for _, n := range numeral.In(row) {
		if n.Digits() > 2 {
			own = append(own, a.linesNear(n.Value, n.Play())...)
		}
	}
	return own
}

// linesGiving returns the lines with a value that rounds to a number, as it is or as a percentage.
func (o *outputLines) linesGiving(n numeral.Numeral) []string {
	return append(o.linesNear(n.Value, n.Play()), o.linesNear(n.Value/100, n.Play()/100)...)
}

func (o *outputLines) linesNear(value, play float64) (lines []string) {
	at, _ := slices.BinarySearchFunc(o.byValue, value-play, func(v valueOnLine, least float64) int { return cmp.Compare(v.value, least) })
	for ; at < len(o.byValue) && len(lines) < mostLines && o.byValue[at].value <= value+play; at++ {
		lines = append(lines, o.byValue[at].line)
	}
	return lines
}
