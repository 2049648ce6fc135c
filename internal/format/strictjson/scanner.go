// Package strictjson reads JSON exactly, as a stream.
//
// It refuses what RFC 8259 does, and also duplicate keys and invalid UTF-8. It
// never rounds a number or replaces a lone surrogate. Its memory grows with the
// longest token and with the keys of open objects, but not with arrays.
//
// A Scanner either steps through a value, or passes over the whole of it while
// checking it and, if asked, writing its canonical [Form].
package strictjson

import (
	"errors"
	"fmt"
	"io"
)

// Options say what a Scanner admits.
type Options struct {
	// Lines reads one value on each line, as the elements of one array.
	Lines bool
	// NaN admits NaN, Infinity and -Infinity.
	NaN bool
	// MaxDepth and MaxToken bound nesting, and the bytes of a string or number.
	MaxDepth, MaxToken int
	// Duplicates and Untyped weaken the Scanner, so that tests can show that
	// somebody notices: keys may repeat, and Booleans have the form of 0 and 1.
	Duplicates, Untyped bool
}

// The errors for input that may be valid, but passes a bound of the Options.
var (
	ErrDepth = errors.New("values are nested too deeply")
	ErrToken = errors.New("a string or number is too long")
)

// A Kind is the type of a value.
type Kind byte

// The kinds. NonFinite is NaN or an infinity.
const (
	Null Kind = iota + 1
	Boolean
	Number
	NonFinite
	String
	Array
	Object
)

func (k Kind) String() string {
	return [...]string{"nothing", "null", "a Boolean", "a number", "a non-finite number", "a string", "an array", "an object"}[k]
}

const (
	windowSize = 256 << 10
	// lookBack is kept when the window moves, so that Seek to a recent value is free.
	lookBack = 32 << 10
	// firstRead is how much is read after a Seek. It doubles with each read.
	firstRead = 4 << 10
)

// A Scanner reads one JSON text. After an error it must be reset.
type Scanner struct {
	input
	depth  int
	frames []frame
	keys   Form // the keys of open objects that have no Form of their own

	layout *layout
}

// input is the window through which a Scanner sees its text, and the reading of single tokens from it.
type input struct {
	options  Options
	source   io.Reader // nil if buf holds all the input
	buf      []byte
	pos      int
	base     int64 // the offset of buf[0]
	window   []byte
	readSize int
	ended    bool

	// passBulk is worth trying again from the index nextAttempt in buf, and a new layout worth
	// learning from the offset nextLesson. So they are in an outer array, which leaves more room.
	nextAttempt, attemptRoom int
	nextLesson               int64
	lessonRoom               int
}

// Reset starts reading from r. Seek needs it to be an io.Seeker.
func (s *Scanner) Reset(r io.Reader, options Options) {
	s.ResetBytes(s.window[:0], options)
	s.source, s.ended, s.readSize = r, false, windowSize
}

// ResetBytes starts reading text, which it neither copies nor changes.
func (s *Scanner) ResetBytes(text []byte, options Options) {
	if options.MaxDepth == 0 {
		options.MaxDepth = 10_000
	}
	if options.MaxToken == 0 || options.MaxToken > 1<<30 {
		options.MaxToken = 1 << 30
	}
	s.keys.Reset()
	*s = Scanner{input: input{options: options, buf: text, ended: true, window: s.window}, frames: s.frames, keys: s.keys}
}

// fill reads more input and keeps all from pos on. It reports whether there was any.
func (in *input) fill() (bool, error) {
	if in.ended {
		return false, nil
	}
	if len(in.buf)-in.pos > in.options.MaxToken {
		return false, ErrToken
	}
	if cap(in.buf)-len(in.buf) < firstRead {
		drop := max(0, in.pos-lookBack)
		kept := in.buf[drop:]
		if size := max(windowSize, 2*len(kept)); size > cap(in.window) {
			in.window = make([]byte, size)
		}
		in.buf = in.window[:copy(in.window, kept)]
		in.pos, in.base, in.nextAttempt = in.pos-drop, in.base+int64(drop), 0
	}
	room := in.buf[len(in.buf):min(cap(in.buf), len(in.buf)+in.readSize)]
	in.readSize = min(2*in.readSize, windowSize)
	for {
		n, err := in.source.Read(room)
		in.buf, in.ended = in.buf[:len(in.buf)+n], err == io.EOF
		if err != nil && !in.ended {
			return false, err
		}
		if n > 0 || in.ended {
			return n > 0, nil
		}
	}
}

// A Mark is a position between tokens.
type Mark struct {
	Offset int64
	depth  int
}

// Mark returns the current position. After Peek it is where the value starts.
func (s *Scanner) Mark() Mark { return Mark{s.base + int64(s.pos), s.depth} }

// Seek goes to a position that was marked before.
func (s *Scanner) Seek(m Mark) error {
	s.depth, s.nextAttempt = m.depth, 0
	if at := m.Offset - s.base; at >= 0 && at <= int64(len(s.buf)) {
		s.pos = int(at)
		return nil
	}
	seeker, ok := s.source.(io.Seeker)
	if !ok {
		return errors.New("the JSON source cannot seek")
	}
	s.buf, s.pos, s.base, s.ended, s.readSize = s.buf[:0], 0, m.Offset, false, firstRead
	_, err := seeker.Seek(m.Offset, io.SeekStart)
	return err
}

// endOfInput is what next returns in place of a byte.
const endOfInput = -1

// next passes over white space and returns the byte after it, unread.
func (in *input) next(acrossLines bool) (int, error) {
	for {
		for ; in.pos < len(in.buf); in.pos++ {
			if c := in.buf[in.pos]; c != ' ' && c != '\t' && c != '\r' && (c != '\n' || !acrossLines) {
				return int(c), nil
			}
		}
		if more, err := in.fill(); !more {
			return endOfInput, err
		}
	}
}

func (in *input) nextInValue() (int, error) { return in.next(!in.options.Lines) }

// atLines reports whether the next value is the array that the lines make up.
func (s *Scanner) atLines() bool { return s.options.Lines && s.depth == 0 }

// Peek returns the kind of the next value, judged by how it starts.
func (s *Scanner) Peek() (Kind, error) {
	if s.atLines() {
		return Array, nil
	}
	c, err := s.nextInValue()
	switch {
	case err != nil:
		return 0, err
	case c == '[':
		return Array, nil
	case c == '{':
		return Object, nil
	case c == '-':
		if err := s.need(2); err != nil {
			return 0, err
		}
		return KindOf(s.buf[s.pos:]), nil
	case c != endOfInput && KindOf(s.buf[s.pos:]) != 0:
		return KindOf(s.buf[s.pos:]), nil
	}
	return 0, s.unexpected("a value")
}

// KindOf returns the kind of the value that text starts with, or 0.
func KindOf(text []byte) Kind {
	switch c := text[0]; {
	case c == '"':
		return String
	case c == 'N', c == 'I', c == '-' && len(text) > 1 && text[1] == 'I':
		return NonFinite
	case c == '-', c-'0' <= 9:
		return Number
	case c == 't', c == 'f':
		return Boolean
	case c == 'n':
		return Null
	case c == '[':
		return Array
	case c == '{':
		return Object
	}
	return 0
}

// need makes n bytes available at pos, unless the input ends first.
func (in *input) need(n int) error {
	for len(in.buf)-in.pos < n {
		if more, err := in.fill(); !more {
			return err
		}
	}
	return nil
}

// End checks that only white space is left.
func (s *Scanner) End() error {
	c, err := s.next(true)
	if err != nil || c == endOfInput {
		return err
	}
	return s.errorAt(s.pos, fmt.Sprintf("trailing data: %s follows the value; if each line is a value, the format is jsonl", s.describe()))
}
