package xlsx

import (
	"fmt"
	"io"
	"slices"

	"github.com/recheck/recheck/internal/format"
	"github.com/recheck/recheck/internal/format/typed"
	"github.com/recheck/recheck/internal/rule/selector"
)

// An editor changes a number where it stands in its sheet's XML. It offers no cell that has a formula.
type editor struct {
	book    *workbook
	numbers []placedNumber
}

type placedNumber struct {
	sheet     *sheet
	row       int
	key, text string
	from, to  int64
}

func edit(file *typed.File) (format.Editor, error) {
	book, err := openWorkbook(file)
	if err != nil {
		return nil, err
	}
	e := &editor{book: book}
	for i := range book.sheets {
		_, err := book.readSheet(book.sheets[i], func(r row) error {
			for _, c := range r.cells {
				if c.kind == number && len(c.extras) == 0 {
					e.numbers = append(e.numbers, placedNumber{&book.sheets[i], r.index, c.key, c.text, c.value.from, c.value.to})
				}
			}
			return typed.CheckPart(int64(len(e.numbers)), 80, "the list of the cells that may be changed")
		})
		if err != nil {
			return nil, err
		}
	}
	return e, nil
}

func (e *editor) Len() int { return len(e.numbers) }

func (e *editor) Number(i int) (format.Number, bool) {
	n := e.numbers[i]
	at := columnPath(n.key)
	at[1], at[3] = selector.Key(n.sheet.name), selector.Item(n.row)
	return format.Number{At: at.String(), Field: n.key, Text: n.text}, true
}

func (e *editor) Write(changed io.Writer, i int, text string) error {
	n := e.numbers[i]
	if spelled, ok := spell(text); !ok || spelled == n.text {
		return fmt.Errorf("%.40s is not a number other than %s", text, n.text)
	}
	part, err := e.book.zip.Load(n.sheet.part)
	if err != nil {
		return err
	}
	// The offsets are in the decoded text, which is another if the part has a byte-order mark or is in UTF-16.
	old, _ := spell(string(part[min(n.from, int64(len(part))):min(n.to, int64(len(part)))]))
	if old != n.text {
		return fmt.Errorf("%s is not plain UTF-8, so no value in it can be changed", n.sheet.part)
	}
	return e.book.zip.Rewrite(changed, n.sheet.part, slices.Concat(part[:n.from], []byte(text), part[n.to:]))
}
