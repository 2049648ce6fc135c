package pdf

import (
	"bytes"
	"encoding/hex"
	"errors"
	"io"
	"slices"
	"strconv"

	"github.com/recheck/recheck/internal/format"
	"github.com/recheck/recheck/internal/format/strictjson"
	"github.com/recheck/recheck/internal/text/lazyregexp"
)

// An operationWriter is the content of a page or form on its way into the view.
type operationWriter struct {
	*writer
	fontsByName dictionary
	font        *font
	saved       []*font
	// characters holds the JSON of the texts that were shown, each followed by a comma.
	characters []byte
}

// content writes the members "drawing", in which an operation is {"operator": [operands]}, and "characters".
func (w *writer) content(prefix string, data []byte, resources object) {
	d := &operationWriter{writer: w, fontsByName: w.dictionary(w.dictionary(resources)["Font"])}
	w.view = append(w.view, `"`+prefix+`drawing":[`...)
	if !d.operations(data) {
		w.quote(format.Digest(data))
	}
	w.end(']')
	w.view = append(append(w.view, `,"`+prefix+`characters":[`...), d.characters...)
	w.end(']')
	w.view = append(w.view, ',')
}

var inlineImageEnd = lazyregexp.New(`\sEI\s`)

// operations reports whether it wrote all that the content holds.
func (d *operationWriter) operations(data []byte) (whole bool) {
	whole = true
	var operands array
	for l := (&lexer{data: data}); d.err == nil; d.fail(d.ctx.Err()) {
		o, err := l.next()
		if errors.Is(err, format.ErrTooLarge) {
			d.fail(err)
		}
		if err != nil {
			return whole && errors.Is(err, io.EOF) && len(operands) == 0
		}
		operator, isOperator := o.(keyword)
		if !isOperator {
			operands = append(operands, o)
			continue
		}
		d.operation(operator, operands)
		operands, l.held = operands[:0], 0
		// Where the data of an inline picture ends can only be guessed, so the content's bytes are compared too.
		if operator == "ID" {
			end := inlineImageEnd().FindIndex(data[l.at:])
			if end == nil {
				return false
			}
			whole, l.at = false, l.at+end[1]
		}
	}
	return false
}

func (d *operationWriter) operation(operator keyword, operands array) {
	switch {
	case operator == "q":
		d.saved = append(d.saved, d.font)
	case operator == "Q" && len(d.saved) > 0:
		d.font, d.saved = d.saved[len(d.saved)-1], d.saved[:len(d.saved)-1]
	case operator == "Tf" && len(operands) > 0:
		d.font = d.fontOf(d.fontsByName[d.name(operands[0])])
	}
	// A coordinate is no count, even where it is whole. So it gets a point, and a tolerance applies to it.
	whole := ".0"
	if operator == "J" || operator == "j" || operator == "Tr" {
		whole = ""
	}
	d.view = append(d.view, '{')
	d.quote(latin1(operator))
	d.view = append(d.view, ":["...)
	for i, operand := range operands {
		if n, isNumber := operand.(number); isNumber {
			d.view = n.appendTo(d.view, whole)
		} else if i == len(operands)-1 && slices.Contains([]keyword{"Tj", "TJ", "'", `"`}, operator) {
			d.show(d.list(operand))
		} else {
			d.object(operand)
		}
		d.view = append(d.view, ',')
	}
	d.end(']')
	d.view = append(d.view, "},"...)
}

// show adds a text to the characters. The operation keeps what those do not tell: the gaps between
// its pieces, and of each piece its length or, if its font has codes of its own, those codes.
func (d *operationWriter) show(pieces array) {
	const wordGap = -200 // in thousandths of the font's size
	var shown []byte
	d.view = append(d.view, '[')
	for _, piece := range pieces {
		d.checkRoom(len(d.characters) + len(shown))
		if d.err != nil {
			break
		}
		switch piece := piece.(type) {
		case text:
			read := d.font.read(piece)
			shown = append(shown, read...)
			if read == latin1(piece) {
				d.view = strconv.AppendInt(d.view, int64(len(piece)), 10)
			} else {
				d.quote("@codes x" + hex.EncodeToString([]byte(piece)))
			}
		case number:
			d.view = piece.appendTo(d.view, ".0")
			if gap, _ := strconv.ParseFloat(string(piece), 64); gap < wordGap {
				shown = append(shown, ' ')
			}
		default:
			d.object(array{piece})
		}
		d.view = append(d.view, ',')
	}
	d.end(']')
	d.characters = append(strictjson.AppendQuoted(d.characters, bytes.ToValidUTF8(shown, nil)), ',')
}
