package charset

import (
	"bufio"
	"encoding/binary"
	"errors"
	"io"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/recheck/recheck/internal/testutil/utf16test"
)

func TestEachEncodingGivesItsTextAndItsBytesBack(t *testing.T) {
	text := "é, 𝄞 and a real \uFFFD\n" + strings.Repeat("𝄞x", 5000)
	for name, saved := range map[string]string{
		"UTF-8":                  text,
		"UTF-8 with a mark":      Mark + text,
		"UTF-16 from Windows":    utf16test.Encode(Mark+text, binary.LittleEndian),
		"big-endian UTF-16":      utf16test.Encode(Mark+text, binary.BigEndian),
		"UTF-16 without a mark":  utf16test.Encode(text, binary.LittleEndian),
		"big-endian and no mark": utf16test.Encode(text, binary.BigEndian),
	} {
		got, encoding, err := Decode([]byte(saved))
		if err != nil || string(got) != text || string(encoding.Encode(got)) != saved {
			t.Errorf("%s: Decode gave %.20q, %v", name, got, err)
		}
		got, err = io.ReadAll(NewReader(bufio.NewReader(iotest.HalfReader(strings.NewReader(saved)))))
		if err != nil || string(got) != text {
			t.Errorf("%s: NewReader gave %.20q, %v", name, got, err)
		}
	}
}

func TestOtherBytesAreLeftAlone(t *testing.T) {
	for _, saved := range []string{"", "a", "caf\xe9", "\xff", "\x00\x00"} {
		if got, _, err := Decode([]byte(saved)); err != nil || string(got) != saved {
			t.Errorf("%q gave %q, %v", saved, got, err)
		}
	}
}

func TestHalfACharacterIsRefused(t *testing.T) {
	for _, saved := range []string{"\xff\xfea\x00b", "\xff\xfea\x00\x00\xd8b\x00", "\xfe\xff\x00a\xdc\x00", "a\x00\x00\xd8"} {
		_, _, whole := Decode([]byte(saved))
		_, streamed := io.ReadAll(NewReader(bufio.NewReader(strings.NewReader(saved))))
		if !errors.Is(whole, ErrInvalid) || !errors.Is(streamed, ErrInvalid) {
			t.Errorf("%q gave %v and %v", saved, whole, streamed)
		}
	}
}
