// Package eps is the format "eps": a PostScript program, line by line, without the comments that say who made it and when.
//
// The view is {"lines": [...]}, in which each byte is the character of that number. A file
// with a binary header also has "previews", the digests of the pictures that come with its program.
package eps

import (
	"bytes"
	"context"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"slices"

	"golang.org/x/text/encoding/charmap"

	"github.com/recheck/recheck/internal/format"
	"github.com/recheck/recheck/internal/rule/selector"
)

const (
	// maxFile bounds a file, which is held in memory.
	maxFile = 256 << 20
	// binaryMagic starts a file that has previews beside its program.
	binaryMagic = "\xc5\xd0\xd3\xc6"
)

func init() {
	format.Register(&format.Format{
		Name: "eps", Shape: format.Values, Suffixes: []string{".eps", ".epsf", ".ps"}, Open: open, Where: where, Contents: "drawings",
		Magic:   func(head []byte) bool { return starts(head, "%!PS") || starts(head, binaryMagic) },
		Damages: []format.Damage{{Label: "a truncated header", Keep: func(int64) int64 { return 1 }}},
	})
}

func starts(text []byte, prefix string) bool { return bytes.HasPrefix(text, []byte(prefix)) }

type view struct {
	Previews []string `json:"previews,omitempty"`
	Lines    []string `json:"lines"`
}

// properties are the comments that are left out.
var properties = []string{"%%CreationDate:", "%%Creator:", "%%For:", "%%Title:"}

func open(ctx context.Context, source format.Source) (format.View, error) {
	program, err := format.ReadAll(source, min(maxFile, source.MaxBytes), "the PostScript file")
	if err != nil {
		return nil, err
	}
	var v view
	if starts(program, binaryMagic) {
		program, v.Previews, err = split(program)
		if err != nil {
			return nil, err
		}
	}
	if !starts(program, "%!") {
		return nil, format.Syntaxf("it is not PostScript: it does not start with %%!")
	}
	// Only in a header is a line surely a comment. Elsewhere it may lie in a string, or in a picture's data.
	inHeader := false
	for line := range bytes.Lines(program) {
		inHeader = starts(line, "%!") || inHeader && starts(line, "%") && !starts(line, "%%EndComments")
		isProperty := slices.ContainsFunc(properties, func(key string) bool { return starts(line, key) })
		// A carriage return ends a comment too.
		if inHeader && isProperty && !bytes.ContainsAny(bytes.TrimRight(line, "\r\n"), "\r\f") {
			continue
		}
		v.Lines = append(v.Lines, spell(bytes.TrimSuffix(line, []byte("\n"))))
		if ctx.Err() != nil {
			return nil, ctx.Err()
		}
	}
	text, err := json.Marshal(v)
	return bytes.NewReader(text), err
}

// spell puts a letter before a line of a picture's data, so that no tolerance takes 00000e12 for a number.
func spell(line []byte) string {
	const shortestData = 6
	text, _ := charmap.ISO8859_1.NewDecoder().Bytes(line) // It has a character for every byte.
	if len(line) >= shortestData && len(bytes.TrimLeft(line, "0123456789abcdefABCDEF>\r")) == 0 {
		return "ħ" + string(text)
	}
	return string(text)
}

// split takes a file with a binary header apart. That gives the offset and the length of the program and of two previews.
func split(file []byte) (program []byte, previews []string, err error) {
	const headerSize = 30
	if len(file) < headerSize {
		return nil, nil, format.Syntaxf("its binary header is cut short")
	}
	for i := range 3 {
		offset, length := uint64(binary.LittleEndian.Uint32(file[4+8*i:])), uint64(binary.LittleEndian.Uint32(file[8+8*i:]))
		switch {
		case offset+length > uint64(len(file)):
			return nil, nil, format.Syntaxf("it is shorter than its binary header says")
		case i == 0:
			program = file[offset : offset+length]
		case length > 0:
			previews = append(previews, format.Digest(file[offset:offset+length]))
		}
	}
	return program, previews, nil
}

func where(at selector.Path) string {
	if len(at) == 2 && at[0].Name == "lines" {
		return fmt.Sprintf("line %d of the drawing", at[1].Index+1)
	}
	return ""
}
