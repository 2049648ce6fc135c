package review

import (
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/recheck/recheck/internal/experiment"
	"github.com/recheck/recheck/internal/format/reading"
	"github.com/recheck/recheck/internal/review/record"
	"github.com/recheck/recheck/internal/text/excerpt"
	"github.com/recheck/recheck/internal/text/lazyregexp"
)

// This file holds all the markup of two texts against each other. Another version of a tool brings markup of its own and drops some of the old.
// Where one text has no kind of markup that the other lacks, and gives it to other words, it is the code that chose.

var (
	// partOfText is a comment, then markup, and then a word. Markup is a style sheet, a tag, a colour of a terminal, a command of LaTeX, or a mark of Markdown.
	partOfText = lazyregexp.New(`(?s)<!--.*?-->|<script\b.*?</script>|<head\b.*?</head>|(?m:^%[^\n]*)|\]\([^)\n]*\)|` +
		`(<style\b.*?</style>|</?[a-zA-Z][^<>]*>|\x1b\[[\d;]*m|\\[a-zA-Z]+\*?(?:\{[-\d.]+ ?(?:[a-z]{2}|\\[a-z]+)?\})*|(?m:^ *(?:[-+*] |>|#+ ))|[*_~\x60]+)|([\pL\d]+)`)
	// ofTool is what a tool numbers or names in its own way, and ofLength a number that sizes or places something.
	ofTool   = lazyregexp.New(`\s(?:id|href|src|for|name)=(?:"[^"]*"|'[^']*'|\S+\b)|\\(?:hline|(?:top|mid|bottom)rule|addlinespace)\b`)
	ofLength = lazyregexp.New(`\d[\d.]*`)
)

// dressOf returns the markup that stands before each word of a text, and after the last. It also returns the words.
func dressOf(v experiment.Version) (dress, words []string) {
	before := ""
	for _, part := range partOfText().FindAllStringSubmatch(experiment.AsText(experiment.StartOf(v.Path(), mostLookedAt)), -1) {
		if before += ofTool().ReplaceAllString(part[1], ""); part[2] != "" {
			dress, words, before = append(dress, before), append(words, part[2]), ""
		}
	}
	return append(dress, before), append(words, "its end")
}

var (
	headOfPage = lazyregexp.New(`(?s)<head\b.*?</head>`)
	styleSheet = lazyregexp.New(`(?s)<style\b.*?</style>`)
)

// sheetsOf returns the style sheets in a page's head, without spaces.
func sheetsOf(v experiment.Version) string {
	head := headOfPage().Find(experiment.StartOf(v.Path(), mostLookedAt))
	return strings.Join(strings.Fields(strings.Join(styleSheet().FindAllString(string(head), -1), "")), "")
}

// kindsOf lists the kinds of markup in some dress, whatever their numbers.
func kindsOf(dress ...string) map[string]bool {
	kinds := map[string]bool{}
	for _, kind := range kindOfMarkup().FindAllString(ofLength().ReplaceAllString(strings.Join(dress, " "), ""), -1) {
		kinds[kind] = true
	}
	return kinds
}

var kindOfMarkup = lazyregexp.New(`[\pL-]+|[^\s\pL]`)

// otherDress tells of the first word that the two files dress otherwise, if one writer made both.
func otherDress(r *result) string {
	isReordered := slices.ContainsFunc(r.SetAside, func(aside record.SetAside) bool { return aside.Kind == reading.ColumnOrder })
	if isReordered || !slices.Contains([]string{".md", ".markdown", ".html", ".htm", ".tex", ".txt", ".out"}, strings.ToLower(path.Ext(r.Name))) {
		return ""
	}
	if theirs, ours := sheetsOf(r.Published), sheetsOf(r.Made); theirs != ours && maps.Equal(kindsOf(theirs), kindsOf(ours)) {
		return "its words agree, but its style sheet gives the same styles otherwise"
	}
	theirs, words := dressOf(r.Published)
	ours, _ := dressOf(r.Made)
	theirKinds, ourKinds := kindsOf(theirs...), kindsOf(ours...)
	if len(theirs) != len(ours) || !areAmong(theirKinds, ourKinds) && !areAmong(ourKinds, theirKinds) {
		return ""
	}
	// What only one side has anywhere is a style that the authors added or dropped, unless it takes the place of another on some words.
	moved := firstMoved(openingsOf(theirs), openingsOf(ours))
	for i := range theirs {
		if theirs[i] != ours[i] && (areAmong(kindsOf(theirs[i]), ourKinds) && areAmong(kindsOf(ours[i]), theirKinds) || i == moved && strings.Contains(theirs[i], "=") && strings.Contains(ours[i], "=")) {
			return "its words agree, but before '" + words[i] + "' it has '" + excerpt.Start(theirs[i], 50) + "', and the regenerated one '" + excerpt.Start(ours[i], 50) + "'"
		}
	}
	return ""
}

func areAmong(kinds, others map[string]bool) bool {
	for kind := range kinds {
		if !others[kind] {
			return false
		}
	}
	return true
}

// openingsOf keeps the last tag of each dress.
func openingsOf(dress []string) (tags []string) {
	for _, markup := range dress {
		tags = append(tags, markup[max(0, strings.LastIndexByte(markup, '<')):])
	}
	return tags
}
