package author

import (
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/recheck/recheck/internal/rule/published"
	"github.com/recheck/recheck/internal/text/lazyregexp"
)

const (
	plainPattern   = `[-−+]?(?:\d+(?:\.\d+)?|\.\d+)(?:[eE][-+]?\d+)?`
	groupedPattern = `[-−+]?\d{1,3}(?:,\d{3})+\b(?:\.\d+)?|` + plainPattern
)

var (
	plainNumber   = lazyregexp.New(plainPattern)
	groupedNumber = lazyregexp.New(groupedPattern)
	// partOfPaper and bound end the text before a number, and percent starts that after it.
	partOfPaper = lazyregexp.New(`(?i)(?:\b(?:tables?|figures?|figs?\.?|sections?|sec\.|chapter|appendix|page|theorem|lemma|equation|eq\.|experiment|study) \(?|§ ?|#)$`)
	bound       = lazyregexp.New(`(?i)(?:[<>≤≥]=?|\b(?:at (?:least|most)|than|over|under|above|below|within|up to)) ?$`)
	percent     = lazyregexp.New(`(?i)^ ?(?:%|per ?cent)`)
	// rIndex is how R numbers the values on a line.
	rIndex    = lazyregexp.New(`^\s*\[$`)
	labelWord = lazyregexp.New(`\pL[\pL\d]*`)
)

// A figure is a number in the words of the claim.
type figure struct {
	text    string
	percent bool
	// exact says that no other number rounds to it: it is a bound, or one digit, with which too much agrees by chance.
	exact bool
	// subject is the word that it is given for, or "".
	subject string
}

var givenFor = lazyregexp.New(`(?i)(\pL[\pL\d]*)(?: +(?:is|was|are|were|of) |\s*[:=]|\s)\s*$`)

// subjectOf returns the word that the text before a number gives it for: "mean" in "the mean is " and in "Mean: ".
func subjectOf(before string) string {
	if found := givenFor().FindStringSubmatch(before); found != nil {
		return strings.Join(wordsIn(found[1]), "")
	}
	return ""
}

// numbersIn returns the spans of the numbers that stand by themselves, and not inside a name, a version or a date.
func numbersIn(text string, pattern *regexp.Regexp) (spans [][2]int) {
	inWord := func(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) || r == '_' }
	for _, match := range pattern.FindAllStringIndex(text, -1) {
		start, end := match[0], match[1]
		before, _ := utf8.DecodeLastRuneInString(text[:start])
		first, size := utf8.DecodeRuneInString(text[start:])
		if signed := !unicode.IsDigit(first) && first != '.'; signed && (unicode.IsDigit(before) || before == '-' || before == '%') {
			start, before = start+size, ' ' // a range, or a rule
		}
		goesOn := len(text) > end+1 && text[end] == '.' && unicode.IsDigit(rune(text[end+1]))
		if !inWord(before) && !goesOn && (before != '.' || strings.HasSuffix(text[:start], "..")) {
			spans = append(spans, [2]int{start, end})
		}
	}
	return spans
}

var dateInClaim = lazyregexp.New(`\d{4}-\d\d-\d\d`)

// figuresIn returns the numbers of a claim, but for those that name a part of a paper.
func figuresIn(claim string) (figures []figure) {
	claim = dateInClaim().ReplaceAllString(claim, "")
	for _, span := range numbersIn(claim, groupedNumber()) {
		before, text, after := claim[:span[0]], claim[span[0]:span[1]], claim[span[1]:]
		f := figure{text: text, percent: percent().MatchString(after), exact: len(text) == 1 || bound().MatchString(before), subject: subjectOf(before)}
		if !partOfPaper().MatchString(before) && !slices.ContainsFunc(figures, func(other figure) bool { return other.text == text }) {
			figures = append(figures, f)
		}
	}
	return figures
}

// heldBy reports whether a printed number, with the text after it, agrees with the figure, and under which scale.
func (f figure) heldBy(number, after string) (scale string, ok bool) {
	scales := []string{""}
	if printedPercent := percent().MatchString(after); f.percent && !printedPercent {
		scales = append(scales, "100")
	} else if printedPercent && !f.percent {
		scales = append(scales, "0.01")
	}
	for _, scale := range scales {
		want, got := valueOf(f.text), valueOf(number)
		if scale != "" {
			got *= valueOf(scale)
		}
		// Exact arithmetic is slow, and nothing agrees that is this far off.
		if far := math.Abs(got - want); far > max(1, math.Abs(want)) || (f.exact && far > 1e-12*math.Abs(want)) {
			continue
		}
		if agrees, err := (published.Value{Published: f.text, Scale: scale}).Agrees(number); agrees && err == nil {
			return scale, true
		}
	}
	return "", false
}

func valueOf(number string) float64 {
	plain, _ := published.Number(number)
	value, _ := strconv.ParseFloat(plain, 64) // too large is infinite
	return value
}

// wordsIn returns the words of a text in lower case, without a plural's s and the commonest ones.
func wordsIn(text string) (words []string) {
	for _, word := range labelWord().FindAllString(strings.ToLower(text), -1) {
		if !slices.Contains(strings.Fields("the a an of is are was in on at to and for with it"), word) {
			words = append(words, strings.TrimSuffix(word, "s"))
		}
	}
	return words
}
