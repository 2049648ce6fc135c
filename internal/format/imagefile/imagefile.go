// Package imagefile is the format "image": a PNG, JPEG, GIF or TIFF file, seen as its size and a digest of its pixels.
//
// The view is {"width", "height", "other", "pixels"}. It has "frames" if there are several. "other" holds whatever else
// changes how the pixels look, such as a colour profile, and for the parts that no decoder here knows.
package imagefile

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/recheck/recheck/internal/format"
	"github.com/recheck/recheck/internal/format/raster"
	"github.com/recheck/recheck/internal/rule/selector"
)

const (
	// maxFile bounds a file, which is held in memory.
	maxFile = 1 << 30
	// MaxPixels bounds a frame, and maxAllPixels all the frames of a file.
	MaxPixels, maxAllPixels = 150_000_000, 500_000_000
)

func init() {
	format.Register(&format.Format{
		Name: "image", Shape: format.Values, Suffixes: []string{".png", ".apng", ".jpg", ".jpeg", ".gif", ".tif", ".tiff"},
		Magic: Recognize, Open: open, Pictures: true, Contents: "pixels", Where: where,
		Damages: []format.Damage{{Label: "a truncated picture", Keep: func(size int64) int64 { return min(size/2, 20) }}},
	})
}

// A View is what a picture is compared by.
type View struct {
	Width  int `json:"width"`
	Height int `json:"height"`
	// Frames holds the size of each, if there are several.
	Frames []string `json:"frames,omitempty"`
	Other  parts    `json:"other"`
	Pixels string   `json:"pixels,omitempty"`
}

// parts holds what a file has beside its pixels, by name.
type parts map[string][]string

func (p parts) add(name, value string) { p[name] = append(p[name], value) }

func (p parts) addTrailing(rest []byte) {
	if len(rest) > 0 {
		p.add("bytes after the end", format.Digest(rest))
	}
}

// A reader checks a file's structure and notes its other parts. It leaves the pixels to be decoded on demand.
type reader func(ctx context.Context, file []byte, other parts) (raster.Frames, error)

func readerOf(head []byte) reader {
	starts := func(magic string) bool { return bytes.HasPrefix(head, []byte(magic)) }
	switch {
	case starts(pngMagic):
		return readPNG
	case starts("\xff\xd8\xff"):
		return readJPEG
	case starts("GIF87a"), starts("GIF89a"):
		return readGIF
	case starts("II*\x00"), starts("MM\x00*"), starts("II+\x00"), starts("MM\x00+"):
		return readTIFF
	}
	return nil
}

// Recognize reports whether a file that starts with head looks like a picture.
func Recognize(head []byte) bool { return readerOf(head) != nil }

func open(ctx context.Context, source format.Source) (format.View, error) {
	file, err := format.ReadAll(source, min(maxFile, source.MaxBytes), "the picture")
	if err != nil {
		return nil, err
	}
	view, err := Read(ctx, source, file)
	if err != nil {
		return nil, err
	}
	text, err := json.Marshal(view)
	return bytes.NewReader(text), err
}

// Read returns the view of a file, and shows its picture to the source.
func Read(ctx context.Context, source format.Source, file []byte) (*View, error) {
	read := readerOf(file)
	if read == nil {
		return nil, format.Syntaxf("it is not a PNG, JPEG, GIF or TIFF file: it starts with %.8q", file)
	}
	other := parts{}
	frames, err := read(ctx, file, other)
	if err != nil {
		return nil, err
	}
	view, err := Of(ctx, source, frames)
	if err != nil {
		return nil, err
	}
	view.Other = other
	return view, nil
}

// Of returns the view of decoded pixels, and shows them to the source.
func Of(ctx context.Context, source format.Source, frames raster.Frames) (*View, error) {
	view, h, pixels := &View{Other: parts{}}, sha256.New(), 0
	for frame, err := range frames {
		if ctx.Err() != nil {
			return nil, ctx.Err()
		} else if err != nil {
			return nil, err
		}
		if len(view.Frames) == 0 {
			view.Width, view.Height = frame.Width, frame.Height
		}
		view.Frames = append(view.Frames, fmt.Sprintf("%dx%d", frame.Width, frame.Height))
		pixels += frame.Width * frame.Height
		if pixels > maxAllPixels {
			return nil, errManyFrames
		}
		frame.Hash(h)
	}
	if len(view.Frames) == 1 {
		view.Frames = nil
	}
	digest := fmt.Sprintf("sha256:%x", h.Sum(nil))
	if !source.NoPixels {
		view.Pixels = digest
	}
	source.Show(format.Picture{Digest: digest, Frames: frames})
	return view, nil
}

// Embedded returns the view of a file inside a document: that of a picture if it is one that can be read, and else its digest.
func Embedded(ctx context.Context, source format.Source, file []byte) (json.RawMessage, error) {
	view, err := Read(ctx, source, file)
	switch {
	case ctx.Err() != nil:
		return nil, ctx.Err()
	case errors.Is(err, format.ErrTooLarge):
		return nil, err
	case err != nil:
		return json.Marshal(format.Digest(file))
	}
	return json.Marshal(view)
}

var errManyFrames = fmt.Errorf("the number of pixels in the picture's frames %w of %d", format.ErrTooLarge, maxAllPixels)

// CheckSize refuses a size before any memory is spent on it.
func CheckSize(width, height int) error {
	switch {
	case width <= 0 || height <= 0:
		return format.Syntaxf("the picture has the size %d × %d", width, height)
	case width > MaxPixels/height:
		return fmt.Errorf("the picture claims %d × %d pixels, which %w of %d", width, height, format.ErrTooLarge, MaxPixels)
	}
	return nil
}

// damaged words a library's complaint about a file that is all in memory.
func damaged(kind string, err error) error {
	if errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, io.EOF) {
		return cutShort(kind)
	}
	return format.Syntaxf("the %s file is damaged: %v", kind, err)
}

func cutShort(kind string) error { return format.Syntaxf("the %s file is cut short", kind) }

// unsupported gives no verdict, since the file may be sound.
func unsupported(kind string, why any) error {
	return fmt.Errorf("this %s file cannot be decoded (%v); give it the format \"bytes\"", kind, why)
}

func where(at selector.Path) string {
	var names []string
	for _, step := range at {
		if step.Kind == selector.Name && step.Name != "pixels" && step.Name != "other" {
			names = append(names, step.Name)
		}
	}
	return strings.Join(names, ", ")
}
