package mutation

import (
	"bytes"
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
func textValues(text []byte) []value {
	var values, comments, lines []value
	start := 0
	for line := range bytes.Lines(withLF(text)) {
		found := lineValues(line, start)
		if commentLine().Match(line) {
			comments = append(comments, found...)
		} else if len(found) > 0 {
			values = append(values, found...)
			lines = append(lines, value{kind: record, start: start, end: start + len(line), group: "lines", place: "the line"})
		}
		start += len(line)
		if len(values)+len(comments) >= maxValues {
			break
		}
	}
	switch {
	case len(values) == 0:
		return comments
	case len(lines) < 3 || isMarkup(text):
		return values
	}
	// The first line may be a header.
	return append(values, lines[1:]...)
}

func isMarkup(text []byte) bool { return bytes.HasPrefix(bytes.TrimSpace(text), []byte("<")) }

func lineValues(line []byte, offset int) []value {
	var values []value
	var lastWord *value
	name := ""
	prose := markupText().FindAllIndex(line, 8)
	for _, span := range token().FindAllIndex(line, maxValues) {
		text := string(line[span[0]:span[1]])
		v := value{kind: kindOf(text, name), start: offset + span[0], end: offset + span[1], name: name}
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
