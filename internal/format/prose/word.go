package prose

import (
	"bytes"
	"cmp"
	"context"
	"path"
	"strconv"
	"strings"

	"github.com/recheck/recheck/internal/format"
	"github.com/recheck/recheck/internal/format/markup"
	"github.com/recheck/recheck/internal/format/typed"
	"github.com/recheck/recheck/internal/format/zipped"
	"github.com/recheck/recheck/internal/text/lazyregexp"
)

// sidePart matches the parts whose text is read after the body's.
var sidePart = lazyregexp.New(`^word/(?:footnotes|endnotes|header\d*|footer\d*)\.xml$`)

// Word returns the blocks of a .docx file: its body with tracked changes accepted, and then its notes, headers and footers.
func Word(ctx context.Context, source format.Source) (blocks []Block, err error) {
	source.MaxDepth, source.MaxBytes = cmp.Or(source.MaxDepth, 1000), cmp.Or(source.MaxBytes, 2<<30)
	err = typed.Read(ctx, source, func(file *typed.File) error {
		z, err := zipped.Open(file)
		if err != nil {
			return err
		}
		for i, name := range append([]string{"word/document.xml"}, z.Names()...) {
			if i > 0 && !sidePart().MatchString(name) {
				continue
			}
			part, err := readWordPart(ctx, source, z, name)
			if err != nil {
				return err
			}
			blocks = append(blocks, part...)
		}
		return z.VerifyRest()
	})
	return blocks, err
}

func readWordPart(ctx context.Context, source format.Source, z *zipped.Zip, name string) ([]Block, error) {
	parse := func(name string) (*markup.Node, error) {
		content, err := z.Load(name)
		if err == nil {
			err = markup.CheckNodes(markup.CountNodes(content), markup.MaxNodes)
		}
		if err != nil {
			return nil, err
		}
		return markup.ParseXML(ctx, source.Within(name, bytes.NewReader(content)))
	}
	w := &wordPart{zip: z, targets: map[string]string{}}
	if name := "word/_rels/" + path.Base(name) + ".rels"; z.Has(name) {
		relations, err := parse(name)
		if err != nil {
			return nil, err
		}
		for n := range relations.Elements() {
			w.targets[n.Get("Id")] = n.Get("Target")
		}
	}
	document, err := parse(name)
	if err != nil {
		return nil, err
	}
	return w.blocks(document), w.err
}

// A wordPart is one XML file of a Word document.
type wordPart struct {
	zip *zipped.Zip
	// targets holds the files that it refers to, by their ids.
	targets map[string]string
	// stressed says that bold or like text was met since it was last cleared.
	stressed bool
	err      error
}

// child follows names down from an element. It returns nil if one is absent.
func child(n *markup.Node, names ...string) *markup.Node {
	if len(names) == 0 {
		return n
	}
	for _, c := range n.Children {
		if c.Name == names[0] {
			return child(c, names[1:]...)
		}
	}
	return nil
}

// setting returns the value of a property, which is "on" for one that is only named.
func setting(n *markup.Node, names ...string) string {
	if n = child(n, names...); n == nil || among(" 0 false none ", n.Get(":val")) {
		return ""
	}
	return cmp.Or(n.Get(":val"), "on")
}

func (w *wordPart) blocks(parent *markup.Node) (blocks []Block) {
	caption := "" // It waits for the table below it.
	for _, n := range parent.Children {
		start := len(blocks)
		switch n.Name {
		case "p":
			blocks = append(blocks, w.paragraph(n)...)
		case "tbl":
			blocks = append(blocks, w.table(n)...)
		case "altChunk":
			blocks = append(blocks, w.related(Widget, n))
		default:
			blocks = append(blocks, w.blocks(n)...)
		}
		if len(blocks) == start {
			continue
		}
		if caption != "" && blocks[start].Kind == Table {
			blocks[start].Caption = caption
			blocks = append(blocks[:start-1], blocks[start:]...)
		}
		caption = ""
		if len(blocks) != start+1 || blocks[start].Kind != Paragraph || !strings.Contains(setting(n, "pPr", "pStyle"), "Caption") {
			continue
		}
		if start > 0 && blocks[start-1].Kind == Picture && blocks[start-1].Caption == "" {
			blocks[start-1].Caption, blocks = blocks[start].Text, blocks[:start]
		} else {
			caption = blocks[start].Text
		}
	}
	return blocks
}

func (w *wordPart) paragraph(n *markup.Node) []Block {
	var words strings.Builder
	others := w.runs(n, &words)
	b, style := Block{Kind: Paragraph, Text: Squeeze(words.String())}, setting(n, "pPr", "pStyle")
	if level, err := strconv.Atoi(strings.TrimPrefix(style, "Heading")); err == nil || style == "Title" {
		b.Kind, b.Level = Heading, max(level, 1)
	}
	switch {
	case b.Text == "":
		return others
	case style == "SourceCode":
		b.Kind, b.Text = Verbatim, words.String()
	}
	return append([]Block{b}, others...)
}

// wordMarks are the elements that stand for a character, or that start a part of a formula.
var wordMarks = map[string]string{
	"tab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-", "sup": "^", "sub": "_", "den": "/", "rad": "√",
}

// runs writes a paragraph's text, and returns the pictures and boxes that are anchored in it.
func (w *wordPart) runs(parent *markup.Node, words *strings.Builder) (others []Block) {
	for _, n := range parent.Children {
		words.WriteString(wordMarks[n.Name])
		switch n.Name {
		case "pPr", "del", "moveFrom", "Fallback":
		case "rPr":
			words.WriteString(map[string]string{"superscript": "^", "subscript": "_"}[setting(n, "vertAlign")])
			w.stressed = w.stressed || setting(n, "b")+setting(n, "i")+setting(n, "u")+setting(n, "strike") != "" || among(" Strong Emphasis ", setting(n, "rStyle"))
		case "t":
			for _, text := range n.Children {
				words.WriteString(text.Data)
			}
		case "sym":
			code, _ := strconv.ParseInt(n.Get(":char"), 16, 32) // One that is no number shows as no character does.
			words.WriteRune(rune(code))
		case "chr":
			words.WriteString(n.Get(":val"))
		case "blip", "svgBlip", "imagedata":
			others = append(append(others, w.related(Picture, n)), w.runs(n, words)...)
		case "chart", "OLEObject", "relIds":
			others = append(others, w.related(Widget, n))
		case "wsp", "pict": // A shape may be one mark of a plot.
			others = append(append(others, Block{Kind: Widget, Data: n.View()}), w.runs(n, words)...)
		case "grpSpPr":
			others = append(others, Block{Kind: Widget, Data: n.View()})
		case "txbxContent":
			others = append(others, w.blocks(n)...)
		default:
			others = append(others, w.runs(n, words)...)
		}
	}
	return others
}

// related returns the file that an element refers to.
func (w *wordPart) related(kind Kind, n *markup.Node) Block {
	b := Block{Kind: kind}
	for _, a := range n.Attributes {
		if strings.Contains(a.Name, "relationships}") {
			b.Ref = cmp.Or(b.Ref, w.targets[a.Value])
		}
	}
	name, isAbsolute := strings.CutPrefix(b.Ref, "/")
	if !isAbsolute {
		name = path.Join("word", name)
	}
	if w.zip.Has(name) && w.err == nil {
		b.Data, w.err = w.zip.Load(name)
	}
	return b
}

func (w *wordPart) table(n *markup.Node) []Block {
	table := Block{Kind: Table}
	var after []Block
	var walk func(*markup.Node)
	walk = func(parent *markup.Node) {
		for _, n := range parent.Children {
			if n.Name == "tr" {
				table.Rows = append(table.Rows, nil)
			}
			if n.Name != "tc" || len(table.Rows) == 0 {
				walk(n)
				continue
			}
			w.stressed = false
			text, others := flatten(w.blocks(n))
			span, _ := strconv.Atoi(setting(n, "tcPr", "gridSpan")) // Without one, it fills one column.
			table.addCell(text, span, w.stressed)
			after = append(after, others...)
		}
	}
	walk(n)
	return append([]Block{table}, after...)
}
