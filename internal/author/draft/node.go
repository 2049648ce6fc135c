package draft

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/recheck/recheck/internal/format/notebook"
	"github.com/recheck/recheck/internal/format/strictjson"
	"github.com/recheck/recheck/internal/format/table"
	"github.com/recheck/recheck/internal/text/lazyregexp"
	"github.com/recheck/recheck/policy"
)

// Rules are drafted from the start of a long array, and from both ends of a
// long text. They are then checked on all of it.
const (
	sampleHead = 50_000
	sampleTail = 5_000
	maxNodes   = 2_000_000
	maxText    = 64 << 20
	maxLine    = 16 << 20
	maxDepth   = 1000
)

// manyKeys is more than a record usually has.
const manyKeys = 32

var (
	errOtherFormat = errors.New("not of this format")
	errTooLarge    = errors.New("too large to hold")
)

// A node is a value of one run: JSON, a row or cell, a file's lines or a line.
type node struct {
	text     string // of a scalar; a string's is unescaped
	keys     []string
	children []*node
	byKey    map[string]*node // of an object with manyKeys, once it is asked
	parent   *node
	order    int // rises through the file; for a line, its number
	kind     strictjson.Kind
	// sampled says that elements were left out, so that indices mean nothing.
	sampled bool
	crlf    bool
}

func (n *node) isScalar() bool { return n.kind != strictjson.Array && n.kind != strictjson.Object }

func (n *node) add(child *node) {
	child.parent, n.children = n, append(n.children, child)
}

func (n *node) get(key string) *node {
	if len(n.keys) < manyKeys {
		if i := slices.Index(n.keys, key); i >= 0 {
			return n.children[i]
		}
		return nil
	}
	if n.byKey == nil {
		n.byKey = make(map[string]*node, len(n.keys))
		for i, key := range n.keys {
			n.byKey[key] = n.children[i]
		}
	}
	return n.byKey[key]
}

// walk visits every scalar.
func (n *node) walk(visit func(*node)) {
	if n.isScalar() {
		visit(n)
	}
	for _, child := range n.children {
		child.walk(visit)
	}
}

func asUTF8(r *bufio.Reader) io.Reader {
	// As in the comparison, the zero byte of a first ASCII character also shows UTF-16.
	unmarked := encoding.Nop
	switch start, _ := r.Peek(2); {
	case len(start) < 2:
		return r
	case start[0] > 0 && start[0] < utf8.RuneSelf && start[1] == 0:
		unmarked = unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM)
	case start[1] > 0 && start[1] < utf8.RuneSelf && start[0] == 0:
		unmarked = unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM)
	case start[0] < 0xEF:
		return r
	}
	return transform.NewReader(r, unicode.BOMOverride(unmarked.NewDecoder()))
}

func readLines(r *bufio.Reader) (*node, error) {
	file := &node{kind: strictjson.Array}
	const mark = "\uFEFF" // rules do not see it
	if start, _ := r.Peek(len(mark)); string(start) == mark {
		_, _ = r.Discard(len(mark)) // it is buffered
	}
	lines := bufio.NewScanner(r)
	lines.Buffer(nil, maxLine)
	lines.Split(func(data []byte, atEOF bool) (int, []byte, error) {
		advance, line, err := bufio.ScanLines(data, atEOF)
		file.crlf = file.crlf || advance == len(line)+2
		return advance, line, err
	})
	held := 0
	for number := 1; lines.Scan(); number++ {
		if len(file.children) == sampleHead+2*sampleTail {
			file.children, file.sampled = slices.Delete(file.children, sampleHead, sampleHead+sampleTail), true
		}
		if !file.sampled {
			held += len(lines.Bytes())
			if held > maxText {
				return nil, errTooLarge
			}
		}
		file.add(&node{kind: strictjson.String, text: lines.Text(), order: number})
	}
	if errors.Is(lines.Err(), bufio.ErrTooLong) {
		return nil, errTooLarge
	}
	return file, lines.Err()
}

type jsonReader struct {
	scanner strictjson.Scanner
	nodes   int
	held    int
}

func readJSON(r *bufio.Reader, format policy.Format) (*node, error) {
	var j jsonReader
	top, err := j.read(asUTF8(r), format)
	switch _, syntax := errors.AsType[*strictjson.SyntaxError](err); {
	case syntax:
		return nil, errOtherFormat
	case errors.Is(err, strictjson.ErrDepth), errors.Is(err, strictjson.ErrToken):
		return nil, errTooLarge
	case err != nil:
		return nil, err
	}
	return top, nil
}

func (j *jsonReader) read(r io.Reader, format policy.Format) (*node, error) {
	options := strictjson.Options{
		Lines: format.Base() == policy.JSONL, NaN: format != format.Base(), MaxDepth: maxDepth, MaxToken: maxLine,
	}
	if format == policy.Notebook {
		text, err := io.ReadAll(io.LimitReader(r, maxText))
		if len(text) == maxText {
			return nil, errTooLarge
		}
		if err == nil {
			text, err = notebook.Join(text, options)
		}
		if err != nil {
			return nil, err
		}
		r = bytes.NewReader(text)
	}
	j.scanner.Reset(r, options)
	top, err := j.value()
	if err != nil {
		return nil, err
	}
	return top, j.scanner.End()
}

func (j *jsonReader) value() (*node, error) {
	kind, err := j.scanner.Peek()
	if err != nil {
		return nil, err
	}
	j.nodes++
	if j.nodes > maxNodes || j.held > maxText {
		return nil, errTooLarge
	}
	n := &node{kind: kind, order: j.nodes}
	readChild := func() error {
		child, err := j.value()
		if err == nil {
			n.add(child)
		}
		return err
	}
	switch kind {
	case strictjson.Object:
		return n, j.scanner.Object(func(key []byte) error {
			n.keys = append(n.keys, string(key))
			return readChild()
		})
	case strictjson.Array:
		return n, j.scanner.Array(func(index int) error {
			n.sampled = index >= sampleHead
			if n.sampled {
				return j.scanner.Skip()
			}
			return readChild()
		})
	}
	text, err := j.scanner.Scalar()
	if err == nil && kind == strictjson.String {
		text = strictjson.AppendText(nil, text)
	}
	n.text, j.held = string(text), j.held+len(text)
	return n, err
}

var decimalComma = lazyregexp.New(`^\d+,\d+$`)

// guessHeader returns the first row that names every column, below any titles.
func guessHeader(start []byte) []string {
	const mostTitles = 20
	lines := bytes.FieldsFunc(start, func(r rune) bool { return r == '\n' || r == '\r' })
	cells := func(line []byte) []string {
		rows := table.NewReader(bytes.NewReader(line), nil, maxLine)
		if _, err := rows.Next(); err != nil {
			return nil
		}
		return rows.Header
	}
	for i := range min(len(lines)-1, mostTitles) {
		names := cells(lines[i])
		named := slices.DeleteFunc(slices.Clone(names), func(name string) bool { return name == "" })
		if len(named) > 1 && len(named) >= len(names)-1 && !slices.ContainsFunc(named, isNumber) {
			return named
		}
	}
	return nil
}

// readTable takes a header, and then rows of its width.
func readTable(r *bufio.Reader) (*node, error) {
	text := bufio.NewReaderSize(asUTF8(r), r.Size())
	start, _ := text.Peek(text.Size())
	rows := table.NewReader(text, guessHeader(start), maxLine)
	header, err := rows.Next()
	for err == nil && header.Part == table.Preamble {
		header, err = rows.Next()
	}
	if err != nil || !allDistinct(rows.Header) || slices.ContainsFunc(rows.Header, isNumber) {
		return nil, errOtherFormat
	}
	top := &node{kind: strictjson.Array, keys: rows.Header}
	for !top.sampled {
		next, err := rows.Next()
		if errors.Is(err, io.EOF) {
			break
		}
		if err != nil || len(next.Cells) != len(top.keys) {
			return nil, errOtherFormat
		}
		row := &node{kind: strictjson.Object, keys: top.keys}
		for _, cell := range next.Cells {
			text := string(cell.Text)
			if rows.Delimiter == ';' && decimalComma().MatchString(text) {
				text = strings.Replace(text, ",", ".", 1)
			}
			row.add(&node{kind: strictjson.String, text: text, order: next.Line})
		}
		top.add(row)
		top.sampled = len(top.children) == sampleHead || len(top.children)*len(top.keys) > maxNodes
	}
	return top, nil
}

func sameHeader(tables []*node) bool {
	return every(tables, func(t *node) bool { return slices.Equal(t.keys, tables[0].keys) })
}
