package experiment

import (
	"path"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/recheck/recheck/internal/text/lazyregexp"
)

// This file pairs a published file with an output of another name.

const monthName = `(?:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|sep(?:tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)`

var (
	// dateInName is a date as programs write it in a name, with any time of day.
	dateInName = lazyregexp.New(`(?i)(?:(?:(?:mon|tues?|wed(?:nes)?|thu(?:rs)?|fri|sat(?:ur)?|sun)(?:day)?,?[-_ ])?[0-3]?\d[-_ ]` + monthName + `[-_ ](?:19|20)\d\d|` + monthName + `[-_ ][0-3]?\d,?[-_ ](?:19|20)\d\d|` + monthName + `[0-3]\d_[0-2]\d-[0-5]\d-[0-5]\d|` +
		`(?:19|20)\d\d[-_.]?(?:0[1-9]|1[0-2])[-_.]?[0-3]\d|[0-3]\d[-_.]?(?:[0-3]\d|jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[-_.]?(?:19|20)\d\d)` +
		`(?:[T_ -]?[0-2]\d[-_.:h]?[0-5]\d(?:[-_.:m]?[0-5]\d(?:\.\d+)?)?)?`)
	inDataFolder = lazyregexp.New(`(?i)(?:^|/)(?:data|raw|raw[-_]?data|data[-_]?raw|inputs?)/`)
	// inResultFolder is a file in a folder that is named for results.
	inResultFolder = lazyregexp.New(`(?i)(?:^|/)(?:\d+[-_])?(?:results?|outputs?|out|tables|tabs|estimates|precomputed|supplement\w*|appendix)(?:[-_]\w+)?/`)
	// finalMark is what authors add to the name of the copy that they sent.
	finalMark  = lazyregexp.New(`(?i)[-_ ](?:final|submitted|published|paper)\.`)
	separators = lazyregexp.New(`[-_. ]+`)
)

// partnerKey is the same for two names that differ only in letter case, Unicode form, separators or a date.
// With anyPicture, they may also differ in the format of a picture.
func partnerKey(name string, anyPicture bool) string {
	name = strings.ToLower(norm.NFC.String(strings.ReplaceAll(name, `\`, "/")))
	stem, suffix := strings.TrimSuffix(name, path.Ext(name)), path.Ext(name)
	if anyPicture && KindOf(name) == Figure {
		suffix = ".picture"
	}
	return separators().ReplaceAllString(dateInName().ReplaceAllString(stem, ""), "") + suffix
}

// InDataFolder reports whether a file lies in a folder that is named for data.
func InDataFolder(name string) bool { return inDataFolder().MatchString(name) }

// GlobOf returns a pattern for the name that an output will have on another day.
func GlobOf(madeAs string) string {
	parts := dateInName().Split(madeAs, -1)
	for i, part := range parts {
		parts[i] = strings.NewReplacer(`\`, `\\`, "*", `\*`, "?", `\?`, "[", `\[`).Replace(part)
	}
	return strings.Join(parts, "*")
}

// findPartners pairs each new file with the published one that it stands for, and each output with the manuscript's copy of it.
func (a *accountant) findPartners() {
	isFree := func(name string) bool {
		isUnmade := func(e Expected) bool { return e.Name == name && e.MadeAs == "" }
		return a.Roles[name] == "" && a.isPublishable(name) || a.Roles[name] != "" && !a.made[name] && slices.ContainsFunc(a.Expected, isUnmade)
	}
	keys := []func(string) string{
		func(name string) string { return partnerKey(name, false) }, func(name string) string { return partnerKey(name, true) },
	}
	for _, key := range keys {
		a.pairNewFiles(key, where(a.commit.Names, isFree), false)
	}
	// The code may write to another folder than the one that was published. Another of a series, or an old copy, is not that.
	mayHaveMoved := func(name string) bool {
		isOfSeries := slices.ContainsFunc(a.New, func(made string) bool { return ShapeOf(made) == ShapeOf(name) })
		return isFree(name) && !IsAside(name) && (a.usage.Elsewhere || !isOfSeries && !inDataFolder().MatchString(name) && !a.mentions.OnlyReads(name))
	}
	a.pairNewFiles(func(name string) string { return partnerKey(finalMark().ReplaceAllString(path.Base(name), "."), false) }, where(a.commit.Names, mayHaveMoved), true)
	outputs := map[string][]string{}
	for _, name := range a.usage.Made {
		outputs[path.Base(name)] = append(outputs[path.Base(name)], name)
	}
	for _, name := range a.commit.Names {
		if made := outputs[path.Base(name)]; len(made) == 1 && made[0] != name && isFree(name) && a.commit.IncludedBy(name) != "" {
			a.Pair(name, made[0])
		}
	}
}

// pairNewFiles never guesses between two. Of published files that differ only in their dates it takes the latest, and the others are records.
func (a *accountant) pairNewFiles(key func(string) string, free []string, otherFolder bool) {
	published, made := map[string][]string{}, map[string][]string{}
	for _, name := range free {
		published[key(name)] = append(published[key(name)], name)
	}
	for _, name := range a.New {
		made[key(name)] = append(made[key(name)], name)
	}
	for _, name := range slices.Clone(a.New) {
		partners := published[key(name)]
		dated := func(other string) bool { return GlobOf(other) != other && GlobOf(other) == GlobOf(partners[0]) }
		if len(partners) == 0 || len(made[key(name)]) > 1 || len(partners) > 1 && len(where(partners, dated)) < len(partners) {
			continue
		}
		for _, earlier := range partners[:len(partners)-1] {
			if a.Roles[earlier] == "" && a.commit.IncludedBy(earlier) == "" {
				a.Roles[earlier] = Record
			}
		}
		latest := partners[len(partners)-1]
		a.Pair(latest, name)
		a.Expected[len(a.Expected)-1].OnlyByName = otherFolder && a.commit.IncludedBy(latest) == ""
	}
}
