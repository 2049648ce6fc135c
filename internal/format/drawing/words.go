package drawing

import (
	"math"
	"strings"
)

// A Word is letters with no space between them, in one size and on one baseline.
type Word struct {
	Text string
	// At and End are where it starts and ends, on its baseline.
	At, End Point
	Size    float64
	Along   Point
	Font    string
	// Unreadable says that the file does not tell which characters some of its letters are.
	Unreadable bool
}

// spaceWidth is the least gap between words, as a share of their size. Kerning stays below it.
const spaceWidth = 0.15

// Words returns the words of a page in the order of painting, which typesetters make that of reading. A superscript is a word of its own.
func (p *Page) Words() (words []Word) {
	open := false
	for _, t := range p.Texts {
		for _, letter := range t.Letters {
			if strings.TrimSpace(letter.Text) == "" {
				open = false
				continue
			}
			if !open || !words[len(words)-1].goesOn(&t, letter) {
				words = append(words, Word{At: letter.At, Size: t.Size, Along: t.Along, Font: t.Font})
			}
			w := &words[len(words)-1]
			w.Text, w.End, w.Unreadable, open = w.Text+letter.Text, letter.End, w.Unreadable || t.Unreadable, true
		}
	}
	return words
}

func (w *Word) goesOn(t *Text, letter Letter) bool {
	const longest = 1000
	gap := letter.At.Minus(w.End).Along(w.Along).Times(1 / w.Size)
	return gap.X < spaceWidth && gap.X > -0.9 && math.Abs(gap.Y) < 0.1 &&
		math.Abs(t.Size/w.Size-1) < 0.1 && t.Along.Minus(w.Along).Length() < 0.01 && len(w.Text) < longest
}

// Lines returns the words of a page, line by line. A line ends where the next word leaves its baseline or goes back.
func (p *Page) Lines() (lines [][]Word) {
	words, start := p.Words(), 0
	for i, w := range words {
		if i+1 < len(words) {
			next := words[i+1]
			gap := next.At.Minus(w.End).Along(w.Along).Times(1 / max(w.Size, next.Size))
			if gap.X > -1 && math.Abs(gap.Y) < 0.6 && next.Along.Minus(w.Along).Length() < 0.01 {
				continue
			}
		}
		lines, start = append(lines, words[start:i+1:i+1]), i+1
	}
	return lines
}
