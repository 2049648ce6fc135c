package eps_test

import (
	"encoding/binary"
	"strings"
	"testing"

	"github.com/recheck/recheck/internal/format/formattest"
	"github.com/recheck/recheck/internal/format/typed/typedtest"
)

func TestEPS(t *testing.T) {
	const date = "%%CreationDate: Monday\n"
	const file = "%!PS-Adobe-3.0 EPSF-3.0\n" + date + "%%BoundingBox: 0 0 9 9\n%%EndComments\n1.5 2 moveto\n(\xe9\n%%Title: a\n) show"
	with := func(from, to string) string { return strings.Replace(file, from, to, 1) }
	withPreview := func(preview string) string {
		header := []byte("\xc5\xd0\xd3\xc6")
		for _, n := range []int{30, len(file), 0, 0, 30 + len(file), len(preview)} {
			header = binary.LittleEndian.AppendUint32(header, uint32(n))
		}
		return string(header) + "\xff\xff" + file + preview
	}
	formattest.Run(t, formattest.Suite{
		Format: "eps", File: []byte(file), LeftOut: formattest.Spans(file, date),
		Equal: formattest.Texts(map[string]string{
			"another date and creator": with("Monday", "Friday\n%%Creator: a plotter"),
			"a binary header":          withPreview(""),
		}),
		Changed: formattest.Texts(map[string]string{
			"line 4 of the drawing: 1.5 became 1.6": with("1.5", "1.6"),
			"line 5 ":                               with("\xe9", "\xe8"),
			"a became b":                            with("Title: a", "Title: b"),
			"line 2 ":                               with("Monday", "Monday\r2 2 scale"),
			"previews":                              withPreview("II*"),
		}),
		Invalid: formattest.Texts(map[string]string{"not PostScript": "%PDF-1.4", "shorter than its binary header": withPreview("")[:50]}),
	})
}

func FuzzView(f *testing.F) {
	typedtest.FuzzTexts(f, "eps", "%!PS\n%%Title: a\n1.5 2 moveto\n00ff00\n", "\xc5\xd0\xd3\xc6\x1e\x00\x00\x00\x02"+strings.Repeat("\x00", 21)+"%!")
}
