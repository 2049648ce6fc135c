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
		at, _ := slices.BinarySearchFunc(a.byValue, n.Value-n.Play(), func(v valueOnLine, least float64) int { return cmp.Compare(v.value, least) })
		for end := min(len(a.byValue), at+mostLines); n.Digits() > 2 && at < end && n.Rounds(a.byValue[at].value); at++ {
			own = append(own, a.byValue[at].line)
		}
	}
	return own
}
