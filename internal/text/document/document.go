// Package document reads the JSON files that people write: manifests and policies.
//
// It takes them as editors save them (byte-order mark, UTF-16, CRLF), keeps the
// line of every value, and collects problems so that all are reported at once.
package document

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/recheck/recheck/internal/text/charset"
)

// Limits on a document.
const (
	MaxBytes = 32 << 20
	MaxDepth = 200
)

// Document is a parsed file, and the problems found in it so far.
type Document struct {
	// Text is the file as UTF-8. The spans of values point into it.
	Text     []byte
	Encoding charset.Encoding

	file     string
	root     *node
	problems Problems
}

type node struct {
	kind       jsontext.Kind
	line       int
	start, end int
	text       string  // a string's value, or a number as written
	key        string  // its name in the parent object
	children   []*node // elements or members
}

// ReadFile returns a file's bytes, and refuses one over MaxBytes without reading it all.
func ReadFile(path string) ([]byte, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	saved, err := io.ReadAll(io.LimitReader(f, MaxBytes+1))
	if err == nil && len(saved) > MaxBytes {
		return nil, tooLarge(path)
	}
	return saved, err
}

func tooLarge(file string) error {
	return Problems{{File: file, Message: fmt.Sprintf("the file is over the limit of %d MiB", MaxBytes>>20)}}
}

// Parse reads saved as one JSON value; file names it in messages. The error is Problems.
func Parse(file string, saved []byte) (*Document, error) {
	if len(saved) > MaxBytes {
		return nil, tooLarge(file)
	}
	text, encoding, err := charset.Decode(saved)
	if err != nil {
		return nil, Problems{{File: file, Message: err.Error() + "; save it as UTF-8"}}
	}
	if len(bytes.TrimSpace(text)) == 0 {
		return nil, Problems{{File: file, Message: "the file is empty"}}
	}
	doc := &Document{Text: text, Encoding: encoding, file: file}
	p := parser{doc: doc, line: 1, decoder: jsontext.NewDecoder(bytes.NewBuffer(text), jsontext.AllowDuplicateNames(true))}
	doc.root, err = p.value(0)
	if err != nil {
		return nil, Problems{p.syntaxProblem(err)}
	}
	if rest := p.nextOffset(" \t\r\n"); rest < len(text) {
		return nil, Problems{{File: file, Line: p.lineAt(rest), Message: "not valid JSON: text follows the end of the document"}}
	}
	return doc, nil
}

// Root returns the top value.
func (d *Document) Root() Value { return Value{doc: d, node: d.root, line: d.root.line} }

// Err returns the problems recorded so far as Problems, or nil.
func (d *Document) Err() error {
	if len(d.problems) == 0 {
		return nil
	}
	slices.SortStableFunc(d.problems, func(a, b Problem) int { return a.Line - b.Line })
	return slices.Compact(slices.Clone(d.problems))
}

type parser struct {
	doc           *Document
	decoder       *jsontext.Decoder
	line, counted int // line is that of the offset counted
}

// lineAt takes offsets in rising order.
func (p *parser) lineAt(offset int) int {
	if offset > p.counted {
		p.line += bytes.Count(p.doc.Text[p.counted:offset], []byte("\n"))
		p.counted = offset
	}
	return p.line
}

func (p *parser) nextOffset(skipping string) int {
	return len(p.doc.Text) - len(bytes.TrimLeft(p.doc.Text[p.decoder.InputOffset():], skipping))
}

func (p *parser) value(depth int) (*node, error) {
	start := p.nextOffset(" \t\r\n,:")
	token, err := p.decoder.ReadToken()
	if err != nil {
		return nil, err
	}
	n := &node{kind: token.Kind(), start: start, line: p.lineAt(start)}
	switch n.kind {
	case '{', '[':
		if depth >= MaxDepth {
			return nil, fmt.Errorf("nested past the limit of %d levels", MaxDepth)
		}
		if err := p.children(n, depth+1); err != nil {
			return nil, err
		}
	default:
		n.text = token.String()
	}
	n.end = int(p.decoder.InputOffset())
	return n, nil
}

func (p *parser) children(parent *node, depth int) error {
	firstLine := map[string]int{}
	for next := p.decoder.PeekKind(); next != '}' && next != ']'; next = p.decoder.PeekKind() {
		child, err := p.value(depth)
		if err != nil {
			return err
		}
		if parent.kind == '{' {
			key := child
			child, err = p.value(depth)
			if err != nil {
				return err
			}
			child.key, child.line = key.text, key.line
			if first, repeated := firstLine[key.text]; repeated {
				p.doc.problems = append(p.doc.problems, Problem{File: p.doc.file, Line: key.line,
					Message: fmt.Sprintf("duplicate key %q, first on line %d; keep one", key.text, first)})
				continue
			}
			firstLine[key.text] = key.line
		}
		parent.children = append(parent.children, child)
	}
	_, err := p.decoder.ReadToken()
	return err
}

func (p *parser) syntaxProblem(err error) Problem {
	text := p.doc.Text
	offset := int(p.decoder.InputOffset())
	if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		offset, err = min(int(syntax.ByteOffset), len(text)), syntax.Err
	}
	cause := err.Error()
	if errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, io.EOF) {
		cause = "the file ends early"
	}
	column := 1 + utf8.RuneCount(text[bytes.LastIndexByte(text[:offset], '\n')+1:offset])
	return Problem{
		File:    p.doc.file,
		Line:    1 + bytes.Count(text[:offset], []byte("\n")),
		Message: fmt.Sprintf("not valid JSON at column %d: %s%s", column, cause, syntaxHint(text[offset:])),
	}
}

// syntaxHint names the slips that people make when they type JSON.
func syntaxHint(rest []byte) string {
	first, size := utf8.DecodeRune(rest)
	switch {
	case len(rest) == 0:
		return ""
	case first == ',' && bytes.IndexAny(bytes.TrimSpace(rest[1:]), "]}") == 0:
		return "; remove the trailing comma"
	case first == '/' || first == '#':
		return "; JSON has no comments"
	case strings.ContainsRune("'“”‘’", first):
		return `; JSON takes straight double quotes (")`
	case first == '\\':
		return `; write a backslash as \\`
	case first == '\u00a0':
		return "; that is a no-break space"
	case first == utf8.RuneError && size == 1:
		return "; save the file as UTF-8"
	}
	return ""
}
