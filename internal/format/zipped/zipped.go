// Package zipped reads the formats that are a zip of parts, such as npz and xlsx. Package tree reads
// archives of files, and is stricter about names, since those may be unpacked. A part's name is only a key.
package zipped

import (
	"archive/zip"
	"bytes"
	"encoding/binary"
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
	// verified holds the parts that were read to their ends.
	verified map[string]bool
}

// Open lists the parts, and holds their sizes to the file's limit.
func Open(file *typed.File) (*Zip, error) {
	reader, err := zip.NewReader(file, file.Size())
	if err != nil && !errors.Is(err, zip.ErrInsecurePath) {
		return nil, format.Syntaxf("not a whole zip file: %s", strings.TrimPrefix(err.Error(), "zip: "))
	}
	reader.RegisterDecompressor(zip.Deflate, flate.NewReader)
	z := &Zip{file: file, all: reader.File, parts: map[string]*zip.File{}, verified: map[string]bool{}}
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
	if !z.repeatsName(z.parts[name]) {
		return damaged(name, errors.New("its header has another name"))
	}
	checked := &partReader{z: z, name: name, content: content}
	if err := use(checked); err != nil {
		return err
	}
	_, err = io.Copy(io.Discard, checked)
	z.verified[name] = err == nil
	return err
}

// repeatsName reports whether the header before a part has the name that the directory gives it. Python refuses
// a zip where they differ, and Go does not look. That header ends with the length of its extras, the name, and the extras.
func (z *Zip) repeatsName(part *zip.File) bool {
	const lengthSize, usualExtras, mostExtras = 2, 64, 1<<16 - 1
	end, err := part.DataOffset()
	for _, most := range []int{usualExtras, mostExtras} {
		var header []byte
		if size := min(end, int64(lengthSize+len(part.Name)+most)); err == nil {
			header, err = z.file.Part(nil, end-size, size, "a header of the zip")
		}
		for extras, at := 0, len(header)-len(part.Name); at >= lengthSize; extras, at = extras+1, at-1 {
			if int(binary.LittleEndian.Uint16(header[at-lengthSize:])) == extras && string(header[at:][:len(part.Name)]) == part.Name {
				return true
			}
		}
	}
	return false
}

// VerifyRest checks the parts that were not read. One that a view leaves out can still keep the file from opening.
func (z *Zip) VerifyRest() error {
	for _, name := range z.Names() {
		if z.verified[name] {
			continue
		}
		if err := z.Read(name, func(io.Reader) error { return nil }); err != nil {
			return err
		}
	}
	return nil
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
