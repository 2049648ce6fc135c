package pdf

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"

	"golang.org/x/text/encoding/charmap"

	"github.com/recheck/recheck/internal/format/drawing"
	"github.com/recheck/recheck/internal/text/lazyregexp"
)

// A typeface is all that is needed to read and place a font's letters.
type typeface struct {
	font
	name string
	// glyphs holds the names of codes that the encoding sets, and base is the encoding of the others.
	glyphs map[int]string
	base   name
	// widths are shares of the font's size. A negative usualWidth says that the file has none.
	widths     map[int]float64
	usualWidth float64
}

func (f *file) typefaceOf(d dictionary) *typeface {
	t := &typeface{font: font{codeSize: 1, characters: map[int]string{}}, glyphs: map[int]string{}, widths: map[int]float64{}}
	t.name = strings.TrimPrefix(string(f.name(d["BaseFont"])), subsetTagOf(f.name(d["BaseFont"])))
	if s, ok := f.resolve(d["ToUnicode"]).(*stream); ok {
		table, _ := f.decode(s)
		t.learn(table)
	}
	if descendants := f.array(d["DescendantFonts"]); len(descendants) > 0 {
		t.codeSize = 2
		f.readCIDWidths(t, f.dictionary(descendants[0]))
		return t
	}
	f.readEncoding(t, d)
	unit := 0.001
	if matrix := f.floats(d["FontMatrix"]); len(matrix) == 6 {
		unit = matrix[0]
	}
	for i, width := range f.floats(d["Widths"]) {
		t.widths[f.integer(d["FirstChar"], 0)+i] = width * unit
	}
	if len(t.widths) == 0 {
		t.usualWidth = -1
	}
	return t
}

func (f *file) readCIDWidths(t *typeface, d dictionary) {
	const mostCodes = 1 << 17
	t.usualWidth = f.float(d["DW"], 1000) / 1000
	for list, room := f.array(d["W"]), mostCodes; len(list) >= 2; {
		first := f.integer(list[0], 0)
		if last := f.integer(list[1], -1); last >= 0 && len(list) >= 3 {
			for code := first; code <= last && room > 0; code, room = code+1, room-1 {
				t.widths[code] = f.float(list[2], 0) / 1000
			}
			list = list[3:]
			continue
		}
		for i, width := range f.floats(list[1]) {
			t.widths[first+i] = width / 1000
		}
		list = list[2:]
	}
}

// ownEncoding is an entry of the encoding in a Type 1 program, which TeX's fonts rely on.
var ownEncoding = lazyregexp.New(`dup\s+(\d+)\s*/(\S+)\s+put`)

func (f *file) readEncoding(t *typeface, d dictionary) {
	encoding := f.dictionary(d["Encoding"])
	t.base = cmp.Or(f.name(d["Encoding"]), f.name(encoding["BaseEncoding"]))
	if program, ok := f.resolve(f.dictionary(d["FontDescriptor"])["FontFile"]).(*stream); ok && t.base == "" {
		data, _ := f.decode(program)
		for _, entry := range ownEncoding().FindAllSubmatch(data[:min(len(data), 16<<10)], 256) {
			code, _ := strconv.Atoi(string(entry[1]))
			t.glyphs[code] = string(entry[2])
		}
	}
	code := 0
	for _, entry := range f.array(encoding["Differences"]) {
		if glyph := f.name(entry); glyph != "" {
			t.glyphs[code] = string(glyph)
			code++
		} else {
			code = f.integer(entry, 0)
		}
	}
}

var ligatures = []string{"ff", "fi", "fl", "ffi", "ffl"} // from U+FB00

// letter returns the characters of a code. One that cannot be read is spelled in braces, so that two such stay apart.
func (t *typeface) letter(code int) (characters string, known bool) {
	if characters, known := t.characters[code]; known && characters != "\x00" && characters != "\ufffd" {
		if r := []rune(characters); len(r) == 1 && r[0] >= 0xfb00 && int(r[0]-0xfb00) < len(ligatures) {
			return ligatures[r[0]-0xfb00], true
		}
		return characters, true
	}
	switch {
	case t.glyphs[code] != "":
		return drawing.Glyph(t.glyphs[code])
	case t.codeSize == 2 || code < ' ' || t.name == "ZapfDingbats":
	case t.name == "Symbol":
		characters = drawing.SymbolCharacter(code)
	case t.base == "WinAnsiEncoding":
		characters = string(charmap.Windows1252.DecodeByte(byte(code)))
	case t.base == "MacRomanEncoding":
		characters = string(charmap.Macintosh.DecodeByte(byte(code)))
	case code < 127:
		characters = string(rune(code))
	default:
		characters = map[int]string{174: "fi", 175: "fl", 177: "–", 208: "—", 170: "“", 186: "”", 183: "•"}[code]
	}
	if characters == "" {
		return fmt.Sprintf("{%d}", code), false
	}
	return characters, true
}

func (t *typeface) width(code int, characters string) float64 {
	if width, known := t.widths[code]; known {
		return width
	} else if t.usualWidth < 0 {
		return drawing.UsualWidth(t.name, characters)
	}
	return t.usualWidth
}

// float returns an object's value, or otherwise if it is no number.
func (f *file) float(o object, otherwise float64) float64 {
	digits, isNumber := f.resolve(o).(number)
	if !isNumber {
		return otherwise
	}
	value, err := strconv.ParseFloat(string(digits), 64)
	if err != nil {
		return otherwise
	}
	return value
}

func (f *file) floats(o object) (values []float64) {
	for _, element := range f.array(o) {
		values = append(values, f.float(element, 0))
	}
	return values
}
