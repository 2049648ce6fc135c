package pdf

import (
	"bytes"
	"encoding/binary"
	"slices"
	"strings"
)

// A font says which characters a string's codes stand for. It only words the view, which keeps the codes too.
type font struct {
	codeSize   int
	characters map[int]string
}

func (w *writer) fontOf(o object) *font {
	r, isReference := o.(reference)
	if !isReference {
		return nil
	}
	if w.fonts[r] == nil {
		d, f := w.dictionary(r), &font{codeSize: 1, characters: map[int]string{}}
		if w.name(d["Subtype"]) == "Type0" {
			f.codeSize = 2
		}
		if s, ok := w.resolve(d["ToUnicode"]).(*stream); ok {
			table, _ := w.decode(s)
			f.learn(table)
		}
		w.fonts[r] = f
	}
	return w.fonts[r]
}

func codeOf(o object) (code int) {
	raw, _ := o.(text)
	for _, c := range []byte(raw[:min(len(raw), 2)]) {
		code = code<<8 | int(c)
	}
	return code
}

// learn reads a ToUnicode table, as far as it makes sense.
func (f *font) learn(table []byte) {
	const mostCodes = 1 << 17
	var operands array
	for l, room := (&lexer{data: table}), mostCodes; ; {
		o, err := l.next()
		if err != nil {
			return
		}
		operator, isOperator := o.(keyword)
		if !isOperator {
			operands = append(operands, o)
			continue
		}
		for ; operator == "endbfchar" && len(operands) >= 2; operands = operands[2:] {
			f.learnCode(codeOf(operands[0]), operands[1], 0)
		}
		for ; operator == "endbfrange" && len(operands) >= 3; operands = operands[3:] {
			first := codeOf(operands[0])
			for i := 0; first+i <= codeOf(operands[1]) && room > 0; i, room = i+1, room-1 {
				f.learnCode(first+i, operands[2], i)
			}
		}
		operands, l.held = nil, 0
	}
}

// learnCode takes the character that lies some steps into a range.
func (f *font) learnCode(code int, target object, steps int) {
	const longest = 32
	if list, ok := target.(array); ok && steps < len(list) {
		target, steps = list[steps], 0
	}
	raw, _ := target.(text)
	if runes := []rune(fromUTF16(string(raw[:min(len(raw), longest)]))); len(runes) > 0 {
		runes[len(runes)-1] += rune(steps)
		f.characters[code] = string(runes)
	}
}

func (f *font) read(codes text) string {
	// A code may stand for many characters, so a string far longer than any line keeps its codes.
	const longest = 1 << 16
	if f == nil || len(codes) > longest {
		return latin1(codes)
	}
	var read strings.Builder
	for chunk := range slices.Chunk([]byte(codes), f.codeSize) {
		code := codeOf(text(chunk))
		if characters, known := f.characters[code]; known {
			read.WriteString(characters)
		} else {
			read.WriteRune(rune(code))
		}
	}
	return read.String()
}

// subsetTagOf returns the six capitals and the plus sign that start the name of a part of a font, or "".
func subsetTagOf(font name) string {
	const length = 6
	if len(font) <= length || font[length] != '+' || strings.ContainsFunc(string(font[:length]), func(r rune) bool { return r < 'A' || r > 'Z' }) {
		return ""
	}
	return string(font[:length+1])
}

// withoutFontDates clears the two dates in a TrueType or OpenType font, and the checksums that change with them or with its name.
func withoutFontDates(program []byte) []byte {
	const directory, entrySize, headSize = 12, 16, 54
	if len(program) < directory || !slices.Contains([]string{"\x00\x01\x00\x00", "true", "OTTO"}, string(program[:4])) {
		return program
	}
	program = bytes.Clone(program)
	entries := program[directory:]
	for range min(int(binary.BigEndian.Uint16(program[4:])), len(entries)/entrySize) {
		clear(entries[4:8])
		if offset := uint64(binary.BigEndian.Uint32(entries[8:])); string(entries[:4]) == "head" && offset+headSize <= uint64(len(program)) {
			clear(program[offset+8 : offset+12])
			clear(program[offset+20 : offset+36])
		}
		entries = entries[entrySize:]
	}
	return program
}
