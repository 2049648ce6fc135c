package pdf

import (
	"bytes"
	"fmt"
	"image/jpeg"

	"github.com/recheck/recheck/internal/format"
	"github.com/recheck/recheck/internal/format/drawing"
	"github.com/recheck/recheck/internal/format/imagefile"
	"github.com/recheck/recheck/internal/format/raster"
)

func (p *painter) paintPicture(s *stream) {
	// The digest has the stored bytes in place of the pixels, which most callers never need.
	parts := dictionary{"Stored": text(format.Digest(s.stored))}
	for key, value := range s.dictionary {
		if inner, isStream := p.resolve(value).(*stream); isStream {
			value = text(format.Digest(inner.stored))
		}
		parts[key] = value
	}
	p.spendWork(len(s.stored) / 64)
	mark := drawing.Mark{Fill: p.paint(ink{colour: drawing.Colour(0), opacity: p.fill.opacity})}
	if p.resolve(s.dictionary["ImageMask"]) == true {
		mark.Fill = p.paint(p.fill)
	}
	mark.Picture = &drawing.Picture{Digest: p.digest(parts), Pixels: func() *raster.Frame { return p.pixelsWithMask(s) }}
	p.square(mark)
}

func (p *painter) pixelsWithMask(s *stream) *raster.Frame {
	frame := p.pixels(s)
	masking, isMasked := p.resolve(s.dictionary["SMask"]).(*stream)
	if frame == nil || !isMasked {
		return frame
	}
	mask := p.pixels(masking)
	if mask == nil || mask.Width != frame.Width || mask.Height != frame.Height {
		return nil
	}
	for i := 0; i < len(frame.Pix); i += 4 {
		frame.Pix[i+3] = mask.Pix[i]
	}
	return frame
}

func (p *painter) pixels(s *stream) *raster.Frame {
	data, d := p.decode(s)
	if p.err != nil || d["Mask"] != nil {
		return nil
	}
	if filters := p.list(d["Filter"]); len(filters) == 1 && p.name(filters[0]) == "DCTDecode" && d["Decode"] == nil {
		if size, err := jpeg.DecodeConfig(bytes.NewReader(data)); err != nil || imagefile.CheckSize(size.Width, size.Height) != nil {
			return nil
		}
		m, err := jpeg.Decode(bytes.NewReader(data))
		if err != nil {
			return nil
		}
		return raster.FromImage(m)
	}
	stored := p.newWriter().samplesOf(d, data)
	if stored == nil || imagefile.CheckSize(stored.width, stored.height) != nil || len(data) != stored.rowSize()*stored.height {
		return nil
	}
	frame, _ := stored.frame()
	return frame
}

// inlinePicture passes over the data of a picture in the content.
func (p *painter) inlinePicture(l *lexer, settings array) {
	end := inlineImageEnd().FindIndex(l.data[l.at:])
	if end == nil {
		p.page.Skip("content that cannot be parsed")
		l.at = len(l.data)
		return
	}
	digest := format.Digest(fmt.Append(nil, settings, l.data[l.at:l.at+end[0]]))
	p.square(drawing.Mark{Fill: p.paint(p.fill), Picture: &drawing.Picture{Digest: digest, Pixels: func() *raster.Frame { return nil }}})
	l.at += end[1]
}
