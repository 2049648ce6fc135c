package audit

import (
	"cmp"
	"maps"
	"math"
	"regexp"
	"slices"
	"strings"

	"github.com/recheck/recheck/internal/experiment"
	"github.com/recheck/recheck/internal/text/lazyregexp"
	"github.com/recheck/recheck/internal/text/numeral"
)

// This file tells which numbers of a line of code look measured, and which chosen.

var (
	// foundName is a variable that is named for what a search found, and summaryName one that is named for a statistic.
	foundName   = lazyregexp.New(`(?i)(?:^|[^a-z])(?:best|optimal|opt|selected|tuned|fitted|outliers|significant|winner)(?:$|[^a-z])`)
	summaryName = lazyregexp.New(`(?i)(?:^|[^a-z])(?:mean|avg|median|sd|std|estimate|est|hat|coef|slope|intercept|observed|obs)(?:$|[^a-z])`)
	totalName   = lazyregexp.New(`(?i)^(?:n|total|sample_size|n_?(?:total|obs|rows|participants|subjects|patients|respondents))$`)
	// statesFinding is a quoted text up to a statistic or the size of a sample.
	statesFinding = lazyregexp.New(`["'](?:[^"'\n]*(?:[ (,]|\\n))?(?:[Nnrdp]|R2|R\^2|R²|AUC|OR|HR|[Ss]lope|[Mm]e(?:di)?an) ?[=:] ?(?:["'], *)?-?$`)
	// statesFreedom is a test's name up to the degrees of freedom of its error, which follow from the size of the data.
	statesFreedom = lazyregexp.New(`(?:^|[\s"'|$*])(?:F\W?\(\d+, ?|t\W?\()$`)
	// standsIn is code up to a number that it gives or returns.
	standsIn = lazyregexp.New(`(?:^\s*|^\s*[\w.]+ *(?:=|<<?-) *|(?:return\(?|echo|function\(\w*\) *\{?|: *\w+ *=|\|\| *\w+=) *)-?$`)
	// drawsFit is a line with a typed slope and intercept, which its label calls fitted.
	drawsFit = lazyregexp.New(`(?i)\d ?\* ?[a-z].*label.*\b(?:fit(?:ted)?|regression|trend)\b`)
	// drawsBars is a call whose last plain argument, their heights, is a typed list.
	drawsBars = lazyregexp.New(`\b(?:barh?\([^=]*, *\[|(?:barplot|pie)\((?:c\(|\[))[\d., ]+[\])](?:\)|, *\w+ *=)`)
	// dividesShare is code up to the number of which it takes a share.
	dividesShare = lazyregexp.New(`(?i)(?:100|percent|pct|share|prop).*/ ?$`)
	dividesSum   = lazyregexp.New(`\bsum\(.*\) ?/ ?$`)
	drawsLine    = lazyregexp.New(`(?:ax[hv]line|abline|geom_[hv]line)\((?:\w+ ?= ?)?-?\d`)
	// laysOut is an argument that places or styles a mark.
	laysOut = lazyregexp.New(`(?i)\b(?:left|right|top|bottom|alpha|width|height|size|cex|pad|[hw]space|lwd?|linewidth|[hv]just|fontsize|figsize|anchor|bbox_to_anchor|rect|mar|opacity|scale|shrink|fraction)\w*\s*[=:]\s*(?:c?[(\[][-\d., ]*)?-?$|(?:\b(?:rgba?|hsv|hcl)|color ?= ?)\([\d., ]*$|intercept ?= ?\d+ ?[-+] ?$`)
)

// measuredIn lists the numbers of a line that look measured, or that the code gives as such. A simulation without data chooses its own.
func (t *typing) measuredIn(s statement) []numeral.Numeral {
	numbers, name := numeral.In(s.code), ""
	if given := givesValue().FindStringSubmatch(severalNames().ReplaceAllString(s.code, "$1 =")); given != nil && isOnlyValues(severalNames().ReplaceAllString(s.code, "")) {
		name = given[1]
	}
	isSaid, isListed, isSimulated := t.isSaidFound(s, name, numbers), t.isListOfFindings(s, name, numbers), len(t.read) == 0 && s.origin != experiment.Own
	return slices.DeleteFunc(numbers, func(n numeral.Numeral) bool {
		before := s.code[:n.Start]
		switch {
		case laysOut().MatchString(before), t.saidOf(n.Text) == experiment.Outside && n.Digits() > 1, isYear(n), betweenYears().MatchString(n.Text) && drawsLine().MatchString(s.code):
			return true
		case name != "" && len(numbers) == 1 && t.isComputedIdly(s.script, name):
			return false
		case s.isFallback && n.Value != 0 && standsIn().MatchString(before), !isSimulated && isRowOfAnswers().MatchString(n.Text):
			return false
		case statesFreedom().MatchString(before) && strings.HasPrefix(s.code[n.End:], ")") && n.Value > 2:
			return len(t.read) == 0
		case n.IsOdd():
			return isSimulated && !statesFinding().MatchString(before) || n.Digits() > 2 && t.facts.all.Give(n)
		case statesFinding().MatchString(before) || countsInLabel(before, s.code[n.End:]):
			// A number that the code also computes with is a setting that labels its own curve.
			labelsSetting := (n.Value < 10 || !n.IsWhole()) && experiment.HoldsWord(withoutTexts(t.commit.Text(s.script)), n.Text)
			return n.IsConventional() || t.isSizeOf(n, before) || labelsSetting || len(t.read) == 0
		case len(t.read) > 0 && endsLabels(s.code, n) && (!t.isSizeOfAll(n) || dropsRows().MatchString(t.code)):
			return false
		case len(t.read) > 0 && looksCounted(n, s.code, name):
			return t.facts.all.Has(n) && !t.hasGaps
		case t.isOldCountOf(name, n.Value), len(numbers) == 1 && t.isOldLevelOf(name, n), dividesSum().MatchString(before) && t.isAboutGroupSize(n.Value),
			len(numbers) == 1 && len(t.read) > 0 && t.countsInText(s.script, name) && !t.isSizeOfAll(n):
			return false
		case totalName().MatchString(name), dividesShare().MatchString(before) && !strings.HasSuffix(before, "round / "):
			return !t.isAboutLength(n.Value) && !t.isAboutGroupSize(n.Value) || t.facts.byWord["total"].Has(n) || experiment.IsSimulation(t.commit.Text(s.script))
		}
		return !isListed && (!isSaid || n.Value == 0 || n.IsConventional() || isSimulated || t.facts.gives(n, wordsOf(name)))
	})
}

var (
	// severalNames starts a line of Python that gives values to more than one.
	severalNames   = lazyregexp.New(`^\s*(\w+)(?:, ?\w+)+ =`)
	isoDay         = lazyregexp.New(`\b\d{4}-\d\d-\d\d\b`)
	betweenYears   = lazyregexp.New(`^(?:19|20)\d\d\.5$`)
	isRowOfAnswers = lazyregexp.New(`^(?:[0-7]{16,}|\d{24,})$`)
	// divides is code up to a divisor, and not up to a part of a date or a path.
	divides = lazyregexp.New(`(?:(?:^|[^\w/"'])[A-Za-z_]\w*|[)\]]) ?/ ?$`)
)

// isSaidFound reports whether a line's comment, its label or the name of its variable gives its numbers as computed.
func (t *typing) isSaidFound(s statement, name string, numbers []numeral.Numeral) bool {
	return s.origin == experiment.Own && (isOnlyValues(s.code) || len(numbers) == 1 && numbers[0].Digits() > 1 || len(t.groupsIn(s.code)) > 1) || foundName().MatchString(name) ||
		s.isFromResult && len(numbers) == 1 && numbers[0].Value != 1 ||
		drawsFit().MatchString(s.code) || drawsLine().MatchString(s.code) && summaryName().MatchString(s.code) ||
		summaryName().MatchString(name) && !experiment.IsSimulation(t.commit.Text(s.script))
}

// idleCode is a chunk that is not run, a block under a false condition, or a comment.
var idleCode = lazyregexp.New("(?ms)^```+ *\\{[^\n]*eval ?= ?F.*?^```|^#\\| eval: false.*?^```|^if ?\\(? ?(?:FALSE|False|0) ?\\)? ?[:{]\n(?:[ \t][^\n]*\n)+|^\\s*#[^\n]*")

// isComputedIdly reports whether a script works a variable out only in code that does not run.
func (t *typing) isComputedIdly(script, variable string) bool {
	computes := regexp.MustCompile(`(?m)^[\s#]*` + regexp.QuoteMeta(variable) + ` *(?:<-|=) *[\w.$]*\w\(.*[A-Za-z]`)
	code := t.commit.Text(script)
	return slices.ContainsFunc(idleCode().FindAllString(code, -1), computes.MatchString) && !computes.MatchString(idleCode().ReplaceAllString(code, ""))
}

// isListOfFindings reports whether all the numbers of a line are suspect, however round.
func (t *typing) isListOfFindings(s statement, name string, numbers []numeral.Numeral) bool {
	isUnround := func(n numeral.Numeral) bool { return n.IsWhole() && isUnroundCount(int(n.Value)) }
	// The codes of a recoding are in order, whatever their labels hold.
	bare := slices.DeleteFunc(slices.Clone(numbers), func(n numeral.Numeral) bool {
		return isInText(s.code[:n.Start]) && hasUnit().MatchString(s.code[n.End:])
	})
	isPicked := name != "" && !isoDay().MatchString(s.code) && (looksPicked(name, bare) || severalNames().MatchString(s.code) && slices.ContainsFunc(numbers, isUnround))
	return len(numbers) > 2 && isOnlyValues(s.code) && t.drawsWithoutData(s.script) || t.isOldTally(s) || t.listsTally(s) ||
		len(t.read) > 0 && (isPicked || drawsBars().MatchString(s.code) || listsCounts(s.code))
}

// looksCounted reports whether a whole number is one that nobody would pick. A divisor needs only two digits for that.
func looksCounted(n numeral.Numeral, code, name string) bool {
	before := code[:n.Start]
	if n.IsWhole() && n.Value < 100 && isUnroundCount(int(n.Value)) && divides().MatchString(before) {
		return true
	}
	return isOddWhole(n) && !isSetting().MatchString(code) && !isArbitrary().MatchString(code) && !totalName().MatchString(name) && !isInText(before)
}

// isUnroundCount leaves out the weeks of a year, and what is a multiple of five, eight or twelve.
func isUnroundCount(count int) bool {
	return count > 10 && count%5 != 0 && count%8 != 0 && count%12 != 0 && count != 52
}

var (
	opensLabel = lazyregexp.New(`["'][^"'\n]*[\pL\d](?: |\\n)\($`)
	// countedThings follows a number that is a share, or the size of a group.
	countedThings = lazyregexp.New(`(?i)^%\)|^ (?:mice|rats|fish|birds|animals|people|children|women|men|participants|subjects|patients|respondents|cases|samples|plots|sites|cells|plants|trials|runs|obs\w*)\)`)
)

// countsInLabel knows the number in a label such as "Chow (24 mice)".
func countsInLabel(before, after string) bool {
	return opensLabel().MatchString(before) && countedThings().MatchString(after)
}

var labelWithNumber = lazyregexp.New(`\pL(?: |\\n)\((\d+)\)["']`)

// endsLabels reports whether a number ends one of several labels such as "Saline (8)". Numbers that rise are doses or the like.
func endsLabels(code string, n numeral.Numeral) bool {
	var values []float64
	isOwn := false
	for _, at := range labelWithNumber().FindAllStringSubmatchIndex(code, -1) {
		values, isOwn = append(values, valueOf(code[at[2]:at[3]])), isOwn || at[2] == n.Start
	}
	return isOwn && len(values) > 1 && (!slices.IsSorted(values) || values[0] == values[1])
}

// countsInText reports whether a script writes a variable into a text as a count, as in f"({PER_GROUP} mice)" and paste("n =", size).
func (t *typing) countsInText(script, variable string) bool {
	code := t.commit.Text(script)
	if variable == "" || experiment.IsSimulation(code) {
		return false
	}
	return slices.ContainsFunc(regexp.MustCompile(`(\b[Nn] ?= ?(?:["'], *)?)?[{$]*\b`+regexp.QuoteMeta(variable)+`\b(?:\}|, *["'])?( \pL+)?`).FindAllStringSubmatchIndex(code, shortTable), func(at []int) bool {
		isInQuotes := isInText(code[strings.LastIndexByte(code[:at[0]], '\n')+1 : at[0]])
		return at[2] >= 0 && isInQuotes || at[4] >= 0 && countedThings().MatchString(code[at[4]:at[5]]+")") && strings.ContainsAny(code[at[0]:at[4]], `{$"'`)
	})
}

// isSizeOfAll reports whether a number is the length of the data, the count of a column's values, or the size of each of its groups.
func (t *typing) isSizeOfAll(n numeral.Numeral) bool {
	return t.facts.byWord["total"].Has(n) || slices.ContainsFunc(t.tables, func(data *table) bool {
		for at := range data.Rows[0] {
			cells := data.column(at)
			if kinds := countDistinct(cells); float64(kinds) == n.Value || float64(kinds)*n.Value == float64(len(cells)) && float64(countOfMiddle(cells)) == n.Value {
				return true
			}
		}
		return false
	})
}

// isPlain is a variable for a size, a place or an order.
var isPlain = lazyregexp.New(`(?i)size|width|height|margin|mar$|pos|layout|lim|col|pch|lty|mark|index|idx|item|rever|order|days|month|code|shape|ratio|start|init|guess|[px]0`)

// looksPicked reports whether a variable gets what a person may have read off an output: numbers that do not rise as a grid of settings does, or one of two digits that is not round.
func looksPicked(name string, numbers []numeral.Numeral) bool {
	if len(numbers) == 0 || isPlain().MatchString(name) || isArbitrary().MatchString(name) {
		return false
	}
	if n := numbers[0]; len(numbers) == 1 {
		whole := int(n.Value)
		return n.IsWhole() && whole > 21 && whole < 99 && whole%5 != 0 && (whole%4 != 0 && whole != 42 && whole != 31 || cutName().MatchString(name))
	}
	return len(numbers) > 2 && !isSetting().MatchString(name) && !slices.IsSortedFunc(numbers, func(a, b numeral.Numeral) int { return cmp.Compare(a.Readings()[0], b.Readings()[0]) })
}

var typedList = lazyregexp.New(`(?:[ (,=]\[|\bc\()[\d, \[\]]+[\])]| (?:\d+  +){2,}\d+"`)

// listsCounts reports whether a line hands on three or more whole numbers that are in no order, and not all small or round.
func listsCounts(code string) bool {
	return !isArbitrary().MatchString(code) && slices.ContainsFunc(typedList().FindAllStringIndex(code, -1), func(at []int) bool {
		numbers, before := numeral.In(code[at[0]:at[1]]), code[:at[0]+1]
		isCount := func(n numeral.Numeral) bool { return n.Value > 12 && int(n.Value)%5 != 0 && !isYear(n) }
		isIndex := strings.Count(before, "[") > strings.Count(before, "]")
		return len(numbers) > 2 && !isIndex && looksPicked(before[strings.LastIndexAny(before, "(,")+1:], numbers) && slices.ContainsFunc(numbers, isCount)
	})
}

var cutName = lazyregexp.New(`(?i)cut|thr|split`)

// isOddWhole reports whether a whole number has three digits or more that nobody would pick.
func isOddWhole(n numeral.Numeral) bool {
	const inOrder = "0123456789876543210"
	whole := int64(n.Value)
	isPicked := whole%5 == 0 || whole&(whole-1) == 0 || whole%12 == 0 || whole%100 == 1 || whole%100 == 99 || strings.Contains(inOrder, n.Text) || whole == 366
	return n.IsWhole() && n.Digits() > 2 && n.Digits() < 7 && !isPicked
}

// isArbitrary is code whose numbers measure nothing, such as a seed or a colour.
var isArbitrary = lazyregexp.New(`(?i)seed|random|rng|rgb|colou?r|palette|subplot|chmod|umask|sleep|%%|\bmod\b|status|port`)

func isInText(before string) bool {
	return strings.Count(before, `"`)%2 == 1 || strings.Count(before, `'`)%2 == 1
}

// isSizeOf reports whether a number is the size of the group that is named before it, or else of the data, where the code keeps all their rows.
func (t *typing) isSizeOf(n numeral.Numeral, before string) bool {
	labels := t.groupsIn(before)
	if len(labels) == 0 {
		labels = []string{"total"}
	}
	labels = labels[len(labels)-1:]
	return t.facts.gives(n, labels) && !t.hasGaps && !dropsRows().MatchString(t.code)
}

// isAboutLength reports whether a number is so near the length of the data, in rows or in words, that it may once have been that.
func (t *typing) isAboutLength(number float64) bool {
	isNear := func(length int) bool { return 2*number > float64(length) && 2*number < 3*float64(length) }
	return slices.ContainsFunc(t.tables, func(data *table) bool { return isNear(data.length) }) || slices.ContainsFunc(t.largest, func(name string) bool {
		words := len(strings.Fields(t.commit.Text(name)))
		return isProse(t.commit.Text(name)) && isNear(words) && float64(words) != number
	})
}

// isOldCountOf reports whether a variable such as n_tasks is near the number of values in the column task, and is not that.
func (t *typing) isOldCountOf(name string, number float64) bool {
	things, isPlural := strings.CutSuffix(strings.TrimPrefix(strings.TrimPrefix(strings.ToLower(name), "num_"), "n_"), "s")
	return isPlural && slices.ContainsFunc(t.tables, func(data *table) bool {
		at := slices.Index(data.Header, things)
		if at < 0 || !data.isWhole() {
			return false
		}
		count := float64(countDistinct(data.column(at)))
		return number != count && 4*math.Abs(number-count) < count
	})
}

// isOldLevelOf reports whether a variable is named for a group of the data, and is near that one's mean in a column and not it.
func (t *typing) isOldLevelOf(name string, n numeral.Numeral) bool {
	const apart = 1.7
	return name != "" && slices.ContainsFunc(t.tables, func(data *table) bool {
		var centres []float64
		for by := range data.Rows[0] {
			groups := strings.Split(strings.ToLower(strings.Join(data.column(by), "\n")), "\n")
			if !slices.Contains(groups, strings.ToLower(name)) || 2*countDistinct(groups) > len(groups) {
				continue
			}
			centres = append(centres, slices.Concat(data.centresOf(data.numbers(), groups, []string{strings.ToLower(name)})...)...)
		}
		return !slices.ContainsFunc(centres, n.Rounds) && slices.ContainsFunc(centres, func(centre float64) bool { return math.Abs(math.Log(n.Value/centre)) < math.Log(apart) })
	})
}

// isAboutGroupSize is isAboutLength for the groups of a column, if they are all of one size.
func (t *typing) isAboutGroupSize(number float64) bool {
	return slices.ContainsFunc(t.tables, func(data *table) bool {
		return data.isWhole() && slices.ContainsFunc(data.Groupings(), func(sizes map[string]int) bool {
			all := slices.Compact(slices.Sorted(maps.Values(sizes)))
			return len(all) == 1 && number != float64(all[0]) && 4*math.Abs(number-float64(all[0])) < float64(all[0])
		})
	})
}

var listOfCounts = lazyregexp.New(`(?:\[|\bc\()((?:\d+, ?){2,}\d+)[\])]`)

// listsTally reports whether a line has a list that may be an old tally of the data.
func (t *typing) listsTally(s statement) bool {
	return !isSetting().MatchString(s.code) && !isArbitrary().MatchString(s.code) && slices.ContainsFunc(listOfCounts().FindAllStringSubmatch(s.code, -1), func(list []string) bool {
		return t.mayBeTally(numeral.In(list[1]))
	})
}

// drawsWithoutData reports whether a script is behind a figure that no change to the data moved.
func (t *typing) drawsWithoutData(script string) bool {
	return len(t.read) > 0 && slices.ContainsFunc(t.question.Watched, func(w experiment.Watched) bool {
		moved, isKnown := t.movement.Moved[w.Name]
		return experiment.KindOf(w.Name) == experiment.Figure && !moved && (isKnown || !t.question.IsReached(w)) && slices.Contains(t.question.SourcesOf(w), script)
	})
}
