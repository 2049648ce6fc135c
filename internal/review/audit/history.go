package audit

import (
	"cmp"
	"context"
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/recheck/recheck/internal/experiment"
	"github.com/recheck/recheck/internal/text/excerpt"
	"github.com/recheck/recheck/internal/text/lazyregexp"
	"github.com/recheck/recheck/internal/text/numeral"
)

// This file goes by the history, whatever anything is called. What was made by hand goes stale when the data or the code change:
// it is then older than what it may follow from, or true of an earlier result and not of the present one.

// An Earlier is the repository as it was before a commit that changed its data or its results.
type Earlier struct {
	Commit string
	// Files has those that have changed since.
	Files map[string]EarlierFile
}

// An EarlierFile has a Text only if it is a short text among the data or the results.
type EarlierFile struct {
	WasThere bool
	Text     string
}

// Sources lists the data and the results, whose earlier forms count.
func (a *Audit) Sources() []string {
	names := slices.Concat(a.read, a.largest)
	for _, e := range a.account.Expected {
		names = append(names, e.Name)
	}
	return names
}

// Outlived lists the files that a change to the data or the results has left behind.
func (a *Audit) Outlived(ctx context.Context, history []Earlier) (found []Unexplained) {
	passagesOf := onceEach(func(name string) []passage { return a.readPassages(ctx, name) })
	for _, then := range history {
		shifts, changed := a.shiftsSince(then), a.dataChangedSince(then)
		for _, name := range a.commit.Names {
			if file, differs := then.Files[name]; differs && !file.WasThere || ctx.Err() != nil || slices.ContainsFunc(found, func(u Unexplained) bool { return u.File == name }) {
				continue
			}
			why := cmp.Or(a.whyOlderInput(name, then, changed), a.whyOutlivedColumn(name, then))
			// A table of data that has changed is a part of that change.
			if _, differs := then.Files[name]; why == "" && shifts != nil && (!differs || a.account.Roles[name] != experiment.Data || a.commit.HoldsSettings(name)) {
				why = cmp.Or(a.whyOutlivedList(name, passagesOf(name), then, shifts), a.whyOutlivedNumber(name, then, shifts))
			}
			if why != "" {
				found = append(found, Unexplained{name, why})
			}
		}
	}
	return found
}

// dataChangedSince lists the data, read or not, that have other values than they had, or whose series has other members.
func (a *Audit) dataChangedSince(then Earlier) (changed []string) {
	for _, name := range slices.Sorted(maps.Keys(then.Files)) {
		file, largest := then.Files[name], a.ofSeries[experiment.ShapeOf(name)]
		isOlder := func(other string) bool {
			_, differs := then.Files[other]
			return !differs && experiment.ShapeOf(other) == experiment.ShapeOf(name)
		}
		switch {
		case largest == "" || a.run.Made(name) || slices.Contains(changed, largest):
		case file.WasThere && a.commit.Has(name):
			if file.Text == "" || hasOtherValues(file.Text, a.commit.Text(name)) {
				changed = append(changed, largest)
			}
		case slices.ContainsFunc(a.read, isOlder):
			changed = append(changed, largest)
		}
	}
	return changed
}

// hasOtherValues reports whether two texts differ in more than their layout, their comments, or the columns that only one has.
func hasOtherValues(old, text string) bool {
	was, is := &table{Grid: experiment.GridOf(old)}, &table{Grid: experiment.GridOf(text)}
	isSame := func(one, other string) bool { return strings.EqualFold(one, other) || valueOf(one) == valueOf(other) }
	if len(was.Header) > 1 && len(is.Header) > 1 && len(was.Header) != len(is.Header) {
		return slices.ContainsFunc(was.Header, func(heading string) bool {
			at := slices.Index(is.Header, heading)
			return at >= 0 && !slices.EqualFunc(was.column(slices.Index(was.Header, heading)), is.column(at), isSame)
		})
	}
	values := func(text string, t *table) []string {
		if text = strings.TrimSpace(experiment.WithoutComments(text)); len(t.Header) > 1 {
			_, text, _ = strings.Cut(text, "\n")
		}
		return tokensOf(text)
	}
	return !slices.EqualFunc(values(old, was), values(text, is), isSame)
}

// whyOlderInput tells of an input that stayed as it was while larger data changed, and that brings nothing which could not follow from those.
func (a *Audit) whyOlderInput(name string, then Earlier, changed []string) string {
	_, differs := then.Files[name]
	if differs || len(changed) == 0 || a.account.Roles[name] != experiment.Data || experiment.IsRaw(name) || isWordList().MatchString(name) || a.originOfFile(name) == experiment.Outside {
		return ""
	}
	if a.commit.HoldsSettings(name) && !isWithData().MatchString(name) || a.commit.IsTemplate(name) && a.tableOf(name) == nil {
		return ""
	}
	for _, data := range changed {
		t, theirs := a.tableOf(name), a.tableOf(data)
		isPeer := experiment.ShapeOf(name) == experiment.ShapeOf(data) || t != nil && theirs != nil && len(t.Header) > 1 && a.isLikeOthers(t, []*table{theirs})
		isPeer = isPeer || path.Dir(name) == path.Dir(data) && path.Ext(name) == path.Ext(data) && a.takesAllOf(name)
		isNews := t != nil && theirs != nil && len(t.Header) > 1 && (t.bringsWords(theirs) || t.bringsPlaces(theirs))
		if !isPeer && !isNews && (a.sizeOf(name) <= a.sizeOf(data) || t != nil && theirs != nil && t.length <= theirs.length || isSavedObject(name)) {
			return "the command reads " + name + ", which may follow from " + data + " and stayed as it was when that changed in commit " + then.Commit
		}
	}
	return ""
}

// takesAllOf reports whether the command listed a file's folder, and the code does not name the file.
func (a *Audit) takesAllOf(name string) bool {
	return slices.Contains(a.run.Files.Listed, path.Dir(name)) && !experiment.HoldsWord(a.code, strings.Split(path.Base(name), ".")[0])
}

// whyOutlivedColumn tells of a column that went wholly by the others of its table, and no longer does.
func (a *Audit) whyOutlivedColumn(name string, then Earlier) string {
	const leastRows, mostColumns = 12, 15
	if then.Files[name].Text == "" || a.account.Roles[name] != experiment.Data {
		return ""
	}
	was, is := newTable(name, then.Files[name].Text, experiment.Data), a.tableOf(name)
	if was == nil || is == nil || len(was.Rows) < leastRows || len(is.Header) > mostColumns || !slices.Equal(was.Header, is.Header) {
		return ""
	}
	for at, heading := range is.Header[:min(len(is.Header), len(is.Rows[0]), len(was.Rows[0]))] {
		isUsed := experiment.HoldsWord(a.liveCode, heading) || usesByPlace(a.liveCode, at)
		isKept := slices.Equal(was.column(at), is.column(at)[:min(len(is.Rows), len(was.Rows))])
		if at > 0 && isUsed && isKept && !setsColumn(a.liveCode, heading) && was.goesByOthers(at) && !is.goesByOthers(at) {
			return "the column " + heading + " of " + name + " went by the other columns until commit " + then.Commit + ", and no longer does"
		}
	}
	return ""
}

// goesByOthers reports whether a column is a cut of the measures in its table, or is in the order of one or of the difference or ratio of two.
func (t *table) goesByOthers(at int) bool {
	columns := t.numbers()
	for other, values := range columns {
		// An id or a date goes with any order in which the rows were written.
		if other == at || slices.IsSorted(values) {
			columns[other] = nil
		}
	}
	own := t.numbers()[at]
	if own == nil {
		return countDistinct(t.column(at)) > 1 && 3*countDistinct(t.column(at)) < len(t.Rows) && t.isCutFrom(columns, at)
	}
	return anyTerm(columns, func(values []float64) bool { return isMonotone(values, own) })
}

// whyOutlivedList tells of some names that a file sets apart, as a result or the data once did and no longer do.
func (a *Audit) whyOutlivedList(name string, passages []passage, then Earlier, shifts []shift) string {
	for _, p := range passages {
		for _, s := range shifts {
			keys := s.keysIn(p.lines)
			// Code names the rows that it prints, and a table that has all the rows singles out none.
			isPrinted := p.computes && len(keys) >= len(s.was.keys) && slices.ContainsFunc(wordsOf(strings.Join(keys, " ")), func(word string) bool { return !a.isLabel(word) && !a.columns[word] })
			if !isPrinted && s.hasUndone(keys) && (len(keys) > 1 || !p.computes && (p.isMarked || len(s.keysIn(p.among)) == 1)) {
				return name + " singles out " + excerpt.List(keys, 3) + ", as " + s.name + " did until commit " + then.Commit + " and no longer does"
			}
		}
	}
	return ""
}

// whyOutlivedNumber tells of a number in code or settings that a result or a summary of the data once had, and no longer has.
func (a *Audit) whyOutlivedNumber(name string, then Earlier, shifts []shift) string {
	role := a.account.Roles[name]
	isIdle := role == experiment.Other && a.commit.IsScript(name) && !a.isPutAside(name) && !isTrial().MatchString(name)
	if role != experiment.Code && !isIdle && (role != experiment.Data || !a.commit.HoldsSettings(name)) {
		return ""
	}
	for _, s := range a.statementsOf(name) {
		var variable []string
		if given := givesValue().FindStringSubmatch(s.code); given != nil && isOnlyValues(s.code) {
			variable = wordsOf(given[1])
		}
		for _, n := range numeral.In(s.code) {
			before := s.code[:n.Start]
			if isArbitrary().MatchString(s.code) || laysOut().MatchString(before) || slices.ContainsFunc(variable, isPlain().MatchString) || variable == nil && (!n.IsWhole() && !n.IsOdd() || isInText(before)) {
				continue
			}
			if at := slices.IndexFunc(shifts, func(one shift) bool { return one.hasLost(n, variable) }); at >= 0 {
				return name + " has " + n.Text + " in '" + excerpt.Start(strings.TrimSpace(s.code), 50) + "', a value that " + shifts[at].name + " gave until commit " + then.Commit + " and no longer gives"
			}
		}
	}
	return ""
}

// A passage is a part of a file that may be a list. In code that computes, one name alone is none.
type passage struct {
	lines []string
	// among has those that stand with them, and isMarked says that they alone have a tick or the like there.
	among              []string
	computes, isMarked bool
}

// readPassages returns those of a file that a person wrote: every line that is no sentence, the lines that stand together, and those among them that have one mark.
func (a *Audit) readPassages(ctx context.Context, name string) []passage {
	const longest = 64 << 10
	role, origin := a.account.Roles[name], a.originOfFile(name)
	isInput := role == experiment.Data && (a.commit.HoldsSettings(name) || a.isSmall(name) && (a.tableOf(name) == nil || len(a.tableOf(name).Groupings()) == 0 || a.tableOf(name).length <= shortTable))
	if role != experiment.Code && role != experiment.Other && !isInput || a.isPutAside(name) || isHistory().MatchString(name) || origin == experiment.Past {
		return nil
	}
	var lines []line
	switch {
	case hasSuffix(name, documents) || experiment.IsReadme(name):
		lines, _ = a.linesOf(ctx, name) // One that cannot be read is unexplained already.
	case origin == experiment.Outside && role != experiment.Code, a.sizeOf(name) > longest:
		return nil
	}
	if lines == nil || a.commit.IsScript(name) {
		// Values that follow each other are one list.
		block := 0
		for _, s := range a.statementsOf(name) {
			if !isOnlyValues(s.code) && a.commit.IsCode(name) {
				block++
			}
			lines = append(lines, line{text: s.code, heading: strconv.Itoa(block)})
		}
	}
	return a.passagesIn(lines, a.commit.IsScript(name))
}

func (a *Audit) passagesIn(lines []line, isCode bool) (passages []passage) {
	computes := func(text string) bool { return isCode && !isOnlyValues(text) && !givesWord().MatchString(text) }
	together := map[string][]string{}
	for _, l := range lines {
		if (!l.isSentence || l.isExhibit || a.isListed(l)) && !experiment.IsCited(l.text) {
			together[l.heading] = append(together[l.heading], l.text)
		}
	}
	for _, heading := range slices.Sorted(maps.Keys(together)) {
		among, marked := together[heading], map[string][]string{}
		add := func(lines []string, isMarked bool) {
			passages = append(passages, passage{lines, among, slices.ContainsFunc(lines, computes), isMarked})
		}
		for _, text := range among {
			add([]string{text}, isSymbol().MatchString(text) || isTicked().MatchString(text))
			for _, mark := range a.marksIn(text) {
				marked[mark] = append(marked[mark], text)
			}
		}
		for _, mark := range slices.Sorted(maps.Keys(marked)) {
			if len(marked[mark]) > 1 && len(marked[mark]) < len(among) {
				add(marked[mark], false)
			}
		}
		if len(among) > 1 {
			add(among, false)
		}
	}
	return passages
}

// givesWord is how a shell gives a variable a text.
var givesWord = lazyregexp.New(`^\s*(?:export )?\w+=[\w.-]+\s*$`)

// marksIn returns the cells of a row, and what is left of it without the data's labels and its numbers.
func (a *Audit) marksIn(text string) []string {
	rest := token().ReplaceAllStringFunc(text, func(one string) string {
		if words := wordsOf(one); words == nil || a.isLabel(words[0]) || a.columns[words[0]] {
			return ""
		}
		return one
	})
	return slices.Compact(slices.Sorted(slices.Values(append(strings.Split(text, " | "), rest))))
}
