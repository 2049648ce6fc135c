package image

import (
	"archive/tar"
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"strings"
	"syscall"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"

	"github.com/recheck/recheck/internal/files/snapshot"
	"github.com/recheck/recheck/internal/text/bytesize"
)

// The limits of one image, over all of its layers.
const (
	mostBytes   = 100 << 30
	mostEntries = 5_000_000
)

// A layer removes what lower ones hold with entries of these names.
const (
	whiteoutPrefix = ".wh."
	opaqueWhiteout = ".wh..wh..opq"
)

// An unpacker applies layers to a root, lowest first. Nothing else may write there meanwhile.
type unpacker struct {
	root           root
	entries, bytes int64
	// added holds the paths that the present layer made, and their folders. Its whiteouts spare them.
	added map[string]bool
}

func (u *unpacker) apply(ctx context.Context, layer io.Reader) error {
	plain, err := decompress(bufio.NewReaderSize(layer, 256<<10))
	if err != nil {
		return err
	}
	defer plain.Close()
	u.added = map[string]bool{}
	archive := tar.NewReader(plain)
	for ctx.Err() == nil {
		header, err := archive.Next()
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return fmt.Errorf("it is not a whole tar archive: %w", err)
		}
		u.entries, u.bytes = u.entries+1, u.bytes+min(header.Size, mostBytes+1)
		if u.entries > mostEntries || u.bytes > mostBytes {
			return fmt.Errorf("the image is over the limit of %s in %d files", bytesize.Format(mostBytes), mostEntries)
		}
		if err := u.entry(header, archive); err != nil {
			return fmt.Errorf("%q: %w", header.Name, err)
		}
	}
	return ctx.Err()
}

func decompress(layer *bufio.Reader) (io.ReadCloser, error) {
	head, _ := layer.Peek(4)
	switch {
	case bytes.HasPrefix(head, []byte{0x1f, 0x8b}):
		return gzip.NewReader(layer)
	case bytes.Equal(head, []byte{0x28, 0xb5, 0x2f, 0xfd}),
		len(head) == 4 && head[0]&0xf0 == 0x50 && bytes.Equal(head[1:], []byte{0x2a, 0x4d, 0x18}): // a frame of zstd that is to be skipped
		decoder, err := zstd.NewReader(layer)
		if err != nil {
			return nil, err
		}
		return decoder.IOReadCloser(), nil
	}
	return io.NopCloser(layer), nil
}

// place resolves an entry's folder, and leaves its own name as it is, since the entry replaces a symlink there.
func (u *unpacker) place(name string) (string, error) {
	name = path.Clean(strings.TrimLeft(name, "/"))
	if name == ".." || strings.HasPrefix(name, "../") {
		return "", errors.New("it climbs out of the image's root")
	}
	folder, err := u.root.resolve(path.Dir(name))
	return path.Join(folder, path.Base(name)), err
}

func (u *unpacker) entry(header *tar.Header, content io.Reader) error {
	place, err := u.place(header.Name)
	if err != nil || place == "/" || header.Typeflag == tar.TypeXGlobalHeader {
		return err
	}
	folder, name := path.Dir(place), path.Base(place)
	if name == opaqueWhiteout {
		return u.removeLowerIn(folder)
	}
	if hidden, ok := strings.CutPrefix(name, whiteoutPrefix); ok {
		if hidden == "" || hidden == "." || hidden == ".." {
			return errors.New("it is a whiteout that names no file")
		}
		return u.removeLower(path.Join(folder, hidden))
	}
	for marked := place; !u.added[marked]; marked = path.Dir(marked) {
		u.added[marked] = true
	}
	if err := os.MkdirAll(u.root.onDisk(folder), 0o755); err != nil {
		return err
	}
	return u.create(u.root.onDisk(place), header, content)
}

// create makes an entry in place of whatever is there, but merges a folder with a folder. The user
// owns and can read all of it. Set-ID bits are dropped, and devices and pipes left out.
func (u *unpacker) create(file string, header *tar.Header, content io.Reader) error {
	mode := fs.FileMode(header.Mode).Perm()
	if old, err := os.Lstat(file); err == nil && (!old.IsDir() || header.Typeflag != tar.TypeDir) {
		if err := snapshot.Remove(file); err != nil {
			return err
		}
	}
	switch header.Typeflag {
	case tar.TypeDir:
		return errors.Join(os.MkdirAll(file, 0o700), os.Chmod(file, mode|0o700))
	case tar.TypeSymlink:
		return os.Symlink(header.Linkname, file)
	case tar.TypeLink:
		twin, err := u.place(header.Linkname)
		if err != nil {
			return err
		}
		return os.Link(u.root.onDisk(twin), file)
	case tar.TypeReg, tar.TypeGNUSparse:
		out, err := os.OpenFile(file, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
		if err != nil {
			return err
		}
		_, err = io.Copy(out, content)
		// Python trusts a compiled file only while its source has the same time.
		return errors.Join(err, out.Chmod(mode|0o400), out.Close(), os.Chtimes(file, header.ModTime, header.ModTime))
	}
	return nil
}

// removeLower removes what earlier layers put at a resolved path.
func (u *unpacker) removeLower(place string) error {
	if u.added[place] {
		return u.removeLowerIn(place)
	}
	if err := snapshot.Remove(u.root.onDisk(place)); !errors.Is(err, syscall.ENOTDIR) {
		return err
	}
	return nil
}

func (u *unpacker) removeLowerIn(folder string) error {
	if info, _ := os.Lstat(u.root.onDisk(folder)); info == nil || !info.IsDir() {
		return nil
	}
	entries, err := os.ReadDir(u.root.onDisk(folder))
	for _, entry := range entries {
		err = errors.Join(err, u.removeLower(path.Join(folder, entry.Name())))
	}
	return err
}

// addNetworkFiles writes the files that an image leaves to whoever runs it. With no settings,
// resolvers ask the loopback, where the sandbox notes the name.
func (u *unpacker) addNetworkFiles() error {
	u.added = map[string]bool{}
	write := func(name, text string) error {
		return u.entry(&tar.Header{Name: name, Typeflag: tar.TypeReg, Mode: 0o644}, strings.NewReader(text))
	}
	return errors.Join(write("etc/hosts", "127.0.0.1 localhost\n::1 localhost\n"), write("etc/resolv.conf", ""))
}
