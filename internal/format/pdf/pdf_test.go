package pdf_test

import (
	"bytes"
	"compress/zlib"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/recheck/recheck/internal/format"
	"github.com/recheck/recheck/internal/format/formattest"
	"github.com/recheck/recheck/internal/format/pdf"
	"github.com/recheck/recheck/internal/format/strictjson"
)

func stream(entries, data string) string {
	return fmt.Sprintf("<<%s/Length %d>>stream\n%s\nendstream", entries, len(data), data)
}

func deflated(entries, data string) string {
	var packed bytes.Buffer
	w := zlib.NewWriter(&packed)
	_, _ = w.Write([]byte(data)) // a buffer takes it all
	w.Close()
	return stream(entries+"/Filter/FlateDecode", packed.String())
}

const (
	drawing = "1 0 0 rg 1.5 2 m 3 4 l S/I Do"
	words   = "BT/F 9 Tf(R = 0.87)Tj ET"
	picture = "/Subtype/Image/Width 2/Height 1/BitsPerComponent 8/ColorSpace/DeviceRGB"
)

// objects are numbered from 1. The first is the catalogue, and the second holds the document's properties.
var objects = []string{
	"<</Pages 3 0 R>>",
	"<</Title(Fit)/CreationDate(D:2026)/Producer(R 4)>>",
	"<</Kids[4 0 R 5 0 R]/Count 2/MediaBox[0 0 9 9]/Resources<</Font<</F 8 0 R>>/XObject<</I 9 0 R>>>>>>",
	"<</Contents 6 0 R>>",
	"<</Contents 7 0 R/Annots[<</Contents(see)/P 5 0 R>>]>>",
	stream("", drawing),
	stream("", words),
	"<</BaseFont/ABCDEF+Sans/FontFile 10 0 R>>",
	stream(picture, "abcdef"),
	stream("", "/ABCDEF+Sans glyphs"),
}

// write gives the objects a table.
func write(trailer string, objects []string) []byte {
	file, table := "%PDF-1.4\n", ""
	for i, o := range objects {
		table += fmt.Sprintf("%010d 00000 n \n", len(file))
		file += fmt.Sprintf("%d 0 obj %s endobj\n", i+1, o)
	}
	return fmt.Appendf(nil, "%sxref\n1 %d\n%strailer<</Root 1 0 R/Info 2 0 R%s>>startxref\n%d\n%%%%EOF", file, len(objects), table, trailer, len(file))
}

// writePacked puts all but the streams into an object stream, and lists them in a cross-reference stream.
func writePacked(objects []string) []byte {
	pack := len(objects) + 1
	file, index, body, count := "%PDF-1.5\n", "", "", 0
	var table []byte
	add := func(n int, o string) {
		table = append(table, 1, byte(len(file)>>8), byte(len(file)))
		file += fmt.Sprintf("%d 0 obj %s endobj\n", n, o)
	}
	for i, o := range objects {
		if strings.HasSuffix(o, "endstream") {
			add(i+1, o)
			continue
		}
		table = append(table, 2, 0, byte(pack))
		index, body, count = index+fmt.Sprintf("%d %d ", i+1, len(body)), body+o, count+1
	}
	add(pack, deflated(fmt.Sprintf("/N %d/First %d", count, len(index)), index+body))
	start := len(file)
	add(pack+1, deflated(fmt.Sprintf("/Type/XRef/W[1 2 0]/Index[1 %d]/Root 1 0 R/Info 2 0 R", pack), string(table)))
	return fmt.Appendf(nil, "%sstartxref\n%d\n%%%%EOF\n", file, start)
}

func with(pairs ...string) []byte {
	changed := slices.Clone(objects)
	for i := range changed {
		changed[i] = strings.NewReplacer(pairs...).Replace(changed[i])
	}
	return write("", changed)
}

// updated appends a new version of object 7, as an editor does.
func updated(file []byte, o string) []byte {
	addition := "\n7 0 obj " + o + " endobj\n"
	return fmt.Appendf(bytes.Clone(file), "%sxref\n7 1\n%010d 00000 n \ntrailer<</Root 1 0 R/Info 2 0 R/Prev %d>>startxref\n%d\n%%%%EOF",
		addition, len(file)+1, bytes.Index(file, []byte("xref")), len(file)+len(addition))
}

func TestPDF(t *testing.T) {
	file := write("", objects)
	// An offset or a length may also take in the line end beside it.
	_, table, _ := strings.Cut(string(file), "xref")
	leftOut := formattest.Spans(string(file), "1.4", "D:2026", "R 4)", "Length 24", "xref"+table)
	formattest.Run(t, formattest.Suite{
		Format: "pdf", File: file, LeftOut: func(offset int) bool { return file[offset] == '\n' || leftOut(offset) },
		Equal: map[string][]byte{
			"dates, producer and id": write("/ID[<01><02>]", slices.Concat(objects[:1], []string{"<</Title<FEFF004600690074>/ModDate(D:2027)>>"}, objects[2:])),
			"XMP":                    write("", slices.Concat([]string{"<</Pages 3 0 R/Metadata 11 0 R>>"}, objects[1:], []string{stream("/Subtype/XML", "<x/>")})),
			"compression and layout": with(objects[5], deflated("", "1.0 0 0 rg\n1.50 2 m % a line\n3 4 l S /I Do\n")),
			"another subset tag":     with("ABCDEF", "QRSTUV"),
			"other numbers":          with("6 0 R", "7 0 R", "7 0 R", "6 0 R", objects[5], objects[6], objects[6], objects[5]),
			"object streams":         writePacked(objects),
			"a palette":              with(objects[8], stream("/Subtype/Image/Width 2/Height 1/BitsPerComponent 1/ColorSpace[/Indexed/DeviceRGB 1(defabc)]", "\x80")),
			"a predictor":            with(objects[8], deflated(picture+"/DecodeParms<</Predictor 15/Colors 3/Columns 2>>", "\x01abc\x03\x03\x03")),
			"an idle update":         updated(file, objects[6]),
		},
		Changed: map[string][]byte{
			"page 2, text: 0.87 became 0.78":                      with("0.87", "0.78"),
			"page 2, text: 0.87 became 0.11":                      updated(file, strings.Replace(objects[6], "0.87", "0.11", 1)),
			"page 1, a colour":                                    with("1 0 0 rg", "0 0 1 rg"),
			"page 1, a point of a line or shape: 1.5 became 1.6":  with("1.5", "1.6"),
			"page 1, picture I: 1 of 2 pixels, in the box 1,0 to": with("abcdef", "abcdeg"),
			"page 1, font F":                                      with("glyphs", "glyphz"),
			"page 2, a link or annotation":                        with("(see)", "(not)"),
			"page 1, size":                                        with("0 0 9 9", "0 0 9 8"),
			"the document's title":                                with("Fit", "Fat"),
			"page 1, text":                                        with("4 0 R 5 0 R", "5 0 R 4 0 R"),
			"page 1, drawing":                                     with(objects[5], stream("", drawing+" BI/W 1/H 1 ID x EI ")),
			"$.tail":                                              append(bytes.Clone(file), "\nmore"...),
		},
		Invalid: map[string][]byte{
			"not a PDF": []byte("<html>"), "no end marker": file[:len(file)-20],
			"table of objects is not at":       bytes.Replace(file, []byte("(Fit)"), []byte("(A fit)"), 1),
			"cannot be decoded by FlateDecode": with(objects[5], stream("/Filter/FlateDecode", "nonsense")),
			"does not have the length":         with("/Length 6>", "/Length 5>"),
			"cannot be read without itself":    with("/Length 6>", "/Length 9 0 R>"),
			"tree of pages is broken":          with("4 0 R 5 0 R", "4 0 R 3 0 R"),
			"claims 1 pages where it has 2":    with("/Count 2", "/Count 1"),
		},
		Excessive: map[string][]byte{
			"encrypted":                   write("/Encrypt<</V 1>>", objects),
			"claims 50000 × 50000 pixels": with("/Width 2/Height 1", "/Width 50000/Height 50000"),
		},
	})
}

func read(t *testing.T, file []byte, maxBytes int64) ([]byte, error) {
	return pdf.Read(t.Context(), format.Source{MaxDepth: 1000, MaxBytes: maxBytes}, file)
}

func TestStreamsAreHeldToTheLimit(t *testing.T) {
	_, err := read(t, with(objects[5], deflated("", strings.Repeat(" ", 1<<20))), 1<<19)
	if err == nil || !strings.Contains(err.Error(), "passes the limit") {
		t.Errorf("got %v", err)
	}
}

func TestASmallFileCannotExpandWithoutBound(t *testing.T) {
	for want, file := range map[string][]byte{
		"streams expand to":   with(objects[5], deflated("", strings.Repeat(" ", 4<<20)), "/Contents 6 0 R", "/Contents["+strings.Repeat("6 0 R ", 100)+"]"),
		"values in an object": with(objects[5], deflated("", strings.Repeat("1 ", 3<<20))),
		"what the PDF holds":  with(objects[5], deflated("", strings.Repeat("q ", 6<<20))),
	} {
		if _, err := read(t, file, 1<<40); !errors.Is(err, format.ErrTooLarge) || !strings.Contains(err.Error(), want) {
			t.Errorf("want %q, got %v", want, err)
		}
	}
}

// An outline is a chain of references as long as the document has headings.
func TestALongChainIsReadToItsEnd(t *testing.T) {
	chain := slices.Concat([]string{"<</Pages 3 0 R/Outlines 11 0 R>>"}, objects[1:])
	for n := len(chain) + 1; n < 3000; n++ {
		chain = append(chain, fmt.Sprintf("<</Title(part %d)/Prev %d 0 R/Next %d 0 R>>", n, n-1, n+1))
	}
	view, err := read(t, write("", chain), 1<<20)
	if err == nil {
		_, err = strictjson.Canonical(view, strictjson.Options{MaxDepth: 100})
	}
	if err != nil || !bytes.Contains(view, []byte("(part 2999)")) {
		t.Errorf("got %v and %.200s", err, view)
	}
}

func FuzzRead(f *testing.F) {
	f.Add(write("", objects))
	f.Add(writePacked(objects))
	f.Fuzz(func(t *testing.T, file []byte) {
		view, err := read(t, file, 1<<24)
		if err != nil {
			return
		}
		if _, err := strictjson.Canonical(view, strictjson.Options{MaxDepth: 100_000}); err != nil {
			t.Errorf("%v in %s", err, view)
		}
	})
}
