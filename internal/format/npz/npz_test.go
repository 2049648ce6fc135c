package npz_test

import (
	"archive/zip"
	"bytes"
	"testing"

	"github.com/recheck/recheck/internal/format/formattest"
	"github.com/recheck/recheck/internal/format/typed/typedtest"
)

// claiming returns a zip of empty parts that each claim a size.
func claiming(t *testing.T, size uint64, names ...string) []byte {
	var file bytes.Buffer
	w := zip.NewWriter(&file)
	for _, name := range names {
		if _, err := w.CreateRaw(&zip.FileHeader{Name: name, UncompressedSize64: size}); err != nil {
			t.Fatal(err)
		}
	}
	if err := w.Close(); err != nil {
		t.Fatal(err)
	}
	return file.Bytes()
}

func TestArrays(t *testing.T) {
	file := typedtest.File(t, "reference.npz")
	formattest.Run(t, formattest.Suite{
		Format: "npz", File: file, Equal: typedtest.Files(t, "equal-*"),
		Changed: map[string][]byte{
			"$.weights.data[2]": typedtest.File(t, "changed-value.npz"),
			"epochs":            typedtest.File(t, "changed-name.npz"),
			"$.steps":           typedtest.File(t, "changed-pickle.npz"),
		},
		Invalid: map[string][]byte{
			"not a whole zip": file[:len(file)-1], `holds "a.npy" twice`: claiming(t, 0, "a.npy", "a.npy"),
			"a.npy: the file ends inside the npy header": claiming(t, 0, "a.npy"),
			"its header has another name":                bytes.Replace(file, []byte("weights.npy"), []byte("weightz.npy"), 1),
			"checksum":                                   bytes.Replace(file, []byte("\x07\x00\x08\x00"), []byte("\x07\x00\x09\x00"), 1),
		},
		Excessive: map[string][]byte{"what the file expands to": claiming(t, 1<<30, "a.npy")},
		LeftOut:   typedtest.Outside(t, file, "\x93NUMPY\x01\x00", "'shape': (2, 2)", "\x07\x00\x08\x00", "\x00\x00\x00\x00\x00\x00\xf8\x3f"),
	})
}

func TestAgreesWithNumPy(t *testing.T) { typedtest.AgreesWithReader(t, "npz", "*") }

func TestIsRecognized(t *testing.T) { typedtest.Recognized(t, "npz", typedtest.Files(t, "*.npz")) }

func TestChangesOneNumber(t *testing.T) {
	typedtest.Edits(t, "npz", typedtest.File(t, "equal-compressed.npz"), 5)
	typedtest.Edits(t, "npz", typedtest.File(t, "types.npz"), 14)
	typedtest.Edits(t, "npz", typedtest.File(t, "changed-pickle.npz"), 3)
}

func FuzzView(f *testing.F) { typedtest.Fuzz(f, "npz", "*.npz") }
