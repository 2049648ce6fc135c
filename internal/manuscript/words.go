package manuscript

import (
	"slices"
	"strings"
	"unicode"

	"github.com/recheck/recheck/internal/text/lazyregexp"
)

// This file turns labels into words that can be compared, so that "Test Accuracy" meets "test_acc".

const commonWords = " a about after also an and are as at be been between both but by can csv did do each for from had has have in into is it its json " +
	"more not of on or out output over per percent percentage py respectively result results than that the their then there these they this those to txt under " +
	"value values was we were when where which while with "

// The words that the tracer itself gives or looks for.
const (
	estimateWord = "estim"
	effectWord   = "effect"
	errorWord    = "se"
	pWord        = "p"
)

// canonical gives one word for the usual names of a statistic.
func canonical(word string) string {
	switch word {
	case "acc":
		return "accuracy"
	case "b", "β", "beta", "coef", "coeff", "coefficient", "coefficients", "est":
		return "estimate"
	case "ame", "ate", "att", "dydx", "diff", "difference", "contrast":
		return effectWord
	case "stderr", "bse":
		return errorWord
	case "std", "stdev", "σ":
		return "sd"
	case "pr", "pval", "pvalue", "pvalues", "prob":
		return pWord
	case "obs", "nobs", "observations", "count", "number", "num":
		return "n"
	case "const", "constant":
		return "intercept"
	case "avg", "average":
		return "mean"
	case "corr", "cor":
		return "correlation"
	case "women", "woman":
		return "female"
	case "men", "man":
		return "male"
	case "med", "mdn":
		return "median"
	case "chisq", "chi":
		return "χ"
	case "val":
		return "validation"
	case "err":
		return "error"
	}
	return word
}

// stem drops an English ending, and keeps only the start of a long word.
func stem(word string) string {
	const shortest, longest = 3, 7
	if word = canonical(word); strings.HasPrefix(word, estimateWord) {
		return estimateWord
	}
	for _, ending := range []string{"ing", "ed", "es", "s", "e"} {
		if rest, found := strings.CutSuffix(word, ending); found && len(rest) >= shortest {
			word = rest
			break
		}
	}
	if len(word) > longest {
		if letters := []rune(word); len(letters) > longest {
			return string(letters[:longest])
		}
	}
	return word
}

var rSquared = lazyregexp.New(`\b[Rr](?:\^?2\b|²)`)

// wordsOf returns a label's words in order. It splits snake_case and camelCase, and letters from digits.
func wordsOf(label string) (words []string) {
	if strings.Contains(label, "2") || strings.Contains(label, "²") {
		label = rSquared().ReplaceAllString(label, "R squared")
	}
	start, previous := 0, ' '
	for i, r := range label + " " {
		inWord, wasInWord := unicode.IsLetter(r) || unicode.IsDigit(r), unicode.IsLetter(previous) || unicode.IsDigit(previous)
		breaks := !inWord || unicode.IsDigit(r) != unicode.IsDigit(previous) || unicode.IsUpper(r) && unicode.IsLower(previous)
		if wasInWord && breaks {
			words = appendWord(words, label[start:i])
		}
		if !wasInWord || breaks {
			start = i
		}
		previous = r
	}
	return words
}

func appendWord(words []string, word string) []string {
	if word[0] <= '9' {
		return append(words, word)
	}
	// A capital A names something, as in "Model A", and OR is an odds ratio.
	lower := strings.ToLower(word)
	if word != "A" && word != "OR" && strings.Contains(commonWords, " "+lower+" ") {
		return words
	}
	word = stem(lower)
	if last := len(words) - 1; last >= 0 {
		if short := abbreviationOf(words[last], word); short != "" {
			return append(words[:last], short)
		}
	}
	return append(words, word)
}

// abbreviationOf returns the one word that programs print for two stems, or "".
func abbreviationOf(first, second string) string {
	switch first + " " + second {
	case "sd error", "standar error":
		return errorWord
	case "standar deviati", "sd dev":
		return "sd"
	case "odd ratio":
		return "or"
	case "confide interva", "conf int", "conf interva":
		return "ci"
	}
	return ""
}

// lettered leaves out the words that are numbers.
func lettered(words []string) []string {
	return slices.DeleteFunc(words, func(word string) bool { return word[0] <= '9' })
}

func hasLetter(text string) bool { return strings.ContainsFunc(text, unicode.IsLetter) }

func hasDigit(text string) bool { return strings.ContainsAny(text, "0123456789") }
