package pdf

import (
	"math"
	"slices"
	"strings"

	"github.com/recheck/recheck/internal/format/drawing"
)

// lettering is the part of the state that is about text.
type lettering struct {
	face                                             *typeface
	size, spacing, wordSpacing, stretch, leads, rise float64
	// mode says whether letters are filled (0), stroked (1), both (2) or unseen (3).
	mode int
}

// write carries out an operator of text.
func (p *painter) write(operator keyword, operands array, n []float64) bool {
	settings := map[keyword]*float64{"Tc": &p.spacing, "Tw": &p.wordSpacing, "TL": &p.leads, "Ts": &p.rise}
	switch {
	case operator == "BT":
		p.line, p.pen = drawing.Shift(0, 0), drawing.Shift(0, 0)
	case operator == "ET":
	case settings[operator] != nil && len(n) == 1:
		*settings[operator] = n[0]
	case operator == "Tz" && len(n) == 1:
		p.stretch = n[0] / 100
	case operator == "Tr" && len(n) == 1 && n[0] < 4:
		p.mode = int(n[0])
	case operator == "Tf" && len(n) == 1:
		p.face, p.size = p.typeface(p.resource("Font", operands[0])), n[0]
	case operator == "Tm" && len(n) == 6:
		p.line, p.pen = drawing.Matrix(n), drawing.Matrix(n)
	case operator == "TD" && len(n) == 2:
		p.leads = -n[1]
		p.newLine(n[0], n[1])
	case operator == "Td" && len(n) == 2:
		p.newLine(n[0], n[1])
	case operator == "T*":
		p.newLine(0, -p.leads)
	default:
		return len(operands) > 0 && p.face != nil && p.showBy(operator, p.list(operands[len(operands)-1]), n)
	}
	return true
}

func (p *painter) showBy(operator keyword, pieces array, n []float64) bool {
	switch {
	case operator == `"` && len(n) == 2:
		p.wordSpacing, p.spacing = n[0], n[1]
		p.newLine(0, -p.leads)
	case operator == "'":
		p.newLine(0, -p.leads)
	case operator != "Tj" && operator != "TJ":
		return false
	}
	if !p.dingbatCircle(pieces) {
		p.show(pieces)
	}
	return true
}

func (p *painter) newLine(x, y float64) {
	p.line = drawing.Shift(x, y).Then(p.line)
	p.pen = p.line
}

func (p *painter) typeface(o object) *typeface {
	r, isReference := o.(reference)
	if !isReference || p.typefaces[r] == nil {
		p.typefaces[r] = p.typefaceOf(p.dictionary(o))
		p.spendWork(len(p.typefaces[r].characters) + len(p.typefaces[r].widths))
	}
	return p.typefaces[r]
}

func (p *painter) show(pieces array) {
	matrix, x := p.pen.Then(p.matrix), 0.0
	t := drawing.Text{
		Size: matrix.Vector(0, p.size).Length(), Along: matrix.Vector(math.Copysign(1, p.size), 0).Unit(),
		Font: p.face.name, Clip: p.clip, After: len(p.page.Marks),
	}
	if p.mode == 1 {
		t.Paint = p.paint(p.stroke)
	} else if p.mode != 3 {
		t.Paint = p.paint(p.fill)
	}
	for _, piece := range pieces {
		codes, _ := piece.(text)
		x -= p.float(piece, 0) / 1000 * p.size * p.stretch
		if p.spendWork(4 * len(codes)); p.err != nil {
			return
		}
		for chunk := range slices.Chunk([]byte(codes), p.face.codeSize) {
			code := codeOf(text(chunk))
			characters, known := p.face.letter(code)
			end := x + p.face.width(code, characters)*p.size*p.stretch
			t.Letters = append(t.Letters, drawing.Letter{Text: characters, At: matrix.Point(x, p.rise), End: matrix.Point(end, p.rise)})
			t.Unreadable, x = t.Unreadable || !known, end+p.spacing*p.stretch
			if string(chunk) == " " {
				x += p.wordSpacing * p.stretch
			}
		}
	}
	if p.pen = drawing.Shift(x, 0).Then(p.pen); len(t.Letters) > 0 && t.Size > 0 {
		p.page.Texts = append(p.page.Texts, t)
	}
}

// dingbatCircle paints as a mark the disc of ZapfDingbats, with which R before version 4 drew its points.
func (p *painter) dingbatCircle(pieces array) bool {
	const centreX, centreY, radius = 0.396, 0.347, 0.361 // as shares of the font's size
	if p.face.name != "ZapfDingbats" || len(pieces) != 1 || pieces[0] != object(text("l")) || p.mode == 3 {
		return false
	}
	p.path = drawing.Path{}
	p.path.Circle(drawing.Matrix{radius, 0, 0, radius, centreX, centreY}.Then(drawing.Scaling(p.size, p.size)).Then(p.pen).Then(p.matrix))
	return p.finish(map[int]keyword{0: "f", 1: "S", 2: "B"}[p.mode])
}

// glyphForm takes for a letter the form with which Matplotlib draws one that its font's encoding lacks, as in "F1-DejaVuSans-minus".
func (p *painter) glyphForm(called name) bool {
	const unitsPerSize = 1000
	cut := strings.LastIndexByte(string(called), '-')
	characters, known := drawing.Glyph(string(called[cut+1:]))
	size := p.matrix.Vector(0, unitsPerSize).Length()
	if cut < 0 || !known || size == 0 || size > 100 {
		return false
	}
	letter := drawing.Letter{Text: characters, At: p.matrix.Point(0, 0), End: p.matrix.Point(0.8*unitsPerSize, 0)}
	p.page.Texts = append(p.page.Texts, drawing.Text{
		Letters: []drawing.Letter{letter}, Size: size, Along: p.matrix.Vector(1, 0).Unit(),
		Font: string(called[:cut]), Paint: p.paint(p.fill), Clip: p.clip, After: len(p.page.Marks),
	})
	return true
}
