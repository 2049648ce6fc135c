package eps

import (
	"maps"

	"github.com/recheck/recheck/internal/format/drawing"
)

// sizeKey holds the size in the dictionary of a font that was scaled. No program can spell it.
const sizeKey = name("/size")

func textOperators() operatorTable {
	return operatorTable{
		"ISOLatin1Encoding": pushes(nil), "StandardEncoding": pushes(nil),
		"FontDirectory": func(m *machine) { m.push(m.fonts) },
		"findfont":      func(m *machine) { m.push(m.fontNamed(pop[name](m))) },
		"definefont": func(m *machine) {
			font := pop[dictionary](m)
			m.fonts[pop[name](m)] = font
			m.push(font)
		},
		"scalefont": func(m *machine) {
			size := pop[float64](m)
			m.push(m.scaled(pop[dictionary](m), size))
		},
		"selectfont": func(m *machine) {
			size := pop[float64](m)
			m.font = m.scaled(m.fontNamed(pop[name](m)), size)
		},
		"setfont":   func(m *machine) { m.font = pop[dictionary](m) },
		"show":      func(m *machine) { m.show(m.glyphsOf(pop[text](m))...) },
		"glyphshow": func(m *machine) { m.show(m.glyphNamed(pop[name](m))) },
		"stringwidth": func(m *machine) {
			width := 0.0
			for _, g := range m.glyphsOf(pop[text](m)) {
				width += g.width
			}
			m.push(width, 0.0)
		},
	}
}

func (m *machine) fontNamed(called name) dictionary {
	if font, defined := m.fonts[called].(dictionary); defined {
		return font
	}
	return dictionary{"FontName": called}
}

func (m *machine) scaled(font dictionary, size float64) dictionary {
	m.spend(len(font))
	scaled := dictionary{}
	maps.Copy(scaled, font)
	scaled[sizeKey] = size
	return scaled
}

// A glyph is one letter in the font that is set. Its width is in the units of the program.
type glyph struct {
	characters string
	known      bool
	width      float64
}

func (m *machine) fontName() string {
	called, _ := m.font["FontName"].(name)
	return string(called)
}

func (m *machine) glyphNamed(called name) (g glyph) {
	g.characters, g.known = drawing.Glyph(string(called))
	g.width = drawing.UsualWidth(m.fontName(), g.characters)
	// The procedure that draws a glyph starts with its width.
	outlines, _ := m.font["CharStrings"].(dictionary)
	matrix, _ := m.font["FontMatrix"].(array)
	if body, _ := outlines[called].(procedure); len(body) > 0 && len(matrix) > 0 {
		if inner, isNested := body[0].(procedure); isNested && len(inner) > 0 {
			body = inner
		}
		g.width = as[float64](m, body[0]) * as[float64](m, matrix[0])
	}
	g.width *= as[float64](m, m.font[sizeKey])
	return g
}

func (m *machine) glyphsOf(codes text) (glyphs []glyph) {
	m.spend(4 * len(codes))
	encoding, _ := m.font["Encoding"].(array)
	for _, code := range []byte(codes) {
		if int(code) < len(encoding) {
			glyphs = append(glyphs, m.glyphNamed(as[name](m, encoding[code])))
			continue
		}
		characters := string(rune(code))
		if m.fontName() == "Symbol" {
			characters = drawing.SymbolCharacter(int(code))
		}
		glyphs = append(glyphs, glyph{characters, characters >= " ", drawing.UsualWidth(m.fontName(), characters) * as[float64](m, m.font[sizeKey])})
	}
	return glyphs
}

func (m *machine) show(glyphs ...glyph) {
	size, at := as[float64](m, m.font[sizeKey]), m.path.Last()
	t := drawing.Text{
		Size: m.matrix.Vector(0, size).Length(), Along: m.matrix.Vector(1, 0).Unit(), Font: m.fontName(), Paint: m.colour, Clip: m.clip, After: len(m.page.Marks),
	}
	for _, g := range glyphs {
		end := at.Plus(m.matrix.Vector(g.width, 0))
		t.Letters, t.Unreadable, at = append(t.Letters, drawing.Letter{Text: g.characters, At: at, End: end}), t.Unreadable || !g.known, end
	}
	if m.path.Add('M', at); len(t.Letters) > 0 && t.Size > 0 {
		m.page.Texts = append(m.page.Texts, t)
	}
}
