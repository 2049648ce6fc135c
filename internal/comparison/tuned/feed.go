package tuned

import (
	"context"
	"errors"
	"io"

	"github.com/recheck/recheck/internal/files/spool"
	"github.com/recheck/recheck/internal/format"
)

// A feed decodes one side a few pieces ahead, in a goroutine of its own, so that both sides are decoded at once.
type feed struct {
	ready, free chan *delivery
	// resume lets the decoder go on after an Array, which may be read only while it waits.
	resume  chan struct{}
	stop    func()
	current *delivery

	// rest is the view's text without the arrays that were compared in binary.
	rest *spool.Buffer
	pathTracker
	// block holds the elements of the current array that have been delivered, and not yet taken.
	block format.Block
	// inArray is set from an array's BeginNumbers until its EndNumbers was delivered.
	inArray bool
}

type delivery struct {
	format.Piece
	err error
}

// A sideError is a decoder's.
type sideError struct {
	feed *feed
	error
}

func startFeed(ctx context.Context, view format.BlockView, rest *spool.Buffer) *feed {
	const ahead = 4
	f := &feed{ready: make(chan *delivery, ahead), free: make(chan *delivery, ahead), resume: make(chan struct{}, 1), rest: rest}
	for range ahead {
		f.free <- new(delivery)
	}
	ctx, cancel := context.WithCancel(ctx)
	go f.decode(ctx, view)
	f.stop = func() {
		cancel()
		for range f.ready {
			continue // It is closed once the decoder has let go of the view.
		}
	}
	return f
}

func (f *feed) decode(ctx context.Context, view format.BlockView) {
	defer close(f.ready)
	for ctx.Err() == nil {
		piece, err := view.Next()
		// A large block is delivered in parts, so that its copies stay small.
		for from, more := 0, true; more; from += format.BlockLen {
			var d *delivery
			select {
			case d = <-f.free:
			case <-ctx.Done():
				return
			}
			to := min(piece.Block.Len(), from+format.BlockLen)
			d.Kind, d.Array, d.err = piece.Kind, piece.Array, err
			d.Text, d.Block = append(d.Text[:0], piece.Text...), piece.Block.Slice(from, to).CopyTo(d.Block)
			f.ready <- d
			more = to < piece.Block.Len()
		}
		if err != nil {
			return
		}
		if piece.Array != nil {
			select {
			case <-f.resume:
			case <-ctx.Done():
			}
		}
	}
}

// next returns a piece that is valid until the next call, and after the last io.EOF.
func (f *feed) next() (*format.Piece, error) {
	if d := f.current; d != nil && d.err == nil {
		if d.Array != nil {
			f.resume <- struct{}{}
		}
		f.free <- d
		f.current = nil
	}
	if f.current == nil {
		f.current = <-f.ready
	}
	switch d := f.current; {
	case d == nil:
		return nil, context.Canceled
	case d.err == io.EOF: //nolint:errorlint // an error that merely wraps it is no end
		return nil, io.EOF
	case d.err != nil:
		return nil, &sideError{f, d.err}
	default:
		return &d.Piece, nil
	}
}

// toArray copies text to rest, up to the next array of numbers or the view's end.
func (f *feed) toArray() error {
	for {
		piece, err := f.next()
		switch {
		case errors.Is(err, io.EOF):
			return nil
		case err != nil:
			return err
		case piece.Kind == format.BeginNumbers:
			f.inArray = true
			return nil
		case piece.Kind != format.JSON:
			return errUnsure
		}
		f.follow(piece.Text)
		if _, err := f.rest.Write(piece.Text); err != nil {
			return err
		}
	}
}

// fill gives block elements, unless the array has ended.
func (f *feed) fill() error {
	for f.inArray && f.block.Len() == 0 {
		piece, err := f.next()
		switch {
		case errors.Is(err, io.EOF):
			return errUnsure
		case err != nil:
			return err
		case piece.Kind == format.Numbers:
			f.block = piece.Block
		case piece.Kind == format.EndNumbers:
			f.inArray = false
		default:
			return errUnsure
		}
	}
	return nil
}

// take returns the first n elements of block.
func (f *feed) take(n int) format.Block {
	taken := f.block.Slice(0, n)
	f.block = f.block.Slice(n, f.block.Len())
	return taken
}

// spell writes the current array, if there is one, to rest as text.
func (f *feed) spell(exact bool) error {
	if !f.inArray {
		return nil
	}
	text := []byte("[")
	for first := true; f.inArray; text = text[:0] {
		if err := f.fill(); err != nil {
			return err
		}
		block := f.take(f.block.Len())
		for i := range block.Len() {
			if !first {
				text = append(text, ',')
			}
			text, first = block.AppendElement(text, i, exact), false
		}
		if !f.inArray {
			text = append(text, ']')
		}
		if _, err := f.rest.Write(text); err != nil {
			return err
		}
	}
	return nil
}
