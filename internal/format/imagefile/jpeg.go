package imagefile

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"image"
	"image/jpeg"

	"github.com/recheck/recheck/internal/format"
	"github.com/recheck/recheck/internal/format/raster"
)

func readJPEG(ctx context.Context, file []byte, other parts) (raster.Frames, error) {
	if err := noteSegments(file, other); err != nil {
		return nil, err
	}
	config, err := jpeg.DecodeConfig(bytes.NewReader(file))
	if err != nil {
		return nil, jpegError(err)
	}
	if err := CheckSize(config.Width, config.Height); err != nil {
		return nil, err
	}
	return raster.Still(func() (*raster.Frame, error) {
		m, err := jpeg.Decode(interruptible(ctx, file))
		if err != nil {
			return nil, jpegError(err)
		}
		// Red, green and blue cannot tell all mixtures of four inks apart.
		if inks, ok := m.(*image.CMYK); ok {
			other["inks"] = []string{format.Digest(inks.Pix)}
		}
		return raster.FromImage(m), nil
	}), nil
}

func jpegError(err error) error {
	if _, ok := errors.AsType[jpeg.UnsupportedError](err); ok {
		return unsupported("JPEG", err)
	}
	return damaged("JPEG", err)
}

// noteSegments walks the markers, to find what the decoder would pass over.
func noteSegments(file []byte, other parts) error {
	const firstRestart, start, end, firstApplication, lastApplication = 0xd0, 0xd8, 0xd9, 0xe0, 0xef
	for {
		at := bytes.IndexByte(file, 0xff)
		if at < 0 || at+2 > len(file) {
			return cutShort("JPEG")
		}
		marker := file[at+1]
		file = file[at+1:]
		switch {
		case marker == end:
			other.addTrailing(file[1:])
			return nil
		case marker == 0 || marker == 0xff || marker >= firstRestart && marker <= start:
			continue
		case len(file) < 3 || be.Uint16(file[1:]) < 2 || int(be.Uint16(file[1:])) >= len(file):
			return cutShort("JPEG")
		}
		size := int(be.Uint16(file[1:]))
		if marker >= firstApplication && marker <= lastApplication {
			noteApplication(marker-firstApplication, file[3:1+size], other)
		}
		file = file[1+size:]
	}
}

func noteApplication(number byte, data []byte, other parts) {
	name, content, _ := bytes.Cut(data, []byte{0})
	switch string(name) {
	case "JFIF", "Adobe", "Photoshop 3.0", "http://ns.adobe.com/xap/1.0/": // the encoding, and text about the picture
	case "Exif":
		noteOrientation(content[min(1, len(content)):], other)
	case "ICC_PROFILE":
		other.add("colour profile", format.Digest(content[min(2, len(content)):]))
	default:
		other.add(fmt.Sprintf("segment APP%d", number), format.Digest(data))
	}
}
