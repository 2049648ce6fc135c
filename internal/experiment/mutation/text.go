package mutation

import (
	"bytes"
	"io"
	"slices"
	"strconv"

	"github.com/recheck/recheck/internal/text/lazyregexp"
)

var (
	// token finds dates and names whole, so that no number is taken from inside one.
	token       = lazyregexp.New(`\d+(?:[-/:]\d+){2,}[\w:.]*|[\pL_][\pL\w]*|\d+(?:\.\d+)?(?:[eE][-+]?\d+)?`)
	commentLine = lazyregexp.New(`^\s*(?:#|//|%|<\?|<!)`)
	markupText  = lazyregexp.New(`>[^<>]*\pL[^<>]*<`)
)

// textValues finds the numbers in lines of text, the last word of each, and the lines themselves.
// Comments count only in a file that holds nothing else.
func textValues(head []byte, text io.Reader) ([]value, error) {
	const longestPiece = 16 << 10
	var drawn pieces
	scanner := newLineScanner(text)
	scanner.longest = longestPiece
	for offset, line := 0, 1; scanner.Scan(); {
		raw := scanner.Bytes()
		drawn.add(piece{offset: offset, line: line, size: len(raw), text: raw})
		offset, line = offset+len(raw), line+scanner.breaks
	}
	var values, comments, lines []value
	for _, p := range drawn.items() {
		found := lineValues(p)
		if commentLine().Match(p.text) {
			comments = append(comments, found...)
		} else if len(found) > 0 {
			values = append(values, found...)
			lines = append(lines, value{kind: record, start: p.offset, end: p.offset + p.size, line: p.line, group: "lines", place: "the line"})
		}
	}
	switch {
	case len(values) == 0:
		values = comments
	case len(lines) >= 3 && !isMarkup(head):
		values = append(values, lines[1:]...) // the first line may be a header
	}
	return values, scanner.Err()
}

func isMarkup(text []byte) bool { return bytes.HasPrefix(bytes.TrimSpace(text), []byte("<")) }

func lineValues(p piece) []value {
	line, offset := p.text, p.offset
	var values []value
	var lastWord *value
	name := ""
	prose := markupText().FindAllIndex(line, 8)
	for _, span := range token().FindAllIndex(line, -1) {
		text := string(line[span[0]:span[1]])
		v := value{kind: kindOf(text, name), start: offset + span[0], end: offset + span[1], line: p.line, text: text, name: name}
		if v.kind != word {
			v.group = strconv.Itoa(len(values)) + " " + name
			values = append(values, v)
			continue
		}
		name, v.group = text, "words"
		inProse := slices.ContainsFunc(prose, func(p []int) bool { return p[0] < span[0] && span[1] < p[1] })
		if inProse || !isMarkup(line) {
			lastWord = &v
		}
	}
	if len(values) == 0 && lastWord != nil {
		return []value{*lastWord}
	}
	return values
}
