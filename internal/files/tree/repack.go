package tree

import (
	"archive/tar"
	"errors"
	"io"
	"os"
	"path"
	"strings"

	"github.com/klauspost/compress/zip"
)

// A Rewrite makes a file's new bytes from its old ones.
type Rewrite = func(changed io.Writer, original io.Reader) error

// Repack copies the archive of a name, with one member rewritten or, if change is nil, left out.
// Every other entry keeps its place, its mode and its time.
func Repack(changed io.Writer, original io.Reader, name, member string, change Rewrite) error {
	format, eachEntry := Tar, eachTarred
	if strings.EqualFold(path.Ext(name), ".zip") {
		format, eachEntry = Zip, eachZipped
	}
	compression, _ := CompressionOf(name)
	if compression != Uncompressed {
		payload := Payload(original, compression, Limits{})
		defer payload.Close()
		original = payload
	}
	return Compress(changed, compression, func(to io.Writer) error {
		packer := NewPacker(to, format)
		err := eachEntry(original, func(header *tar.Header, content io.Reader) error {
			switch {
			case path.Clean(header.Name) != member:
				return packer.Add(header, content)
			case change == nil:
				return nil
			}
			return addChanged(packer, header, content, change)
		})
		return errors.Join(err, packer.Close())
	})
}

func eachTarred(archive io.Reader, visit func(*tar.Header, io.Reader) error) error {
	from := tar.NewReader(archive)
	for {
		header, err := from.Next()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err == nil {
			err = visit(header, from)
		}
		if err != nil {
			return err
		}
	}
}

func eachZipped(archive io.Reader, visit func(*tar.Header, io.Reader) error) error {
	stored, ok := archive.(*os.File)
	if !ok {
		return errors.New("a zip can be packed anew only from a file")
	}
	info, err := stored.Stat()
	if err != nil {
		return err
	}
	from, err := zip.NewReader(stored, info.Size())
	if err != nil {
		return err
	}
	for _, file := range from.File {
		header, err := tar.FileInfoHeader(file.FileInfo(), "")
		if err != nil {
			return err
		}
		header.Name = strings.ReplaceAll(file.Name, `\`, "/")
		content, err := file.Open()
		if err != nil {
			return err
		}
		if err := errors.Join(visit(header, content), content.Close()); err != nil {
			return err
		}
	}
	return nil
}

// addChanged goes through a file, since an entry's size comes before its bytes.
func addChanged(packer *Packer, header *tar.Header, content io.Reader, change Rewrite) error {
	changed, err := os.CreateTemp("", "recheck-member-")
	if err != nil {
		return err
	}
	defer os.Remove(changed.Name())
	defer changed.Close()
	if err := change(changed, content); err != nil {
		return err
	}
	header.Size, err = changed.Seek(0, io.SeekCurrent)
	if err != nil {
		return err
	}
	return packer.Add(header, io.NewSectionReader(changed, 0, header.Size))
}
