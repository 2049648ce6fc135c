// Package mutation finds small, well-formed changes of meaning in a file of evidence.
//
// It reads CSV, JSON, JSON Lines and other text, as UTF-8, UTF-16 or a one-byte encoding,
// plain or compressed, and the numbers of each binary format that can be written back. A change replaces one value or a stretch of them, or drops one record. It leaves
// headers, keys and syntax alone, so a command that notices it has read the data.
//
// A file of any length is read once, in bounded memory, and a fair draw of its values is kept.
package mutation

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"strings"
	"unicode/utf8"

	"github.com/recheck/recheck/internal/files/lfspointer"
	"github.com/recheck/recheck/internal/files/tree"
	"github.com/recheck/recheck/internal/format"
	"github.com/recheck/recheck/internal/format/all"
	"github.com/recheck/recheck/internal/text/charset"
)

const (
	// headBytes is how much of a file's start is held in memory. It tells the file's encoding and layout.
	headBytes = 1 << 20
	// mostWideBytes bounds a file in UTF-16, which is held whole.
	mostWideBytes = 256 << 20
)

// The reasons why a file offers no change.
var (
	ErrBinary   = errors.New("it is binary, and of no format whose numbers can be changed")
	ErrArchive  = errors.New("it is an archive, so no value in it can be changed unless it is unpacked under inputs")
	ErrPointer  = errors.New("it is a Git LFS pointer, and not the data")
	ErrNoValues = errors.New("it holds no value to change")
)

// File is a file of evidence, and a draw of the values in it.
type File struct {
	// Unread says why only a part of the file gave values, and is nil if all of it did.
	Unread error

	name        string
	compression tree.Compression
	encoding    charset.Encoding
	// payload is the file's start as stored, once decompressed, and whole says that it is all of it.
	payload []byte
	whole   bool
	// head is payload without a byte-order mark, and as UTF-8 if it was UTF-16.
	head   []byte
	values []value
	// editor is set for a binary format, in place of the text.
	editor format.Editor
	// reopen gives the stored bytes again.
	reopen func() (io.ReadCloser, error)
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
	line       int
	// text is empty for a record.
	text string
	// group is shared by the values of one column or field. name is its word in the file.
	group, name string
	// place says where the value is, within its line.
	place string
}

// Open reads the file at path, which may be ARCHIVE//inner.
func Open(path string) (*File, error) {
	return load(filepath.Base(path), func() (io.ReadCloser, error) { return tree.OpenFile(path, tree.Limits{}) })
}

// load reads a file whose name tells its format and compression.
func load(name string, open func() (io.ReadCloser, error)) (*File, error) {
	if tree.IsArchiveName(name) {
		return nil, ErrArchive
	}
	stored, err := open()
	if err != nil {
		return nil, err
	}
	defer stored.Close()
	f := &File{reopen: open}
	f.compression, f.name = tree.CompressionOf(name)
	payload := tree.Payload(stored, f.compression, tree.Limits{})
	defer payload.Close()
	if err := f.readHead(payload); errors.Is(err, ErrBinary) || (err == nil && isBinaryFormat(f.head)) {
		return loadBinary(name, open)
	} else if err != nil {
		return nil, err
	}
	var rest io.Reader
	if !f.whole {
		rest = payload
	}
	f.values, f.Unread = findValues(f.name, f.head, rest)
	switch {
	case len(f.values) > 0:
		return f, nil
	case f.Unread != nil:
		return nil, fmt.Errorf("it cannot be read: %w", f.Unread)
	}
	return nil, ErrNoValues
}

// readHead reads the file's start, and refuses what is no text.
func (f *File) readHead(payload io.Reader) (err error) {
	f.payload, err = io.ReadAll(io.LimitReader(payload, headBytes))
	f.whole = len(f.payload) < headBytes
	if wide := !charset.IsPlain(f.payload) && !bytes.HasPrefix(f.payload, []byte(charset.Mark)); wide && !f.whole && err == nil {
		var rest []byte
		rest, err = io.ReadAll(io.LimitReader(payload, mostWideBytes))
		f.payload, f.whole = append(f.payload, rest...), true
		if len(rest) == mostWideBytes {
			return ErrBinary
		}
	}
	if err != nil {
		return fmt.Errorf("it cannot be read: %w", err)
	}
	f.head, f.encoding, err = charset.Decode(f.payload)
	switch {
	case err != nil || isBinary(f.payload, f.head):
		return ErrBinary
	case lfspointer.Starts(f.head):
		return ErrPointer
	}
	return nil
}

// isBinaryFormat knows a file such as a short array, whose header may make it look like text.
func isBinaryFormat(head []byte) bool {
	found := all.Recognize(head)
	return found != nil && found.Edit != nil && bytes.IndexByte(head, 0) >= 0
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

// findValues reads a text that starts with head, and goes on in rest unless that is nil.
// An error says why it stopped early.
func findValues(name string, head []byte, rest io.Reader) ([]value, error) {
	text := func() io.Reader {
		if rest == nil {
			return bytes.NewReader(head)
		}
		return io.MultiReader(bytes.NewReader(head), rest)
	}
	switch strings.ToLower(filepath.Ext(name)) {
	case ".csv", ".tsv", ".tab", ".psv":
		if end := bytes.LastIndexAny(head, "\r\n"); rest != nil && end > 0 {
			return tableValues(head[:end], text())
		}
		return tableValues(head, text())
	}
	if isJSON(head, rest != nil) {
		return jsonValues(head, text())
	}
	return textValues(head, text())
}
