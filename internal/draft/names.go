package draft

import (
	"slices"
	"strings"

	"github.com/recheck/recheck/internal/text/lazyregexp"
	"github.com/recheck/recheck/internal/text/timewords"
)

// A name is the lower-case words of a key, a column or a label in text.
type name []string

var (
	wordPattern = lazyregexp.New(`[A-Z]+[a-z]*|[a-z]+`)
	// A slash divides in tokens/sec, but only groups in train/seconds.
	perUnit = lazyregexp.New(`/ ?(?i:(s|sec|second|ms|us|ns)\b)`)
)

func nameOf(text string) name {
	if strings.Contains(text, "/") {
		text = perUnit().ReplaceAllString(text, " per $1")
	}
	return mapped(wordPattern().FindAllString(text, -1), strings.ToLower)
}

type vocabulary map[string]bool

func words(list string) vocabulary {
	v := vocabulary{}
	for word := range strings.FieldsSeq(list) {
		v[word] = true
	}
	return v
}

var (
	timeWords        = words(timewords.Labels + " " + timewords.Seconds + " " + timewords.Units)
	leadingTimeWords = words("elapsed seconds duration timestamp")
	takenWords       = words("taken spent total used")
	unitWords        = words("s ms us ns")
	timeGroupWords   = words("times timings timing durations seconds elapsed")
	momentWords      = words("at ts start started end ended finish finished created updated modified now date generated built")
	// A count, a rate or a setting is not a measured time, whatever else its name says.
	notTimeWords = words("rate count num n number limit timeout budget ratio speedup steps percent pct fraction")
	// What is counted or measured. Before "s" or "sec" it names a rate, as in samples_sec.
	amountWords = words(`samples examples tokens items ops requests req reqs queries frames img imgs images rows records lines
		events messages msgs it iter iters iterations epochs flops bits bytes kb mb gb tb kib mib gib bp mm cm km`)
	resultWords = words("accuracy acc loss error errors failures precision recall auc perplexity")
	// Before a unit's letters these make a symbol or a phrase, as in sigma_s and "the US".
	notTimedWords = words("alpha beta gamma lambda mu sigma chi rho omega dev the for to of")
	// Before "time" these mean an occasion.
	occasionWords = words("this that same first next each every on")
	answerWords   = words("answer result ratio predicted prediction forecast")

	idWords     = words("id uuid guid uid nonce")
	runWords    = words("run job request session trace span task execution invocation correlation build nonce")
	digestWords = words("hash sha digest checksum md crc commit fingerprint revision etag content")
	rankWords   = words(`best winner top selected chosen rank ranks ranked ranking order ordered ordering sorted
		leaderboard standings sequence route tour path permutation predicted prediction predictions answer
		steps history tokens words labels classes schedule priority nearest neighbors neighbours shuffled split
		solution moves columns header`)

	// Those that make a title of any line that holds them.
	rankTitleWords = words("best top rank ranks ranked ranking sorted leaderboard standings")
	// The fields that say whose record it is, where several write at once.
	writerWords = words("package test worker thread task job suite shard logger process goroutine")
	sizeWords   = words("size bytes length")
)

func (n name) has(v vocabulary) bool {
	return slices.ContainsFunc(n, func(word string) bool { return v[word] })
}

func (n name) endsIn(v vocabulary) bool { return len(n) > 0 && v[n[len(n)-1]] }

func (n name) deniesTime() bool {
	return n.has(notTimeWords) || n.endsIn(resultWords) || slices.Contains(n, "per")
}

// saysTime reports whether a number of this name is a time.
func (n name) saysTime() bool {
	if per := slices.Index(n, "per"); per >= 0 {
		n = n[:per] // seconds per step is a time, and steps per second is not
	}
	switch {
	case len(n) == 0:
		return false
	case n[len(n)-1] == "took" || n[len(n)-1] == "elapsed":
		return true
	case n.has(notTimeWords):
		return false
	case len(n) == 1:
		return timeWords[n[0]]
	}
	switch before, last := n[len(n)-2], n[len(n)-1]; {
	case (last == "s" || last == "sec") && amountWords[before], last == "time" && occasionWords[before]:
		return false
	case unitWords[last]:
		return !notTimedWords[before] && (len(before) > 1 || before == "t" || len(n) > 2)
	case timeWords[last], before == "time" && takenWords[last]:
		return true
	default:
		return len(n) == 2 && leadingTimeWords[before] && !amountWords[last] && !resultWords[last]
	}
}

// nextWord also matches what would make that word the label of another value.
var nextWord = lazyregexp.New(`\A ?(?:%|([A-Za-z]+)([\w-]* ?[=:\d])?)`)

// hasOtherUnit reports whether the text after a number says that it is no time,
// whatever its label, as in "took 12 steps" and "uptime 99%".
func hasOtherUnit(number, after string) bool {
	found := nextWord().FindStringSubmatch(after[:min(len(after), 64)])
	if found == nil {
		return false
	}
	// Before a bare number the word may be either. Only a fraction is then unlikely to be a count.
	if strings.ContainsAny(found[2], "=:") || found[2] != "" && strings.Contains(number, ".") {
		return false
	}
	unit := strings.ToLower(found[1])
	isPlural := strings.HasSuffix(unit, "s") && !strings.HasSuffix(unit, "ss") && !strings.HasSuffix(unit, "us") && len(unit) > 3
	return unit == "" || unit == "out" || amountWords[unit] || isPlural && !timeWords[unit]
}
