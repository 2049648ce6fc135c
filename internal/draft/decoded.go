package draft

import (
	"bufio"
	"errors"
	"io"
	"slices"

	"github.com/recheck/recheck/internal/format"
	"github.com/recheck/recheck/internal/format/all"
	"github.com/recheck/recheck/internal/format/strictjson"
)

// sampleNumbers is how much of each array of binary numbers rules are drafted from.
const sampleNumbers = 1000

// isDecoded reports whether a format's view is other than the file's own text, as for an image or a database.
func isDecoded(f *format.Format) bool { return f.Shape == format.Values && !f.Native }

// decodedFormats lists the formats that might show a difference to be none, or reach the
// value that differs. A file's name outranks its first bytes, since a workbook also looks like a zip.
func (m *member) decodedFormats() (formats []*format.Format) {
	if m.chosen != nil && isDecoded(m.chosen) {
		return []*format.Format{m.chosen}
	} else if m.chosen != nil || m.samePayload {
		return nil
	}
	for _, f := range all.List() {
		if isDecoded(f) && f.HasSuffix(m.payloadName()) {
			formats = append(formats, f)
		}
	}
	for _, f := range all.List() {
		if isDecoded(f) && m.defaultFormat().Shape == format.Text && f.Magic != nil && f.Magic(m.head) && !slices.Contains(formats, f) {
			formats = append(formats, f)
		}
	}
	return formats
}

// loadDecoded gives the member the first of its decodedFormats that can judge every run, and reports whether there was one.
// The values are nil if some run is damaged, which the comparison then reports.
func (c *corpus) loadDecoded(m *member) (values []*node, ok bool, err error) {
	for _, f := range m.decodedFormats() {
		values, accepted, err := m.loadAs(func(r *bufio.Reader) (*node, error) { return readValues(m.ctx, r, f, m.limits.Bytes) })
		switch {
		case m.ctx.Err() != nil:
			return nil, false, m.ctx.Err()
		case errors.Is(err, errTooLarge):
			m.format = f
			return nil, true, err
		case err != nil:
			c.note(Review, m.name, "not compared as "+f.Name+": "+err.Error())
		case accepted == len(m.copies):
			m.format, m.view = f, asJSON
			return values, true, nil
		case accepted > 0:
			m.format = f
			return nil, true, nil
		}
	}
	return nil, false, nil
}

// A sampledView gives a view's text with only the start of each array of binary numbers, which spares it the spelling of the rest.
// One more element, a string, marks where an array was cut.
type sampledView struct {
	view  format.BlockView
	text  []byte
	taken int
}

const cutMark = "\x00cut"

func (s *sampledView) Read(p []byte) (int, error) {
	for len(s.text) == 0 {
		piece, err := s.view.Next()
		if err != nil {
			return 0, err
		}
		switch piece.Kind {
		case format.JSON:
			s.text = piece.Text
		case format.BeginNumbers:
			s.text, s.taken = []byte("["), 0
		case format.Numbers:
			s.text = s.spell(piece.Block)
		case format.EndNumbers:
			s.text = []byte("]")
		}
	}
	n := copy(p, s.text)
	s.text = s.text[n:]
	return n, nil
}

func (s *sampledView) spell(block format.Block) (text []byte) {
	for i := 0; i < block.Len() && s.taken <= sampleNumbers; i++ {
		if s.taken > 0 {
			text = append(text, ',')
		}
		if s.taken < sampleNumbers {
			text = block.AppendElement(text, i, true)
		} else {
			text = strictjson.AppendQuoted(text, []byte(cutMark))
		}
		s.taken++
	}
	return text
}

func sampled(view io.Reader) io.Reader {
	if blocks, ok := view.(format.BlockView); ok {
		return &sampledView{view: blocks}
	}
	return view
}
