package review

import (
	"archive/zip"
	"cmp"
	"context"
	"io"
	"math"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/recheck/recheck/internal/experiment"
	"github.com/recheck/recheck/internal/format"
	"github.com/recheck/recheck/internal/format/xlsx"
	"github.com/recheck/recheck/internal/text/excerpt"
	"github.com/recheck/recheck/internal/text/lazyregexp"
)

// This file finds markup that carries a finding. Another version of a tool dresses all rows otherwise. Where two
// files have the same styles or rules and give them to other rows, it is the code that chose.

// otherHighlight tells of a cell that only one of two workbooks marks.
func (x *examiner) otherHighlight(ctx context.Context, r *result) string {
	var sides [2][]string
	for i, v := range []experiment.Version{r.Published, r.Made} {
		file, err := os.Open(v.Path())
		if err == nil {
			defer file.Close()
			sides[i], err = xlsx.Highlights(ctx, format.Source{Reader: file, Stored: file, MaxBytes: math.MaxInt64})
		}
		if err != nil {
			return "its styles could not be read: " + err.Error()
		}
		slices.Sort(sides[i])
	}
	for i, whose := range []string{"the published", "the regenerated"} {
		for _, cell := range sides[i] {
			if _, shared := slices.BinarySearch(sides[1-i], cell); !shared {
				return "its values agree, but only " + whose + " one has " + excerpt.Start(cell, 80)
			}
		}
	}
	return ""
}

// firstMoved returns the first place at which two lists of styles differ by one that both also give to some place, or -1.
func firstMoved(theirs, ours []string) int {
	if len(theirs) != len(ours) {
		return -1
	}
	isShared := map[string]bool{}
	for i, style := range theirs {
		isShared[style] = isShared[style] || style == ours[i]
	}
	for i, style := range theirs {
		if style != ours[i] && (isShared[style] || isShared[ours[i]]) {
			return i
		}
	}
	return -1
}

var (
	// cellOfPage is the start of a row or a cell of a table, and styleOfPage what may set that one apart.
	cellOfPage  = lazyregexp.New(`(?i)<t[rd]\b[^>]*>`)
	styleOfPage = lazyregexp.New(`(?i)\b(?:class|style|bgcolor)=(?:"[^"]*"|'[^']*'|\w+)`)
	// markOfPage may be an icon, a badge or an item of a list. Those in a listing only colour code.
	markOfPage  = lazyregexp.New(`(?i)<(?:i|span|li)\b[^>]*>`)
	listing     = lazyregexp.New(`(?is)<pre\b.*?</pre>`)
	cellOfWord  = lazyregexp.New(`(?s)<w:tc>.*?</w:tc>`)
	styleOfWord = lazyregexp.New(`w:(?:fill="\w+"|(?:color|highlight|rStyle) w:val="\w+"|[biu](?: w:val="(?:true|1|single)")? ?/)`)
	// isLayout is a style that stripes or aligns, or is the default, and marks nothing.
	isLayout = lazyregexp.New(`(?i)^(?:class=.(?:odd|even|header).|style=.text-align: ?\w+;?.|w:.*"(?:auto|000000)")$`)
)

// otherCellStyles is for pages and Word documents.
func otherCellStyles(r *result) string {
	return cmp.Or(otherStylesOf(r, cellOfPage()), otherStylesOf(r, markOfPage()))
}

func otherStylesOf(r *result, part *regexp.Regexp) string {
	stylesOf := func(v experiment.Version) (styles []string) {
		cells, style := []string(nil), styleOfPage
		switch strings.ToLower(path.Ext(r.Name)) {
		case ".html", ".htm", ".md":
			cells = part.FindAllString(listing().ReplaceAllString(string(experiment.StartOf(v.Path(), mostLookedAt)), ""), -1)
		case ".docx":
			cells, style = cellOfWord().FindAllString(bodyOfWord(v.Path()), -1), styleOfWord
		}
		for _, cell := range cells {
			own := slices.DeleteFunc(style().FindAllString(cell, -1), isLayout().MatchString)
			styles = append(styles, strings.Join(slices.Compact(slices.Sorted(slices.Values(own))), " "))
		}
		return styles
	}
	theirs, ours := stylesOf(r.Published), stylesOf(r.Made)
	if at := firstMoved(theirs, ours); at >= 0 {
		return "its values agree, but other rows or cells have " + excerpt.Start(cmp.Or(theirs[at], ours[at]), 60)
	}
	return ""
}

var (
	startsItem = lazyregexp.New(`(?i)\n|<(?:li|p|br)\b`)
	stress     = lazyregexp.New(`(?i)\*\*\w|\b__\w|<(?:b|strong|mark)>|\\(?:textbf|mathbf|underline)\b`)
)

// otherStress is for the lines with numbers outside a table, such as the items of a list. Unlike otherDress, it holds across writers.
func otherStress(r *result) string {
	stressIn := func(v experiment.Version) (marks []bool) {
		for _, item := range slices.DeleteFunc(startsItem().Split(experiment.TableText(v), -1), func(item string) bool { return !writtenNumber().MatchString(item) }) {
			marks = append(marks, stress().MatchString(item))
		}
		return marks
	}
	theirs, ours := stressIn(r.Published), stressIn(r.Made)
	if slices.Contains(theirs, true) && slices.Contains(ours, true) && len(theirs) == len(ours) && !slices.Equal(theirs, ours) {
		return "its values agree, but other lines are in bold type"
	}
	return ""
}

// targetOfLink is where a link of Markdown, a page or LaTeX leads, or what a page shows only under the pointer.
var targetOfLink = lazyregexp.New(`(?i)\]\(([^)\n]*)\)|(?m:^\[[^\]\n]+\]: (.*))|<a\b[^>]*?\shref=["']([^"']*)|\\href\{([^}]*)|\s(?:title|alt|aria-label|data-[\w-]+)=["']([^"']*\d\.\d[^"']*)`)

// otherTarget tells of a link that leads to another committed file or to another page of one site, or of another number under the pointer.
// A tool's own links lead within the page, or to its own files.
func otherTarget(commit *experiment.Commit, r *result) string {
	targetsIn := func(v experiment.Version) (targets []string) {
		for _, found := range targetOfLink().FindAllStringSubmatch(experiment.AsText(experiment.StartOf(v.Path(), mostLookedAt)), -1) {
			target := strings.Join(found[1:], "")
			_, page, isOnSite := strings.Cut(target, "://")
			file, _, _ := strings.Cut(strings.ReplaceAll(target, " ", "#"), "#")
			file = path.Join(path.Dir(r.Name), file)
			switch {
			case isOnSite && strings.Contains(strings.Trim(page, "/"), "/") && strings.ContainsAny(page, "0123456789"):
				targets = append(targets, page)
			case found[5] != "", commit.Has(file) && !experiment.IsLitter(file) && !strings.Contains(file, "_files/") && file != r.Name:
				targets = append(targets, strings.TrimPrefix(target, "./"))
			}
		}
		return targets
	}
	theirs, ours := targetsIn(r.Published), targetsIn(r.Made)
	for i := 0; i < len(theirs) && len(theirs) == len(ours); i++ {
		if theirs[i] != ours[i] {
			return "its words agree, but it points to '" + excerpt.Start(theirs[i], 60) + "', and the regenerated one to '" + excerpt.Start(ours[i], 60) + "'"
		}
	}
	return ""
}

// bodyOfWord returns its XML. The comparison has read the file already.
func bodyOfWord(file string) string {
	archive, err := zip.OpenReader(file)
	if err != nil {
		return ""
	}
	defer archive.Close()
	member, err := archive.Open("word/document.xml")
	if err != nil {
		return ""
	}
	body, _ := io.ReadAll(io.LimitReader(member, mostLookedAt))
	return string(body)
}

var (
	// partsRows is a line that is blank or only draws a rule.
	partsRows = lazyregexp.New(`^(?:[-=_+|: ]|\\(?:hline|hdashline|midrule|c(?:mid)?(?:rule|line)\S*))*$`)
	// anyCell is a word or a number.
	anyCell = lazyregexp.New(`[-+]?[\pL\d][\pL\d.+_-]*`)
)

// otherGroups tells of a blank line or a rule that stands between other rows, in a run of rows that are laid out alike.
func otherGroups(r *result) string {
	const leastRows = 4
	rows, theirs := rowsOf(r.Published)
	made, ours := rowsOf(r.Made)
	if len(rows) != len(made) {
		return ""
	}
	// A header has words where the rows have numbers.
	layoutOf := func(row string) string {
		return anyCell().ReplaceAllStringFunc(row, func(cell string) string {
			if writtenNumber().FindString(cell) == cell {
				return "0"
			}
			return "a"
		})
	}
	for start, end := 0, 1; start < len(rows); start, end = end, end+1 {
		for layout := layoutOf(rows[start]); end < len(rows) && layoutOf(rows[end]) == layout; {
			end++
		}
		if at := firstMoved(theirs[start+1:end], ours[start+1:end]); at >= 0 && end-start >= leastRows {
			return "its values agree, but only one of the two parts its rows before '" + excerpt.Start(rows[start+1+at], 40) + "'"
		}
	}
	return ""
}

// rowsOf returns the lines of a text that hold something, and says of each whether it is parted from the one above.
func rowsOf(v experiment.Version) (rows, gaps []string) {
	gap := ""
	for line := range strings.Lines(experiment.TableText(v)) {
		if line = strings.Join(strings.Fields(line), " "); partsRows().MatchString(line) {
			gap = "parted"
		} else {
			rows, gaps, gap = append(rows, line), append(gaps, gap), ""
		}
	}
	return rows, gaps
}
