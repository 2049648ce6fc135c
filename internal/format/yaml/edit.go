package yaml

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"

	"github.com/recheck/recheck/internal/format"
	"github.com/recheck/recheck/internal/format/strictjson"
	"github.com/recheck/recheck/internal/rule/selector"
	"github.com/recheck/recheck/internal/text/charset"
)

// An editor changes a number where it stands in the text, so comments and layout stay. It writes UTF-8.
type editor struct {
	text []byte
	// lines holds where each line starts.
	lines []int
	// last is the place that was found last, from which the next one on its line is found.
	last    struct{ line, column, offset int }
	numbers []placedNumber
}

type placedNumber struct {
	format.Number
	from, to int
}

func edit(ctx context.Context, file format.Source) (format.Editor, error) {
	text, err := format.ReadAll(file.Text(), maxFile, "the YAML file")
	if err != nil {
		return nil, err
	}
	e := &editor{text: bytes.TrimPrefix(text, []byte(charset.Mark)), lines: []int{0}}
	documents, err := parse(ctx, e.text)
	if err != nil {
		return nil, err
	}
	for i, c := range e.text {
		if c == '\n' {
			e.lines = append(e.lines, i+1)
		}
	}
	for i, document := range documents {
		path := selector.Path{selector.Key(documentsKey), selector.Item(i)}
		if len(documents) == 1 {
			path = nil
		}
		e.collect(document, path, "")
	}
	return e, nil
}

// collect lists the numbers under a node. It does not follow aliases, so each is listed once.
func (e *editor) collect(n *yaml.Node, path selector.Path, field string) {
	switch n.ShortTag() {
	case "!!seq":
		for i, item := range n.Content {
			e.collect(item, append(path, selector.Item(i)), field)
		}
	case "!!map":
		for pair := range slices.Chunk(n.Content, 2) {
			if pair[0].Kind != yaml.ScalarNode || pair[0].ShortTag() == "!!merge" {
				continue
			}
			w := writer{ctx: context.Background(), maxDepth: 1, limit: maxFile}
			if key, err := w.key(pair[0], 0); err == nil {
				e.collect(pair[1], append(path, selector.Key(key)), pair[0].Value)
			}
		}
	case "!!int", "!!float":
		tag, value := scalar(n)
		from := e.offset(n.Line, n.Column)
		// A number with a tag or an anchor does not start where its node does, and is passed over.
		if n.Kind == yaml.ScalarNode && tag == "" && bytes.ContainsAny(value, "0123456789") && bytes.HasPrefix(e.text[from:], []byte(n.Value)) {
			e.numbers = append(e.numbers, placedNumber{format.Number{At: path.String(), Field: field, Text: string(value)}, from, from + len(n.Value)})
		}
	}
}

// offset returns where a line's column is. Columns count characters.
func (e *editor) offset(line, column int) int {
	if line > len(e.lines) {
		return len(e.text)
	}
	if e.last.line != line || e.last.column > column {
		e.last.line, e.last.column, e.last.offset = line, 1, e.lines[line-1]
	}
	for ; e.last.column < column; e.last.column++ {
		_, size := utf8.DecodeRune(e.text[e.last.offset:])
		e.last.offset += size
	}
	return e.last.offset
}

func (e *editor) Len() int { return len(e.numbers) }

func (e *editor) Number(i int) (format.Number, bool) { return e.numbers[i].Number, true }

func (e *editor) Write(changed io.Writer, i int, text string) error {
	n := e.numbers[i]
	if !float().MatchString(text) || !strings.ContainsAny(text, "0123456789") ||
		bytes.Equal(strictjson.AppendScalar(nil, []byte(text)), strictjson.AppendScalar(nil, []byte(n.Text))) {
		return fmt.Errorf("%.40s is not a number other than %.40s", text, n.Text)
	}
	_, err := changed.Write(slices.Concat(e.text[:n.from], []byte(text), e.text[n.to:]))
	return err
}
