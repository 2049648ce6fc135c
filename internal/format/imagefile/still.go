package imagefile

import (
	"context"
	"errors"

	"github.com/recheck/recheck/internal/format"
	"github.com/recheck/recheck/internal/format/raster"
)

// ErrAnimated is what Still returns for a file that has several frames.
var ErrAnimated = errors.New("the picture has several frames")

// Still decodes a file that has one frame.
func Still(ctx context.Context, file []byte) (still *raster.Frame, err error) {
	read := readerOf(file)
	if read == nil {
		return nil, format.Syntaxf("it is not a PNG, JPEG, GIF or TIFF file: it starts with %.8q", file)
	}
	frames, err := read(ctx, file, parts{})
	if err != nil {
		return nil, err
	}
	for frame, err := range frames {
		if err != nil {
			return nil, err
		} else if still != nil {
			return nil, ErrAnimated
		}
		still = frame
	}
	if still == nil {
		return nil, format.Syntaxf("the picture has no frame")
	}
	return still, nil
}
