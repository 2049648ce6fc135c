// Package pdf is the format "pdf": the graph of objects that a PDF's catalogue reaches, with its streams decoded.
//
// The view is {"pages": [...], "properties": the catalogue, "summary": the title, author and so on}. A page is
// {"characters": the texts that it shows, "drawing": its operations, "properties": its dictionary}. A name is "/Name",
// a string "(text)", and a stream its dictionary with "@data", "@picture", or "@characters" and "@drawing". An object
// that is met again is "@same as" the place where it was first met, so no object's number is in the view.
package pdf

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"

	"github.com/recheck/recheck/internal/format"
)

const (
	// maxFile bounds a file, and maxView its view, which are both held in memory.
	maxFile, maxView = 1 << 30, 1 << 30
	// maxDecoded bounds what all its streams are decoded to.
	maxDecoded = 4 << 30
	// A small file has lower bounds: so many times its size, and so many bytes more. Deflate reaches about 1,000 times.
	decodedGrowth, viewGrowth, freeGrowth = 2000, 500, 32 << 20
)

func init() {
	format.Register(&format.Format{
		Name: "pdf", Shape: format.Values, Suffixes: []string{".pdf"}, Magic: recognize, Open: open, Pictures: true, Where: where, Contents: "pages",
		Damages: []format.Damage{{Label: "a truncated PDF", Keep: func(size int64) int64 { return min(size/2, 20) }}},
	})
}

func recognize(head []byte) bool { return bytes.HasPrefix(head, []byte("%PDF-")) }

func open(ctx context.Context, source format.Source) (format.View, error) {
	data, err := format.ReadAll(source, min(maxFile, source.MaxBytes), "the PDF")
	if err != nil {
		return nil, err
	}
	view, err := Read(ctx, source, data)
	return bytes.NewReader(view), err
}

// Read returns the view of a file, and shows the source its pages and the pictures on them.
func Read(ctx context.Context, source format.Source, data []byte) (json.RawMessage, error) {
	f, err := load(ctx, data, min(maxDecoded, source.MaxBytes, freeGrowth+decodedGrowth*int64(len(data))))
	if err != nil {
		return nil, err
	}
	w := f.newWriter()
	w.source = source
	catalogue := maps.Clone(f.dictionary(f.trailer["Root"]))
	if catalogue == nil {
		f.damaged("it has no catalogue")
		return nil, f.err
	}
	w.meet(f.trailer["Root"], "the catalogue")
	pages := w.findPages(nil, catalogue["Pages"], dictionary{}, 0)
	delete(catalogue, "Pages")

	w.view = append(w.view, `{"pages":[`...)
	for i, page := range pages {
		w.page(i+1, page)
	}
	w.end(']')
	w.place = "the document"
	w.view = append(w.view, `,"properties":`...)
	w.object(catalogue)
	w.view = append(w.view, `,"summary":`...)
	w.object(withoutProducer(f.dictionary(f.trailer["Info"])))
	w.view = append(w.view, `,"tail":[`...)
	for i := 0; i < len(w.postponed); i++ {
		w.place = fmt.Sprintf("tail %d", i)
		w.object(w.postponed[i])
		w.view = append(w.view, ',')
	}
	if len(f.trailing) > 0 {
		w.quote(format.Digest(f.trailing))
	}
	w.end(']')
	return append(w.view, '}'), f.err
}

func withoutProducer(info dictionary) dictionary {
	kept := dictionary{}
	for key, value := range info {
		if key != "Producer" && key != "Creator" && key != "PTEX.Fullbanner" {
			kept[key] = value
		}
	}
	return kept
}

// inheritable are the keys that a page takes from the tree above it.
var inheritable = []name{"Resources", "MediaBox", "CropBox", "Rotate"}

// findPages appends the pages below a node of their tree, each with what it inherits. How the tree is shaped is left out.
func (w *writer) findPages(pages []dictionary, node object, inherited dictionary, depth int) []dictionary {
	d := w.dictionary(node)
	r, isReference := node.(reference)
	if d == nil || !isReference || w.met[r.number] != "" || depth > maxNesting {
		w.damaged("its tree of pages is broken after page %d", len(pages))
		return pages
	}
	isPage := w.name(d["Type"]) == "Page" || d["Kids"] == nil
	inherited = maps.Clone(inherited)
	for key, value := range d {
		switch {
		case key == "Parent", key == "Type", !isPage && (key == "Kids" || key == "Count"):
		case isPage || slices.Contains(inheritable, key):
			inherited[key] = value
		default:
			inherited[name(fmt.Sprintf("%s of level %d", key, depth))] = value
		}
	}
	if isPage {
		w.meet(node, fmt.Sprintf("page %d", len(pages)+1))
		return append(pages, inherited)
	}
	w.meet(node, "the tree of pages")
	before := len(pages)
	for _, kid := range w.array(d["Kids"]) {
		pages = w.findPages(pages, kid, inherited, depth+1)
	}
	// Viewers go by this count, so a wrong one hides pages.
	if count := w.integer(d["Count"], -1); count != len(pages)-before {
		w.damaged("it claims %d pages where it has %d", count, len(pages)-before)
	}
	return pages
}

func (w *writer) page(number int, page dictionary) {
	start := len(w.view)
	w.place = fmt.Sprintf("page %d", number)
	var content []byte
	readable := true
	for _, part := range w.list(page["Contents"]) {
		s, ok := w.resolve(part).(*stream)
		if ok {
			data, rest := w.decode(s)
			content, ok = append(append(content, data...), '\n'), len(rest) == 0
		}
		readable = readable && ok
	}
	if readable { // Otherwise they are compared as objects too.
		delete(page, "Contents")
	}
	w.view = append(w.view, '{')
	w.content("", content, page["Resources"])
	w.view = append(w.view, `"properties":`...)
	w.object(page)
	w.view = append(w.view, "},"...)
	if w.source.OnPicture != nil {
		w.source.Show(format.Picture{Place: w.place, Digest: format.Digest(w.view[start:]), Drawn: true, Frames: drawPage(w.ctx, w.data, number)})
	}
}
