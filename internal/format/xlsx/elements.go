package xlsx

import (
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/recheck/recheck/internal/format"
	"github.com/recheck/recheck/internal/format/strictjson"
	"github.com/recheck/recheck/internal/format/typed"
	"github.com/recheck/recheck/internal/text/excerpt"
)

const (
	// maxElements bounds how many elements are held at once. Rows and shared strings are held one at a time.
	maxElements = 1 << 20
	maxNesting  = 200
	// maxHeldText bounds the XML of those elements.
	maxHeldText = 64 << 20
)

// An element is an XML element, held in memory.
type element struct {
	xml.StartElement
	children []*element
	// text stands before the first child, and tail after the element's own end.
	text, tail string
	// The content lies at these offsets of the part.
	from, to int64
}

func (e *element) attribute(name string) string {
	for _, a := range e.Attr {
		if a.Name.Local == name && !declaresNamespace(a) {
			return a.Value
		}
	}
	return ""
}

func declaresNamespace(a xml.Attr) bool {
	return a.Name.Space == "xmlns" || a.Name == xml.Name{Local: "xmlns"}
}

// write writes the element, and its namespace if that is not its parent's.
func (e *element) write(w *typed.Writer, parentSpace string) {
	w.Begin('{')
	w.Key("element").String(e.Name.Local)
	if e.Name.Space != parentSpace {
		w.Key("namespace").String(e.Name.Space)
	}
	names := typed.Names{}
	for _, a := range e.Attr {
		if !declaresNamespace(a) {
			w.Key(names.Distinct("@" + strings.TrimSpace(a.Name.Space+" "+a.Name.Local))).String(a.Value)
		}
	}
	if e.text != "" && (len(e.children) == 0 || strings.TrimSpace(e.text) != "") {
		w.Key("text").String(e.text)
	}
	if len(e.children) > 0 {
		w.Key("children").Begin('[')
		for _, child := range e.children {
			child.write(w, e.Name.Space)
		}
		w.End(']')
	}
	if strings.TrimSpace(e.tail) != "" {
		w.Key("tail").String(e.tail)
	}
	w.End('}')
}

// writeElements writes elements of a workbook or a sheet.
func writeElements(w *typed.Writer, list []*element) {
	const usualSpace = "http://schemas.openxmlformats.org/spreadsheetml/2006/main"
	w.Begin('[')
	for _, e := range list {
		e.write(w, usualSpace)
	}
	w.End(']')
}

// matters reports whether an element says anything, and is none of those named.
func (e *element) matters(leftOut []string) bool {
	return !slices.Contains(leftOut, e.Name.Local) && (len(e.Attr) > 0 || len(e.children) > 0 || strings.TrimSpace(e.text) != "")
}

// A parser reads one part.
type parser struct {
	*xml.Decoder
	part string
	// held counts the elements that have been read, and not let go.
	held int
	text boundedText
}

// A boundedText counts the bytes that have been read, and not let go. The decoder holds a text of any length.
type boundedText struct {
	source io.Reader
	part   string
	held   int
}

func (b *boundedText) Read(p []byte) (int, error) {
	if b.held > maxHeldText {
		return 0, fmt.Errorf("a row or other element of %s %w of %d bytes", b.part, format.ErrTooLarge, maxHeldText)
	}
	n, err := b.source.Read(p)
	b.held += n
	return n, err
}

// parse hands the start of a part's root to use, which reads it to its end.
func (b *workbook) parse(part string, use func(*parser, xml.StartElement) error) error {
	return b.zip.Read(part, func(r io.Reader) error {
		p := &parser{part: part, text: boundedText{source: format.Source{Reader: r}.Text(), part: part}}
		p.Decoder = xml.NewDecoder(&p.text)
		p.CharsetReader = func(name string, decoded io.Reader) (io.Reader, error) {
			if !strings.EqualFold(name, "utf-16") {
				return nil, typed.Unsupported("a workbook in the encoding %.20q", name)
			}
			return decoded, nil
		}
		roots := 0
		err := p.eachChild(func(root xml.StartElement) error {
			roots++
			if roots > 1 {
				return p.malformed("it has a second root")
			}
			return use(p, root)
		})
		if errors.Is(err, io.EOF) && roots == 0 {
			return p.malformed("it is empty")
		}
		if errors.Is(err, io.EOF) {
			return nil
		}
		return err
	})
}

// load reads a whole part.
func (b *workbook) load(part string) (root *element, err error) {
	err = b.parse(part, func(p *parser, start xml.StartElement) error {
		root, err = p.element(start, 0)
		return err
	})
	return root, err
}

func (p *parser) malformed(reason string, args ...any) error {
	return format.Syntaxf("%s: %s", p.part, fmt.Sprintf(reason, args...))
}

func (p *parser) token() (xml.Token, error) {
	token, err := p.Token()
	if syntax, ok := errors.AsType[*xml.SyntaxError](err); ok {
		return nil, p.malformed("line %d: %s", syntax.Line, syntax.Msg)
	}
	if _, ok := token.(xml.Directive); ok {
		return nil, p.malformed("a workbook may not have a DOCTYPE")
	}
	return token, err
}

// eachChild hands use the start of each child of the open element, which may hold no text.
func (p *parser) eachChild(use func(xml.StartElement) error) error {
	for {
		token, err := p.token()
		switch token := token.(type) {
		case xml.StartElement:
			err = use(token)
		case xml.EndElement:
			return nil
		case xml.CharData:
			if stray := strings.Trim(string(token), " \t\r\n\ufeff"); stray != "" {
				err = p.malformed("the text %q belongs to no value", excerpt.Start(stray, 20))
			}
		}
		if err != nil {
			return err
		}
	}
}

// eachElement is eachChild for children that are each read whole, and then let go.
func (p *parser) eachElement(use func(*element) error) error {
	held, heldText := p.held, p.text.held
	return p.eachChild(func(start xml.StartElement) error {
		e, err := p.element(start, 0)
		if err != nil {
			return err
		}
		p.held, p.text.held = held, heldText
		return use(e)
	})
}

// element reads the rest of an element.
func (p *parser) element(start xml.StartElement, depth int) (*element, error) {
	p.held++
	switch {
	case depth > maxNesting:
		return nil, strictjson.ErrDepth
	case p.held > maxElements:
		return nil, fmt.Errorf("%s %w of %d elements", p.part, format.ErrTooLarge, maxElements)
	}
	e := &element{StartElement: start, from: p.InputOffset()}
	var text []byte
	for place := &e.text; ; {
		e.to = p.InputOffset()
		token, err := p.token()
		if err != nil {
			return nil, err
		}
		switch token := token.(type) {
		case xml.CharData:
			text = append(text, token...)
		case xml.StartElement:
			child, err := p.element(token, depth+1)
			if err != nil {
				return nil, err
			}
			*place, text = string(text), text[:0]
			e.children, place = append(e.children, child), &child.tail
		case xml.EndElement:
			*place = string(text)
			return e, nil
		}
	}
}
