// Package notebook is the format "notebook": a Jupyter notebook's sources and outputs, without what every run changes.
//
// The view is the notebook's own JSON. Text that is stored as a list of lines is one string, adjacent outputs
// of one stream are joined, and a picture, drawing, page or PDF is the view of its own format.
package notebook

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/recheck/recheck/internal/format"
	"github.com/recheck/recheck/internal/format/html"
	"github.com/recheck/recheck/internal/format/ipynb"
	"github.com/recheck/recheck/internal/format/pdf"
	"github.com/recheck/recheck/internal/format/strictjson"
	"github.com/recheck/recheck/internal/format/svg"
	"github.com/recheck/recheck/internal/rule/selector"
	"github.com/recheck/recheck/internal/text/lazyregexp"
)

// maxFile bounds a notebook, which is held in memory.
const maxFile = 512 << 20

func init() {
	format.Register(&format.Format{
		Name: "notebook", Shape: format.Values, Suffixes: []string{".ipynb"}, Open: open, Pictures: true, Where: where, Contents: "cells",
		Damages: []format.Damage{{Label: "trailing data", Append: "{"}},
	})
}

// An object keeps the members that are not looked at just as they are written, so that none is lost.
type object map[string]json.RawMessage

// asObject returns nil for a value of another type.
func asObject(value json.RawMessage) (o object) {
	if json.Unmarshal(value, &o) != nil {
		return nil
	}
	return o
}

func (o object) view() json.RawMessage {
	view := []byte{'{'}
	for _, key := range slices.Sorted(maps.Keys(o)) {
		view = append(strictjson.AppendQuoted(view, []byte(key)), ':')
		view = append(append(view, o[key]...), ',')
	}
	return append(bytes.TrimSuffix(view, []byte(",")), '}')
}

// drop removes the member at a path, and the objects on the way that this leaves empty.
func (o object) drop(path ...string) {
	if len(path) == 1 {
		delete(o, path[0])
	} else if inner := asObject(o[path[0]]); inner != nil {
		inner.drop(path[1:]...)
		o[path[0]] = inner.view()
		if len(inner) == 0 {
			delete(o, path[0])
		}
	}
}

// text returns a member that is a string or a list of strings.
func (o object) text(key string) (text []byte, ok bool) {
	var lines []json.RawMessage
	if !bytes.HasPrefix(o[key], []byte("[")) {
		lines = append(lines, o[key])
	} else if json.Unmarshal(o[key], &lines) != nil {
		return nil, false
	}
	for _, line := range lines {
		if !bytes.HasPrefix(line, []byte(`"`)) {
			return nil, false
		}
		text = strictjson.AppendText(text, line)
	}
	return text, true
}

func (o object) joinLines(key string) {
	if text, ok := o.text(key); ok {
		o[key] = strictjson.AppendQuoted(nil, text)
	}
}

// editEach edits the objects in a member that is a list.
func (o object) editEach(key string, edit func(index int, element object) error) error {
	var elements []json.RawMessage
	if json.Unmarshal(o[key], &elements) != nil || len(elements) == 0 {
		return nil //nolint:nilerr // What is no list stays as it is.
	}
	view := []byte{'['}
	for i, written := range elements {
		if element := asObject(written); element != nil {
			if err := edit(i, element); err != nil {
				return err
			}
			written = element.view()
		}
		view = append(append(view, written...), ',')
	}
	o[key] = append(view[:len(view)-1], ']')
	return nil
}

func open(ctx context.Context, file format.Source) (format.View, error) {
	text, err := format.ReadAll(file.Text(), min(maxFile, file.MaxBytes), "the notebook")
	if err != nil {
		return nil, err
	}
	text, err = ipynb.Join(text, strictjson.Options{MaxDepth: file.MaxDepth})
	if err != nil {
		return nil, err
	}
	book := asObject(text)
	if !bytes.HasPrefix(book["cells"], []byte("[")) {
		if book["worksheets"] != nil {
			return nil, errors.New("only notebooks of version 4 can be read; give the file the format \"ipynb\"")
		}
		return nil, format.Syntaxf("it is no notebook: it has no list of cells")
	}
	book.drop("nbformat_minor")
	book.drop("metadata", "language_info", "version")
	dropPapermillTimes(book)
	err = book.editEach("cells", func(i int, cell object) error {
		return readCell(ctx, file.Within(fmt.Sprintf("cell %d", i+1), nil), cell)
	})
	return bytes.NewReader(book.view()), err
}

func dropPapermillTimes(o object) {
	for _, key := range []string{"start_time", "end_time", "duration"} {
		o.drop("metadata", "papermill", key)
	}
}

func readCell(ctx context.Context, source format.Source, cell object) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	cell.drop("id")
	cell.drop("execution_count")
	cell.drop("metadata", "execution")
	cell.drop("metadata", "ExecuteTime")
	dropPapermillTimes(cell)
	cell.joinLines("source")
	if attachments := asObject(cell["attachments"]); attachments != nil {
		for _, name := range slices.Sorted(maps.Keys(attachments)) {
			if err := readBundle(ctx, source.Within("attachment "+name, nil), attachments, name); err != nil {
				return err
			}
		}
		cell["attachments"] = attachments.view()
	}
	return cell.editEach("outputs", func(i int, output object) error {
		output.drop("execution_count")
		output.joinLines("text")
		return readBundle(ctx, source.Within(fmt.Sprintf("output %d", i+1), nil), output, "data")
	})
}

// readBundle reads a member that holds one thing in several media types.
func readBundle(ctx context.Context, source format.Source, holder object, key string) error {
	bundle := asObject(holder[key])
	if bundle == nil {
		return nil
	}
	for _, mediaType := range slices.Sorted(maps.Keys(bundle)) {
		text, isText := bundle.text(mediaType)
		if !isText || strings.HasSuffix(mediaType, "json") {
			continue
		}
		view, err := readMedium(ctx, source, mediaType, text)
		if err != nil {
			return err
		}
		bundle[mediaType] = view
	}
	holder[key] = bundle.view()
	return ctx.Err()
}

// objectAddress finds where Python says that an object lay in memory, as in "<matplotlib.lines.Line2D at 0x7f4c192b63f0>".
var objectAddress = lazyregexp.New(`(<[A-Za-z_][\w. ]*) at 0x[0-9a-fA-F]{8,16}>`)

// readMedium keeps as text what it has no format for, and what is not of its format.
func readMedium(ctx context.Context, source format.Source, mediaType string, text []byte) (view json.RawMessage, err error) {
	switch {
	case mediaType == "text/plain":
		text = objectAddress().ReplaceAll(text, []byte("$1 at 0x>"))
	case mediaType == "text/html":
		view, err = html.Read(ctx, source, text)
	case mediaType == "image/svg+xml":
		view, err = svg.Embedded(ctx, source, mediaType, text)
	case mediaType == "application/pdf":
		if file, ok := svg.DecodeBase64(string(text)); ok {
			view, err = pdf.Read(ctx, source, file)
		}
	case strings.HasPrefix(mediaType, "image/"):
		if file, ok := svg.DecodeBase64(string(text)); ok {
			view, err = svg.Embedded(ctx, source, mediaType, file)
		}
	}
	if errors.Is(err, format.ErrTooLarge) {
		return nil, err
	}
	if view != nil && err == nil {
		return view, nil
	}
	return strictjson.AppendQuoted(nil, text), ctx.Err()
}

// where reads as in "cell 7, output 1". Cells of every kind count, from 1.
func where(at selector.Path) string {
	var words []string
	for i, step := range at {
		switch {
		case step.Kind != selector.Name && i > 0 && (at[i-1].Name == "cells" || at[i-1].Name == "outputs"):
			words = append(words, fmt.Sprintf("%s %d", strings.TrimSuffix(at[i-1].Name, "s"), step.Index+1))
		case step.Name == "source" || step.Name == "metadata" || step.Name == "attachments":
			return strings.Join(append(words, step.Name), ", ")
		case step.Name == "text/html":
			return strings.TrimSuffix(strings.Join(append(words, html.Where(at[i+1:])), ", "), ", ")
		case step.Name == "outputs" && i == len(at)-1:
			words = append(words, "outputs")
		}
	}
	return strings.Join(words, ", ")
}
