package normal

import (
	"cmp"
	"errors"
	"fmt"
	"hash/maphash"
	"io"
	"slices"
	"strings"

	"github.com/recheck/recheck/internal/format"
	"github.com/recheck/recheck/internal/format/strictjson"
	"github.com/recheck/recheck/internal/text/charset"
	"github.com/recheck/recheck/internal/text/plural"
)

const (
	// After a difference, the sides must fall back into step within so many lines and bytes.
	lookAhead      = 500
	lookAheadBytes = 2 << 20
	// cellCost is what each cell counts for besides its text, so that very wide rows end the look ahead sooner.
	cellCost = 4
	// shownLines is how many lines of each side a hunk shows.
	shownLines = 6
)

const oneMarked = "only one side starts with a byte-order mark"

var errBinary = errors.New("the member is not text")

// A line is a record that is kept for a while.
type line struct {
	number       int
	text, ending string
	sum          uint64
	cells        []string
	cellSums     []uint64
	header       []string
	units        []unit
}

func keep(rec *record) line {
	l := line{number: rec.line, text: string(rec.text), ending: rec.ending, header: rec.header}
	if len(rec.units) > 0 {
		l.units, l.sum = keepUnits(rec.units)
		return l
	}
	l.sum = maphash.Bytes(seed, rec.form)
	for at := range rec.cells {
		l.cells = append(l.cells, string(rec.cells[at].Text))
		l.cellSums = append(l.cellSums, maphash.Bytes(seed, rec.cellForms[at]))
	}
	return l
}

// A lineQueue reads one side's records, and can look ahead.
type lineQueue struct {
	next  func() (*record, error)
	lines []line
	ended bool
}

func (q *lineQueue) fill(n int) error {
	for size := 0; len(q.lines) < n && size < lookAheadBytes && !q.ended; {
		rec, err := q.next()
		q.ended = errors.Is(err, io.EOF)
		if err == nil {
			q.lines, size = append(q.lines, keep(rec)), size+len(rec.text)+cellCost*(len(rec.cells)+len(rec.units))
		} else if !q.ended {
			return err
		}
	}
	return nil
}

func (d *differ) explainText() error {
	if rule := d.sides[reference].unorderedRule(); rule != nil {
		if err := d.unorderedLines(rule); err != nil {
			return err
		}
		d.restart()
	}
	err := d.linesInOrder()
	if errors.Is(err, errBinary) {
		d.found = nil
		d.restart()
		return d.firstByte()
	}
	return err
}

// orderedRecords reads the records that keep their place. Their forms leave out
// which ending a line has, so that one finding can stand for all of those.
func (r *reader) orderedRecords() (func() (*record, error), error) {
	next, err := r.records()
	unordered := r.unorderedRule() != nil
	return func() (*record, error) {
		rec, err := next()
		for err == nil && unordered && !rec.fixed {
			rec, err = next()
		}
		if err != nil || r.Format.Shape == format.Table || unordered {
			return rec, err
		}
		if !r.Format.AnyLineEnd && (len(r.Rules) == 0 || r.onlyEvery()) && isBinary(rec.text) {
			return nil, errBinary
		}
		rec.form = rec.form[:len(rec.form)-1]
		return rec, nil
	}, err
}

func (d *differ) linesInOrder() error {
	var queues [2]lineQueue
	err := d.both(func(side int, r *valueReader) (err error) {
		queues[side].next, err = r.orderedRecords()
		return err
	})
	a, b := &queues[reference], &queues[candidate]
	var context []string
	named := map[string]bool{}
	for err == nil {
		err = errors.Join(a.fill(1), b.fill(1))
		if err != nil || len(a.lines)+len(b.lines) == 0 {
			break
		}
		if len(a.lines) > 0 && len(b.lines) > 0 && a.lines[0].sum == b.lines[0].sum {
			err = d.endings(a.lines[0], b.lines[0], named)
			context = append(context[:0], " "+Shorten(a.lines[0].text, 0))
			a.lines, b.lines = a.lines[1:], b.lines[1:]
			continue
		}
		err = errors.Join(a.fill(lookAhead), b.fill(lookAhead))
		if err == nil {
			i, j := backInStep(a.lines, b.lines)
			err = d.hunk(a.lines[:i], b.lines[:j], context)
			a.lines, b.lines, context = a.lines[i:], b.lines[j:], context[:0]
		}
	}
	return err
}

var endingNames = map[string]string{"\n": "LF", "\r\n": "CRLF", "": "no line ending"}

// endings names each sort of difference in line endings once.
func (d *differ) endings(a, b line, named map[string]bool) error {
	bothEnd := a.ending != "" && b.ending != ""
	if a.ending == b.ending || bothEnd && d.jobs[reference].Format.AnyLineEnd || named[a.ending+"/"+b.ending] {
		return nil
	}
	named[a.ending+"/"+b.ending] = true
	values := [2]string{endingNames[a.ending], endingNames[b.ending]}
	message := fmt.Sprintf("the line endings differ: the reference has %s, the candidate %s", values[reference], values[candidate])
	if bothEnd {
		message += "; to make them equal, give the file the format \"bytes+eol\""
	}
	return d.add(Difference{Position: Position{Line: a.number}, Message: message, Values: values})
}

// backInStep returns the fewest lines to drop from each side for the next to be equal.
func backInStep(a, b []line) (i, j int) {
	first := map[uint64]int{}
	for at, l := range slices.Backward(b) {
		first[l.sum] = at
	}
	i, j = len(a), len(b)
	for at, l := range a {
		// Where lines repeat, one that was replaced is the likelier story.
		if at > 0 && at < len(b) && l.sum == b[at].sum && at <= max(i, j) {
			return at, at
		}
		if other, ok := first[l.sum]; ok && at+other < i+j {
			i, j = at, other
		}
	}
	return i, j
}

func (d *differ) hunk(removed, added []line, context []string) error {
	for side, lines := range [2]*[]line{&removed, &added} {
		if len(*lines) > 0 && (*lines)[0].number == 0 { // the record of a byte-order mark
			found := Difference{Position: Position{Line: 1}, Message: oneMarked}
			found.Values[side], *lines = "U+FEFF", (*lines)[1:]
			if err := d.add(found); err != nil {
				return err
			}
		}
	}
	if len(removed) == len(added) {
		for i := range removed {
			if err := d.changedLine(removed[i], added[i], context); err != nil {
				return err
			}
			context = nil
		}
		return nil
	}
	found := Difference{Diff: slices.Clone(context)}
	for side, lines := range [2][]line{removed, added} {
		for _, l := range lines[:min(len(lines), shownLines)] {
			found.Diff = append(found.Diff, "-+"[side:side+1]+Shorten(l.text, 0))
		}
		if len(lines) > 0 {
			found.Values[side] = shown(lines[0].text)
			found.Line = cmp.Or(found.Line, lines[0].number)
		}
	}
	count := func(lines []line) string {
		if len(lines) == lookAhead {
			return fmt.Sprintf("%d or more lines", lookAhead)
		}
		return plural.Count(len(lines), "line")
	}
	switch {
	case len(removed) == 0:
		found.Message = "the candidate adds " + count(added)
	case len(added) == 0:
		found.Message = "the candidate lacks " + count(removed)
	default:
		found.Message = fmt.Sprintf("the candidate has %s in place of %s", count(added), count(removed))
	}
	return d.add(found)
}

// shown tells an empty line or cell from one that is absent.
func shown(text string) string { return cmp.Or(text, `""`) }

func (d *differ) changedLine(a, b line, context []string) error {
	if a.sum == b.sum {
		return nil
	}
	before, after := shortenBoth(a.text, b.text)
	found := Difference{
		Position: Position{Line: a.number}, Message: "the line differs" + unseenCause(a.text, b.text),
		Values: [2]string{shown(a.text), shown(b.text)}, Diff: append(slices.Clone(context), "-"+before, "+"+after),
	}
	if strings.TrimPrefix(a.text, charset.Mark) == strings.TrimPrefix(b.text, charset.Mark) && a.text != b.text {
		found.Message = oneMarked
	}
	if len(a.cells) == 0 || len(a.cells) != len(b.cells) {
		return d.add(found)
	}
	for at := range a.cells {
		if a.cellSums[at] == b.cellSums[at] {
			continue
		}
		found.At = ""
		if at < len(a.header) {
			found.At = a.header[at]
		}
		found.Message = "the cell differs" + unseenCause(a.cells[at], b.cells[at])
		found.Values = [2]string{shown(a.cells[at]), shown(b.cells[at])}
		if err := d.add(found); err != nil {
			return err
		}
		found.Diff = nil
	}
	return nil
}

// diffStrings shows where two JSON strings of several lines part.
func diffStrings(written [2]string) (diff []string) {
	var lines [2][]string
	for side, text := range written {
		if !strings.HasPrefix(text, `"`) {
			return nil
		}
		lines[side] = strings.Split(string(strictjson.AppendText(nil, []byte(text))), "\n")
	}
	a, b := lines[reference], lines[candidate]
	if len(a) < 3 && len(b) < 3 {
		return nil
	}
	for len(a) > 0 && len(b) > 0 && a[len(a)-1] == b[len(b)-1] {
		a, b = a[:len(a)-1], b[:len(b)-1]
	}
	for len(a) > 0 && len(b) > 0 && a[0] == b[0] {
		diff, a, b = []string{" " + Shorten(a[0], 0)}, a[1:], b[1:]
	}
	for side, rest := range [2][]string{a, b} {
		for _, text := range rest[:min(len(rest), shownLines)] {
			diff = append(diff, "-+"[side:side+1]+Shorten(text, 0))
		}
	}
	return diff
}
