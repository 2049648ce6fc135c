package imagefile

import (
	"context"
	"errors"

	"github.com/recheck/recheck/internal/format"
	"github.com/recheck/recheck/internal/format/raster"
)

// ErrAnimated is what Still returns for a file that has several frames.
var ErrAnimated = errors.New("the picture has several frames")

// Still decodes a file that has one frame, and hands that to use. Its pixels last only until use returns.
func Still(ctx context.Context, file []byte, use func(*raster.Frame)) error {
	read := readerOf(file)
	if read == nil {
		return format.Syntaxf("it is not a PNG, JPEG, GIF or TIFF file: it starts with %.8q", file)
	}
	frames, err := read(ctx, file, parts{})
	if err != nil {
		return err
	}
	err = format.Syntaxf("the picture has no frame")
	for frame, failed := range frames {
		if failed != nil {
			return failed
		} else if err == nil {
			return ErrAnimated
		}
		use(frame)
		err = nil
	}
	return err
}
