package normal

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"errors"
	"io"
	"slices"

	"github.com/recheck/recheck/internal/format/table"
	"github.com/recheck/recheck/internal/rule/numeral"
	"github.com/recheck/recheck/internal/text/plural"
	"github.com/recheck/recheck/policy"
)

type rowReader struct {
	*reader
	table *table.Reader
	by    []string
	// rulesAt lists the rules of each column of the header, as indices into the plan.
	rulesAt   [][]int
	lineMasks []mask
	lineFixed []numeral.Span
	ends      []int
	// headerless is set if no rule names a column, and every applies: the first row may be data.
	headerless bool
	// names is the header, if it does name the columns.
	names  []string
	record record
	// groupsThousands is set for a row whose points may not be decimal points. Its cells that have them are text.
	groupsThousands bool
	// asText is set for a row that is compared as it is written. columnMasks
	// then holds the masks of its columns, by their offsets in the row.
	asText      bool
	columnMasks []mask
}

// How a row is written in the normal form.
const (
	rowAsText = iota
	rowAsCells
	// rowGoesOn is rowAsCells for a part of a wide row, but for its last.
	rowGoesOn
)

// WidestPiece is how many cells of a row are held at a time, where no rule needs the row whole.
const WidestPiece = 1 << 14

func (r *reader) rows() (next func() (*record, error), err error) {
	r.view, err = r.open(formatLayer)
	if err != nil {
		return nil, err
	}
	t := &rowReader{reader: r}
	var columns []string
	for _, rule := range r.Rules {
		if rule.hasColumn() {
			columns = append(columns, rule.At)
		}
	}
	if rule := r.unorderedRule(); rule != nil {
		t.by = rule.Unordered.By
	}
	t.table = table.NewReader(r.view, append(columns, t.by...), r.Line)
	t.headerless = r.every != none && len(columns)+len(t.by) == 0
	if t.headerless {
		t.table = table.NewHeaderless(r.view, r.Line)
	}
	if len(r.Rules) == 0 || r.onlyEvery() {
		t.table.Piece = WidestPiece
	}
	return t.next, nil
}

func (t *rowReader) next() (*record, error) {
	row, err := t.table.Next()
	if errors.Is(err, table.ErrLong) {
		return nil, ErrLine
	}
	if errors.Is(err, io.EOF) && t.table.Header == nil {
		t.checkHeader()
	}
	if err != nil {
		return nil, err
	}
	t.top.See(row, t.table.Header)
	rec := &t.record
	*rec = record{line: row.Line, text: row.Raw, form: rec.form[:0], cellForms: rec.cellForms[:0], units: rec.units[:0]}
	t.line = row.Line
	t.groupsThousands = row.First > 0 && t.groupsThousands || t.findsNumbers && t.table.Delimiter == ';' && table.GroupsThousands(row.Raw)
	t.startRecord(rec, row.Part == table.Body && t.frees(row.Raw))
	if err := t.maskLines(row); err != nil {
		return nil, err
	}
	t.asText, t.columnMasks = row.Part == table.Preamble || !t.masksFitCells(row), t.columnMasks[:0]
	if row.Part == table.Header {
		t.checkHeader()
		if !t.headerless || table.NamesColumns(t.table.Header) {
			t.names = t.table.Header
		}
	}
	if row.Part == table.Body {
		t.prepareRow(row)
	}
	if err := t.writeCells(row); err != nil {
		return nil, err
	}
	if t.asText {
		return rec, t.writeAsText(row)
	}
	return rec, nil
}

func (t *rowReader) writeAsText(row *table.Row) error {
	masks, err := t.joinMasks(t.columnMasks, t.lineMasks)
	if err != nil {
		return err
	}
	t.masks, t.fixed = append(t.masks[:0], masks...), append(t.fixed[:0], t.lineFixed...)
	t.maskNumbers(Value{Text: row.Raw})
	rec := &t.record
	rec.form, rec.cells = appendMasked(append(rec.form[:0], rowAsText, t.table.Delimiter), row.Raw, t.masks), nil
	if t.measuring {
		rec.addUnit(row.Raw, t.masks).label = row.Part != table.Body
	}
	return nil
}

// maskLines applies the rules for lines to each line of a row.
func (t *rowReader) maskLines(row *table.Row) error {
	t.lineMasks, t.lineFixed = t.lineMasks[:0], t.lineFixed[:0]
	for offset := 0; offset <= len(row.Raw); {
		line, _, _ := bytes.Cut(row.Raw[offset:], []byte("\n"))
		if err := t.maskLine(bytes.TrimSuffix(line, []byte("\r")), t.table.Delimiter == ';'); err != nil {
			return err
		}
		for _, m := range t.masks {
			m.start, m.end = m.start+offset, m.end+offset
			t.lineMasks = append(t.lineMasks, m)
		}
		shiftSpans(t.fixed, offset)
		t.lineFixed = append(t.lineFixed, t.fixed...)
		offset += len(line) + 1
	}
	return nil
}

func inCell(m mask, cell table.Cell) bool {
	return m.start >= cell.Start && m.end <= cell.End && len(cell.Text) == cell.End-cell.Start
}

// masksFitCells reports whether each mask of the line lies in the text of one
// cell. If not, the row is compared as a line of text.
func (t *rowReader) masksFitCells(row *table.Row) bool {
	return !slices.ContainsFunc(t.lineMasks, func(m mask) bool {
		at, _ := slices.BinarySearchFunc(row.Cells, m.start, func(cell table.Cell, start int) int { return cell.End - start })
		return at == len(row.Cells) || !inCell(m, row.Cells[at])
	})
}

func (t *rowReader) checkHeader() {
	header := t.table.Header
	t.rulesAt = make([][]int, len(header))
	for i, rule := range t.Rules {
		var names []string
		if rule.hasColumn() {
			names = []string{rule.At}
		} else if rule.Unordered != nil {
			names = rule.Unordered.By
		}
		for _, name := range names {
			switch at := slices.Index(header, name); {
			case at < 0 && rule.hasColumn(): // found at the end, as a place that selects nothing
			case at < 0:
				t.fault(i, Place, "has no column %q to group by", name)
			case slices.Contains(header[at+1:], name):
				t.fault(i, Place, "has two columns named %q", name)
			case rule.hasColumn():
				t.rulesAt[at] = append(t.rulesAt[at], i)
			}
		}
	}
}

// prepareRow notes the cells that group the row, and those that a link's target may name.
func (t *rowReader) prepareRow(row *table.Row) {
	cellOf := func(name string) []byte {
		if at := slices.Index(t.table.Header, name); at >= 0 && at < len(row.Cells) {
			return row.Cells[at].Text
		}
		return nil
	}
	for _, name := range t.by {
		t.record.groupKey = appendSized(t.record.groupKey, cellOf(name))
	}
	t.scopes = t.scopes[:0]
	for _, rule := range t.Rules {
		for _, name := range rule.fields {
			if text := cellOf(name); text != nil {
				t.scopes = append(t.scopes, map[string]*string{name: new(string(text))})
			}
		}
	}
}

func (t *rowReader) writeCells(row *table.Row) error {
	rec := &t.record
	defer func() { t.column = "" }()
	kind := byte(rowAsCells)
	if row.More {
		kind = rowGoesOn
	}
	rec.form = binary.AppendUvarint(append(rec.form, kind), uint64(len(row.Cells)))
	t.ends = append(t.ends[:0], len(rec.form))
	for at := range max(len(row.Cells), len(t.rulesAt)) {
		t.clearMasks()
		if row.Part == table.Body && at < len(t.rulesAt) && len(t.rulesAt[at]) > 0 {
			if err := t.applyColumn(row, at); err != nil {
				return err
			}
		}
		if at >= len(row.Cells) {
			continue
		}
		if t.asText {
			t.keepColumnMasks(row.Cells[at])
			continue
		}
		if err := t.addLineMasks(row.Cells[at]); err != nil {
			return err
		}
		t.maskCellNumbers(row, at)
		rec.form = appendMasked(rec.form, row.Cells[at].Text, t.masks)
		t.ends = append(t.ends, len(rec.form))
	}
	rec.cells, rec.header = row.Cells, t.names[min(row.First, len(t.names)):]
	for at := 0; t.quiet && !t.measuring && !t.asText && at < len(row.Cells); at++ {
		rec.cellForms = append(rec.cellForms, rec.form[t.ends[at]:t.ends[at+1]])
	}
	return nil
}

func (t *rowReader) maskCellNumbers(row *table.Row, at int) {
	cell := row.Cells[at]
	for _, s := range t.lineFixed {
		switch {
		case s.End <= cell.Start || s.Start >= cell.End:
		case len(cell.Text) == cell.End-cell.Start:
			t.fix(s.Start-cell.Start, s.End-cell.Start)
		default: // Doubled quotes move its offsets.
			t.fix(0, len(cell.Text))
		}
	}
	if !t.groupsThousands || !table.HasThousands(cell.Text) {
		t.maskNumbers(Value{Text: cell.Text, Comma: t.table.Delimiter == ';'})
	}
	if !t.measuring {
		return
	}
	u := t.record.addUnit(cell.Text, t.masks)
	at += row.First
	u.cell, u.label = at+1, row.Part != table.Body
	if row.Part == table.Body && at < len(t.names) {
		u.column = t.names[at]
	}
}

func (t *rowReader) applyColumn(row *table.Row, at int) error {
	t.column = t.table.Header[at]
	var text []byte
	if at < len(row.Cells) {
		text = row.Cells[at].Text
	}
	for _, i := range t.rulesAt[at] {
		switch {
		case len(text) == 0 && t.Rules[i].Place.Optional:
		case at >= len(row.Cells):
			t.fault(i, Place, "is missing: the row has only %s", plural.Count(len(row.Cells), "cell"))
		default:
			if err := t.apply(i, Value{Text: text, Comma: t.table.Delimiter == ';'}); err != nil {
				return err
			}
		}
	}
	return t.settleMasks(text)
}

// keepColumnMasks moves a cell's masks to where the row has it, with its quotes doubled.
func (t *rowReader) keepColumnMasks(cell table.Cell) {
	passed, written := 0, cell.Start
	inRow := func(offset int) int {
		written += offset - passed
		if cell.Quoted {
			written += bytes.Count(cell.Text[passed:offset], []byte(`"`))
		}
		passed = offset
		return written
	}
	for _, m := range t.masks {
		t.columnMasks = append(t.columnMasks, mask{inRow(m.start), inRow(m.end), m.label, m.rule, false})
	}
	if len(t.fixed) > 0 {
		t.lineFixed = append(t.lineFixed, numeral.Span{Start: cell.Start, End: cell.End})
	}
}

// addLineMasks merges the masks of the line that lie in a cell with the cell's own.
func (t *rowReader) addLineMasks(cell table.Cell) (err error) {
	if len(t.lineMasks) == 0 {
		return nil
	}
	first, _ := slices.BinarySearchFunc(t.lineMasks, cell.Start, func(m mask, start int) int { return m.start - start })
	var inside []mask
	for _, m := range t.lineMasks[first:] {
		if m.start > cell.End {
			break
		}
		m.start, m.end = m.start-cell.Start, m.end-cell.Start
		inside = append(inside, m)
	}
	t.masks, err = t.joinMasks(t.masks, inside)
	return err
}

// joinMasks adds the settled masks of a line to those of columns, as settleMasks would.
func (t *rowReader) joinMasks(own, ofLine []mask) ([]mask, error) {
	if len(ofLine) == 0 {
		return own, nil
	}
	own = append(own, ofLine...)
	slices.SortStableFunc(own, func(a, b mask) int { return cmp.Or(a.start-b.start, a.end-b.end) })
	kept := own[:1]
	for _, m := range own[1:] {
		switch last := &kept[len(kept)-1]; {
		case m.start >= last.end && !m.whole && !last.whole:
			kept = append(kept, m)
		case !t.Rules[m.rule].varies(policy.Root) || !t.Rules[last.rule].varies(policy.Root):
			return nil, t.overlap(last.rule, m.rule)
		case m.start == last.start:
			*last = m
		}
	}
	return kept, nil
}
