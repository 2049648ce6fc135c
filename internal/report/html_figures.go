package report

import (
	"context"
	"html/template"
	"time"

	"github.com/recheck/recheck/compare"
	"github.com/recheck/recheck/internal/comparison/engine"
	"github.com/recheck/recheck/internal/comparison/sidebyside"
)

// What one page may spend on pictures: their bytes, which base64 makes a third more, and the time to draw them.
const (
	pagePictureBytes = 12 << 20
	pagePictureTime  = time.Minute
)

// figureView is the pictures of one file that differ.
type figureView struct {
	File  string
	Views []sidebyside.View
	// Problem says why some could not be drawn.
	Problem string
}

// A gallery draws the figures of all the comparisons on a page, while it has room.
type gallery struct {
	room     int
	deadline time.Time
}

func newGallery() *gallery { return &gallery{pagePictureBytes, time.Now().Add(pagePictureTime)} }

func (g *gallery) figures(r *compare.Report) (shown shortList[figureView]) {
	ctx, cancel := context.WithDeadline(context.Background(), g.deadline)
	defer cancel()
	figures := engine.FiguresOf(r)
	shown.More = figures.More
	for _, figure := range figures.First {
		views, err := sidebyside.Draw(ctx, figure)
		v := figureView{File: figure.File}
		for _, view := range views {
			if view.Size() <= g.room {
				g.room -= view.Size()
				v.Views = append(v.Views, view)
			}
		}
		if err != nil {
			v.Problem = err.Error()
		}
		switch {
		case len(v.Views) == 0 && (len(views) > 0 || ctx.Err() != nil):
			shown.More++
		case len(v.Views) > 0 || err != nil:
			shown.Items = append(shown.Items, v)
		}
	}
	return shown
}

// imageSource vouches for an image that package sidebyside made. Its URL holds only a fixed media type and base64.
func imageSource(m sidebyside.Image) template.URL { return template.URL(m.URL()) }
