// Package svg is the format "svg": XML without its metadata and comments, with ids renamed one to one,
// and with embedded pictures seen by their pixels. Package markup describes its view.
package svg

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"slices"
	"strconv"
	"strings"

	"github.com/recheck/recheck/internal/format"
	"github.com/recheck/recheck/internal/format/markup"
	"github.com/recheck/recheck/internal/rule/selector"
)

func init() {
	format.Register(&format.Format{
		Name: "svg", Shape: format.Values, Suffixes: []string{".svg"}, Open: open, Pictures: true, Where: where, Contents: "drawings",
		Magic:   func(head []byte) bool { return markup.TopName(head) == "svg" },
		Damages: []format.Damage{{Label: "an unclosed element", Append: "<g"}},
	})
}

func open(ctx context.Context, file format.Source) (format.View, error) {
	text, err := format.ReadAll(file, min(markup.MaxFile, file.MaxBytes), "the SVG file")
	if err != nil {
		return nil, err
	}
	view, err := Read(ctx, file, text)
	return bytes.NewReader(view), err
}

// Read returns the view of a file, and shows the source its drawing and the pictures in it.
func Read(ctx context.Context, source format.Source, file []byte) (json.RawMessage, error) {
	source.Reader = bytes.NewReader(file)
	document, err := markup.ParseXML(ctx, source)
	if err != nil {
		return nil, err
	}
	if name := document.Root().Name; name != "svg" {
		return nil, format.Syntaxf("its top element is <%s>, not <svg>", name)
	}
	aspect := aspectOf(document.Root())
	var held []format.Picture
	inner := source
	inner.OnPicture = func(p format.Picture) { held = append(held, p) }
	Simplify(document)
	if err := ReadEmbedded(ctx, inner, document); err != nil {
		return nil, err
	}
	markup.RenameIDs(document)
	view := document.View()
	if source.OnPicture != nil {
		source.Show(format.Picture{Digest: format.Digest(view), Drawn: true, SVG: file, Aspect: aspect})
		for _, p := range held {
			source.Show(p)
		}
	}
	return view, nil
}

// Simplify takes out of a drawing what is not drawn, and sets each coordinate apart so that a tolerance can find it.
func Simplify(drawing *markup.Node) {
	drawing.Remove(func(n *markup.Node) bool {
		return n.Name == markup.Comment || n.Name == "metadata" && !slices.ContainsFunc(slices.Collect(n.Elements()), canBeDrawn)
	})
	drawing.Unindent(func(n *markup.Node) bool { return n.Name == "text" || n.Name == "foreignObject" })
	for n := range drawing.Elements() {
		for i, a := range n.Attributes {
			switch a.Name {
			case "d", "points":
				n.Attributes[i].Value = spaced(a.Value)
			case "x", "y", "x1", "y1", "x2", "y2", "cx", "cy", "r", "width", "height", "textLength":
				n.Attributes[i].View = withUnit(a.Value)
			}
		}
	}
}

// canBeDrawn reports whether an element in <metadata> may act on the drawing after all.
func canBeDrawn(n *markup.Node) bool {
	return n.Name == "style" || n.Name == "script" || n.Name != "metadata" && n.Get("id") != "" && n.Namespace == "http://www.w3.org/2000/svg"
}

// spaced writes a path's commands and numbers with one space between them.
func spaced(path string) string {
	var words strings.Builder
	for i, c := range []byte(path) {
		switch inExponent := i > 0 && path[i-1]|0x20 == 'e'; {
		case c == ',':
			words.WriteByte(' ')
		case c == '-' && !inExponent:
			words.WriteString(" -")
		case strings.IndexByte("MmLlHhVvCcSsQqTtAaZz", c) >= 0:
			words.Write([]byte{' ', c, ' '})
		default:
			words.WriteByte(c)
		}
	}
	return strings.Join(strings.FieldsFunc(words.String(), func(r rune) bool { return strings.ContainsRune(markup.Space, r) }), " ")
}

// withUnit sees "230.4pt" as {"pt": "230.4"}. It returns nil for a value of another kind.
func withUnit(length string) json.RawMessage {
	number := strings.TrimRight(length, "ceimnptx")
	if number == length || number == "" || strings.Trim(number, "-.0123456789") != "" {
		return nil
	}
	return json.RawMessage(`{"` + length[len(number):] + `":"` + number + `"}`)
}

func aspectOf(root *markup.Node) float64 {
	size := []string{root.Get("width"), root.Get("height")}
	if box := strings.Fields(spaced(root.Get("viewBox"))); len(box) == 4 {
		size = box[2:]
	}
	width, _ := strconv.ParseFloat(strings.TrimRight(size[0], "ceimnptx"), 64)
	height, _ := strconv.ParseFloat(strings.TrimRight(size[1], "ceimnptx"), 64)
	if aspect := width / height; aspect > 0 { // It is NaN if neither is known.
		return aspect
	}
	return 0
}

func where(at selector.Path) string { return Describe(markup.Split(at)) }

// Describe says a place in a drawing in words, as in "marker 3 of group 1.1.4, position x".
func Describe(elements []markup.Step, part string) string {
	nouns := map[string]string{"use": "marker or letter", "rect": "rectangle", "svg": "the drawing", "clipPath": "clipping path"}
	parts := map[string]string{
		"@d": "outline", "@points": "outline", "@x": "position x", "@y": "position y", "@cx": "position x", "@cy": "position y",
		"@transform": "position", "@style": "style", "@fill": "fill colour", "@stroke": "line colour", "@href": "content", "@xlink:href": "content",
	}
	var groups []string
	thing := ""
	for _, e := range elements {
		switch {
		case e.Name == "g":
			groups, thing = append(groups, strconv.Itoa(max(e.Number, 1))), ""
		case e.Number > 0 && e.Name != "svg":
			thing = cmp.Or(nouns[e.Name], e.Name) + " " + strconv.Itoa(e.Number)
		default:
			thing = cmp.Or(nouns[e.Name], e.Name)
		}
	}
	if len(groups) > 0 {
		thing = strings.TrimPrefix(thing+" of group "+strings.Join(groups, "."), " of ")
	}
	return markup.Phrase(thing, cmp.Or(parts[part], markup.PartName(part)))
}
