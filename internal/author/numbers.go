package author

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/recheck/recheck/internal/text/lazyregexp"
)

const figurePattern = `\d+(?:,\d{3})*(?:\.\d+)?(?:e[-+]?\d+)?`

var (
	printedNumber = lazyregexp.New(figurePattern)
	// claimedNumber has a first group if the number only names a part of a paper.
	claimedNumber = lazyregexp.New(`(?i)(?:^|[\s(=]|(table|figure|fig\.|section|page|theorem|lemma) )(` + figurePattern + `)\b`)
)

// claimedFigures returns the claim's numbers, but for single digits, which agree with too much by chance.
func claimedFigures(claim string) []string {
	return slices.DeleteFunc(unprintedNumbers(claim, ""), func(number string) bool { return len(number) < 2 })
}

// noteUnprintedNumbers catches a claim whose words were not updated with its result.
func noteUnprintedNumbers(a *author) {
	if a.outputs != "" {
		return // the numbers may stand in any of the files
	}
	if numbers := unprintedNumbers(a.Claim, strings.Join(a.manifest.Expect.StdoutContains, "\n")); len(numbers) > 0 {
		a.notef("the claim says %s, which is in none of the expected texts; see that its words follow from the output", strings.Join(numbers, " and "))
	}
}

// unprintedNumbers returns the claim's numbers that no printed one rounds to, as it is or as a percentage.
func unprintedNumbers(claim, printed string) (unprinted []string) {
	for _, match := range claimedNumber().FindAllStringSubmatch(claim, -1) {
		label, number := match[1], match[2]
		_, decimals, _ := strings.Cut(number, ".")
		roundsToIt := func(other string) bool {
			slack, want, got := 0.5*math.Pow10(-len(decimals)), valueOf(number), valueOf(other)
			return math.Abs(got-want) <= slack || math.Abs(100*got-want) <= slack
		}
		if label == "" && !slices.ContainsFunc(printedNumber().FindAllString(printed, -1), roundsToIt) {
			unprinted = appendNew(unprinted, number)
		}
	}
	return unprinted
}

func valueOf(number string) float64 {
	value, _ := strconv.ParseFloat(strings.ReplaceAll(number, ",", ""), 64) // too large is infinite
	return value
}
