//go:build unix

package image

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// unpack applies layers whose entries are "folder/", "name=text", "name->symlink", "name=>hard link" and "name" for a device.
// It lists what is then in the root, and beside it.
func unpack(t *testing.T, layers ...string) (string, error) {
	top := t.TempDir()
	u := &unpacker{root: root(filepath.Join(top, "root"))}
	if err := os.Mkdir(string(u.root), 0o755); err != nil {
		t.Fatal(err)
	}
	for _, layer := range layers {
		if err := u.apply(t.Context(), bytes.NewReader(pack(t, strings.ReplaceAll(layer, "OUTSIDE", top)))); err != nil {
			return "", err
		}
	}
	var files []string
	err := fs.WalkDir(os.DirFS(top), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() {
			text, _ := os.ReadFile(filepath.Join(top, name))
			files = append(files, strings.ReplaceAll(name, top, "/OUTSIDE")+"="+string(text))
		}
		return err
	})
	return strings.Join(files, " "), err
}

func pack(t *testing.T, entries string) []byte {
	var packed bytes.Buffer
	zipped := gzip.NewWriter(&packed)
	archive := tar.NewWriter(zipped)
	for entry := range strings.FieldsSeq(entries) {
		header, text := &tar.Header{Name: entry, Typeflag: tar.TypeChar, Uid: 1234}, ""
		if strings.HasSuffix(entry, "/") {
			header.Typeflag = tar.TypeDir
		} else if name, target, ok := strings.Cut(entry, "->"); ok {
			header.Name, header.Linkname, header.Typeflag = name, target, tar.TypeSymlink
		} else if name, target, ok := strings.Cut(entry, "=>"); ok {
			header.Name, header.Linkname, header.Typeflag = name, target, tar.TypeLink
		} else if name, content, ok := strings.Cut(entry, "="); ok {
			header.Name, header.Size, header.Typeflag, text = name, int64(len(content)), tar.TypeReg, content
		}
		if err := archive.WriteHeader(header); err != nil {
			t.Fatal(err)
		}
		fmt.Fprint(archive, text)
	}
	if err := errors.Join(archive.Close(), zipped.Close()); err != nil {
		t.Fatal(err)
	}
	return packed.Bytes()
}

func TestLayersStack(t *testing.T) {
	for _, c := range []struct{ lower, upper, want string }{
		{"./ a/ a/x=1 a/y=1 dev/null", "a/ /a/x=2", "root/a/x=2 root/a/y=1"},
		{"a/x=1 b=1 c=1", ".wh.a= .wh.b= .wh.absent= c/.wh.x=", "root/c=1"},
		{"a/x=1 a/d/y=1", "a/d/new=2 a/.wh..wh..opq= a/later=2", "root/a/d/new=2 root/a/later=2"},
		{"a=1", "a=2 .wh.a=", "root/a=2"},
		{"a/x=1 b=1", "a=2 b/ b/x=2", "root/a=2 root/b/x=2"},
		{"a=1 b=>a", "a=2", "root/a=2 root/b=1"},
		{"usr/lib/ lib->/usr/lib", "lib/x=1", "root/usr/lib/x=1"},
		// Links lead where they would in the image.
		{"up->../..", "up/x=1", "root/x=1"},
		{"out->OUTSIDE", "out/x=1", "root/OUTSIDE/x=1"},
		{"out->OUTSIDE/x", "out=1", "root/out=1"},
		{"keep=1 out->OUTSIDE", "out/.wh.root= out/.wh..wh..opq=", "root/keep=1"},
	} {
		if got, err := unpack(t, c.lower, c.upper); got != c.want || err != nil {
			t.Errorf("%s, then %s: got %q, %v", c.lower, c.upper, got, err)
		}
	}
}

func TestBadLayersAreRefused(t *testing.T) {
	for layer, reason := range map[string]string{
		"../x=1": "climbs out", "a/../../x=1": "climbs out", "x=>../secret": "climbs out", "../.wh.root=": "climbs out",
		".wh...=": "names no file", "a->a a/x=1": "too many symlinks",
	} {
		if _, err := unpack(t, layer); err == nil || !strings.Contains(err.Error(), reason) {
			t.Errorf("%s: got %v", layer, err)
		}
	}
	whole := pack(t, "a=1 b=2")
	u := &unpacker{root: root(t.TempDir())}
	if err := u.apply(t.Context(), bytes.NewReader(whole[:len(whole)/2])); !errors.Is(err, io.ErrUnexpectedEOF) {
		t.Errorf("half a layer: got %v", err)
	}
}
