package runner

import (
	"bytes"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/recheck/recheck/claim"
	"github.com/recheck/recheck/internal/rule/lines"
	"github.com/recheck/recheck/internal/runner/verdict"
)

// keptBytes is how much of each end of a stream is kept for the report.
const keptBytes = 32 << 10

// output takes in one stream of a command, of any length, in constant memory.
// It never refuses a write, which would change how the command ends.
type output struct {
	head, tail []byte
	size       int64
	search     *search
	// lines holds a matcher for each stdout_lines of the claim, by its key.
	lines   map[string]*lines.Matcher
	copy    io.Writer // gets every byte, if set
	copyErr error
}

func (o *output) Write(chunk []byte) (int, error) {
	o.size += int64(len(chunk))
	if o.search != nil {
		o.search.feed(chunk)
	}
	for _, matcher := range o.lines {
		_, _ = matcher.Write(chunk) // it never fails
	}
	if o.copy != nil && o.copyErr == nil {
		_, o.copyErr = o.copy.Write(chunk)
	}
	forHead := min(len(chunk), keptBytes-len(o.head))
	o.head = append(o.head, chunk[:forHead]...)
	o.tail = append(o.tail, chunk[forHead:]...)
	if len(o.tail) > 4*keptBytes {
		o.tail = keepLast(o.tail, keptBytes)
	}
	return len(chunk), nil
}

// expectLines has the stream held against each stdout_lines of a claim.
func (o *output) expectLines(m *claim.Manifest) (err error) {
	expects := []claim.Expect{m.Expect}
	for _, control := range m.Controls {
		expects = append(expects, control.Expect)
	}
	o.lines = map[string]*lines.Matcher{}
	for _, expect := range expects {
		if expect.StdoutLines != nil && err == nil {
			o.lines[verdict.LinesKey(expect.StdoutLines)], err = lines.NewMatcher(expect.StdoutLines)
		}
	}
	return err
}

func (o *output) linesMisses() map[string]string {
	misses := map[string]string{}
	for key, matcher := range o.lines {
		misses[key] = matcher.Miss()
	}
	return misses
}

func (o *output) String() string {
	o.tail = keepLast(o.tail, keptBytes)
	if o.size > int64(len(o.head)+len(o.tail)) {
		head, tail := withoutBrokenWords(o.head, o.tail)
		return fmt.Sprintf("%s\n[... %d bytes left out ...]\n%s", head, o.size-int64(len(head)+len(tail)), tail)
	}
	return string(o.head) + string(o.tail)
}

// withoutBrokenWords drops the word on each side of a cut. It may be half an address, whose password redaction would miss.
func withoutBrokenWords(head, tail []byte) ([]byte, []byte) {
	const spaces, longestWord = " \t\r\n", 8 << 10
	if kept := bytes.LastIndexAny(head, spaces) + 1; len(head)-kept <= longestWord {
		head = head[:kept]
	}
	if dropped := bytes.IndexAny(tail, spaces) + 1; dropped <= longestWord {
		tail = tail[dropped:]
	}
	return head, tail
}

func keepLast(buffer []byte, n int) []byte {
	if len(buffer) <= n {
		return buffer
	}
	return buffer[:copy(buffer, buffer[len(buffer)-n:])]
}

// search looks for texts in a stream, with CRLF and CR read as LF.
type search struct {
	sought  [][]byte
	found   map[string]bool
	window  []byte // the end of the stream so far, where a match may have begun
	overlap int
	afterCR bool
	// anchored searches the same stream, with a line break before it.
	anchored *search
}

var lineEnds = strings.NewReplacer("\r\n", "\n", "\r", "\n")

func newSearch(texts []string) *search {
	s := &search{found: map[string]bool{}}
	for _, text := range texts {
		s.sought = append(s.sought, []byte(lineEnds.Replace(text)))
		s.overlap = max(s.overlap, len(text)-1)
	}
	return s
}

func (s *search) saw(text string) bool { return s.found[lineEnds.Replace(text)] }

// withAnchored adds texts for which the start and the end of the stream count as line breaks.
func (s *search) withAnchored(texts []string) *search {
	s.anchored = newSearch(texts)
	s.anchored.feed([]byte("\n"))
	return s
}

func (s *search) sawAnchored(text string) bool {
	return s.anchored.saw(text) || strings.Contains(string(s.anchored.window)+"\n", lineEnds.Replace(text))
}

func (s *search) feed(chunk []byte) {
	if s.anchored != nil {
		s.anchored.feed(chunk)
	}
	if len(s.sought) == 0 {
		return
	}
	for len(chunk) > 0 {
		if s.afterCR {
			chunk = bytes.TrimPrefix(chunk, []byte("\n"))
		}
		var line []byte
		line, chunk, s.afterCR = bytes.Cut(chunk, []byte("\r"))
		s.window = append(s.window, line...)
		if s.afterCR {
			s.window = append(s.window, '\n')
		}
	}
	s.sought = slices.DeleteFunc(s.sought, func(text []byte) bool {
		if !bytes.Contains(s.window, text) {
			return false
		}
		s.found[string(text)] = true
		return true
	})
	s.window = keepLast(s.window, s.overlap)
}
