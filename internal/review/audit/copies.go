package audit

import (
	"cmp"
	"context"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/recheck/recheck/internal/experiment"
	"github.com/recheck/recheck/internal/manuscript"
	"github.com/recheck/recheck/internal/text/numeral"
)

// This file tells whether an untouched file is only an output or an input over again.

// sizes knows the files that the run made or read by their sizes.
type sizes struct {
	// bySize has their paths, and those of the published results.
	bySize map[int64][]string
	// largest lists the data that are no settings, read or not, from the largest down. Of each series it has the one that ofSeries gives.
	largest  []string
	ofSeries map[string]string
}

func (a *Audit) sizeOf(name string) int64 { return experiment.SizeOf(a.commit.Path(name)) }

func (a *Audit) readSizes() {
	const mostSeries = 100
	a.bySize = map[int64][]string{}
	add := func(file string) {
		size := min(experiment.SizeOf(file), mostRead)
		a.bySize[size] = append(a.bySize[size], file)
	}
	for _, e := range a.account.Expected {
		add(a.commit.Path(e.Name))
	}
	for _, v := range a.run.Outputs {
		add(v.Path())
	}
	for _, name := range a.read {
		add(a.commit.Path(name))
	}
	data, size := slices.DeleteFunc(slices.Clone(a.read), a.commit.HoldsSettings), map[string]int64{}
	for _, t := range a.unread {
		data = append(data, t.name)
	}
	for _, name := range data {
		size[name] = a.sizeOf(name)
	}
	slices.SortStableFunc(data, func(one, other string) int { return cmp.Compare(size[other], size[one]) })
	a.ofSeries = map[string]string{}
	for _, name := range data {
		if shape := experiment.ShapeOf(name); a.ofSeries[shape] == "" && len(a.ofSeries) < mostSeries {
			a.largest, a.ofSeries[shape] = append(a.largest, name), name
		}
	}
}

// isCopy reports whether some content is that of a file which the run made or read, other than one that is named.
func (a *Audit) isCopy(content []byte, name string) bool {
	const mostTried = 200
	files := a.bySize[int64(len(content))]
	return slices.ContainsFunc(files[:min(len(files), mostTried)], func(file string) bool {
		return file != a.commit.Path(name) && experiment.Holds(file, content, mostRead)
	})
}

func (a *Audit) isCopyFile(name string) bool {
	return len(a.bySize[min(a.sizeOf(name), mostRead)]) > 0 && a.isCopy(experiment.StartOf(a.commit.Path(name), mostRead), name)
}

// isCurrent reports whether a text is an output or a table of data over again, whatever is wrapped around it and however it rounds.
func (a *Audit) isCurrent(text string) bool {
	const longest = 64 << 10
	tokens := tokensOf(text[:min(len(text), longest)])
	isSame := func(other string) bool {
		if len(other) > 8*len(text)+200 || len(text) > 8*len(other)+200 {
			return false
		}
		theirs := tokensOf(other[:min(len(other), longest)])
		isWrapped := len(theirs) > 1 && len(numeral.In(text)) == len(numeral.In(other)) && len(tokens) <= len(theirs)+4 && holdsRun(tokens, theirs)
		return isWrapped || len(tokens) == len(theirs) && holdsRun(theirs, tokens)
	}
	return len(tokens) > 1 && holdsRun(tokensOf(a.run.Stdout), tokens) || slices.ContainsFunc(a.outputs, isSame) ||
		slices.ContainsFunc(a.tables, func(t *table) bool { return isSame(t.text) })
}

// isLikeOutput reports whether most of a text's words are those of one output.
func (a *Audit) isLikeOutput(name string) bool {
	words := wordsOf(a.commit.Text(name))
	return len(words) > 0 && slices.ContainsFunc(a.outputs, func(output string) bool {
		theirs := wordsOf(output[:min(len(output), 32<<10)])
		others := slices.DeleteFunc(slices.Clone(words[:min(len(words), 500)]), func(word string) bool { return slices.Contains(theirs, word) })
		return 4*len(others) < min(len(words), 500) && len(theirs) < 3*len(words)
	})
}

// readNew returns the first few outputs for which nothing committed stands, if they are short texts.
func (a *Audit) readNew() (texts []string) {
	const most, longest = 20, 64 << 10
	for _, name := range a.account.New[:min(len(a.account.New), most)] {
		texts = append(texts, experiment.AsText(experiment.StartOf(a.run.Outputs[name].Path(), longest)))
	}
	return texts
}

// whyEarlierOutput tells of a file that is taken for a record or is put aside, and that is all there is of something which the code writes.
func (a *Audit) whyEarlierOutput(name string) string {
	const longest = 64 << 10
	if a.sizeOf(name) > longest || a.run.Made(name) || experiment.IsLitter(name) || experiment.KindOf(name) != experiment.Log && !a.commit.IsPutAside(name) {
		return ""
	}
	text := a.commit.Text(name)
	if !slices.ContainsFunc(numeral.In(text), func(n numeral.Numeral) bool { return !n.IsWhole() && !a.made.all.Give(n) }) {
		return ""
	}
	isMade := func(e experiment.Expected) bool { return e.MadeAs != "" && path.Ext(e.Name) == path.Ext(name) }
	switch {
	case experiment.IsOtherVersion(text, a.newTexts()):
		return name + " has the lines of a new output with other numbers, and nothing else was published of that"
	case a.mentions().Writes(name) && !slices.ContainsFunc(a.account.Expected, isMade) && len(a.account.New) == 0:
		return "the code can write " + name + ", and the command does not"
	}
	return ""
}

// whyPassedOn tells of a short input beside other data, whose lines with numbers all stand in an output as they are.
func (a *Audit) whyPassedOn(name string) string {
	const fewLines = 5
	lines := strings.Split(strings.TrimSpace(a.commit.Text(name)), "\n")
	if len(lines) > fewLines || !a.isSmall(name) {
		return ""
	}
	lines = slices.DeleteFunc(lines, func(one string) bool { return len(numeral.In(one)) < 2 || isWordy(one) })
	holdsAll := func(output string) bool {
		return !slices.ContainsFunc(lines, func(one string) bool { return !strings.Contains("\n"+output+"\n", "\n"+one+"\n") })
	}
	if len(lines) > 0 && slices.ContainsFunc(a.outputs, holdsAll) {
		return "the command copies the numbers of " + name + " into its output, and does not compute them"
	}
	return ""
}

// whyPackedWork tells of an archive that the command reads, and that holds a file which the code can write.
func (a *Audit) whyPackedWork(name string) string {
	if !experiment.IsPacked(name) {
		return ""
	}
	for _, member := range slices.Sorted(maps.Keys(experiment.PayloadsOf(a.commit.Path(name)))) {
		if a.mentions().Writes(member) || strings.Contains(a.code, "> "+path.Dir(member)+"/$") {
			return "the command reads " + name + ", which holds " + member + ", and the code can write that"
		}
	}
	return ""
}

// whyArchive explains an archive by its members.
func (a *Audit) whyArchive(name string) string {
	members := experiment.PayloadsOf(a.commit.Path(name))
	for _, member := range slices.Sorted(maps.Keys(members)) {
		isOutput := slices.ContainsFunc(a.account.Expected, func(e experiment.Expected) bool { return strings.EqualFold(path.Base(e.Name), path.Base(member)) })
		kind := experiment.KindOf(member)
		if (isOutput || !isWithData().MatchString(name+"/"+member) && !experiment.IsRaw(name) && kind != experiment.Script && kind != experiment.Support) &&
			!experiment.IsLitter(member) && len(members[member]) > 0 && !a.isCopy(members[member], name) {
			return name + " holds " + member + ", which is no copy of what the command makes or reads"
		}
	}
	if len(members) == 0 && !isWithData().MatchString(name) && !experiment.IsRaw(name) {
		return "recheck cannot read " + name + ", which may hold results"
	}
	return ""
}

// givesValues reports whether the run gives every number of a workbook or an array, among them one that would not agree by chance.
func (a *Audit) givesValues(ctx context.Context, name string) bool {
	isBorne, isTelling := true, false
	source := manuscript.Source{Name: name, Version: experiment.Version{Name: name, Tree: a.commit.Top}}
	err := source.Values(ctx, func(_, text string) {
		for _, n := range numeral.In(text) {
			isBorne, isTelling = isBorne && a.made.all.Give(n), isTelling || n.IsOdd()
		}
	})
	return err == nil && isBorne && isTelling
}
