package imagefile

import (
	"bytes"
	"context"
	"image"
	"image/draw"
	"image/gif"
	"slices"
	"strconv"

	"github.com/recheck/recheck/internal/format"
	"github.com/recheck/recheck/internal/format/raster"
)

// readGIF gives the frames as they are seen, so it does not matter whether each is stored whole or as a patch.
func readGIF(ctx context.Context, file []byte, other parts) (raster.Frames, error) {
	config, err := gif.DecodeConfig(bytes.NewReader(file))
	if err != nil {
		return nil, damaged("GIF", err)
	}
	if err := CheckSize(config.Width, config.Height); err != nil {
		return nil, err
	}
	count, err := noteBlocks(file, other)
	if err != nil {
		return nil, err
	}
	if count > maxAllPixels/(config.Width*config.Height) {
		return nil, errManyFrames
	}
	g, err := gif.DecodeAll(interruptible(ctx, file))
	if err != nil {
		return nil, damaged("GIF", err)
	}
	if len(g.Image) > 1 {
		other.add("loop count", strconv.Itoa(g.LoopCount))
		for _, delay := range g.Delay {
			other.add("delay", strconv.Itoa(delay))
		}
	}
	return func(yield func(*raster.Frame, error) bool) {
		// A GIF's pixels are opaque or clear, so it makes no difference that these are multiplied by alpha.
		canvas := image.NewRGBA(image.Rect(0, 0, config.Width, config.Height))
		for i, patch := range g.Image {
			before := slices.Clone(canvas.Pix)
			draw.Draw(canvas, patch.Rect, patch, patch.Rect.Min, draw.Over)
			if !yield(&raster.Frame{Width: config.Width, Height: config.Height, Pix: slices.Clone(canvas.Pix)}, nil) {
				return
			}
			switch g.Disposal[i] {
			case gif.DisposalBackground:
				draw.Draw(canvas, patch.Rect, image.Transparent, image.Point{}, draw.Src)
			case gif.DisposalPrevious:
				canvas.Pix = before
			}
		}
	}, nil
}

// noteBlocks counts the frames without decoding them, and finds what the decoder would pass over.
func noteBlocks(file []byte, other parts) (frames int, err error) {
	const screenSize, descriptorSize, control, comment = 13, 10, 0xf9, 0xfe
	paletteSize := func(flags byte) int { return int(flags>>7) * 3 << (1 + flags&7) }
	at := screenSize + paletteSize(file[10])
	for at < len(file) {
		start := at
		switch {
		case file[at] == ';':
			other.addTrailing(file[at+1:])
			return frames, nil
		case at+descriptorSize > len(file) && file[at] == ',':
			return 0, cutShort("GIF")
		case file[at] == ',':
			frames++
			at += descriptorSize + paletteSize(file[at+descriptorSize-1]) + 1
		case file[at] == '!':
			at += 2
		default:
			return 0, format.Syntaxf("the GIF file is damaged: byte %d starts no block", at)
		}
		for at < len(file) && file[at] != 0 {
			at += 1 + int(file[at])
		}
		at++
		if at > len(file) || file[start] != '!' {
			continue
		}
		block := file[start+1 : at]
		if block[0] != control && block[0] != comment && !bytes.HasPrefix(block[1:], []byte("\x0bNETSCAPE2.0")) {
			other.add("extension", format.Digest(block))
		}
	}
	return 0, cutShort("GIF")
}
