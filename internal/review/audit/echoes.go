package audit

import (
	"context"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/recheck/recheck/internal/experiment"
	"github.com/recheck/recheck/internal/text/excerpt"
	"github.com/recheck/recheck/internal/text/lazyregexp"
	"github.com/recheck/recheck/internal/text/numeral"
)

// This file explains the numbers that stand both in a result and in its code. They agree whatever the data are.
// A setting is typed too. So they are changed in the code: a setting then moves other numbers, and a finding only itself.

// isSetting is a word for what people choose.
var isSetting = lazyregexp.New(`(?i)(?:^|[^a-z])(?:seed|iter\w*|tol\w*|alpha|levels?|threshold\w*|cut-?offs?|version|digits|decimals|boot\w*|perm\w*|reps?|replicat\w+|folds?|limits?|doses?|target|planned|window|bins?|width|df|lag|steps?|power|scale|range|units?|true|truth|nominal)(?:$|[^a-z])|conf|param|setting`)

// A shown is a number that a result gives as a value, and not as a label.
type shown struct {
	numeral.Numeral
	// words are those of its line and of the result's first.
	words []string
}

// An echo is some numbers of a line, and a result that shows them.
type echo struct {
	suspect
	result experiment.Watched
}

// findEchoes takes an echo that it has no time to try for a finding.
func (t *typing) findEchoes(ctx context.Context) (*Unexplained, error) {
	echoes, err := t.withoutChance(ctx, t.echoes())
	if err != nil {
		return nil, err
	}
	for _, e := range echoes {
		repeats := e.result.Name + " repeats what is typed into " + e.script + " (" + excerpt.List(e.texts(), 3) + "), "
		if group := t.otherSize(e); group != "" {
			return &Unexplained{e.script, repeats + "and the data give " + group + " another size"}, nil
		}
		// A label may be typed apart from its setting. A single digit stands in too many places to follow.
		edit := change{[]suspect{e.suspect}, !e.numbers[0].IsWhole() || e.numbers[0].Value >= 10}
		if !t.mayTry(edit) {
			return &Unexplained{e.script, repeats + "and the command is too slow to try whether each such number is a setting"}, nil
		}
		edited, err := t.try(ctx, edit)
		if err != nil {
			return nil, err
		}
		if startsSearch().MatchString(e.code) && len(edited.Moved) > 0 {
			return &Unexplained{e.script, repeats + "which is where a search starts, so that may have failed"}, nil
		}
		if isTyped, err := t.movesOnlyItself(ctx, e, edited); isTyped || err != nil {
			return &Unexplained{e.script, repeats + "which nothing computes"}, err
		}
	}
	return nil, nil
}

var startsSearch = lazyregexp.New(`\b(?:minimize|fmin|optim|nlm|curve_fit|least_squares|fsolve)\(`)

var sizeName = lazyregexp.New(`(?i)^(?:n|n_?per_?\w+|(?:group|sample)_?size)$`)

// otherSize returns a group of the data that a result shows beside a typed number that is not its size, though it is named so and near it or is all that the row gives, or "".
func (t *typing) otherSize(e echo) string {
	given := givesValue().FindStringSubmatch(e.code)
	if given == nil || !isOnlyValues(e.code) || len(e.numbers) > 1 {
		return ""
	}
	typed, result := e.numbers[0], experiment.TableText(t.run.Outputs[e.result.MadeAs])
	isAllOf := func(group string) bool {
		return typed.IsWhole() && slices.ContainsFunc(strings.Split(result, "\n"), func(row string) bool {
			return slices.Equal(tokensOf(row), append(tokensOf(group), typed.Text))
		})
	}
	for _, data := range t.tables {
		for _, sizes := range data.Groupings() {
			for _, group := range slices.Sorted(maps.Keys(sizes)) {
				off := math.Abs(float64(sizes[group]) - typed.Value)
				if data.length == len(data.Rows) && off > 0 && (isAllOf(group) || sizeName().MatchString(given[1]) && 4*off < typed.Value && t.made.gives(typed, wordsOf(group))) {
					return group
				}
			}
		}
	}
	return ""
}

// echoes lists those with the longest numbers first.
func (t *typing) echoes() (echoes []echo) {
	for _, w := range t.question.Watched {
		values := t.valuesIn(w)
		for _, script := range t.question.SourcesOf(w) {
			for _, s := range t.statementsOf(script) {
				if numbers := echoedIn(s, values); (w.Vouches || w.Name == script) && len(numbers) > 0 {
					echoes = append(echoes, echo{suspect{s, numbers}, w})
				}
			}
		}
	}
	slices.SortStableFunc(echoes, func(a, b echo) int { return b.numbers[0].Digits() - a.numbers[0].Digits() })
	return echoes
}

// withoutChance saves runs where there are many echoes. It changes them all at once, and leaves out those that stay as they were in their result.
func (t *typing) withoutChance(ctx context.Context, echoes []echo) ([]echo, error) {
	if len(echoes) < 2 || t.question.MayTake(len(t.tried)+len(echoes)) {
		return echoes, nil
	}
	var all change
	for _, e := range echoes {
		all.suspects = append(all.suspects, e.suspect)
	}
	edited, err := t.try(ctx, all)
	if err != nil || edited.Broke {
		return echoes, err
	}
	return slices.DeleteFunc(echoes, func(e echo) bool {
		honest, changed := numeral.In(experiment.TableText(t.run.Outputs[e.result.MadeAs])), numeral.In(experiment.TableText(edited.Outputs[e.result.MadeAs]))
		if len(honest) != len(changed) {
			return false
		}
		for place, n := range honest {
			if n.Text != changed[place].Text && slices.ContainsFunc(e.numbers, func(typed numeral.Numeral) bool { return isSpelled(typed, n) }) {
				return false
			}
		}
		return true
	}), nil
}

// valuesIn lists the numbers of a result that no change to the data has moved.
func (t *typing) valuesIn(w experiment.Watched) (values []shown) {
	const mostLines = 500
	text := experiment.TableText(t.run.Outputs[w.MadeAs])
	lines := strings.Split(text, "\n")
	var changed []string
	for _, run := range t.movement.Runs {
		if other := experiment.TableText(run.Outputs[w.MadeAs]); other != "" {
			changed = append(changed, other)
		}
	}
	heading := ""
	if len(lines) > 1 && len(numeral.In(lines[0])) == 0 {
		heading = lines[0]
	}
	for _, one := range lines[:min(len(lines), mostLines)] {
		for _, n := range numeral.In(one) {
			before, after := one[:n.Start], one[n.End:]
			isLabel := isYear(n) || n.IsConventional() || n.Value == 0 || namesOne().MatchString(before) || isNoAmount().MatchString(after) || isBound().MatchString(before) ||
				strings.Trim(before, `"| `) == "" && strings.Trim(after, "\r") != "" && n.IsWhole() && heading != "" || isSetting().MatchString(w.Name+" "+labelOf(heading, before))
			stays := !slices.ContainsFunc(changed, func(other string) bool { return !strings.Contains(other, n.Text) })
			if stays && (n.IsOdd() || !isLabel && !t.namesCondition(n, one) || t.endsOtherPeriod(n, before)) {
				values = append(values, shown{n, wordsOf(one + " " + heading)})
			}
		}
	}
	return values
}

var startsPeriod = lazyregexp.New(`\b((?:19|20)\d\d) ?(?:-+|–|to) ?$`)

// endsOtherPeriod reports whether a year ends a period that starts when the data do, though they go on.
func (a *Audit) endsOtherPeriod(n numeral.Numeral, before string) bool {
	start := startsPeriod().FindStringSubmatch(before)
	return start != nil && isYear(n) && slices.ContainsFunc(a.tables, func(data *table) bool {
		for at := range data.Rows[0] {
			cells := data.column(at)
			if last := slices.Max(cells); strings.HasPrefix(slices.Min(cells), start[1]) && len(last) >= len(n.Text) && last[:len(n.Text)] > n.Text {
				return true
			}
		}
		return false
	})
}

// isBound is what stands before a number that bounds a class, or before markup's own.
var isBound = lazyregexp.New(`(?:[<≤≥]=? ?|(?:^|[^\w"])>=? ?|<[^>]*|\\(?:multicolumn|multirow|cline|cmidrule)[^ &]*)$`)

// labelOf returns the words before a value, with the heading of its column in a table with commas or tabs.
func labelOf(heading, before string) string {
	for _, separator := range []string{",", "\t", ";", "|"} {
		if headings, at := strings.Split(heading, separator), strings.Count(before, separator); len(headings) > 1 && at < len(headings) {
			return headings[at] + " " + before
		}
	}
	return before
}

// echoedIn lists the numbers of a line that a result shows. A short one would agree by chance, so more must tie the two.
func echoedIn(s statement, values []shown) []numeral.Numeral {
	const enoughDigits = 3
	words := slices.DeleteFunc(wordsOf(s.code), func(word string) bool { return len(word) < 3 })
	return slices.DeleteFunc(numeral.In(s.code), func(n numeral.Numeral) bool {
		isQuoted := isInText(s.code[:n.Start])
		// R's arrow is no minus. What it gives a single digit is mostly a code for an answer.
		isArgument := isFormatting().MatchString(s.code[:n.Start]) && !isYear(n) && !strings.HasSuffix(s.code[:n.Start], ":-") && (n.Value < 10 || !strings.HasSuffix(strings.TrimSpace(s.code[:n.Start]), "<-"))
		return !slices.ContainsFunc(values, func(v shown) bool {
			if v.Value != n.Value {
				return n.Digits() >= enoughDigits && v.Digits() >= enoughDigits && isSpelled(n, v.Numeral)
			}
			sharesWord := slices.ContainsFunc(words, func(word string) bool {
				return slices.ContainsFunc(v.words, func(other string) bool {
					return len(other) > 2 && other[:min(len(other), 4)] == word[:min(len(word), 4)]
				})
			})
			return !n.IsWhole() || !isArgument && (n.Value >= 10 && (isQuoted || sharesWord || isOnlyValues(s.code) || startsSearch().MatchString(s.code)) || sharesWord && (n.Value > 2 || isQuoted) || isOnlyValues(s.code) && n.Value > 2)
		})
	})
}

// isFormatting is code up to a count of digits, an index or an operand.
var isFormatting = lazyregexp.New(`(?:\b(?:round|signif|format)\([^()]*(?:\([^()]*\))?[^()]*, *|(?:digits|nsmall|ddof|indent|axis) ?= ?|\w\[+|[-+*/^<>] ?|[=!<>]= ?|:)$`)

// isSpelled reports whether a result's number is a typed one, rounded or as a percentage.
func isSpelled(typed, shown numeral.Numeral) bool {
	return shown.Rounds(typed.Value) || shown.Rounds(100*typed.Value) || shown.Rounds(typed.Value/100)
}

// movesOnlyItself puts the changed numbers back in each result, and sees whether anything else has moved.
func (t *typing) movesOnlyItself(ctx context.Context, e echo, edited *experiment.Edited) (bool, error) {
	if edited.Broke || !slices.ContainsFunc(edited.Moved, func(w experiment.Watched) bool { return w.Name == e.result.Name }) {
		return false, nil
	}
	for _, w := range edited.Moved {
		honest, text, place := numeral.In(experiment.TableText(t.run.Outputs[w.MadeAs])), experiment.TableText(edited.Outputs[w.MadeAs]), -1
		if text == "" {
			continue
		}
		restored := numeral.Replace(text, func(n numeral.Numeral) string {
			if place++; place < len(honest) && slices.ContainsFunc(e.numbers, func(typed numeral.Numeral) bool { return isSpelled(typed, honest[place]) }) {
				return honest[place].Text
			}
			return n.Text
		})
		if differs, err := t.question.Differs(ctx, w, restored); differs || err != nil {
			return false, err
		}
	}
	return true, nil
}
