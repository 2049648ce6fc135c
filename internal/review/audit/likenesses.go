package audit

import (
	"maps"
	"math"
	"path"
	"slices"
	"strings"

	"github.com/recheck/recheck/internal/experiment"
	"github.com/recheck/recheck/internal/text/lazyregexp"
	"github.com/recheck/recheck/internal/text/numeral"
)

// This file goes by content alone, beneath whatever a file's name or place explains. A text that has the rows of a result with other numbers of their size is an old form of it.

// readRows gives the numbers of each word that labels only a few lines of the outputs.
func (a *Audit) readRows() map[string][]numeral.Numeral {
	const fewLines, fewNumbers = 6, 12
	rows := map[string][]numeral.Numeral{}
	for key, lines := range a.byWord {
		for _, one := range lines {
			numbers, words := numeral.In(one), wordsOf(one)
			isKey := a.isLabel(key) || a.columns[key] || statisticName().MatchString(key) || len(words) <= 2
			if isKey && len(key) > 1 && len(lines) <= fewLines && len(numbers) <= fewNumbers {
				rows[key] = append(rows[key], numbers...)
			}
		}
	}
	return rows
}

// isHistory is a file whose work it is to tell what once was.
var isHistory = lazyregexp.New(`(?i)(?:^|/)(?:change(?:log|s)|news|history)[^/]*$|pilot|\.ipynb_checkpoints/|^\.git\w+$`)

// whyLikeResult looks in a file, or in each member of an archive. Of code that ran it takes the comments, since its other numbers are tried.
func (a *Audit) whyLikeResult(name string) string {
	role, origin := a.account.Roles[name], a.originOfFile(name)
	isAside := experiment.KindOf(name) == experiment.Litter || !experiment.IsHidden(name) && a.isPutAside(name) || isHistory().MatchString(name)
	isPaper := slices.Contains(a.papers, name) || experiment.IsReadme(name) && path.Dir(name) == "."
	isOldLog := experiment.KindOf(name) == experiment.Log && !hasSuffix(name, ".rout .smcl") && !slices.ContainsFunc(a.commit.Beside(name), a.run.Made)
	if isAside || isPaper || isOldLog || a.run.Made(name) || origin == experiment.Past || origin == experiment.Outside && role != experiment.Code || a.isCopyFile(name) {
		return ""
	}
	texts := []string{a.textIn(name)}
	switch {
	case role == experiment.Code && !hasSuffix(name, documents+" .ipynb"):
		texts = []string{strings.Join(remark().FindAllString(texts[0], -1), "\n")}
	case role == experiment.Code:
		return ""
	case experiment.IsPacked(name):
		members := experiment.PayloadsOf(a.commit.Path(name))
		for _, member := range slices.Sorted(maps.Keys(members)) {
			texts = append(texts, experiment.AsText(members[member]))
		}
	}
	for _, text := range texts {
		if key, n := a.oldRowIn(text); key != "" {
			return name + " gives " + key + " " + n.Text + ", which is like a result and is not what the command gives"
		}
	}
	return ""
}

// remark is a comment or a text in triple quotes.
var remark = lazyregexp.New(`(?s:""".*?""")|(?m:(?:^|\s)#.*)`)

// oldRowIn returns a label that a text sets beside a number like its own, if it does so for two labels or the number has a finding's digits.
// A label that stands there many times marks rows of data.
func (a *Audit) oldRowIn(text string) (key string, n numeral.Numeral) {
	const longest, fewTimes, near = 256 << 10, 4, 60
	if len(text) > longest {
		return "", n
	}
	rows, times := a.rows(), map[string]int{}
	places := slices.DeleteFunc(word().FindAllStringIndex(text, -1), func(at []int) bool { return rows[strings.ToLower(text[at[0]:at[1]])] == nil })
	for _, at := range places {
		times[strings.ToLower(text[at[0]:at[1]])]++
	}
	for i, at := range places {
		own, end := strings.ToLower(text[at[0]:at[1]]), min(len(text), at[1]+near)
		if i+1 < len(places) && a.labels[own] == a.labels[strings.ToLower(text[places[i+1][0]:places[i+1][1]])] {
			end = min(end, places[i+1][0])
		}
		whole, _, _ := strings.Cut(text[strings.LastIndexByte(text[:at[0]], '\n')+1:], "\n")
		after, _, _ := strings.Cut(text[at[1]:end], "\n")
		if times[own] > fewTimes || len(whole) < 4*near && (experiment.IsCited(whole) || isWordy(whole) && !strings.ContainsAny(whole, "<{")) {
			continue
		}
		numbers := numeral.In(after)
		if before := text[max(0, at[0]-near):at[0]]; len(numbers) == 0 {
			numbers = numeral.In(before[strings.LastIndexAny(before, "\n<")+1:])
		}
		for _, found := range numbers {
			switch {
			case !a.isLike(found, own) && !a.isOldBar(found, own, whole):
			case key != "" && key != own, found.IsOdd() && found.Digits() > 2 && (len(rows[own]) == 1 || a.isLabel(own)):
				return own, found
			default:
				key = own
			}
		}
	}
	return "", n
}

// isOldBar reports whether a line gives a label of the data a length that looks measured, and that is not to scale.
func (a *Audit) isOldBar(n numeral.Numeral, key, line string) bool {
	isLength := slices.ContainsFunc(lengthOfBar().FindAllStringSubmatch(line, -1), func(found []string) bool { return found[1] == n.Text })
	return isLength && n.IsOdd() && a.isLabel(key) && !slices.ContainsFunc(wordsOf(line), func(label string) bool { return a.isScaledFrom(n, label) })
}

// isScaledFrom reports whether a number is one of a label's in the outputs, times a power of ten.
func (a *Audit) isScaledFrom(n numeral.Numeral, label string) bool {
	return slices.ContainsFunc(a.rows()[label], func(made numeral.Numeral) bool {
		return n.Rounds(made.Value * math.Pow(10, math.Round(math.Log10(n.Value/made.Value))))
	})
}

var lengthOfBar = lazyregexp.New(`(?:width|height)(?:: ?|=["'])([\d.]+)`)

// isLike reports whether a number has the size and the kind of one in a label's rows, as it is or as a percentage, and nothing gives it.
func (a *Audit) isLike(n numeral.Numeral, key string) bool {
	const apart = 1.7
	keys := []string{key}
	if n.Digits() < 2 && n.Value < 10 || isYear(n) || n.IsConventional() || a.made.gives(n, keys) || a.facts.gives(n, keys) || a.unremarked().Has(n) || n.Digits() > 2 && a.made.all.Give(n) {
		return false
	}
	return slices.ContainsFunc(a.rows()[key], func(made numeral.Numeral) bool {
		isNear := func(scale float64) bool { return math.Abs(math.Log(n.Value/made.Value/scale)) < math.Log(apart) }
		return isNear(1) && n.IsWhole() == made.IsWhole() || made.Value < 1 && isNear(100)
	})
}
