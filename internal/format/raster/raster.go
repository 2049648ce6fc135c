// Package raster holds decoded pixels in one form, whatever file they came from, and compares them.
package raster

import (
	"bytes"
	"encoding/binary"
	"hash"
	"image"
	"image/color"
	"image/draw"
	"iter"
)

// A Frame is rows of red, green, blue and alpha. Colours are not multiplied by alpha.
type Frame struct {
	Width, Height int
	// Deep says that a channel has two bytes, the high one first. It is set only if one byte cannot hold them all.
	Deep bool
	Pix  []byte
}

// Frames yields a picture's frames. A frame's pixels last only until the next is asked for.
type Frames = iter.Seq2[*Frame, error]

// Still returns the Frames of a picture that has one.
func Still(decode func() (*Frame, error)) Frames {
	return func(yield func(*Frame, error) bool) { yield(decode()) }
}

func (f *Frame) pixelSize() int {
	if f.Deep {
		return 8
	}
	return 4
}

func (f *Frame) row(y int) []byte {
	size := f.Width * f.pixelSize()
	return f.Pix[y*size : (y+1)*size]
}

// At returns a pixel's channels, each of 16 bits.
func (f *Frame) At(x, y int) (channels [4]int) {
	pixel := f.Pix[(y*f.Width+x)*f.pixelSize():]
	for i := range channels {
		if f.Deep {
			channels[i] = int(binary.BigEndian.Uint16(pixel[2*i:]))
		} else {
			channels[i] = int(pixel[i]) * levelSize
		}
	}
	return channels
}

// FromImage converts an image of the standard library, and may share its memory.
func FromImage(m image.Image) *Frame {
	bounds := m.Bounds()
	f := &Frame{Width: bounds.Dx(), Height: bounds.Dy()}
	switch m := m.(type) {
	case *image.NRGBA:
		if m.Stride == 4*f.Width {
			f.Pix = m.Pix[:m.Stride*f.Height]
			return f
		}
	case *image.YCbCr, *image.Gray, *image.CMYK:
		opaque := image.NewRGBA(bounds)
		draw.Draw(opaque, bounds, m, bounds.Min, draw.Src)
		f.Pix = opaque.Pix
		return f
	case *image.Paletted:
		if f.paint(m) {
			return f
		}
	case *image.RGBA:
		if m.Stride == 4*f.Width && m.Opaque() {
			f.Pix = m.Pix[:m.Stride*f.Height]
			return f
		}
	}
	f.Deep, f.Pix = true, make([]byte, 0, 8*f.Width*f.Height)
	for y := bounds.Min.Y; y < bounds.Max.Y; y++ {
		for x := bounds.Min.X; x < bounds.Max.X; x++ {
			c := straight(m.At(x, y))
			f.Pix = binary.BigEndian.AppendUint64(f.Pix, uint64(c.R)<<48|uint64(c.G)<<32|uint64(c.B)<<16|uint64(c.A))
		}
	}
	f.narrow()
	return f
}

// paint looks each pixel up in its palette, unless a colour of that needs two bytes for a channel.
func (f *Frame) paint(m *image.Paletted) bool {
	colours := make([]uint32, len(m.Palette))
	for i, entry := range m.Palette {
		c := straight(entry)
		for _, channel := range []uint16{c.R, c.G, c.B, c.A} {
			if channel%levelSize != 0 {
				return false
			}
			colours[i] = colours[i]<<8 | uint32(channel/levelSize)
		}
	}
	f.Pix = make([]byte, 0, 4*f.Width*f.Height)
	for y := range f.Height {
		for _, index := range m.Pix[y*m.Stride:][:f.Width] {
			f.Pix = binary.BigEndian.AppendUint32(f.Pix, colours[index])
		}
	}
	return true
}

// straight converts without the detour through multiplied colours, which rounds.
func straight(c color.Color) color.NRGBA64 {
	if c, ok := c.(color.NRGBA); ok {
		return color.NRGBA64{R: uint16(c.R) * levelSize, G: uint16(c.G) * levelSize, B: uint16(c.B) * levelSize, A: uint16(c.A) * levelSize}
	}
	return color.NRGBA64Model.Convert(c).(color.NRGBA64)
}

// narrow gives each channel one byte, if that loses nothing.
func (f *Frame) narrow() {
	for i := 0; i < len(f.Pix); i += 2 {
		if f.Pix[i] != f.Pix[i+1] {
			return
		}
	}
	for i := range len(f.Pix) / 2 {
		f.Pix[i] = f.Pix[2*i]
	}
	f.Deep, f.Pix = false, f.Pix[:len(f.Pix)/2]
}

// Hash writes the frame to h, in an encoding that no other frame has. A stretch that
// repeats the one above it takes one byte, since most of a figure does and hashing is slow.
func (f *Frame) Hash(h hash.Hash) {
	const stretch, repeats, differs = 64, 0, 1
	var encoded, above []byte
	for _, n := range []int{f.Width, f.Height, f.pixelSize()} {
		encoded = binary.BigEndian.AppendUint64(encoded, uint64(n))
	}
	for y := range f.Height {
		row := f.row(y)
		for from := 0; from < len(row); from += stretch {
			to := min(from+stretch, len(row))
			if y > 0 && bytes.Equal(row[from:to], above[from:to]) {
				encoded = append(encoded, repeats)
			} else {
				encoded = append(append(encoded, differs), row[from:to]...)
			}
		}
		h.Write(encoded)
		encoded, above = encoded[:0], row
	}
	h.Write(encoded)
}

// Image returns the frame as an image of the standard library, which shares its memory.
func (f *Frame) Image() image.Image {
	if f.Deep {
		return &image.NRGBA64{Pix: f.Pix, Stride: 8 * f.Width, Rect: image.Rect(0, 0, f.Width, f.Height)}
	}
	return &image.NRGBA{Pix: f.Pix, Stride: 4 * f.Width, Rect: image.Rect(0, 0, f.Width, f.Height)}
}
