package experiment

import (
	"path"
	"slices"
	"strings"

	"github.com/recheck/recheck/internal/text/lazyregexp"
)

// This file finds the results that a command did not write. One that was not made is still a result.

// findUnmade looks at the files that have no role yet.
func (a *accountant) findUnmade() {
	folders, asked, ran := a.resultFolders(), setOf(a.usage.Asked...), MentionsIn(a.usage.Ran)
	// A document that is run also names the pictures that it only shows.
	programs := MentionsIn(a.commit.TextOf(where(a.scripts, func(name string) bool { return !isManuscript(name) })))
	strays := a.newStrays()
	for _, name := range a.commit.Names {
		why := ""
		switch folder := folders[path.Dir(name)]; {
		case a.Roles[name] != "" || cacheEntry().MatchString(name) || a.isDropped(name):
		case !a.isPublishable(name):
			why = strays.whyOfOtherKind(name)
		case a.isWritten(name):
			why = a.writerOf(name) + " names it as an output"
		case a.mentions.OnlyReads(name):
		case KindOf(name) == Support:
			why = strays.whyOfOtherKind(name)
		case KindOf(name) == Figure && programs.Names(name) && !a.madeNames[baseOf(name)]:
			why = "the code names it, and nothing reads it"
		case asked[name] && ran.Names(name) && !a.holdsData(path.Dir(name)) && (!InDataFolder(name) || a.mentions.Writes(name)):
			why = "the code asks whether it exists"
		case strays.isSpareCopy(name):
		case folder != nil && a.liesAmong(name, folder) && !a.commit.isFromOutside(name):
			why = "it lies beside the results, and nothing reads it"
		default:
			why = strays.why(name)
		}
		if why != "" {
			a.expectUnmade(name, why)
		}
	}
}

// pagesFigure is where knitr keeps the figures of a page.
var pagesFigure = lazyregexp.New(`^(.+)_files/figure-[^/]+/[^/]+$`)

// isDropped reports whether knitr once drew a figure for a page that the command makes, and that no longer shows it.
func (a *accountant) isDropped(name string) bool {
	found := pagesFigure().FindStringSubmatch(name)
	return found != nil && a.commit.Has(found[1]+".md") && a.made[found[1]+".md"] && a.commit.IncludedBy(name) == "" && len(a.commit.SentencesOn(name)) == 0
}

func (a *accountant) expectUnmade(name, why string) {
	a.Roles[name], a.Expected = Result, append(a.Expected, Expected{Name: name, Why: why})
}

// isWritten reports whether the code names a file as an output. If it made one of that name in another folder, the folder must be named too.
func (a *accountant) isWritten(name string) bool {
	isNamesake := func(made string) bool { return strings.EqualFold(lastTwo(made), lastTwo(name)) }
	return a.mentions.Writes(name) && (!a.madeNames[baseOf(name)] || a.mentions.writesInFolder(name) && !slices.ContainsFunc(a.usage.Made, isNamesake))
}

// isPublishable reports whether a file is of a kind that papers publish as a result.
func (a *accountant) isPublishable(name string) bool {
	switch kind := KindOf(name); {
	case IsLitter(name) || IsPlaceholder(name) || testFolder().MatchString(name) && a.commit.IsPutAside(name) || len(StartOf(a.commit.Path(name), 1)) == 0:
		return false
	case path.Ext(name) == ".pdf" && a.isTypeset(name):
		return false
	case path.Ext(name) == ".tex":
		text := a.commit.Text(name)
		return !strings.Contains(text, `\documentclass`) && !strings.Contains(text, `\section`) && (strings.Contains(text, "tabular") || a.mentions.Writes(name))
	default:
		return kind == Table || kind == Figure || kind == Document || (kind == Unknown || path.Ext(name) == ".md") && a.mentions.Writes(name)
	}
}

// isTypeset knows the paper itself, and its slides. Their numbers are traced, and no run needs to make them.
func (a *accountant) isTypeset(name string) bool {
	text := a.commit.Text(strings.TrimSuffix(name, ".pdf") + ".tex")
	return strings.Contains(text, `\documentclass`) && !strings.Contains(text, "{standalone}")
}

// anyCode stands for a script that cannot be named.
const anyCode = "the code"

// writerOf returns a script that names a file as an output. Each is read alone, since another may read by name what this one puts together.
func (a *accountant) writerOf(name string) string {
	for _, script := range a.scripts {
		if script != name && a.commit.mentionsIn(script).Writes(name) {
			return script
		}
	}
	return anyCode
}

var comment = lazyregexp.New(`(?m)^\s*(?:#|%|//).*$`)

// WithoutComments drops the lines of code that are comments.
func WithoutComments(code string) string { return comment().ReplaceAllString(code, "") }

// A resultFolder is one into which the command wrote.
type resultFolder struct {
	// suffixes and shapes are those of the results there.
	suffixes, shapes set
	// mixed says that it also holds code or data, so that not all else in it is likely to be a result.
	mixed bool
}

func (a *accountant) resultFolders() map[string]*resultFolder {
	folders := map[string]*resultFolder{}
	for _, name := range a.usage.Made {
		if IsLitter(name) || KindOf(name) == Log || a.Roles[name] == Record || a.consumed[name] && a.holdsData(path.Dir(name)) {
			continue
		}
		dir := path.Dir(name)
		if folders[dir] == nil {
			mixed := dir == "." || a.holdsData(dir) || slices.ContainsFunc(a.commit.inFolder[dir], a.commit.IsScript)
			folders[dir] = &resultFolder{suffixes: set{}, shapes: set{}, mixed: mixed}
		}
		folders[dir].suffixes.add(strings.ToLower(path.Ext(name)))
		folders[dir].shapes.add(ShapeOf(name))
	}
	return folders
}

func (a *accountant) holdsData(folder string) bool {
	holds, known := a.dataFolders[folder]
	if !known {
		holds = slices.ContainsFunc(a.commit.inFolder[folder], func(name string) bool { return a.Roles[name] == Data })
		a.dataFolders[folder] = holds
	}
	return holds
}

// liesAmong reports whether an untouched file counts as one of the results in its folder.
func (a *accountant) liesAmong(name string, folder *resultFolder) bool {
	stem := strings.TrimSuffix(baseOf(name), path.Ext(baseOf(name)))
	switch {
	case folder.shapes[ShapeOf(name)]:
		return true
	case KindOf(name) == Figure && a.commit.IncludedBy(name) != "" && !HoldsWord(strings.ToLower(a.commit.TextOf(a.scripts)), stem):
		return false // It is a photograph or a drawing.
	case describesData().MatchString(stem) && (folder.mixed || !fractional().MatchString(a.commit.Text(name))):
		return false
	case folder.mixed:
		return folder.suffixes[strings.ToLower(path.Ext(name))]
	}
	return KindOf(name) != Document || folder.suffixes[strings.ToLower(path.Ext(name))]
}

// describesData matches the names of the tables that people write to explain others.
var describesData = lazyregexp.New(`codebook|dictionary|metadata|^notes?$|^requirements|^manifest$|^todo$|^changelog$|^authors$`)

// DescribesData reports whether a file is named as one that explains others.
func DescribesData(name string) bool { return describesData().MatchString(stemOf(baseOf(name))) }

// UnreadData lists the committed files that look like data, and that have no part in the command.
func (a *Account) UnreadData(commit *Commit) []string {
	return where(a.With(Other), func(name string) bool { return looksLikeData(commit, name) })
}

func looksLikeData(commit *Commit, name string) bool {
	if KindOf(name) != Table || IsHidden(name) || IsPlaceholder(name) || testFolder().MatchString(name) || describesData().MatchString(baseOf(name)) {
		return false
	}
	// A text holds data if most of it is numbers.
	start := string(StartOf(commit.Path(name), 4<<10))
	digits := len(start) - len(strings.Map(func(r rune) rune {
		if r >= '0' && r <= '9' {
			return -1
		}
		return r
	}, start))
	return len(start) > 0 && (!strings.EqualFold(path.Ext(name), ".txt") && !strings.EqualFold(path.Ext(name), ".json") || 5*digits > len(start))
}
