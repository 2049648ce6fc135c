// Package prose turns a document into what a reader reads: typed blocks, in reading order. It reads Markdown,
// HTML, Word, LaTeX and plain text. It leaves out markup, and keeps whatever it does not know to be markup.
package prose

import (
	"context"
	"path"
	"strings"

	"github.com/recheck/recheck/internal/format"
	"github.com/recheck/recheck/internal/format/markup"
)

// A Kind is what a block is to a reader.
type Kind string

// The kinds.
const (
	Heading   Kind = "heading"
	Paragraph Kind = "paragraph"
	Verbatim  Kind = "verbatim" // code or printed output, whose lines are kept
	Table     Kind = "table"
	Picture   Kind = "picture"
	Include   Kind = "include" // another file that LaTeX reads at this place
	Widget    Kind = "widget"  // something that a program draws, such as a chart that is kept as its data
)

// A Block is one part of a document.
type Block struct {
	Kind Kind
	// Line is where it starts, from 1. It is 0 in HTML and Word.
	Line int
	// Text is that of a heading, a paragraph or a verbatim block. A superscript starts with ^, and a subscript with _.
	// That of a picture is the text that stands in for it.
	Text string
	// Level is a heading's depth, from 1.
	Level int
	// Rows are a table's cells. A cell that spans columns is followed by empty ones.
	Rows [][]string
	// Stressed holds the row and column, from 0, of each cell with bold, italic, underlined or struck text.
	Stressed [][2]int
	// Caption belongs to a table, a picture or an include. Label is LaTeX's name for it. The parts of one float share both.
	Caption, Label string
	// Ref names the file of a picture, an include or a widget. Data is its content, if the document holds that.
	Ref  string
	Data []byte
}

// MaxFile bounds a document, which is held in memory.
const MaxFile = markup.MaxFile

// maxSpan bounds the columns that one cell may fill.
const maxSpan = 100

// Read returns the blocks of a file, whose name tells its language. One of no known language is plain text.
func Read(ctx context.Context, name string, file format.Source) ([]Block, error) {
	suffix := strings.ToLower(path.Ext(name))
	if suffix == ".docx" {
		return Word(ctx, file)
	}
	text, err := format.ReadAll(file.Text(), MaxFile, "the document")
	if err != nil {
		return nil, err
	}
	switch suffix {
	case ".md", ".markdown", ".rmd", ".qmd":
		return Markdown(ctx, text)
	case ".html", ".htm":
		return HTML(ctx, text)
	case ".tex", ".ltx", ".rnw":
		return LaTeX(text), nil
	}
	return Plain(text), nil
}

// Plain returns a verbatim block for each run of lines that are not blank.
func Plain(text []byte) (blocks []Block) {
	var lines []string
	for i, line := range strings.Split(unixLines(text)+"\n", "\n") {
		if strings.TrimSpace(line) != "" {
			lines = append(lines, line)
		} else if len(lines) > 0 {
			blocks, lines = append(blocks, Block{Kind: Verbatim, Line: i + 1 - len(lines), Text: strings.Join(lines, "\n")}), nil
		}
	}
	return blocks
}

func unixLines(text []byte) string { return strings.ReplaceAll(string(text), "\r\n", "\n") }

// Squeeze makes one space of each run of white space, and leaves none at the ends.
func Squeeze(text string) string { return strings.Join(strings.Fields(text), " ") }

func among(names, name string) bool { return name != "" && strings.Contains(names, " "+name+" ") }

// addCell ends a table's last row with a cell.
func (b *Block) addCell(text string, span int, stressed bool) {
	row := len(b.Rows) - 1
	if stressed && text != "" {
		b.Stressed = append(b.Stressed, [2]int{row, len(b.Rows[row])})
	}
	b.Rows[row] = append(append(b.Rows[row], text), make([]string, min(max(span, 1), maxSpan)-1)...)
}

// flatten returns the text of some blocks as that of one cell or caption, and the blocks that are no text.
func flatten(blocks []Block) (text string, others []Block) {
	var parts []string
	for _, b := range blocks {
		switch b.Kind {
		case Heading, Paragraph, Verbatim:
			parts = append(parts, b.Text)
		default:
			others = append(others, b)
		}
	}
	return Squeeze(strings.Join(parts, " ")), others
}

// entitle gives a caption and a label to the exhibits among some blocks. A caption that finds none becomes a paragraph.
func entitle(blocks []Block, start int, caption, label string, line int) []Block {
	taken := false
	for i := start; i < len(blocks); i++ {
		if b := &blocks[i]; b.Kind == Table || b.Kind == Picture || b.Kind == Include {
			b.Caption, taken = strings.TrimSpace(caption+" "+b.Caption), true
			if label != "" {
				b.Label = label
			}
		}
	}
	if !taken && caption != "" {
		blocks = append(blocks, Block{Kind: Paragraph, Line: line, Text: caption, Label: label})
	}
	return blocks
}
