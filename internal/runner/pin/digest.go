package pin

import (
	"bytes"
	"context"
	"crypto/sha1"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"slices"
	"syscall"

	"github.com/recheck/recheck/internal/files/tree"
)

// Content is the digests of what a path holds.
type Content struct {
	// SHA256 is a file's digest. For a folder it is that of the lines "DIGEST  NAME" of its files, by name.
	SHA256 string
	// Files has the digest of each file of a folder, and is nil for a file.
	Files map[string]string
}

// badEvidence is a fault of what is pinned, as against a failure to read it.
type badEvidence struct{ error }

func badEvidencef(format string, args ...any) error { return badEvidence{fmt.Errorf(format, args...)} }

// classify tells missing and damaged evidence from what could not be read.
func classify(err error) error {
	if _, damaged := errors.AsType[*tree.Defect](err); damaged {
		return badEvidence{err}
	}
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) {
		return badEvidencef("it does not exist")
	}
	return err
}

// Of digests a file or a folder, which may be ARCHIVE//inner.
func Of(ctx context.Context, path string) (Content, error) {
	files, err := tree.OpenPlain(path, tree.Limits{})
	if err != nil {
		return Content{}, classify(err)
	}
	defer files.Close()
	if defects := files.Defects(); len(defects) > 0 {
		return Content{}, classify(defects[0])
	}
	digests := map[string]string{}
	for _, file := range files.Files() {
		hash := sha256.New()
		if err := copyFile(ctx, hash, files, file.Name); err != nil {
			return Content{}, classify(err)
		}
		digests[file.Name] = hex.EncodeToString(hash.Sum(nil))
	}
	if files.Single() {
		return Content{SHA256: digests[files.Files()[0].Name]}, nil
	}
	listing := sha256.New()
	for _, name := range slices.Sorted(maps.Keys(digests)) {
		fmt.Fprintf(listing, "%s  %s\n", digests[name], name)
	}
	return Content{SHA256: hex.EncodeToString(listing.Sum(nil)), Files: digests}, nil
}

// GitBlob returns the id that Git gives to the bytes of the file at path.
func GitBlob(ctx context.Context, path string) (string, error) {
	hash := sha1.New()
	err := copySingle(ctx, path, func(size int64) io.Writer {
		fmt.Fprintf(hash, "blob %d\x00", size)
		return hash
	})
	return hex.EncodeToString(hash.Sum(nil)), err
}

// lineEndHint says so if the file at path has the digest want with other line endings.
func lineEndHint(ctx context.Context, path, want string) string {
	for name, ending := range map[string]string{"LF": "\n", "CRLF": "\r\n"} {
		hash := sha256.New()
		converted := &lineEnder{to: hash, ending: []byte(ending)}
		if copySingle(ctx, path, func(int64) io.Writer { return converted }) != nil {
			return ""
		}
		if converted.heldCR {
			hash.Write([]byte("\r"))
		}
		if hex.EncodeToString(hash.Sum(nil)) == want {
			return "; only line endings differ: the expected digest is that of the file with " + name
		}
	}
	return ""
}

// lineEnder writes each LF or CRLF as ending.
type lineEnder struct {
	to     io.Writer
	ending []byte
	heldCR bool // it ended the last chunk, and may start a CRLF
}

func (l *lineEnder) Write(chunk []byte) (int, error) {
	text := chunk
	if l.heldCR {
		text = append([]byte("\r"), chunk...)
	}
	text, l.heldCR = bytes.CutSuffix(text, []byte("\r"))
	text = bytes.ReplaceAll(text, []byte("\r\n"), []byte("\n"))
	_, err := l.to.Write(bytes.ReplaceAll(text, []byte("\n"), l.ending))
	return len(chunk), err
}

// copySingle copies the one file at path to the writer that start gives for its size.
func copySingle(ctx context.Context, path string, start func(size int64) io.Writer) error {
	files, err := tree.OpenPlain(path, tree.Limits{})
	if err != nil {
		return classify(err)
	}
	defer files.Close()
	if !files.Single() || len(files.Files()) != 1 {
		return badEvidencef("it is not a regular file")
	}
	file := files.Files()[0]
	return classify(copyFile(ctx, start(file.Size), files, file.Name))
}

func copyFile(ctx context.Context, to io.Writer, files fs.FS, name string) error {
	file, err := files.Open(name)
	if err != nil {
		return err
	}
	defer file.Close()
	// Copying in strides lets an interrupt end the work on a huge file.
	const stride = 64 << 20
	for ctx.Err() == nil {
		if n, err := io.Copy(to, io.LimitReader(file, stride)); err != nil || n < stride {
			return err
		}
	}
	return ctx.Err()
}
