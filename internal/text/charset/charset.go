// Package charset turns the bytes of a text file into UTF-8, and back. The work is done by golang.org/x/text.
package charset

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"slices"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Mark is the byte-order mark, as UTF-8.
const Mark = "\uFEFF"

// ErrInvalid says that a file is not the UTF-16 that it starts as.
var ErrInvalid = errors.New("invalid UTF-16: the file holds half a character")

var (
	littleEndian = unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM)
	bigEndian    = unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM)
	codecs       = []encoding.Encoding{encoding.Nop, littleEndian, bigEndian}
)

// Decoder reads UTF-8 or UTF-16, and gives UTF-8 without a byte-order mark. head is the file's first two bytes, or more.
func Decoder(head []byte) transform.Transformer {
	return lossless{unicode.BOMOverride(unmarked(head).NewDecoder())}
}

// unmarked is the encoding of a file with no mark. Stored manifests, policies and references
// may be UTF-16 without one, and must stay readable; their first character has a zero byte.
func unmarked(head []byte) encoding.Encoding {
	switch {
	case len(head) >= 2 && head[0] != 0 && head[1] == 0:
		return littleEndian
	case len(head) >= 2 && head[0] == 0 && head[1] != 0:
		return bigEndian
	}
	return encoding.Nop
}

// lossless refuses what the library would replace with U+FFFD, which could make two different files equal.
type lossless struct{ transform.Transformer }

func (l lossless) Transform(dst, src []byte, atEOF bool) (written, read int, err error) {
	written, read, err = l.Transformer.Transform(dst, src, atEOF)
	text := dst[:written]
	gaveText := func(codec encoding.Encoding) bool {
		return bytes.HasSuffix(src[:read], Encoding{codec: codec}.Encode(text))
	}
	if bytes.Contains(text, []byte(string(utf8.RuneError))) && !slices.ContainsFunc(codecs, gaveText) {
		return 0, 0, ErrInvalid
	}
	return written, read, err
}

// IsPlain reports whether a file that starts with head is already what Decoder would give.
func IsPlain(head []byte) bool {
	head = head[:min(len(head), utf8.UTFMax)]
	text, _, err := transform.Bytes(Decoder(head), head)
	return err == nil && bytes.Equal(text, head)
}

// NewReader streams a file's text.
func NewReader(saved *bufio.Reader) io.Reader {
	head, _ := saved.Peek(utf8.UTFMax) // The next read meets the error again.
	if IsPlain(head) {
		return saved
	}
	return transform.NewReader(saved, Decoder(head))
}

// Encoding is how an editor saved a text file. Its zero value is UTF-8 without a mark.
type Encoding struct {
	mark  string
	codec encoding.Encoding
}

// Decode returns a file's text, and the encoding that gives its bytes back.
func Decode(saved []byte) ([]byte, Encoding, error) {
	if IsPlain(saved) {
		return saved, Encoding{}, nil
	}
	text, _, err := transform.Bytes(Decoder(saved), saved)
	for _, codec := range codecs {
		for _, e := range []Encoding{{"", codec}, {Mark, codec}} {
			if err == nil && bytes.Equal(e.Encode(text), saved) {
				return text, e, nil
			}
		}
	}
	return nil, Encoding{}, ErrInvalid
}

// Encode is the reverse of Decode.
func (e Encoding) Encode(text []byte) []byte {
	if e.codec == nil {
		return text
	}
	saved, _ := e.codec.NewEncoder().Bytes(append([]byte(e.mark), text...)) // These encoders refuse nothing.
	return saved
}
