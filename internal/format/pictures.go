package format

import (
	"context"
	"io"

	"github.com/recheck/recheck/internal/format/raster"
)

// A Picture is something to look at that a file is, or holds. One of Frames and SVG is set.
type Picture struct {
	// Place says where in its file it is, as in "page 2". It is empty for the file itself.
	Place string
	// Digest is equal for equal pictures. That of pixels is the string that stands for them in the view.
	Digest string
	Frames raster.Frames
	// Drawn says that it is only a drawing of what the view holds, as of a page, and has no part in a verdict.
	Drawn bool
	// SVG is a file of that format, as it was found, and Aspect its width divided by its height.
	SVG    []byte
	Aspect float64
}

// Show hands a picture to whoever asked for the file's.
func (s Source) Show(p Picture) {
	if s.OnPicture != nil {
		s.OnPicture(p)
	}
}

// Within returns the source of a file that this one holds at a place.
func (s Source) Within(place string, inner io.Reader) Source {
	within := Source{Reader: inner, Exact: s.Exact, MaxDepth: s.MaxDepth, MaxBytes: s.MaxBytes, NoPixels: s.NoPixels}
	if s.OnPicture != nil {
		within.OnPicture = func(p Picture) {
			if p.Place != "" && place != "" {
				p.Place = ", " + p.Place
			}
			p.Place = place + p.Place
			s.OnPicture(p)
		}
	}
	return within
}

// PicturesOf returns the pictures of a file, in an order that equal files share.
func (f *Format) PicturesOf(ctx context.Context, file Source) (pictures []Picture, err error) {
	if !f.Pictures {
		return nil, nil
	}
	file.OnPicture = func(p Picture) { pictures = append(pictures, p) }
	view, err := f.Open(ctx, file)
	if err != nil {
		return nil, err
	}
	if closer, ok := view.(io.Closer); ok {
		defer closer.Close()
	}
	_, err = io.Copy(io.Discard, view)
	return pictures, err
}
