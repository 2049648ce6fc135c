package audit

import (
	"slices"
	"strings"

	"github.com/recheck/recheck/internal/experiment"
	"github.com/recheck/recheck/internal/text/lazyregexp"
	"github.com/recheck/recheck/internal/text/numeral"
)

// This file reads what the authors say of a variable that gets a typed value. One that they give by the data is no setting.

// isLeftToData goes by the comment on that line, and by whatever else names the variable.
func (a *Audit) isLeftToData(script, comment, variable, value string) bool {
	return a.isSaidWinner(value) || slices.ContainsFunc(append(a.remarksOn(variable, script), comment), func(said string) bool {
		return a.picksByData(said, value) || a.sumsUpData(strings.ToLower(said), value)
	})
}

var (
	// ofSomething is a statistic and then what it is of, and byNoun the other way round.
	ofSomething = lazyregexp.New(`\b(?:(?:mean|average|median|sd|standard deviation|number|sum|total|range) of (?:the |all |our )?|(?:largest|smallest|highest|lowest|latest|earliest) (?:observed )?)(\w+)`)
	byNoun      = lazyregexp.New(`\b(\w+)(?:'s|')? (?:mean|average|median|sd|size|total|maximum|minimum)\b`)
	isAnyData   = lazyregexp.New(`^(?:sample|data|group|value|observed|overall|grand|pooled)$`)
	setsLimit   = lazyregexp.New(`\b(?:min(?:imum|imal)?|max(?:imum|imal)?) \w|\bat (?:least|most)\b|\b(?:allowed|accepted|kept|keep|shown?|plot\w*|target|planned)\b`)
)

// sumsUpData reports whether a remark in lower case gives a number as a statistic of the data, and neither they nor the run have it under that name.
func (a *Audit) sumsUpData(remark, value string) bool {
	numbers := numeral.In(value)
	if len(numbers) != 1 || len(a.read) == 0 || setsLimit().MatchString(remark) || experiment.IsCited(remark) || valuesIn(remark).Has(numbers[0]) {
		return false
	}
	return slices.ContainsFunc(slices.Concat(ofSomething().FindAllStringSubmatch(remark, -1), byNoun().FindAllStringSubmatch(remark, -1)), func(found []string) bool {
		names := []string{found[1], strings.TrimSuffix(found[1], "s")}
		if isAnyData().MatchString(names[1]) || isAnyData().MatchString(names[0]) {
			return numbers[0].Digits() < 2 || !a.facts.all.Give(numbers[0])
		}
		return slices.ContainsFunc(names, func(name string) bool { return a.isLabel(name) || a.columns[name] }) && !a.facts.gives(numbers[0], names) && !a.made.gives(numbers[0], names)
	})
}

// remarksOn lists the comments of a script and the sentences of the READMEs that name a variable.
func (a *Audit) remarksOn(variable, script string) []string {
	return slices.DeleteFunc(slices.Concat(a.remarksOf(script), a.commit.Sentences()), func(said string) bool {
		// A sentence may speak of LIMIT as of the limit.
		return !experiment.HoldsWord(said, variable) && (len(variable) < 3 || !experiment.HoldsWord(strings.ToLower(said), "the "+strings.ToLower(variable)+" is"))
	})
}

var ofWhich = lazyregexp.New(`(?i)\b(\w+)\W? (?:where|when|with|whose|that|(?:at|in|on|by|after) which)\b(.*)`)

// picksByData reports whether a remark gives a value as one of a column at which another does something, as in "the epoch where val_loss bottoms out".
func (a *Audit) picksByData(remark, value string) bool {
	said := ofWhich().FindStringSubmatch(strings.ToLower(remark))
	return said != nil && slices.ContainsFunc(a.tables, func(data *table) bool {
		at := slices.Index(data.Header, said[1])
		isOther := func(heading string) bool {
			return heading != said[1] && len(heading) > 1 && experiment.HoldsWord(said[2], heading)
		}
		return at >= 0 && slices.Contains(data.column(at), strings.Trim(value, `"', L`)) && slices.ContainsFunc(data.Header, isOther)
	})
}

var byExtreme = lazyregexp.New(`(?i)\b(?:best|worst|most|least|fewest|(?:high|low|larg|small|bigg|long|short|old|young|earli|lat|strong|weak|fast|slow)est)\b`)

// isSaidWinner reports whether a value is one label of a column, and a README goes by the member of that column which is at some end.
func (a *Audit) isSaidWinner(value string) bool {
	label := strings.Trim(value, `"', `)
	return word().MatchString(label) && slices.ContainsFunc(a.commit.Sentences(), func(sentence string) bool {
		said := picksMember().FindStringSubmatch(strings.ToLower(sentence))
		return said != nil && byExtreme().MatchString(said[0]) && slices.ContainsFunc(a.tables, func(data *table) bool {
			at := slices.Index(data.Header, said[1]+said[2])
			return at >= 0 && slices.Contains(data.column(at), label)
		})
	})
}

var picksMember = lazyregexp.New(`\b(?:to|against|with|for|of|is|by|from) the (?:(\w+) (?:that|which|with|whose|where) .*|(?:\w+est|best|worst|most \w+|least \w+)(?:-\w+)? (\w+))`)
