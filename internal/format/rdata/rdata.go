// Package rdata presents the files of R's saveRDS and save as JSON, following "Serialization Formats" in R Internals.
//
// An object is {type, values, attributes}, and NA is null. The values of a list whose names are distinct are keyed by
// them. An rds file is one object, and an rdata file is {name: object}. No R code is run.
package rdata

import (
	"bufio"
	"bytes"
	"compress/bzip2"
	"errors"
	"io"
	"strings"

	"github.com/klauspost/compress/gzip"
	"github.com/ulikunitz/xz"

	"github.com/recheck/recheck/internal/files/spool"
	"github.com/recheck/recheck/internal/files/tree"
	"github.com/recheck/recheck/internal/format"
	"github.com/recheck/recheck/internal/format/typed"
	"github.com/recheck/recheck/internal/rule/selector"
)

const (
	gzipMagic, bzip2Magic, xzMagic, zstdMagic = "\x1f\x8b", "BZh", "\xfd7zXZ\x00", "\x28\xb5\x2f\xfd"
	// payloadMemory is how much of a decompressed file stays in memory.
	payloadMemory = 8 << 20
)

func init() {
	damages := []format.Damage{{Label: "a truncated file of R", Keep: format.AllButLastByte}}
	each := selector.Step{Kind: selector.Wildcard}
	column := func(name string) selector.Path {
		return selector.Path{selector.Key("values"), selector.Key(name), selector.Key("values"), each}
	}
	format.Register(&format.Format{
		Name: "rds", Shape: format.Values, NaN: true, Suffixes: []string{".rds"}, Damages: damages,
		Magic:  func(head []byte) bool { return startsWith(head, "X\n\x00\x00\x00") },
		Open:   typed.Open(func(w *typed.Writer) error { return write(w, false) }),
		Column: column,
	}, &format.Format{
		Name: "rdata", Shape: format.Values, NaN: true, Suffixes: []string{".rdata", ".rda"}, Damages: damages,
		Magic:  func(head []byte) bool { return startsWith(head, "RDX2\n") || startsWith(head, "RDX3\n") },
		Open:   typed.Open(func(w *typed.Writer) error { return write(w, true) }),
		Column: func(name string) selector.Path { return append(selector.Path{each}, column(name)...) },
	})
}

// startsWith looks inside gzip, which is R's usual compression. The others give nothing from so few bytes.
func startsWith(head []byte, magic string) bool {
	if bytes.HasPrefix(head, []byte(gzipMagic)) {
		if payload, err := gzip.NewReader(bytes.NewReader(head)); err == nil {
			head, _ = io.ReadAll(io.LimitReader(payload, int64(len(magic)))) // A head may end anywhere.
		}
	}
	return bytes.HasPrefix(head, []byte(magic))
}

func write(w *typed.Writer, isWorkspace bool) error {
	store := spool.NewStore(payloadMemory)
	defer store.Close()
	payload, err := decompress(w.File, store)
	if err != nil {
		return err
	}
	p := &parser{input: newInput(w.File, payload)}
	top, err := p.readFile(isWorkspace)
	if err != nil {
		return err
	}
	v := &viewer{w: w, input: p.input, shared: map[*object]int64{}}
	if isWorkspace {
		v.writeBindings(top)
	} else {
		v.write(top)
	}
	return v.err
}

// decompress returns the file's payload, for reading at any offset: a list's names come after its values.
func decompress(file *typed.File, store *spool.Store) (*io.SectionReader, error) {
	stored := bufio.NewReader(io.NewSectionReader(file, 0, file.Size()))
	head, _ := stored.Peek(64) // A short file is found by its reader.
	var payload io.Reader
	var err error
	switch text := string(head); {
	case strings.HasPrefix(text, gzipMagic), strings.HasPrefix(text, zstdMagic):
		compression := tree.Gzip
		if strings.HasPrefix(text, zstdMagic) {
			compression = tree.Zstd
		}
		opened := tree.Payload(stored, compression, tree.Limits{Bytes: 1 << 62})
		defer opened.Close()
		payload = opened
	case strings.HasPrefix(text, bzip2Magic):
		payload = bzip2.NewReader(stored)
	case strings.HasPrefix(text, xzMagic):
		if err := typed.CheckPart(xzDictionary(head), 1, "the dictionary of the xz stream"); err != nil {
			return nil, err
		}
		payload, err = xz.NewReader(stored)
	default:
		return file.SectionReader, nil
	}
	buffer, room := store.NewBuffer(), make([]byte, 64<<10)
	for err == nil {
		var n int
		n, err = payload.Read(room)
		_, failure := buffer.Write(room[:n])
		if failure := errors.Join(failure, file.Spend(int64(n)), file.Err()); failure != nil {
			return nil, failure
		}
	}
	if _, isLimit := errors.AsType[*tree.LimitError](err); isLimit {
		return nil, err
	}
	if err != io.EOF { //nolint:errorlint // a wrapped one is a stream that ends early
		return nil, format.Syntaxf("the compressed file of R is damaged: %v", err)
	}
	return buffer.Reader(), nil
}

// xzDictionary returns how much memory the first block of an xz stream asks for. The library allocates that at once.
func xzDictionary(head []byte) int64 {
	const streamHeader, hasPackedSize, hasSize = 12, 0x40, 0x80
	c := typed.Cursor{Rest: head}
	c.Take(streamHeader + 1)
	flags := c.Int(1)
	for _, flag := range []int{hasPackedSize, hasSize} {
		if flags&flag != 0 {
			c.Uvarint()
		}
	}
	c.Take(2) // the filter's id, and the length of its properties
	code := c.Int(1) & 0x3F
	return int64(2|code&1) << (code/2 + 11)
}
