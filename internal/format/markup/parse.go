package markup

import (
	"bytes"
	"context"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/charmap"

	"github.com/recheck/recheck/internal/format"
	"github.com/recheck/recheck/internal/format/strictjson"
	"github.com/recheck/recheck/internal/text/lazyregexp"
)

// usualPrefixes name the namespaces of some attributes, whatever a file calls them.
var usualPrefixes = map[string]string{
	"http://www.w3.org/XML/1998/namespace":      "xml",
	"http://www.w3.org/1999/xlink":              "xlink",
	"http://www.w3.org/2001/XMLSchema-instance": "xsi",
}

// An openElement is one whose end has not come yet.
type openElement struct {
	node     *Node
	written  xml.Name
	prefixes map[string]string
}

type parser struct {
	decoder *xml.Decoder
	text    []byte
	open    []openElement
	// hasDoctype says that entities may be declared where they cannot be read.
	hasDoctype bool
}

// ParseXML reads a well-formed document. It never opens another file, and expands only entities that are plain text.
func ParseXML(ctx context.Context, file format.Source) (*Node, error) {
	text, err := format.ReadAll(file.Text(), min(MaxFile, file.MaxBytes), "the XML file")
	if err != nil {
		return nil, err
	}
	if err := CheckNodes(CountNodes(text), MaxNodes); err != nil {
		return nil, err
	}
	document := &Node{}
	p := &parser{decoder: xml.NewDecoder(bytes.NewReader(text)), text: text}
	p.open = []openElement{{node: document, prefixes: map[string]string{"xml": "http://www.w3.org/XML/1998/namespace"}}}
	p.decoder.CharsetReader = inCharset
	for ctx.Err() == nil {
		token, err := p.decoder.RawToken()
		switch {
		case errors.Is(err, io.EOF):
			return document, p.finish()
		case err != nil:
			return nil, p.explain(err)
		case 2*len(p.open) > file.MaxDepth: // An element is an object in a list.
			return nil, strictjson.ErrDepth
		}
		if err := p.take(token); err != nil {
			return nil, err
		}
	}
	return nil, ctx.Err()
}

func inCharset(name string, r io.Reader) (io.Reader, error) {
	switch strings.ToLower(name) {
	case "utf8", "us-ascii", "ascii", "utf-16", "utf-16le", "utf-16be": // UTF-16 has been decoded already.
		return r, nil
	case "iso-8859-1", "latin1", "latin-1":
		return charmap.ISO8859_1.NewDecoder().Reader(r), nil
	case "windows-1252", "cp1252":
		return charmap.Windows1252.NewDecoder().Reader(r), nil
	}
	return nil, errors.New("only UTF-8, UTF-16, ISO-8859-1 and Windows-1252 can be read")
}

// explain blames the file only for what is surely its fault.
func (p *parser) explain(err error) error {
	malformed, ok := errors.AsType[*xml.SyntaxError](err)
	switch {
	case !ok:
		return fmt.Errorf("%w; give the file the format \"bytes\"", err)
	case p.hasDoctype && strings.HasPrefix(malformed.Msg, "invalid character entity") && strings.HasSuffix(malformed.Msg, ";"):
		return fmt.Errorf("line %d: %s is not expanded, since the file does not declare it as plain text; give the file the format \"bytes\"",
			malformed.Line, strings.TrimPrefix(malformed.Msg, "invalid character "))
	}
	return &format.SyntaxError{Line: malformed.Line, Reason: malformed.Msg}
}

func (p *parser) faultf(reason string, args ...any) error {
	line, _ := p.decoder.InputPos()
	return &format.SyntaxError{Line: line, Reason: fmt.Sprintf(reason, args...)}
}

func (p *parser) finish() error {
	last := p.open[len(p.open)-1].node
	switch {
	case len(p.open) > 1:
		return p.faultf("the file ends inside <%s>", last.Name)
	case last.Root() == nil:
		return p.faultf("the file has no element")
	}
	return nil
}

func (p *parser) take(token xml.Token) error {
	parent, atTop := p.open[len(p.open)-1], len(p.open) == 1
	leaf := &Node{}
	switch t := token.(type) {
	case xml.StartElement:
		if atTop && parent.node.Root() != nil {
			return p.faultf("<%s> is a second element at the top", t.Name.Local)
		}
		return p.start(parent, t)
	case xml.EndElement:
		if atTop || t.Name != parent.written {
			return p.faultf("</%s> closes no open element", t.Name.Local)
		}
		parent.node.Children, p.open = JoinText(parent.node.Children), p.open[:len(p.open)-1]
		return nil
	case xml.CharData:
		if atTop && len(bytes.Trim(t, Space)) > 0 {
			return p.faultf("there is text outside the top element")
		}
		if atTop || len(t) == 0 {
			return nil
		}
		leaf.Name, leaf.Data = Text, string(t)
	case xml.Comment:
		leaf.Name, leaf.Data = Comment, strings.ReplaceAll(string(t), "\r\n", "\n")
	case xml.ProcInst:
		if t.Target == "xml" && atTop && len(parent.node.Children) == 0 {
			return nil
		}
		leaf.Name, leaf.Data = "#?"+t.Target, string(t.Inst)
	case xml.Directive:
		leaf.Name, leaf.Data = Doctype, strings.Join(strings.Fields(string(t)), " ")
		if err := p.declare(string(t)); err != nil {
			return err
		}
	}
	if !utf8.ValidString(leaf.Data) {
		return p.faultf("invalid UTF-8")
	}
	parent.node.Children = append(parent.node.Children, leaf)
	return nil
}

var plainEntity = lazyregexp.New(`<!ENTITY\s+([^\s%]+)\s+(?:"([^"<&%]*)"|'([^'<&%]*)')\s*>`)

func (p *parser) declare(doctype string) error {
	if p.hasDoctype || len(p.open) > 1 {
		return p.faultf("a declaration is out of place")
	}
	p.hasDoctype, p.decoder.Entity = true, map[string]string{}
	longest := 0
	for _, found := range slices.Backward(plainEntity().FindAllStringSubmatch(doctype, -1)) { // The first of a name holds.
		p.decoder.Entity[found[1]] = found[2] + found[3]
		longest = max(longest, len(found[2]+found[3]))
	}
	if int64(longest)*int64(bytes.Count(p.text, []byte("&"))) > MaxFile {
		return fmt.Errorf("what the file's entities expand to %w of %d bytes", format.ErrTooLarge, MaxFile)
	}
	return nil
}

func (p *parser) start(parent openElement, t xml.StartElement) error {
	e := openElement{node: &Node{Name: t.Name.Local}, written: t.Name, prefixes: parent.prefixes}
	declared, attributes := map[string]string{}, t.Attr[:0]
	for _, a := range t.Attr {
		switch {
		case a.Name.Space == "xmlns":
			declared[a.Name.Local] = a.Value
		case a.Name == xml.Name{Local: "xmlns"}:
			declared[""] = a.Value
		default:
			attributes = append(attributes, a)
		}
	}
	if len(declared) > 0 {
		e.prefixes = maps.Clone(parent.prefixes)
		maps.Copy(e.prefixes, declared)
	}
	e.node.Namespace = e.namespace(t.Name.Space)
	for _, a := range attributes {
		// A value such as "xs:int" names a thing by a prefix, which means only what it is bound to.
		if prefix, local, found := strings.Cut(a.Value, ":"); found && prefix != "" && e.prefixes[prefix] != "" {
			a.Value = "{" + e.prefixes[prefix] + "}" + local
		}
		e.node.Attributes = append(e.node.Attributes, Attribute{Name: e.attributeName(a.Name), Value: a.Value})
	}
	if name := SortAttributes(e.node); name != "" {
		return p.faultf("<%s> has the attribute %s twice", t.Name.Local, name)
	}
	parent.node.Children, p.open = append(parent.node.Children, e.node), append(p.open, e)
	return nil
}

// SortAttributes puts an element's attributes in the order of their names, and keeps the first of each. It returns a name that was repeated.
func SortAttributes(n *Node) (repeated string) {
	slices.SortStableFunc(n.Attributes, func(a, b Attribute) int { return strings.Compare(a.Name, b.Name) })
	n.Attributes = slices.CompactFunc(n.Attributes, func(a, b Attribute) bool {
		if a.Name == b.Name {
			repeated = a.Name
		}
		return a.Name == b.Name
	})
	return repeated
}

// namespace takes a prefix that is not bound as a part of the name, as XML without namespaces does.
func (e openElement) namespace(prefix string) string {
	if uri, bound := e.prefixes[prefix]; bound || prefix == "" {
		return uri
	}
	return "the prefix " + prefix
}

func (e openElement) attributeName(name xml.Name) string {
	switch uri := e.namespace(name.Space); {
	case name.Space == "":
		return name.Local
	case uri == e.node.Namespace:
		return ":" + name.Local
	case usualPrefixes[uri] != "":
		return usualPrefixes[uri] + ":" + name.Local
	default:
		return "{" + uri + "}" + name.Local
	}
}

var prologue = lazyregexp.New(`(?s)^\x{FEFF}?(?:\s|<\?.*?\?>|<!--.*?-->)*<(?:(?i:!DOCTYPE)\s+)?([\w:.-]+)`)

// TopName returns the name of the top element of a file that starts with head, in lower case, or "".
func TopName(head []byte) string {
	if !bytes.Contains(head[:min(len(head), 64)], []byte("<")) {
		return ""
	}
	if found := prologue().FindSubmatch(head); found != nil {
		return strings.ToLower(string(found[1]))
	}
	return ""
}
