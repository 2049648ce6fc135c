package xlsx

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/recheck/recheck/internal/format"
	"github.com/recheck/recheck/internal/format/typed"
)

// This file tells a review what a workbook holds beside its view.

// Sheets lists their names.
func Sheets(ctx context.Context, source format.Source) (names []string, err error) {
	err = typed.Read(ctx, source, func(file *typed.File) error {
		book, err := openWorkbook(file)
		if err != nil {
			return err
		}
		for _, s := range book.sheets {
			names = append(names, s.name)
		}
		return nil
	})
	return names, err
}

// A Table is the values of a sheet as texts, without its empty rows. A formula gives the value that is stored with it.
type Table struct {
	Name string
	Rows [][]string
}

// Tables returns the header and the first rows of each sheet.
func Tables(ctx context.Context, source format.Source, mostRows int) (tables []Table, err error) {
	err = typed.Read(ctx, source, func(file *typed.File) error {
		book, err := openWorkbook(file)
		if err != nil {
			return err
		}
		for _, s := range book.sheets {
			var rows [][]string
			content, err := book.readSheet(s, func(r row) error {
				if len(rows) < mostRows {
					rows = append(rows, textsOf(r.cells))
				}
				return nil
			})
			if err != nil {
				return err
			}
			rows = slices.Insert(rows, 0, textsOf(content.header))
			tables = append(tables, Table{s.name, slices.DeleteFunc(rows, func(texts []string) bool { return texts == nil })})
		}
		return nil
	})
	return tables, err
}

// textsOf puts each value of the first hundred columns in its place.
func textsOf(cells []cell) (texts []string) {
	const mostColumns = 100
	for _, c := range cells {
		if c.kind != blank && c.column < mostColumns {
			texts = append(append(texts, make([]string, c.column-len(texts))...), c.text)
		}
	}
	return texts
}

// Highlights lists the cells below the first row that are filled, bold, italic or coloured, as in "Sheet1!B2 bold", and the rules that shade others.
// The view leaves styles out, yet a table may mark its significant values in that way.
func Highlights(ctx context.Context, source format.Source) (cells []string, err error) {
	const most = 100_000
	err = typed.Read(ctx, source, func(file *typed.File) error {
		book, err := openWorkbook(file)
		if err != nil {
			return err
		}
		for _, s := range book.sheets {
			content, err := book.readSheet(s, func(r row) error {
				for _, c := range r.cells {
					if r.index > 0 && c.highlight != "" && len(cells) < most {
						cells = append(cells, fmt.Sprintf("%s!%s%d %s", s.name, columnLetters(c.column), r.index+1, c.highlight))
					}
				}
				return nil
			})
			if err != nil {
				return err
			}
			for _, rules := range content.rules {
				cells = append(cells, s.name+"!"+rules.attribute("sqref")+" shaded by the rule"+ruleOf(rules))
			}
		}
		return nil
	})
	return cells, err
}

// ruleOf words the conditions within an element.
func ruleOf(e *element) (words string) {
	for _, child := range e.children {
		own := []string{child.attribute("type"), child.attribute("operator"), child.attribute("rank"), child.attribute("val"), child.text}
		words += " " + strings.Join(strings.Fields(strings.Join(own, " ")), " ") + ruleOf(child)
	}
	return words
}

// highlightOf words what sets a style of cells apart. Styles is the part that lists it.
func highlightOf(styles, style *element) string {
	chosen := func(list, id string) *element {
		all := styles.childrenOf(list)
		if i, _ := strconv.Atoi(style.attribute(id)); i > 0 && i < len(all) { // The first of each list is the plain one.
			return all[i]
		}
		return &element{}
	}
	var words []string
	for _, e := range chosen("fills", "fillId").childrenOf("patternFill") {
		if e.Name.Local == "fgColor" {
			words = append(words, "filled "+colourOf(e))
		}
	}
	for _, e := range chosen("fonts", "fontId").children {
		switch name, value := e.Name.Local, e.attribute("val"); {
		case value == "0" || value == "false":
		case name == "b":
			words = append(words, "bold")
		case name == "i":
			words = append(words, "italic")
		case name == "color" && e.attribute("rgb") != "" && colourOf(e) != "000000":
			words = append(words, "coloured "+colourOf(e))
		}
	}
	slices.Sort(words)
	return strings.Join(words, ", ")
}

// colourOf leaves out the opacity, which Excel ignores and writers fill in differently.
func colourOf(e *element) string {
	rgb := strings.ToUpper(e.attribute("rgb"))
	return rgb[max(0, len(rgb)-len("RRGGBB")):] + e.attribute("theme") + e.attribute("indexed")
}
