package experiment

import (
	"slices"
	"strconv"
	"strings"

	"github.com/recheck/recheck/internal/text/lazyregexp"
)

// This file finds the numbers of a result that were typed into the code which writes it. They agree whatever the data are.

var (
	fractional = lazyregexp.New(`\d*\.\d+`)
	// checksValue is a line that holds a number in order to compare a computed one with it.
	checksValue = lazyregexp.New(`(?m)^.*(?:assert|stopifnot|expect|==|isclose|allclose|all\.equal).*$|#.*$`)
	// wellKnown are the constants of statistics that have many digits.
	wellKnown = []float64{0.025, 0.975, 0.995, 0.999, 1.96, 1.645, 2.576, 97.5, 99.5, 99.9, 365.25}
)

// TypedIn lists the decimals of an output that stand in the code behind it, if they are too many or too exact to be its settings.
func TypedIn(commit *Commit, run *Run, madeAs string) (typed []string) {
	const longest = 1 << 20
	ancestry, _ := run.Lineage().Of(madeAs)
	text := StartOf(run.Outputs[madeAs].Path(), longest)
	if kind := KindOf(madeAs); kind != Table && kind != Source || slices.Contains(text, 0) {
		return nil
	}
	inCode := map[float64]bool{}
	for _, literal := range fractional().FindAllString(checksValue().ReplaceAllString(commit.TextOf(where(ancestry.Stored, commit.IsScript)), ""), -1) {
		value, _ := strconv.ParseFloat(literal, 64) // It has the form of one.
		inCode[value] = true
	}
	all, exact, odd := setOf(fractional().FindAllString(string(text), -1)...).sorted(), 0, 0
	for _, literal := range all {
		value, _ := strconv.ParseFloat(literal, 64)
		if !inCode[value] || slices.Contains(wellKnown, value) {
			continue
		}
		typed = append(typed, literal)
		_, decimals, _ := strings.Cut(strings.TrimRight(literal, "0"), ".")
		digits := strings.Trim(strings.ReplaceAll(literal, ".", ""), "0")
		if len(digits) < 2 || len(decimals) < 2 || strings.HasSuffix(digits, "5") && len(digits) < 4 {
			continue // A setting is mostly a round number.
		}
		if odd++; len(digits) > 2 || len(decimals) > 2 {
			exact++
		}
	}
	// Code that lacks a package may fall back on the one value that its authors once got.
	if exact >= 2 || exact > 0 && ObstaclesOf(commit, run).Lack(madeAs) != nil || odd > 0 && len(typed) >= 2 && len(typed) == len(all) {
		return typed
	}
	return nil
}
