package runner

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/recheck/recheck/claim"
	"github.com/recheck/recheck/internal/format/all"
)

// mutate replaces the first match of the mutation's text, as bytes. If it finds nothing to change, it says why.
func mutate(ctx context.Context, f *folders, m claim.Mutation) (notMutated string, err error) {
	if m.Find == m.Replace {
		return fmt.Sprintf("find and replace are the same, so the bytes of %s do not change", m.File), nil
	}
	target, err := f.locate(m.File)
	if err != nil {
		return err.Error(), nil //nolint:nilerr // the fault is the control's, not recheck's
	}
	info, err := os.Lstat(target.file)
	switch {
	case isAbsent(err):
		return fmt.Sprintf("its file %s does not exist", m.File), nil
	case err != nil:
		return "", err
	case !info.Mode().IsRegular():
		return fmt.Sprintf("%s is not a regular file", m.File), nil
	}
	if m.At != "" {
		return mutateNumber(ctx, target.file, info, m)
	}
	offset, err := indexInFile(target.file, m.Find)
	if err != nil {
		return "", err
	}
	if offset < 0 {
		return fmt.Sprintf("find %q is absent from %s%s", m.Find, m.File, lineEndHint(target.file, m.Find)), nil
	}
	if isWorthSplicingInPlace(target.file, info) {
		return "", spliceInPlace(target.file, offset, int64(len(m.Find)), m.Replace)
	}
	return "", splice(target.file, info.Mode(), offset, int64(len(m.Find)), m.Replace)
}

// mutateNumber changes one number in a binary format, and writes the file anew.
func mutateNumber(ctx context.Context, path string, info fs.FileInfo, m claim.Mutation) (notMutated string, err error) {
	original, err := os.Open(path)
	if err != nil {
		return "", err
	}
	var changed strings.Builder
	refused := all.NumberChange{At: m.At, From: m.Find, To: m.Replace}.Apply(ctx, filepath.Base(path), &changed, original)
	if err := errors.Join(original.Close(), ctx.Err()); err != nil {
		return "", err
	}
	if refused != nil {
		return fmt.Sprintf("%s cannot be changed: %v", m.File, refused), nil
	}
	return "", splice(path, info.Mode(), 0, info.Size(), changed.String())
}

func lineEndHint(file, find string) string {
	other := strings.ReplaceAll(find, "\r\n", "\n")
	if other == find {
		other = strings.ReplaceAll(find, "\n", "\r\n")
	}
	if offset, _ := indexInFile(file, other); offset >= 0 {
		return "; it is there with other line endings"
	}
	return ""
}

// indexInFile returns the offset of the first match of text, or -1.
func indexInFile(path, text string) (int64, error) {
	file, err := os.Open(path)
	if err != nil {
		return -1, err
	}
	defer file.Close()
	const chunk = 64 << 10
	window := make([]byte, chunk+len(text))
	for offset := int64(0); ; offset += chunk {
		n, err := file.ReadAt(window, offset)
		if i := bytes.Index(window[:n], []byte(text)); i >= 0 {
			return offset + int64(i), nil
		}
		if errors.Is(err, io.EOF) {
			return -1, nil
		} else if err != nil {
			return -1, err
		}
	}
}

// splice writes a new file and renames it over path, so that no hard link sees the change.
func splice(path string, mode fs.FileMode, offset, length int64, text string) error {
	folder := filepath.Dir(path)
	restoreMode, err := makeWritable(folder)
	if err != nil {
		return err
	}
	changed, err := os.CreateTemp(folder, ".recheck-")
	if err != nil {
		return err
	}
	err = errors.Join(copySpliced(changed, path, offset, length, text), changed.Chmod(mode), changed.Close())
	if err == nil {
		_ = os.Remove(path) // renaming over a file would make ext4 wait for the disk
		err = os.Rename(changed.Name(), path)
	}
	return errors.Join(err, restoreMode())
}

func copySpliced(to io.Writer, path string, offset, length int64, text string) error {
	from, err := os.Open(path)
	if err != nil {
		return err
	}
	defer from.Close()
	if _, err := io.CopyN(to, from, offset); err != nil {
		return err
	}
	if _, err := from.Seek(length, io.SeekCurrent); err != nil {
		return err
	}
	_, err = io.Copy(to, io.MultiReader(strings.NewReader(text), from))
	return err
}

// makeWritable opens up a folder that the claim made read-only.
func makeWritable(folder string) (restore func() error, err error) {
	const ownerWrite = 0o200
	info, err := os.Stat(folder)
	if err != nil || info.Mode()&ownerWrite != 0 {
		return func() error { return nil }, err
	}
	return func() error { return os.Chmod(folder, info.Mode()) }, os.Chmod(folder, info.Mode()|ownerWrite)
}
