// Package writers_test holds the formats of figures and documents to files that real programs wrote. testdata/make.py makes them.
package writers_test

import (
	"bytes"
	"compress/gzip"
	"io"
	"os"
	"path"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/recheck/recheck/compare"
	"github.com/recheck/recheck/internal/format"
	"github.com/recheck/recheck/internal/format/all"
	"github.com/recheck/recheck/policy"
)

func load(t *testing.T, folder, name string) []byte {
	t.Helper()
	stored, err := os.ReadFile(path.Join("testdata", folder, name+".gz"))
	if err != nil {
		t.Fatal(err)
	}
	r, err := gzip.NewReader(bytes.NewReader(stored))
	if err != nil {
		t.Fatal(err)
	}
	file, err := io.ReadAll(r)
	if err != nil {
		t.Fatal(err)
	}
	return file
}

func against(t *testing.T, run, name string, p *policy.Policy) *compare.Report {
	t.Helper()
	side := func(run string) compare.Side {
		return compare.Side{Files: fstest.MapFS{name: {Data: load(t, run, name)}}}
	}
	report, err := compare.Run(t.Context(), side("reference"), side(run), p, compare.Options{Controls: true})
	if err != nil {
		t.Fatal(err)
	}
	return report
}

func says(report *compare.Report, text string) bool {
	return slices.ContainsFunc(report.Findings, func(f compare.Finding) bool { return strings.Contains(f.Message, text) })
}

func TestARerunMatchesAndAMovedPointDoesNot(t *testing.T) {
	for _, c := range []struct {
		name   string
		format policy.Format
		says   string
	}{
		{"matplotlib.png", "image", "pixels, in the box"},
		{"matplotlib.jpg", "image", "pixels, in the box"},
		{"matplotlib.svg", "svg", "outline"},
		{"matplotlib.pdf", "pdf", "page 1, text: 2.75 became 2.9"},
		{"matplotlib.truetype.pdf", "pdf", "page 1, text: 2.75 became 2.9"},
		{"matplotlib.eps", "eps", "of the drawing"},
		{"base.png", "image", "pixels, in the box"},
		{"base.tiff", "image", "pixels, in the box"},
		{"base.svg", "svg", "outline"},
		{"base.pdf", "pdf", "page 1, text: 2.75 became 2.78"},
		{"base.cairo.pdf", "pdf", "page 1, text: 2.75 became 2.78"},
		{"base.eps", "eps", "of the drawing"},
		{"ggplot2.png", "image", "pixels, in the box"},
		{"ggplot2.svg", "svg", "outline"},
		{"ggplot2.pdf", "pdf", "page 1, a point of a line or shape"},
		{"rmarkdown.html", "html", "table 1, row 3, cell 2: 2.75 became 2.90"},
		{"rmarkdown.docx", "docx", "table 1, row 4, cell 2, paragraph 1, text: 2.75 became 2.90"},
		{"python-docx.docx", "docx", "pixels, in the box"},
		{"nbconvert.ipynb", "notebook", "cell 2, output 1: 2.75 became 2.78"},
		{"nbconvert.html", "html", "pixels, in the box"},
	} {
		t.Run(c.name, func(t *testing.T) {
			f, head := all.Named(c.format), load(t, "reference", c.name)
			// A notebook, a piece of a page and a zip cannot be told by how they start.
			hasMagic := !strings.HasPrefix(c.name, "nbconvert") && c.format != "docx"
			if !f.HasSuffix(c.name) || hasMagic && all.Recognize(head[:min(len(head), 512)]) != f {
				t.Error("its name or its first bytes do not lead to its format")
			}
			p := &policy.Policy{Formats: map[string]policy.Format{c.name: c.format}}
			if report := against(t, "rerun", c.name, p); report.Verdict != compare.Match || report.Controls.Negatives == 0 {
				t.Errorf("the rerun gives %s, with %+v", report.Verdict, report.Findings)
			}
			if report := against(t, "rerun", c.name, nil); report.Verdict != compare.Match && !says(report, "the bytes differ, but as `"+string(c.format)+"`") {
				t.Errorf("without the format, the rerun gives %+v", report.Findings)
			}
			for _, p := range []*policy.Policy{p, nil} {
				if report := against(t, "moved", c.name, p); report.Verdict != compare.Drift || !says(report, c.says) {
					t.Errorf("want DRIFT with %q, got %s with %+v", c.says, report.Verdict, report.Findings)
				}
			}
		})
	}
}

func TestPixelsAreThoseThatPillowReads(t *testing.T) {
	for _, name := range []string{"rgba.png", "rgb.png", "grey-alpha.png", "bits.png", "palette.png", "frames.png", "frames.gif", "rgba.tiff", "grey.tiff", "frames.tiff"} {
		pictures, err := all.Named("image").PicturesOf(t.Context(), format.Source{Reader: bytes.NewReader(load(t, "encodings", name)), MaxBytes: 1 << 20})
		if err != nil {
			t.Fatalf("%s: %v", name, err)
		}
		var pixels []byte
		for frame, err := range pictures[0].Frames {
			if err != nil {
				t.Fatalf("%s: %v", name, err)
			}
			pixels = append(pixels, frame.Pix...)
		}
		if !bytes.Equal(pixels, load(t, "encodings", name+".rgba")) {
			t.Errorf("%s has other pixels", name)
		}
	}
}
