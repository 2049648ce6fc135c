package rdata

import (
	"bufio"
	"encoding/binary"
	"errors"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/recheck/recheck/internal/format"
	"github.com/recheck/recheck/internal/format/typed"
)

// A translation copies a payload that is in one of R's other forms into XDR, in which each element has a fixed place.
// Only the parser knows what kind of field comes next, so it reads the whole payload once for this.
type translation struct {
	from *bufio.Reader
	to   *bufio.Writer
	// isASCII is set for "ascii = TRUE". The other form is "xdr = FALSE", which is little-endian on all of R's machines.
	isASCII bool
	room    []byte
}

// The bits of R's NA.
const integerNA, doubleNA = 0x80000000, 0x7FF00000000007A2

var errEndsEarly = format.Syntaxf("the file ends inside %s", inside)

// element translates an integer of 4 bytes, a double of 8 or a raw byte. The result is valid until the next call.
func (t *translation) element(size int) ([]byte, error) {
	t.room = typed.Resize(t.room, 8)
	var err error
	if t.isASCII {
		var word uint64
		word, err = t.parse(size)
		binary.BigEndian.PutUint64(t.room, word<<(64-8*size))
	} else {
		err = typed.ReadFull(t.from, t.room[:size], inside)
		slices.Reverse(t.room[:size])
	}
	_, _ = t.to.Write(t.room[:size]) // Flush returns the error.
	return t.room[:size], err
}

func (t *translation) parse(size int) (word uint64, err error) {
	text, err := t.word()
	switch {
	case err != nil:
		return 0, err
	case size == 1:
		word, err = strconv.ParseUint(text, 16, 8)
	case size == 4 && text == "NA":
		word = integerNA
	case size == 4:
		var n int64
		n, err = strconv.ParseInt(text, 10, 32)
		word = uint64(n)
	case text == "NA":
		word = doubleNA
	default:
		var f float64
		if f, err = strconv.ParseFloat(text, 64); errors.Is(err, strconv.ErrRange) {
			err = nil // The largest double, rounded to 16 digits, is read as infinite.
		}
		word = math.Float64bits(f)
	}
	if err != nil {
		return 0, format.Syntaxf("R's data has %.40q in the place of a number", text)
	}
	return word, nil
}

const spaces = " \t\r\n"

func (t *translation) skipSpaces() {
	for {
		next, _ := t.from.Peek(1) // The file keeps a failure to read.
		if len(next) == 0 || !strings.ContainsRune(spaces, rune(next[0])) {
			return
		}
		_, _ = t.from.Discard(1) // It is buffered.
	}
}

// word reads a number's text. A space must follow it, or else the file may have been cut within it.
func (t *translation) word() (string, error) {
	const longest = 128
	t.skipSpaces()
	ahead, _ := t.from.Peek(longest) // Less is left at the end.
	for i, b := range ahead {
		if b <= ' ' {
			text := string(ahead[:i])
			_, err := t.from.Discard(i)
			return text, err
		}
	}
	return "", errEndsEarly
}

// text translates a string of n bytes. In ASCII it has C's escapes.
func (t *translation) text(n int) (_ []byte, err error) {
	t.room = typed.Resize(t.room, n)
	if t.isASCII {
		if n > 0 {
			t.skipSpaces()
		}
		for i := 0; i < n && err == nil; i++ {
			t.room[i], err = t.character()
		}
	} else {
		_, err = io.ReadFull(t.from, t.room)
	}
	if err != nil {
		return nil, errEndsEarly
	}
	_, _ = t.to.Write(t.room) // Flush returns the error.
	return t.room, nil
}

func (t *translation) character() (byte, error) {
	b, err := t.from.ReadByte()
	if err != nil || b != '\\' {
		return b, err
	}
	ahead, _ := t.from.Peek(3) // Less is left at the end.
	digits, code := 0, byte(0)
	for ; digits < len(ahead) && ahead[digits] >= '0' && ahead[digits] <= '7'; digits++ {
		code = code<<3 | (ahead[digits] - '0')
	}
	if digits > 0 {
		_, err = t.from.Discard(digits)
		return code, err
	}
	b, err = t.from.ReadByte()
	if i := strings.IndexByte("ntvbrfa", b); i >= 0 {
		b = "\n\t\v\b\r\f\a"[i]
	}
	return b, err
}
