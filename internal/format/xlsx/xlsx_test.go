package xlsx_test

import (
	"archive/zip"
	"bytes"
	"io"
	"strings"
	"testing"

	"github.com/recheck/recheck/internal/format/formattest"
	"github.com/recheck/recheck/internal/format/typed/typedtest"
)

const firstSheet = "xl/worksheets/sheet1.xml"

// edited returns a workbook, stored without compression, with a text replaced in one part. An empty text stands for a new part.
func edited(t testing.TB, file []byte, part, old, replacement string) []byte {
	t.Helper()
	r, err := zip.NewReader(bytes.NewReader(file), int64(len(file)))
	if err != nil {
		t.Fatal(err)
	}
	var changed bytes.Buffer
	w := zip.NewWriter(&changed)
	add := func(name, content string) {
		stored, _ := w.CreateHeader(&zip.FileHeader{Name: name})
		_, _ = io.WriteString(stored, content)
	}
	for _, f := range r.File {
		opened, _ := f.Open()
		content, _ := io.ReadAll(opened)
		switch {
		case f.Name != part:
			_ = w.Copy(f)
		case !bytes.Contains(content, []byte(old)):
			t.Fatalf("%s lacks %s: %s", part, old, content)
		default:
			add(part, strings.Replace(string(content), old, replacement, 1))
		}
	}
	if old == "" {
		add(part, replacement)
	}
	if err := w.Close(); err != nil {
		t.Fatal(err)
	}
	return changed.Bytes()
}

func TestWorkbook(t *testing.T) {
	file := edited(t, typedtest.File(t, "reference.xlsx"), firstSheet, "<v>0.125</v>", "<v>0.125</v>")
	inSheet := func(old, replacement string) []byte { return edited(t, file, firstSheet, old, replacement) }
	equal := typedtest.Files(t, "equal-*")
	equal["other digits of one double"] = inSheet("0.125", "1.2500000000000001E-1")
	formattest.Run(t, formattest.Suite{
		Format: "xlsx", File: file, Equal: equal,
		Changed: map[string][]byte{
			"sheet Fit, row 2, column score": inSheet("0.125", "0.12501"),
			"$.sheets.Notes.rows[2].B":       typedtest.File(t, "changed-hidden.xlsx"),
			"formula":                        inSheet("B2*2", "B2*3"),
			"$.sheets.Fit.settings":          inSheet("</worksheet>", `<unheardOf a="1"/></worksheet>`),
			"vbaProject":                     edited(t, file, "xl/vbaProject.bin", "", "macros"),
			"$.dates_from":                   edited(t, file, "xl/workbook.xml", "<workbookPr", `<workbookPr date1904="1"`),
		},
		Invalid: map[string][]byte{
			"not a whole zip": file[:len(file)-1], `cannot hold "0.1.25"`: inSheet("0.125", "0.1.25"),
			"docProps/app.xml is damaged": bytes.Replace(edited(t, file, "docProps/app.xml", "<Application", "<Application"), []byte("<Application"), []byte("<Applicatiom"), 1),
			`cell "A2" is out of order`:   inSheet(`r="B2"`, `r="A2"`), "closed by": inSheet("</row>", ""),
		},
		Excessive: map[string][]byte{
			"elements":               inSheet("</worksheet>", "<a>"+strings.Repeat("<b/>", 1<<20)+"</a></worksheet>"),
			"a row or other element": inSheet("</sheetData>", strings.Repeat(" ", 65<<20)+"</sheetData>"),
		},
		LeftOut: typedtest.Outside(t, file, "<v>0.125</v>", "<f>B2*2</f>"),
	})
}

func TestChartsPicturesAndCommentsAreCompared(t *testing.T) {
	views := map[string]string{}
	for name, file := range typedtest.Files(t, "drawn*") {
		view, err := typedtest.View(t, "xlsx", file)
		if err != nil || views[view] != "" {
			t.Errorf("%s: %v, or it has the view of %q", name, err, views[view])
		}
		views[view] = name
	}
}

func TestCellsThatReadOtherwiseThanTheirValuesAreListed(t *testing.T) {
	const want = `"dates":["A2:A3","A5:A5","A11:A11"],"durations":["A8:A9"],"marked":{"B1":"10<superscript>5</>","B3":"10<Symbol>5</>"}`
	if view, err := typedtest.View(t, "xlsx", typedtest.File(t, "readings.xlsx")); err != nil || !strings.Contains(view, want) {
		t.Errorf("got %s, %v", view, err)
	}
}

func TestAgreesWithOpenpyxl(t *testing.T) { typedtest.AgreesWithReader(t, "xlsx", "*") }

func TestChangesOneNumber(t *testing.T) {
	typedtest.Edits(t, "xlsx", typedtest.File(t, "reference.xlsx"), 3)
}

// FuzzSheet varies a sheet's XML, which the zip's checksum would shield from a fuzzer of whole files.
func FuzzSheet(f *testing.F) {
	file := typedtest.File(f, "reference.xlsx")
	f.Add(`<row r="9"><c r="A9" t="s"><v>0</v></c><c t="b" cm="1"><f t="array">1</f><v>1</v></c><c t="inlineStr"><is><r><t>a_x000D_</t></r></is></c><c><v>1e3</v></c></row>`)
	f.Fuzz(func(t *testing.T, rows string) {
		typedtest.IsJSONOrRefused(t, "xlsx", edited(t, file, firstSheet, "</sheetData>", rows+"</sheetData>"))
	})
}
