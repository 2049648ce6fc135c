package format

import (
	"errors"
	"io"
	"iter"
	"math"
	"math/bits"
	"strconv"
)

// A Block is a run of an array's numbers, as a binary file holds them. One of its first three fields is set.
type Block struct {
	// Floats holds floats of any width, since each is exactly a float64.
	Floats []float64
	Ints   []int64
	Uints  []uint64
	// Nulls, unless it is empty, has an entry for each element. Where that is true
	// the element is null, and its number is not looked at.
	Nulls []bool
}

// Len counts the elements, nulls too.
func (b Block) Len() int { return len(b.Floats) + len(b.Ints) + len(b.Uints) }

// Slice returns the elements from one index up to another.
func (b Block) Slice(from, to int) Block {
	return Block{slice(b.Floats, from, to), slice(b.Ints, from, to), slice(b.Uints, from, to), slice(b.Nulls, from, to)}
}

func slice[T any](list []T, from, to int) []T {
	if len(list) == 0 {
		return nil
	}
	return list[from:to]
}

// CopyTo returns a copy of the block, in the memory of another.
func (b Block) CopyTo(room Block) Block {
	return Block{
		append(room.Floats[:0], b.Floats...), append(room.Ints[:0], b.Ints...),
		append(room.Uints[:0], b.Uints...), append(room.Nulls[:0], b.Nulls...),
	}
}

// IsNull reports whether the element at an index is null.
func (b Block) IsNull(i int) bool { return len(b.Nulls) > 0 && b.Nulls[i] }

// AppendElement appends the element at an index as the view's text has it.
func (b Block) AppendElement(dst []byte, i int, exact bool) []byte {
	switch {
	case b.IsNull(i):
		return append(dst, "null"...)
	case len(b.Floats) > 0:
		return AppendFloat(dst, b.Floats[i], exact)
	case len(b.Ints) > 0:
		return strconv.AppendInt(dst, b.Ints[i], 10)
	}
	return strconv.AppendUint(dst, b.Uints[i], 10)
}

// AppendFloat appends a binary float to a view. It never looks like an integer. For exact, see Source.
func AppendFloat(dst []byte, f float64, exact bool) []byte {
	switch {
	case math.IsNaN(f):
		return append(dst, "NaN"...)
	case math.IsInf(f, 1):
		return append(dst, "Infinity"...)
	case math.IsInf(f, -1):
		return append(dst, "-Infinity"...)
	case !exact && f != math.Trunc(f):
		return strconv.AppendFloat(dst, f, 'g', -1, 64)
	}
	// A binary fraction of n places has exactly n decimal places.
	fraction, exponent := math.Frexp(math.Abs(f))
	places := 53 - exponent - bits.TrailingZeros64(uint64(fraction*(1<<53)))
	return strconv.AppendFloat(dst, f, 'f', max(1, places), 64)
}

// A BlockView is a view of the shape Values that can also be read piece by piece, with its
// arrays of numbers in binary. A reader uses either Read or Next. Stream makes one.
type BlockView interface {
	View
	// Next returns a piece that is valid until the next call, and after the last io.EOF.
	Next() (Piece, error)
}

// A Review turns a file's view into another. It is how a control alters a file without spelling its numbers.
type Review func(view View, file Source) View

// A Piece is a part of a BlockView.
type Piece struct {
	Kind  PieceKind
	Text  []byte
	Block Block
	// Array is set on a BeginNumbers whose blocks can also be read in any order.
	Array *Array
}

// An Array is an array of numbers whose blocks can be read at any index, by many goroutines at once.
type Array struct {
	Len int64
	// Read returns n elements, from an index on. The block may lie in room, which each goroutine has its own of.
	Read func(from int64, n int, room *Room) (Block, error)
	// Taken is set by a reader that has used Read, and so wants no Numbers before the EndNumbers.
	Taken bool
}

// Room is memory that is used again for each block.
type Room struct {
	Block
	Bytes []byte
}

// BlockLen is a number of elements that stays in a core's own cache, together with the other side's.
const BlockLen = 16 << 10

// A PieceKind tells pieces apart.
type PieceKind int

// The kinds of piece. Between BeginNumbers and EndNumbers there are only Numbers.
const (
	JSON         PieceKind = iota // Text is any part of the view's text
	BeginNumbers                  // stands for "["
	Numbers                       // Block holds the next elements, at least one
	EndNumbers                    // stands for "]"
)

// Stream returns the view that write writes. Write runs only while the view is being read, so it holds
// no more than one block in memory. What it returns is the view's error. If the view is closed early, the
// Writer's methods fail, and write must return. It does not run at all if the view is never read.
func Stream(file Source, write func(w *Writer) error) BlockView {
	s := &stream{exact: file.Exact}
	s.pull, s.stop = iter.Pull(func(yield func(Piece) bool) {
		w := &Writer{yield: yield, exact: file.Exact}
		err := write(w)
		w.flush()
		s.err = err
	})
	return s
}

// A Writer takes a view as JSON text, in which any array of numbers may be given in blocks instead.
// Once one of its methods has failed they all do, so it is enough to check one in each loop.
type Writer struct {
	yield  func(Piece) bool
	text   []byte
	room   Room
	exact  bool
	closed bool
}

var errClosed = errors.New("the view was closed")

func (w *Writer) send(p Piece) error {
	w.closed = w.closed || !w.yield(p)
	return w.Err()
}

func (w *Writer) flush() {
	if len(w.text) > 0 {
		_ = w.send(Piece{Kind: JSON, Text: w.text}) // Err keeps the failure.
		w.text = w.text[:0]
	}
}

// Err says whether the view's reader has stopped.
func (w *Writer) Err() error {
	if w.closed {
		return errClosed
	}
	return nil
}

// Write takes JSON text, in parts of any size. It is buffered.
func (w *Writer) Write(text []byte) (int, error) {
	w.text = append(w.text, text...)
	if len(w.text) >= 32<<10 {
		w.flush()
	}
	return len(text), w.Err()
}

// Text is Write for a string. It leaves a failure to the next method that returns one.
func (w *Writer) Text(text string) { _, _ = w.Write([]byte(text)) }

// BeginNumbers starts an array, where the text so far needs a value. It takes the place of "[".
func (w *Writer) BeginNumbers() {
	w.flush()
	_ = w.send(Piece{Kind: BeginNumbers}) // Err keeps the failure.
}

// Numbers adds elements to that array. The block's memory may be used again once it returns.
// Blocks may be of any size; some thousands of elements are quickest.
func (w *Writer) Numbers(b Block) error {
	if b.Len() == 0 {
		return w.Err()
	}
	return w.send(Piece{Kind: Numbers, Block: b})
}

// EndNumbers ends the array. It takes the place of "]".
func (w *Writer) EndNumbers() { _ = w.send(Piece{Kind: EndNumbers}) } // Err keeps the failure.

// Array writes a whole array, where the text so far needs a value.
func (w *Writer) Array(array Array) error {
	w.flush()
	err := w.send(Piece{Kind: BeginNumbers, Array: &array})
	for from := int64(0); err == nil && !array.Taken && from < array.Len; from += BlockLen {
		var block Block
		block, err = array.Read(from, int(min(BlockLen, array.Len-from)), &w.room)
		if err == nil {
			err = w.Numbers(block)
		}
	}
	if err == nil {
		w.EndNumbers()
	}
	return err
}

// Exact is that of the Source.
func (w *Writer) Exact() bool { return w.exact }

// A stream derives a view's text from its pieces, so the two cannot disagree.
type stream struct {
	pull  func() (Piece, bool)
	stop  func()
	err   error
	exact bool

	// unread is text that Read has yet to give, and block holds numbers that are not yet text.
	unread, room []byte
	block        Block
	needsComma   bool
}

func (s *stream) Next() (Piece, error) {
	p, ok := s.pull()
	switch {
	case ok:
		return p, nil
	case s.err != nil:
		return p, s.err
	}
	return p, io.EOF
}

func (s *stream) Read(p []byte) (int, error) {
	for len(s.unread) == 0 {
		if s.block.Len() > 0 {
			s.spellNumbers()
			break
		}
		piece, err := s.Next()
		if err != nil {
			return 0, err
		}
		switch piece.Kind {
		case JSON:
			s.unread = piece.Text
		case BeginNumbers:
			s.unread, s.needsComma = []byte("["), false
		case Numbers:
			s.block = piece.Block
		case EndNumbers:
			s.unread = []byte("]")
		}
	}
	n := copy(p, s.unread)
	s.unread = s.unread[n:]
	return n, nil
}

// spellNumbers turns the first elements of the block into text.
func (s *stream) spellNumbers() {
	s.room = s.room[:0]
	n := 0
	for ; n < s.block.Len() && len(s.room) < 32<<10; n++ {
		if s.needsComma {
			s.room = append(s.room, ',')
		}
		s.room, s.needsComma = s.block.AppendElement(s.room, n, s.exact), true
	}
	s.unread, s.block = s.room, s.block.Slice(n, s.block.Len())
}

func (s *stream) Close() error {
	s.stop()
	return nil
}
