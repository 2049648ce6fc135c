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

// startOfName is a pattern for the files that start with a word, whatever their suffix.
var startOfName = lazyregexp.New(`^\pL[\w-]*\*$`)

// keptOut tells of a table that .gitignore keeps out of a folder in which the code looks for others like it.
func (o *Obstacles) keptOut(folder string) *obstacle.Error {
	var ignored []string
	tables := where(o.commit.inFolder[folder], func(name string) bool { return KindOf(name) == Table && o.run.Files.HasRead(name) })
	if folder == "." || len(tables) == 0 {
		return nil
	}
	for _, top := range []string{".", folder} {
		for line := range strings.Lines(o.commit.Text(path.Join(top, ".gitignore"))) {
			// A pattern without a slash holds in every folder.
			if line = strings.TrimSpace(line); strings.Contains(line, "/") {
				ignored = append(ignored, path.Join(top, line))
			} else {
				ignored = append(ignored, path.Join(folder, line))
			}
		}
	}
	for _, name := range ignored {
		isIt := func(other string) bool { matches, _ := path.Match(path.Base(name), path.Base(other)); return matches } // What is malformed matches nothing.
		isAlike := path.Ext(name) == path.Ext(tables[0]) || startOfName().MatchString(path.Base(name))
		if path.Dir(name) == folder && isAlike && !slices.ContainsFunc(tables, isIt) && !slices.ContainsFunc(slices.Collect(maps.Keys(o.run.Outputs)), isIt) {
			return obstacle.Of(obstacle.File, name, "it reads the files in "+folder+", and .gitignore keeps "+name+" out of the repository", "see in the README where that comes from")
		}
	}
	return nil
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

// foundEmpty tells of a folder that the code lists for its data, and that holds none.
func (o *Obstacles) foundEmpty(folder string) *obstacle.Error {
	holdsMore := func(name string) bool { return o.commit.MayBeData(name) || o.commit.IsCode(name) }
	if path.IsAbs(folder) || folder == "." || o.used[folder] || slices.ContainsFunc(o.commit.Below(folder), holdsMore) || !o.namesFolder(path.Base(folder)) {
		return nil
	}
	return obstacle.Of(obstacle.File, folder, "it looked for files in "+folder+", and the repository has none there", "see in the README where they come from")
}
