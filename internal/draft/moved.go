package draft

import (
	"regexp"
	"slices"
	"sort"
	"strings"
	"unicode"

	"github.com/recheck/recheck/internal/text/lazyregexp"
)

// anyWord, in a lineKind, stands for any text without spaces, and anyRest for the rest of a line.
const (
	anyWord = `\S+`
	anyRest = `.*`
)

// A lineKind is lines that one print statement could have written: a pattern for each of their words.
type lineKind struct {
	indented bool
	words    []string
	lines    []int // of the first run
}

var digitsInWord = lazyregexp.New(`-?` + numberPattern)

// wordShape is the pattern of a word, with any numbers in place of its own.
func wordShape(word string) string {
	return strings.Join(mapped(digitsInWord().Split(word, -1), literal), `-?`+numberPattern)
}

// kindOf returns the narrowest kind that fits one line as each run has it.
func kindOf(texts []string) lineKind {
	k := lineKind{indented: strings.TrimLeft(texts[0], " \t") != texts[0]}
	isSpace := func(r rune) bool { return strings.ContainsRune(" \t\f\r", r) } // as \s has it
	words := mapped(texts, func(text string) []string { return mapped(strings.FieldsFunc(text, isSpace), wordShape) })
	sameCount := allEqual(mapped(words, func(w []string) int { return len(w) }))
	for i, word := range words[0] {
		same := every(words, func(w []string) bool { return i < len(w) && w[i] == word })
		if !same && !sameCount {
			break
		} else if !same {
			word = anyWord
		}
		k.words = append(k.words, word)
	}
	if !sameCount {
		k.words = append(k.words, anyRest)
	}
	return k
}

func (k lineKind) pattern() string {
	text := strings.ReplaceAll(strings.Join(k.words, `\s+`), `\s+`+anyRest, `(?:\s.*)?`)
	if k.indented {
		text = `\s*` + text
	}
	return text + `\s*`
}

// absorb widens the kind to fit another, if they share at least half of their words, and one of those has a letter.
func (k *lineKind) absorb(other lineKind) bool {
	if k.indented != other.indented || len(k.words) != len(other.words) {
		return false
	}
	words, shared, named := slices.Clone(k.words), 0, false
	for i, word := range other.words {
		if word != words[i] && (word == anyRest || words[i] == anyRest) {
			return false
		} else if word != words[i] || word == anyWord {
			words[i] = anyWord
			continue
		}
		shared++
		named = named || strings.ContainsFunc(strings.ReplaceAll(word, numberPattern, ""), unicode.IsLetter)
	}
	if !named || 2*shared < len(words) {
		return false
	}
	k.words, k.lines = words, append(k.lines, other.lines...)
	return true
}

// movedLines returns the pattern of the kinds of line that changed places. It is
// false if that takes too many kinds to review, or lines that are not text.
func movedLines(files []*node, partners [][]int) (pattern string, ok bool) {
	const mostKinds = 1000
	crossed := crossedLines(partners)
	exact := make([]lineKind, len(crossed))
	var kinds []*lineKind
	var bare lineKind // lines without a word in common, such as the names in a list
	kindFor := map[string]*lineKind{}
	for i := range crossed {
		if !crossed[i] {
			continue
		}
		texts := make([]string, len(files))
		for run, file := range files {
			texts[run] = file.children[partners[run][i]].text
		}
		if !every(texts, isText) || len(kinds) > mostKinds {
			return "", false
		}
		exact[i] = kindOf(texts)
		exact[i].lines = []int{i}
		if known := kindFor[exact[i].pattern()]; known != nil {
			known.lines = append(known.lines, i)
		} else if at := slices.IndexFunc(kinds, func(k *lineKind) bool { return k.absorb(exact[i]) }); at >= 0 {
			kindFor[exact[i].pattern()] = kinds[at]
		} else if len(exact[i].words) == 1 {
			bare.lines = append(bare.lines, i)
		} else {
			own := exact[i]
			kinds, kindFor[own.pattern()] = append(kinds, &own), &own
		}
	}
	var patterns []string
	for _, k := range kindsToFree(append(kinds, &bare), partners) {
		if k != &bare && k.staysAmong(files[0], crossed) {
			patterns = append(patterns, k.pattern())
			continue
		}
		for _, i := range k.lines {
			patterns = append(patterns, exact[i].pattern())
		}
	}
	slices.Sort(patterns)
	patterns = slices.Compact(patterns)
	return "^(?:" + strings.Join(patterns, "|") + ")$", len(patterns) > 0 && len(patterns) <= mostKinds
}

// crossedLines marks the lines that, in some run, passed another or were passed by one.
func crossedLines(partners [][]int) []bool {
	crossed := make([]bool, len(partners[0]))
	for _, found := range partners {
		furthest := -1
		for i, j := range found {
			crossed[i] = crossed[i] || j != i || furthest > i
			furthest = max(furthest, j)
		}
	}
	return crossed
}

// kindsToFree picks few kinds without which the other lines are in one order in every run. First come those
// whose lines passed each other. Of the rest, as many lines as possible keep their places.
func kindsToFree(kinds []*lineKind, partners [][]int) (free []*lineKind) {
	var lines []int
	kindAt := map[int]*lineKind{}
	for _, k := range kinds {
		slices.Sort(k.lines)
		if !every(partners, func(found []int) bool { return slices.IsSorted(mapped(k.lines, func(i int) int { return found[i] })) }) {
			free = append(free, k)
			continue
		}
		for _, i := range k.lines {
			lines, kindAt[i] = append(lines, i), k
		}
	}
	slices.Sort(lines)
	for _, found := range partners {
		lines = slices.DeleteFunc(lines, func(i int) bool { return slices.Contains(free, kindAt[i]) })
		stays := longestRise(mapped(lines, func(i int) int { return found[i] }))
		for at, i := range lines {
			if !stays[at] && !slices.Contains(free, kindAt[i]) {
				free = append(free, kindAt[i])
			}
		}
	}
	return free
}

// longestRise marks a longest increasing subsequence.
func longestRise(values []int) []bool {
	var ends []int // of the best subsequence of each length
	before := make([]int, len(values))
	for i, value := range values {
		length := sort.Search(len(ends), func(n int) bool { return values[ends[n]] >= value })
		before[i] = -1
		if length > 0 {
			before[i] = ends[length-1]
		}
		if length == len(ends) {
			ends = append(ends, i)
		}
		ends[length] = i
	}
	marked := make([]bool, len(values))
	if len(ends) > 0 {
		for i := ends[len(ends)-1]; i >= 0; i = before[i] {
			marked[i] = true
		}
	}
	return marked
}

// staysAmong reports whether each line that the kind fits stands in an unbroken run of such
// lines with one that was crossed. Lines that only look alike, elsewhere, may be results.
func (k *lineKind) staysAmong(file *node, crossed []bool) bool {
	fits, err := regexp.Compile("^" + k.pattern() + "$")
	if err != nil {
		return false
	}
	inRun, justified := false, false
	for i, line := range file.children {
		if fits.MatchString(line.text) {
			inRun, justified = true, justified || crossed[i]
			continue
		}
		if inRun && !justified {
			return false
		}
		inRun, justified = false, false
	}
	return !inRun || justified
}
