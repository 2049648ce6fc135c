// Package zipped reads the formats that are a zip of parts, such as npz and xlsx. Package tree reads
// archives of files, and is stricter about names, since those may be unpacked. A part's name is only a key.
package zipped

import (
	"archive/zip"
	"bytes"
	"errors"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/klauspost/compress/flate"

	"github.com/recheck/recheck/internal/format"
	"github.com/recheck/recheck/internal/format/typed"
)

// Magic starts a zip that has a part.
const Magic = "PK\x03\x04"

// A Zip is a file's parts, by their names.
type Zip struct {
	file  *typed.File
	all   []*zip.File
	parts map[string]*zip.File
}

// Open lists the parts, and holds their sizes to the file's limit.
func Open(file *typed.File) (*Zip, error) {
	reader, err := zip.NewReader(file, file.Size())
	if err != nil && !errors.Is(err, zip.ErrInsecurePath) {
		return nil, format.Syntaxf("not a whole zip file: %s", strings.TrimPrefix(err.Error(), "zip: "))
	}
	reader.RegisterDecompressor(zip.Deflate, flate.NewReader)
	z := &Zip{file: file, all: reader.File, parts: map[string]*zip.File{}}
	for _, part := range reader.File {
		switch {
		case z.parts[part.Name] != nil:
			return nil, format.Syntaxf("the zip holds %q twice", part.Name)
		case part.Flags&1 != 0:
			return nil, typed.Unsupported("an encrypted zip")
		case part.Method != zip.Store && part.Method != zip.Deflate:
			return nil, typed.Unsupported("the zip's compression method %d", part.Method)
		case strings.HasSuffix(part.Name, "/") && part.UncompressedSize64 == 0:
			continue
		}
		if err := file.Claim(int64(part.UncompressedSize64), 1); err != nil {
			return nil, err
		}
		z.parts[part.Name] = part
	}
	return z, nil
}

// Names lists the parts in order.
func (z *Zip) Names() []string { return slices.Sorted(maps.Keys(z.parts)) }

// Has reports whether there is such a part.
func (z *Zip) Has(name string) bool { return z.parts[name] != nil }

// Read hands a part to use, and then verifies its checksum.
func (z *Zip) Read(name string, use func(io.Reader) error) error {
	if !z.Has(name) {
		return format.Syntaxf("the zip lacks %q", name)
	}
	content, err := z.parts[name].Open()
	if err != nil {
		return damaged(name, err)
	}
	defer content.Close()
	checked := &partReader{z: z, name: name, content: content}
	if err := use(checked); err != nil {
		return err
	}
	_, err = io.Copy(io.Discard, checked)
	return err
}

// Load returns a whole part.
func (z *Zip) Load(name string) (content []byte, err error) {
	err = z.Read(name, func(r io.Reader) error {
		content, err = format.ReadAll(r, typed.MaxPart, name)
		return err
	})
	return content, err
}

// Rewrite writes the zip with another content for one part.
func (z *Zip) Rewrite(changed io.Writer, name string, content []byte) error {
	w := zip.NewWriter(changed)
	for _, part := range z.all {
		if part.Name != name {
			if err := w.Copy(part); err != nil {
				return err
			}
			continue
		}
		packed, err := w.CreateHeader(&zip.FileHeader{Name: name, Method: part.Method, Modified: part.Modified})
		if err != nil {
			return err
		}
		if _, err := packed.Write(content); err != nil {
			return err
		}
	}
	return w.Close()
}

// FirstName returns the name of the first part of a zip that starts with head.
func FirstName(head []byte) string {
	if !bytes.HasPrefix(head, []byte(Magic)) {
		return ""
	}
	c := typed.Cursor{Rest: head}
	c.Take(26)
	size := c.Int(2)
	c.Take(2)
	return string(c.Take(size))
}

func damaged(name string, err error) error {
	return format.Syntaxf("%s is damaged in the zip: %s", name, strings.TrimPrefix(err.Error(), "zip: "))
}

type partReader struct {
	z       *Zip
	name    string
	content io.Reader
}

func (r *partReader) Read(p []byte) (int, error) {
	if err := r.z.file.Err(); err != nil {
		return 0, err
	}
	n, err := r.content.Read(p)
	if err != nil && err != io.EOF { //nolint:errorlint // a wrapped one is damage
		err = damaged(r.name, err)
	}
	return n, err
}
