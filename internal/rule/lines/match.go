package lines

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/recheck/recheck/internal/text/excerpt"
)

// MaxLineBytes is the length of the longest line of output that can match anything but Open.
const MaxLineBytes = 32 << 20

// A Matcher is written a command's output, in pieces of any size, and holds it against the expected lines.
// Lines end in LF or CRLF, and the last one need not end. It keeps one line in memory.
type Matcher struct {
	expected []Line
	// next lists, in rising order, the expected lines that the output's next line may be.
	// Only Open lines make that more than one. len(expected) stands for the end.
	next    []int
	partial []byte
	tooLong bool
	seen    int
	miss    string
}

// NewMatcher returns a Matcher for the entries of a stdout_lines.
func NewMatcher(written []string) (*Matcher, error) {
	m := &Matcher{}
	for _, text := range written {
		line, err := Parse(text)
		if err != nil {
			return nil, err
		}
		m.expected = append(m.expected, line)
	}
	m.next = m.reach(nil, 0)
	return m, nil
}

// Miss says where output first departs from the expected lines, or returns "" if it does not.
func Miss(written []string, output string) (string, error) {
	m, err := NewMatcher(written)
	if err != nil {
		return "", err
	}
	_, _ = m.Write([]byte(output)) // it never fails
	return m.Miss(), nil
}

// Split returns the lines of an output as a Matcher sees them.
func Split(output string) (split []string) {
	for line := range strings.Lines(output) {
		split = append(split, asText([]byte(strings.TrimSuffix(line, "\n"))))
	}
	return split
}

// asText writes each byte that is not UTF-8 as \xNN, since a manifest cannot hold it.
func asText(line []byte) string {
	line = bytes.TrimSuffix(line, []byte("\r"))
	if utf8.Valid(line) {
		return string(line)
	}
	var text []byte
	for len(line) > 0 {
		r, size := utf8.DecodeRune(line)
		if r == utf8.RuneError && size == 1 {
			text = fmt.Appendf(text, `\x%02x`, line[0])
		} else {
			text = append(text, line[:size]...)
		}
		line = line[size:]
	}
	return string(text)
}

// reach adds an expected line to a list, and those that follow it if Open lines stand for nothing.
func (m *Matcher) reach(list []int, i int) []int {
	for ; ; i++ {
		if len(list) == 0 || list[len(list)-1] < i {
			list = append(list, i)
		}
		if !m.isOpen(i) {
			return list
		}
	}
}

func (m *Matcher) isOpen(i int) bool { return i < len(m.expected) && m.expected[i].written == Open }

// Write never fails.
func (m *Matcher) Write(output []byte) (int, error) {
	for rest := output; len(rest) > 0 && m.miss == ""; {
		piece, after, ended := bytes.Cut(rest, []byte("\n"))
		room := MaxLineBytes - len(m.partial)
		m.tooLong = m.tooLong || len(piece) > room
		m.partial = append(m.partial, piece[:min(len(piece), room)]...)
		if ended {
			m.endLine()
		}
		rest = after
	}
	return len(output), nil
}

func (m *Matcher) endLine() {
	text := asText(m.partial)
	m.seen++
	var next []int
	for _, i := range m.next {
		switch {
		case m.isOpen(i):
			// What an earlier Open line could still take, this one can take too.
			next = m.reach(next[:0], i)
		case i < len(m.expected) && !m.tooLong && m.expected[i].Matches(text):
			next = m.reach(next, i+1)
		}
	}
	if len(next) == 0 {
		m.miss = m.describe(text)
	}
	m.next, m.partial, m.tooLong = next, m.partial[:0], false
}

func (m *Matcher) describe(text string) string {
	i := m.next[len(m.next)-1]
	if i == len(m.expected) {
		return fmt.Sprintf("expected stdout to end before line %d, saw %q", m.seen, around(text, 0))
	}
	written, common := m.expected[i].written, 0
	for common < min(len(written), len(text)) && written[common] == text[common] {
		common++
	}
	return fmt.Sprintf("expected line %d of stdout to be %q, saw %q", m.seen, around(written, common), around(text, common))
}

// around shortens a long line, for a message, to the part near an offset.
func around(text string, offset int) string { return excerpt.Around(text, offset, 200) }

// Miss ends the output. It says where that first departs from the expected lines, or returns "" if it does not.
func (m *Matcher) Miss() string {
	if len(m.partial) > 0 && m.miss == "" {
		m.endLine()
	}
	if m.miss != "" || slices.Contains(m.next, len(m.expected)) {
		return m.miss
	}
	lacking := m.expected[m.next[len(m.next)-1]].written
	if m.isOpen(m.next[0]) {
		return fmt.Sprintf("expected stdout to go on with the line %q, but it does not", around(lacking, 0))
	}
	return fmt.Sprintf("expected line %d of stdout to be %q, but stdout ends before it", m.seen+1, around(lacking, 0))
}
