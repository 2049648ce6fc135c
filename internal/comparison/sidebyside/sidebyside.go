// Package sidebyside draws what differs between the pictures of two files: the reference, the candidate, and
// where they differ. Every image is bounded and inert: pixels are encoded anew, and SVG is only ever an image's source.
package sidebyside

import (
	"bytes"
	"context"
	"encoding/base64"
	"errors"
	"fmt"

	"github.com/recheck/recheck/internal/comparison/engine"
	"github.com/recheck/recheck/internal/format"
	"github.com/recheck/recheck/internal/format/all"
)

const (
	// maxViews is how many differing pictures of one file are drawn.
	maxViews = 4
	// maxTried is how many of its pictures are looked at to find those.
	maxTried = 40
)

// An Image is a PNG, JPEG or SVG file that was made here. Its zero value is no image.
type Image struct {
	MediaType string
	Data      []byte
}

// URL returns a data: URL for an <img> element, or "" for no image.
func (m Image) URL() string {
	if m.Data == nil {
		return ""
	}
	return "data:" + m.MediaType + ";base64," + base64.StdEncoding.EncodeToString(m.Data)
}

// A View is one picture that differs.
type View struct {
	// Place is where it is in its file, as in "page 2", or is empty. Note says what differs.
	Place, Note string
	// Difference is the reference, faded, with what differs in red.
	Reference, Candidate, Difference Image
	// Close holds the same three, enlarged around a change that is small. It may be empty.
	Close []Image
}

// Size returns the bytes of all the view's images.
func (v View) Size() int {
	size := len(v.Reference.Data) + len(v.Candidate.Data) + len(v.Difference.Data)
	for _, m := range v.Close {
		size += len(m.Data)
	}
	return size
}

// Draw returns the first pictures that differ. There are none if the format has no pictures, or the files differ
// only in something else. An error says why no more could be drawn, in words for the reader; it may come with views.
func Draw(ctx context.Context, figure engine.Figure) (views []View, err error) {
	var sides [2][]format.Picture
	for i, file := range [][]byte{figure.Reference, figure.Candidate} {
		sides[i], err = all.Named(figure.Format).PicturesOf(ctx, format.Source{
			Reader: bytes.NewReader(file), MaxDepth: engine.DefaultDepth, MaxBytes: engine.DefaultBytes,
		})
		if err != nil {
			return nil, fmt.Errorf("the %s cannot be drawn: %w", []string{engine.Reference, engine.Candidate}[i], err)
		}
	}
	// A drawing shows the pictures that it holds in their places, so those are only a second choice.
	views, err = drawAll(ctx, partners(sides, true), figure.Level)
	if len(views) > 0 && err == nil {
		return views, nil
	}
	held, heldErr := drawAll(ctx, partners(sides, false), figure.Level)
	views = append(views, held...)
	return views[:min(len(views), maxViews)], errors.Join(err, heldErr)
}

// partners pairs the drawings, or the other pictures, in their order. Those whose digests differ come first. Pages
// with equal digests follow, since a page can change through a font or a picture that an earlier page holds.
func partners(sides [2][]format.Picture, pages bool) [][2]format.Picture {
	var chosen [2][]format.Picture
	for i, pictures := range sides {
		for _, p := range pictures {
			if (p.Drawn && p.SVG == nil) == pages {
				chosen[i] = append(chosen[i], p)
			}
		}
	}
	var differing, doubtful [][2]format.Picture
	for i := range min(len(chosen[0]), len(chosen[1])) {
		if pair := [2]format.Picture{chosen[0][i], chosen[1][i]}; pair[0].Digest != pair[1].Digest {
			differing = append(differing, pair)
		} else if pages {
			doubtful = append(doubtful, pair)
		}
	}
	return append(differing, doubtful...)
}

func drawAll(ctx context.Context, pairs [][2]format.Picture, level int) (views []View, err error) {
	for _, pair := range pairs[:min(len(pairs), maxTried)] {
		var view *View
		switch a, b := pair[0], pair[1]; {
		case len(views) == maxViews:
			return views, nil
		case a.SVG != nil && b.SVG != nil:
			view = drawSVG(a, b)
		case a.Frames != nil && b.Frames != nil:
			view, err = drawFrames(ctx, a, b, level)
		}
		if err != nil {
			return views, err
		}
		if view != nil {
			view.Place = pair[0].Place
			views = append(views, *view)
		}
	}
	return views, nil
}
