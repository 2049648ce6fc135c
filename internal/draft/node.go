package draft

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"io"
	"slices"
	"strings"

	"github.com/recheck/recheck/internal/files/tree"
	"github.com/recheck/recheck/internal/format"
	"github.com/recheck/recheck/internal/format/strictjson"
	"github.com/recheck/recheck/internal/format/table"
	"github.com/recheck/recheck/internal/rule/selector"
	"github.com/recheck/recheck/internal/text/charset"
	"github.com/recheck/recheck/internal/text/lazyregexp"
)

// Rules are drafted from the start of a long array, and from both ends of a
// long text. They are then checked on all of it.
const (
	sampleHead = 50_000
	sampleTail = 5_000
	// sampleValues ends a sample early, after so many cells of a table or numbers.
	sampleValues = 100_000
	maxNodes     = 2_000_000
	maxText      = 64 << 20
	maxLine      = 16 << 20
	maxDepth     = 1000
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

func readLines(r *bufio.Reader) (*node, error) {
	file := &node{kind: strictjson.Array}
	// Rules do not see a byte-order mark.
	if start, _ := r.Peek(len(charset.Mark)); string(start) == charset.Mark {
		_, _ = r.Discard(len(charset.Mark)) // it is buffered
	}
	lines := bufio.NewScanner(r)
	lines.Buffer(nil, maxLine)
	lines.Split(func(data []byte, atEOF bool) (int, []byte, error) {
		advance, line, err := bufio.ScanLines(data, atEOF)
		file.crlf = file.crlf || advance == len(line)+2
		return advance, line, err
	})
	// The tail is kept apart, and its oldest lines drop out.
	var tail []*node
	held, headNumbers, tailNumbers := 0, 0, 0
	for number := 1; lines.Scan(); number++ {
		line := &node{kind: strictjson.String, text: lines.Text(), order: number}
		if len(file.children) < sampleHead && headNumbers < sampleValues {
			file.add(line)
			held, headNumbers = held+len(line.text), headNumbers+countFractions(line.text)
			if held > maxText {
				return nil, errTooLarge
			}
			continue
		}
		tail, tailNumbers = append(tail, line), tailNumbers+countFractions(line.text)
		for len(tail) > sampleTail || tailNumbers > sampleValues/10 {
			tailNumbers -= countFractions(tail[0].text)
			tail[0], tail, file.sampled = nil, tail[1:], true
		}
	}
	for _, line := range tail {
		file.add(line)
	}
	if errors.Is(lines.Err(), bufio.ErrTooLong) {
		return nil, errTooLarge
	}
	return file, lines.Err()
}

// countFractions counts the points between digits.
func countFractions(line string) (count int) {
	for i := 1; i+1 < len(line); i++ {
		if line[i] == '.' && line[i-1]-'0' < 10 && line[i+1]-'0' < 10 {
			count++
		}
	}
	return count
}

type jsonReader struct {
	scanner strictjson.Scanner
	nodes   int
	numbers int
	held    int
}

// readValues reads a file whose format has the shape of values. It may expand to maxBytes, or for 0 to the default limit.
func readValues(ctx context.Context, r io.Reader, f *format.Format, maxBytes int64) (top *node, err error) {
	// The empty path stands for a rule at any value.
	source := format.Source{Reader: r, Places: []selector.Path{{}}, Exact: true, MaxDepth: maxDepth, MaxBytes: maxText}
	if isDecoded(f) {
		source.MaxBytes = cmp.Or(maxBytes, tree.DefaultBytes)
	}
	view, err := f.Open(ctx, source)
	if err == nil {
		if closer, ok := view.(io.Closer); ok {
			defer closer.Close()
		}
		var j jsonReader
		j.scanner.Reset(sampled(view), strictjson.Options{Lines: f.Lines, NaN: f.NaN, MaxDepth: maxDepth, MaxToken: maxLine})
		top, err = j.value()
		if err == nil {
			err = j.scanner.End()
		}
	}
	switch {
	case errors.As(err, new(*strictjson.SyntaxError)), errors.As(err, new(*format.SyntaxError)), errors.Is(err, charset.ErrInvalid):
		return nil, errOtherFormat
	case errors.Is(err, strictjson.ErrDepth), errors.Is(err, strictjson.ErrToken), errors.Is(err, format.ErrTooLarge) && !isDecoded(f):
		return nil, errTooLarge
	case err != nil:
		return nil, err
	}
	return top, nil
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
		if err == nil && kind == strictjson.Array && child.text == cutMark {
			n.sampled = true
		} else if err == nil {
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
		numbersBefore := j.numbers
		return n, j.scanner.Array(func(index int) error {
			n.sampled = n.sampled || index >= sampleHead || j.numbers-numbersBefore > sampleValues
			if n.sampled {
				return j.scanner.Skip()
			}
			return readChild()
		})
	}
	if kind == strictjson.Number {
		j.numbers++
	}
	text, err := j.scanner.Scalar()
	if err == nil && kind == strictjson.String {
		text = strictjson.AppendText(nil, text)
	}
	n.text, j.held = string(text), j.held+len(text)
	return n, err
}

var decimalComma = lazyregexp.New(`^\d+,\d+$`)

// readTable takes a header, and then rows of its width.
func readTable(r *bufio.Reader) (*node, error) {
	text := bufio.NewReaderSize(charset.NewReader(r), r.Size())
	start, _ := text.Peek(text.Size())
	rows := table.NewReader(text, table.Guess(start, len(start)).Names(), maxLine)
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
		top.sampled = len(top.children) == sampleHead || len(top.children)*len(top.keys) > sampleValues
	}
	return top, nil
}

func sameHeader(tables []*node) bool {
	return every(tables, func(t *node) bool { return slices.Equal(t.keys, tables[0].keys) })
}
