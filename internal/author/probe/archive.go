package probe

import (
	"archive/tar"
	"archive/zip"
	"errors"
	"io"
	"os"
	"path"
	"strings"

	"github.com/recheck/recheck/internal/author/mutation"
	"github.com/recheck/recheck/internal/files/claimpath"
	"github.com/recheck/recheck/internal/files/tree"
	"github.com/recheck/recheck/internal/runner"
)

// rewrite makes a file's new bytes from its old ones. A nil one removes the file.
type rewrite = func(changed io.Writer, original io.Reader) error

// withMembers gives the files at or below inner in place of an archive, as ARCHIVE//name.
// Any other file, and an archive that cannot be listed, stands for itself.
func withMembers(bench *runner.PreparedClaim, file, inner string) []string {
	onDisk, err := bench.Locate(file)
	if err != nil || !tree.IsArchiveName(file) {
		return []string{file}
	}
	archive, err := tree.Open(onDisk, tree.Limits{})
	if err != nil {
		return []string{file}
	}
	defer archive.Close()
	var members []string
	for _, member := range archive.Files() {
		if inner == "" || claimpath.Within(member.Name, inner) {
			members = append(members, file+"//"+member.Name)
		}
	}
	if len(members) == 0 || archive.Single() || len(archive.Defects()) > 0 {
		return []string{file}
	}
	return members
}

// editOf changes a file, or packs its archive again around the change.
func editOf(file string, change rewrite) runner.Edit {
	archive, member, inside := strings.Cut(file, "//")
	if !inside {
		return runner.Edit{File: file, Rewrite: change}
	}
	return runner.Edit{File: archive, Rewrite: func(changed io.Writer, original io.Reader) error {
		if stored, ok := original.(*os.File); ok && strings.EqualFold(path.Ext(archive), ".zip") {
			return repackZip(changed, stored, member, change)
		}
		compression, _ := tree.CompressionOf(archive)
		payload := tree.Payload(original, compression, tree.Limits{})
		defer payload.Close()
		return mutation.Compress(changed, compression, func(to io.Writer) error { return repackTar(to, payload, member, change) })
	}}
}

func repackZip(changed io.Writer, original *os.File, member string, change rewrite) error {
	info, err := original.Stat()
	if err != nil {
		return err
	}
	from, err := zip.NewReader(original, info.Size())
	if err != nil {
		return err
	}
	to := zip.NewWriter(changed)
	for _, file := range from.File {
		if path.Clean(strings.ReplaceAll(file.Name, `\`, "/")) != member {
			err = to.Copy(file)
		} else if change != nil {
			err = changeZipped(to, file, change)
		}
		if err != nil {
			return err
		}
	}
	return to.Close()
}

func changeZipped(to *zip.Writer, file *zip.File, change rewrite) error {
	content, err := file.Open()
	if err != nil {
		return err
	}
	defer content.Close()
	header := &zip.FileHeader{Name: file.Name, Method: zip.Deflate, Modified: file.Modified}
	header.SetMode(file.Mode())
	changed, err := to.CreateHeader(header)
	if err != nil {
		return err
	}
	return change(changed, content)
}

func repackTar(changed io.Writer, original io.Reader, member string, change rewrite) error {
	from, to := tar.NewReader(original), tar.NewWriter(changed)
	for {
		header, err := from.Next()
		switch {
		case errors.Is(err, io.EOF):
			return to.Close()
		case err != nil:
		case path.Clean(header.Name) != member:
			err = addToTar(to, header, from)
		case change != nil:
			err = changeTarred(to, header, from, change)
		}
		if err != nil {
			return err
		}
	}
}

// changeTarred goes through a file, since a member's size comes before its bytes.
func changeTarred(to *tar.Writer, header *tar.Header, content io.Reader, change rewrite) error {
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
	return addToTar(to, header, io.NewSectionReader(changed, 0, header.Size))
}

func addToTar(to *tar.Writer, header *tar.Header, content io.Reader) error {
	header.Format = tar.FormatUnknown // whichever holds the header
	if err := to.WriteHeader(header); err != nil {
		return err
	}
	_, err := io.Copy(to, content)
	return err
}
