package mutation

import (
	"bufio"
	"bytes"
	"io"
	"slices"
)

// A lineScanner gives each line with its ending, which is LF, CRLF or CR. It cuts a line longer than longest at a space or comma.
type lineScanner struct {
	*bufio.Scanner
	longest int
	// breaks counts the line breaks in the current token.
	breaks int
	// given is the length of the current token, which is passed over at the next scan unless it is extended.
	given    int
	extended bool
}

func newLineScanner(text io.Reader) *lineScanner {
	s := &lineScanner{Scanner: bufio.NewScanner(text), longest: longestRow}
	s.Buffer(make([]byte, 64<<10), 4*longestRow)
	s.Split(s.split)
	return s
}

// extend has the next token be this one and its next line. It reports false if that would be too long.
func (s *lineScanner) extend() bool {
	const mostLines = 1000
	s.extended = s.breaks > 0 && s.breaks < mostLines && s.given < longestRow
	return s.extended
}

func (s *lineScanner) split(data []byte, atEOF bool) (advance int, token []byte, err error) {
	start, rest := s.given, data[s.given:]
	if s.extended {
		start = 0
	}
	end, broken := lineEnd(rest, atEOF), 1
	switch {
	case end >= 0 && end <= s.longest:
	case len(rest) > s.longest:
		end, broken = 1+bytes.LastIndexAny(rest[:s.longest], " \t,;"), 0
		if end == 0 {
			end = s.longest
		}
	case atEOF && len(rest) > 0:
		end, broken = len(rest), 0
	case atEOF:
		return 0, nil, nil
	default:
		s.given -= start
		return start, nil, nil
	}
	if !s.extended {
		s.breaks = 0
	}
	token = data[start : s.given+end]
	s.given, s.breaks, s.extended = len(token), s.breaks+broken, false
	return start, token, nil
}

// lineEnd returns the length of the first line with its ending, or -1.
func lineEnd(text []byte, atEOF bool) int {
	at := slices.IndexFunc(text, func(b byte) bool { return b == '\n' || b == '\r' })
	switch {
	case at < 0, text[at] == '\r' && at+1 == len(text) && !atEOF:
		return -1
	case bytes.HasPrefix(text[at:], []byte("\r\n")):
		return at + 2
	}
	return at + 1
}

// withLF returns a copy of text, at the same offsets, in which a lone CR is LF.
func withLF(text []byte) []byte {
	text = bytes.Clone(text)
	for i, b := range text {
		if b == '\r' && !bytes.HasPrefix(text[i+1:], []byte("\n")) {
			text[i] = '\n'
		}
	}
	return text
}
