package tree

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"encoding/binary"
	"hash/crc32"
	"io"
	"testing"
)

func listBytes(data []byte) *Tree {
	return must(FromArchive(func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(data)), nil }, AnyFormat, Limits{}))
}

func TestZipsOfOtherWriters(t *testing.T) {
	unicodePath := func(of, name string) []byte {
		field := binary.LittleEndian.AppendUint16([]byte("up"), uint16(5+len(name)))
		return append(binary.LittleEndian.AppendUint32(append(field, 1), crc32.ChecksumIEEE([]byte(of))), name...)
	}
	const unix = 3 << 8
	for name, test := range map[string]struct {
		prefix  string
		headers []zip.FileHeader
		want    string // the one file's name, or none for an unsafe name
	}{
		"Dropbox":            {"", []zip.FileHeader{{Name: "/"}, {Name: "a"}}, "a"},
		"absolute":           {"", []zip.FileHeader{{Name: "/"}, {Name: "/a"}}, ""},
		"code page 437":      {"", []zip.FileHeader{{Name: "d\\caf\x82"}}, "d/café"},
		"unlabelled UTF-8":   {"", []zip.FileHeader{{Name: "café"}}, "café"},
		"bytes from Unix":    {"", []zip.FileHeader{{Name: "caf\x82", CreatorVersion: unix}}, "caf\x82"},
		"Unicode path":       {"", []zip.FileHeader{{Name: "\x83\\", Extra: unicodePath("\x83\\", "ソ")}}, "ソ"},
		"stale Unicode path": {"", []zip.FileHeader{{Name: "new", Extra: unicodePath("old", "öld")}}, "new"},
		"Unicode path out":   {"", []zip.FileHeader{{Name: "\x82", Extra: unicodePath("\x82", "../é")}}, ""},
		"one of a span":      {"PK00", []zip.FileHeader{{Name: "a"}}, "a"},
	} {
		t.Run(name, func(t *testing.T) {
			packed := bytes.NewBufferString(test.prefix)
			w := zip.NewWriter(packed)
			w.SetOffset(int64(len(test.prefix)))
			for _, header := range test.headers {
				header.NonUTF8 = true
				must(w.CreateHeader(&header))
			}
			w.Close()
			tree := listBytes(packed.Bytes())
			defer tree.Close()
			if test.want == "" {
				wantDefect(t, firstDefect(tree), UnsafeName)
			} else if err := firstDefect(tree); err != nil || len(tree.files) != 1 || tree.files[0].Name != test.want {
				t.Errorf("got %+v, %v; want %q", tree.files, err, test.want)
			}
		})
	}
}

func TestCompressedTarMayBePaddedWithZeros(t *testing.T) {
	var plain bytes.Buffer
	w := tar.NewWriter(&plain)
	if err := w.WriteHeader(&tar.Header{Name: "a"}); err != nil || w.Close() != nil {
		t.Fatal(err)
	}
	for _, pack := range []func([]byte) []byte{gzipOf, zstdOf} {
		padded := append(pack(plain.Bytes()), make([]byte, 100_000)...)
		if tree := listBytes(padded); firstDefect(tree) != nil || len(tree.files) != 1 {
			t.Errorf("got %+v, %v", tree.files, firstDefect(tree))
		}
		wantDefect(t, firstDefect(listBytes(append(padded, 'x'))), Trailing)
		wantDefect(t, firstDefect(listBytes(append(padded, pack(nil)...))), Trailing)
	}
}
