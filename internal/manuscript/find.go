package manuscript

import (
	"path"
	"slices"
	"strings"

	"github.com/recheck/recheck/internal/experiment"
	"github.com/recheck/recheck/internal/text/lazyregexp"
)

var (
	readmeName = lazyregexp.New(`(?i)^readme(?:\.(?:md|markdown|txt|rst))?$`)
	paperName  = lazyregexp.New(`(?i)(?:^|/)(?:paper|manuscript|article|ms|preprint|si|supplement\w*)(?:[-_ ][^/]*)?\.(?:md|docx|pdf)$`)
	// notPaper matches what lies beside a paper: letters, earlier drafts, and copies that show what has changed.
	notPaper = lazyregexp.New(`(?i)(?:^|[/_ .-])(?:letter|coverletter|response|rebuttal|reviewers?|diff|changes|tracked\w*|old|backup|archived?|template|poster|slides)(?:[/_ .-]|\d)`)
	// paperClass is the start of a LaTeX document that is neither a lone figure nor a talk.
	paperClass = lazyregexp.New(`(?m)^\s*\\documentclass\s*(?:\[[^\]]*\])?\s*\{(\w+)`)
)

// Find lists a repository's README and manuscripts. It leaves out what the run makes, and a copy that was typeset from another file.
func Find(commit *experiment.Commit, isMade func(name string) bool) (names []string) {
	const most = 12
	for _, name := range commit.Names {
		stem, suffix := strings.TrimSuffix(name, path.Ext(name)), path.Ext(name)
		isTypeset := slices.ContainsFunc([]string{".tex", ".Rmd", ".qmd", ".Rnw", ".md"}, func(source string) bool { return source != suffix && commit.Has(stem+source) })
		switch {
		case len(names) == most || isMade(name) || experiment.IsLitter(name) || notPaper().MatchString(name):
		case suffix == ".tex":
			if class := paperClass().FindStringSubmatch(commit.Text(name)); class != nil && !slices.Contains([]string{"standalone", "beamer", "letter", "scrlttr2", "subfiles"}, class[1]) {
				names = append(names, name)
			}
		case readmeName().MatchString(name), paperName().MatchString(name) && !isTypeset:
			names = append(names, name)
		}
	}
	return names
}

// FindPages lists those of some untouched files into which a table of results may have been pasted.
func FindPages(untouched []string) (names []string) {
	const most = 40
	for _, name := range untouched {
		isPage := slices.Contains([]string{".md", ".markdown", ".docx", ".html", ".htm", ".tex", ".rmd", ".qmd"}, strings.ToLower(path.Ext(name)))
		if isPage && len(names) < most && !experiment.IsAside(name) && !notPaper().MatchString(name) && !experiment.DescribesData(name) && !experiment.InDataFolder(name) {
			names = append(names, name)
		}
	}
	return names
}
