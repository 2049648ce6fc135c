package archive_test

import (
	"archive/tar"
	"bytes"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/recheck/recheck/internal/files/tree"
	"github.com/recheck/recheck/internal/format/formattest"
	"github.com/recheck/recheck/policy"
)

func pack(t *testing.T, container tree.Format, seconds int64, namesAndTexts ...string) []byte {
	t.Helper()
	var file bytes.Buffer
	packer := tree.NewPacker(&file, container)
	for pair := range slices.Chunk(namesAndTexts, 2) {
		header := &tar.Header{Name: pair[0], Size: int64(len(pair[1])), Mode: 0o644, ModTime: time.Unix(seconds, 0)}
		if err := packer.Add(header, strings.NewReader(pair[1])); err != nil {
			t.Fatal(err)
		}
	}
	if err := packer.Close(); err != nil {
		t.Fatal(err)
	}
	return file.Bytes()
}

func TestArchives(t *testing.T) {
	for _, container := range []tree.Format{tree.Tar, tree.Zip} {
		const text = "mean 0.87"
		file := pack(t, container, 1e9, "a", text, "b", "")
		at := bytes.Index(file, []byte(text))
		formattest.Run(t, formattest.Suite{
			Format: policy.Format(container), File: file,
			Equal:   map[string][]byte{"another order and time": pack(t, container, 2e9, "b", "", "a", text)},
			Changed: map[string][]byte{"file//a": pack(t, container, 1e9, "a", "mean 0.78", "b", ""), "file//b": pack(t, container, 1e9, "a", text)},
			Invalid: map[string][]byte{"file//a": pack(t, container, 1e9, "a", text, "a", text)},
			LeftOut: func(offset int) bool { return offset < at || offset >= at+len(text) },
		})
	}
}
