package prose

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/recheck/recheck/internal/text/lazyregexp"
)

// This file finds the structure of LaTeX. It expands no macro and opens no other file.

// LaTeX returns the blocks of a document or a fragment. A command that it does not know stays in the text, as it is written.
func LaTeX(text []byte) []Block {
	d := &texDocument{tex: tex{text: withoutComments(unixLines(text))}, line: 1}
	for d.at < len(d.text) {
		d.step()
	}
	d.flush(len(d.text))
	for len(d.floats) > 0 {
		d.endFloat()
	}
	return d.blocks
}

const (
	verbatimEnvironments = " verbatim Verbatim lstlisting minted alltt Soutput Sinput "
	tableEnvironments    = " tabular tabularx tabulary longtable tabu longtabu tblr "
	floatEnvironments    = " table figure sidewaystable sidewaysfigure subfigure subtable wrapfigure wraptable SCfigure "
	// commentMark stands where a comment was, so that its line is not taken for a blank one.
	commentMark = "\x00"
)

var (
	verbatimEdge = lazyregexp.New(`\\(begin|end)\{(?:` + strings.Join(strings.Fields(verbatimEnvironments), "|") + `)\*?\}`)
	blankLine    = lazyregexp.New(`^\n[ \t]*\n`)
	texStress    = lazyregexp.New(`\\(?:textbf|bfseries|bf|mathbf|bm|boldsymbol|textit|itshape|it|emph|underline|sout)\b`)
	texSpan      = lazyregexp.New(`\\multicolumn\s*\{(\d+)\}`)
	headingLevel = map[string]int{"title": 1, "part": 1, "chapter": 1, "section": 1, "subsection": 2, "subsubsection": 3, "paragraph": 4}
)

// withoutComments keeps every line's number. A % straight after a digit is kept, with the rest of its line: its writer meant per cent.
func withoutComments(text string) string {
	lines, isVerbatim := strings.Split(text, "\n"), false
	for n, line := range lines {
		for i := 0; i < len(line) && !isVerbatim; i++ {
			if line[i] == '\\' {
				i++
			} else if line[i] == '%' && (i == 0 || i == len(line)-1 || line[i-1] < '0' || line[i-1] > '9') {
				line = line[:i] + commentMark
			}
		}
		for _, edge := range verbatimEdge().FindAllStringSubmatch(line, -1) {
			isVerbatim = edge[1] == "begin"
		}
		lines[n] = line
	}
	return strings.Join(lines, "\n")
}

// A texDocument collects blocks while its source is scanned.
type texDocument struct {
	tex
	blocks []Block
	floats []texFloat
	// from is where the paragraph so far starts. Line is the number of the line at the offset counted.
	from, line, counted int
}

// A texFloat is an open figure or table, whose blocks start at an index.
type texFloat struct {
	start, line    int
	caption, label string
}

func (d *texDocument) lineAt(offset int) int {
	if offset > d.counted {
		d.line, d.counted = d.line+strings.Count(d.text[d.counted:offset], "\n"), offset
	}
	return d.line
}

// flush ends the paragraph at an offset. The next starts where the scan is.
func (d *texDocument) flush(end int) {
	source := d.text[d.from:end]
	if text := texText(source); text != "" {
		d.blocks = append(d.blocks, Block{Kind: Paragraph, Line: d.lineAt(end - len(strings.TrimLeft(source, " \t\n"+commentMark))), Text: text})
	}
	d.from = d.at
}

func (d *texDocument) add(start int, b Block) {
	d.flush(start)
	b.Line = d.lineAt(start)
	d.blocks = append(d.blocks, b)
}

func (d *texDocument) step() {
	start := d.at
	if d.text[start] != '\\' {
		if d.at++; d.text[start] == '\n' && blankLine().MatchString(d.text[start:min(start+200, len(d.text))]) {
			d.flush(start)
		}
		return
	}
	switch name := d.command(); {
	case headingLevel[name] > 0:
		d.add(start, Block{Kind: Heading, Level: headingLevel[name], Text: texText(d.lastArgument())})
	case name == "includegraphics" || name == "includesvg" || name == "includepdf":
		d.add(start, Block{Kind: Picture, Ref: strings.TrimSpace(d.lastArgument())})
	case among(" input include subfile csvautotabular verbatiminput lstinputlisting ", name):
		d.add(start, Block{Kind: Include, Ref: strings.TrimSpace(d.lastArgument())})
	case name == "caption" && len(d.floats) > 0:
		f, caption := &d.floats[len(d.floats)-1], d.lastArgument()
		f.caption, f.label = strings.TrimSpace(f.caption+" "+texText(caption)), cmp.Or(f.label, argumentOf(caption, "label"))
		d.flush(start)
	case name == "label" && len(d.floats) > 0:
		f := &d.floats[len(d.floats)-1]
		f.label = cmp.Or(f.label, d.argument())
	case name == "item" || name == "par":
		d.flush(start)
	case name == "begin":
		d.begin(start)
	case name == "end":
		if among(floatEnvironments, strings.TrimSuffix(d.argument(), "*")) && len(d.floats) > 0 {
			d.flush(start)
			d.endFloat()
		}
	}
}

func (d *texDocument) endFloat() {
	f := d.floats[len(d.floats)-1]
	d.floats, d.blocks = d.floats[:len(d.floats)-1], entitle(d.blocks, f.start, f.caption, f.label, f.line)
}

func (d *texDocument) begin(start int) {
	const deepest = 16
	environment := d.argument()
	switch name := strings.TrimSuffix(environment, "*"); {
	case among(floatEnvironments, name) && len(d.floats) < deepest:
		d.environmentArguments(environment)
		d.flush(start)
		d.floats = append(d.floats, texFloat{start: len(d.blocks), line: d.lineAt(start)})
	case among(verbatimEnvironments, name):
		d.add(start, Block{Kind: Verbatim, Text: strings.Trim(d.body(environment), "\n")})
	case among(tableEnvironments, name):
		d.environmentArguments(environment)
		table, inCells := texTable(d.body(environment))
		d.add(start, table)
		for _, b := range inCells {
			b.Line = d.line
			d.blocks = append(d.blocks, b)
		}
	case name == "document" || name == "abstract":
		d.flush(start)
	}
}

// argumentOf returns the argument of a command's first use, or "".
func argumentOf(source, command string) string {
	for t := (tex{text: source}); t.at < len(t.text); {
		if t.text[t.at] != '\\' {
			t.at++
		} else if t.command() == command {
			return t.lastArgument()
		}
	}
	return ""
}

// texTable splits a table's body into cells. It also returns the pictures and files that those include.
func texTable(body string) (table Block, inCells []Block) {
	table = Block{Kind: Table, Label: argumentOf(body, "label")}
	for _, cells := range texRows(body) {
		if caption := argumentOf(cells[0], "caption"); caption != "" && len(cells) == 1 && table.Caption == "" {
			table.Caption = texText(cells[0])
			continue
		}
		if len(cells) == 1 && texText(cells[0]) == "" {
			continue
		}
		table.Rows = append(table.Rows, nil)
		for _, cell := range cells {
			span := 1
			if match := texSpan().FindStringSubmatch(cell); match != nil {
				span, _ = strconv.Atoi(match[1]) // One that is too large is cut.
			}
			table.addCell(texText(cell), span, texStress().MatchString(cell))
			if ref := argumentOf(cell, "includegraphics"); ref != "" {
				inCells = append(inCells, Block{Kind: Picture, Ref: ref})
			}
			if ref := argumentOf(cell, "input"); ref != "" {
				inCells = append(inCells, Block{Kind: Include, Ref: ref})
			}
		}
	}
	return table, inCells
}

// texRows cuts a table's body at each & and \\ that is in no group and no other environment.
func texRows(body string) (rows [][]string) {
	var cells []string
	t, from := tex{text: body}, 0
	for t.at < len(body) {
		switch start := t.at; body[start] {
		case '{':
			t.argument()
		case '&':
			t.at++
			cells, from = append(cells, body[from:start]), t.at
		case '\\':
			if name := t.command(); name == "begin" {
				t.body(t.argument())
			} else if name == `\` || name == "tabularnewline" {
				t.length()
				rows, cells, from = append(rows, append(cells, body[from:start])), nil, t.at
			}
		default:
			t.at++
		}
	}
	return append(rows, append(cells, body[from:]))
}
