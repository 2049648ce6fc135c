// Package xlsx presents an Excel workbook as the JSON {order, sheets, settings, parts}.
//
// It reads the XML itself, since a library shows only what it knows. Here each part and each element is
// in the view unless a list in this package leaves it out, so charts, comments and macros are compared too.
package xlsx

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/recheck/recheck/internal/format"
	"github.com/recheck/recheck/internal/format/typed"
	"github.com/recheck/recheck/internal/format/zipped"
	"github.com/recheck/recheck/internal/rule/selector"
)

func init() {
	format.Register(&format.Format{
		Name: "xlsx", Shape: format.Values, Suffixes: []string{".xlsx", ".xlsm"}, Magic: looksLike,
		Open: typed.Open(write), Edit: typed.Edit(edit), Column: columnPath, Where: where,
		Damages: []format.Damage{{Label: "a truncated workbook", Keep: format.AllButLastByte}},
	})
}

// looksLike knows a workbook only if a part of xl/ comes early. Other documents of Office start in the same way.
func looksLike(head []byte) bool {
	return zipped.FirstName(head) != "" && (bytes.Contains(head, []byte("xl/w")) || bytes.Contains(head, []byte("xl/_rels/")) || bytes.Contains(head, []byte("xl/theme/")))
}

func columnPath(name string) selector.Path {
	each := selector.Step{Kind: selector.Wildcard}
	return selector.Path{selector.Key("sheets"), each, selector.Key("rows"), each, selector.Key(name)}
}

// where words a cell's place with the row's number as Excel shows it.
func where(path selector.Path) string {
	if len(path) < 5 || path[0] != selector.Key("sheets") || path[2] != selector.Key("rows") {
		return ""
	}
	return fmt.Sprintf("sheet %s, row %d, column %s", path[1].Name, path[3].Index+1, path[4].Name)
}

func write(w *typed.Writer) error {
	book, err := openWorkbook(w.File)
	if err != nil {
		return err
	}
	w.Begin('{')
	w.Key("order").Begin('[')
	for _, s := range book.sheets {
		w.String(s.name)
	}
	w.End(']')
	w.Key("sheets").Begin('{')
	for _, s := range book.sheets {
		if err := book.writeSheet(w.Key(s.name), s); err != nil {
			return err
		}
	}
	w.End('}')
	w.Key("dates_from").String(book.epoch)
	writeElements(w.Key("settings"), book.settings)
	w.Key("parts").Begin('{')
	for _, name := range book.zip.Names() {
		if book.accounted[name] {
			continue
		}
		if err := book.writePart(w.Key(name), name); err != nil {
			return err
		}
	}
	w.End('}')
	w.End('}')
	return book.zip.VerifyRest()
}

func (b *workbook) writeSheet(w *typed.Writer, s sheet) error {
	w.Begin('{')
	w.Key("state").String(s.state)
	w.Key("rows").Begin('[')
	written := 0
	content, err := b.readSheet(s, func(r row) error {
		for ; written < r.index; written++ {
			w.JSON("{}")
		}
		written++
		w.Begin('{')
		for _, c := range r.cells {
			c.write(w.Key(c.key))
		}
		w.End('}')
		return w.Err()
	})
	if err != nil {
		return err
	}
	w.End(']')
	w.Key("header").Begin('{')
	for _, c := range content.header {
		w.Key(columnLetters(c.column)).String(c.text)
	}
	w.End('}')
	content.write(w)
	writeElements(w.Key("settings"), content.settings)
	w.Key("links").Begin('[')
	for _, link := range content.links {
		w.String(link)
	}
	w.End(']')
	w.End('}')
	return nil
}

// writePart writes a part that this package has no knowledge of: as its elements if it is XML, and else by its bytes.
func (b *workbook) writePart(w *typed.Writer, name string) error {
	if strings.HasSuffix(name, ".xml") || strings.HasSuffix(name, ".rels") || strings.HasSuffix(name, ".vml") {
		root, err := b.load(name)
		if err == nil {
			root.write(w, "")
			return w.Err()
		}
		// Excel's own VML is not always well formed. Damage to the zip is found again below.
		if _, malformed := errors.AsType[*format.SyntaxError](err); !malformed && !errors.Is(err, format.ErrTooLarge) {
			return err
		}
	}
	return b.zip.Read(name, func(r io.Reader) error { return w.Digest(r) })
}
