package xlsx

import (
	"encoding/xml"
	"slices"
	"strconv"
	"strings"

	"github.com/recheck/recheck/internal/format/typed"
)

// Excel's own limits.
const maxRows, maxColumns = 1 << 20, 1 << 14

// leftOutOfSheet are the elements that say only how a sheet looks on the screen or on paper.
var leftOutOfSheet = []string{
	"sheetPr", "dimension", "sheetViews", "sheetFormatPr", "cols", "conditionalFormatting", "phoneticPr",
	"printOptions", "pageMargins", "pageSetup", "rowBreaks", "colBreaks", "ignoredErrors",
}

// A row has at least one cell. Its index counts from 0.
type row struct {
	index int
	cells []cell
}

// A sheetContent is what a sheet holds besides its rows.
type sheetContent struct {
	// header is the first row, if that is one of distinct texts.
	header   []cell
	settings []*element
	// rules shade cells by their values.
	rules []*element
	links []string
	readings
}

type sheetReader struct {
	*parser
	sheetContent
	strings []richText
	styles  []style
	use     func(row) error
	// next is the lowest index that the next row may have.
	next int
	// keys holds each column's key, and headings those keys that are headings.
	keys     map[int]string
	headings map[string]bool
}

// readSheet hands use each row that has a value. A header is handed on as a row without cells.
func (b *workbook) readSheet(s sheet, use func(row) error) (sheetContent, error) {
	links, err := b.links(s.part)
	if err != nil {
		return sheetContent{}, err
	}
	r := &sheetReader{strings: b.strings, styles: b.styles, use: use, keys: map[int]string{}, headings: map[string]bool{}}
	for _, l := range links {
		r.links = append(r.links, l.kind+" "+l.target)
	}
	slices.Sort(r.links)
	targets := targetsOf(links)
	err = b.parse(s.part, func(p *parser, _ xml.StartElement) error {
		r.parser = p
		return p.eachChild(func(start xml.StartElement) error {
			if start.Name.Local == "sheetData" {
				return p.eachElement(r.readRow)
			}
			e, err := p.element(start, 0)
			if err == nil && e.Name.Local == "conditionalFormatting" {
				r.rules = append(r.rules, e)
			}
			if err == nil && e.matters(leftOutOfSheet) {
				resolve(e, targets)
				r.settings = append(r.settings, e)
			}
			return err
		})
	})
	return r.sheetContent, err
}

func (r *sheetReader) readRow(e *element) error {
	if e.Name.Local != "row" {
		return typed.Unsupported("the element %s among a sheet's rows", e.Name.Local)
	}
	current := row{index: r.next}
	if written := e.attribute("r"); written != "" {
		number, _ := strconv.Atoi(written) // What is no number is 0, and so out of order.
		current.index = number - 1
	}
	if current.index < r.next || current.index >= maxRows {
		return r.malformed("row %.20q is out of order", e.attribute("r"))
	}
	r.next = current.index + 1
	column := -1
	for _, child := range e.children {
		c, err := r.readCell(child, column+1)
		if err != nil {
			return err
		}
		column = c.column
		if err := r.note(c, r.next); err != nil {
			return err
		}
		if c.kind != blank || len(c.extras) > 0 {
			current.cells = append(current.cells, c)
		}
	}
	if len(current.cells) == 0 {
		return nil
	}
	if current.index == 0 && r.takeHeader(current.cells) {
		current.cells = nil
	}
	for i, c := range current.cells {
		current.cells[i].key = r.key(c.column)
	}
	return r.use(current)
}

func (r *sheetReader) takeHeader(cells []cell) bool {
	keys, headings := map[int]string{}, map[string]bool{}
	for _, c := range cells {
		if c.kind != text || len(c.extras) > 0 || headings[c.text] {
			return false
		}
		keys[c.column], headings[c.text] = c.text, true
	}
	r.header, r.keys, r.headings = cells, keys, headings
	return true
}

// key returns a column's heading, or else its letters, with "_" added while they are some other column's heading.
func (r *sheetReader) key(column int) string {
	key, known := r.keys[column]
	if !known {
		key = columnLetters(column)
		for r.headings[key] {
			key += "_"
		}
		r.keys[column] = key
	}
	return key
}

// columnLetters names a column, counted from 0, as Excel does.
func columnLetters(column int) string {
	letter := string(rune('A' + column%26))
	if column < 26 {
		return letter
	}
	return columnLetters(column/26-1) + letter
}

// columnOf returns the column of a reference such as B7, or -1 if it is not one in this row.
func columnOf(reference string, row int) int {
	letters, inRow := strings.CutSuffix(reference, strconv.Itoa(row))
	if !inRow || len(letters) > 3 || strings.Trim(letters, "ABCDEFGHIJKLMNOPQRSTUVWXYZ") != "" {
		return -1
	}
	column := 0
	for _, letter := range letters {
		column = 26*column + int(letter-'A') + 1
	}
	return column - 1
}
