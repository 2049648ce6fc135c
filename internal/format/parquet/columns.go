package parquet

import (
	"errors"
	"io"

	spec "github.com/parquet-go/parquet-go/format"

	"github.com/recheck/recheck/internal/format"
	"github.com/recheck/recheck/internal/format/typed"
)

// holdsNumbers reports whether a column has one plain number, or null, in each row.
func (f *field) holdsNumbers() bool { return f.number.Kind != 0 && f.repeated == 0 }

// writeColumn writes a column's rows, from all the row groups.
func (t *table) writeColumn(w *typed.Writer, column *field, room *pageRoom) error {
	if column.holdsNumbers() {
		return t.writeNumbers(w, column, room)
	}
	a := assembler{w: w, first: column.leaves[0].index, cursors: make([]cursor, len(column.leaves))}
	rooms := make([]pageRoom, len(column.leaves)-1)
	defer func() {
		for i := range rooms {
			rooms[i].close()
		}
	}()
	w.Begin('[')
	for group := range t.footer.RowGroups {
		a.cursors[0] = cursor{chunk: t.chunk(group, column.leaves[0], room)}
		for i, leaf := range column.leaves[1:] {
			a.cursors[i+1] = cursor{chunk: t.chunk(group, leaf, &rooms[i])}
		}
		if err := a.writeRows(column, t.footer.RowGroups[group].NumRows); err != nil {
			return err
		}
	}
	w.End(']')
	return nil
}

func (t *table) writeNumbers(w *typed.Writer, column *field, room *pageRoom) error {
	var spreader spreader
	w.BeginNumbers()
	for group := range t.footer.RowGroups {
		err := t.chunk(group, column, room).eachPage(func(p *page) error {
			if p.values.count == p.count {
				return w.Numbers(column.number, p.values.fixed)
			}
			return spreader.write(w, column, p)
		})
		if err != nil {
			return err
		}
	}
	w.EndNumbers()
	return nil
}

// A spreader writes a page that has nulls, whose values are stored without gaps.
type spreader struct {
	data  []byte
	nulls []bool
	room  format.Block
}

func (s *spreader) write(w *typed.Writer, column *field, p *page) error {
	values, width := p.values.fixed, column.width
	for levels := p.defined; len(levels) > 0; {
		n := min(len(levels), typed.BlockLength)
		s.data, s.nulls = typed.Resize(s.data, n*width), typed.Resize(s.nulls, n)
		clear(s.data)
		for i, level := range levels[:n] {
			s.nulls[i] = level < column.defined
			if !s.nulls[i] {
				values = values[copy(s.data[i*width:(i+1)*width], values):]
			}
		}
		block := column.number.Decode(&s.room, s.data)
		block.Nulls, levels = s.nulls, levels[n:]
		if err := w.Block(block); err != nil {
			return err
		}
	}
	return nil
}

// A cursor steps through a leaf's entries. Each is a value or a gap, with the levels that say where it belongs.
type cursor struct {
	chunk        *chunk
	page         *page
	entry, value int
}

// peek returns the levels of the next entry, or io.EOF.
func (c *cursor) peek() (repeated, defined uint8, err error) {
	for c.page == nil || c.entry == c.page.count {
		c.entry, c.value = 0, 0
		c.page, err = c.chunk.next()
		if err != nil {
			return 0, 0, err
		}
	}
	if len(c.page.repeated) > 0 {
		repeated = c.page.repeated[c.entry]
	}
	if len(c.page.defined) > 0 {
		defined = c.page.defined[c.entry]
	}
	return repeated, defined, nil
}

// An assembler puts a column's rows together from its leaves. It checks every level of every leaf,
// so that no entry can be passed over.
type assembler struct {
	w       *typed.Writer
	cursors []cursor
	// first is the index of the column's first leaf.
	first int
}

func (a *assembler) cursor(leaf *field) *cursor { return &a.cursors[leaf.index-a.first] }

func misfit(f *field) error {
	return format.Syntaxf("the values of the Parquet field %q do not fit its rows", f.name)
}

func (a *assembler) writeRows(column *field, rows int64) error {
	for range rows {
		if err := a.writeField(column, 0); err != nil {
			return err
		}
	}
	for _, leaf := range column.leaves {
		if _, _, err := a.cursor(leaf).peek(); err == nil {
			return misfit(leaf)
		} else if !errors.Is(err, io.EOF) {
			return err
		}
	}
	return nil
}

// take moves past a leaf's next entry, which must have these levels.
func (a *assembler) take(leaf *field, wantRepeated, wantDefined uint8) error {
	c := a.cursor(leaf)
	repeated, defined, err := c.peek()
	if errors.Is(err, io.EOF) || err == nil && (repeated != wantRepeated || defined != wantDefined) {
		return misfit(leaf)
	}
	c.entry++
	return err
}

// takeGap moves past a field that is null or an empty list, and reports whether it was.
func (a *assembler) takeGap(f *field, repeated uint8) (bool, error) {
	if f.repetition == spec.Required {
		return false, nil
	}
	_, defined, err := a.cursor(f.leaves[0]).peek()
	if errors.Is(err, io.EOF) {
		err = misfit(f)
	}
	if err != nil || defined >= f.defined {
		return false, err
	}
	for _, leaf := range f.leaves {
		if err := a.take(leaf, repeated, f.defined-1); err != nil {
			return false, err
		}
	}
	return true, a.w.Err()
}

// writeField writes a field once. Its leaves' next entries have the repetition level given.
func (a *assembler) writeField(f *field, repeated uint8) error {
	if f.repetition == spec.Repeated {
		return a.writeList(f, nil, repeated)
	}
	gap, err := a.takeGap(f, repeated)
	if gap || err != nil {
		a.w.JSON("null")
		return err
	}
	return a.writeContent(f, repeated)
}

// writeList writes each repeat of a field, or only its one child, the element, if that is given.
func (a *assembler) writeList(items, element *field, repeated uint8) error {
	a.w.Begin('[')
	defer a.w.End(']')
	if gap, err := a.takeGap(items, repeated); gap || err != nil {
		return err
	}
	for {
		var err error
		if element != nil {
			err = a.writeField(element, repeated)
		} else {
			err = a.writeContent(items, repeated)
		}
		if err != nil {
			return err
		}
		repeated, _, err = a.cursor(items.leaves[0]).peek()
		if err != nil && !errors.Is(err, io.EOF) {
			return err
		}
		if repeated != items.repeated {
			return nil
		}
	}
}

// writeContent writes a field that is present.
func (a *assembler) writeContent(f *field, repeated uint8) error {
	if f.children == nil {
		if err := a.take(f, repeated, f.defined); err != nil {
			return err
		}
		c := a.cursor(f)
		f.write(a.w, c.page.values.at(c.value))
		c.value++
		return a.w.Err()
	}
	if items := f.repeatedChild(); items != nil {
		return a.writeList(items, f.element(), repeated)
	}
	a.w.Begin('{')
	defer a.w.End('}')
	for _, child := range f.children {
		a.w.Key(child.key)
		if err := a.writeField(child, repeated); err != nil {
			return err
		}
	}
	return nil
}
