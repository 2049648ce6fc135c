package table

import (
	"bytes"
	"slices"
	"strings"

	"github.com/recheck/recheck/internal/text/lazyregexp"
)

// A Layout is a table as it seems to be laid out, where no policy names its columns.
type Layout struct {
	// Header is nil if the table has none, or if a row could be either header or data.
	Header *Row
	// Body holds the rows below it that have the usual number of cells.
	Body []Row
	// Unsure is the row that could be either, or nil.
	Unsure *Row
}

// Guess finds the delimiter and the header of a table, below any titles. It reads about maxCells cells.
func Guess(text []byte, maxCells int) Layout {
	return splitHeader(tableRows(text, maxCells))
}

// Names returns the names by which NewReader can find the guessed header, or none if it has only one.
func (l Layout) Names() (names []string) {
	if l.Header == nil || l.Header.filled() < 2 {
		return nil
	}
	for _, cell := range l.Header.Cells {
		if len(cell.Text) > 0 {
			names = append(names, string(cell.Text))
		}
	}
	return names
}

var (
	// spelledNumber admits what spreadsheets add: a currency, grouped digits, a decimal comma, a percent sign.
	spelledNumber = lazyregexp.New(`^[-+−(]?(?:\p{Sc} ?)?-?(?:\d+(?:[.,' \x{a0}\x{202f}]\d+)*\.?|[.,]\d+)(?:[eE][-+]?\d+)?[ \x{a0}]?[%\p{Sc})]?$`)
	dottedDate    = lazyregexp.New(`^\d{1,2}\.\d{1,2}\.\d{2}(?:\d{2})?$`)
)

// IsNumber reports whether a cell holds a number, as a program or a spreadsheet writes one.
func IsNumber(text string) bool {
	return spelledNumber().MatchString(text) && !dottedDate().MatchString(text)
}

// readRows splits text at one delimiter. It passes over empty rows, malformed lines and Excel's "sep=" line.
func readRows(text []byte, delimiter byte, maxCells int) (rows []Row) {
	r := &Reader{unread: text, ended: true}
	for cells := 0; cells < maxCells && len(r.unread) > 0; cells += len(r.row.Cells) {
		size, err := r.parse(delimiter, len(text))
		if err != nil {
			size, _ = r.parse(0, len(text)) // A plain line has no syntax to break.
		} else if r.row.filled() > 0 && !bytes.HasPrefix(r.row.Raw, []byte("sep=")) {
			rows = append(rows, Row{Offset: r.offset, Size: size, Raw: r.row.Raw, Cells: slices.Clone(r.row.Cells), width: r.row.width, last: r.row.last})
		}
		r.unread, r.offset = r.unread[size:], r.offset+int64(size)
	}
	return rows
}

// tableRows returns the rows of the usual width, under the delimiter that gives the most of them.
func tableRows(text []byte, maxCells int) []Row {
	var best []Row
	// A comma comes last, since it may be a decimal comma.
	for _, delimiter := range []byte("\t;|,") {
		all := readRows(text, delimiter, maxCells)
		if wide := ofUsualWidth(all); len(wide) > len(best) && 3*len(wide) > len(all) {
			best = withShortHeader(all, wide)
		}
	}
	if best != nil {
		return best
	}
	return slices.DeleteFunc(readRows(text, ',', maxCells), func(r Row) bool { return len(r.Cells) != 1 })
}

// withShortHeader puts a header that is one cell short back above the rows, with an empty first cell.
func withShortHeader(all, wide []Row) []Row {
	first := all[0]
	if len(wide) != len(all)-1 || first.count(IsNumber) > 0 || len(first.Cells) < 2 || !isShortHeader(len(first.Cells), wide) {
		return wide
	}
	first.Cells, first.width = slices.Insert(first.Cells, 0, Cell{}), first.width+1
	return slices.Insert(wide, 0, first)
}

func ofUsualWidth(rows []Row) []Row {
	counts, usual := map[int]int{}, 0
	for _, r := range rows {
		if width := r.width; width > 1 {
			counts[width]++
			if counts[width] >= counts[usual] {
				usual = width
			}
		}
	}
	return slices.DeleteFunc(slices.Clone(rows), func(r Row) bool { return r.width != usual })
}

func (r Row) filled() int { return r.count(func(text string) bool { return text != "" }) }

func (r Row) count(test func(string) bool) (n int) {
	for _, c := range r.Cells {
		if test(strings.TrimSpace(string(c.Text))) {
			n++
		}
	}
	return n
}

// splitHeader takes the first of the fullest rows for the header, and what is above it for titles.
// A row of nothing but numbers is data, and so is an only row.
func splitHeader(rows []Row) Layout {
	const mostTitles = 20
	if len(rows) == 0 {
		return Layout{}
	}
	first := 0
	for i, r := range rows[:min(len(rows), mostTitles)] {
		if r.filled() > 1 && r.count(IsNumber) > 0 && r.filled() >= len(r.Cells)-1 && i > 0 {
			break
		}
		if r.filled() > rows[first].filled() && r.count(IsNumber) == 0 {
			first = i
		}
	}
	// A padded title may stand above a header that holds numbers, such as years.
	for first+2 < len(rows) && rows[first].filled() == 1 && rows[first+1].filled() > 1 && len(rows[first].Cells[0].Text) > 0 {
		first++
	}
	switch numbers := rows[first].count(IsNumber); {
	case numbers == 0:
		return Layout{Header: &rows[first], Body: rows[first+1:]}
	case numbers == len(rows[first].Cells) || first == len(rows)-1:
		return Layout{Body: rows[first:]}
	}
	// Words beside numbers may be a header of years or a row of data, so they are neither.
	return Layout{Unsure: &rows[first], Body: rows[first+1:]}
}
