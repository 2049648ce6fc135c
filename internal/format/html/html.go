// Package html is the format "html": the document as a browser parses it, without the layout of its markup, with ids
// renamed one to one, and with embedded pictures seen by their pixels. Package markup describes its view.
package html

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/net/html"
	"golang.org/x/text/encoding/charmap"

	"github.com/recheck/recheck/internal/format"
	"github.com/recheck/recheck/internal/format/markup"
	"github.com/recheck/recheck/internal/format/svg"
	"github.com/recheck/recheck/internal/rule/selector"
)

func init() {
	format.Register(&format.Format{
		Name: "html", Shape: format.Values, Suffixes: []string{".html", ".htm"}, Open: open, Pictures: true, Where: Where, Contents: "documents",
		Magic: func(head []byte) bool { return markup.TopName(head) == "html" },
	})
}

func open(ctx context.Context, file format.Source) (format.View, error) {
	text, err := format.ReadAll(file.Text(), min(markup.MaxFile, file.MaxBytes), "the HTML file")
	if err != nil {
		return nil, err
	}
	view, err := Read(ctx, file, text)
	return bytes.NewReader(view), err
}

// Read returns the view of a page, or of a piece of one, and shows the source its pictures.
func Read(ctx context.Context, source format.Source, text []byte) (json.RawMessage, error) {
	document := &markup.Node{}
	if !utf8.Valid(text) {
		// Whatever its encoding is, this one keeps every byte apart.
		text, _ = charmap.ISO8859_1.NewDecoder().Bytes(text)
		document.Attributes = []markup.Attribute{{Name: "encoding", Value: "not UTF-8"}}
	}
	if bytes.IndexByte(text, 0) >= 0 {
		return nil, format.Syntaxf("it holds a zero byte, so it is no HTML text")
	}
	text, err := prepare(ctx, text)
	if err != nil {
		return nil, err
	}
	parsed, err := html.Parse(format.Interruptible(ctx, bytes.NewReader(text)))
	if err != nil {
		return nil, cmp.Or(ctx.Err(), fmt.Errorf("%w; give the file the format \"bytes\"", err))
	}
	adopt(document, parsed)
	dropLayout(document)
	if err := svg.ReadEmbedded(ctx, source, document); err != nil {
		return nil, err
	}
	markup.RenameIDs(document)
	return document.View(), nil
}

// adopt gives a node the children of a parsed one.
func adopt(n *markup.Node, parsed *html.Node) {
	for from := range parsed.ChildNodes() {
		child := &markup.Node{Data: from.Data}
		switch from.Type {
		case html.ElementNode:
			child = &markup.Node{Name: from.Data, Namespace: from.Namespace}
			for _, a := range from.Attr {
				child.Attributes = append(child.Attributes, markup.Attribute{Name: strings.TrimPrefix(a.Namespace+":", ":") + a.Key, Value: a.Val})
			}
			markup.SortAttributes(child)
			adopt(child, from)
		case html.TextNode:
			child.Name = markup.Text
		case html.DoctypeNode:
			child.Name = markup.Doctype
			for _, a := range from.Attr {
				child.Data += fmt.Sprintf(" %s %q", a.Key, a.Val)
			}
		default:
			child.Name = markup.Comment
		}
		n.Children = append(n.Children, child)
	}
	n.Children = markup.JoinText(n.Children)
}

func among(names, name string) bool { return strings.Contains(names, " "+name+" ") }

const (
	// verbatim are the elements in which white space counts.
	verbatim = " listing plaintext pre script style textarea xmp "
	// blocks are those beside and just inside which it is not shown.
	blocks = " address article aside blockquote body br caption col colgroup dd details div dl dt fieldset figcaption figure footer form" +
		" h1 h2 h3 h4 h5 h6 head header hr html li main nav ol optgroup option p pre section summary table tbody td tfoot th thead title tr ul "
	// wordless are those that show no text of their own.
	wordless = " head html table tbody tfoot thead tr colgroup "
)

// dropLayout shortens each run of white space to one space, and removes those that a browser does not show.
func dropLayout(n *markup.Node) {
	switch {
	case n.Name == "svg":
		svg.Simplify(n)
		return
	case among(verbatim, n.Name) || strings.Contains(n.Get("style"), "white-space"):
		return
	}
	isEdge := func(i int) bool {
		if i < 0 || i == len(n.Children) {
			return among(blocks, n.Name)
		}
		return among(blocks, n.Children[i].Name) || among(wordless, n.Name)
	}
	for i, child := range n.Children {
		if child.Name != markup.Text {
			dropLayout(child)
			continue
		}
		child.Data = collapsed(child.Data)
		if isEdge(i - 1) {
			child.Data = strings.TrimPrefix(child.Data, " ")
		}
		if isEdge(i + 1) {
			child.Data = strings.TrimSuffix(child.Data, " ")
		}
	}
	n.Children = slices.DeleteFunc(n.Children, func(child *markup.Node) bool { return child.Name == markup.Text && child.Data == "" })
}

func collapsed(text string) string {
	short := make([]byte, 0, len(text))
	for _, c := range []byte(text) {
		if strings.IndexByte(markup.Space, c) < 0 {
			short = append(short, c)
		} else if !bytes.HasSuffix(short, []byte(" ")) {
			short = append(short, ' ')
		}
	}
	return string(short)
}

// Where says a place of a view in words, as in "table 1, row 2, cell 3". Things count from 1 among their siblings.
func Where(at selector.Path) string {
	nouns := map[string]string{
		"table": "table", "tr": "row", "td": "cell", "th": "heading cell", "p": "paragraph", "li": "item", "pre": "code or output",
		"img": "picture", "a": "link", "script": "script", "style": "style sheet", "figure": "figure", "section": "section",
		"h1": "heading", "h2": "heading", "h3": "heading", "h4": "heading",
	}
	elements, part := markup.Split(at)
	var words, divisions []string
	for i, e := range elements {
		switch {
		case e.Name == "svg":
			return markup.Phrase(append(words, svg.Describe(elements[i:], part))...)
		case e.Name == "div":
			divisions = append(divisions, fmt.Sprint(max(e.Number, 1)))
		case e.Name == "title", e.Name == "caption", e.Name == "meta":
			words = append(words, e.Name)
		case e.Name == "thead":
			words = append(words, "header")
		case nouns[e.Name] != "":
			words = append(words, fmt.Sprintf("%s %d", nouns[e.Name], max(e.Number, 1)))
		}
	}
	if len(divisions) > 0 {
		words = slices.Insert(words, 0, "part "+strings.Join(divisions, "."))
	}
	if part == "@src" || part == markup.Text && len(words) > 0 {
		part = ""
	}
	return markup.Phrase(append(words, markup.PartName(part))...)
}
