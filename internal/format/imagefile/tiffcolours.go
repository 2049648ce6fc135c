package imagefile

import (
	"context"
	"fmt"
	"image"
	"math"
	"slices"

	"github.com/recheck/recheck/internal/format"
	"github.com/recheck/recheck/internal/format/raster"
)

// What a page's first extra channel may be: an alpha that the colours are multiplied by, or one that they are not.
const multipliedAlpha, straightAlpha = 1, 2

// decode returns a page's pixels. If those cannot hold all that its samples say, it also notes the samples' digest.
func (p *page) decode(ctx context.Context, other parts) (*raster.Frame, error) {
	samples, err := p.samples(ctx)
	if err != nil {
		return nil, err
	}
	shown, alpha := 1, p.number(tagExtraSamples, 0)
	if p.colours == redGreenBlue {
		shown = 3
	}
	if p.channels > shown && p.colours != inks && (alpha == multipliedAlpha || alpha == straightAlpha) {
		shown++
	} else {
		alpha = 0
	}
	// Readers of measurements do not turn 16 bits over where zero is white.
	if !p.isLevels() || p.channels > shown || p.colours == inks || p.colours == whiteIsZero && p.bits > 8 {
		other[fmt.Sprintf("samples of page %d", p.ordinal)] = []string{
			fmt.Sprintf("%d of %s with %d bits, in colour model %d", p.channels, p.sample, p.bits, p.colours), format.Digest(samples),
		}
	}
	return p.paint(samples, shown, alpha), nil
}

// isLevels reports whether each sample is exactly a level of 16 bits.
func (p *page) isLevels() bool { return p.sample.Kind == 'u' && p.bits <= 16 }

// paint makes a frame of each pixel's first channels, the last of which is its alpha if it has one.
func (p *page) paint(samples []byte, shown, alpha int) *raster.Frame {
	const full = 0xFFFF
	level, size := p.leveller(samples), p.sample.Size
	isDeep, bounds := p.bits > 8 || p.colours == paletted || alpha == multipliedAlpha, image.Rect(0, 0, p.width, p.height)
	pix := make([]byte, 0, 4*p.width*p.height)
	for pixel := range slices.Chunk(samples, p.channels*size) {
		first := level(pixel)
		c := [4]uint16{first, first, first, full}
		switch p.colours {
		case whiteIsZero, inks:
			c = [4]uint16{full - first, full - first, full - first, full}
		case redGreenBlue:
			c[1], c[2] = level(pixel[size:]), level(pixel[2*size:])
		case paletted:
			for i := range 3 {
				c[i] = uint16(p.item(tagPalette, i<<p.bits+int(p.sample.Word(pixel))))
			}
		}
		if alpha != 0 {
			c[3] = level(pixel[(shown-1)*size:])
		}
		if isDeep {
			pix = be.AppendUint64(pix, uint64(c[0])<<48|uint64(c[1])<<32|uint64(c[2])<<16|uint64(c[3]))
		} else {
			pix = append(pix, byte(c[0]), byte(c[1]), byte(c[2]), byte(c[3]))
		}
	}
	switch {
	case alpha == multipliedAlpha:
		return raster.FromImage(&image.RGBA64{Pix: pix, Stride: 8 * p.width, Rect: bounds})
	case isDeep:
		return raster.FromImage(&image.NRGBA64{Pix: pix, Stride: 8 * p.width, Rect: bounds})
	}
	return &raster.Frame{Width: p.width, Height: p.height, Pix: pix}
}

// leveller returns what turns a sample into a level of 16 bits. Measurements are spread from their least to their greatest.
func (p *page) leveller(samples []byte) func(sample []byte) uint16 {
	if p.isLevels() {
		step := uint16(0xFFFF / (1<<p.bits - 1))
		if p.bits == 16 {
			return be.Uint16
		}
		return func(sample []byte) uint16 { return uint16(sample[0]) * step }
	}
	value := func(sample []byte) float64 {
		switch p.sample.Kind {
		case 'f':
			return p.sample.Float(sample)
		case 'i':
			return float64(p.sample.Int(sample))
		}
		return float64(p.sample.Word(sample))
	}
	least, greatest := math.Inf(1), math.Inf(-1)
	for sample := range slices.Chunk(samples, p.sample.Size) {
		if v := value(sample); !math.IsNaN(v) && !math.IsInf(v, 0) {
			least, greatest = min(least, v), max(greatest, v)
		}
	}
	return func(sample []byte) uint16 {
		if share := (value(sample) - least) / (greatest - least); share > 0 {
			return uint16(0xFFFF * min(share, 1))
		}
		return 0
	}
}
