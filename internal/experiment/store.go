package experiment

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/recheck/recheck/internal/files/snapshot"
	"github.com/recheck/recheck/internal/files/tree"
)

// A Version is one content of one file.
type Version struct {
	Name   string
	SHA256 string
	Size   int64
	// Tree is a folder that holds it under its name, and nothing else. So it can be compared alone,
	// and one that cannot be read does not hide the others. It is empty if the content was not kept.
	Tree string
}

// Path returns where the content lies.
func (v Version) Path() string { return filepath.Join(v.Tree, v.Name) }

// A Store is a folder that keeps versions, each only once.
type Store string

// Keep copies the file at a path as a version of a name.
func (s Store) Keep(ctx context.Context, name, from string) (Version, error) {
	v, err := Measure(ctx, name, from)
	if err != nil {
		return v, err
	}
	v.Tree = filepath.Join(string(s), fmt.Sprintf("%.16x", sha256.Sum256([]byte(v.SHA256+name))))
	if _, err := os.Lstat(v.Path()); err == nil {
		return v, nil
	}
	return v, CopyFile(v.Path(), from)
}

// Measure returns the version that the file at a path holds, and keeps no copy.
func Measure(ctx context.Context, name, path string) (Version, error) {
	file, err := os.Open(path)
	if err != nil {
		return Version{}, err
	}
	defer file.Close()
	defer context.AfterFunc(ctx, func() { file.Close() })()
	sum := sha256.New()
	size, err := io.Copy(sum, file)
	if ctx.Err() != nil {
		return Version{}, ctx.Err()
	}
	return Version{Name: name, SHA256: hex.EncodeToString(sum.Sum(nil)), Size: size}, err
}

// CopyFile gives the copy an ordinary mode, whatever the command gave the file.
func CopyFile(to, from string) error {
	if err := snapshot.Copy(to, from); err != nil {
		return err
	}
	return os.Chmod(to, 0o644)
}

// StartOf returns the first bytes of a file. Whoever reads the rest meets any error.
func StartOf(path string, size int64) []byte {
	if info, err := os.Lstat(path); err != nil || !info.Mode().IsRegular() { // A command may have left a link or a pipe there.
		return nil
	}
	file, err := os.Open(path)
	if err != nil {
		return nil
	}
	defer file.Close()
	start, _ := io.ReadAll(io.LimitReader(file, size))
	return start
}

// UnpackedStart is StartOf for what a file holds, if its name says that it is compressed.
func UnpackedStart(path string, size int64) []byte {
	compression, _ := tree.CompressionOf(path)
	payload := tree.Payload(bytes.NewReader(StartOf(path, size)), compression, tree.Limits{})
	defer payload.Close()
	start, _ := io.ReadAll(io.LimitReader(payload, size)) // What is cut off or damaged shows less.
	return start
}

// SizeOf returns 0 for a file that is not there.
func SizeOf(path string) int64 {
	if info, err := os.Lstat(path); err == nil {
		return info.Size()
	}
	return 0
}

// Holds reports whether some content is a file's, up to a size.
func Holds(path string, content []byte, size int64) bool {
	return min(SizeOf(path), size) == int64(len(content)) && bytes.Equal(content, StartOf(path, size))
}

// TableText returns the text of an output whose numbers can be told one by one, or "".
func TableText(v Version) string {
	const longest = 1 << 20
	text := StartOf(v.Path(), longest)
	if v.Size > longest || bytes.IndexByte(text, 0) >= 0 || KindOf(v.Name) == Figure || KindOf(v.Name) == Script {
		return ""
	}
	return string(text)
}
