package normal

import (
	"bufio"
	"bytes"
	"crypto/sha256"
	"errors"
	"hash"
	"io"
	"slices"

	"github.com/recheck/recheck/internal/files/spool"
	"github.com/recheck/recheck/internal/files/tree"
	"github.com/recheck/recheck/internal/format"
	"github.com/recheck/recheck/internal/format/table"
	"github.com/recheck/recheck/internal/text/charset"
)

const blockSize = 64 << 10

// readBytes reads a member that no rule applies to.
func (r *reader) readBytes() (err error) {
	if r.Loaded != nil && r.Compression == tree.Uncompressed && !r.Format.AnyLineEnd {
		if !r.CheckOnly {
			r.result.Sum, r.result.Summed = sha256.Sum256(r.Loaded), true
		}
		return nil
	}
	r.view, err = r.open(payloadLayer)
	if err != nil {
		return err
	}
	if r.CheckOnly {
		_, err = io.Copy(io.Discard, r.view)
		return err
	}
	h := sha256.New()
	r.block = slices.Grow(r.block[:0], blockSize)
	if r.Format.AnyLineEnd {
		err = copyAsLF(h, r.view, r.block[:blockSize])
	} else {
		_, err = io.CopyBuffer(h, r.view, r.block[:blockSize])
	}
	r.result.Sum, r.result.Summed = [32]byte(h.Sum(nil)), true
	return err
}

// copyAsLF copies with LF in place of CRLF.
func copyAsLF(dst hash.Hash, source io.Reader, block []byte) error {
	for held := 0; ; {
		n, err := source.Read(block[held:])
		text := block[:held+n]
		held = 0
		if err == nil && bytes.HasSuffix(text, []byte("\r")) {
			text, held = text[:len(text)-1], 1
		}
		dst.Write(bytes.ReplaceAll(text, []byte("\r\n"), []byte("\n")))
		block[0] = '\r'
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
	}
}

// A record is a line of text, or a row of CSV. It is valid until the next is read.
type record struct {
	line int
	// text is the record as written, without its ending.
	text   []byte
	ending string
	// form is its normal form. Records' forms can follow each other and still be told apart.
	form []byte
	// fixed records keep their place even if the file is unordered.
	fixed    bool
	groupKey []byte
	// cells and cellForms are set for a row that is compared cell by cell.
	cells     []table.Cell
	cellForms [][]byte
	header    []string
	// units is set for Measure.
	units []unit
}

// records returns a function that reads the next record, and after the last gives io.EOF.
func (r *reader) records() (next func() (*record, error), err error) {
	if r.Format.Shape == format.Table {
		return r.rows()
	}
	r.view, err = r.open(payloadLayer)
	if err != nil {
		return nil, err
	}
	lines := &lineReader{reader: r, source: bufio.NewReaderSize(r.view, blockSize), unordered: r.unorderedRule() != nil}
	if r.findsNumbers {
		head, _ := lines.source.Peek(binaryHead) // the view repeats an error
		r.binary = isBinary(head)
	}
	if len(r.Rules) > 0 {
		head, _ := lines.source.Peek(len(charset.Mark)) // the view repeats an error
		lines.marked = string(head) == charset.Mark
	}
	return lines.next, nil
}

func (a *applier) unorderedRule() *Rule {
	if i := slices.IndexFunc(a.Rules, func(rule *Rule) bool { return rule.Unordered != nil }); i >= 0 {
		return a.Rules[i]
	}
	return nil
}

// frees reports whether any unordered rule lets a line move.
func (a *applier) frees(line []byte) bool {
	return slices.ContainsFunc(a.Rules, func(rule *Rule) bool { return rule.frees(line) })
}

// startRecord notes whether a record may move, and counts it for the rules that say so by a pattern.
func (a *applier) startRecord(rec *record, free bool) {
	rec.fixed, a.loose = !free, 0
	if !free {
		return
	}
	a.loose = 1
	for i, rule := range a.Rules {
		if rule.moving != nil && rule.frees(rec.text) {
			a.result.Tallies[i].Selected++
			a.result.Tallies[i].Masked++
		}
	}
}

func (r *reader) readText() error {
	next, err := r.records()
	if err != nil {
		return err
	}
	var b bag
	defer b.sorter.Close()
	h := sha256.New()
	r.block = r.block[:0]
	count, err := r.sortRecords(next, &b, true, func(form []byte) {
		r.block = append(r.block, form...)
		if len(r.block) >= blockSize {
			h.Write(r.block)
			r.block = r.block[:0]
		}
	})
	if err != nil {
		return err
	}
	sum, err := b.sum()
	h.Write(append(r.block, sum...))
	r.result.Sum, r.result.Summed = [32]byte(h.Sum(nil)), true
	r.keepRows(&b, "")
	for i, rule := range r.Rules {
		if rule.Unordered == nil {
			continue
		}
		if first := r.unorderedRule(); !sameGroups(first, rule) {
			return r.overlap(slices.Index(r.Rules, first), i)
		}
		if rule.moving == nil {
			r.result.Tallies[i].Selected, r.result.Tallies[i].Masked = count, count
		}
	}
	return err
}

// sortRecords puts the records whose order is free into a bag, and counts them.
// It hands the forms of all others to inOrder.
func (r *reader) sortRecords(next func() (*record, error), b *bag, grouped bool, inOrder func(form []byte)) (count int, err error) {
	unordered := r.unorderedRule() != nil
	defer func() { r.loose = 0 }()
	for {
		rec, err := next()
		if errors.Is(err, io.EOF) {
			return count, nil
		}
		if err != nil {
			return 0, err
		}
		if !unordered || rec.fixed {
			inOrder(rec.form)
			continue
		}
		if !grouped {
			rec.groupKey = nil
		}
		r.trace(&r.result.Traces.Varied, rec.form)
		if err := b.add(spool.Entry{Sum: sha256.Sum256(rec.form), Index: int64(rec.line)}, rec.groupKey, r.tokens); err != nil {
			return 0, err
		}
		r.tokens, count = r.tokens[:0], count+1
	}
}

// maskLine applies the rules that are not for a column, and leaves their masks in r.masks.
func (a *applier) maskLine(text []byte, comma bool) error {
	a.clearMasks()
	for i, rule := range a.Rules {
		if rule.Unordered == nil && !rule.hasColumn() && !rule.IsEvery() {
			if err := a.apply(i, Value{Text: text, Comma: comma}); err != nil {
				return err
			}
		}
	}
	return a.settleMasks(text)
}

type lineReader struct {
	*reader
	source    *bufio.Reader
	unordered bool
	long      []byte
	record    record
	// unended is set when the last line of an unordered file had no ending.
	unended bool
	// marked is set while a byte-order mark is ahead. It is a record of its own,
	// so that it neither hides the first line from a pattern nor moves with it.
	marked bool
}

func (l *lineReader) next() (*record, error) {
	rec := &l.record
	if l.marked {
		const noLinesEnding = 3
		text := []byte(charset.Mark)
		l.marked = false
		_, err := l.source.Discard(len(text))
		return &record{text: text, form: append(appendMasked(nil, text, nil), noLinesEnding), fixed: true}, err
	}
	if l.unended {
		l.unended, *rec = false, record{line: rec.line, form: []byte("no final line ending"), fixed: true}
		return rec, nil
	}
	if rec.ending != "" || rec.line == 0 || len(l.Rules) > 0 || l.measuring {
		l.line++
	}
	text, err := l.readLine()
	if err != nil {
		return nil, err
	}
	l.wide = l.wide || l.line == 1 && !charset.IsPlain(text)
	before := rec.ending
	rec.line, rec.text, rec.ending = l.line, text, ""
	for _, ending := range [...]string{"\r\n", "\n"} {
		if body, ok := bytes.CutSuffix(text, []byte(ending)); ok {
			rec.text, rec.ending = body, ending
			break
		}
	}
	ending := len(rec.ending)
	if l.unordered {
		// Whichever line comes last lacks the ending, so that is a trait of the file.
		l.startRecord(rec, l.frees(rec.text))
		l.unended = ending == 0
		if l.unended {
			ending = max(1, len(before))
		}
	}
	if l.Format.AnyLineEnd {
		ending = min(1, ending)
	}
	if err := l.maskLine(rec.text, false); err != nil {
		return nil, err
	}
	if l.findsNumbers && !l.binary && !isBinary(rec.text) {
		l.maskNumbers(Value{Text: rec.text})
	}
	rec.form = append(appendMasked(rec.form[:0], rec.text, l.masks), byte(ending))
	rec.units = rec.units[:0]
	if l.measuring && len(rec.text) > 0 {
		rec.addUnit(rec.text, l.masks)
	}
	return rec, nil
}

// readLine returns a line with its ending. Where no rule applies, lines are read
// only to explain a difference, and a long one comes in pieces.
func (l *lineReader) readLine() ([]byte, error) {
	l.long = l.long[:0]
	for {
		piece, err := l.source.ReadSlice('\n')
		full := err == bufio.ErrBufferFull //nolint:errorlint // bufio returns it bare
		if !full && err != nil && (!errors.Is(err, io.EOF) || len(piece)+len(l.long) == 0) {
			return nil, err
		}
		if full && len(l.Rules) == 0 && !l.measuring {
			// Its last byte may be the CR of a CRLF.
			return piece[:len(piece)-1], l.source.UnreadByte()
		}
		if full || len(l.long) > 0 {
			l.long = append(l.long, piece...)
			piece = l.long
		}
		if len(piece) > l.Line && (len(l.Rules) > 0 || l.measuring) && len(bytes.TrimSuffix(bytes.TrimSuffix(piece, []byte("\n")), []byte("\r"))) > l.Line {
			return nil, ErrLine
		}
		if !full {
			return piece, nil
		}
	}
}
