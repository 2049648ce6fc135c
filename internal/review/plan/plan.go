// Package plan finds how a repository is to be run. It is pure: names of files go in, and a command comes out.
package plan

import (
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/recheck/recheck/internal/experiment"
	"github.com/recheck/recheck/internal/format/ipynb"
	"github.com/recheck/recheck/internal/text/lazyregexp"
	"github.com/recheck/recheck/internal/text/plural"
)

// A way is a command that may regenerate a repository's results, and the file that suggests it.
type way struct {
	file    string
	command []string
}

// entryPoint matches the names that authors give to the script that runs everything.
var entryPoint = lazyregexp.New(`(?i)^(?:\d+[-_])?(?:run|run[-_]?all|reproduce|replicate|master|main|make[-_]?all|make)\.(sh|py|r|jl)$`)

var interpreters = map[string][]string{"sh": {"bash"}, "py": {"python3"}, "r": {"Rscript"}, "jl": {"julia"}}

// Find returns the one clear way to run a repository. Otherwise its error lists what it found.
func Find(names []string) ([]string, error) {
	var atTop, below []way
	for _, name := range names {
		switch command := commandFor(name); {
		case command == nil || experiment.IsLitter(name):
		case !strings.Contains(name, "/") || name == "workflow/Snakefile":
			atTop = append(atTop, way{name, command})
		default:
			below = append(below, way{name, inFolder(path.Dir(name), command)})
		}
	}
	ways := atTop
	if len(ways) == 0 {
		ways = slices.Concat(below, documents(names))
	}
	const advice = "give the command after --, as the repository's README has it"
	switch len(ways) {
	case 0:
		return nil, errors.New("found no Makefile, Snakefile, run script, notebook or R Markdown file; " + advice)
	case 1:
		return ways[0].command, nil
	}
	text := "there is more than one way to run this repository; " + advice
	for _, w := range ways {
		text += fmt.Sprintf("\n  -- %s   (%s)", ShellText(w.command), w.file)
	}
	return nil, errors.New(text)
}

// commandFor returns what runs a file in its own folder, or nil.
func commandFor(name string) []string {
	base := path.Base(name)
	switch found := entryPoint().FindStringSubmatch(base); {
	case found != nil:
		return append(slices.Clone(interpreters[strings.ToLower(found[1])]), base)
	case base == "Makefile", base == "makefile", base == "GNUmakefile":
		return []string{"make"}
	case base == "Snakefile":
		return []string{"snakemake", "--cores", "1"}
	}
	return nil
}

func inFolder(folder string, command []string) []string {
	if command[0] == "make" {
		return []string{"make", "-C", folder}
	}
	return []string{"sh", "-c", "cd " + ShellText([]string{"./" + folder}) + " && " + ShellText(command)}
}

// documents offers to run all notebooks, or all R Markdown files, in the order of their names.
func documents(names []string) (ways []way) {
	var notebooks, rmarkdown []string
	for _, name := range names {
		switch {
		case experiment.IsLitter(name):
		case ipynb.IsNotebook(name):
			notebooks = append(notebooks, "./"+name)
		case strings.EqualFold(path.Ext(name), ".rmd"):
			rmarkdown = append(rmarkdown, "./"+name)
		}
	}
	if len(notebooks) > 0 {
		command := []string{"jupyter", "nbconvert", "--to", "notebook", "--execute", "--inplace", "--ExecutePreprocessor.timeout=-1"}
		ways = append(ways, way{plural.Count(len(notebooks), "notebook"), append(command, notebooks...)})
	}
	if len(rmarkdown) > 0 {
		command := []string{"Rscript", "-e", "for (file in commandArgs(TRUE)) rmarkdown::render(file, envir = new.env())"}
		ways = append(ways, way{plural.Count(len(rmarkdown), "R Markdown file"), append(command, rmarkdown...)})
	}
	return ways
}

var plainWord = lazyregexp.New(`^[\w@%+=:,./-]+$`)

// ShellText writes a command as it would be typed.
func ShellText(command []string) string {
	words := slices.Clone(command)
	for i, word := range words {
		if !plainWord().MatchString(word) {
			words[i] = "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
		}
	}
	return strings.Join(words, " ")
}
