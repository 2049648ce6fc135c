package figure

import (
	"bytes"
	"context"
	"image"
	"sync"

	"github.com/recheck/recheck/internal/format/imagefile"
	"github.com/recheck/recheck/internal/format/raster"
)

// decodingHuge lets only one very large picture be decoded at a time.
var decodingHuge sync.Mutex

// Decode reads a PNG, JPEG, GIF or TIFF file of one frame, and returns it reduced. It is safe for concurrent use.
func Decode(ctx context.Context, file []byte) (reduced *image.RGBA, err error) {
	const huge = 16_000_000
	if size, _, err := image.DecodeConfig(bytes.NewReader(file)); err != nil || size.Width*size.Height > huge {
		decodingHuge.Lock()
		defer decodingHuge.Unlock()
	}
	err = imagefile.Still(ctx, file, func(f *raster.Frame) { reduced = Reduce(f.Image()) })
	return reduced, err
}
