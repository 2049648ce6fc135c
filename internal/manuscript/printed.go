package manuscript

import (
	"context"
	"encoding/csv"
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/recheck/recheck/internal/format"
	"github.com/recheck/recheck/internal/format/prose"
	"github.com/recheck/recheck/internal/rule/numeral"
	"github.com/recheck/recheck/internal/text/lazyregexp"
)

// This file reads text as programs write it: "name: value" lines, tables lined up with spaces, and tables with a delimiter.

// A printed is a text that is being read.
type printed struct {
	emit   func(*row) error
	copies *Copies
	suffix string

	row row
	// head is the last line without a value, which may name the columns below it. Used says that it has.
	head     []token
	headUsed bool
	// above holds the last few lines of words.
	above []string
	// heads names the columns of a delimited table. InBody says that a row of values has come.
	heads     []string
	inBody    bool
	lastLabel string
	delimiter string
	spans     []numeral.Span
}

// A token is a word with the columns of text that it takes up.
type token struct {
	text       string
	start, end int
}

var (
	colour = lazyregexp.New(`\x1b\[[\d;]*[a-zA-Z]`)
	// thousands is a number that commas would otherwise cut in pieces.
	thousands = lazyregexp.New(`(?:^|[\s(=])-?[1-9]\d{0,2}(?:,\d{3})+(?:$|[\s.)]|, )`)
	// headNumber matches the numbers that R, statsmodels and pandas put in the head of a table.
	headNumber = lazyregexp.New(`\[0\.\d+ +0\.\d+\]$|2\.5 ?% +97\.5 ?%|25% +50% +75%`)
	wordRun    = lazyregexp.New(`\S+`)
	texRowEnd  = lazyregexp.New(`\\\\(?:\[[^\]]*\])?`)
	texMacro   = lazyregexp.New(`^\s*\\(?:(?:re)?newcommand|def)\*?\{?\\([a-zA-Z]+)\}?`)
)

// isRule reports whether a line is only drawn, as one of dashes is.
func isRule(line string) bool { return strings.Trim(line, "-=+|:_ \t\n─") == "" }

func (p *printed) read(text io.Reader) error {
	return eachLine(text, func(number int, line string) error {
		if p.row.at == "" {
			p.row.line = number
		}
		if p.copies.has(line) {
			return nil
		}
		if strings.IndexByte(line, '\x1b') >= 0 {
			line = colour().ReplaceAllString(line, "")
		}
		// A terminal shows only what follows the last carriage return. R Markdown puts ## before what is printed.
		return p.line(strings.TrimPrefix(line[strings.LastIndexByte(line, '\r')+1:], "## "))
	})
}

func (p *printed) line(line string) error {
	switch {
	case strings.TrimSpace(line) == "":
		if p.suffix != ".tex" {
			p.endTable()
		}
		return nil
	case isRule(line), strings.HasPrefix(line, "> "): // R echoes its code after a prompt.
		return nil
	case p.suffix == ".tex":
		return p.texLine(line)
	case p.suffix == ".csv":
		return p.cells(p.splitCSV(line))
	case strings.IndexByte(line, '\t') >= 0:
		return p.cells(strings.Split(line, "\t"))
	case strings.Contains(line, " | ") || line[0] == '|':
		if cells := strings.Split(strings.Trim(line, " |"), "|"); len(p.heads) > 0 || !hasDigit(line) {
			return p.cells(cells)
		}
	}
	return p.spaced(line)
}

func (p *printed) endTable() {
	if p.headUsed || p.inBody {
		p.row.block++
		p.above, p.row.heading = p.above[:0], ""
	}
	p.head, p.headUsed, p.heads, p.inBody = nil, false, nil, false
}

func (p *printed) texLine(line string) error {
	if strings.HasPrefix(strings.TrimSpace(line), "%") {
		return nil
	}
	if strings.Contains(line, `\begin{tabular`) || strings.Contains(line, `\begin{longtable`) {
		p.endTable()
	}
	if !strings.Contains(line, "&") {
		var text []string
		for _, b := range prose.LaTeX([]byte(texMacro().ReplaceAllString(line, "$1 "))) {
			text = append(text, withoutTeX(b.Text))
		}
		if joined := strings.TrimSpace(strings.Join(text, " ")); joined != "" && !p.inBody {
			return p.spaced(joined)
		}
		return nil
	}
	for _, b := range prose.LaTeX([]byte(`\begin{tabular}{}` + texRowEnd().ReplaceAllString(line, " ") + "\n" + `\end{tabular}`)) {
		for _, cells := range b.Rows {
			if err := p.cells(cells); err != nil {
				return err
			}
		}
	}
	return nil
}

// splitCSV takes the delimiter from the first line. With semicolons, a comma is a decimal one.
func (p *printed) splitCSV(line string) []string {
	if p.delimiter == "" {
		p.delimiter = slices.MaxFunc([]string{",", ";", "\t"}, func(a, b string) int { return strings.Count(line, a) - strings.Count(line, b) })
	}
	if p.delimiter == ";" {
		line = strings.ReplaceAll(line, ",", ".")
	}
	if strings.IndexByte(line, '"') >= 0 {
		quoted := csv.NewReader(strings.NewReader(line))
		quoted.Comma, quoted.LazyQuotes = rune(p.delimiter[0]), true
		if cells, err := quoted.Read(); err == nil {
			return cells
		}
	}
	return strings.Split(line, p.delimiter)
}

// isPlainNumber is a quick answer to isValue, for the commonest cells.
func isPlainNumber(text string) bool {
	for i := range len(text) {
		if c := text[i]; c > '9' || c < '-' || c == '/' {
			return false
		}
	}
	return text != "" && text[len(text)-1] >= '0'
}

// cells takes a row of a delimited table.
func (p *printed) cells(cells []string) error {
	const inCell = 16
	for i := range cells {
		cells[i] = strings.TrimSpace(cells[i])
	}
	if !p.inBody && isHead(cells, p.heads == nil) {
		p.heads = append(p.heads, make([]string, max(0, len(cells)-len(p.heads)))...)
		for i, cell := range cells {
			p.heads[i] = strings.TrimSpace(p.heads[i] + " " + cell)
		}
		return nil
	}
	p.inBody, p.row.cells, p.row.label = true, p.row.cells[:0], ""
	continues := continuesRow(cells)
	// R leaves the head of the row names out.
	shift := min(1, max(0, len(cells)-len(p.heads)))
	for i, text := range cells {
		if !isPlainNumber(text) && !isValue(text) {
			p.row.label = strings.TrimSpace(p.row.label + " " + text)
			continue
		}
		head := ""
		if i >= shift && i-shift < len(p.heads) {
			head = p.heads[i-shift]
		}
		if continues {
			head += " SE"
		}
		p.eachValue(text, func(c cell, _ numeral.Span) {
			c.column, c.ordinal = head, i*inCell+min(c.ordinal, inCell-1)
			p.row.cells = append(p.row.cells, c)
		})
	}
	if continues {
		p.row.label = p.lastLabel
	}
	p.lastLabel = p.row.label
	return p.emit(&p.row)
}

// eachValue gives the numbers of a text, each with its ordinal there.
func (p *printed) eachValue(text string, use func(cell, numeral.Span)) {
	if isPlainNumber(text) {
		if q, ok := quantityOf(text); ok {
			use(cell{quantity: q, text: text}, numeral.Span{End: len(text)})
		}
		return
	}
	p.spans = numeral.Append(p.spans[:0], []byte(text))
	if strings.IndexByte(text, ',') >= 0 {
		p.joinThousands(text)
	}
	for i, span := range p.spans {
		number := text[span.Start:span.End]
		if q, ok := quantityOf(strings.ReplaceAll(number, ",", "")); ok {
			use(cell{quantity: q, text: number, ordinal: i, isBound: strings.HasSuffix(strings.TrimRight(text[:span.Start], " "), "<")}, span)
		}
	}
}

func (p *printed) joinThousands(text string) {
	for _, found := range thousands().FindAllStringIndex(text, -1) {
		inside := func(s numeral.Span) bool { return s.Start >= found[0] && s.Start < found[1] }
		first := slices.IndexFunc(p.spans, inside)
		if first < 0 {
			continue
		}
		whole := numeral.Span{Start: p.spans[first].Start}
		rest := text[whole.Start+1:]
		whole.End = whole.Start + 1 + len(strings.TrimRight(rest[:len(rest)-len(strings.TrimLeft(rest, "0123456789,."))], ",."))
		p.spans = slices.Insert(slices.DeleteFunc(p.spans, inside), first, whole)
	}
}

// spaced takes a line without delimiters. Each value is labelled by the words before it, or else by the head above it.
func (p *printed) spaced(line string) error {
	var spans []numeral.Span
	p.row.cells, p.row.label = p.row.cells[:0], ""
	p.eachValue(line, func(c cell, span numeral.Span) { p.row.cells, spans = append(p.row.cells, c), append(spans, span) })
	if len(spans) == 0 || strings.ContainsAny(line, "[%") && headNumber().MatchString(strings.TrimSpace(line)) {
		p.words(line)
		return nil
	}
	if p.heads != nil {
		p.endTable()
	}
	inline, from := false, 0
	for i, span := range spans {
		if before := line[from:span.Start]; hasLetter(before) {
			p.row.cells[i].column, inline = strings.Trim(before, " \t:=,;|%\"'"), inline || i > 0 && !isMissing(before) && (i > 1 || spans[0].Start > 0 || len(p.head) == 0)
		}
		from = span.End
	}
	first := &p.row.cells[0]
	start, name, named := strings.Cut(first.column, ":")
	switch isNamed := strings.ContainsAny(line[:spans[0].Start], ":="); {
	case len(p.head) > 0 && !inline && (!isNamed || len(spans) > 1) && p.underHead(line, spans):
	case named:
		p.row.label, first.column = start, strings.TrimSpace(name)
	case !inline && len(spans) > 1:
		p.row.label, first.column = first.column, ""
	case first.column == "":
		first.column = strings.TrimSpace(line[spans[0].End:nextStart(spans, len(line))])
	}
	return p.emit(&p.row)
}

func isMissing(text string) bool { return numeral.IsMissing([]byte(strings.TrimSpace(text))) }

func nextStart(spans []numeral.Span, end int) int {
	if len(spans) > 1 {
		return spans[1].Start
	}
	return end
}

// words takes a line without a value, which may head a table or a part of the output.
func (p *printed) words(line string) {
	const mostAbove, longest = 3, 200
	// Pandas gives the name of the index a line of its own, under the head.
	if len(p.head) > 0 && !p.headUsed && p.head[0].start > 0 && line[0] != ' ' && len(strings.TrimSpace(line)) <= p.head[0].start {
		return
	}
	p.endTable()
	p.row.block++
	p.above = append(p.above[max(0, len(p.above)+1-mostAbove):], line[:min(len(line), longest)])
	p.row.heading = strings.Join(p.above, " ")
	if line[0] == ' ' || strings.Contains(strings.TrimSpace(line), "  ") {
		for _, at := range wordRun().FindAllStringIndex(line, mostInLine) {
			p.head = append(p.head, token{line[at[0]:at[1]], at[0], at[1]})
		}
	}
}

// underHead gives each value the words of the head that stand above it, and reports whether the last one has any.
func (p *printed) underHead(line string, spans []numeral.Span) bool {
	label := strings.TrimRight(line[:spans[0].Start], " <")
	columns, ordinals, next := make([]string, len(spans)), make([]int, len(spans)), 0
	for i, span := range spans {
		for ordinals[i] = -1 - i; next < len(p.head) && p.head[next].start < span.End; next++ {
			// The head of the row names, or of a missing value, is no part of this one's.
			if t := p.head[next]; t.start < len(label) && t.end < span.Start {
				continue
			} else if columns[i] != "" && t.start-p.head[next-1].end > 1 {
				columns[i] = ""
			}
			columns[i], ordinals[i] = strings.TrimSpace(columns[i]+" "+p.head[next].text), next
		}
	}
	if columns[len(spans)-1] == "" {
		return false
	}
	// In a data frame with numbered rows, the label follows the number.
	p.row.label = strings.TrimSpace(label)
	for i := range p.row.cells {
		c := &p.row.cells[i]
		if i > 0 && c.column != "" && !isMissing(c.column) {
			p.row.label += " " + c.column
		}
		c.column, c.ordinal = columns[i], ordinals[i]
	}
	if !p.headUsed {
		p.headUsed, p.row.heading = true, strings.Join(p.above[:max(0, len(p.above)-1)], " ")
	}
	return true
}

// notebookText is a string, which a notebook may store as a list of lines.
type notebookText string

func (t *notebookText) UnmarshalJSON(text []byte) error {
	var lines []string
	if json.Unmarshal(text, &lines) == nil {
		*t = notebookText(strings.Join(lines, ""))
		return nil
	}
	return json.Unmarshal(text, (*string)(t))
}

// readNotebook reads what the cells printed and showed, and not their sources.
func (p *printed) readNotebook(source format.Source) error {
	var notebook struct {
		Cells []struct {
			Outputs []struct {
				Text notebookText
				Data struct {
					Plain notebookText `json:"text/plain"`
				}
			}
		}
	}
	text, err := format.ReadAll(source.Text(), prose.MaxFile, "the notebook")
	if err != nil {
		return err
	}
	if err := json.Unmarshal(text, &notebook); err != nil {
		return err
	}
	for i, cell := range notebook.Cells {
		p.row.at = fmt.Sprint("cell ", i+1)
		for _, output := range cell.Outputs {
			if err := p.read(strings.NewReader(string(output.Text+output.Data.Plain) + "\n\n")); err != nil {
				return err
			}
		}
	}
	return nil
}

// readDocument reads a made document's tables and printed output. Its prose may have been typed, and so is no source.
func (p *printed) readDocument(ctx context.Context, name string, source format.Source) error {
	blocks, err := prose.Read(ctx, name, source)
	for i, b := range blocks {
		p.endTable()
		p.row.at, p.row.heading = fmt.Sprint("block ", i+1), b.Caption
		if b.Kind == prose.Verbatim && err == nil {
			err = p.read(strings.NewReader(b.Text))
		}
		for _, cells := range b.Rows {
			if err == nil && len(cells) > 0 {
				err = p.cells(cells)
			}
		}
	}
	return err
}
