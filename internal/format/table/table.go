// Package table reads CSV as programs and spreadsheets write it.
//
// The header is the first row that, split at commas, else tabs, else semicolons,
// holds a wanted column's name. The lines above it are plain text. A header that is one
// cell short, as R writes it, belongs to the last columns. Rows end in LF, CRLF or CR.
// A blank line is no row, unless the table has only one column.
package table

import (
	"bytes"
	"errors"
	"io"
	"slices"

	"github.com/recheck/recheck/internal/format"
)

// A Part tells the rows of a file apart.
type Part int

// The parts, in their order. A row of the Preamble has no cells.
const (
	Preamble Part = iota
	Header
	Body
)

// A Row is valid until the next is read.
type Row struct {
	Part Part
	// Line counts from 1. Offset is that of Raw in the input.
	Line   int
	Offset int64
	// Size is the length of the row with its line ending.
	Size int
	// Raw is the row as written, without its line ending.
	Raw   []byte
	Cells []Cell

	// A Reader with a Piece gives a wide row in several parts, each with its own Raw and Cells.
	// First counts the cells before this part, and More says that another follows.
	First int
	More  bool
	// width counts the cells from First to the row's end, and last is the last of them.
	width int
	last  Cell
}

// A Cell is written at Raw[Start:End], inside its quotes if it has any.
type Cell struct {
	Text       []byte
	Start, End int
	Quoted     bool
}

// ErrLong says that a row passes the Reader's limit.
var ErrLong = errors.New("a row is too long")

// A Reader reads rows from UTF-8 text without a byte-order mark.
type Reader struct {
	// Delimiter and Header are set once the header was read.
	Delimiter byte
	Header    []string
	// Piece, unless zero, is the most cells that one Row holds, and that Header names. It bounds the memory that a wide row takes.
	Piece int

	source  io.Reader
	columns []string
	// headerless is set if the delimiter is judged by many rows, and not by the header.
	headerless bool
	limit      int
	window     []byte
	unread     []byte
	ended      bool
	line       int
	offset     int64
	row        Row
	// rest is what is still to come of a row that is given in parts.
	rest []byte
}

// NewReader returns a Reader whose header holds one of the columns. Without
// columns, the first row is the header. No row may be longer than limit.
func NewReader(source io.Reader, columns []string, limit int) *Reader {
	return &Reader{source: source, columns: columns, limit: limit, line: 1}
}

// Next returns the next row, and after the last io.EOF.
func (r *Reader) Next() (*Row, error) {
	if r.row.More {
		return r.nextPiece(), nil
	}
	for {
		if len(r.unread) == 0 {
			if err := r.fill(); err != nil {
				return nil, err
			}
			if len(r.unread) == 0 {
				return nil, io.EOF
			}
		}
		size, err := r.readRow()
		if err != nil {
			return nil, err
		}
		r.row.Line, r.row.Offset, r.row.Size = r.line, r.offset, size
		r.line += 1 + bytes.Count(r.row.Raw, []byte("\n"))
		r.unread, r.offset = r.unread[size:], r.offset+int64(size)
		if len(r.row.Raw) > 0 || r.row.Part != Body || len(r.Header) == 1 {
			r.row.First = 0
			return r.cutPiece(), nil
		}
	}
}

// cutPiece ends the row after the cells that it holds, and keeps any others for the next call.
func (r *Reader) cutPiece() *Row {
	row := &r.row
	if row.More = row.Part != Preamble && row.width > len(row.Cells); row.More {
		end := row.Cells[len(row.Cells)-1].End
		if row.Cells[len(row.Cells)-1].Quoted {
			end++
		}
		row.Raw, r.rest = row.Raw[:end], row.Raw[end+1:]
	}
	return row
}

func (r *Reader) nextPiece() *Row {
	row := &r.row
	row.First, row.Offset, row.Raw = row.First+len(row.Cells), row.Offset+int64(len(row.Raw))+1, r.rest
	left := row.width - len(row.Cells)
	_, _ = r.split(r.rest, r.Delimiter, true) // The whole row was found sound.
	row.width = left
	return r.cutPiece()
}

func (r *Reader) readRow() (size int, err error) {
	if r.Header != nil {
		r.row.Part = Body
		return r.parse(r.Delimiter, r.limit)
	}
	if r.headerless {
		return r.readFirstRow()
	}
	// A stray quote in the preamble must not make each line look far ahead.
	const lookAhead = 64 << 10
	size, err = r.parse(0, r.limit)
	if err != nil {
		return 0, err
	}
	limit := min(r.limit, size+lookAhead)
	for _, delimiter := range []byte(",\t;") {
		size, err := r.parse(delimiter, limit)
		if _, syntax := errors.AsType[*format.SyntaxError](err); syntax || errors.Is(err, ErrLong) {
			continue
		}
		if err != nil {
			return 0, err
		}
		if r.isHeader() {
			return size, r.setHeader(delimiter, size)
		}
	}
	if len(r.columns) == 0 {
		return r.readHeader(',')
	}
	size, err = r.parse(0, r.limit)
	r.row.Part, r.row.Cells = Preamble, r.row.Cells[:0]
	return size, err
}

func (r *Reader) isHeader() bool {
	if len(r.columns) == 0 {
		return len(r.row.Cells) > 1
	}
	return slices.ContainsFunc(r.row.Cells, func(c Cell) bool { return slices.Contains(r.columns, string(c.Text)) })
}

func (r *Reader) fill() error {
	if r.ended {
		return nil
	}
	if size := max(64<<10, 2*len(r.unread)); size > len(r.window) {
		r.window = make([]byte, size)
	}
	n := copy(r.window, r.unread)
	for n < len(r.window) && !r.ended {
		read, err := r.source.Read(r.window[n:])
		n, r.ended = n+read, err == io.EOF
		if err != nil && !r.ended {
			return err
		}
	}
	r.unread = r.window[:n]
	return nil
}

// parse splits the first unread row, and returns its size with its ending.
// The delimiter 0 takes one line as it is.
func (r *Reader) parse(delimiter byte, limit int) (int, error) {
	for {
		end, err := r.split(r.unread, delimiter, false)
		if end > limit {
			return 0, ErrLong
		}
		// Two more bytes tell CR from CRLF, and a closing quote from a doubled one.
		if end+2 > len(r.unread) && !r.ended {
			if err := r.fill(); err != nil {
				return 0, err
			}
			continue
		}
		r.row.Raw = r.unread[:end]
		if bytes.HasPrefix(r.unread[end:], []byte("\r\n")) {
			end++
		}
		return min(end+1, len(r.unread)), err
	}
}

// split returns where the row that starts a text ends, or where it goes wrong. With onePiece it reads no further than it keeps cells.
func (r *Reader) split(text []byte, delimiter byte, onePiece bool) (end int, err error) {
	r.row.Cells, r.row.width = r.row.Cells[:0], 0
	isBreak := func(c byte) bool { return c == '\n' || c == '\r' || c == delimiter && c != 0 }
	for ; ; end++ {
		cell := Cell{Start: end}
		if delimiter != 0 && end < len(text) && text[end] == '"' {
			cell = quotedCell(text, end)
			if !cell.Quoted {
				return len(text), &format.SyntaxError{Line: r.line, Reason: "a quoted cell is never closed"}
			}
			end = cell.End + 1
			if end < len(text) && !isBreak(text[end]) {
				return end, &format.SyntaxError{Line: r.line, Reason: "text follows a cell's closing quote; a quote inside a cell is written twice"}
			}
		} else {
			for end < len(text) && !isBreak(text[end]) {
				end++
			}
			cell.End, cell.Text = end, text[cell.Start:end]
		}
		if r.row.width++; r.row.width <= r.Piece || r.Piece == 0 {
			r.row.Cells = append(r.row.Cells, cell)
		}
		if end == len(text) || text[end] != delimiter || onePiece && r.row.width == r.Piece {
			r.row.last = cell
			return end, nil
		}
	}
}

func quotedCell(text []byte, quote int) Cell {
	for end, doubled := quote+1, false; ; end, doubled = end+2, true {
		at := bytes.IndexByte(text[end:], '"')
		if at < 0 {
			return Cell{}
		}
		end += at
		if end+1 == len(text) || text[end+1] != '"' {
			cell := Cell{Text: text[quote+1 : end], Start: quote + 1, End: end, Quoted: true}
			if doubled {
				cell.Text = bytes.ReplaceAll(cell.Text, []byte(`""`), []byte(`"`))
			}
			return cell
		}
	}
}

// FirstCell returns the text and the written size of the cell that a line starts with.
// It reports false if the cell is malformed, or does not end within the line.
func FirstCell(line []byte, delimiter byte) (text []byte, size int, ok bool) {
	if len(line) > 0 && line[0] == '"' {
		cell := quotedCell(line, 0)
		size = cell.End + 1
		return cell.Text, size, cell.Quoted && (size == len(line) || line[size] == delimiter)
	}
	for size < len(line) && line[size] != delimiter {
		if line[size] == '\r' {
			return nil, 0, false
		}
		size++
	}
	return line[:size], size, true
}
