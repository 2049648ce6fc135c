package manuscript

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/recheck/recheck/internal/format"
	"github.com/recheck/recheck/internal/format/drawing"
	"github.com/recheck/recheck/internal/format/pdf"
	"github.com/recheck/recheck/internal/format/prose"
	"github.com/recheck/recheck/internal/text/excerpt"
)

// This file finds a PDF's paragraphs and tables, from where its words stand.

// A run is words on one line, with no wide gap between them.
type run struct {
	text        string
	left, right float64
}

// A printedLine is one line of a page.
type printedLine struct {
	runs    []run
	y, size float64
}

func pdfBlocks(ctx context.Context, p *Paper, source format.Source) (blocks []block, err error) {
	const mostBytes, mostNamed = 256 << 20, 5
	data, err := format.ReadAll(source, mostBytes, "the PDF")
	if err != nil {
		return nil, err
	}
	pages, err := pdf.Pages(ctx, data)
	if errors.Is(err, pdf.ErrEncrypted) {
		return nil, errors.New("it is encrypted; give a copy without a password, or its source")
	} else if err != nil {
		return nil, err
	}
	var garbled []string
	for i, page := range pages {
		if words := page.Words(); 2*len(slices.DeleteFunc(slices.Clone(words), func(w drawing.Word) bool { return w.Unreadable })) < len(words) {
			garbled = append(garbled, fmt.Sprint(i+1))
			continue
		}
		for _, b := range blocksOfPage(inColumns(linesOf(page), page.Width)) {
			blocks = append(blocks, block{Block: b, file: p.Name, where: fmt.Sprint("page ", i+1)})
		}
	}
	if len(blocks) == 0 {
		return nil, errors.New("it holds no text that can be read, as a scan does not; give a PDF with text, or its source")
	}
	if len(garbled) > 0 {
		p.Unread = append(p.Unread, "the fonts do not say which characters they draw on page "+excerpt.List(garbled, mostNamed))
	}
	return blocks, nil
}

func linesOf(page *drawing.Page) (lines []printedLine) {
	// All are in ems. A table's columns lie further apart than the words of a justified line.
	const space, gap, raised = 0.12, 1.05, 0.2
	for _, words := range page.Lines() {
		line := printedLine{y: words[0].At.Y, size: words[0].Size}
		along := words[0].Along
		for _, w := range words {
			line.size = max(line.size, w.Size)
			at, end, text := w.At.Along(along), w.End.Along(along), plainLetters(w.Text)
			if w.Size < line.size && words[0].At.Along(along).Y-at.Y > raised*line.size && (hasDigit(text) || text == "−") {
				text = "^" + text
			}
			if len(line.runs) == 0 || at.X-line.runs[len(line.runs)-1].right > gap*line.size {
				line.runs = append(line.runs, run{text, at.X, end.X})
				continue
			}
			last := &line.runs[len(line.runs)-1]
			if at.X-last.right > space*line.size {
				last.text += " "
			}
			last.text, last.right = strings.Replace(last.text+text, "^−^", "^−", 1), end.X
		}
		lines = append(lines, line)
	}
	return lines
}

// plainLetters parts ligatures, and gives the letters of a formula their usual codes.
func plainLetters(text string) string {
	if strings.ContainsFunc(text, func(r rune) bool { return r >= 0xFB00 }) {
		return norm.NFKC.String(text)
	}
	return text
}

// inColumns puts the left column before the right one, if a page is painted across both. Most are painted in reading order.
func inColumns(lines []printedLine, width float64) []printedLine {
	const leastWords = 4
	var left, right []printedLine
	across := 0
	for _, line := range lines {
		i := slices.IndexFunc(line.runs, func(r run) bool { return r.left > width/2 })
		if i < 0 {
			left = append(left, line)
			continue
		}
		if i > 0 {
			left = append(left, printedLine{line.runs[:i], line.y, line.size})
			if strings.Count(line.runs[i-1].text, " ") >= leastWords && strings.Count(line.runs[i].text, " ") >= leastWords {
				across++
			}
		}
		right = append(right, printedLine{line.runs[i:], line.y, line.size})
	}
	if 3*across > len(lines) {
		return append(left, right...)
	}
	return lines
}

func (l printedLine) texts() (texts []string) {
	for _, r := range l.runs {
		texts = append(texts, r.text)
	}
	return texts
}

// givesValues reports whether a line is a row of a table's body. The evenly spaced numbers of an axis are none.
func (l printedLine) givesValues() bool {
	texts := l.texts()
	return continuesRow(texts) || slices.ContainsFunc(texts[1:], isValue) && !isAxis(texts)
}

func isAxis(texts []string) bool {
	var ticks []float64
	for _, text := range texts {
		numbers := numbersIn(text, false)
		if len(numbers) != 1 || hasLetter(text) {
			return false
		}
		ticks = append(ticks, numbers[0].value)
		if n := len(ticks); n > 2 && math.Abs(ticks[n-1]-2*ticks[n-2]+ticks[n-3]) > numbers[0].unit/2 {
			return false
		}
	}
	return len(ticks) > 2
}

// tableEnd returns the end of the table that starts at a line, or that line if none does. A short line within it heads a group of rows.
func tableEnd(lines []printedLine, start int) int {
	const longestGroupHead, widestGap = 40, 3.5
	end, rows := start, 0
	for i := start; i < len(lines); i++ {
		line := lines[i]
		if i > start && (math.Abs(line.y-lines[i-1].y) > widestGap*line.size || captionStart().MatchString(line.runs[0].text)) {
			break
		}
		if line.givesValues() {
			end = i + 1
		}
		if len(line.runs) > 1 || line.givesValues() {
			rows++
		} else if i == start || i > max(end, start+1) || len(line.runs[0].text) > longestGroupHead {
			break
		}
	}
	if rows < 2 || end == start+1 || captionStart().MatchString(lines[start].runs[0].text) {
		return start
	}
	return end
}

// cellsOf finds a table's columns from the rows of its body. A head that spans several columns is given to each.
func cellsOf(lines []printedLine) (rows [][]string) {
	var spans, columns []run
	for _, line := range lines {
		if line.givesValues() {
			spans = append(spans, line.runs...)
		}
	}
	slices.SortFunc(spans, func(a, b run) int { return cmp.Compare(a.left, b.left) })
	for _, s := range spans {
		if last := len(columns) - 1; last >= 0 && s.left < columns[last].right {
			columns[last].right = max(columns[last].right, s.right)
		} else {
			columns = append(columns, s)
		}
	}
	for _, line := range lines {
		cells := make([]string, len(columns))
		for _, r := range line.runs {
			apart := func(c run) float64 { return max(c.left-r.right, r.left-c.right, 0) }
			least := apart(slices.MinFunc(columns, func(a, b run) int { return cmp.Compare(apart(a), apart(b)) }))
			for i, c := range columns {
				if apart(c) == least {
					cells[i] = strings.TrimSpace(cells[i] + " " + r.text)
				}
			}
		}
		rows = append(rows, cells)
	}
	return rows
}

// blocksOfPage leaves out a number that stands alone, since that is a page's, a line's or an axis's.
func blocksOfPage(lines []printedLine) (blocks []prose.Block) {
	const widestLeading = 2.6
	var previous *printedLine
	for i := 0; i < len(lines); i++ {
		if end := tableEnd(lines, i); end > i {
			blocks, previous = append(blocks, prose.Block{Kind: prose.Table, Rows: cellsOf(lines[i:end])}), nil
			i = end - 1
			continue
		}
		line, texts := &lines[i], lines[i].texts()
		if len(texts) > 1 && !hasLetter(texts[0]) {
			texts = texts[1:]
		}
		text := strings.Join(texts, " ")
		goesOn := previous != nil && math.Abs(line.size-previous.size) < 0.5 && line.y-previous.y < widestLeading*line.size &&
			!captionStart().MatchString(text) && !sectionNumber().MatchString(strings.Join(line.texts(), " "))
		switch last := len(blocks) - 1; {
		case !hasLetter(text) && (!goesOn || !strings.HasSuffix(text, ".")):
			continue
		case references().MatchString(text) || strings.HasPrefix(text, "Appendix") && !goesOn:
			blocks, line = append(blocks, prose.Block{Kind: prose.Heading, Text: text}), nil
		case goesOn:
			blocks[last].Text = joinLines(blocks[last].Text, text)
		default:
			blocks = append(blocks, prose.Block{Kind: prose.Paragraph, Text: text})
		}
		previous = line
	}
	return blocks
}

// joinLines mends a word that was broken at the end of a line.
func joinLines(before, after string) string {
	if start, broken := strings.CutSuffix(before, "-"); broken && start != "" && hasLetter(start[len(start)-1:]) && hasLetter(after[:1]) {
		return start + after
	}
	return before + " " + after
}
