package audit

import (
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/recheck/recheck/internal/experiment"
	"github.com/recheck/recheck/internal/format/prose"
	"github.com/recheck/recheck/internal/text/lazyregexp"
)

// This file reads what a document shows only once it is set, drawn or filled in.

var (
	// hiddenInLaTeX and hiddenInHTML are where a document keeps numbers that a reader sees only once they are drawn, set or filled in.
	hiddenInLaTeX = lazyregexp.New(`(?m)^\s*\\(?:newcommand|providecommand|def)\W*(\w+\W+[-\d.,]+)\W*$|(?s:coordinates *\{(.*?)\})|(?s:\\addplot[^;{]*table[^;{]*\{(.*?)\})|(?s:\\begin\{filecontents\*?\}(.*?)\\end)`)
	hiddenInHTML  = lazyregexp.New(`(?is)<script[^>]*>([^<]+)</script>|\sdata-([\w-]+="[^"]*\d[^"]*")|\son[a-z]+="([^"]*[\w)] ?[*+] ?[\w(][^"]*)"|<(?:meter|progress|td|span|div)[^>]*\s(value="[^"]*")`)
	badge         = lazyregexp.New(`(?:shields\.io|badgen\.net)/badge/([^\s")?]*)|(progress(?:-bar\.\w+)?/\d+)`)
	// shownInLaTeX is a displayed formula, or the label of a node.
	shownInLaTeX = lazyregexp.New(`(?s)\\begin\{(?:equation|align|eqnarray|gather|multline|displaymath)\*?\}(.*?)\\end\{|[^\\]\\\[(.*?)\\\]|\$\$(.*?)\$\$|\bnode\b[^{;]*\{((?:[^{};]|\{[^{}]*\})*)\}`)
	matrix       = lazyregexp.New(`(?s)\\begin\{(?:[pbvBV]|small)?matrix\}(.*?)\\end`)
	typedTree    = lazyregexp.New(`(?s)\\begin\{forest\}[^\[]*(.*?)\\end|\\Tree *(\[[^\\]*\])`)
	resultsOfOrg = lazyregexp.New(`(?im)^#\+results.*\n((?:[:|].*\n?)+)`)
	// tableOfRST has a caption and then its rows, of which the first may be an option.
	tableOfRST  = lazyregexp.New(`(?m)^\.\. csv-table::(.*)\n((?:[ \t]+.*\n?|\n)+)`)
	optionOfRST = lazyregexp.New(`(?m)^\s*:(?:header:(.*)|[\w-]+:.*)`)
	// ruledBar is a label and the length of a thick rule beside it.
	ruledBar = lazyregexp.New(`(?:[{\s]|^)(\pL[\pL ]*)[} &]*\\rule\{([1-9][\d.]*) ?[a-z]{2}\}\{[1-9]`)
	// typedChart has the labels and the values of one that Mermaid or a web service draws.
	typedChart  = lazyregexp.New(`(?s)x-axis[^\[\n]*\[([^\]]*)\].{0,200}?\b(?:bar|line) *\[([^\]]*)\]|labels\W{0,2}:\s*\[([^\]]*)\].{0,200}?data\W{0,2}:\s*\[([-\d., ]+)\]`)
	frontMatter = lazyregexp.New(`(?s)\A---\n(.*?)\n---`)
)

func hiddenLines(name, text string) (lines []line) {
	found := slices.Concat(hiddenInHTML().FindAllStringSubmatch(text, -1), frontMatter().FindAllStringSubmatch(text, 1))
	if hasSuffix(name, ".tex .ltx .rnw") {
		found = hiddenInLaTeX().FindAllStringSubmatch(text, -1)
	}
	for _, parts := range shownInLaTeX().FindAllStringSubmatch(text, -1) {
		if shown := prose.Squeeze(strings.Join(parts[1:], "")); hasSuffix(name, ".tex .ltx .rnw .tikz .md .rmd .qmd") {
			lines = append(lines, line{text: shown, isSentence: parts[4] == "", isExhibit: true})
		}
	}
	if hasSuffix(name, ".typ") {
		lines = typstLines(text)
	}
	for _, parts := range matrix().FindAllStringSubmatch(text, -1) {
		for row := range strings.SplitSeq(parts[1], `\\`) {
			lines = append(lines, line{text: prose.Squeeze(row), isCell: true})
		}
	}
	for _, parts := range typedTree().FindAllStringSubmatch(text, -1) {
		lines = append(lines, line{text: prose.Squeeze(parts[1] + parts[2])})
	}
	for _, parts := range resultsOfOrg().FindAllStringSubmatch(text, -1) {
		for one := range strings.Lines(parts[1]) {
			lines = append(lines, line{text: strings.Trim(one, ":| \r\n"), isPrinted: true})
		}
	}
	for _, parts := range tableOfRST().FindAllStringSubmatch(text, -1) {
		grid := experiment.GridOf(optionOfRST().ReplaceAllString(parts[2], "$1"))
		lines = append(lines, tableLines(parts[1], append([][]string{grid.Header}, grid.Rows...))...)
	}
	for _, parts := range ruledBar().FindAllStringSubmatch(text, -1) {
		lines = append(lines, line{text: parts[1] + " | " + parts[2], isCell: true})
	}
	for _, parts := range typedChart().FindAllStringSubmatch(text, -1) {
		labels, values := strings.Split(parts[1]+parts[3], ","), strings.Split(parts[2]+parts[4], ",")
		for at := range min(len(labels), len(values)) {
			lines = append(lines, line{text: strings.Trim(labels[at], ` "'`) + " | " + strings.TrimSpace(values[at]), isCell: true})
		}
	}
	for _, drawing := range typedDrawing().FindAllString(text, -1) {
		lines = append(lines, barsIn(drawing)...)
	}
	for _, parts := range badge().FindAllStringSubmatch(text, -1) {
		said, _ := url.PathUnescape(parts[1] + parts[2]) // One that is malformed shows nothing.
		lines = append(lines, line{text: strings.NewReplacer("-", " | ", "/", " | ", "_", " ").Replace(said), isCell: true})
	}
	for _, parts := range found {
		for one := range strings.Lines(strings.ReplaceAll(strings.Join(parts[1:], ""), ")", ")\n")) {
			lines = append(lines, line{text: strings.TrimSpace(one), isCell: hasSuffix(name, ".tex .ltx .rnw")})
		}
	}
	return lines
}

var (
	typedDrawing = lazyregexp.New(`(?s)\\begin\{tikzpicture\}.*?\\end\{tikzpicture\}(?:\s*\\caption\{[^.}]*)?`)
	// placesMark is where TikZ ends a box, sets a point or leads a curve.
	placesMark = lazyregexp.New(`rectangle *\+*(\([-\d., ]+\))|(\([-\d., ]+\)) *circle|((?:\([-\d., ]+\) *-- *){3,}\([-\d., ]+\))|\\foreach[^{]*\{([^{}]*/[^{}]*)\}`)
)

// barsIn gives the places of a drawing's marks as sentences, of which few numbers count.
func barsIn(drawing string) (lines []line) {
	if isOfTheory().MatchString(drawing) {
		return nil
	}
	for _, found := range placesMark().FindAllStringSubmatch(drawing, -1) {
		lines = append(lines, line{text: strings.NewReplacer(",", ", ", "/", " ").Replace(strings.Join(found[1:], "")), heading: drawing, isSentence: true, isExhibit: true, isPlace: true})
	}
	return lines
}

var (
	// tableOfTypst has the number or the widths of its columns, and then its cells.
	tableOfTypst = lazyregexp.New(`(?s)\btable\(\s*columns: *(\d+|\([^()]*\))((?:[^()\[\]]|\[[^\]]*\]|\((?:[^()\[\]]|\[[^\]]*\])*\))*)\)(?:\s*,\s*caption: *\[([^\]]*))?`)
	cellOfTypst  = lazyregexp.New(`\[([^\]]*)\]|"([^"]*)"`)
)

func typstLines(text string) (lines []line) {
	for _, found := range tableOfTypst().FindAllStringSubmatch(text, -1) {
		width, err := strconv.Atoi(found[1])
		if err != nil {
			width = len(strings.Split(strings.Trim(found[1], "(), "), ","))
		}
		var cells []string
		for _, cell := range cellOfTypst().FindAllStringSubmatch(found[2], -1) {
			cells = append(cells, strings.Trim(cell[1]+cell[2], "*_$ "))
		}
		lines = append(lines, tableLines(found[3], slices.Collect(slices.Chunk(cells, max(1, width))))...)
	}
	return lines
}
