package audit

import (
	"cmp"
	"context"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/recheck/recheck/internal/text/lazyregexp"
)

// This file finds shares of an old total. They are in proportion to their parts, and no longer add up.

var isShare = lazyregexp.New(`(?i)(?:^|[^a-z])(?:shares?|percent\w*|pct|perc|prop(?:ortion)?s?|frac(?:tion)?s?)(?:$|[^a-z])|%`)

// whyOldShare is for a column of the data.
func (t *table) whyOldShare(columns [][]float64, at int) string {
	for other, parts := range columns {
		if other != at && parts != nil && t.isWhole() && isShare().MatchString(t.heading(at)) && areOfOtherTotal(t.column(at), parts) {
			return "the column " + t.heading(at) + " of " + t.name + " gives " + t.heading(other) + " as shares of another total than its own, and the command does not compute it"
		}
	}
	return ""
}

// findShares is for a result that has a row for each group of the data.
func (t *typing) findShares(context.Context) (*Unexplained, error) {
	for _, made := range t.results() {
		for _, sizes := range t.sizesOf(made.column(0)) {
			for at := 1; at < len(made.Rows[0]); at++ {
				said := cmp.Or(made.heading(at), made.name+" "+strings.Join(t.commit.SentencesOn(made.name), " "))
				if isShare().MatchString(said) && !slices.Equal(made.numbersWith(1)[at], sizes) && areOfOtherTotal(made.column(at), sizes) {
					return &Unexplained{made.name, made.name + " gives the sizes of the data's groups as shares of another total than theirs"}, nil
				}
			}
		}
	}
	return nil, nil
}

// sizesOf returns the sizes of some groups, by each column of the data that has just those.
func (a *Audit) sizesOf(groups []string) (all [][]float64) {
	for _, data := range a.tables {
		for _, sizes := range data.Groupings() {
			if data.isWhole() && slices.Equal(slices.Sorted(maps.Keys(sizes)), slices.Sorted(slices.Values(groups))) {
				var own []float64
				for _, group := range groups {
					own = append(own, float64(sizes[group]))
				}
				all = append(all, own)
			}
		}
	}
	return all
}

// areOfOtherTotal reports whether some shares are in proportion to their parts, and add up to about a whole and not to it.
func areOfOtherTotal(cells []string, parts []float64) bool {
	var sum, total float64
	for row, cell := range cells {
		sum, total = sum+valueOf(cell), total+parts[row]
	}
	play, whole := playOf(cells), 1.0
	if sum > 10 {
		whole = 100
	}
	isRight := true
	for row, cell := range cells {
		if !(math.Abs(valueOf(cell)-sum*parts[row]/total) <= 2*play) {
			return false
		}
		isRight = isRight && math.Abs(valueOf(cell)-whole*parts[row]/total) <= 2*play
	}
	return !isRight && math.Abs(sum/whole-1) < 0.5
}
