// Package mutation finds small, well-formed changes of meaning in a file of evidence.
//
// It reads CSV, JSON, JSON Lines and other text, as UTF-8, UTF-16 or a one-byte encoding,
// plain or compressed. A change replaces one value or drops one record. It leaves
// headers, keys and syntax alone, so a command that notices it has read the data.
package mutation

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"strings"
	"unicode/utf8"

	"github.com/recheck/recheck/internal/files/tree"
	"github.com/recheck/recheck/internal/text/charset"
)

// Values are taken from the start of a file, up to these limits.
const (
	maxBytes  = 4 << 20
	maxValues = 50_000
)

// The reasons why a file offers no change.
var (
	ErrBinary   = errors.New("it is binary, so no value in it can be changed")
	ErrArchive  = errors.New("it is an archive, so no value in it can be changed unless it is unpacked under inputs")
	ErrPointer  = errors.New("it is a Git LFS pointer, and not the data")
	ErrNoValues = errors.New("it holds no value to change")
)

// File is the start of a file of evidence, and the values in it.
type File struct {
	compression tree.Compression
	encoding    charset.Encoding
	payload     []byte // as stored, once decompressed
	text        []byte // without a byte-order mark, and as UTF-8 if it was UTF-16
	values      []value
}

// kind is what a value is. A change to an earlier kind says more about a check.
type kind int

const (
	quantity kind = iota
	truth
	label // a number that names or dates a record
	word
	record
)

// value is a span of the text that can change.
type value struct {
	kind       kind
	start, end int
	// group is shared by the values of one column or field. name is its word in the file.
	group, name string
	// place says where the value is, within its line.
	place string
}

// Open reads the file at path, which may be ARCHIVE//inner.
func Open(path string) (*File, error) {
	file, err := tree.OpenFile(path, tree.Limits{})
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return Read(filepath.Base(path), file)
}

// Read reads a file whose name tells its format and compression.
func Read(name string, stored io.Reader) (*File, error) {
	if tree.IsArchiveName(name) {
		return nil, ErrArchive
	}
	f := &File{}
	f.compression, name = tree.CompressionOf(name)
	payload := tree.Payload(stored, f.compression, tree.Limits{})
	defer payload.Close()
	var err error
	f.payload, err = io.ReadAll(io.LimitReader(payload, maxBytes))
	if err != nil {
		return nil, fmt.Errorf("it cannot be read: %w", err)
	}
	f.text, f.encoding, err = charset.Decode(f.payload)
	if err != nil || isBinary(f.payload, f.text) {
		return nil, ErrBinary
	}
	if bytes.HasPrefix(f.text, []byte("version https://git-lfs.")) {
		return nil, ErrPointer
	}
	f.values = findValues(name, f.text, len(f.payload) == maxBytes)
	if len(f.values) == 0 {
		return nil, ErrNoValues
	}
	return f, nil
}

func isBinary(payload, text []byte) bool {
	controls, ascii := 0, 0
	for _, b := range text {
		if b < ' ' && !strings.ContainsRune("\t\n\v\f\r\x1a\x1b", rune(b)) {
			controls++
		}
		if b < utf8.RuneSelf {
			ascii++
		}
	}
	// Any bytes may decode as UTF-16, but then few of the characters are ASCII.
	wideByChance := bytes.IndexByte(payload, 0) >= 0 && 10*ascii < len(text)
	return wideByChance || 50*controls > len(text) || bytes.HasPrefix(text, []byte("%PDF-"))
}

// findValues takes a text that is cut if the file goes on.
func findValues(name string, text []byte, cut bool) []value {
	if end := bytes.LastIndexAny(text, "\r\n,"); cut && end > 0 {
		text = text[:end]
	}
	switch strings.ToLower(filepath.Ext(name)) {
	case ".csv", ".tsv", ".tab", ".psv":
		return tableValues(text)
	}
	if values, ok := jsonValues(text, cut); ok {
		return values
	}
	return textValues(text)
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
