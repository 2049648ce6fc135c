package table

import (
	"bytes"
	"io"
	"slices"

	"github.com/recheck/recheck/internal/rule/decimal"
)

// NewHeaderless returns a Reader for a table that may have no header. Its first row
// is still given as the Header, but the delimiter is the one that suits the first rows best.
func NewHeaderless(source io.Reader, limit int) *Reader {
	return &Reader{source: source, limit: limit, line: 1, headerless: true}
}

// NamesColumns reports whether the first row of a headerless table is a header after all.
func NamesColumns(first []string) bool {
	return !slices.ContainsFunc(first, func(cell string) bool {
		return decimal.Valid(bytes.Replace(bytes.TrimSpace([]byte(cell)), []byte(","), []byte("."), 1))
	})
}

// rowsAhead is how many rows show what a table is like.
const rowsAhead = 50

// ahead returns the whole rows that follow an offset in what is unread, up to the first malformed one.
// It reads on until it has enough, so the Reader's own row must be parsed anew.
func (r *Reader) ahead(offset int, delimiter byte) (rows []Row, err error) {
	const enough = 1 << 20
	for {
		rows = rows[:0]
		scout := &Reader{unread: r.unread[offset:], ended: true, Piece: r.Piece}
		for len(scout.unread) > 0 && len(rows) < rowsAhead {
			size, err := scout.parse(delimiter, len(scout.unread))
			if err != nil || size == len(scout.unread) && !r.ended {
				break
			}
			if len(scout.row.Raw) > 0 {
				rows = append(rows, Row{Cells: slices.Clone(scout.row.Cells), width: scout.row.width, last: scout.row.last})
			}
			scout.unread = scout.unread[size:]
		}
		// Wide rows are few, since each of their cells is kept here.
		size := len(r.unread) - offset
		if r.ended || len(rows) == rowsAhead || size > 32<<10 && len(rows) > 1 || size > enough && len(rows) > 0 || size > r.limit {
			return rows, nil
		}
		if err := r.fill(); err != nil {
			return nil, err
		}
	}
}

// readFirstRow chooses the delimiter that gives the most rows of one width.
func (r *Reader) readFirstRow() (size int, err error) {
	best, most := byte(','), 0
	// A comma may be a decimal comma. Spaces are the last resort, for the quoted cells that R parts with them.
	for _, delimiter := range []byte("\t;, ") {
		rows, err := r.ahead(0, delimiter)
		if err != nil {
			return 0, err
		}
		wide := len(ofUsualWidth(rows))
		if delimiter == ' ' && (most > 0 || !bytes.HasPrefix(r.unread, []byte(`"`))) {
			break
		}
		if wide > most && 3*wide > len(rows) {
			best, most = delimiter, wide
		}
	}
	return r.readHeader(best)
}

func (r *Reader) readHeader(delimiter byte) (size int, err error) {
	size, err = r.parse(delimiter, r.limit)
	if err != nil {
		return 0, err
	}
	return size, r.setHeader(delimiter, size)
}

// setHeader takes the row that was just parsed for the header.
func (r *Reader) setHeader(delimiter byte, size int) error {
	var names []string
	width := r.row.width
	for _, cell := range r.row.Cells {
		names = append(names, string(cell.Text))
	}
	body, err := r.ahead(size, delimiter)
	if err != nil {
		return err
	}
	if isShortHeader(width, body) {
		names = slices.Insert(names, 0, "")
	}
	_, err = r.parse(delimiter, r.limit)
	r.row.Part, r.Delimiter, r.Header = Header, delimiter, names
	return err
}

// isShortHeader reports whether each row starts with a name that has no heading. Rows
// that all merely end in a delimiter do not, unless the first is numbered as R does it.
func isShortHeader(width int, body []Row) bool {
	if len(body) == 0 || slices.ContainsFunc(body, func(r Row) bool { return r.width != width+1 }) {
		return false
	}
	first := body[0].Cells[0]
	return first.Quoted && string(first.Text) == "1" ||
		slices.ContainsFunc(body, func(r Row) bool { return len(bytes.TrimSpace(r.last.Text)) > 0 })
}
