package experiment

import (
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/recheck/recheck/internal/text/lazyregexp"
	"github.com/recheck/recheck/internal/text/obstacle"
)

// This file finds what a folder lacks, where the code takes whichever files are there and so never misses one.

// keptOut tells of a table or a subfolder that .gitignore keeps out of a folder in which the code looks for tables.
func (o *Obstacles) keptOut(folder string) *obstacle.Error {
	tables := where(o.commit.Below(folder), func(name string) bool { return KindOf(name) == Table && o.run.Files.HasRead(name) })
	if folder == "." || len(tables) == 0 {
		return nil
	}
	for _, top := range []string{".", folder} {
		for line := range strings.Lines(o.commit.Text(path.Join(top, ".gitignore"))) {
			line = strings.TrimSpace(line)
			name := path.Join(top, line)
			hasTheirSuffix := slices.ContainsFunc(tables, func(table string) bool { return path.Ext(table) == path.Ext(name) })
			isAlike := hasTheirSuffix || startOfName().MatchString(path.Base(name)) || path.Ext(name) == "" && path.Dir(tables[0]) != folder && !IsLitter(name+"/a")
			// A pattern without a slash holds in every folder.
			if top == "." && !strings.Contains(line, "/") {
				name, isAlike = path.Join(folder, line), hasTheirSuffix || startOfName().MatchString(line)
			}
			if path.Dir(name) == folder && isAlike && !o.isThere(name) {
				return obstacle.Of(obstacle.File, name, "it reads the files in "+folder+", and .gitignore keeps "+name+" out of the repository", "see in the README where that comes from")
			}
		}
	}
	return nil
}

// startOfName is a pattern for the files that start with a word, whatever their suffix.
var startOfName = lazyregexp.New(`^\pL[\w-]*\*$`)

// isThere reports whether a pattern fits a file that is committed or was made, or its folder. One that is malformed fits none.
func (o *Obstacles) isThere(pattern string) bool {
	return slices.ContainsFunc(slices.AppendSeq(slices.Clone(o.commit.Below(path.Dir(pattern))), maps.Keys(o.run.Outputs)), func(name string) bool {
		fits, _ := path.Match(path.Base(pattern), path.Base(name))
		return fits || strings.HasPrefix(name, pattern+"/")
	})
}

// hasNoteIn tells of a note in a folder whose tables the code takes as they come. In whatever language, one that names none of them may tell of another.
func (o *Obstacles) hasNoteIn(folder string) *obstacle.Error {
	const leastWords = 8
	tables := where(o.commit.inFolder[folder], func(name string) bool { return KindOf(name) == Table && o.run.Files.HasRead(name) })
	for _, name := range o.commit.inFolder[folder] {
		text := o.commit.Text(name)
		isNote := (path.Ext(name) == ".txt" || path.Ext(name) == ".md") && !DescribesData(name) && !o.run.Files.HasRead(name) && len(strings.Fields(firstLine(text))) >= leastWords
		if folder != "." && isNote && len(tables) > 1 && !slices.ContainsFunc(tables, func(table string) bool { return strings.Contains(text, path.Base(table)) }) {
			return obstacle.Of(obstacle.File, name, "it reads whichever files are in "+folder+", and "+name+" may tell of one that is not there", "read that note")
		}
	}
	return nil
}

// addsFile is how a README tells its reader to put one somewhere.
var addsFile = lazyregexp.New(`(?i)\b(?:drop|put|place|copy|add|save|unzip|unpack|extract|move)\b.* (?:in|into|to|under) \W*(?:the \W*)?([\w./-]+)`)

// isLeftToReader tells of a folder whose files the code takes as they come, and into which a README has its reader put more.
func (o *Obstacles) isLeftToReader(folder string) *obstacle.Error {
	for _, sentence := range o.commit.SentencesOn(folder) {
		if found := addsFile().FindStringSubmatch(sentence); found != nil && path.Clean(strings.TrimRight(found[1], ".")) == folder && o.used[folder] {
			return obstacle.Of(obstacle.File, folder, "it reads whichever files are in "+folder+", and the README has its reader add some", "see in the README where they come from")
		}
	}
	return nil
}

// noteOnResults returns a note beside some data that names one of them and a folder of results, or "". In whatever language, it may say that those come from others.
func (o *Obstacles) noteOnResults(data []string) string {
	for _, name := range data[:min(len(data), mostTables)] {
		if ofResult().MatchString(firstComments().FindString(o.commit.Text(name))) {
			return name
		}
		for _, note := range o.commit.Beside(name) {
			if InDataFolder(note) && notesName().MatchString(baseOf(note)) && strings.Contains(o.commit.Text(note), path.Base(name)) &&
				slices.ContainsFunc(strings.Fields(o.commit.Text(note)), inResultFolder().MatchString) {
				return note
			}
		}
	}
	return ""
}

// foundEmpty tells of a folder that the code lists for its data, and that holds none.
func (o *Obstacles) foundEmpty(folder string) *obstacle.Error {
	holdsMore := func(name string) bool {
		isNote := path.Ext(name) == ".txt" && !o.run.Files.HasRead(name)
		return o.commit.MayBeData(name) && !isNote || o.commit.IsCode(name)
	}
	if path.IsAbs(folder) || folder == "." || o.used[folder] || slices.ContainsFunc(o.commit.Below(folder), holdsMore) || !o.namesFolder(path.Base(folder)) {
		return nil
	}
	return obstacle.Of(obstacle.File, folder, "it looked for files in "+folder+", and the repository has none there", "see in the README where they come from")
}
