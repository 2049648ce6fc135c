package tree

import (
	"archive/tar"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/fstest"
	"testing/iotest"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zip"
	"github.com/klauspost/compress/zstd"
)

// item is a member of a test archive: a regular file unless kind says otherwise.
type item struct {
	name, text string
	kind       byte
	mode       int64
}

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func tarOf(items ...item) []byte {
	var b bytes.Buffer
	w := tar.NewWriter(&b)
	for _, it := range items {
		h := &tar.Header{Name: it.name, Typeflag: it.kind, Mode: it.mode | 0o644, Linkname: it.text}
		if it.kind == 0 {
			h.Typeflag, h.Size, h.Linkname = tar.TypeReg, int64(len(it.text)), ""
		}
		must(0, w.WriteHeader(h))
		must(io.WriteString(w, it.text[:h.Size]))
	}
	must(0, w.Close())
	return b.Bytes()
}

func zipOf(items ...item) []byte {
	var b bytes.Buffer
	w := zip.NewWriter(&b)
	for _, it := range items {
		h := &zip.FileHeader{Name: it.name, Method: zip.Deflate}
		if it.kind == tar.TypeSymlink {
			h.SetMode(fs.ModeSymlink | 0o777)
		} else if it.mode != 0 {
			h.SetMode(fs.FileMode(it.mode))
		}
		must(io.WriteString(must(w.CreateHeader(h)), it.text))
	}
	must(0, w.Close())
	return b.Bytes()
}

func gzipOf(data []byte) []byte {
	var b bytes.Buffer
	w := gzip.NewWriter(&b)
	must(w.Write(data))
	must(0, w.Close())
	return b.Bytes()
}

func zstdOf(data []byte) []byte {
	return must(zstd.NewWriter(nil, zstd.WithZeroFrames(true))).EncodeAll(data, nil)
}

var packers = map[string]func(...item) []byte{
	"a.tar":     tarOf,
	"a.tgz":     func(items ...item) []byte { return gzipOf(tarOf(items...)) },
	"a.tar.zst": func(items ...item) []byte { return zstdOf(tarOf(items...)) },
	"a.zip":     zipOf,
}

func save(t *testing.T, name string, data []byte) string {
	path := filepath.Join(t.TempDir(), name)
	must(0, os.WriteFile(path, data, 0o666))
	return path
}

func open(t *testing.T, path string) *Tree {
	t.Helper()
	tree, err := Open(path, Limits{})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { tree.Close() })
	return tree
}

func noise(n int) string {
	b := make([]byte, n)
	must(rand.NewChaCha8([32]byte{byte(n)}).Read(b))
	return string(b)
}

func wantDefect(t *testing.T, err error, kind DefectKind) {
	t.Helper()
	if d, ok := errors.AsType[*Defect](err); !ok || d.Kind != kind {
		t.Errorf("got %v, want a defect of kind %q", err, kind)
	}
}

// firstDefect reads everything, as a comparison would.
func firstDefect(tree *Tree) error {
	for _, d := range tree.Defects() {
		return d
	}
	for _, f := range tree.Files() {
		if _, err := fs.ReadFile(tree, f.Name); err != nil {
			return err
		}
	}
	return nil
}

func TestEveryKindOfSide(t *testing.T) {
	big := noise(100_000)
	items := []item{{name: "./top/b", text: big}, {name: "top/a/x", text: "x"}, {name: "top/a.txt"}, {name: "top/void/", kind: tar.TypeDir}, {name: "other", text: "o"}}
	for name, pack := range packers {
		t.Run(name, func(t *testing.T) {
			archive, folder := save(t, name, pack(items...)), t.TempDir()
			must(0, Unpack(t.Context(), archive, "", folder, Limits{}))
			nested := save(t, "outer.tar.gz", gzipOf(tarOf(item{name: name, text: string(pack(items...))})))
			zipped := save(t, "outer.zip", zipOf(item{name: name, text: string(pack(items...))}))
			for _, top := range []string{archive, folder, nested + "//" + name, zipped + "//" + name} {
				tree := open(t, top+"//top/")
				if got := fmt.Sprint(tree.Files(), tree.Defects(), tree.Single()); got != "[{a.txt 0} {a/x 1} {b 100000}] [] false" {
					t.Fatalf("%s holds %s", top, got)
				}
				if string(must(fs.ReadFile(tree, "b"))) != big {
					t.Errorf("%s: b differs", top)
				}
				if err := fstest.TestFS(open(t, top+"//top/a"), "x"); err != nil {
					t.Error(err)
				}
				if one := open(t, top+"//top/a/x"); !one.Single() || string(must(fs.ReadFile(one, "x"))) != "x" {
					t.Errorf("%s: one file gives %v", top, one.Files())
				}
				if _, err := Open(top+"//to", Limits{}); !errors.Is(err, fs.ErrNotExist) {
					t.Errorf("%s: a missing folder gives %v", top, err)
				}
			}
			r := must(OpenFile(archive, Limits{}))
			defer r.Close()
			if !bytes.Equal(must(io.ReadAll(r)), must(os.ReadFile(archive))) {
				t.Error("OpenFile did not give the archive's own bytes")
			}
		})
	}
}

func TestSplit(t *testing.T) {
	for path, want := range map[string]string{
		"a.tar.gz//x/y": "a.tar.gz x/y true", "d//a.zip//x": "d//a.zip x true", "a.bin//x": "a.bin x true",
		"a.tar//": "a.tar  true", "//host/x": "//host/x  false", "a/b": "a/b  false",
	} {
		if got := strings.TrimSpace(fmt.Sprintln(Split(path))); got != want {
			t.Errorf("Split(%q) = %s, want %s", path, got, want)
		}
	}
}

func TestBadMembers(t *testing.T) {
	for _, c := range []struct {
		kind  DefectKind
		items []item
	}{
		{Repeated, []item{{name: "a"}, {name: "./a"}}},
		{Repeated, []item{{name: "a"}, {name: "a/b/c"}}},
		{Repeated, []item{{name: "a/b/c"}, {name: "a"}}},
		{UnsafeName, []item{{name: "/a"}}},
		{UnsafeName, []item{{name: "a/../b"}}},
		{UnsafeName, []item{{name: `..\b`}}},
		{UnsafeName, []item{{name: `C:\b`}}},
		{Symlink, []item{{name: "a", text: "../b", kind: tar.TypeSymlink}}},
		{Symlink, []item{{name: "a", text: "/b", kind: tar.TypeSymlink}}},
		{Symlink, []item{{name: "a", text: "d/up/../b", kind: tar.TypeSymlink}, {name: "d/up", text: "..", kind: tar.TypeSymlink}}},
		{HardLink, []item{{name: "a", text: "../b", kind: tar.TypeLink}}},
		{Special, []item{{name: "a", kind: tar.TypeFifo}}},
	} {
		for name, pack := range packers {
			if name == "a.zip" && (c.kind == HardLink || c.kind == Special) {
				continue
			}
			archive := save(t, name, pack(c.items...))
			wantDefect(t, firstDefect(open(t, archive)), c.kind)
			wantDefect(t, Unpack(t.Context(), archive, "", t.TempDir(), Limits{}), c.kind)
		}
	}
}

func TestCutOrExtendedArchives(t *testing.T) {
	for name, pack := range packers {
		data := pack(item{name: "a", text: noise(700)}, item{name: "b", text: "b"})
		list := func(data []byte, random bool) error {
			tree := must(FromArchive(func() (io.ReadCloser, error) {
				if random {
					return section(bytes.NewReader(data), 0, int64(len(data))), nil
				}
				return io.NopCloser(bytes.NewReader(data)), nil
			}, AnyFormat, Limits{}))
			defer tree.Close()
			return firstDefect(tree)
		}
		for _, random := range []bool{true, false} {
			for n := range len(data) {
				if n%61 != 0 && n%blockSizeOfTar != 0 && n < len(data)-30 {
					continue // a sample, with every block boundary and all of the trailer
				}
				if _, ok := errors.AsType[*Defect](list(data[:n], random)); !ok {
					t.Fatalf("%s cut at %d of %d passes", name, n, len(data))
				}
			}
			wantDefect(t, list(append(data[:len(data):len(data)], 'x'), random), Trailing)
			if list(bytes.Repeat(data, 2), random) == nil || list(data, random) != nil {
				t.Errorf("%s: twice over must fail, and once must pass", name)
			}
		}
	}
}

func TestPayload(t *testing.T) {
	text := []byte(noise(300) + strings.Repeat("a", 300_000))
	for c, pack := range map[Compression]func([]byte) []byte{Gzip: gzipOf, Zstd: zstdOf} {
		read := func(r io.Reader, limits Limits) ([]byte, error) {
			p := Payload(r, c, limits)
			defer p.Close()
			return io.ReadAll(p)
		}
		fails := func(data []byte) error { _, err := read(bytes.NewReader(data), Limits{}); return err }
		one := pack(text)
		if got := must(read(bytes.NewReader(bytes.Join([][]byte{one, pack(nil), one}, nil)), Limits{})); !bytes.Equal(got, bytes.Repeat(text, 2)) {
			t.Error("members are not joined")
		}
		wantDefect(t, fails(nil), Empty)
		wantDefect(t, fails([]byte("plain text")), Corrupt)
		for n := 4; n < len(one); n += max(1, min(n-20, len(one)-n-20)/2) { // every byte near the ends
			wantDefect(t, fails(one[:n]), Truncated)
		}
		for _, tail := range []string{"\x00", "\x1f", "\x28\xb5\x2f", "some more"} {
			wantDefect(t, fails([]byte(string(one)+tail)), Trailing)
		}
		flipped := bytes.Clone(one)
		flipped[len(one)-1] ^= 1
		wantDefect(t, fails(flipped), Corrupt)
		if _, err := read(io.MultiReader(bytes.NewReader(one[:40]), iotest.ErrReader(fs.ErrPermission)), Limits{}); !errors.Is(err, fs.ErrPermission) {
			t.Errorf("a failing disk gives %v", err)
		}
		if _, err := read(bytes.NewReader(one), Limits{Bytes: 1000}); err == nil || !strings.Contains(err.Error(), "1000 decompressed bytes") {
			t.Errorf("the limit gives %v", err)
		}
	}
}

func TestLimits(t *testing.T) {
	for name, pack := range packers {
		archive := save(t, name, pack(item{name: "a", text: noise(9000)}, item{name: "b"}))
		for want, limits := range map[Limit]Limits{LimitMembers: {Members: 1}, LimitBytes: {Bytes: 8000}} {
			_, listed := Open(archive, limits)
			for _, err := range []error{listed, Unpack(t.Context(), archive, "", t.TempDir(), limits)} {
				if e, ok := errors.AsType[*LimitError](err); !ok || e.Limit != want {
					t.Errorf("%s: got %v, want the limit on %s", name, err, want)
				}
			}
		}
	}
}

func TestSymlinksInFolders(t *testing.T) {
	dir, outside := filepath.Dir(save(t, "a", []byte("in"))), save(t, "b", []byte("ex"))
	if err := os.Symlink(outside, filepath.Join(dir, "link")); err != nil || runtime.GOOS == "windows" {
		t.Skip("needs Unix symlinks")
	}
	wantDefect(t, firstDefect(must(FromFS(os.DirFS(dir), Limits{}))), Symlink)
	tree := open(t, dir)
	wantDefect(t, firstDefect(tree), Symlink)
	must(0, os.Rename(filepath.Join(dir, "link"), filepath.Join(dir, "a")))
	if _, err := tree.Open("a"); err == nil || !strings.Contains(err.Error(), "changed") {
		t.Errorf("a file replaced by a link gives %v", err)
	}
}

func TestUnpack(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("needs Unix modes and symlinks")
	}
	items := []item{{name: "p/run", text: "#!", mode: 0o755}, {name: "p/void/", kind: tar.TypeDir}, {name: "p/d/l", text: "../run", kind: tar.TypeSymlink}, {name: "q"}}
	for name, pack := range packers {
		archive, dest := save(t, "no-suffix", pack(items...)), filepath.Join(t.TempDir(), "new")
		must(0, Unpack(t.Context(), archive, "p", dest, Limits{}))
		if must(os.Stat(dest+"/d/l")).Mode()&0o100 == 0 || !must(os.Stat(dest+"/void")).IsDir() || len(must(os.ReadDir(dest))) != 3 {
			t.Errorf("%s unpacks to %v", name, must(os.ReadDir(dest)))
		}
		if err := Unpack(t.Context(), archive, "p/run", dest, Limits{}); !errors.Is(err, fs.ErrExist) {
			t.Errorf("%s: overwriting gives %v", name, err)
		}
		if err := Unpack(t.Context(), archive, "r", dest, Limits{}); !errors.Is(err, fs.ErrNotExist) {
			t.Errorf("%s: a missing folder gives %v", name, err)
		}
		ctx, cancel := context.WithCancel(t.Context())
		cancel()
		if err := Unpack(ctx, archive, "", dest, Limits{}); !errors.Is(err, context.Canceled) {
			t.Errorf("%s: cancelling gives %v", name, err)
		}
	}
	dest := t.TempDir()
	must(0, Unpack(t.Context(), save(t, "a", tarOf(item{name: "a", text: "x"}, item{name: "b", text: "a", kind: tar.TypeLink})), "", dest, Limits{}))
	if got := must(os.ReadFile(filepath.Join(dest, "b"))); string(got) != "x" {
		t.Errorf("a hard link holds %q", got)
	}
}

func TestRereadsAreBounded(t *testing.T) {
	data := []byte(noise(200*rereadBlock + 5))
	for _, order := range []string{"forward", "backward"} {
		var passes atomic.Int32
		rereader := newRereader(func() (io.ReadCloser, error) { passes.Add(1); return io.NopCloser(bytes.NewReader(data)), nil })
		defer rereader.Close()
		rereader.memory = 3 * rereadBlock
		must(rereader.Write(data))
		var group sync.WaitGroup
		for range 2 {
			group.Go(func() {
				for i := range 200 {
					if order == "backward" {
						i = 199 - i
					}
					got := make([]byte, rereadBlock)
					if _, err := rereader.ReadAt(got, int64(i*rereadBlock+5)); err != nil || !bytes.Equal(got, data[i*rereadBlock+5:][:rereadBlock]) {
						t.Errorf("%s: block %d is wrong: %v", order, i, err)
					}
				}
			})
		}
		group.Wait()
		if passes.Load() > 3*maxRereads {
			t.Errorf("%s: %d passes", order, passes.Load())
		}
	}
}

func TestArchiveLargerThanMemory(t *testing.T) {
	big := noise(rereadMemory + 1<<20)
	tree := open(t, save(t, "a.tar.zst", zstdOf(tarOf(item{name: "b", text: big}, item{name: "a", text: big[:3*rereadBlock]}))))
	if string(must(fs.ReadFile(tree, "a"))) != big[:3*rereadBlock] || string(must(fs.ReadFile(tree, "b"))) != big {
		t.Error("what lies beyond the blocks in memory reads wrongly")
	}
}
