package ipynb

import (
	"bytes"
	"slices"
	"strings"

	"github.com/recheck/recheck/internal/format/strictjson"
	"github.com/recheck/recheck/internal/rule/selector"
)

// asLines returns the notebook with each multiline text as a list of lines. nbformat lets such a text be
// one string or any list of strings, and joins the list on reading.
//
// A text that one of the places leads to, into or around stays as it is written,
// so that no rule selects more or less than its author saw.
func asLines(text []byte, places []selector.Path, options strictjson.Options) ([]byte, error) {
	j := splitter{joiner: joiner{text: text}, places: places}
	j.s.ResetBytes(text, options)
	if err := j.value(nil); err != nil {
		return nil, err
	}
	return append(j.joined, text[j.copied:]...), j.s.End()
}

type splitter struct {
	joiner
	places []selector.Path
}

var anyStep = selector.Step{Kind: selector.Wildcard}

// multiline lists where nbformat allows such a text. The last two are bundles, keyed by media type.
var multiline = []selector.Path{
	{selector.Key("cells"), anyStep, selector.Key("source")},
	{selector.Key("cells"), anyStep, selector.Key("outputs"), anyStep, selector.Key("text")},
	{selector.Key("cells"), anyStep, selector.Key("outputs"), anyStep, selector.Key("data"), anyStep},
	{selector.Key("cells"), anyStep, selector.Key("attachments"), anyStep, anyStep},
}

// overlap reports whether a pattern can lead to path, to a value inside it, or to one around it.
func overlap(pattern, path selector.Path) bool {
	for i, step := range pattern[:min(len(pattern), len(path))] {
		fromEnd := step.Kind == selector.Index && step.Index < 0
		if step.Kind != selector.Wildcard && !fromEnd && step != path[i] {
			return false
		}
	}
	return true
}

func (j *splitter) value(path selector.Path) error {
	leadsHere := func(pattern selector.Path) bool { return overlap(pattern, path) }
	i := slices.IndexFunc(multiline, leadsHere)
	switch {
	case i < 0:
		return j.s.Skip()
	case len(path) == len(multiline[i]):
		// Under a JSON media type, a list is a list.
		last := path[len(path)-1].Name
		if last == "application/json" || strings.HasSuffix(last, "+json") || slices.ContainsFunc(j.places, leadsHere) {
			return j.s.Skip()
		}
		return j.rewrite()
	case j.is(strictjson.Object):
		return j.s.Object(func(key []byte) error { return j.value(append(path, selector.Key(string(key)))) })
	case j.is(strictjson.Array):
		return j.s.Array(func(index int) error { return j.value(append(path, selector.Item(index))) })
	}
	return j.s.Skip()
}

// rewrite leaves alone all but a string and a list of strings.
func (j *splitter) rewrite() error {
	var text []byte
	isText := true
	piece := func() error {
		if !j.is(strictjson.String) {
			isText = false
			return j.s.Skip()
		}
		quoted, err := j.s.Scalar()
		if err == nil {
			text = strictjson.AppendText(text, quoted)
		}
		return err
	}
	read := piece
	if j.is(strictjson.Array) {
		read = func() error { return j.elements(piece) }
	}
	start := j.s.Mark().Offset
	if err := read(); err != nil || !isText {
		return err
	}
	j.joined = appendLines(append(j.joined, j.text[j.copied:start]...), text)
	j.copied = j.s.Mark().Offset
	return nil
}

func appendLines(out, text []byte) []byte {
	out = append(out, '[')
	for line := range bytes.Lines(text) {
		out = append(strictjson.AppendQuoted(out, line), ',')
	}
	return append(bytes.TrimSuffix(out, []byte(",")), ']')
}
