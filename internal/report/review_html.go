package report

import (
	"context"
	"embed"
	"html/template"
	"io"
	"path"
	"slices"

	"github.com/recheck/recheck/internal/review/record"
	"github.com/recheck/recheck/internal/text/excerpt"
	"github.com/recheck/recheck/internal/text/redact"
)

//go:embed reviewpage
var reviewPageFiles embed.FS

// reviewPictureBytes bounds all of a page's pictures, so that it can be sent by mail.
const reviewPictureBytes = 12 << 20

// ReviewHTML writes a review's report: one page that needs no other file, runs no script, and prints well.
func ReviewHTML(ctx context.Context, w io.Writer, r *record.Review, album *Album) error {
	page, err := template.New("review.html").Funcs(template.FuncMap{
		"text": pageText, "address": redact.Address, "judged": judgementWords, "clip": excerpt.Start, "sentence": sentence, "source": imageSource,
		"folder": func(name string) string { folder, _ := path.Split(name); return folder }, "base": path.Base,
		"numbers": NumbersHTML,
	}).ParseFS(reviewPageFiles, "reviewpage/*.html", "reviewpage/*.css")
	if err != nil {
		return err
	}
	view := newReviewView(r)
	view.illustrate(ctx, album)
	return page.Execute(w, view)
}

// illustrate adds pictures while the page has room. They are taken by class, so that a judgement never calls for more drawing.
func (v *reviewView) illustrate(ctx context.Context, album *Album) {
	results := map[*record.File]*ResultView{}
	for _, result := range slices.Concat(v.Open, v.New) {
		results[result.File] = result
	}
	room, shownFor := reviewPictureBytes, map[string]string{}
	for _, f := range byClass(v.Files) {
		result, contents := results[f], f.PublishedSHA256+f.SHA256
		switch {
		case result == nil || !canDraw(f):
		case shownFor[contents] != "":
			result.NotDrawn = "Its pictures are those of " + shownFor[contents] + "."
		case room <= 0:
			result.NotDrawn = "The page has no room for its pictures. " + seeFiles
		default:
			if result.Drawing = album.Draw(ctx, f); len(result.Pictures) > 0 {
				room, shownFor[contents] = room-result.size(), f.File
			}
		}
	}
}
