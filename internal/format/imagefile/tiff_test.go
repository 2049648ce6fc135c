package imagefile_test

import (
	"bytes"
	"strings"
	"testing"

	"github.com/recheck/recheck/internal/format"
	"github.com/recheck/recheck/internal/format/all"
	"github.com/recheck/recheck/internal/format/formattest"
	"github.com/recheck/recheck/internal/format/typed/typedtest"
)

func TestTIFFPixelsAreThoseOfTheirWriter(t *testing.T) {
	for name, want := range typedtest.Files(t, "*.rgba") {
		t.Run(name, func(t *testing.T) {
			file := typedtest.File(t, strings.TrimSuffix(name, "rgba")+"tif")
			pictures, err := all.Named("image").PicturesOf(t.Context(), format.Source{Reader: bytes.NewReader(file), MaxBytes: 1 << 20})
			if err != nil {
				t.Fatal(err)
			}
			var pixels []byte
			for frame, err := range pictures[0].Frames {
				if err != nil {
					t.Fatal(err)
				}
				pixels = append(pixels, frame.Pix...)
			}
			if !bytes.Equal(pixels, want) {
				t.Errorf("got %x, want %x", pixels, want)
			}
		})
	}
}

func TestTIFFOfMeasurements(t *testing.T) {
	file := typedtest.File(t, "counts.tif")
	const uncompressed, jpeg = "\x03\x01\x03\x00\x01\x00\x00\x00\x01", "\x03\x01\x03\x00\x01\x00\x00\x00\x07"
	formattest.Run(t, formattest.Suite{
		Format: "image", File: file, LeftOut: func(offset int) bool { return offset < len(file)-3*4*4 },
		Equal:     map[string][]byte{"packed": typedtest.File(t, "counts-packed.tif")},
		Changed:   map[string][]byte{"samples of page 1": typedtest.File(t, "counts-more.tif"), "uint32": typedtest.File(t, "counts-unsigned.tif")},
		Invalid:   map[string][]byte{"cut short": file[:len(file)-1]},
		Excessive: map[string][]byte{"the compression 7": bytes.Replace(file, []byte(uncompressed), []byte(jpeg), 1)},
	})
	typedtest.SameViews(t, "image", "float.tif", "float-predictor.tif")
}

func FuzzTIFF(f *testing.F) { typedtest.Fuzz(f, "image", "*.tif") }
