package experiment

import (
	"bytes"
	"cmp"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/recheck/recheck/internal/format/ipynb"
	"github.com/recheck/recheck/internal/text/lazyregexp"
)

// This file finds the files that a command took as they are stored, and that are the repository's own earlier work.
// The search for products misses them, since the command does not make them anew: its step was left out, switched off, or failed.

// findSecondHand makes a result of each such file that the code would make. Where that is only likely, it leaves a doubt.
func (a *accountant) findSecondHand() {
	data := a.With(Data)
	a.unread = where(a.commit.Names, func(name string) bool {
		return a.Roles[name] == "" && !IsAside(name) && looksLikeData(a.commit, name) && (InDataFolder(name) || a.mentions.Names(name) && !a.mentions.Writes(name))
	})
	a.dataTables = sync.OnceValue(func() []string { return a.commit.TablesAmong(data) })
	a.allTables = sync.OnceValue(func() []string {
		untouched := where(a.commit.Names, func(name string) bool { return a.Roles[name] == "" && !IsAside(name) && !a.mentions.Writes(name) })
		return slices.Concat(a.dataTables(), a.commit.TablesAmong(untouched))
	})
	a.lackedKeys = sync.OnceValue(func() [][]string { return lacksKey().FindAllStringSubmatch(a.usage.Ran, mostTables) })
	a.settings = sync.OnceValue(func() string {
		return a.commit.TextOf(where(slices.Concat(data, a.With(Code)), a.commit.HoldsSettings))
	})
	a.idleTables = sync.OnceValue(a.findIdleTables)
	for _, name := range slices.Concat(data, a.With(Code)) {
		switch why := a.whySecondHand(name, data); {
		case why != "":
			a.expectUnmade(name, why)
		case a.Roles[name] == Data:
			a.doubt(name, cmp.Or(a.whyStoredTable(name), a.whyChangedInPlace(name), a.whyUnnamedOutput(name), a.whyUnusedSave(name), a.whyNamedElsewhere(name), a.whyNamedInSettings(name), a.whyOlderVersion(name), a.whyOlderOutput(name),
				a.whyEdited(name), a.whyNotRewritten(name), a.whyStoredSheet(name), a.whyStoredColumn(name), a.whyStoredKey(name)))
		case path.Ext(name) == ".sql":
			a.doubt(name, a.whyStoredTable(name))
		case a.commit.HoldsSettings(name):
			a.doubt(name, cmp.Or(a.whyNotRewritten(name), a.whyStoredKey(name)))
		}
	}
}

func (a *accountant) doubt(name, why string) {
	if why != "" {
		a.Doubts[name] = why
	}
}

func (a *accountant) whySecondHand(name string, data []string) string {
	if a.made[name] {
		return ""
	}
	if a.Roles[name] == Code {
		if a.isWritten(name) && (a.isPublishable(name) || a.commit.IsScript(name) && !ipynb.IsNotebook(name)) {
			return a.whyScriptMakes(name)
		}
		return ""
	}
	why := ""
	if a.isWritten(name) || a.writerOf(name) != anyCode && !a.madeNames[baseOf(name)] {
		why = a.whyScriptMakes(name)
	}
	if a.madeShapes[ShapeOf(name)] && a.mentions.Writes(name) {
		why = cmp.Or(why, "it is one of a series that the code writes, and the command only read the committed copy")
	}
	if a.isOldPrintout(name) && !InDataFolder(name) {
		why = cmp.Or(why, oldPrintout)
	}
	return cmp.Or(why, a.whyStoredCopy(name), a.whyAmongProducts(name, data), a.whyCommandMakes(name), a.whyCompiled(name), a.whyKeptAsResult(name, data))
}

var fetches = lazyregexp.New(`(?i)\b(?:https?|ftp|s3|gs)://|\b(?:download\.file|urlretrieve|requests\.get|wget|curl)\b`)

// Fetches reports whether code downloads anything.
func Fetches(code string) bool { return fetches().MatchString(code) }

// whyScriptMakes tells of a file that a script makes from other committed data, or by a simulation.
// One that a script fetches, or makes from data that are not in the repository, is rightly taken as given.
func (a *accountant) whyScriptMakes(name string) string {
	script := a.writerOf(name)
	text := WithoutComments(a.commit.Text(script))
	mentions := MentionsIn(text)
	if !mentions.Writes(name) { // The lines that make it were commented out.
		text, mentions = a.commit.Text(script), a.commit.mentionsIn(script)
	}
	isInput := func(other string) bool {
		return other != name && a.commit.MayBeData(other) && mentions.Names(other) && !mentions.Writes(other)
	}
	switch {
	case Fetches(WithoutComments(text)):
	case slices.ContainsFunc(a.commit.Names, isInput):
		return script + " makes it from the committed data, and the command only read the committed copy"
	case drawsRandom().MatchString(text) && !slices.ContainsFunc(mentions.read.sorted(), mentions.OnlyReads):
		return script + " makes it by a simulation, and the command only read the committed copy"
	}
	return ""
}

// whyStoredCopy tells of a file that the command read, while it made another of that name with other content, and not from it.
func (a *accountant) whyStoredCopy(name string) string {
	if a.usage.Run == nil || !a.madeNames[baseOf(name)] {
		return ""
	}
	for _, made := range a.usage.Made {
		if baseOf(made) != baseOf(name) || ShapeOf(made) == ShapeOf(name) {
			continue
		}
		// An output may share a file's name by chance, but not its layout too.
		if layout := layoutOf(name, a.commit.Path(name)); layout != layoutOf(made, a.usage.Run.Outputs[made].Path()) || layout == "" && a.commit.Has(made) {
			continue
		}
		ancestry, traced := a.usage.Run.Lineage().Of(made)
		isNamesake := func(other string) bool { return baseOf(other) == baseOf(name) }
		if traced && !slices.ContainsFunc(ancestry.Stored, isNamesake) && a.commit.Text(name) != string(StartOf(a.usage.Run.Outputs[made].Path(), 1<<20)) {
			return "the command reads it, though it makes " + made + " with other content"
		}
	}
	return ""
}

// whyAmongProducts tells of a file that the command read along with several of its kind which it made, and of which none of their data is.
// A kind is a suffix, in one folder or anywhere.
func (a *accountant) whyAmongProducts(name string, data []string) string {
	if a.usage.Run == nil {
		return ""
	}
	for _, anywhere := range []bool{false, true} {
		isOfKind := func(other string) bool {
			return path.Ext(other) == path.Ext(name) && (anywhere || path.Dir(other) == path.Dir(name))
		}
		products := where(a.usage.Consumed, func(other string) bool { return a.made[other] && isOfKind(other) })
		isFromKind := func(product string) bool {
			ancestry, traced := a.usage.Run.Lineage().Of(product)
			return !traced || slices.ContainsFunc(ancestry.Stored, func(other string) bool { return a.Roles[other] == Data && isOfKind(other) })
		}
		if len(products) > max(1, len(where(data, isOfKind))) && !slices.ContainsFunc(products, isFromKind) && !rawName().MatchString(name) {
			return "the command makes the others of its kind, such as " + products[0] + ", and only read the committed copy of this one"
		}
	}
	return ""
}

// whyCommandMakes tells of a command line, in a README, some notes or a shell's script, that leads from other data to a file, and that did not do its work.
func (a *accountant) whyCommandMakes(name string) string {
	for _, source := range a.commandSources() {
		for line := range strings.Lines(strings.ReplaceAll(a.commit.Text(source), "\\\n", " ")) {
			if strings.Contains(line, path.Base(name)) && !Fetches(line) && a.leadsTo(line, name) {
				return "a command in " + source + " makes it from the committed data, and only the committed copy was read"
			}
		}
	}
	return ""
}

var notesName = lazyregexp.New(`(?:notes?|howto|protocol|workflow|steps|commands)\.(?:md|txt)$`)

func (a *accountant) commandSources() []string {
	if a.withCommands == nil {
		a.withCommands = append([]string{}, where(a.commit.Names, func(name string) bool {
			base := baseOf(name)
			return !IsAside(name) && (IsReadme(name) || notesName().MatchString(base) || base == "makefile" || slices.Contains([]string{".sh", ".bash", ".mk"}, path.Ext(base)))
		})...)
	}
	return a.withCommands
}

// leadsTo reports whether a line starts a script or a program that did not run to its end, on other data and then on a file.
func (a *accountant) leadsTo(line, name string) bool {
	var inputs []string
	isIdle, hasFailed, last := false, false, ""
	for _, word := range strings.FieldsFunc(line, func(r rune) bool { return strings.ContainsRune(" \t\r\n`\"'=<>;|&()", r) }) {
		hasFailed = hasFailed || a.unfinished()[word]
		switch named := a.commit.EndingIn(strings.TrimLeft(word, "./")); {
		case len(named) != 1:
		case a.commit.IsScript(named[0]):
			mentions := a.commit.mentionsIn(named[0])
			isIdle, inputs = isIdle || a.Roles[named[0]] == "", append(inputs, where(a.unread, mentions.Names)...)
		case a.commit.MayBeData(named[0]):
			inputs, last = append(inputs, named[0]), named[0]
		}
	}
	inputs = without(inputs, []string{name})
	// The line may write a namesake in another folder.
	isOutput := MentionsIn(line).Writes(name) && (baseOf(last) != baseOf(name) || last == name)
	hasUnread := slices.ContainsFunc(inputs, func(input string) bool { return a.Roles[input] == "" })
	return len(inputs) > 0 && (isOutput || last == name && (hasFailed || isIdle && hasUnread))
}

// whyCompiled tells of a committed program that the command ran, though its source is there.
func (a *accountant) whyCompiled(name string) string {
	if !bytes.Equal(StartOf(a.commit.Path(name), 4), []byte(programMagic)) {
		return ""
	}
	for _, source := range a.commit.Names {
		if KindOf(source) == Source && a.Roles[source] == "" && path.Base(stemOf(source)) == path.Base(stemOf(name)) {
			return "it is compiled from " + source + ", and the command only ran the committed copy"
		}
	}
	return ""
}

// inScratchFolder is a file in a folder that is named for what a run leaves on its way.
var inScratchFolder = lazyregexp.New(`(?i)(?:^|/)(?:build|te?mp|work|cache|interim|intermediates?)/`)

// InResultFolder reports whether a file lies in a folder that is named for results, and not for data.
func InResultFolder(name string) bool {
	return inResultFolder().MatchString(name) && !InDataFolder(name)
}

// whyKeptAsResult tells of a table that the authors keep with their results or their scratch files, in a repository that has its data elsewhere.
func (a *accountant) whyKeptAsResult(name string, data []string) string {
	isKept := func(name string) bool {
		return InResultFolder(name) || inScratchFolder().MatchString(name)
	}
	isElsewhere := func(other string) bool { return KindOf(other) == Table && !isKept(other) }
	if KindOf(name) != Table || !isKept(name) || a.writerOf(name) != anyCode || a.commit.isFromOutside(name) || !slices.ContainsFunc(slices.Concat(data, a.unread), isElsewhere) {
		return ""
	}
	return "it is kept as a result, and the command only read the committed copy"
}
