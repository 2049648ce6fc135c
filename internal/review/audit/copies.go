package audit

import (
	"bytes"
	"context"
	"maps"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/recheck/recheck/internal/experiment"
	"github.com/recheck/recheck/internal/manuscript"
	"github.com/recheck/recheck/internal/text/numeral"
)

// This file tells whether an untouched file is only an output or an input over again.

// isCopy reports whether some content is that of a file which the run made or read, other than one that is named.
func (a *Audit) isCopy(content []byte, name string) bool {
	holds := func(file string) bool {
		info, err := os.Stat(file)
		return err == nil && min(info.Size(), mostRead) == int64(len(content)) && bytes.Equal(content, experiment.StartOf(file, mostRead))
	}
	for _, e := range a.account.Expected {
		if holds(a.commit.Path(e.Name)) {
			return true
		}
	}
	return slices.ContainsFunc(slices.Collect(maps.Values(a.run.Outputs)), func(v experiment.Version) bool { return holds(v.Path()) }) ||
		slices.ContainsFunc(a.read, func(input string) bool { return input != name && holds(a.commit.Path(input)) })
}

// isCurrent reports whether a text is an output or a table of data over again, whatever is wrapped around it and however it rounds.
func (a *Audit) isCurrent(text string) bool {
	const longest = 64 << 10
	tokens := tokensOf(text[:min(len(text), longest)])
	isSame := func(other string) bool {
		theirs := tokensOf(other[:min(len(other), longest)])
		isWrapped := len(theirs) > 1 && len(numeral.In(text)) == len(numeral.In(other)) && len(tokens) <= len(theirs)+4 && holdsRun(tokens, theirs)
		return isWrapped || len(tokens) == len(theirs) && holdsRun(theirs, tokens)
	}
	return len(tokens) > 1 && holdsRun(tokensOf(a.run.Stdout), tokens) || slices.ContainsFunc(a.outputs, isSame) ||
		slices.ContainsFunc(a.tables, func(t *table) bool { return isSame(a.commit.Text(t.name)) })
}

// isLikeOutput reports whether most of a text's words are those of one output or stand in the code's quoted texts.
func (a *Audit) isLikeOutput(name string) bool {
	words := wordsOf(a.commit.Text(name))
	return len(words) > 0 && slices.ContainsFunc(a.outputs, func(output string) bool {
		theirs := wordsOf(output[:min(len(output), 32<<10)])
		others := slices.DeleteFunc(slices.Clone(words[:min(len(words), 500)]), func(word string) bool { return slices.Contains(theirs, word) })
		return 4*len(others) < min(len(words), 500) && len(theirs) < 3*len(words)
	})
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
