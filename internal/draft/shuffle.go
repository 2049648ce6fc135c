package draft

import (
	"hash/maphash"
	"path"
	"slices"
	"strings"
	"unicode"

	"github.com/recheck/recheck/internal/lazyregexp"
	"github.com/recheck/recheck/internal/selector"
	"github.com/recheck/recheck/internal/strictjson"
)

// mayShuffle refuses the orders that are likely to be results: of anything in a
// ranking, and of elements that only their position says anything about.
func (a *aligner) mayShuffle(array *node, partners [][]int, at selector.Path) bool {
	last, _ := namesOf(at)
	if last == nil && nameOf(path.Base(a.member.name)).has(rankWords) ||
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
		return standAlone(blurred, found) && !crossHeadings(blurred, found)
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
// does not, nor a ranking under its title, nor a series of measurements.
func standAlone(lines []string, partners []int) bool {
	if first := firstMoved(partners); first > 0 && strings.HasSuffix(lines[first-1], ":") && nameOf(lines[first-1]).has(rankWords) {
		return false
	}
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

// crossHeadings reports whether a line passed one of a kind that recurs and
// never moves. Then a value has gone from one heading to another.
func crossHeadings(lines []string, partners []int) bool {
	kinds := mapped(lines, kindOfLine)
	count, moves := map[string]int{}, map[string]bool{}
	for i, kind := range kinds {
		count[kind]++
		moves[kind] = moves[kind] || partners[i] != i
	}
	furthest := -1
	for i, kind := range kinds {
		if furthest > i && count[kind] > 1 && !moves[kind] {
			return true
		}
		furthest = max(furthest, partners[i])
	}
	return false
}

// kindOfLine is the first word, unless the line is marked as a heading.
func kindOfLine(line string) string {
	if strings.HasSuffix(line, ":") || strings.HasPrefix(line, ">") || strings.HasPrefix(line, "#") ||
		strings.HasPrefix(line, "[") && strings.HasSuffix(line, "]") {
		return ":"
	}
	return wordPattern().FindString(line)
}
