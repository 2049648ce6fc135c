package draft

import (
	"hash/maphash"
	"slices"
	"strings"
	"unicode"

	"github.com/recheck/recheck/internal/format/strictjson"
	"github.com/recheck/recheck/internal/rule/selector"
	"github.com/recheck/recheck/internal/text/lazyregexp"
)

// mayShuffle refuses the orders that are likely to be results: of anything in a
// ranking, and of elements that only their position says anything about. In a decoded
// view, a position ties a column's cell to its row, or a stroke to those that it covers.
func (a *aligner) mayShuffle(array *node, partners [][]int, at selector.Path) bool {
	if isDecoded(a.member.declaredFormat()) || nameOf(a.member.name).has(rankWords) ||
		slices.ContainsFunc(at, func(step selector.Step) bool { return nameOf(step.Name).has(rankWords) }) {
		return false
	}
	if every(array.children, func(n *node) bool { return n.kind == strictjson.Object }) {
		return isGoTest(a.member) || a.tellApart(array.children)
	}
	texts := mapped(array.children, func(n *node) string { return n.text })
	if !every(array.children, func(n *node) bool { return n.kind == strictjson.String }) ||
		!slices.ContainsFunc(texts, func(text string) bool { return strings.ContainsFunc(text, unicode.IsLetter) && !isNumber(text) }) {
		return false
	}
	if a.member.view != asLines {
		return allDistinct(texts)
	}
	hasWords := slices.ContainsFunc(texts, func(text string) bool { return strings.Contains(text, " ") })
	blurred := mapped(texts, func(text string) string { return a.blur(text, 0, "") })
	return (hasWords || allDistinct(texts)) && every(partners, func(found []int) bool {
		return standAlone(blurred, found) && !moveInRanking(blurred, found) &&
			!crossHeadings(blurred, found) && stayUnderHeadings(texts, found)
	})
}

func namesWriter(key string) bool {
	n := nameOf(key)
	return len(n) > 0 && writerWords[n[0]] && (len(n) == 1 || n[1] == "id" || n[1] == "name")
}

// tellApart reports whether each record says whose it is, or has something of
// its own besides fractions and truth values.
func (a *aligner) tellApart(records []*node) bool {
	seen := map[uint64]bool{}
	for _, record := range records {
		if slices.ContainsFunc(record.keys, namesWriter) {
			continue
		}
		var identity uint64
		for i, child := range record.children {
			if child.kind != strictjson.Boolean && (!isNumber(child.text) || !strings.Contains(child.text, ".")) {
				identity += maphash.Comparable(shapeSeed, [2]uint64{maphash.String(shapeSeed, record.keys[i]), a.shape(child, 0, "", false)})
			}
		}
		if seen[identity] {
			return false
		}
		seen[identity] = true
	}
	return true
}

var fraction = lazyregexp.New(`-?\d*\.\d+(?:[eE][-+]?\d+)?`)

// standAlone reports whether the lines that moved mean the same anywhere. Markup
// does not, nor a series of measurements.
func standAlone(lines []string, partners []int) bool {
	series := map[string]string{}
	for i, line := range lines {
		if partners[i] == i {
			continue
		}
		label := fraction().ReplaceAllString(line, "")
		if other, seen := series[label]; seen && other != line || isMarkup(strings.TrimSpace(line)) {
			return false
		}
		series[label] = line
	}
	return true
}

func isMarkup(line string) bool { return strings.HasPrefix(line, "<") && strings.HasSuffix(line, ">") }

// moveInRanking reports whether a line moved under a title that names a ranking.
// The title holds until the next heading, or a blank line after its entries.
func moveInRanking(lines []string, partners []int) bool {
	count := map[string]int{}
	for _, line := range lines {
		count[kindOfLine(line)]++
	}
	ranked, entries := false, 0
	for i, line := range lines {
		switch kind := kindOfLine(line); {
		case ranked && partners[i] != i && kind != headingKind && line != "":
			return true
		case kind == headingKind:
			ranked, entries = nameOf(line).has(rankWords) || ranked && entries == 0, 0
		case partners[i] == i && count[kind] == 1 && nameOf(line).has(rankTitleWords):
			ranked, entries = true, 0
		case line == "":
			ranked = ranked && entries == 0
		case kind != "" || strings.ContainsFunc(line, unicode.IsDigit): // not the title's underline
			entries++
		}
	}
	return false
}

// crossHeadings reports whether a line passed one of a kind that never moves.
// Then a value has gone from one heading to another, if that kind recurs or if
// the runs print the same kinds of line in the same order.
func crossHeadings(lines []string, partners []int) bool {
	kinds := mapped(lines, kindOfLine)
	count, moves, oneTemplate := map[string]int{}, map[string]bool{}, true
	for i, kind := range kinds {
		count[kind]++
		moves[kind] = moves[kind] || partners[i] != i
		oneTemplate = oneTemplate && partners[i] >= 0 && kinds[partners[i]] == kind
	}
	furthest := -1
	for i, kind := range kinds {
		if furthest > i && (count[kind] > 1 || oneTemplate) && !moves[kind] {
			return true
		}
		furthest = max(furthest, partners[i])
	}
	return false
}

// stayUnderHeadings reports whether each line follows the same heading in both
// runs. A heading is marked as one, or has an indented line below it.
func stayUnderHeadings(lines []string, partners []int) bool {
	indent := func(line string) int { return len(line) - len(strings.TrimLeft(line, " \t")) }
	isHeading := func(i int) bool {
		return kindOfLine(lines[i]) == headingKind || i+1 < len(lines) && indent(lines[i]) == 0 && indent(lines[i+1]) > 0
	}
	headings := func(order []int) []string {
		above, heading := make([]string, len(lines)), ""
		for _, i := range order {
			if isHeading(i) {
				heading = lines[i]
			}
			// What is not indented does not belong to a line that only stands above indented ones.
			if lines[i] != "" && (kindOfLine(heading) == headingKind || indent(lines[i]) > 0) {
				above[i] = heading
			}
		}
		return above
	}
	moved := slices.SortedFunc(slices.Values(inOrder(len(lines))), func(i, j int) int { return partners[i] - partners[j] })
	return slices.Equal(headings(inOrder(len(lines))), headings(moved))
}

const headingKind = ":"

// kindOfLine is the first word, unless the line is marked as a heading.
func kindOfLine(line string) string {
	if strings.HasSuffix(line, ":") || strings.HasPrefix(line, ">") || strings.HasPrefix(line, "#") ||
		strings.HasPrefix(line, "[") && strings.HasSuffix(line, "]") {
		return headingKind
	}
	return wordPattern().FindString(line)
}
