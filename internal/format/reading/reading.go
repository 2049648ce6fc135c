// Package reading holds the formats named NAME+prose, whose view is what a reader reads: the words, numbers, table
// cells and pictures of a file, in order. Markup and the talk of tools are left out, by a closed list.
//
// The view is {"passages": [...], "stamps": [...]}, and that of a notebook is {"cells": [...]} with one such for each cell.
// A date, a tool's version or a machine's name moves from its passage to "stamps", where it counts unless a rule masks it.
package reading

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/recheck/recheck/internal/format"
	"github.com/recheck/recheck/internal/rule/selector"
)

// The names of the formats.
const (
	Text     = "text+prose"
	CSV      = "csv+prose"
	Markdown = "markdown+prose"
	LaTeX    = "latex+prose"
	HTML     = "html+prose"
	Word     = "docx+prose"
	PDF      = "pdf+prose"
	Notebook = "notebook+prose"
)

// MaxText bounds plain text, CSV, Markdown and LaTeX, and maxFile the files that hold pictures. All are held in memory.
const (
	MaxText = 32 << 20
	maxFile = 256 << 20
)

// A language is a way to read files.
type language struct {
	name     string
	read     func(*reader, []byte) error
	pictures bool
	isBinary bool
}

var languages = []language{
	{name: Text, read: (*reader).plain},
	{name: CSV, read: (*reader).csv},
	{name: Markdown, read: (*reader).markdown},
	{name: LaTeX, read: (*reader).latex},
	{name: HTML, read: (*reader).html, pictures: true},
	{name: Notebook, read: (*reader).notebook, pictures: true},
	{name: PDF, read: (*reader).pdf, pictures: true, isBinary: true},
	{name: Word, read: (*reader).word, pictures: true, isBinary: true},
}

// They have no suffixes and no magic, so nothing chooses one of them but a policy that names it.
func init() {
	for _, l := range languages {
		format.Register(&format.Format{
			Name: l.name, Shape: format.Values, Pictures: l.pictures, Where: where, Contents: "passages",
			Open: func(ctx context.Context, file format.Source) (format.View, error) {
				document, err := Read(ctx, l.name, file)
				if err != nil {
					return nil, err
				}
				view, err := document.view()
				return bytes.NewReader(view), err
			},
		})
	}
}

// A Document is what a reader reads in one file.
type Document struct {
	// Parts has one for each cell of a notebook, and else only one.
	Parts      []Part
	IsNotebook bool
	// IsFigure says that it is a PDF with marks and next to no running text, which is better compared as a figure.
	IsFigure bool
	// Aside has the first example of each kind of thing that was left out.
	Aside []Aside
}

// A Part is a cell of a notebook, or a whole document.
type Part struct {
	Passages []Passage
	// IsOutput says that it is what a cell of code shows.
	IsOutput bool
}

// A Passage is a paragraph, a line of output, a table or a picture.
type Passage struct {
	Text string     `json:"text,omitempty"`
	Rows [][]string `json:"rows,omitempty"`
	// Picture is the view of one, or a digest of something that is drawn. File is the picture itself, if the document holds it.
	Picture json.RawMessage `json:"picture,omitempty"`
	File    []byte          `json:"-"`
	// Line is where it starts, or 0.
	Line int `json:"-"`
}

// An Aside is something that is no finding.
type Aside struct{ Kind, Example string }

// Read reads a file in one of the formats.
func Read(ctx context.Context, name string, file format.Source) (*Document, error) {
	at := slices.IndexFunc(languages, func(l language) bool { return l.name == name })
	if at < 0 {
		return nil, fmt.Errorf("%s is no format of prose", name)
	}
	l, limit, content := languages[at], int64(MaxText), file.Reader
	if l.pictures {
		limit = maxFile
	}
	if !l.isBinary {
		content = file.Text()
	}
	data, err := format.ReadAll(content, min(limit, file.MaxBytes), "the document")
	if err != nil {
		return nil, err
	}
	r := &reader{ctx: ctx, source: file, Document: &Document{Parts: make([]Part, 1)}}
	if !l.isBinary {
		data = r.asUTF8(data)
	}
	if err := l.read(r, data); err != nil {
		return nil, err
	}
	return r.Document, ctx.Err()
}

type partView struct {
	Passages []Passage `json:"passages"`
	Stamps   []string  `json:"stamps,omitempty"`
}

func (d *Document) view() ([]byte, error) {
	views := make([]partView, len(d.Parts))
	for i, part := range d.Parts {
		views[i].Passages = part.Without(func(s Stamp) bool {
			views[i].Stamps = append(views[i].Stamps, s.Text)
			return true
		}).Passages
	}
	if !d.IsNotebook {
		return json.Marshal(views[0])
	}
	return json.Marshal(struct {
		Cells []partView `json:"cells"`
	}{views})
}

// PathOf returns the place of a part in the view.
func (d *Document) PathOf(part int) string {
	if d.IsNotebook {
		return fmt.Sprintf("$.cells[%d]", part)
	}
	return "$"
}

// where reads as in "cell 7, passage 2, row 3".
func where(at selector.Path) string {
	nouns := map[string]string{"cells": "cell", "passages": "passage", "rows": "row", "stamps": "stamp"}
	var words []string
	for i := 1; i < len(at); i++ {
		if noun := nouns[at[i-1].Name]; noun != "" && at[i].Kind != selector.Name {
			words = append(words, fmt.Sprintf("%s %d", noun, at[i].Index+1))
		}
	}
	return strings.Join(words, ", ")
}
