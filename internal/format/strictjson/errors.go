package strictjson

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"unicode/utf8"
)

// A SyntaxError says why the input is not strict JSON. Any other error of a
// Scanner leaves that question open.
type SyntaxError struct {
	Offset int64
	Reason string
}

func (e *SyntaxError) Error() string { return fmt.Sprintf("%s, at byte %d", e.Reason, e.Offset) }

func (in *input) errorAt(pos int, reason string) error {
	return &SyntaxError{in.base + int64(pos), reason}
}

// unexpected refuses the byte at pos.
func (in *input) unexpected(want string) error {
	if err := in.need(utf8.UTFMax); err != nil {
		return err
	}
	reason := fmt.Sprintf("expected %s, found %s", want, in.describe())
	if in.pos < len(in.buf) {
		switch c := in.buf[in.pos]; {
		case c == '/' || c == '#':
			reason += "; JSON has no comments"
		case c == '\'':
			reason += "; JSON strings take double quotes"
		case c == '\n':
			reason += "; in jsonl a value must end on its line"
		case (c == ']' || c == '}') && (want == "a value" || want == "a key"):
			reason += "; JSON allows no comma after the last item"
		}
	}
	return in.errorAt(in.pos, reason)
}

func (in *input) describe() string {
	if in.pos == len(in.buf) {
		return "the end of the file"
	}
	r, size := utf8.DecodeRune(in.buf[in.pos:])
	switch {
	case r == '\n':
		return "the end of the line"
	case r == utf8.RuneError && size == 1:
		return fmt.Sprintf("the byte 0x%02x", in.buf[in.pos])
	}
	return fmt.Sprintf("%q", r)
}

// Position returns the line and column, in characters and from 1, of an offset in r.
func Position(r io.Reader, offset int64) (line, column int, err error) {
	line, column = 1, 1
	text := bufio.NewReaderSize(io.LimitReader(r, offset), 64<<10)
	for {
		piece, err := text.ReadSlice('\n')
		if err == nil {
			line, column = line+1, 1
			continue
		}
		for _, c := range piece {
			if utf8.RuneStart(c) {
				column++
			}
		}
		if errors.Is(err, io.EOF) {
			return line, column, nil
		}
		if !errors.Is(err, bufio.ErrBufferFull) {
			return 0, 0, err
		}
	}
}
