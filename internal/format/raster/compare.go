package raster

import (
	"bytes"
	"cmp"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"image"
	"iter"
	"strconv"
)

// levelSize is one level of 255, in a channel of 16 bits.
const levelSize = 257

// ErrShape says that two pictures differ in size or in their number of frames, so that their pixels cannot be paired.
var ErrShape = errors.New("the pictures differ in size")

// A Difference says how the pixels of two pictures differ.
type Difference struct {
	// Pixels counts those of all frames, and Differing those with a channel that is further apart than allowed.
	Pixels, Differing int
	// Frame, from 0, is the first with such a pixel, and Box holds all of them in that frame.
	Frame, Frames int
	Box           image.Rectangle
	// Largest is the furthest that any channel is apart, in 16 bits. Values holds the two pixels that have it.
	Largest int
	Values  [2][4]int
}

// Compare holds each pixel against its partner. A channel may be apart by level, of 255.
func Compare(ctx context.Context, reference, candidate Frames, level int) (*Difference, error) {
	d := &Difference{}
	err := InStep(reference, candidate, func(a, b *Frame) error {
		if a.Width != b.Width || a.Height != b.Height {
			return ErrShape
		}
		if d.Differing == 0 {
			d.Frame = d.Frames
		}
		EachDiffering(a, b, func(x, y, apart int) {
			if apart > d.Largest {
				d.Largest, d.Values = apart, [2][4]int{a.At(x, y), b.At(x, y)}
			}
			if apart <= level*levelSize {
				return
			}
			d.Differing++
			if d.Frame == d.Frames {
				d.Box = d.Box.Union(image.Rect(x, y, x+1, y+1))
			}
		})
		d.Pixels, d.Frames = d.Pixels+a.Width*a.Height, d.Frames+1
		return ctx.Err()
	})
	return d, err
}

// InStep visits each frame together with its partner.
func InStep(reference, candidate Frames, visit func(a, b *Frame) error) error {
	next, stop := iter.Pull2(candidate)
	defer stop()
	for a, errA := range reference {
		b, errB, more := next()
		if err := cmp.Or(errA, errB); err != nil {
			return err
		}
		if !more {
			return ErrShape
		}
		if err := visit(a, b); err != nil {
			return err
		}
	}
	if _, err, more := next(); more {
		return cmp.Or(err, ErrShape)
	}
	return nil
}

// EachDiffering visits the pixels that both frames have and that differ, with how far apart their furthest channel is.
func EachDiffering(a, b *Frame, visit func(x, y, apart int)) {
	for y := range min(a.Height, b.Height) {
		if a.Deep == b.Deep && bytes.Equal(a.row(y), b.row(y)) {
			continue
		}
		for x := range min(a.Width, b.Width) {
			p, q, apart := a.At(x, y), b.At(x, y), 0
			for i := range p {
				apart = max(apart, p[i]-q[i], q[i]-p[i])
			}
			if apart > 0 {
				visit(x, y, apart)
			}
		}
	}
}

// Exceeds reports whether a distance of EachDiffering is more than a level allows.
func Exceeds(apart, level int) bool { return apart > level*levelSize }

// String reads as in "312 of 307,200 pixels, in the box 120,80 to 140,96".
func (d *Difference) String() string {
	text := fmt.Sprintf("%s of %s pixels, in the box %d,%d to %d,%d", grouped(d.Differing), grouped(d.Pixels),
		d.Box.Min.X, d.Box.Min.Y, d.Box.Max.X-1, d.Box.Max.Y-1)
	if d.Frames > 1 {
		text += fmt.Sprintf(" of frame %d", d.Frame+1)
	}
	return text
}

// Levels gives the largest distance on the scale of 255.
func (d *Difference) Levels() string {
	return strconv.FormatFloat(float64(d.Largest)/levelSize, 'g', 4, 64)
}

// Colour spells a side's pixel at the largest distance, as in "rgba(31, 119, 180, 255)".
func (d *Difference) Colour(side int) string {
	var channels [4]any
	for i, channel := range d.Values[side] {
		channels[i] = float64(channel) / levelSize
	}
	return fmt.Sprintf("rgba(%.6g, %.6g, %.6g, %.6g)", channels[:]...)
}

func grouped(n int) string {
	if n < 1000 {
		return strconv.Itoa(n)
	}
	return fmt.Sprintf("%s,%03d", grouped(n/1000), n%1000)
}

// Shift moves a pixel's channel by some levels, and reports whether it has room for that. Controls use it.
func (f *Frame) Shift(pixel, channel, levels int) bool {
	value := f.At(pixel%f.Width, pixel/f.Width)[channel]
	moved := value + levels*levelSize
	if moved > 0xffff {
		moved = value - levels*levelSize
	}
	switch {
	case moved < 0:
		return false
	case f.Deep:
		binary.BigEndian.PutUint16(f.Pix[8*pixel+2*channel:], uint16(moved))
	default:
		f.Pix[4*pixel+channel] = byte(moved / levelSize)
	}
	return true
}
